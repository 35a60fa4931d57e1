"""What a run's folder keeps beside its raw rows. docs/formats.md describes each file.

1. `verdicts` is the file of a run's verdicts, and `format1` finds those of a run that had none.
2. `results` writes and reads the files of `extract` and `verify`.
3. `seal` holds a digest of each file, so that a later change shows.
"""
