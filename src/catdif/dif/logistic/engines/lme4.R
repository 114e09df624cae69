# One fit in R. Only numbers arrive here, so no user's text can reach a formula.
suppressPackageStartupMessages(library(lme4))
logit <- binomial()

single_level <- function(x, successes) {
  fit <- glm.fit(x, successes, family = logit, control = glm.control(epsilon = 1e-14, maxit = 50))
  # glm's own SEs use the weights from before its last step.
  p <- fit$fitted.values
  covariance <- tryCatch(chol2inv(chol(crossprod(x * sqrt(p * (1 - p))))), error = function(e) diag(NaN, ncol(x)))
  list(
    estimate = fit$coefficients, sampling = covariance, deviance = fit$deviance,
    optimizer_code = as.integer(!fit$converged), warned = !fit$converged
  )
}

# A third of bobyqa's evaluations. The deviance is the same when a column of the Cholesky factor
# changes sign, so the search needs no bounds, and cannot stick at a variance of zero.
unbounded_nlminb <- function(fn, par, lower, upper, control) {
  se <- fixed_effect_ses(fn)
  n_theta <- length(par) - length(se)
  fn <- without_dispatch(fn, par)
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

# Counts have fewer rows than random effects, which lme4 would refuse.
control <- glmerControl(tolPwrss = 1e-10, check.nobs.vs.nRE = "ignore", check.nobs.vs.nlev = "ignore")
parsed <- new.env()

# Parsing is a quarter of a glmer call. It is done once for each number of intervals, on a row a group and interval.
random_terms <- function(interval, g, has_slope) {
  key <- paste(nlevels(interval), has_slope)
  if (is.null(parsed[[key]])) {
    cells <- expand.grid(g = 0:1, interval = factor(seq_len(nlevels(interval))), y = 0)
    formula <- if (has_slope) y ~ (1 + g | interval) else y ~ (1 | interval)
    parsed[[key]] <- serialize(glFormula(formula, cells, logit, control = control)$reTrms, NULL)
  }
  terms <- unserialize(parsed[[key]]) # a true copy, since lme4 writes into its terms
  terms$Zt <- terms$Zt[, 2 * as.integer(interval) - 1 + g]
  terms$flist$interval <- interval
  terms
}

# glmer's own steps: see ?lme4::modular.
two_level <- function(x, successes, trials, interval, has_slope) {
  y <- cbind(successes, trials - successes)
  frame <- model.frame(y ~ 1)
  random <- random_terms(factor(interval), if (has_slope) x[, 2] else 0, has_slope)
  start <- list(
    theta = if (has_slope) c(0.3, 0, 0.2) else 0.3,
    fixef = suppressWarnings(glm.fit(x, y, family = logit)$coefficients)
  )
  deviance <- updateGlmerDevfun(mkGlmerDevfun(frame, x, random, logit, nAGQ = 1, control = control), random)
  found <- optimizeGlmer(deviance, unbounded_nlminb, nAGQ = 1, stage = 2, start = start, calc.derivs = TRUE)
  checks <- checkConv(attr(found, "derivs"), found$par, control$checkConv, lower_bounds(deviance))
  fit <- mkMerMod(environment(deviance), found, random, frame, quote(glmer()), checks)
  if (isSingular(fit)) fit <- without_hessian(fit) # as lme4 2.0 does itself, so that 1.1 gives the same SEs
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
