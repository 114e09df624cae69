"""The anchored IRT likelihood-ratio test. docs/classical.md has the model; `likelihood_ratio.py` is the way in."""
