"""The HTML report: one file that works offline, from a figure down to the token."""
