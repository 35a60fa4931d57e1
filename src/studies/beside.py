"""Our figures beside published ones, as `reproduce` prints them and the docs show them."""

from collections.abc import Mapping, Sequence

from ..analysis.evaluation import headline
from ..analysis.intervals import wilson
from ..analysis.pairs import mcnemar
from ..analysis.selection import ScoredRun
from ..records import DERIVED_MODES
from ..report.table import UNKNOWN, Table, between, counted, fraction, number, paragraph, percent
from ..report.terminal import blocks, lines, provenance
from .published import Aspect, Claim, claims, invoice_set_up, model_name, published, r4_set_up

_SHARES = ("valid", "field_accuracy", "exact")


def r4_text(runs: Mapping[str, ScoredRun]) -> str:
    r4, aspects = published("r4"), r4_set_up(runs.values())
    gain = round(
        (r4["modes"]["constrained"]["exact"] - r4["modes"]["free"]["exact"]) * r4["documents"]
    )
    return blocks(
        lines(paragraph(" ".join(provenance(run))) for run in runs.values()),
        set_up(aspects).terminal(),
        r4_figures(runs).terminal(),
        paragraph(
            f"Latency is shown and not judged. r4's own gain of {gain} exact answers in "
            f"{r4['documents']} cannot be significant at 5%: even with none lost, "
            f"McNemar's exact p is {mcnemar(gain, 0):.4f}."
        ),
        paragraph(_r4_verdict(aspects)),
    )


def _r4_verdict(aspects: Sequence[Aspect]) -> str:
    decisive = [aspect for aspect in aspects if aspect.name in ("model", "corpus", "requests")]
    if differing := [aspect.name for aspect in decisive if aspect.same is False]:
        return f"This is not a reproduction of r4: it differs in {' and '.join(differing)}."
    unknown = " and ".join(aspect.name for aspect in decisive if aspect.same is None)
    return f"Whether this repeats r4 cannot be told here: check its {unknown} against r4's own."


def r4_figures(named: Mapping[str, ScoredRun]) -> Table:
    """A column for r4, and one for each run."""
    r4, runs, rows = published("r4"), named.values(), []
    for mode, theirs in r4["modes"].items():
        ours = [headline(run.modes[mode]) if mode in run.modes else None for run in runs]
        for name in _SHARES:
            # r4's fields are not independent trials, and its per-ticket scores are not known.
            size = 0 if name == "field_accuracy" else r4["documents"]
            interval = between(wilson(round(theirs.get(name, 0) * size), size))
            shares = (counted(each["counts"][name]) if each else "not run" for each in ours)
            rows.append([mode, name, percent(theirs.get(name)), *shares])
            intervals = (between(each["intervals"][name] if each else None) for each in ours)
            rows.append(["", "95% interval", interval, *intervals])
        for name, decimals in (("errors", 0), ("truncated", 0), ("mean_latency_ms", 2)):
            cells = (number(each[name] if each else None, decimals) for each in (theirs, *ours))
            rows.append([mode, name, *cells])
    names = (model_name(run) if run.run.manifest else "these rows" for run in runs)
    return Table(["mode", "figure", "r4", *names], rows, 2)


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
            f"A claim holds if our share is in the range of its word: {ranges}. "
            "The digits agree if the two 95% Wilson intervals overlap."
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
    tested = [c.holds for c in claims(scored, model_name(scored)) if c.holds is not None]
    return f"{model_name(scored)}: {sum(tested)} of the {len(tested)} claims tested hold."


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
    if claim.holds is None:
        return "not tested", UNKNOWN
    return "holds" if claim.holds else "does not hold", "agree" if claim.digits_agree else "differ"


def invoice_results(runs: Mapping[str, ScoredRun]) -> Table:
    rows = []
    for name, scored in runs.items():
        for mode, responses in scored.modes.items():
            ours = headline(responses)
            valid = "by construction" if mode in DERIVED_MODES else counted(ours["counts"]["valid"])
            exact = [counted(ours["counts"]["exact"]), between(ours["intervals"]["exact"])]
            rows.append([name, mode, valid, *exact])
    return Table(["run", "mode", "valid", "exact", "95% interval of exact"], rows, 2)


def invoice_cost(runs: Mapping[str, ScoredRun]) -> Table:
    models, rows = published("invoices")["models"], []
    for name, scored in runs.items():
        theirs = models.get(model_name(scored), {}).get("seconds", {})
        at_once = number(scored.run.manifest.concurrency if scored.run.manifest else None)
        for mode, responses in scored.modes.items():
            ours = headline(responses)
            seconds = number((ours["mean_latency_ms"] or 0) / 1000, 3 if mode == "rules" else 1)
            tokens = (number(ours[f"mean_{part}_tokens"]) for part in ("prompt", "completion"))
            rows.append([name, mode, number(theirs.get(mode)), seconds, at_once, *tokens])
    times = ["study, s", "ours, s", "at once"]
    return Table(["per e-mail", "mode", *times, "prompt tokens", "generated"], rows, 2)
