"""The two engines that fit the logistic models: lme4 and native."""
