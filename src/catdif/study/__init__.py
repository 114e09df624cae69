"""Whole analyses: the Monte Carlo study, the example, the post-hoc study and screening."""
