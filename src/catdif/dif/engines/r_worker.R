# One fit in R. Only numbers arrive here, so no user's text can reach a formula.
suppressPackageStartupMessages(library(lme4))

single_level <- function(x, successes) {
  fit <- glm(successes ~ 0 + x, family = binomial, control = glm.control(epsilon = 1e-14, maxit = 50))
  # glm's own SEs use the weights from before its last step.
  p <- fitted(fit)
  covariance <- tryCatch(chol2inv(chol(crossprod(x * sqrt(p * (1 - p))))), error = function(e) diag(NaN, ncol(x)))
  list(
    estimate = coef(fit), sampling = covariance, deviance = deviance(fit),
    optimizer_code = as.integer(!fit$converged), warned = !fit$converged
  )
}

# A third of bobyqa's evaluations. The deviance is the same when a column of the Cholesky factor
# changes sign, so the search needs no bounds, and cannot stick at a variance of zero.
unbounded_nlminb <- function(fn, par, lower, upper, control) {
  se <- sqrt(diag(environment(fn)$pp$unsc()))
  n_theta <- length(par) - length(se)
  found <- nlminb(par, fn, scale = 1 / pmin(c(rep(se[1], n_theta), se), 1), control = list(rel.tol = 1e-9))
  par <- found$par
  first_column <- seq_len(min(n_theta, 2))
  if (par[1] < 0) par[first_column] <- -par[first_column]
  par[n_theta] <- abs(par[n_theta])
  for (diagonal in which(lower == 0 & par < 0.01)) {
    if (fn(replace(par, diagonal, 0)) <= found$objective + 1e-6) par[diagonal] <- 0
  }
  list(par = par, fval = found$objective, conv = found$convergence, message = found$message)
}

# Counts have fewer rows than random effects, which lme4 would refuse. Its derivative checks are
# asked for at every size, since by default it skips them above 10,000 rows.
control <- glmerControl(
  optimizer = list(unbounded_nlminb, unbounded_nlminb), nAGQ0initStep = FALSE,
  tolPwrss = 1e-10, calc.derivs = TRUE, check.conv.nobsmax = Inf,
  check.nobs.vs.nRE = "ignore", check.nobs.vs.nlev = "ignore", check.rankX = "ignore", check.scaleX = "ignore"
)

two_level <- function(x, successes, trials, interval, has_slope) {
  data <- list(y = cbind(successes, trials - successes), x = x, interval = factor(interval))
  if (has_slope) data$g <- x[, 2]
  formula <- if (has_slope) y ~ 0 + x + (1 + g | interval) else y ~ 0 + x + (1 | interval)
  start <- list(
    theta = if (has_slope) c(0.3, 0, 0.2) else 0.3,
    fixef = suppressWarnings(glm.fit(x, data$y, family = binomial())$coefficients)
  )
  fit <- glmer(formula, data, binomial, control, start)
  theta <- fit@theta
  list(
    estimate = fit@beta, sampling = as.matrix(vcov(fit, correlation = FALSE)),
    # The binomial coefficients are what separates counts from single responses.
    deviance = -2 * (as.numeric(logLik(fit)) - sum(lchoose(trials, successes))),
    covariance = c(theta[1]^2, theta[2]^2 + theta[3]^2, theta[1] * theta[2]),
    optimizer_code = fit@optinfo$conv$opt, warned = any(fit@optinfo$conv$lme4$code != 0),
    singular = isSingular(fit)
  )
}

fit_item <- function(terms, successes, trials, interval, n_random) {
  x <- matrix(terms, nrow = length(successes))
  said <- character()
  fit <- tryCatch(
    withCallingHandlers(
      if (qr(x)$rank < ncol(x)) {
        list(failure = "collinear")
      } else if (n_random == 0) {
        single_level(x, successes)
      } else {
        two_level(x, successes, trials, interval, n_random == 2)
      },
      warning = function(w) {
        said <<- c(said, conditionMessage(w))
        invokeRestart("muffleWarning")
      },
      message = function(m) invokeRestart("muffleMessage")
    ),
    error = function(e) {
      said <<- c(said, conditionMessage(e))
      list(failure = "R error")
    }
  )
  c(fit, message = gsub("\\s+", " ", paste(unique(said), collapse = "; ")))
}

versions <- function() list(R = as.character(getRversion()), lme4 = packageDescription("lme4")$Version)
