# Probabilities, information and scores from irtQ. Usage: Rscript make_expected.R [FOLDER]

here <- dirname(sub("^--file=", "", grep("^--file=", commandArgs(), value = TRUE)))
source(file.path(here, "..", "oracle.R"))

D <- 1.7
items <- read_input("items.csv")
log <- read_input("responses.csv")
examinees <- unique(log$examinee)
responses <- as_matrix(log, examinees, items$item)

is_gpcm <- items$model == "GPCM"
pool <- data.frame(
  id = items$item,
  cats = ifelse(is_gpcm, 3, 2),
  model = unname(c("2PL" = "2PLM", "3PL" = "3PLM", GPCM = "GPCM")[items$model]),
  par.1 = items$a,
  par.2 = ifelse(is_gpcm, items$b1, items$b),
  par.3 = ifelse(is_gpcm, items$b2, items$c)
)
probabilities <- function(theta) irtQ::traceline(pool, theta, D = D)$prob.cats

thetas <- c(-4, -2.5, -1, -0.3, 0, 0.7, 1.5, 3, 4)
at_thetas <- probabilities(thetas)
information <- irtQ::info(pool, thetas, D = D)$iif
curves <- lapply(items$item, function(item) {
  p <- cbind(at_thetas[[item]], NA)
  data.frame(item, theta = thetas, p0 = p[, 1], p1 = p[, 2], p2 = p[, 3], information = information[item, ])
})
write_expected(do.call(rbind, curves), "expected_probability_information.csv")

score <- function(...) irtQ::est_score(pool, responses, D = D, ...)
eap_on_grid <- function(bound, nodes) {
  score(method = "EAP", weights = irtQ::gen.weight(dist = "norm", theta = seq(-bound, bound, length.out = nodes)))
}
ml <- score(method = "ML", range = c(-4, 4), tol = 1e-10, max.iter = 1000)
dense <- eap_on_grid(8, 801)
grid81 <- eap_on_grid(4, 81)
hermite <- score(method = "EAP", nquad = 41)

# A 3PL likelihood can have several peaks, so each ML value is held against a search of a fine grid.
log_likelihood <- function(pattern, chances) {
  given <- names(pattern)[!is.na(pattern)]
  Reduce(`+`, lapply(given, function(item) log(chances[[item]][, pattern[item] + 1])))
}
grid <- seq(-4, 4, by = 0.001)
on_grid <- probabilities(grid)
heights <- apply(responses, 1, log_likelihood, on_grid)
peaks <- apply(heights, 2, function(height) grid[diff(sign(diff(c(-Inf, height, -Inf)))) < 0], simplify = FALSE)
best <- grid[apply(heights, 2, which.max)]
missed <- abs(ml$est.theta - best) > 0.002
at_bound <- abs(ml$est.theta) == 4

# `pattern` says how the responses were generated. No peer gives it, so it is carried over.
patterns <- data.frame(
  examinee = examinees,
  pattern = read_input("expected_scores.csv", row.names = 1)[examinees, "pattern"],
  n_items = rowSums(!is.na(responses))
)
write_expected(
  data.frame(
    patterns,
    n_likelihood_peaks = lengths(peaks),
    ml_status = ifelse(missed, "peer_not_global", ifelse(at_bound, "bound", "interior")),
    ml_theta = ifelse(missed, NA, ml$est.theta),
    ml_se = ifelse(missed | at_bound, NA, ml$se.theta),
    eap_theta = dense$est.theta, eap_se = dense$se.theta,
    eap_grid81_theta = grid81$est.theta, eap_grid81_se = grid81$se.theta,
    eap_gh41_theta = hermite$est.theta, eap_gh41_se = hermite$se.theta
  ),
  "expected_scores.csv"
)

refined <- lapply(which(missed), function(row) {
  # traceline drops a dimension when it is given one theta, so it gets two.
  at <- function(theta) log_likelihood(responses[row, ], probabilities(c(theta, theta)))[[1]]
  top <- optimize(at, best[row] + c(-0.001, 0.001), maximum = TRUE, tol = 1e-10)
  peer <- ml$est.theta[row]
  data.frame(
    patterns[row, ],
    peer_theta = peer, peer_loglik = at(peer), peer_at_local_peak = any(abs(peaks[[row]] - peer) < 0.002),
    grid_theta = top$maximum, grid_loglik = top$objective
  )
})
write_expected(do.call(rbind, refined), "ml_peer_not_global.csv")
