"""Turns a file or a data frame into named columns of cells. Nothing here knows of pools or responses."""
