# Adaptive tests replayed by catR: MEPV, EAP, stopping at SE .3. Usage: Rscript make_expected.R [FOLDER]

here <- dirname(sub("^--file=", "", grep("^--file=", commandArgs(), value = TRUE)))
source(file.path(here, "..", "oracle.R"))

STOP_SE <- 0.3
items <- read_input("items.csv")
responses <- as.matrix(read_input("responses.csv", row.names = 1))[, items$item]
bank <- cbind(a = 1, b = items$b, c = 0, d = 1)
eap <- list(method = "EAP", priorDist = "norm", priorPar = c(0, 1), D = 1, parInt = c(-4, 4, 33))

steps <- final <- list()
for (examinee in rownames(responses)) {
  test <- catR::randomCAT(
    itemBank = bank,
    responses = responses[examinee, ],
    start = list(nrItems = 1, theta = 0, D = 1, startSelect = "MFI"),
    test = c(eap, itemSelect = "MEPV"),
    stop = list(rule = c("precision", "length"), thr = c(STOP_SE, nrow(bank))),
    final = eap
  )
  given <- items$item[test$testItems]
  steps[[examinee]] <- data.frame(
    examinee,
    position = seq_along(given), item = given, response = test$pattern, theta = test$thetaProv, se = test$seProv
  )
  final[[examinee]] <- data.frame(
    examinee,
    length = length(given), theta = test$thFinal, se = test$seFinal,
    stopped_by = if (test$seFinal <= STOP_SE) "se" else "bank_exhausted",
    items = paste(given, collapse = " ")
  )
}
write_expected(do.call(rbind, steps), "expected_steps.csv")
write_expected(do.call(rbind, final), "expected_final.csv")
