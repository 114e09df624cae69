# All that catdif uses of lme4's undocumented parts, and the versions that have them.

check_version <- function() {
  version <- packageVersion("lme4")
  is_known <- version >= "1.1" && version < "3"
  list(fault = if (is_known) "" else sprintf("catdif needs lme4 1.1 or 2, and this is %s.", version))
}

# The same deviance function, with its two objects as plain environments: looking up their methods
# is otherwise half of each call. One call first puts the methods there.
without_dispatch <- function(fn, par) {
  fn(par)
  state <- environment(fn)
  environment(fn) <- list2env(lapply(mget(c("pp", "resp"), state), as.environment), parent = state)
  fn
}

# The fixed effects' SEs with the variances held where the deviance function last had them.
fixed_effect_ses <- function(fn) sqrt(diag(environment(fn)$pp$unsc()))

lower_bounds <- function(fn) environment(fn)$lower

# vcov() then holds the variances fixed.
without_hessian <- function(fit) {
  fit@optinfo$derivs <- NULL
  fit
}
