"""How a model reads a document twice in mode `grounded`, choosing every value itself.

1. `oracle` asks what the model would write next, and `shapes` says what may be written.
2. `spelling` gets one value and its probability, among the `choices` that the text offers.
3. `draft` and `second` are the two readings, and `agreement` is what they come to.
4. `parts` cuts a long document. runs/grounded.py puts all of this together for one row.
"""
