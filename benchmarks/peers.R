# Times plain calls, as a user of each package would write them. Prints CPU seconds.
# Usage: Rscript peers.R PEER FILE [MORE], where PEER is one of the names at the end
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

calibration <- function(itemtype, with_errors) {
  quietly(mirt::mirt(rows[1:200, 1:5], 1, itemtype, verbose = FALSE))
  seconds(mirt::mirt(rows, 1, itemtype, SE = with_errors, verbose = FALSE))
}

# The pool's rows with no b are the new items. Ability is normal, as in catdif.
fixed_items <- function(pool) {
  known <- which(!is.na(pool$b))
  start <- list(a = rep(1, nrow(pool)), b = rep(0, nrow(pool)), g = rep(0.2, nrow(pool)))
  start$a[known] <- pool$a[known]
  start$b[known] <- pool$b[known]
  start$g[known] <- pool$c[known]
  items <- irtQ::shape_df(start, cats = 2, model = pool$model)
  seconds(irtQ::est_irt(items, as.matrix(rows), fipc = TRUE, fix.loc = known, EmpHist = FALSE, verbose = FALSE))
}

# A likelihood-ratio test of each item's slope and intercept, with all the others as anchors.
multiple_group <- function() {
  scores <- rows[names(rows) != "group"]
  equal <- c("slopes", "intercepts", "free_means", "free_var")
  quietly(mirt::mirt(scores[1:200, 1:5], 1, verbose = FALSE))
  seconds({
    fit <- mirt::multipleGroup(scores, 1, rows$group, invariance = equal, verbose = FALSE)
    mirt::DIF(fit, c("a1", "d"), scheme = "drop", verbose = FALSE)
  })
}

regularised <- function() {
  loadNamespace("regDIF")
  seconds(regDIF::regDIF(rows[names(rows) != "group"], as.integer(rows$group == "F")))
}

anxiety_by_age <- function() {
  quietly(library(lordif))
  seconds(lordif(rows[grep("^R[0-9]", names(rows))], rows$age, criterion = "Chisqr", alpha = 0.01, minCell = 5))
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
cat("\n", switch(peer,
  glmer = per_item(function(d) coef(summary(lme4::glmer(m6, d, binomial)))),
  glmmTMB = per_item(function(d) coef(summary(glmmTMB::glmmTMB(m6, d, binomial)))),
  glm = per_item(function(d) for (formula in single_level) coef(summary(glm(formula, binomial, d)))),
  mirt = calibration(arguments[3], arguments[4] == "errors"),
  irtQ = fixed_items(read.csv(arguments[3])),
  multipleGroup = multiple_group(),
  regDIF = regularised(),
  lordif = anxiety_by_age(),
  mirtCAT = adaptive_test()
))
