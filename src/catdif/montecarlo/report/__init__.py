"""A study's tables, figures and findings."""
