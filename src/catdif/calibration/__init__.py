"""Calibrating a pool: a model for each item, its estimates as a pool, and the file that users get."""
