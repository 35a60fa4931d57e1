"""From figures to text, for a terminal or for the docs. `page` makes the HTML.

1. `table` lays a table out, and `figures` has the tables of an evaluation.
2. `plain` and `terminal` are what `evaluate` prints: in short, under a `headline`, and in detail.
3. `document` is for `show`, `differences` for `compare`, and `repeats` for `resend`.
4. `commentary` is what `run` says while it waits.
5. `doc_tables` keeps the docs' tables equal to the recordings.
"""
