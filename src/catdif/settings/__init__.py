"""Declares settings. Each stands once, as a field with its kind, bounds, default and help.

The command's options, the Python functions' arguments, the config's keys and schema, and the
reference pages all follow from those fields. Nothing here imports a library, so --help stays quick.
"""
