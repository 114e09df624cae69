"""A testing programme's review of its own responses."""
