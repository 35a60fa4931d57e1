"""The counts that the invoice study reports, taken from a run of the task `invoices`."""

import re
from collections.abc import Iterable
from datetime import date
from typing import Any

from ..analysis.kinds import is_impossible_date
from ..analysis.metrics import Rate
from ..analysis.scoring import Scored
from ..analysis.selection import ScoredRun
from ..analysis.tokens import values_of
from ..values.dates import find_dates

_DUE_SOURCES = ("due_from_example", "due_from_issue_date", "due_in_another_year", "due_otherwise")
_NULLABLE = ("invoice_number", "currency", "due_date")
_PRINTED_AMOUNT = re.compile(r"[0-9]{1,3}(?:[, ][0-9]{3})*[.,][0-9]{2}\b|[0-9]+[.,][0-9]{2}\b")
_DOTTED = re.compile(r"[0-9]{2}\.[0-9]{2}\.[0-9]{4}")
_ORDER = re.compile(r"order ([0-9]+)")
_PLAUSIBLE_YEARS = range(1900, 2100)


def study_counts(scored: ScoredRun) -> dict[str, Rate]:
    """By the keys of configs/published.toml. A mode that was not run gives 0 of 0."""
    free, forced, constrained = (
        [r for r in scored.modes.get(mode, ()) if r.exact is not None]
        for mode in ("free", "forced", "constrained")
    )
    loud = {r.row.id: r for r in free if r.loud}
    was_loud = [r for r in forced if r.row.id in loud]
    offered = [(_label(r, name), _spelled(r, name)) for r in constrained for name in _NULLABLE]
    examples = {example.values.get("due_date") for example in scored.task.examples} - {None}
    sources = [_due_source(r, examples) for r in _lacking(forced, "due_date")]
    return {
        "free_valid": _rate(r.valid for r in free),
        "free_right": _rate(r.exact for r in free),
        "free_null": _rate(_spelled(r, name) == "null" for r in free for name in _NULLABLE),
        "loud_copied_amount": _rate(map(_copied_amount, loud.values())),
        "loud_copied_date": _rate(_copied_date(r) and not _copied_amount(r) for r in loud.values()),
        "forced_valid": _rate(r.valid for r in forced),
        "forced_right": _rate(r.exact for r in forced),
        "loud_to_silent": _rate(r.outcome == "silent" for r in was_loud),
        "loud_to_right": _rate(r.exact for r in was_loud),
        "looped": _rate(r.loud == "truncated" for r in forced),
        "amount_cut": _rate(_is_cut(r) for r in forced if r.parseable and _is_wrong(r, "amount")),
        "calendar_rejects": _rate(is_impossible_date(_said(r, "due_date")) for r in forced),
        "euro_invented": _rate(_said(r, "currency") == "EUR" for r in _lacking(forced, "currency")),
        "constrained_right": _rate(r.exact for r in constrained),
        "null_chosen": _rate(said == "null" for _, said in offered),
        "null_rightly": _rate(said == "null" for label, said in offered if label is None),
        **_dotted_dates(forced, examples),
        **{key: _rate(source == key for source in sources) for key in _DUE_SOURCES},
        **_absent_numbers(_lacking(forced, "invoice_number")),
    }


def _dotted_dates(forced: list[Scored], examples: set[Any]) -> dict[str, Rate]:
    dotted = [r for r in forced if _label(r, "due_date") and _DOTTED.search(_text(r))]
    years = [str(_said(r, "due_date"))[:4] for r in dotted]
    return {
        "dotted_wrong": _rate(_is_wrong(r, "due_date") for r in dotted),
        "dotted_odd_year": _rate(y.isdecimal() and int(y) not in _PLAUSIBLE_YEARS for y in years),
        "dotted_from_example": _rate(_said(r, "due_date") in examples for r in dotted),
    }


def _due_source(response: Scored, examples: set[Any]) -> str | None:
    said = _said(response, "due_date")
    if said is None:
        return None
    # Our e-mails print the day first.
    mentions = find_dates(_text(response), "en-GB")
    issued: list[date] = [reading for mention in mentions for reading in mention.readings]
    if said in examples:
        return "due_from_example"
    if said in map(str, issued):
        return "due_from_issue_date"
    same_year = any(str(said).startswith(str(day.year)) for day in issued)
    return "due_otherwise" if same_year else "due_in_another_year"


def _absent_numbers(responses: list[Scored]) -> dict[str, Rate]:
    prefixes = [(_before_order(r), str(_label(r, "sender"))) for r in responses]
    return {
        "order_as_number": _rate(prefix == "" for prefix, _ in prefixes),
        "order_with_prefix": _rate(prefix for prefix, _ in prefixes),
        "order_with_sender": _rate(_is_drawn_from(prefix or "", name) for prefix, name in prefixes),
    }


def _before_order(response: Scored) -> str | None:
    """What the invoice number has in front of the order number, if it ends in that."""
    order, said = _ORDER.search(_text(response)), str(_said(response, "invoice_number"))
    return said.removesuffix(order[1]) if order and said.endswith(order[1]) else None


def _is_drawn_from(prefix: str, name: str) -> bool:
    letters, remaining = [c for c in prefix.casefold() if c.isalpha()], iter(name.casefold())
    return bool(letters) and all(letter in remaining for letter in letters)


def _printed_amount(response: Scored) -> str:
    cents = f"{_label(response, 'amount') or 0:.2f}".replace(".", "")
    printed = _PRINTED_AMOUNT.findall(_text(response))
    return next((each for each in printed if re.sub("[., ]", "", each) == cents), "")


def _copied_amount(response: Scored) -> bool:
    """As printed, where that is not a JSON number."""
    printed, spelled = _printed_amount(response), _spelled(response, "amount")
    return bool(printed) and printed in spelled and not re.fullmatch(r"[0-9]+\.[0-9]+", spelled)


def _copied_date(response: Scored) -> bool:
    return any(day in _spelled(response, "due_date") for day in _DOTTED.findall(_text(response)))


def _is_cut(response: Scored) -> bool:
    start = re.match("([0-9]+)[, ]", _printed_amount(response))
    return start is not None and bool(_said(response, "amount") == int(start[1]))


def _rate(facts: Iterable[object]) -> Rate:
    truths = list(map(bool, facts))
    return Rate(sum(truths), len(truths))


def _lacking(responses: list[Scored], name: str) -> list[Scored]:
    return [response for response in responses if _label(response, name) is None]


def _is_wrong(response: Scored, name: str) -> bool:
    return any(field.path == name for field in response.wrong)


def _label(response: Scored, name: str) -> Any:
    return (response.row.expected or {}).get(name)


def _said(response: Scored, name: str) -> Any:
    return response.answer.get(name) if response.valid else None


def _spelled(response: Scored, name: str) -> str:
    """A value as it was generated, which a broken answer has too."""
    value = values_of(response.row).get(name)
    return value.spelled if value else ""


def _text(response: Scored) -> str:
    return response.document.text if response.document else ""
