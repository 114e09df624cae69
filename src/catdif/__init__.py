"""Differential item functioning in computerized adaptive tests."""
