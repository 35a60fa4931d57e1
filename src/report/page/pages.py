"""The two pages: a run's report, and the review queue of values that were verified."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from ...analysis.evaluation import evaluate
from ...analysis.judging import whose_verdicts
from ...analysis.selection import ScoredRun
from ...evidence import RULE_VERSION
from ...records import Document
from ...tasks.task import Task
from ..figures import Entry
from ..headline import headline
from ..table import fraction, plural
from ..terminal import origin
from . import errors, measures
from .answers import claimed
from .assembly import Section, write_page
from .fields import FieldMarker, Result
from .finding import finding
from .listing import Listing, RunListing
from .markup import Content, el, name
from .queue import queue_headline, queue_summary


def write_review(
    path: Path,
    task: Task | None,
    judged: Iterable[tuple[Document, Result]],
    column: str = "verified",
    notices: Sequence[str] = (),
    alarm: str = "",
) -> None:
    """The queue alone, with no figures of a run. It is written as `judged` is read."""
    listing, marker = Listing([column], queue=True), FieldMarker(task)
    for document, result in judged:
        listing.add(document.id, document.text, document.family)
        fields = marker.fields(document.text, column, result["values"], result)
        listing.answer(column, claimed(result, fields))
        listing.file_verdict(result)
        listing.rule_versions[result.get("rule_version", RULE_VERSION)] += 1
    title = queue_headline(listing)
    about = ["Review queue", *([f"Task {task.name}"] if task else []), column]
    remedy = "verify" if column == "verified" else "extract --rejudge"
    said = filter(None, [*notices, whose_verdicts(listing.rule_versions, remedy=remedy)])
    top = [_heading(about, title), [el("p.notice", each) for each in said], queue_summary(listing)]
    sections = [Section("finding", "Summary", top)]
    _write(path, title, listing, alarm, sections, timed=False)


def write_report(path: Path, scored: ScoredRun, extracted: Iterable[Result] = ()) -> None:
    """With `extracted`, the page opens as their queue, and the run's figures follow."""
    # The listing reads every verdict itself, for the evidence that it shows.
    entries = list(evaluate(scored, verifying=False).values())
    saved = {result["id"]: result for result in extracted}
    listing = RunListing(scored, entries, _extracted_mode(scored, saved), saved)
    notices = [el("p.notice", notice) for notice in _notices(scored, entries)]
    whose = [el("p.notice", notice) for notice in _whose(scored, listing)]
    figures = finding(listing.filters, entries)
    # Which rule judged is said beside the first verdicts on the page.
    details = _details(listing, scored, entries, None if listing.queue else whose)
    if listing.queue:
        title = queue_headline(listing)
        top = [_heading(["Review queue", *_about(scored, listing)], title), notices, whose]
        before = [Section("finding", "Summary", [top, queue_summary(listing)])]
        run = Section("run", "Run", [el("h2", headline(scored, entries)), figures])
        after = [run, *details]
    else:
        title = headline(scored, entries)
        top = [_heading(_about(scored, listing), title), notices]
        before, after = [Section("finding", "Finding", [top, figures]), *details], []
    _write(path, title, listing, scored.seal.alarm, before, after, timed=True)


def _write(
    path: Path,
    title: str,
    listing: Listing,
    alarm: str,
    before: Sequence[Section],
    after: Sequence[Section] = (),
    *,
    timed: bool,
) -> None:
    if alarm:
        first, *others = before
        warned = [el("p.notice", el("b", alarm)), first.content]
        title, before = f"CHANGED: {title}", [first._replace(content=warned), *others]
    named = "Queue" if listing.queue else "Documents"
    write_page(path, title, named, listing.json_text(timed=timed), before, after)


def _extracted_mode(scored: ScoredRun, saved: Mapping[str, Result]) -> str | None:
    """The mode that the saved verdicts are on, if the page shows it."""
    named = [result.get("mode") for result in saved.values()]
    return next((mode for mode in scored.modes if mode in named), None)


def _details(
    listing: RunListing, scored: ScoredRun, entries: Sequence[Entry], whose: Content
) -> list[Section]:
    acceptance = measures.acceptance_against_error(listing, scored)
    sections = [
        Section("fields", "Fields", errors.field_by_family(listing, list(scored.modes))),
        Section("kinds", "Errors", errors.kinds_of_error(listing.filters, entries)),
        Section("acceptance", "Acceptance", acceptance and [acceptance, whose]),
        Section("pairs", "Pairs", measures.pairs(listing.filters, entries)),
        Section("latency", "Latency", measures.latency(listing.filters, entries)),
        Section("manifest", "Manifest", measures.manifest(scored.run.manifest)),
    ]
    return [section for section in sections if section.content]


def _heading(about: Sequence[str], title: str) -> Content:
    parts = [[" · " * bool(index), name(part)] for index, part in enumerate(about)]
    return [el("p.kicker", parts), el("h1", title)]


def _about(scored: ScoredRun, listing: Listing) -> list[str]:
    about = [f"Task {scored.task.name}", plural(listing.size, "document")]
    if manifest := scored.run.manifest:
        about += filter(None, [manifest.model.get("name"), manifest.started[:10]])
    return about


def _whose(scored: ScoredRun, listing: Listing) -> Iterator[str]:
    manifest = scored.run.manifest
    if said := whose_verdicts(listing.rule_versions, manifest.format if manifest else None):
        yield said
    for mode, responses in scored.modes.items() if RULE_VERSION in listing.rule_versions else ():
        if was := scored.verdicts.totals(mode, responses):
            yield f"Version 1 of the rule accepted {fraction(was['accepted'])} in {mode}."


def _notices(scored: ScoredRun, entries: Sequence[Entry]) -> Iterator[str]:
    manifest = scored.run.manifest
    if manifest and manifest.recording:
        yield f"A copy of the recording “{manifest.recording}”: no model ran to make this page."
    if scored.seal.state in ("none", "late"):
        yield " ".join(origin(scored))
    if not scored.complete:
        missing = ", ".join(f"{n:,} in {mode}" for mode, n in scored.missing.items() if n)
        yield (
            f"The run is unfinished. Rows missing: {missing}. An unfinished mode has counts so "
            "far, and no rates or tests. The command that started the run carries it on."
        )
    rows, labelled, retried = (sum(e[key] for e in entries) for key in ("n", "labelled", "retried"))
    if 0 < labelled < rows:
        yield f"Answers with no label, which are neither right nor wrong: {rows - labelled:,}."
    if retried:
        yield f"Answers that needed a retry, scored on their last attempt: {retried:,}."
