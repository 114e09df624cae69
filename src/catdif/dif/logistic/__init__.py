"""The first paper's logistic models, and the engines that fit them."""
