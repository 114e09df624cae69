"""The adaptive test: selection, exposure control, stopping and the administration loop."""
