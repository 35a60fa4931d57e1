from typing import Any


def outcome(row: dict[str, Any]) -> str:
    """One of "correct", "loud" and "silent".

    `row` has error (None or text), finish_reason, parseable, valid and fields_correct (0 to 3).
    """
    if row["error"] is not None or row["finish_reason"] != "stop" or not row["valid"]:
        return "loud"
    return "correct" if row["fields_correct"] == 3 else "silent"
