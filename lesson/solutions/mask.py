import re

VOCABULARY = ["[", "]", "11", "113", "79", ",", ".", '"USD"']
ANSWER = re.compile(r'\[[0-9]+(\.[0-9]+)?,"USD"\]')
# Wherever an answer has got to, one of these finishes it.
ENDINGS = ["", "]", '"USD"]', ',"USD"]', '1,"USD"]']


def mask(written: str) -> list[str]:
    """The tokens after which the answer can still be finished."""
    return [
        token
        for token in VOCABULARY
        if any(ANSWER.fullmatch(written + token + ending) for ending in ENDINGS)
    ]
