"""What `show` prints: one document, with every mode's answer down to its tokens."""

from collections.abc import Iterator, Mapping

from ..analysis.explanation import Explained
from ..analysis.selection import ScoredRun
from ..analysis.tokens import override
from .document import AnswerView, FieldView, Viewer, numbered, quoted
from .table import UNKNOWN, Table, paragraph, spelled
from .terminal import blocks, lines


def document_text(
    scored: ScoredRun, answers: Mapping[str, Explained], reasons: Mapping[str, str]
) -> str:
    """`answers` are one document's, by mode. `reasons` explains the codes in their verdicts."""
    first = next(iter(answers.values())).response
    document, label = first.document, first.row.expected
    family = f", family {document.family}" if document and document.family else ""
    heading = [
        paragraph(f"Document {first.row.id}{family}"),
        quoted(document.text) if document else "The text was not saved with these rows.",
        "No label." if label is None else paragraph(spelled(label), "Label: "),
    ]
    viewer, parts = Viewer(scored.task), [lines(heading)]
    for mode, answer in answers.items():
        view = viewer.answer(answer)
        said = [*_answer(mode, view)]
        if answer.response.parseable and view.fields:
            said.append(_fields(view).terminal())
        if answer.result and not answer.response.loud:
            said += _verdict(view, answer.result["rule_version"], reasons)
        said += [paragraph(each.mistake, f"{each.path} ") for each in view.fields if each.mistake]
        if scored.has_grammar(mode) and answer.response.row.completion_tokens != 0 and view.raw:
            said += _overruled(view, sampled=bool(scored.temperature(mode)))
        parts.append(lines(said))
    return blocks(*parts)


def _answer(mode: str, view: AnswerView) -> Iterator[str]:
    outcome = {"valid": "valid, and no label to say more", "loud": f"loud ({view.note})"}
    took = "" if view.ms is None else f", {view.ms:.0f} ms"
    yield f"== {mode}: {outcome.get(view.status, view.status)}{took}"
    yield quoted(view.raw or "")
    for heading, text in view.texts:
        yield f"{heading}:\n{quoted(text)}"
    yield from map(paragraph, view.remarks)
    yield from numbered(view.checks)


def _fields(view: AnswerView) -> Table:
    header = ["field", "answer", "by the label"]
    rows = [[each.path, each.value or "(no key)", _by_the_label(each)] for each in view.fields]
    if any(each.reason for each in view.fields):
        header += ["by the text", "evidence"]
        for row, each in zip(rows, view.fields, strict=True):
            span = each.evidence
            row.append(each.reason or UNKNOWN)
            row.append(f"{spelled(span.get('text'))} at {span['start']}" if span else UNKNOWN)
    return Table(header, rows, len(header))


def _by_the_label(view: FieldView) -> str:
    if view.right is None:
        return UNKNOWN
    return "right" if view.right else f"WRONG: expected {view.expected}"


def _verdict(view: AnswerView, version: int, reasons: Mapping[str, str]) -> Iterator[str]:
    yield f"Verdict without the label: {view.verdict} (by version {version} of the checks)"
    for reason in sorted({each.reason or "" for each in view.fields if each.doubtful}):
        yield paragraph(reasons.get(reason, UNKNOWN), f"  {reason}: ")


def _overruled(view: AnswerView, *, sampled: bool) -> Iterator[str]:
    if not view.tokens:
        yield "Overruled tokens: not known, as the server gave no token probabilities."
        return
    in_values = len({place for place, _ in view.overruled})
    others = sum(token.top is not None for token in view.tokens) - in_values
    name = "Tokens that were not the first choice" if sampled else "Overruled tokens"
    yield f"{name}: {in_values} in or ending values, {others} in keys, layout or the end token."
    for place, path in view.overruled:
        yield paragraph(f"{path}: {override(view.tokens[place])}", "  ")
