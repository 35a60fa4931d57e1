"""Mode `grounded`: the model reads a document twice, and chooses every value.

Read in this order: oracle (what the model would write next), shapes (what may be written),
spelling (one value and its probability), choices (what the text offers), draft and second (the
two readings), findings (what they come to), parts (long documents), examples (which to show),
grounded (all of it, for one document).
"""
