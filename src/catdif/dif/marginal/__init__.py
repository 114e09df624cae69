"""mml: DIF by marginal likelihood, with all items in one hierarchical model."""
