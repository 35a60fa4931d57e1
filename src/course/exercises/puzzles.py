"""Predictions that are no drill: be the engine, be the reviewer, and be whoever pays."""

import json
import re
from functools import cache
from itertools import combinations
from typing import Any

from ...plumbing.paths import LESSON
from .dice import Dice
from .questions import Form, Question, words

# The text so far; tokens that the ticket's grammar allows after it; those that it refuses, and why.
PLACES: list[tuple[str, list[str], dict[str, str]]] = [
    (
        '{"categorie": "technique", "priorite": "',
        ["bas", "ha", "haute", "b"],
        {
            "urgent": 'only "basse" and "haute" are in the enum',
            "Haute": "the enum has no capital letter",
            "null": "null has no quotes, and this one is already open",
            "moy": 'no allowed word starts with "moy"',
            '"': "an empty string is not in the enum",
            "high": "the enum is in French",
        },
    ),
    (
        '{"categorie": "technique", "priorite": "haute", "montant": 26',
        ["0", "}", "00", " }"],
        {
            ".": "an integer has no decimal point",
            ",": "montant is the last key, so no comma may follow it",
            " euros": "a number has no unit",
            '"': "no string is open",
            "€": "a number has no currency sign",
            " 000": "a space ends a number, and then only the brace may come",
        },
    ),
    (
        '{"categorie": "facturation", "',
        ["prior", "p", "priorite", "pri"],
        {
            "priorité": "the key has no accent",
            "mont": "the grammar writes the keys in the schema's order",
            "priority": "the key is in French",
            "date": "no other key is allowed",
            "Prior": "the key has no capital letter",
            "cat": "each key comes once",
        },
    ),
]


def _two_letters(typed: str) -> str | None:
    letters = "".join(word for word in words(typed) if word not in ("and", "then"))
    return letters if re.fullmatch("[a-f]{2}", letters) else None


_TWO_LETTERS = Form("two letters, as in: b e", _two_letters)


def next_token(dice: Dice) -> Question:
    first, second = dice.pick(list(combinations(range(6), 2)))
    written, allowed, refused = dice.pick(PLACES)
    fine, barred = dice.shuffled(allowed), dice.shuffled(list(refused))
    tokens = [fine.pop() if at in (first, second) else barred.pop() for at in range(second + 1)]
    tokens += dice.shuffled([*fine, *barred])[: 5 - second]
    chances = [least + dice.between(0, 2) for least in (38, 22, 12, 8, 4, 1)]
    rows = list(zip("abcdef", tokens, chances, strict=True))
    listed = "\n".join(f"  {letter}  {chance:2}%  «{token}»" for letter, token, chance in rows)
    text = (
        f"You are the engine, holding a model to the ticket's schema. So far it has written:\n\n"
        f"  {written}\n\n"
        f"These are its six likeliest next tokens, each between « and »:\n\n{listed}\n\n"
        "At temperature 0, which one do you write, and which would be your second choice?"
    )
    reasons = [
        f"{letter}  " + (f"struck out: {refused[token]}." if token in refused else "allowed.")
        for letter, token, _ in rows
    ]
    rule = "The engine writes the likeliest token that can still lead to a valid answer."
    return Question(text, _TWO_LETTERS, f"{rows[first][0]} {rows[second][0]}", reasons, rule)


_FIELDS = ("sender", "invoice_number", "amount", "currency", "due_date")


def _answer_and_field(typed: str) -> tuple[str, str] | None:
    letter, *rest = words(typed) or [""]
    return (
        (letter, key) if letter in ("a", "b", "c") and (key := "_".join(rest)) in _FIELDS else None
    )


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


def find_the_error(dice: Dice) -> Question:
    pool = real_answers()
    place, field = dice.between(0, 2), dice.pick(sorted(filter(None, pool)))
    right = dice.between(0, len(pool[""]) - 1)
    rows = [pool[""][right], pool[""][right - dice.between(1, len(pool[""]) - 1)]]
    rows.insert(place, wrong := dice.pick(pool[field]))
    text = "\n\n".join(
        [
            "Real models gave these three valid answers. One field of one answer is wrong. "
            "A dotted date has its day first, and 1 279,25 is one way to write 1279.25.",
            *(_invoice(letter, row) for letter, row in zip("abc", rows, strict=True)),
            "Which answer, and which field? Null is right for what the e-mail does not say.",
        ]
    )
    said, true = (json.dumps(wrong[side][field]) for side in ("answer", "expected"))
    rule = (
        "The e-mail does not give this field, and the model filled it with something plausible."
        if true == "null"
        else "The e-mail prints this value in another notation, and the model did not convert it."
    )
    return Question(
        text,
        Form("a letter and a key, as in: b sender", _answer_and_field),
        f"{'abc'[place]} {field}",
        [f"{field} is {said}, and should be {true}."],
        f"{rule} No schema could have told: you had to read the document.",
    )


def _invoice(letter: str, row: dict[str, Any]) -> str:
    mail = re.split(r"(?<=\.)\s(?=Payment|It was|Kind)", row["text"].replace(",\n", ", "))
    values = [f"  {key}: {json.dumps(value)}" for key, value in row["answer"].items()]
    return "\n  ".join(
        [f"  E-mail {letter}", *(f"  {line}" for line in mail), f"Answer {letter}", *values]
    )


THRESHOLDS = ("0.99", "0.95", "0.9", "0.8", "0.7", "0.6", "0.5")


def _threshold(typed: str) -> str | None:
    spelled = "0." + typed.strip().replace(",", ".").removeprefix("0").removeprefix(".").rstrip("0")
    return spelled if spelled in THRESHOLDS else None


def threshold(dice: Dice) -> Question:
    best, review = dice.between(0, len(THRESHOLDS) - 1), dice.between(2, 5)
    wrong = [least + dice.between(0, least // 3) for least in (1, 3, 6, 11, 20, 35, 60)]
    # Accepting a group pays while its wrong answers cost less than its 100 reviews.
    even = (wrong[best] + (wrong[best + 1] if best + 1 < len(wrong) else 100)) / 2
    mistake = round(100 * review / even)
    while not (wrong[best] * mistake < 100 * review < [*wrong, 1000][best + 1] * mistake):
        review += 1
        mistake = round(100 * review / even)
    groups = zip(THRESHOLDS, ("1", *THRESHOLDS), wrong, strict=False)
    listed = "\n".join(
        f"  {f'{low} to {high}':<12}  {100:>7}  {bad:>5}" for low, high, bad in groups
    )
    text = (
        "A team labelled 700 answers, and grouped them by how sure the model was:\n\n"
        f"  probability   answers  wrong\n{listed}\n\n"
        "An answer is accepted if its probability reaches the threshold. Any other goes to a "
        f"person, who gets it right. A review costs {review} euros, and a wrong answer that is "
        f"accepted costs {mistake} euros. Which threshold costs least?"
    )
    costs = [
        (sum(wrong[:kept]) * mistake, (len(wrong) - kept) * 100 * review)
        for kept in range(1, len(wrong) + 1)
    ]
    reasons = [
        f"{each:<4}  {errors:>6} for mistakes + {reviews:>5} for reviews = {errors + reviews:>6}"
        for each, (errors, reviews) in zip(THRESHOLDS, costs, strict=True)
    ]
    rule = (
        "Accept a group while its mistakes cost less than reviewing all of it. "
        "The best threshold comes from your costs, and not from the model."
    )
    cheapest = THRESHOLDS[costs.index(min(costs, key=sum))]
    return Question(
        text,
        Form(f"one of: {', '.join(THRESHOLDS)}", _threshold, THRESHOLDS),
        cheapest,
        reasons,
        rule,
    )
