"""Where a value stands in its text, and reasons to doubt it.

The model chooses. This code locates, normalises, and may only veto. It has no scores and knows no
domain: a field's words come from its schema and its task file. Read the modules in this order:

1. `results` is what comes out.
2. `sheet` cuts a text into tokens, and `profiles` says what a field is.
3. `printed` has the text's `numbers`, dates and so on, and `candidates` reads a value at a token.
4. `claims` ties values to labels. That is all that is known before an answer is looked at.
5. `places` finds an answer's values. `vetoes` doubts them, and `lists` doubts rows.
6. `unexplained` adds the doubts that stand in for the readings when there is no model.
7. `verdict` gathers the doubts, and is the one place that decides.
8. `habits` learns from examples, `rules` extracts with no model, and `reader` is the way in.
"""

from .reader import Reader, reader_for
from .results import PASSING, REASONS, Check, Span, Support, Verification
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
