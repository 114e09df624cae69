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
scores <- NULL
for (model in c("gpcm", "graded")) {
  fit <- mirt(responses, 1, c("2PL", "3PL", "2PL", "2PL", model, model), verbose = FALSE)
  files <- sprintf("mirt_%s_%s", model, c("intercepts.csv", "whole_list.csv", "irtpars.csv", "write_table.txt"))
  write.csv(coef(fit, simplify = TRUE)$items, files[1])
  write.csv(coef(fit, simplify = TRUE), files[2])
  write.csv(coef(fit, simplify = TRUE, IRTpars = TRUE)$items, files[3])
  write.table(coef(fit, simplify = TRUE)$items, files[4], quote = FALSE)
  for (file in files) {
    for (item in colnames(responses)) expect(file, item, probtrace(extract.item(fit, item), thetas))
  }
  patterns <- head(unique(responses[rowSums(responses) %in% 2:6, ]), 25)
  mle <- fscores(fit, method = "ML", response.pattern = patterns, gradtol = 1e-9)[, 1]
  eap <- fscores(fit, response.pattern = patterns, quadpts = 201, theta_lim = c(-8, 8))
  scores <- rbind(scores, data.frame(
    file = files[1], patterns, mle, mle_se = 1 / sqrt(testinfo(fit, matrix(mle))), eap = eap[, 1], eap_se = eap[, 2]
  ))
}
write.csv(scores, "expected_scores.csv", row.names = FALSE)

bank <- data.frame(
  id = c("m1", "m2", "m3", "g1", "p1"), cats = c(2, 2, 2, 3, 4), model = c("3PLM", "2PLM", "1PLM", "GRM", "GPCM"),
  par.1 = c(1.2, 0.8, 1, 2.1, 0.9), par.2 = c(0.5, -1, 0.3, -0.4, -0.7), par.3 = c(0.2, NA, NA, 0.9, 0.6),
  par.4 = c(NA, NA, NA, NA, 0.1)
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
  ID = paste0("t", 1:6), MODEL = c("1PL", "2PL", "3PL", "PC", "GPC", "GR"),
  PAR1 = c(0.4, 1.3, 0.9, -0.5, 1.1, 3), PAR2 = c(NA, -0.2, 1, 0.8, -1, -0.2), PAR3 = c(NA, NA, 0.15, NA, 0.3, 1.4)
)
write.csv(bank, "testdesign.csv", row.names = FALSE, na = "")
curves <- TestDesign::calcProb(TestDesign::loadItemPool("testdesign.csv"), thetas)
for (index in 1:6) expect("testdesign.csv", bank$ID[index], curves[[index]])

for (model in c("GPCM", "PCM", "RSM", "GRM")) {
  bank <- catR::genPolyMatrix(3, nrCat = 4, model = model, seed = 1)
  file <- sprintf("catr_%s.csv", tolower(model))
  write.csv(bank, file)
  for (item in 1:3) {
    probabilities <- t(sapply(thetas, function(theta) catR::Pi(theta, bank, model)$Pi[item, ]))
    expect(file, item, probabilities[, !is.na(probabilities[1, ])])
  }
}
write.csv(expected, "expected_probabilities.csv", row.names = FALSE)
