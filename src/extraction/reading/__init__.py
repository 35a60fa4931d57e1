"""How a model reads a document twice in mode `grounded`, choosing every value itself.

1. `grounded` makes a document's row. `prompts` picks each reading's examples, with `nearest`.
2. `first` and `second` are the two readings, and `agreement` is what they come to.
3. `decoding` gets one value and its probability, from the model's `next_tokens` and within its
   `allowed_values`. `choices` says what the text offers for a value.
4. `parts` cuts a document that is too long, and joins what its parts say.
"""
