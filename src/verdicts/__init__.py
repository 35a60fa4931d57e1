"""Verdicts on disk: those that a run keeps, and the files of `extract` and `verify`."""
