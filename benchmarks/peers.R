# Times plain calls, as a user of each package would write them. Prints CPU seconds.
# Usage: Rscript peers.R glmer|glm|glmmTMB|Rasch|2PL|mirtCAT FILE
arguments <- commandArgs(trailingOnly = TRUE)
peer <- arguments[1]
rows <- read.csv(arguments[2])
quietly <- function(work) suppressMessages(suppressWarnings(work))
seconds <- function(work) sum(system.time(quietly(work))[1:2])

per_item <- function(fit) {
  sets <- split(rows, rows$item)
  quietly(fit(sets[[which.max(sapply(sets, nrow))]]))
  seconds(for (d in sets) try(fit(d), silent = TRUE))
}

calibration <- function() {
  quietly(mirt::mirt(rows[1:200, 1:5], 1, peer, verbose = FALSE))
  seconds(mirt::mirt(rows, 1, peer, verbose = FALSE))
}

# For one examinee: 25 items by maximum information and EAP, on the pool in `rows`.
adaptive_test <- function() {
  quietly(library(mirtCAT))
  pool <- generate.mirt_object(data.frame(a1 = rows$a, d = -rows$a * rows$b, g = rows$c), "3PL")
  give <- function(count) {
    mirtCAT(
      mo = pool, local_pattern = generate_pattern(pool, matrix(rnorm(count))), method = "EAP",
      criteria = "MI", start_item = "MI", design = list(min_items = 25, max_items = 25)
    )
  }
  quietly(give(2))
  seconds(give(40)) / 40
}

m6 <- response ~ g + n_j + (1 + g | interval)
single_level <- c(response ~ g * theta_K, response ~ g * theta_K + theta_s, response ~ g * theta_s)
cat(switch(peer,
  glmer = per_item(function(d) coef(summary(lme4::glmer(m6, d, binomial)))),
  glmmTMB = per_item(function(d) coef(summary(glmmTMB::glmmTMB(m6, d, binomial)))),
  glm = per_item(function(d) for (formula in single_level) coef(summary(glm(formula, binomial, d)))),
  Rasch = ,
  `2PL` = calibration(),
  mirtCAT = adaptive_test()
))
