"""Turns figures into text for a terminal or the docs. `page` makes the HTML.

1. `table` is the one kind of table. `grid` and `figures` make the tables of an evaluation.
2. `finding` says what happened in words, and `terminal` is what `evaluate` prints.
3. `document` has the one view of an answer. `show` prints it, and `progress` quotes it for `run`.
4. `differences` is what `compare` prints, and `repeats` what `resend` prints.
5. `doc_tables` keeps the docs' tables equal to the recordings.
"""
