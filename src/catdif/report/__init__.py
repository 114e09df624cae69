"""Rendering that all reports share: style, tables and pages."""
