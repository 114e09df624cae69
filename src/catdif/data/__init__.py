"""Pools, logs and groups. They are checked when built and never change."""
