"""The way in: a run's report, and the page that sets several models side by side."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from urllib.parse import quote

from ...analysis.evaluation import Evaluation
from ...analysis.explanation import Result, Verdicts
from ...analysis.selection import ScoredRun
from ...records import Document
from ...tasks.task import Task
from ..figures import Entry, lead_pair
from ..finding import caveats, findings, headline
from ..grid import ModelFigures, compact_grid, grid, grid_key, meanings, set_up_caveats
from ..table import plural
from ..terminal import origin
from . import sections
from .assembly import ReportPage, Section, write_still_page
from .filters import Filters, address
from .flow import flow
from .listing import RESULT, Listing
from .markup import Content, badge, el, joined, name

_CHART_KEY = (
    "n is the number of documents. Cells with different n are not about the same documents: each "
    "model's table below tests its modes on those that they share."
)


def run_page(scored: ScoredRun, verdicts: Verdicts | None = None) -> ReportPage:
    """The report of a run, with its evaluation. It opens with the stored results, if any."""
    stored, reasons = (verdicts.stored, verdicts.reasons) if verdicts else ({}, {})
    # Where a token that was not the model's first choice does not show a grammar at work.
    sampled = [m for m in scored.modes if scored.temperature(m) or not scored.has_grammar(m)]
    columns = [RESULT, *scored.modes] if stored else list(scored.modes)
    listing = Listing(scored.task, columns, {"reasons": reasons, "sampled": sampled})
    evaluation = Evaluation(scored, verdicts)
    for id, responses in scored.by_document():
        document = next(iter(responses.values())).document
        listing.add(id, document, evaluation.add(responses), stored.get(id))
    for id in stored:
        # A file that could not be read has a result, and no row.
        if not any(id in rows for rows in scored.run.by_mode.values()):
            listing.add(id, scored.run.documents.get(id), {}, stored[id])
    figures = evaluation.to_json()
    entries, filters = list(figures.values()), listing.filters
    title, opening = headline(entries), _finding(scored, filters, entries)
    after = [*sections.details(filters, entries), sections.manifest(scored.run.manifest)]
    if listing.rule_versions:
        after.insert(0, Section("run", "Run", [el("h2", title), opening]))
        title = _results_title(filters)
        opening = sections.stored_results(filters, reasons, listing.rule_versions)
    about = [f"Task {scored.task.name}", plural(len(listing), "document")]
    manifest = scored.run.manifest
    if manifest:
        about += filter(None, [manifest.model.get("name"), manifest.started[:10]])
    first = Section("finding", "Finding", [_top(about, title, _notices(scored, entries)), opening])
    shown = [section for section in after if section.content]
    return ReportPage(_warned(title, [scored]), first, listing, shown, figures)


def results_page(results: Iterable[Result], reasons: Mapping[str, str]) -> ReportPage:
    """For the folder of an earlier version's `verify`, which has results with texts, and no run."""
    listing = Listing(Task("any", {}, ""), [RESULT], {"reasons": reasons, "sampled": []})
    for result in results:
        listing.add(result["id"], Document(result["id"], result.get("text", "")), {}, result)
    title = _results_title(listing.filters)
    opening = sections.stored_results(listing.filters, reasons, listing.rule_versions)
    first = Section("finding", "Finding", [_top(["Verified values"], title, []), opening])
    return ReportPage(title, first, listing, [], {})


def write_models_page(
    path: Path,
    runs: Mapping[str, ScoredRun],
    models: Sequence[ModelFigures],
    pages: Mapping[str, Path],
) -> None:
    """The grid of models by modes. Its counts lead into each model's own report."""
    task = next(iter(runs.values())).task.name
    title = f"{plural(len(models), 'model')} on the task {task}"
    notices = list(set_up_caveats(runs))
    for model_name, scored in runs.items():
        if scored.seal.alarm:
            notices.append(f"{model_name}: {scored.seal.alarm}")
    first = [_top(["Models by modes"], title, notices)]
    if any(entry["labelled"] for model in models for entry in model.entries):
        key = el("p.became", map(badge, ("correct", "silent", "loud")))
        chart = sections.table_html(compact_grid(models), lambda cell, _: cell, "figures.chart")
        first += [key, chart, sections.footnotes([_CHART_KEY])]
    parts = [Section("finding", "Grid", first)]
    for number, model in enumerate(models, 1):
        page = quote(pages[model.name].relative_to(path.parent).as_posix())
        parts.append(Section(f"model-{number}", model.name, _model(runs[model.name], model, page)))
    write_still_page(path, _warned(title, runs.values()), parts)


def _model(scored: ScoredRun, model: ModelFigures, page: str) -> Content:
    def link(content: Content, keys: Sequence[str]) -> Content:
        return el("a", content, href=page + address(*keys))

    return [
        el("h2", el("a", name(model.name), href=page)),
        el("p", " ".join([headline(model.entries), *findings(model.entries)])),
        sections.table_html(grid([model]), link, "figures.outcomes"),
        [el("p.notice", each) for each in _notices(scored, model.entries)],
        sections.footnotes([*grid_key([model]), *model.not_run()]),
    ]


def _finding(scored: ScoredRun, filters: Filters, entries: Sequence[Entry]) -> Content:
    model = ModelFigures("", entries, scored.unavailable)
    table = sections.table_html(grid([model]), sections.linker(filters), "figures.outcomes")
    key = el(
        "div.key",
        sections.footnotes(
            ["Select a count to see its documents.", *grid_key([model]), *model.not_run()]
        ),
        el("p.footnote", (el("small", line) for line in meanings(scored))),
    )
    lead = lead_pair(entries)
    said = [el("p.lede", sentence) for sentence in findings(entries)]
    return el("div.split", said, el("div", table), flow(filters, *lead) if lead else None, key)


def _results_title(filters: Filters) -> str:
    verdicts = filters.counts("verdict.")
    waiting = verdicts.total() - verdicts["accept"]
    verb = "needs" if waiting == 1 else "need"
    return f"{waiting:,} of {plural(verdicts.total(), 'document')} {verb} a second look."


def _warned(title: str, runs: Iterable[ScoredRun]) -> str:
    return f"CHANGED: {title}" if any(run.seal.alarm for run in runs) else title


def _top(about: Sequence[str], title: str, notices: Sequence[str]) -> Content:
    kicker = joined(name(about[0]), ([" · ", name(part)] for part in about[1:]))
    return [el("p.kicker", kicker), el("h1", title), [el("p.notice", each) for each in notices]]


def _notices(scored: ScoredRun, entries: Sequence[Entry]) -> list[str]:
    manifest = scored.run.manifest
    notices = [scored.seal.alarm] if scored.seal.alarm else []
    if manifest and manifest.recording:
        notices.append(f"A copy of the recording “{manifest.recording}”: no model ran just now.")
    if scored.seal.state in ("none", "late"):
        notices.append(" ".join(origin(scored)))
    if not scored.complete:
        missing = ", ".join(f"{n:,} in {mode}" for mode, n in scored.missing.items() if n)
        notices.append(
            f"The run is unfinished. Rows missing: {missing}. An unfinished mode has counts so "
            "far, and no rates or tests. The command that started the run carries it on."
        )
    return [*notices, *caveats(scored, entries)]
