from typing import Any


def outcome(row: dict[str, Any]) -> str:
    """One of "correct", "loud" and "silent".

    `row` has error (None or text), finish_reason, parseable, valid and fields_correct (0 to 3).
    """
    if row["fields_correct"] == 3:
        return "correct"
    return "loud"
