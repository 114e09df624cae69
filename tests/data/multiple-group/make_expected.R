# Generates responses of three groups to 12 2PL items, and fits them with mirt's multipleGroup. Run it in this folder.
# Q1 to Q8 are anchors. Q9 to Q12 have an intercept in each group, and all groups share the slopes.
library(mirt)
set.seed(1)
group <- rep(c("A", "B", "C"), c(700, 500, 300))
theta <- rnorm(length(group), c(A = 0, B = -1, C = 0.4)[group], c(A = 1, B = 1.2, C = 0.9)[group])
logit <- outer(theta, runif(12, 0.9, 1.9)) + rep(runif(12, -1.2, 1.6), each = length(group))
logit[, 9] <- logit[, 9] - 0.7 * (group == "B")
logit[, 10] <- logit[, 10] + 0.6 * (group == "C")
scores <- (runif(length(logit)) < plogis(logit)) + 0
colnames(scores) <- paste0("Q", 1:12)
write.csv(data.frame(group, responses = apply(scores, 1, paste, collapse = "")), "responses.csv", row.names = FALSE)

invariance <- c(colnames(scores)[1:8], "slopes", "free_means", "free_var")
fit <- multipleGroup(data.frame(scores), 1, group, invariance = invariance, SE = TRUE, TOL = 1e-6, verbose = FALSE)
values <- mod2values(fit)
covariance <- vcov(fit)
rows <- lapply(paste0("Q", 9:12), function(item) {
  own <- values[values$item == item & values$name == "d", ]
  names <- paste0("d.", own$parnum)
  contrast <- cbind(-1, diag(2))
  log_odds <- drop(contrast %*% own$value)
  variance <- contrast %*% covariance[names, names] %*% t(contrast)
  data.frame(item, focal = c("B", "C"), log_odds, se = sqrt(diag(variance)), chi2 = drop(log_odds %*% solve(variance, log_odds)))
})
write.csv(do.call(rbind, rows), "expected_items.csv", row.names = FALSE)
moments <- values[values$item == "GROUP", ]
write.csv(
  data.frame(group = c("A", "B", "C"), mean = moments$value[moments$name == "MEAN_1"], sd = sqrt(moments$value[moments$name == "COV_11"])),
  "expected_groups.csv",
  row.names = FALSE
)
