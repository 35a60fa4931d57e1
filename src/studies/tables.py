"""Our figures beside published ones, as `reproduce` prints them and the docs show them."""

from collections import Counter
from collections.abc import Mapping, Sequence

from ..analysis.evaluation import evaluate
from ..analysis.intervals import wilson
from ..analysis.selection import ScoredRun
from ..report.finding import listed
from ..report.table import UNKNOWN, Table, between, counted, fraction, number, paragraph
from ..report.terminal import blocks, lines, provenance
from .published import Aspect, Claim, claims, invoice_set_up, model_name, published, r4_set_up
from .r4_claims import TESTS, r4_claims


def r4_text(runs: Mapping[str, ScoredRun]) -> str:
    aspects = r4_set_up(runs.values())
    judged = []
    for scored in runs.values():
        judged += [paragraph(" ".join(provenance(scored))), _r4_verdicts(scored)]
    return blocks(
        *judged,
        lines(paragraph(test, "- ") for test in TESTS),
        paragraph("A gain may come from the answers' form alone, such as keys: `evaluate` says."),
        set_up(aspects).terminal(),
        paragraph(_is_reproduction(aspects)),
    )


def _r4_verdicts(scored: ScoredRun) -> str:
    """Each verdict beside its claim, and below them our figure and its test."""
    printed = []
    for claim, tested in r4_claims(scored).items():
        figures = tested.test if tested.ours == UNKNOWN else f"{tested.ours}: {tested.test}"
        printed += [f"{tested.verdict:<16}{claim}", paragraph(figures, " " * 18)]
    return lines(printed)


def _is_reproduction(aspects: Sequence[Aspect]) -> str:
    decisive = [aspect for aspect in aspects if aspect.name in ("model", "corpus", "requests")]
    differing = [aspect.name for aspect in decisive if aspect.same is False]
    if differing:
        return f"This is not a reproduction of r4: it differs in {listed(differing)}."
    unknown = listed([aspect.name for aspect in decisive if aspect.same is None])
    return f"Whether this repeats r4 cannot be told here: check its {unknown} against r4's own."


def r4_figures(named: Mapping[str, ScoredRun]) -> Table:
    """A row for each claim, and a column for each run."""
    tested = [r4_claims(scored) for scored in named.values()]
    rows = [
        [claim, *(f"{run[claim].ours}: {run[claim].verdict}" for run in tested)]
        for claim in tested[0]
    ]
    header = ["r4's claim", *map(model_name, named.values())]
    return Table(header, rows, len(header))


def set_up(aspects: Sequence[Aspect]) -> Table:
    same = {True: "same", False: "differs", None: "may differ"}
    rows = [[aspect.name, same[aspect.same], aspect.theirs, aspect.ours] for aspect in aspects]
    return Table(["set-up", "", "published", "ours"], rows, 4)


def invoices_text(runs: Mapping[str, ScoredRun]) -> str:
    study = published("invoices")
    ranges = "; ".join(f"{word} {between(limits)}" for word, limits in study["words"].items())
    studied = [run for run in runs.values() if model_name(run) in study["models"]]
    return blocks(
        *(paragraph(" ".join(provenance(run))) for run in runs.values()),
        set_up(invoice_set_up(runs.values())).terminal(),
        paragraph(
            f"A claim holds if our share is in the range of its word: {ranges}. It does not hold "
            "if our whole 95% Wilson interval is outside. The digits agree if that interval "
            "overlaps the study's."
        ),
        *(invoice_claims(run).terminal() for run in studied or runs.values()),
        invoice_results(runs).terminal(),
        invoice_cost(runs).terminal(),
        *map(_tally, studied),
        paragraph(
            "Time is shown and not judged. The study's e-mails and prompt are not public, so this "
            "is a rebuild from its description and not a reproduction."
        ),
    )


def _tally(scored: ScoredRun) -> str:
    verdicts = Counter(claim.verdict for claim in claims(scored, model_name(scored)))
    counts = "; ".join(f"{verdict}, {count}" for verdict, count in verdicts.most_common())
    return f"{model_name(scored)}, of {verdicts.total()} claims: {counts}."


def invoice_claims(scored: ScoredRun) -> Table:
    """A model that the study did not use stands beside the study's first, with no verdict."""
    models, ours = published("invoices")["models"], model_name(scored)
    theirs = ours if ours in models else next(iter(models))
    rows = [
        [
            claim.counted.replace(": ", f": {claim.word} of the ", 1),
            fraction(claim.theirs._asdict()),
            fraction(claim.ours._asdict()),
            between(wilson(*claim.ours)),
            *(_verdicts(claim) if ours == theirs else ("other model", UNKNOWN)),
        ]
        for claim in claims(scored, theirs)
    ]
    return Table([f"claim, for {theirs}", "study", "ours", "95% interval", "claim", "digits"], rows)


def _verdicts(claim: Claim) -> tuple[str, str]:
    return claim.verdict, {True: "agree", False: "differ", None: UNKNOWN}[claim.digits_agree]


def invoice_results(runs: Mapping[str, ScoredRun]) -> Table:
    rows = []
    for name, scored in runs.items():
        for ours in evaluate(scored, explain=False).values():
            mode, valid = ours["mode"], counted(ours["counts"]["valid"])
            if ours["valid_by_construction"]:
                valid = "by construction"
            exact = [counted(ours["counts"]["exact"]), between(ours["intervals"]["exact"])]
            rows.append([name, mode, valid, *exact])
    return Table(["run", "mode", "valid", "exact", "95% interval of exact"], rows, 2)


def invoice_cost(runs: Mapping[str, ScoredRun]) -> Table:
    models, rows = published("invoices")["models"], []
    for name, scored in runs.items():
        theirs = models.get(model_name(scored), {}).get("seconds", {})
        at_once = number(scored.run.manifest.concurrency if scored.run.manifest else None)
        for ours in evaluate(scored, explain=False).values():
            mode = ours["mode"]
            seconds = number((ours["mean_latency_ms"] or 0) / 1000, 3 if mode == "rules" else 1)
            tokens = (number(ours[f"mean_{part}_tokens"]) for part in ("prompt", "completion"))
            rows.append([name, mode, number(theirs.get(mode)), seconds, at_once, *tokens])
    times = ["study, s", "ours, s", "at once"]
    return Table(["per e-mail", "mode", *times, "prompt tokens", "generated"], rows, 2)
