"""One document as `show` prints it: every mode's answer, the checks in order, and the tokens."""

import json
import textwrap
from collections.abc import Iterator, Mapping
from typing import Any

from ..analysis.kinds import KINDS, Kinds
from ..analysis.scoring import LOUD, Scored
from ..analysis.tokens import CHOOSERS, choices, override, values_of
from ..analysis.verdicts import Verdicts
from ..evidence import PASSING, REASONS, RULE_VERSION
from ..records import DERIVED_MODES, Row
from ..structure import decode
from ..tasks.contract import complaint
from ..tasks.fields import leaves
from ..tasks.task import Task
from .table import UNKNOWN, Table, paragraph
from .terminal import blocks, lines


def document_text(task: Task, responses: Mapping[str, Scored], verdicts: Verdicts) -> str:
    """`responses` are one document's, by mode."""
    first = next(iter(responses.values()))
    document, label = first.document, first.row.expected
    family = f", family {document.family}" if document and document.family else ""
    free = responses["free"].row if "free" in responses else None
    return blocks(
        lines(
            [
                paragraph(f"Document {first.row.id}{family}"),
                _quoted(document.text) if document else "The text was not saved with these rows.",
                "No label." if label is None else paragraph(_json(label), "Expected: "),
            ]
        ),
        *(_response(task, verdicts, response, free) for response in responses.values()),
    )


def _response(task: Task, verdicts: Verdicts, response: Scored, free: Row | None) -> str:
    row = response.row
    outcome = response.outcome or "valid, and no label to say more"
    cause = f" ({LOUD[response.loud]})" if response.loud else ""
    stripped = response.fenced and "```" not in (row.raw or "")
    return lines(
        [
            f"== {row.mode}: {outcome}{cause}, {row.latency_ms:.0f} ms",
            _quoted(row.raw or ""),
            "The model wrote a Markdown fence, and the server took it off." if stripped else "",
            paragraph(_json(row.derived), "Derived: ") if row.derived is not None else "",
            *(paragraph(str(try_.get("error")), "Earlier attempt: ") for try_ in row.earlier or ()),
            *(
                paragraph(said, f"  {n}. ")
                for n, said in enumerate(checks_in_order(task, response), 1)
            ),
            *_fields(verdicts, response),
            *_mistakes(task, response, free),
            *_forced(task, row),
        ]
    )


def checks_in_order(task: Task, response: Scored) -> Iterator[str]:
    row = response.row
    if row.error is not None:
        yield f"ended normally: no, {row.error}"
    elif row.mode == "rules":
        yield "ended normally: no call is made"
    else:
        ended = "yes" if row.finish_reason == "stop" else "no"
        yield f"ended normally: {ended}, finish_reason is {_json(row.finish_reason)}"
    if not response.parseable:
        yield f"readable: no, {_why_unreadable(row)}"
        return
    yield "readable: yes"
    if response.valid:
        yield f"valid: yes{', by construction' if row.mode in DERIVED_MODES else ''}"
    else:
        yield f"valid: no, {complaint(task, response.answer)}"
    if response.exact is not None:
        extra = f", and {len(response.extra)} that the label lacks" if response.extra else ""
        right = f"{response.fields_correct} of {len(response.fields)} fields right{extra}"
        yield f"exact: {'yes' if response.exact else 'no'}, {right}"


def _why_unreadable(row: Row) -> str:
    try:
        if row.raw is not None and row.mode not in DERIVED_MODES:
            decode(row.raw)
    except ValueError as error:
        return str(error)
    return "there is no answer"


def _fields(verdicts: Verdicts, response: Scored) -> Iterator[str]:
    if not isinstance(response.answer, dict | list):
        return
    verified = None
    if response.document and not response.loud:
        verified = verdicts.on(response.document.text, response.row)
    checks = verified["fields"] if verified else {}
    given, wrong = leaves(response.answer), {field.path: field for field in response.wrong}
    labelled, rows = {field.path for field in response.fields}, []
    for path in [*given, *(path for path in wrong if path not in given)]:
        right = (
            UNKNOWN if response.exact is None else "right" if path in labelled else "no such key"
        )
        check = checks.get(path)
        span = check and check["evidence"]
        rows.append(
            [
                path,
                _json(given[path]) if path in given else "(no key)",
                f"WRONG: expected {_json(wrong[path].expected)}" if path in wrong else right,
                check["reason"] if check else UNKNOWN,
                f"{_json(span['text'])} at {span['start']}" if span else UNKNOWN,
            ]
        )
    yield Table(["field", "answer", "by the label", "by the text", "evidence"], rows, 5).terminal()
    if verified:
        version = verified["rule_version"]
        whose = f" (kept from version {version} of the rule)" * (version != RULE_VERSION)
        yield f"Verdict without the label: {verified['verdict']}{whose}"
        doubts = {check["reason"] for check in checks.values()} - PASSING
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
    forced = [
        (path, n)
        for path, value in values_of(row).items()
        for n in dict.fromkeys((*value.forced, value.ended))
        if n is not None
    ]
    aside = sum(token.top is not None for token in row.tokens) - len({n for _, n in forced})
    name = "Tokens that were not the first choice" if task.temperature else "Forced tokens"
    yield f"{name}: {len(forced)} in or ending values, {aside} in keys, layout or the end token."
    yield from (paragraph(f"{path}: {override(row.tokens[n])}", "  ") for path, n in forced)


def _quoted(text: str) -> str:
    """Untouched and unwrapped, behind a bar so that it cannot pass for our own words."""
    return textwrap.indent(text, "  | ", lambda _: True)


def _json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)
