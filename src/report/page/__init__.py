"""The HTML report: one file that works offline, from a figure down to the token.

1. `markup` builds HTML, `assembly` makes one file of it, and `pages` is the way in.
2. `listing` has the documents for the page's script. It puts each under its `filters`, which
   the figures link to.
3. `sections` draws the report's tables, and `flow` its picture.
"""
