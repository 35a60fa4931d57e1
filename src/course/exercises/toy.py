"""A toy model, which tries to copy an amount under the mask that a learner has written."""

from collections.abc import Mapping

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


def watched(masks: Mapping[str, str]) -> str:
    """What it writes with no mask, and under `masks`: the learner's result for each text so far."""
    (free, _), (masked, struck) = _written({}), _written(masks)
    return "\n".join(
        [
            'The toy model reads "USD 11,113.79", and writes:',
            f"  with no mask    {free}",
            f"  with your mask  {masked}",
            *struck,
        ]
    )


def _written(masks: Mapping[str, str]) -> tuple[str, list[str]]:
    text, struck = "", []
    while text in _WISHES:
        wishes = _WISHES[text]
        left = [token for token in wishes if text not in masks or repr(token) in masks[text]]
        if wishes[0] not in left:
            struck.append(
                f"  After {text or 'nothing'} it wanted {wishes[0]}, and you struck it out."
            )
        if not left:
            break
        text += left[0]
    return text, struck
