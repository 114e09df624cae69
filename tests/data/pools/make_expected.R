# Writes one small pool as each program saves it, and the category probabilities that the program gives.
# Run in this folder: Rscript make_expected.R
suppressMessages({
  library(mirt)
  library(irtQ)
})
thetas <- c(-1.5, 0.25, 2)
expected <- NULL
expect <- function(file, item, probabilities) { # a row for each theta, and a column for each category
  expected <<- rbind(expected, data.frame(
    file, item,
    theta = thetas, category = rep(seq_len(ncol(probabilities)) - 1, each = length(thetas)), p = c(probabilities)
  ))
}

set.seed(1)
intercepts <- cbind(rnorm(6), c(NA, NA, NA, NA, -2, -1.5))
responses <- mirt::simdata(matrix(1.3, 6), intercepts, 2000, rep(c("dich", "graded"), c(4, 2)), guess = c(0, 0.25, 0, 0, 0, 0))
fit <- mirt(responses, 1, c("2PL", "3PL", "2PL", "2PL", "gpcm", "gpcm"), verbose = FALSE)
write.csv(coef(fit, simplify = TRUE)$items, "mirt_intercepts.csv")
write.csv(coef(fit, simplify = TRUE), "mirt_whole_list.csv")
write.csv(coef(fit, simplify = TRUE, IRTpars = TRUE)$items, "mirt_irtpars.csv")
write.table(coef(fit, simplify = TRUE)$items, "mirt_write_table.txt")
for (file in list.files(pattern = "^mirt_")) {
  for (item in colnames(responses)) expect(file, item, probtrace(extract.item(fit, item), thetas))
}

bank <- data.frame(
  id = c("m1", "m2", "m3", "p1"), cats = c(2, 2, 2, 4), model = c("3PLM", "2PLM", "1PLM", "GPCM"),
  par.1 = c(1.2, 0.8, 1, 0.9), par.2 = c(0.5, -1, 0.3, -0.7), par.3 = c(0.2, NA, NA, 0.6), par.4 = c(NA, NA, NA, 0.1)
)
write.csv(bank, "irtq.csv")
write.flexmirt(bank, "flexmirt-prm.txt", rePar = FALSE)
# irtQ 1.0.0 breaks a partial credit item's line before its intercepts, and cannot read that itself.
text <- gsub("\t\n", "\t", paste(readLines("flexmirt-prm.txt"), collapse = "\n"))
writeLines(text, "flexmirt-prm.txt")
for (file in c("irtq.csv", "flexmirt-prm.txt")) {
  read <- if (file == "irtq.csv") bank else bring.flexmirt(file, "par")$Group1$full_df
  curves <- traceline(read, thetas, D = 1)$prob.cats
  for (index in seq_along(curves)) expect(file, read$id[index], curves[[index]])
}

bank <- data.frame(
  ID = paste0("t", 1:5), MODEL = c("1PL", "2PL", "3PL", "PC", "GPC"),
  PAR1 = c(0.4, 1.3, 0.9, -0.5, 1.1), PAR2 = c(NA, -0.2, 1, 0.8, -1), PAR3 = c(NA, NA, 0.15, NA, 0.3)
)
write.csv(bank, "testdesign.csv", row.names = FALSE, na = "")
curves <- TestDesign::calcProb(TestDesign::loadItemPool("testdesign.csv"), thetas)
for (index in 1:5) expect("testdesign.csv", bank$ID[index], curves[[index]])

for (model in c("GPCM", "PCM", "RSM")) {
  bank <- catR::genPolyMatrix(3, nrCat = 4, model = model, seed = 1)
  file <- sprintf("catr_%s.csv", tolower(model))
  write.csv(bank, file)
  for (item in 1:3) {
    probabilities <- t(sapply(thetas, function(theta) catR::Pi(theta, bank, model)$Pi[item, ]))
    expect(file, item, probabilities[, !is.na(probabilities[1, ])])
  }
}
write.csv(expected, "expected_probabilities.csv", row.names = FALSE)
