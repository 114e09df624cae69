# A generated form of graded items, with lordif's and polr's regressions and Mantel's test. Usage: Rscript make_expected.R [FOLDER]

here <- dirname(sub("^--file=", "", grep("^--file=", commandArgs(), value = TRUE)))
source(file.path(here, "..", "oracle.R"))
suppressPackageStartupMessages(library(lordif))
library(survival)

# Q1 is harder for the focal group and Q2 steeper. Q3's top score is rare, Q4's lowest, and Q5's score of 2 all but absent.
set.seed(1)
items <- data.frame(
  item = paste0("Q", 1:6), model = "GRM", a = c(1.5, 1.2, 1.8, 1.4, 1.6, 1),
  b1 = c(-1, -1.2, -0.5, -4, -1, -1.5), b2 = c(0, -0.2, 0.5, -1, 0.2, 0), b3 = c(1, 0.8, 2.8, 0.5, 0.201, 1)
)
focal <- rep(c(FALSE, TRUE), 200)
theta <- rnorm(400, -0.5 * focal)
scores <- sapply(setNames(1:6, items$item), function(i) {
  slope <- items$a[i] * ifelse(i == 2 & focal, 1.8, 1)
  latent <- theta - 0.6 * (i == 1 & focal) + rlogis(400) / slope
  rowSums(outer(latent, unlist(items[i, c("b1", "b2", "b3")]), ">"))
})
estimate <- round(theta + rnorm(400, 0, 0.2), 2)
write.csv(items, file.path(out, "items.csv"), row.names = FALSE, quote = FALSE)
responses <- data.frame(group = ifelse(focal, "F", "R"), theta_final = estimate, scores)
write.csv(responses, file.path(out, "responses.csv"), row.names = FALSE, quote = FALSE)

merged <- apply(scores, 2, collapse, group = focal, minCell = 5)
found <- rundif(1:6, merged, estimate, focal, "Chisqr", 0.01, 0.1, "McFadden", 0.02, NULL)
write_expected(found$stats, "expected_lordif.csv")

total <- rowSums(scores)
others <- lapply(1:6, function(i) {
  y <- scores[, i]
  regression <- MASS::polr(factor(merged[, i]) ~ focal + estimate, Hess = TRUE, control = list(reltol = 1e-14))
  # Mantel's statistic is the score test of a conditional logistic regression of the group on the item's score.
  mantel <- clogit(focal ~ y + strata(total), method = "exact")$score
  # Liu and Agresti's ratio is Mantel and Haenszel's over a table for each stratum and cut.
  cuts <- merge(data.frame(focal, y, total), data.frame(cut = 1:3))
  tables <- with(cuts, table(focal, y >= cut, paste(total, cut)))
  ratio <- mantelhaen.test(tables[, , apply(tables, 3, sum) > 1])$estimate
  means <- tapply(y, list(total, focal), mean)
  smd <- weighted.mean(means[, 2] - means[, 1], tapply(focal, total, sum), na.rm = TRUE)
  data.frame(
    polr_estimate = coef(regression)[[1]], polr_se = sqrt(vcov(regression)[1, 1]),
    mantel, log_odds_ratio = log(ratio), smd, smd_in_sds = smd / sd(y)
  )
})
write_expected(do.call(rbind, others), "expected_others.csv")
