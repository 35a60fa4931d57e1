"""From saved rows to figures, for any task. Needs no server.

1. `scoring` judges one row, and `metrics` adds rows up. `alignment` and `matchmaking` pair the
   items of lists that have no order.
2. `selection` chooses a run's rows, `tally` keeps running totals, and `evaluation` is the result.
3. `kinds` names a mistake, `tokens` says who chose a token, and `intervals` how sure a rate is.
4. `pairs` compares modes, `comparison` runs, and `repeats` an answer with the same one sent again.
5. `acceptance` gives a verdict with no label, `judging` gives it once for each of a run's rows,
   and `calibration` sets its threshold. `requirements` holds the figures to --require.
"""
