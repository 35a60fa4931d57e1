"""A toy model and a toy grammar, small enough that a learner can write the mask."""

import re
from collections.abc import Callable, Sequence

from .coding import Case
from .dice import Dice

VOCABULARY = ("[", "]", "11", "113", "79", ",", ".", '"USD"')

_ANSWER = re.compile(r'\[[0-9]+(\.[0-9]+)?,"USD"\]')
_ENDINGS = ("", "]", '"USD"]', ',"USD"]', '1,"USD"]')
# After each text, the model's choices, best first. It is copying "USD 11,113.79".
_WISHES = {
    "": ["["],
    "[": ["11"],
    "[11": [",", "113"],
    "[11,": ["113", '"USD"'],
    '[11,"USD"': ["]"],
    "[11,113": ["."],
    "[11,113.": ["79"],
    "[11,113.79": [","],
    "[11,113.79,": ['"USD"'],
    '[11,113.79,"USD"': ["]"],
}
_RULES = {
    "": "An answer starts with [.",
    "[": "A number starts with a digit.",
    "[11": "A number may go on, take a point, or be ended by a comma.",
    "[11113.": "A digit must follow the point.",
    "[11113.79": "A number has one point at most.",
    "[11,": "The comma has ended the number, so the currency comes next.",
    '[11,"USD"': "Only ] is left to write.",
    '[11,"USD"]': "The answer is complete, and nothing may follow.",
}


def mask(written: str) -> list[str]:
    return [
        token
        for token in VOCABULARY
        if any(_ANSWER.fullmatch(written + token + ending) for ending in _ENDINGS)
    ]


def cases(_: Dice) -> list[Case]:
    return [Case(written, repr(mask(written)), rule) for written, rule in _RULES.items()]


def watched(results: Sequence[str]) -> str:
    """What the toy model writes with no mask, and under the one that gave `results`."""
    masks = dict(zip(_RULES, results, strict=False))
    free, _ = _written(lambda text, token: True)
    masked, struck = _written(lambda text, token: text not in masks or repr(token) in masks[text])
    return "\n".join(
        [
            'The toy model reads "USD 11,113.79", and writes:',
            f"  with no mask    {free}",
            f"  with your mask  {masked}",
            *(
                f"  After {text or 'nothing'} it wanted {token}, and you struck it out."
                for text, token in struck
            ),
        ]
    )


def _written(allows: Callable[[str, str], bool]) -> tuple[str, list[tuple[str, str]]]:
    text, struck = "", []
    while wishes := _WISHES.get(text):
        left = [token for token in wishes if allows(text, token)]
        struck += [] if left[:1] == wishes[:1] else [(text, wishes[0])]
        if not left:
            break
        text += left[0]
    return text, struck
