"""Reads item pools, as catdif and other programs write them."""
