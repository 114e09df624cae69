"""Calibration by marginal maximum likelihood. docs/calibration.md has the equations; `estimation.py` is the way in."""

from catdif.irt.calibration.former import calibrate

__all__ = ["calibrate"]
