"""Where a value stands in its text, and reasons to doubt it.

The model chooses. This code locates, normalises, and may only veto. It has no scores and knows no
domain: a field's words come from its schema and its task file. Read the modules in this order:

1. `results` and `reasons` are what comes out. `settings` and `profiles` say what a field is.
2. `words` and `sheet` cut a text into tokens. `printed` finds its numbers, dates and the like, and
   `choices` finds the words for an enum's values.
3. `claims` ties values to the labels that they stand under. `places` finds a given value.
4. `vetoes` doubts one value, `lists` doubts rows, and `sums` does their arithmetic.
5. `unexplained` adds the doubts that stand in for a model's readings when there is no model.
6. `findings` gathers the doubts about an answer, and `verdict` is the one place that decides.
7. `habits` learns from examples, `rules` extracts with no model, and `reader` is the way in.
"""

from .reader import Reader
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
]
