"""The HTML report: one file that works offline, from a figure down to the token.

1. `markup` builds HTML, `assembly` makes one file of it, and `pages` is the way in.
2. The sections are `finding` with its `flow`, then `errors` and `measures`; or else `queue`.
3. `listing` has the documents, with their `answers`, `fields` and `filters`, for the script.
"""
