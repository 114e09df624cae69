# RDIF and CATSIB from irtQ, plain and purified. Usage: Rscript make_expected.R [FOLDER]

here <- dirname(sub("^--file=", "", grep("^--file=", commandArgs(), value = TRUE)))
source(file.path(here, "..", "oracle.R"))

items <- read_input("items.csv")
examinees <- read_input("examinees.csv")
responses <- as_matrix(read_input("responses.csv"), examinees$examinee, items$item)
pool <- data.frame(id = items$item, cats = 2, model = "3PLM", par.1 = items$a, par.2 = items$b, par.3 = items$c)

# Each round of purification rescores everyone by ML on [-4, 4].
run <- function(method, ...) {
  method(
    pool, responses,
    score = examinees$theta, group = examinees$group, focal.name = "focal", D = 1.7, alpha = 0.05,
    purify = TRUE, max.iter = 30, method = "ML", range = c(-4, 4), tol = 1e-8, verbose = FALSE, ...
  )
}
flags <- function(flagged) as.integer(seq_len(nrow(items)) %in% flagged)
write_table <- function(table, name) {
  names(table) <- c("item", gsub(".", "_", names(table)[-1], fixed = TRUE))
  write_expected(table, name)
}

statistics <- c("rdifr", "rdifs", "rdifrs")
moments <- c("mu.rdifr", "sigma.rdifr", "mu.rdifs", "sigma.rdifs", "covariance")
for (statistic in statistics) {
  found <- run(irtQ::rdif, purify.by = statistic)
  purified <- found$with_purify
  stopifnot(purified$complete)
  write_table(
    cbind(purified$dif_stat, purified$moments[moments], flag = flags(purified$dif_item)),
    sprintf("expected_rdif_purified_by_%s.csv", statistic)
  )
}
plain <- found$no_purify
write_table(
  data.frame(plain$dif_stat, plain$moments[moments], flag = lapply(plain$dif_item[statistics], flags)),
  "expected_rdif.csv"
)

# irtQ rounds beta and its SE. The last row of each item's table of bins has them in full.
catsib_table <- function(result) {
  unrounded <- lapply(result$contingency, function(bins) {
    total <- bins[nrow(bins), ]
    data.frame(beta_full = total$beta, se_full = sqrt(total$var.beta), bins_used = nrow(bins) - 1L)
  })
  cbind(result$dif_stat, do.call(rbind, unrounded), flag = flags(result$dif_item))
}
found <- run(irtQ::catsib, se = examinees$se)
stopifnot(found$with_purify$complete)
write_table(catsib_table(found$no_purify), "expected_catsib.csv")
write_table(catsib_table(found$with_purify), "expected_catsib_purified.csv")
