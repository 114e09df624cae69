"""The model behind `mml` and `mml-slope`. docs/methods.md explains it."""
