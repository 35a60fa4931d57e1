"""Where a value stands in its text, and reasons to doubt it.

The model chooses. This code locates, normalises, and may only veto. It has no scores and knows no
domain: a field's words come from its schema and its task file. Read the modules in this order:

1. `results` and `reasons` are what comes out. `settings` and `profiles` say what a field is.
2. `words` and `sheet` cut a text into tokens, and `printed` finds its `numbers`, dates and so on.
3. `candidates` reads a value at a token, `claims` ties it to a label, and `analysis` holds both.
4. `places` finds a given value. `vetoes` doubts it, `lists` doubts rows, and `sums` adds them up.
5. `unexplained` adds the doubts that stand in for the readings when there is no model.
6. `findings` gathers the doubts about an answer, and `verdict` is the one place that decides.
7. `habits` learns from examples, `rules` extracts with no model, and `reader` is the way in.
8. `mentioned` lists what a person may choose from in `review`.
"""

from .reader import Reader, reader_for
from .reasons import PASSING, REASONS
from .results import Check, Span, Support, Verification
from .verdict import RULE_VERSION

__all__ = [
    "PASSING",
    "REASONS",
    "RULE_VERSION",
    "Check",
    "Reader",
    "Span",
    "Support",
    "Verification",
    "reader_for",
]
