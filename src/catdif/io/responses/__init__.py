"""Reads responses: a log with a row a response, or a matrix with a row an examinee."""
