# What the make_expected.R scripts share. Each takes the folder to write to, by default its own.

arguments <- commandArgs(trailingOnly = TRUE)
out <- if (length(arguments)) arguments[1] else here
dir.create(out, recursive = TRUE, showWarnings = FALSE)

read_input <- function(name, ...) read.csv(file.path(here, name), ...)

# Seventeen significant digits, so that a double survives the file.
write_expected <- function(table, name) {
  is_double <- vapply(table, is.double, logical(1))
  table[is_double] <- lapply(table[is_double], function(x) ifelse(is.na(x), NA, sprintf("%.17g", x)))
  write.csv(table, file.path(out, name), row.names = FALSE, quote = FALSE, na = "")
}

# A log as a matrix of examinees by items, with NA where an item was not given.
as_matrix <- function(log, examinees, items) {
  responses <- matrix(NA_real_, length(examinees), length(items), dimnames = list(NULL, items))
  responses[cbind(match(log$examinee, examinees), match(log$item, items))] <- log$response
  responses
}
