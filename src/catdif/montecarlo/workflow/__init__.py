"""What the Snakefile and its scripts need: fingerprints, checks before a run, resources and jobs."""
