# A method of your own, in R: a probit regression of each 0/1 item on ability and group.
test <- function(log, pool) {
  one_item <- function(rows) {
    if (nrow(rows) < 50 || max(rows$response) != 1 || length(unique(rows$focal)) < 2) {
      return(NULL) # an item that is not in the result has the status "no result"
    }
    fit <- suppressWarnings(glm(response ~ theta_final + focal, binomial("probit"), rows))
    group <- coef(summary(fit))["focalTRUE", ]
    data.frame(item = rows$item[1], p = group[["Pr(>|z|)"]], estimate = group[["Estimate"]], se = group[["Std. Error"]])
  }
  do.call(rbind, lapply(split(log, log$item), one_item))
}
