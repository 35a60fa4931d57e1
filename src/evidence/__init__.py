"""Checks extracted values against their text: where each is printed, and reasons to doubt it.

The model chooses. This code finds, converts and may only veto. Read the modules in this order:

1. `reader` is the entry point, and `results` is what comes out.
2. `profiles` and `field_settings` describe a field. `tokens` splits a text, using `phrases`.
3. `printed` and `numbers` list the text's values, and `candidates` reads one at a token.
4. `labels` pairs values with labels. That is all that is known before an answer is looked at.
5. `places` finds an answer's values, with `wrapped`. `vetoes` doubts them, and `lists` doubts rows.
6. With no model, `unexplained` and `understanding` add the doubts that replace its readings.
7. `inspection` gathers the doubts, and `verdict` is the one place that decides.
8. `conventions`, `lines` and `choice_words` learn from examples. `rules` extracts with no model.
"""

from .reader import Reader, Readers, reader_for
from .results import PASSING, REASONS, FieldVerdict, Span, Support, Verification
from .verdict import RULE_VERSION

__all__ = [
    "PASSING",
    "REASONS",
    "RULE_VERSION",
    "FieldVerdict",
    "Reader",
    "Readers",
    "Span",
    "Support",
    "Verification",
    "reader_for",
]
