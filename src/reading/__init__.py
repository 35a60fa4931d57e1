"""Mode `grounded`: the model reads a document twice, and chooses every value.

Read in this order: oracle (what the model would write next), shapes (what may be written),
spelling (one value and its probability), walk (a whole answer), choices (what the text offers),
parts (long documents), examples (which to show), grounded (the two readings of a document).
"""
