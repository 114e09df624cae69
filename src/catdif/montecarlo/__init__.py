"""Simulation studies of any design: config, stages, storage, summaries and report."""
