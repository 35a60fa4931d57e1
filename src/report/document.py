"""One document as `show` prints it: every mode's answer, the checks in order, and the tokens."""

import textwrap
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from ..analysis.kinds import KINDS, Kinds
from ..analysis.scoring import LOUD, Scored
from ..analysis.tokens import CHOOSERS, choices, override, values_of
from ..evidence import REASONS, RULE_VERSION
from ..records import DERIVED_MODES, Row
from ..schema.fields import leaves
from ..structure import decode
from ..tasks.contract import complaint
from ..tasks.task import Task
from .table import UNKNOWN, Table, paragraph, spelled
from .terminal import blocks, lines


def document_text(task: Task, responses: Mapping[str, Scored], verdicts: Mapping[str, Any]) -> str:
    """`responses` and `verdicts` are one document's, by mode."""
    first = next(iter(responses.values()))
    document, label = first.document, first.row.expected
    family = f", family {document.family}" if document and document.family else ""
    free = responses["free"].row if "free" in responses else None
    return blocks(
        lines(
            [
                paragraph(f"Document {first.row.id}{family}"),
                quoted(document.text) if document else "The text was not saved with these rows.",
                "No label." if label is None else paragraph(spelled(label), "Label: "),
            ]
        ),
        *(_response(task, each, verdicts.get(mode), free) for mode, each in responses.items()),
    )


def _response(task: Task, response: Scored, verdict: Any, free: Row | None) -> str:
    row = response.row
    outcome = response.outcome or "valid, and no label to say more"
    cause = f" ({LOUD[response.loud]})" if response.loud else ""
    took = "" if row.latency_ms is None else f", {row.latency_ms:.0f} ms"
    return lines(
        [
            f"== {row.mode}: {outcome}{cause}{took}",
            quoted(row.raw or ""),
            *map(paragraph, remarks(response)),
            *(lines([heading, *map(quoted, under)]) for heading, under in second_reading(row)),
            _derived(row),
            *numbered_checks(task, response),
            *_fields(response, None if response.loud else verdict),
            *_mistakes(task, response, free),
            *_forced(task, row),
        ]
    )


def remarks(response: Scored) -> list[str]:
    """What happened on the way, which the raw answer does not show."""
    row = response.row
    said = [f"An earlier attempt failed: {each.get('error')}" for each in row.earlier or ()]
    if response.fenced and "```" not in (row.raw or ""):
        said.append("The model wrote a Markdown fence, and the server took it off.")
    return said


def second_reading(row: Row) -> list[tuple[str, list[str]]]:
    """A heading and what goes under it, for a row that has a second reading."""
    if not row.second_raw:
        return []
    if row.completion_tokens == 0:
        return [("The model was not asked: the task's cues explain every field.", [])]
    return [("The second reading:", [row.second_raw])]


def _derived(row: Row) -> str:
    if row.derived is None or spelled(row.derived) == row.raw:
        return ""
    return paragraph(spelled(row.derived), "As code wrote it: ")


class Check(NamedTuple):
    name: str
    passed: bool | None  # None: it could not be made.
    said: str

    def __str__(self) -> str:
        return f"{self.name}: {self.said}"


def checks(task: Task, response: Scored) -> list[Check]:
    """The four checks in order, each with what decided it."""
    row = response.row
    if row.error is not None:
        ended = _check("ended normally", False, row.error)
    elif row.mode == "rules":
        ended = Check("ended normally", True, "no call is made")
    else:
        reason = f"finish_reason is {spelled(row.finish_reason)}"
        ended = _check("ended normally", row.finish_reason == "stop", reason)
    if not response.parseable:
        unmade = (Check(name, None, "not reached") for name in ("valid", "correct"))
        return [ended, _check("readable", False, _why_unreadable(row)), *unmade]
    kept = "by construction" if row.mode in DERIVED_MODES else "it fits the schema"
    breach = None if response.valid else complaint(task, response.answer)
    valid = _check("valid", response.valid, breach or kept)
    return [ended, _check("readable", True, "it is strict JSON"), valid, _correct(response)]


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


def numbered_checks(task: Task, response: Scored) -> Iterator[str]:
    for number, check in enumerate(checks(task, response), 1):
        yield paragraph(str(check), f"  {number}. ")


def answer_text(task: Task, response: Scored, meaning: str) -> str:
    """One answer and its four checks, for someone who is new to its mode."""
    row = response.row
    return lines(
        [
            f"== {row.mode}: {meaning}",
            quoted((row.raw or "").strip("\n") if row.derived is None else spelled(row.derived)),
            *numbered_checks(task, response),
            f"  Outcome: {response.outcome}" if response.outcome else "",
        ]
    )


def _why_unreadable(row: Row) -> str:
    try:
        if row.raw is not None and row.mode not in DERIVED_MODES:
            decode(row.raw)
    except ValueError as error:
        return str(error)
    return "there is no answer"


def _fields(response: Scored, verified: Any) -> Iterator[str]:
    if not isinstance(response.answer, dict | list):
        return
    by_path = verified["fields"] if verified else {}
    given, wrong = leaves(response.answer), {field.path: field for field in response.wrong}
    labelled, rows = {field.path for field in response.fields}, []
    for path in [*given, *(path for path in wrong if path not in given)]:
        right = (
            UNKNOWN if response.exact is None else "right" if path in labelled else "no such key"
        )
        check = by_path.get(path)
        span = check and check["evidence"]
        rows.append(
            [
                path,
                spelled(given[path]) if path in given else "(no key)",
                f"WRONG: expected {spelled(wrong[path].expected)}" if path in wrong else right,
                check["reason"] if check else UNKNOWN,
                f"{spelled(span['text'])} at {span['start']}" if span else UNKNOWN,
            ]
        )
    yield Table(["field", "answer", "by the label", "by the text", "evidence"], rows, 5).terminal()
    if verified:
        version = verified["rule_version"]
        whose = f" (kept from version {version} of the rule)" * (version != RULE_VERSION)
        yield f"Verdict without the label: {verified['verdict']}{whose}"
        doubts = {check["reason"] for check in by_path.values() if not check["passed"]}
        yield from (paragraph(REASONS.get(why, UNKNOWN), f"  {why}: ") for why in sorted(doubts))


def _mistakes(task: Task, response: Scored, free: Row | None) -> Iterator[str]:
    kinds, chosen = Kinds(task).of(response), choices(task, response, free)
    for path in {**kinds, **chosen}:
        kind = f" ({KINDS[kinds[path]]})" if path in kinds else ""
        who = f": {CHOOSERS[choice.by]}. {choice.why}" if (choice := chosen.get(path)) else "."
        yield paragraph(f"{path}{kind}{who}", "Wrong: ")


def _forced(task: Task, row: Row) -> Iterator[str]:
    if row.mode in ("free", "rules") or row.raw is None:
        return
    if not row.tokens:
        yield "Forced tokens: not known, as the server gave no token probabilities."
        return
    forced = forced_tokens(row)
    aside = sum(token.top is not None for token in row.tokens) - len({n for n, _ in forced})
    name = "Tokens that were not the first choice" if task.temperature else "Forced tokens"
    yield f"{name}: {len(forced)} in or ending values, {aside} in keys, layout or the end token."
    yield from (paragraph(f"{path}: {override(row.tokens[n])}", "  ") for n, path in forced)


def forced_tokens(row: Row) -> list[tuple[int, str]]:
    """The positions of the overrides that changed or ended a value, each with that value's path."""
    if all(token.top is None for token in row.tokens or ()):
        return []
    return [
        (position, path)
        for path, value in values_of(row).items()
        for position in dict.fromkeys((*value.forced, value.ended))
        if position is not None
    ]


def quoted(text: str) -> str:
    """Untouched and unwrapped, behind a bar so that it cannot pass for our own words."""
    return textwrap.indent(text, "  | ", lambda _: True)
