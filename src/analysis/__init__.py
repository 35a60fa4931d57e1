"""From saved rows to figures, for any task. Needs no server.

1. `scoring` scores one row. `alignment` and `assignment` pair the items of unordered lists.
2. `selection` chooses a run's rows, `metrics` adds their scores up, and `evaluation` is the result.
3. `explanation` says why an answer failed: `kinds` names a mistake, `form` finds right values in
   a broken answer, and `tokens` says who chose a token.
4. `intervals` says how sure a rate is. `pairs` compares two modes, `comparison` two runs, and
   `repeats` an answer with the same one sent again.
5. `requirements` checks the figures against --require.
"""
