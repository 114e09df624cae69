"""The stages of a study, one file each: simulate, clean, fit, summarize."""
