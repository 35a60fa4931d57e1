"""The two pages: a run's report, and the review queue of values that were verified."""

from collections.abc import Iterable, Iterator, Sequence

from ...analysis.evaluation import evaluation_of
from ...analysis.selection import ScoredRun
from ...evidence import RULE_VERSION
from ...extraction.judging import whose_verdicts
from ...records import Document
from ...tasks.task import Task
from ..figures import Entry
from ..headline import headline
from ..table import fraction, plural
from ..terminal import caveats, origin
from . import errors, measures, rates
from .assembly import Page, Section
from .fields import Result
from .listing import Listing, QueueListing, RunListing
from .markup import Content, el, name
from .queue import queue_headline, queue_summary


def queue_page(
    task: Task | None,
    judged: Iterable[tuple[Document, Result]],
    column: str = "verified",
    notice: str = "",
    alarm: str = "",
) -> Page:
    """The queue alone, with no figures of a run."""
    listing = QueueListing(task, column, judged)
    remedy = "verify" if column == "verified" else "extract --rejudge"
    whose = whose_verdicts(listing.rule_versions, remedy=remedy)
    about = [f"Task {task.name}", column] if task else [column]
    return _queue_page(listing, about, [notice, whose], alarm)


def run_page(scored: ScoredRun, extracted: Iterable[Result] = ()) -> Page:
    """With `extracted`, the page opens as their queue, and the run's figures follow."""
    # The causes of errors and the verdicts are counted by the listing, which must show each one.
    entries = list(evaluation_of(scored, causes={}).values())
    listing = RunListing(scored, entries, extracted)
    filters, manifest, alarm = listing.filters, scored.run.manifest, scored.seal.alarm
    about = [f"Task {scored.task.name}", plural(listing.size, "document")]
    if manifest:
        about += filter(None, [manifest.model.get("name"), manifest.started[:10]])
    notices, whose = list(_notices(scored, entries)), list(_whose(scored, listing))
    title, finding = headline(scored, entries), rates.finding(filters, entries)
    # Which rule judged is said beside the first verdicts on the page.
    if acceptance := rates.acceptance_against_error(listing, entries):
        acceptance = [acceptance, None if listing.queue else _noticed(whose)]
    sections = [
        Section("fields", "Fields", errors.field_by_family(filters, entries)),
        Section("kinds", "Errors", errors.kinds_of_error(filters, list(scored.modes))),
        Section("acceptance", "Acceptance", acceptance),
        Section("pairs", "Pairs", measures.pairs(filters, entries)),
        Section("latency", "Latency", measures.latency(filters, entries)),
        Section("manifest", "Manifest", measures.manifest(manifest)),
    ]
    details = [section for section in sections if section.content]
    if listing.queue:
        after = [Section("run", "Run", [el("h2", title), finding]), *details]
        return _queue_page(listing, about, [*notices, *whose], alarm)._replace(after=after)
    first = Section("finding", "Finding", [_top(about, title, notices, alarm), finding])
    return Page("CHANGED: " * bool(alarm) + title, [first, *details], listing)


def _queue_page(
    listing: Listing, about: Sequence[str], notices: Sequence[str | None], alarm: str
) -> Page:
    title = queue_headline(listing.filters)
    top = _top(["Review queue", *about], title, notices, alarm)
    first = Section("finding", "Summary", [top, queue_summary(listing.filters)])
    return Page("CHANGED: " * bool(alarm) + title, [first], listing)


def _top(about: Sequence[str], title: str, notices: Sequence[str | None], alarm: str) -> Content:
    return [
        alarm and el("p.notice", el("b", alarm)),
        el("p.kicker", ([" · " * bool(index), name(part)] for index, part in enumerate(about))),
        el("h1", title),
        _noticed(notices),
    ]


def _noticed(notices: Sequence[str | None]) -> Content:
    return [el("p.notice", notice) for notice in notices if notice]


def _whose(scored: ScoredRun, listing: Listing) -> Iterator[str | None]:
    manifest = scored.run.manifest
    yield whose_verdicts(listing.rule_versions, manifest.format if manifest else None)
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
    yield from caveats(scored, entries)
