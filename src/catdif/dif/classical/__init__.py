"""The established tests that match on a score: MH, logistic regression, RDIF and CATSIB."""
