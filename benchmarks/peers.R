# Times plain per-item calls, as a user of each package would write them. Prints CPU seconds.
# Usage: Rscript peers.R glmer|glm|glmmTMB|mirt FILE
arguments <- commandArgs(trailingOnly = TRUE)
rows <- read.csv(arguments[2])
m6 <- response ~ g + n_j + (1 + g | interval)
fit <- switch(arguments[1],
  glmer = function(d) coef(summary(lme4::glmer(m6, d, binomial))),
  glmmTMB = function(d) coef(summary(glmmTMB::glmmTMB(m6, d, binomial))),
  glm = function(d) {
    for (formula in c(response ~ g * theta_K, response ~ g * theta_K + theta_s, response ~ g * theta_s)) {
      coef(summary(glm(formula, binomial, d)))
    }
  },
  mirt = function(d) mirt::mirt(d, 1, "Rasch", verbose = FALSE)
)
quietly <- function(d) try(suppressMessages(suppressWarnings(fit(d))), silent = TRUE)
sets <- if (arguments[1] == "mirt") list(rows) else split(rows, rows$item)
warm_up <- suppressMessages(suppressWarnings(fit(if (arguments[1] == "mirt") rows[, 1:5] else sets[[which.max(sapply(sets, nrow))]])))
cat(sum(system.time(for (d in sets) quietly(d))[1:2]))
