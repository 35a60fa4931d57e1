"""Extraction: reading documents that have no labels, and saying which answers to trust."""
