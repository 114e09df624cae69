# Generates a pool of each item model and a mixed one, with responses, and writes what catR and mirt give for them.
# Run in this folder: Rscript make_expected.R
suppressMessages({
  library(catR)
  library(mirt)
})
n_items <- 12
n_examinees <- 8
thetas <- c(-2.5, 0.25, 3)
# "usual" is catdif's default, whose posterior mean is not held within the range.
scales <- list(
  usual = list(prior = c(0, 1), range = c(-4, 4), integrated = c(-8, 8), nodes = 161),
  own = list(prior = c(0.7, 1.6), range = c(-2, 5), integrated = c(-2, 5), nodes = 701)
)
curves <- scores <- NULL

add_curves <- function(pool, theta, p, information) { # p is [item, category]
  p <- cbind(p, matrix(NA, nrow(p), 4 - ncol(p)))
  colnames(p) <- paste0("p", 0:3)
  curves <<- rbind(curves, data.frame(pool, item = seq_len(nrow(p)), theta, signif(p, 8), information = signif(information, 8)))
}
add_scores <- function(pool, scale, x, found) {
  scores <<- rbind(scores, data.frame(pool, scale, responses = paste(x, collapse = ""), t(round(found, 7))))
}

dichotomous <- function(model) {
  bank <- genDichoMatrix(n_items, model = model, seed = 2)
  set.seed(1) # catR's generators leave the stream unseeded
  bank$a <- if (model == "1PL") 1 else runif(n_items, 0.8, 2)
  round(bank, 3)
}
polytomous <- function(model) round(genPolyMatrix(n_items, nrCat = 4, model = model, seed = 2), 3)
banks <- c(
  sapply(c("1PL", "2PL", "3PL", "4PL"), dichotomous, simplify = FALSE),
  sapply(c("PCM", "RSM", "GPCM", "GRM"), polytomous, simplify = FALSE)
)
set.seed(1)
for (name in names(banks)) {
  write.csv(banks[[name]], paste0(tolower(name), ".csv"), row.names = FALSE)
  bank <- as.matrix(banks[[name]])
  model <- if (grepl("PL", name)) NULL else name
  chances <- function(theta) {
    p <- Pi(theta, bank, model)$Pi
    if (is.null(model)) cbind(1 - p, p) else p
  }
  for (theta in thetas) add_curves(tolower(name), theta, chances(theta), Ii(theta, bank, model)$Ii)
  drawn <- t(sapply(seq(-1.5, 2, length.out = n_examinees - 2), function(theta) {
    apply(chances(theta), 1, function(p) sample(sum(!is.na(p)), 1, prob = na.omit(p)) - 1)
  }))
  patterns <- rbind(drawn, 0, rowSums(!is.na(chances(0))) - 1)
  for (scale in names(scales)) {
    own <- scales[[scale]]
    for (row in seq_len(n_examinees)) {
      x <- patterns[row, ]
      found <- sapply(c("ML", "EAP", "WL", "BM"), function(method) {
        arguments <- list(it = bank, x = x, model = model, method = method, priorPar = own$prior, parInt = c(own$integrated, own$nodes))
        theta <- do.call(thetaEst, c(arguments, list(range = own$range)))
        c(theta, do.call(semTheta, c(list(theta), arguments)))
      })
      add_scores(tolower(name), scale, x, setNames(c(found), paste0(rep(c("mle", "eap", "wle", "map"), each = 2), c("", "_se"))))
    }
  }
}

# catR has one model a pool, so mirt scores the mixed one. Its items are given their values, and not fitted.
types <- rep(c("Rasch", "2PL", "3PL", "4PL", "gpcm", "graded"), 2)
top <- ifelse(types %in% c("gpcm", "graded"), 3, 1)
shape <- sapply(top, function(k) sample(0:k, 50, TRUE))
colnames(shape) <- seq_len(n_items)
values <- mirt(shape, 1, types, pars = "values")
type <- types[match(values$item, colnames(shape))]
set_values <- function(chosen, new) values$value[chosen %in% TRUE] <<- round(new(sum(chosen, na.rm = TRUE)), 3)
set_values(values$name == "a1" & type != "Rasch", function(n) runif(n, 0.8, 2))
set_values(values$name == "d", rnorm)
set_values(values$name == "g" & type %in% c("3PL", "4PL"), function(n) runif(n, 0.1, 0.25))
set_values(values$name == "u" & type == "4PL", function(n) runif(n, 0.85, 0.97))
set_values(values$name %in% c("d1", "d2", "d3"), function(n) rep(c(1.2, 0, -1.4), n / 3) + runif(n, -0.5, 0.5))
values$est <- FALSE
fit <- mirt(shape, 1, types, pars = values, TOL = NaN, verbose = FALSE)
write.csv(coef(fit, simplify = TRUE)$items, "mixed.csv")
for (theta in thetas) {
  p <- t(sapply(seq_len(n_items), function(item) c(probtrace(extract.item(fit, item), matrix(theta)), NA, NA)[1:4]))
  add_curves("mixed", theta, p, sapply(seq_len(n_items), function(item) iteminfo(extract.item(fit, item), matrix(theta))))
}
patterns <- simdata(model = fit, Theta = matrix(seq(-1, 1.5, length.out = n_examinees)))
# mirt's WLE is the maximum of L √I, which is Warm's estimate only for 2PL and partial credit items. So Warm's equation
# is solved here with catR's terms for each item.
parameters <- coef(fit, simplify = TRUE, IRTpars = TRUE)$items
warm_equation <- function(theta, x) {
  terms <- sapply(seq_len(n_items), function(item) {
    model <- switch(types[item], gpcm = "GPCM", graded = "GRM")
    bank <- parameters[item, if (is.null(model)) c("a", "b", "g", "u") else c("a", "b1", "b2", "b3"), drop = FALSE]
    p <- Pi(theta, bank, model)
    scores <- if (is.null(model)) c(-p$dPi / (1 - p$Pi), p$dPi / p$Pi) else p$dPi / p$Pi
    c(scores[x[item] + 1], Ji(theta, bank, model)$Ji, Ii(theta, bank, model)$Ii)
  })
  sum(terms[1, ]) + sum(terms[2, ]) / (2 * sum(terms[3, ]))
}
wle <- cbind(apply(patterns, 1, function(x) uniroot(warm_equation, c(-2, 4), x, tol = 1e-9)$root))
for (scale in names(scales)) {
  own <- scales[[scale]]
  by <- function(method, ...) {
    fscores(fit, method = method, response.pattern = patterns, mean = own$prior[1], cov = matrix(own$prior[2]^2), ...)
  }
  # mirt's SE of a mode comes from the observed curvature. These come from its test information, as catR's do.
  with_se <- function(found, precision = 0) cbind(found[, 1], 1 / sqrt(testinfo(fit, matrix(found[, 1])) + precision))
  found <- cbind(
    with_se(by("ML", gradtol = 1e-9)), by("EAP", quadpts = 20001, theta_lim = own$integrated)[, 1:2],
    with_se(wle), with_se(by("MAP", gradtol = 1e-9), 1 / own$prior[2]^2)
  )
  colnames(found) <- names(scores)[-(1:3)]
  for (row in seq_len(n_examinees)) add_scores("mixed", scale, patterns[row, ], found[row, ])
}

# mirt's rating scale model has columns of its own.
intercepts <- outer(seq(-1, 1, length.out = 5), 0:3) + rep(c(0, 1, 1, 0), each = 5)
ratings <- simdata(matrix(1, 5), intercepts, 500, itemtype = "gpcm")[, c(3, 1, 2, 4, 5)]
fit <- mirt(ratings, 1, "rsm", verbose = FALSE)
write.csv(coef(fit, simplify = TRUE)$items, "mirt_rsm.csv")
for (theta in thetas) {
  items <- lapply(1:5, extract.item, x = fit)
  add_curves("mirt_rsm", theta, t(sapply(items, probtrace, matrix(theta))), sapply(items, iteminfo, matrix(theta)))
}
write.csv(curves, "expected_curves.csv", row.names = FALSE, na = "")
write.csv(scores, "expected_scores.csv", row.names = FALSE)
