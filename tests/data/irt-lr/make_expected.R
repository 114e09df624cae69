# A generated form, with mirt's likelihood-ratio tests of its intercepts. Usage: Rscript make_expected.R [FOLDER]

here <- dirname(sub("^--file=", "", grep("^--file=", commandArgs(), value = TRUE)))
source(file.path(here, "..", "oracle.R"))
suppressPackageStartupMessages(library(mirt))

# Q1 to Q4 are the anchors. Q5 and Q6 are harder for the focal group, and Q7 easier.
set.seed(1)
items <- data.frame(
  item = paste0("Q", 1:10), a = round(runif(10, 1, 2), 2), b = round(rnorm(10, -0.3, 0.8), 2), c = rep(c(0, 0.2), 5)
)
focal <- rep(c(FALSE, TRUE), 600)
theta <- rnorm(1200, -0.7 * focal, 1 + 0.2 * focal)
shift <- c(0, 0, 0, 0, 0.4, 1, -0.5, 0, 0, 0)
scores <- sapply(setNames(1:10, items$item), function(i) {
  rbinom(1200, 1, items$c[i] + (1 - items$c[i]) * plogis(items$a[i] * (theta - items$b[i] - shift[i] * focal)))
})
write.csv(items, file.path(out, "items.csv"), row.names = FALSE, quote = FALSE)
write.csv(data.frame(group = ifelse(focal, "F", "R"), scores), file.path(out, "responses.csv"), row.names = FALSE, quote = FALSE)

fit <- function(anchors) {
  multipleGroup(
    scores, 1, factor(focal), guess = items$c, TOL = 1e-5, verbose = FALSE,
    invariance = c("slopes", "free_means", "free_var", items$item[anchors])
  )
}
# The reference group's b less the focal group's, in SDs of the reference group.
shift_in <- function(model, i) {
  values <- lapply(coef(model), function(group) group[[i]][1, ])
  (values[[2]][["d"]] - values[[1]][["d"]]) / values[[1]][["a1"]]
}
anchored <- fit(1:4)
tests <- DIF(anchored, "d", scheme = "add", items2test = 5:10, guess = items$c, TOL = 1e-5, verbose = FALSE)
freed <- lapply(1:4, function(i) fit(setdiff(1:4, i)))
write_expected(
  data.frame(
    item = items$item,
    chi2 = c(2 * (sapply(freed, extract.mirt, "logLik") - extract.mirt(anchored, "logLik")), tests$X2),
    shift = c(mapply(shift_in, freed, 1:4), sapply(5:10, shift_in, model = anchored))
  ),
  "expected.csv"
)
