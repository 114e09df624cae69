"""The first paper's numeric example."""
