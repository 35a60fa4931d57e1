"""Extraction: reading documents that have no labels, and saying which answers to trust.

1. `modes` makes the rows: `reading/` with a model, or the task's cues. `claims` takes another's.
2. `acceptance` gives a row its verdict, at a threshold that `calibration` chooses from labels.
3. `pipeline` does both for a folder, and keeps its `earlier` verdicts. `in_memory` needs no folder.
4. `results` and `tables` are the files, `summary` is what is printed, and `review/` is the queue.
5. `report` hands verdicts to the harness's figures and page.
"""
