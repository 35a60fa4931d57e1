"""The one view of an answer: its checks, its fields and its tokens. `show` and the page draw it."""

import json
import re
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ..analysis.explanation import Explained, Result
from ..analysis.kinds import KINDS
from ..analysis.scoring import (
    LOUD,
    MODES_WITHOUT_CALL,
    WRITTEN_BY_CODE,
    Scored,
    Scorer,
    written_by_cues,
)
from ..analysis.tokens import CHOOSERS, tokens_of, values_of
from ..records import Row, Token
from ..schema.fields import leaves
from ..schema.spans import opening
from ..structure import decode
from ..tasks.contract import complaint
from ..tasks.task import Task
from .table import paragraph, spelled

_MOST_KEYS_NAMED = 8


class Check(NamedTuple):
    name: str
    passed: bool | None  # None: it could not be made.
    said: str

    def __str__(self) -> str:
        return f"{self.name}: {self.said}"


@dataclass
class FieldView:
    """Values are kept as JSON text: a browser would round a large integer, and drop 1.0's zero."""

    path: str
    value: str | None = None  # None: the answer has no such key.
    unread: bool = False  # Found in an answer that failed as a whole, so it does not count.
    expected: str | None = None
    right: bool | None = None
    mistake: str | None = None
    # From a verdict:
    reason: str | None = None
    doubtful: bool = False
    evidence: dict[str, Any] | None = None
    confidence: float | None = None


@dataclass
class AnswerView:
    status: str  # An outcome, or `valid` where there is no label. For a stored result, its verdict.
    note: str  # What went wrong, in a line.
    fields: list[FieldView]
    remarks: list[str]  # What the raw answer does not show.
    checks: list[Check] = field(default_factory=list)
    texts: list[tuple[str, str]] = field(default_factory=list)  # Each with its heading.
    raw: str | None = None
    verdict: str | None = None
    ms: float | None = None
    tokens: Sequence[Token] = ()
    overruled: Sequence[tuple[int, str]] = ()  # A token's place, and its field.


class Viewer:
    def __init__(self, task: Task):
        self._task, self._scorer = task, Scorer(task)

    def answer(self, explained: Explained) -> AnswerView:
        response, result = explained.response, explained.result
        row = response.row
        # The label's fields come first and in its order, so that modes line up.
        fields = {each.path: FieldView(each.path) for each in response.fields}
        for each in _written_fields(response):
            fields[each.path] = each
        for scored in (*response.fields, *response.extra):
            fields[scored.path].expected = spelled(scored.expected)
            fields[scored.path].right = scored.correct
        for path in explained.kinds.keys() | explained.chosen.keys():
            fields[path].mistake = _mistake(explained, path)
        if result:
            _add_checks(fields, result, with_confidence=not written_by_cues(row))
        said = remarks(response)
        note = note_on(response)
        if explained.only_form:
            note += ", though its values are right"
            said.append("Every value is right, and only the form is wrong.")
        return AnswerView(
            response.outcome or "valid",
            note,
            self._asked_for(fields, said),
            said,
            checks(self._task, response),
            other_texts(row),
            row.raw,
            result["verdict"] if result else None,
            row.latency_ms,
            () if written_by_cues(row) else tokens_of(row),
            overruled_tokens(row),
        )

    def result(self, result: Result) -> AnswerView:
        """A stored result of `extract` or `verify`, as it was judged."""
        values = result["values"]
        fields = {path: FieldView(path, spelled(value)) for path, value in leaves(values).items()}
        _add_checks(fields, result, with_confidence=True)
        said = list(result.get("doubts", ()))
        if result.get("error"):
            said.append(result["error"])
        doubts = [f"{each.path}: {each.reason}" for each in fields.values() if each.doubtful]
        return AnswerView(result["verdict"], "; ".join(doubts + said), list(fields.values()), said)

    def _asked_for(self, fields: dict[str, FieldView], said: list[str]) -> list[FieldView]:
        """Keys that the answer made up get one remark between them, and no rows."""
        asked, made_up = [], {}
        for path, each in fields.items():
            if each.expected is not None or self._scorer.asked_for(path):
                asked.append(each)
            else:
                made_up[path] = each
        if made_up:
            rest = len(made_up) - _MOST_KEYS_NAMED
            names = ", ".join(list(made_up)[:_MOST_KEYS_NAMED])
            more = f" and {rest} more" if rest > 0 else ""
            said.append(f"Keys that the schema does not have: {names}{more}.")
        return asked


def _written_fields(response: Scored) -> list[FieldView]:
    if response.parseable:
        return [FieldView(path, spelled(value)) for path, value in leaves(response.answer).items()]
    values = values_of(response.row)
    return [FieldView(path, value.spelled, unread=True) for path, value in values.items()]


def _add_checks(fields: dict[str, FieldView], result: Result, *, with_confidence: bool) -> None:
    for path, check in result["fields"].items():
        if path not in fields:
            # A list or an object may have a check of its own.
            has_parts = any(other.startswith(f"{path}.") for other in fields)
            if has_parts and check["passed"]:
                continue
            fields[path] = FieldView(path, "…" if has_parts else None)
        view = fields[path]
        view.reason, view.doubtful = check["reason"], not check["passed"]
        view.evidence = check["evidence"]
        view.confidence = check.get("confidence") if with_confidence else None


def _mistake(explained: Explained, path: str) -> str | None:
    kind, choice = explained.kinds.get(path, "other"), explained.chosen.get(path)
    if kind == "other" and choice is None:
        return None
    said = "is wrong." if kind == "other" else f"is wrong: {KINDS[kind]}."
    if choice:
        said += f" {CHOOSERS[choice.by].capitalize()}. {choice.why}"
    return said


def note_on(response: Scored) -> str:
    """`not strict JSON`, or `montant: 2, not 1`. Empty if nothing is known to be wrong."""
    if response.loud:
        return LOUD[response.loud]
    return "; ".join(
        f"{each.path}: {spelled(each.actual) if each.given else 'no key'}, "
        f"not {spelled(each.expected)}"
        for each in response.wrong
    )


def remarks(response: Scored) -> list[str]:
    """What happened on the way, which the raw answer does not show."""
    row = response.row
    said = [f"An earlier call failed: {each.get('error')}" for each in row.earlier or ()]
    if written_by_cues(row):
        said.append("The model was not asked: the task's cues wrote this answer.")
    if response.fenced and "```" not in (row.raw or ""):
        said.append("The model wrote a Markdown fence, and the server took it off.")
    if row.finish_reason == "length" and not response.loud:
        said.append("The answer was cut short, and the repair hid that.")
    return said


def other_texts(row: Row) -> list[tuple[str, str]]:
    """What a row holds besides its raw answer, each under a heading."""
    texts = [
        (f"Attempt {number}, which was sent back", attempt.get("raw") or "")
        for number, attempt in enumerate(row.attempts or (), 1)
    ]
    if row.second_raw and not written_by_cues(row):
        texts.append(("The second reading", row.second_raw))
    if row.derived is not None and spelled(row.derived) != row.raw:
        heading = "The values given" if row.mode == "claimed" else "As code wrote it"
        texts.append((heading, spelled(row.derived)))
    return texts


def overruled_tokens(row: Row) -> list[tuple[int, str]]:
    """The places of the tokens that changed or ended a value, each with that value's path."""
    if all(token.top is None for token in row.tokens or ()):
        return []
    return [
        (place, path)
        for path, value in values_of(row).items()
        for place in dict.fromkeys((*value.overruled, value.ended, value.after))
        if place is not None
    ]


def checks(task: Task, response: Scored) -> list[Check]:
    """The four checks in order, each with what decided it."""
    row = response.row
    if row.error is not None:
        ended = _check("ended normally", False, row.error)
    elif row.mode in MODES_WITHOUT_CALL and row.finish_reason is None:
        ended = Check("ended normally", True, "no call is made")
    else:
        reason = f"finish_reason is {spelled(row.finish_reason)}"
        ended = _check("ended normally", row.finish_reason == "stop", reason)
    if not response.parseable:
        has_text = row.raw is not None and row.mode not in WRITTEN_BY_CODE
        why = why_unreadable(row.raw or "") if has_text else None
        unmade = (Check(name, None, "not reached") for name in ("valid", "correct"))
        return [ended, _check("readable", False, why or "there is no answer"), *unmade]
    read, kept = "it is strict JSON", "it fits the schema"
    if row.mode in WRITTEN_BY_CODE:
        kept = "by construction"
    elif row.derived is not None and row.raw is not None:
        fault = why_unreadable(row.raw)
        read = f"but only after repair: {fault}" if fault else read
    breach = None if response.valid else complaint(task, response.answer)
    valid = _check("valid", response.valid, breach or kept)
    return [ended, _check("readable", True, read), valid, _correct(response)]


def _check(name: str, passed: bool, why: str) -> Check:
    return Check(name, passed, f"{'yes' if passed else 'no'}, {why}")


def _correct(response: Scored) -> Check:
    if response.exact is None:
        return Check("correct", None, "not known without a label")
    said = f"{response.fields_correct} of {len(response.fields)} fields right"
    if response.extra:
        said += f", and {len(response.extra)} that the label lacks"
    if response.loud and not response.wrong:
        said += ", but an earlier check failed"
    wrong = [
        f"{each.path} is {spelled(each.actual)[:60]}, not {spelled(each.expected)[:60]}"
        for each in response.fields
        if each.given and not each.correct
    ]
    return _check("correct", response.exact, "; ".join([said, *wrong[:3]]))


def why_unreadable(raw: str) -> str | None:
    """In plain words, why `raw` is not strict JSON; None if it is. `{"a": 1,}` has a last comma."""
    try:
        decode(raw)
    except json.JSONDecodeError as error:
        return _syntax_fault(raw, error)
    except ValueError as error:
        return str(error)
    return None


def _syntax_fault(raw: str, error: json.JSONDecodeError) -> str:
    start, before, after = opening(raw), raw[: error.pos].rstrip(), raw[error.pos :]
    if not raw.strip():
        return "the answer is empty"
    if "```" in raw[:start]:
        return "it is wrapped in a Markdown fence (```)"
    if start == len(raw):
        return "there is no JSON object in it"
    if raw[:start].strip():
        return "words come before the JSON"
    if error.msg == "Extra data":
        return "more text follows the JSON"
    if not after.strip() or error.msg.startswith("Unterminated"):
        return "it ends before the JSON is closed"
    # Python 3.13 points at the comma, and earlier versions at the bracket.
    if re.match(r",\s*[}\]]", after) or (before.endswith(",") and after[0] in "}]"):
        return "a comma comes before a closing bracket"
    if after[0] == "'":
        return "it uses single quotes, where JSON needs double ones"
    if after[0].isdigit() and before.removesuffix(",")[-1:].isdigit():
        return "a number has a comma or a space inside it"
    return (
        f"JSON cannot go on with {spelled(after[:16])} (line {error.lineno}, column {error.colno})"
    )


def numbered_checks(task: Task, response: Scored) -> Iterator[str]:
    return numbered(checks(task, response))


def numbered(made: Sequence[Check]) -> Iterator[str]:
    for number, check in enumerate(made, 1):
        yield paragraph(str(check), f"  {number}. ")


def answer_text(task: Task, response: Scored, meaning: str) -> str:
    """One answer and its four checks, for someone who is new to its mode."""
    row = response.row
    written = (row.raw or "").strip("\n") if row.derived is None else spelled(row.derived)
    lines = [f"== {row.mode}: {meaning}", quoted(written), *numbered_checks(task, response)]
    if response.outcome:
        lines.append(f"  Outcome: {response.outcome}")
    return "\n".join(filter(None, lines))


def quoted(text: str) -> str:
    """Untouched and unwrapped, behind a bar so that it cannot pass for our own words."""
    return textwrap.indent(text, "  | ", lambda _: True)
