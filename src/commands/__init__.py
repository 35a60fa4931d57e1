"""One thin module for each command: parse, call, print. cli.py imports only the one called.

Read `options`, which they share, then `prepare`, `generate` and `evaluate`, which `run` chains.
`saved` opens a run for those that only read one.
"""
