"""Item response theory on plain arrays: item models, ability estimates and calibration."""
