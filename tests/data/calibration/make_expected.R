# Generates responses, and calibrates them with mirt and irtQ under catdif's priors. Run it in this folder.
suppressMessages(library(mirt))
set.seed(14)
n <- 600
theta <- rnorm(n)
tight <- list(TOL = 1e-7, quadpts = 101, SE = TRUE, verbose = FALSE, technical = list(NCYCLES = 5000))

two_scores <- function(theta, a, b, c) {
  sapply(seq_along(a), function(i) rbinom(length(theta), 1, c[i] + (1 - c[i]) * plogis(a[i] * (theta - b[i]))))
}
graded <- function(theta, a, steps) {
  sapply(seq_along(a), function(i) rowSums(plogis(a[i] * outer(theta, steps[[i]], "-")) > runif(length(theta))))
}
named <- function(scores, stem) `colnames<-`(scores, paste0(stem, seq_len(ncol(scores))))
write_responses <- function(scores, file) write.csv(scores, file, row.names = FALSE, quote = FALSE, na = "")

# Two booklets: each leaves out one item of each kind.
choice <- named(two_scores(theta, runif(10, 1, 2.2), seq(-1.2, 1.4, length.out = 10), rep(0.18, 10)), "M")
steps <- list(c(-1, 0, 1), c(-1.5, -0.2, 0.8), c(-0.5, 0.7), c(-1.2, -0.4, 0.5, 1.5), c(0, 0.8, 1.6), c(-1, 1))
rated <- named(graded(theta, runif(6, 1, 2.2), steps), "L")
odd <- seq_len(n) %% 2 == 1
choice[odd, 2] <- choice[!odd, 7] <- rated[odd, 1] <- rated[!odd, 5] <- NA
write_responses(cbind(choice, rated), "responses.csv")

# For a GPCM item's first step, -d1 / a1, mirt's IRTpars gives an error that its own covariance matrix does not.
first_step_se <- function(fit, item) {
  own <- mod2values(fit)
  own <- own[own$item == item & own$name %in% c("a1", "d1"), ]
  labels <- paste0(own$name, ".", own$parnum)
  gradient <- c(own$value[2] / own$value[1]^2, -1 / own$value[1])
  sqrt(drop(gradient %*% vcov(fit)[labels, labels] %*% gradient))
}
calibrated <- function(model, scores, types, priors = NULL) {
  syntax <- paste0("F = 1-", ncol(scores), if (length(priors)) paste0("\nPRIOR = ", paste(priors, collapse = ", ")))
  fit <- do.call(mirt, c(list(scores, mirt.model(syntax), itemtype = types), tight))
  found <- coef(fit, IRTpars = TRUE, printSE = TRUE)
  rows <- do.call(rbind, lapply(colnames(scores), function(item) {
    own <- found[[item]]
    if (extract.mirt(fit, "itemtype")[colnames(scores) == item] == "gpcm") own[2, "b1"] <- first_step_se(fit, item)
    data.frame(model, item, parameter = sub("^g$", "c", colnames(own)), value = own[1, ], se = own[2, ])
  }))
  rbind(rows[!is.na(rows$se), ], data.frame(model, item = "", parameter = "log_likelihood", value = logLik(fit), se = NA))
}
both <- cbind(choice, rated)
mirt_rows <- rbind(
  calibrated("rasch", choice, "Rasch"),
  calibrated("2pl", choice, "2PL", "(1-10, a1, norm, 1, 10)"),
  calibrated("3pl", both, rep(c("3PL", "gpcm"), c(10, 6)), c(
    "(1-10, a1, norm, 1, 2)", "(1-10, d, norm, 0, 10)", "(1-10, g, norm, -1.4, 0.55)", "(11-16, a1, norm, 1, 10)"
  )),
  calibrated("pcm", both, "Rasch"),
  calibrated("gpcm", rated, "gpcm", "(1-6, a1, norm, 1, 10)"),
  calibrated("grm", both, rep(c("2PL", "graded"), c(10, 6)), "(1-16, a1, norm, 1, 10)")
)
write.csv(transform(mirt_rows, value = round(value, 5), se = round(se, 5)), "mirt.csv", row.names = FALSE, quote = FALSE)

# Twelve fixed 3PL items at D = 1.7, five new ones, and examinees who are abler and more spread than the scale's own.
theta <- rnorm(n, 0.5, 1.2)
bank <- data.frame(item = paste0("F", 1:12), a = round(runif(12, 0.7, 1.4), 2), b = seq(-1.1, 2.2, 0.3), c = 0.15)
scores <- cbind(
  named(two_scores(theta, 1.7 * bank$a, bank$b, bank$c), "F"),
  named(cbind(two_scores(theta, c(1.2, 1.8, 1), c(0, 0.6, 1), c(0, 0, 0)), graded(theta, c(1.5, 1.3), steps[1:2])), "N")
)
write_responses(scores, "fixed_responses.csv")
write.csv(bank, "fixed_pool.csv", row.names = FALSE, quote = FALSE)
new <- irtQ::shape_df(
  item.id = paste0("N", 1:5), cats = c(2, 2, 2, 4, 4), model = c(rep("2PLM", 3), "GRM", "GPCM"), default.par = TRUE
)
known <- irtQ::shape_df(list(a = bank$a, b = bank$b, g = bank$c), item.id = bank$item, cats = 2, model = "3PLM")
fit <- irtQ::est_irt(
  dplyr::bind_rows(known, new), scores, D = 1.7, fipc = TRUE, fipc.method = "MEM", fix.loc = 1:12, EmpHist = FALSE,
  use.gprior = FALSE, Quadrature = c(121, 8), Etol = 1e-6, verbose = FALSE
)
found <- fit$par.est[13:17, c("id", paste0("par.", 1:4))]
ability <- data.frame(id = "ability", par.1 = fit$group.par$mu[1], par.2 = fit$group.par$sigma[1], par.3 = NA, par.4 = NA)
found <- rbind(found, ability)
found[-1] <- round(found[-1], 5)
write.csv(found, "irtq.csv", row.names = FALSE, quote = FALSE, na = "")

# Four of the 3PL items as new ones. irtQ has no prior on logit c, so it takes the nearest Beta.
fit <- irtQ::est_irt(
  known, scores[, 1:12], D = 1.7, fipc = TRUE, fipc.method = "MEM", fix.loc = setdiff(1:12, c(2, 5, 8, 11)),
  EmpHist = FALSE, use.aprior = TRUE, aprior = list(dist = "norm", params = c(1, 2)),
  gprior = list(dist = "beta", params = c(5, 17)), Quadrature = c(121, 8), Etol = 1e-6, verbose = FALSE
)
found <- fit$par.est[c(2, 5, 8, 11), c("id", paste0("par.", 1:3))]
found[-1] <- round(found[-1], 5)
write.csv(found, "irtq_3pl.csv", row.names = FALSE, quote = FALSE)
