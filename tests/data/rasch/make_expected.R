# Rasch difficulties by marginal ML, from mirt and irtQ. Usage: Rscript make_expected.R [FOLDER]

here <- dirname(sub("^--file=", "", grep("^--file=", commandArgs(), value = TRUE)))
source(file.path(here, "..", "oracle.R"))

responses <- read_input("responses.csv", row.names = 1)

# Every fit has 121 equally spaced nodes on [-8, 8], a tolerance of 1e-9 and no priors.
in_mirt <- function(variance_is_free) {
  parameters <- mirt::mirt(responses, 1, itemtype = "Rasch", pars = "values")
  parameters$est[parameters$name == "COV_11"] <- variance_is_free
  fit <- mirt::mirt(
    responses, 1,
    itemtype = "Rasch", pars = parameters, quadpts = 121, TOL = 1e-9, verbose = FALSE,
    technical = list(theta_lim = c(-8, 8), NCYCLES = 10000)
  )
  found <- mirt::coef(fit, simplify = TRUE)
  list(b = -found$items[, "d"], variance = found$cov[1, 1], loglik = mirt::extract.mirt(fit, "logLik"))
}
in_irtq <- function() {
  fit <- irtQ::est_irt(
    data = responses, D = 1, model = "1PLM", cats = 2, fix.a.1pl = TRUE, a.val.1pl = 1,
    Quadrature = c(121, 8), Etol = 1e-9, MaxE = 10000, se = FALSE, verbose = FALSE
  )
  list(b = fit$par.est$par.2, variance = 1, loglik = fit$loglikelihood)
}
fits <- list(mirt_variance_free = in_mirt(TRUE), mirt_variance_1 = in_mirt(FALSE), irtq = in_irtq())
of_each_fit <- function(name) sapply(fits, `[[`, name)

difficulties <- of_each_fit("b")
colnames(difficulties) <- paste0("b_", names(fits))
# The values that generated the responses come from no peer, so they are carried over.
generating <- read_input("expected_items.csv")[c("item", "b_generating")]
write_expected(cbind(generating, difficulties), "expected_items.csv")
write_expected(
  data.frame(fit = names(fits), mean = 0, variance = of_each_fit("variance"), loglik = of_each_fit("loglik")),
  "expected_fit.csv"
)
