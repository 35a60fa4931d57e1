from typing import Any


def field_accuracy(scores: list[dict[str, Any]]) -> tuple[int, int]:
    """The numerator and the denominator, as in (8, 12).

    There is one score for each response sent, with parseable, valid and fields_correct (0 to 3).
    """
    return sum(score["fields_correct"] for score in scores), 3 * len(scores)
