"""The HTML report: one file that works offline, from a figure down to the token.

1. `markup` builds HTML, `assembly` makes one file of it, and `pages` is the way in.
2. `listing` has the documents for the page's script, with their `answers` and `fields`.
   It puts each document under its `filters`, which the figures count and link to.
3. The sections are `queue`, `rates` with its `flow`, `errors` and `measures`.
"""
