"""Three predictions: the next token, the wrong field of three invoices, and the best threshold."""

import json
import re
from functools import cache, partial
from itertools import combinations
from typing import Any

from ...plumbing.paths import LESSON
from ..numbers import read_number
from .dice import Dice
from .questions import Form, Question, Script, symbols, words

_FIELDS = ("sender", "invoice_number", "amount", "currency", "due_date")
_THRESHOLDS = ("0.99", "0.95", "0.9", "0.8", "0.7", "0.6", "0.5")


def next_token(dice: Dice, script: Script) -> Question:
    first, second = dice.pick(list(combinations(range(6), 2)))
    written, allowed, refusals = dice.pick(script.rows)
    refused = dict(refusals)
    fine, barred = dice.shuffled(allowed), dice.shuffled(list(refused))
    tokens = [fine.pop() if at in (first, second) else barred.pop() for at in range(second + 1)]
    tokens += dice.shuffled([*fine, *barred])[: 5 - second]
    chances = [least + dice.between(0, 2) for least in (38, 22, 12, 8, 4, 1)]
    rows = list(zip("abcdef", tokens, chances, strict=True))
    listed = "\n".join(f"  {letter}  {chance:2}%  «{token}»" for letter, token, chance in rows)
    reasons = [
        f"{letter}  " + (f"struck out: {refused[token]}." if token in refused else "allowed.")
        for letter, token, _ in rows
    ]
    ask = script.filled(written=written, tokens=listed).ask
    form = Form("two letters, as in: b e", partial(symbols, "[a-f]{2}"))
    return Question(ask, form, f"{rows[first][0]} {rows[second][0]}", reasons, script.rule)


def _answer_and_field(typed: str) -> tuple[str, str] | None:
    letter, *rest = words(typed) or [""]
    key = "_".join(rest)
    return (letter, key) if letter in ("a", "b", "c") and key in _FIELDS else None


@cache
def real_answers() -> dict[str, list[dict[str, Any]]]:
    """Rows copied from the recordings, by the one field that is wrong in them. "": none is."""
    by_field: dict[str, list[dict[str, Any]]] = {}
    for line in (LESSON / "answers.jsonl").read_bytes().splitlines():
        row = json.loads(line)
        row["answer"] = json.loads(row["raw"])
        wrong = [key for key in _FIELDS if row["answer"][key] != row["expected"][key]]
        by_field.setdefault("".join(wrong), []).append(row)
    return by_field


def find_the_error(dice: Dice, script: Script) -> Question:
    pool = real_answers()
    place, field = dice.between(0, 2), dice.pick(sorted(filter(None, pool)))
    right = dice.between(0, len(pool[""]) - 1)
    rows = [pool[""][right], pool[""][right - dice.between(1, len(pool[""]) - 1)]]
    wrong = dice.pick(pool[field])
    rows.insert(place, wrong)
    said, true = (json.dumps(wrong[side][field]) for side in ("answer", "expected"))
    (if_absent,), (if_stated,) = script.rows
    cause = if_absent if true == "null" else if_stated
    ask, rule, _ = script.filled(invoices="\n\n".join(map(_invoice, "abc", rows)), cause=cause)
    form = Form("a letter and a key, as in: b sender", _answer_and_field)
    reason = f"{field} is {said}, and should be {true}."
    return Question(ask, form, f"{'abc'[place]} {field}", [reason], rule)


def _invoice(letter: str, row: dict[str, Any]) -> str:
    mail = re.split(r"(?<=\.)\s(?=Payment|It was|Kind)", row["text"].replace(",\n", ", "))
    values = [f"  {key}: {json.dumps(value)}" for key, value in row["answer"].items()]
    return "\n  ".join(
        [f"  E-mail {letter}", *(f"  {line}" for line in mail), f"Answer {letter}", *values]
    )


def _threshold(typed: str) -> str | None:
    return next((each for each in _THRESHOLDS if read_number(each) == read_number(typed)), None)


def threshold(dice: Dice, script: Script) -> Question:
    best, review = dice.between(0, len(_THRESHOLDS) - 1), dice.between(2, 5)
    wrong = [least + dice.between(0, least // 3) for least in (1, 3, 6, 11, 20, 35, 60)]
    # Accepting a group pays while its wrong answers cost less than its 100 reviews.
    even = (wrong[best] + (wrong[best + 1] if best + 1 < len(wrong) else 100)) / 2
    mistake = round(100 * review / even)
    while not (wrong[best] * mistake < 100 * review < [*wrong, 1000][best + 1] * mistake):
        review += 1
        mistake = round(100 * review / even)
    groups = zip(_THRESHOLDS, ("1", *_THRESHOLDS), wrong, strict=False)
    listed = "\n".join(
        f"  {f'{low} to {high}':<12}  {100:>7}  {bad:>5}" for low, high, bad in groups
    )
    costs = [
        (sum(wrong[:kept]) * mistake, (len(wrong) - kept) * 100 * review)
        for kept in range(1, len(wrong) + 1)
    ]
    reasons = [
        f"{each:<4}  {errors:>6} for mistakes + {reviews:>5} for reviews = {errors + reviews:>6}"
        for each, (errors, reviews) in zip(_THRESHOLDS, costs, strict=True)
    ]
    ask = script.filled(groups=listed, review=review, mistake=mistake).ask
    form = Form(f"one of: {', '.join(_THRESHOLDS)}", _threshold, _THRESHOLDS)
    return Question(ask, form, _THRESHOLDS[costs.index(min(costs, key=sum))], reasons, script.rule)
