from typing import Any


def field_accuracy(scores: list[dict[str, Any]]) -> tuple[int, int]:
    """The numerator and the denominator, as in (8, 12).

    There is one score for each response sent, with parseable, valid and fields_correct (0 to 3).
    """
    usable = [score for score in scores if score["valid"]]
    return sum(score["fields_correct"] for score in usable), 3 * len(usable)
