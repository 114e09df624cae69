"""Item response theory: models, pools, scoring and calibration."""
