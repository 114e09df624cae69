"""Calibration by marginal maximum likelihood. docs/calibration.md has the equations; `estimation.py` is the way in."""
