# Calls catdif from R through reticulate. RETICULATE_PYTHON names the Python that has catdif.
catdif <- reticulate::import("catdif")

# Generated stand-in data: 20 Rasch items, the first of them 1 logit harder for group F.
set.seed(1)
pool <- data.frame(b = seq(-1.5, 1.5, length.out = 20), row.names = paste0("Q", 1:20))
group <- rep(c("R", "F"), 500)
logit <- outer(rnorm(1000), pool$b, "-") - outer(group == "F", 1:20 == 1)
responses <- data.frame(group, matrix(rbinom(20000, 1, plogis(logit)), 1000, dimnames = list(NULL, rownames(pool))))

review <- catdif$review(responses, pool, focal = "F", methods = c("mh", "rdif-r"))
cat(review$summary(), "\n")
review$write("review")

items <- read.csv("review/items.csv")
print(items[items$flagged, c("item", "method", "estimate", "p_adjusted")])
