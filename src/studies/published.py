"""Published figures beside ours: whether a claim holds, and how the set-ups differ."""

import tomllib
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

from ..analysis.intervals import wilson
from ..analysis.metrics import Rate
from ..analysis.selection import ScoredRun, score_run
from ..plumbing.console import say
from ..plumbing.errors import WorkError
from ..plumbing.paths import CONFIGS
from ..records import Manifest, read_run
from ..report.table import paragraph
from ..runs.seal import recording
from ..tasks.task import Task
from ..tasks.taskfile import load_task
from .corpora import tickets
from .invoice_study import study_counts

HOLDS, DOES_NOT_HOLD, CANNOT_BE_TOLD = "holds", "does not hold", "cannot be told"
_NOT_KNOWN = "not known"
# These change no request and no score.
_NOT_PROTOCOL = {"name", "fields", "grounded_examples", "locale", "modes", "own_modes"}
_NOT_PROTOCOL |= {"model", "extract_model", "timeout"}


def published(study: str) -> dict[str, Any]:
    with (CONFIGS / "published.toml").open("rb") as file:
        figures: dict[str, Any] = tomllib.load(file)[study]
    return figures


def protocol(study: str) -> Task:
    return load_task(published(study)["task"])


def recordings(study: str) -> dict[str, ScoredRun]:
    return {name: recorded(name) for name in published(study)["recordings"]}


@cache
def recorded(name: str, modes: tuple[str, ...] = (), limit: int | None = None) -> ScoredRun:
    folder = recording(name)
    scored = score_run(read_run(folder), modes=modes, limit=limit, folder=folder)
    if scored.seal.changed:
        say(paragraph(scored.seal.alarm))
        raise WorkError(f"{folder} has been changed, in {', '.join(scored.seal.changed)}")
    return scored


def verdict(shown: bool, *, refuted: bool) -> str:
    """Rows that neither show a claim nor refute it leave it open."""
    if refuted:
        return DOES_NOT_HOLD
    return HOLDS if shown else CANNOT_BE_TOLD


@dataclass(frozen=True)
class Claim:
    counted: str
    word: str
    theirs: Rate
    ours: Rate
    verdict: str

    @property
    def digits_agree(self) -> bool | None:
        """Whether the two Wilson intervals overlap."""
        a, b = wilson(*self.theirs), wilson(*self.ours)
        return a[0] <= b[1] and b[0] <= a[1] if a and b else None


def claims(scored: ScoredRun, model: str) -> list[Claim]:
    """What the invoice study says of `model`, against this run."""
    study, counts, found = published("invoices"), study_counts(scored), []
    for key, word, hits, of in study["models"][model]["claims"]:
        (least, most), ours = study["words"][word], counts[key]
        low, high = wilson(*ours) or (0, 1)
        shown = ours.share is not None and least <= ours.share <= most
        said = verdict(shown, refuted=high < least or low > most)
        found.append(Claim(study["counted"][key], word, Rate(hits, of), ours, said))
    return found


class Aspect(NamedTuple):
    name: str
    theirs: str
    ours: str
    same: bool | None  # None: it cannot be told.


def r4_set_up(runs: Iterable[ScoredRun]) -> list[Aspect]:
    merged = []
    for alike in zip(*map(_r4_aspects, runs), strict=True):
        same = {aspect.same for aspect in alike}
        ours = _each([aspect.ours for aspect in alike])
        merged.append(alike[0]._replace(ours=ours, same=same.pop() if len(same) == 1 else None))
    return merged


def _each(described: Sequence[str]) -> str:
    return "; ".join(dict.fromkeys(described))


def _r4_aspects(scored: ScoredRun) -> list[Aspect]:
    r4, manifest = published("r4"), scored.run.manifest
    changed = _changed_settings(scored.task, "r4") if manifest else []
    requests = Aspect("requests", "r4's", _NOT_KNOWN, None)
    harness = Aspect("harness", r4["harness"], _NOT_KNOWN, None)
    if manifest:
        ours = f"other {', '.join(changed)}" if changed else "r4's"
        requests = requests._replace(ours=ours, same=not changed)
        key = "our_harness_as_published" if manifest.as_published else "our_harness"
        harness = harness._replace(ours=r4[key], same=False)
    return [
        Aspect("model", r4["model_title"], _model(manifest), _is_model(manifest, r4["model"])),
        _r4_corpus(scored, r4),
        requests,
        Aspect("engine", r4["engine"], _engine(manifest), None),
        Aspect("hardware", r4["hardware"], _hardware(manifest), None),
        harness,
    ]


def _is_model(manifest: Manifest | None, wanted: str) -> bool | None:
    name = manifest.model.get("name") if manifest else None
    if not (manifest and name):
        return None
    # A hash means that we read the file; an endpoint only tells a name.
    if manifest.model.get("sha256"):
        return bool(name == wanted)
    return None if wanted in str(name).lower() else False


def _r4_corpus(scored: ScoredRun, r4: dict[str, Any]) -> Aspect:
    # From the generator: r4's own file may have been put in the place of the fixture.
    r4s_first, *rebuilt = (document.text for document in tickets.generate())
    answered = {r.row.id: r.document for responses in scored.modes.values() for r in responses}
    texts = {document.text for document in answered.values() if document}
    ours = len(texts.intersection(rebuilt))
    whole = len(answered) == r4["documents"]
    could_be = whole and not ours and (not texts or r4s_first in texts)
    origin = f"{ours} of them ours" if texts else "with no texts"
    return Aspect(
        "corpus", r4["corpus"], f"{len(answered)} tickets, {origin}", None if could_be else False
    )


def invoice_set_up(runs: Collection[ScoredRun]) -> list[Aspect]:
    study = published("invoices")
    manifests = [run.run.manifest for run in runs]
    changes = [_changed_settings(run.task, "invoices") for run in runs]
    prompts = [f"ours, with other {', '.join(keys)}" if keys else "ours" for keys in changes]
    corpora = [f"{m.corpus.get('name')}, {max(m.planned.values())} e-mails" for m in manifests if m]
    same_models = None if all(model_name(run) in study["models"] for run in runs) else False
    return [
        Aspect("model", ", ".join(study["models"]), _each([*map(_model, manifests)]), same_models),
        Aspect("corpus", study["corpus"], f"not the study's: {_each(corpora)}", False),
        Aspect("prompt", study["prompt"], _each(prompts), False),
        Aspect("engine", study["engine"], _each([*map(_engine, manifests)]), False),
        Aspect("hardware", study["hardware"], _each([*map(_hardware, manifests)]), None),
    ]


def model_name(scored: ScoredRun) -> str:
    return _facts(scored.run.manifest.model if scored.run.manifest else {}, name="{}")


def _changed_settings(task: Task, study: str) -> list[str]:
    ours, theirs = task.to_json(), protocol(study).to_json()
    return [key for key in ours if key not in _NOT_PROTOCOL and ours[key] != theirs[key]]


def _model(manifest: Manifest | None) -> str:
    return _facts(manifest.model if manifest else {}, name="{}", quantisation="{}")


def _engine(manifest: Manifest | None) -> str:
    engine = manifest.engine if manifest else {}
    return _facts(engine, build="Ollama {}" if engine.get("kind") == "Ollama" else "llama.cpp {}")


def _hardware(manifest: Manifest | None) -> str:
    return _facts(manifest.machine if manifest else {}, gpu="{}", cpu="{}", cores="{} cores")


def _facts(facts: dict[str, Any], **forms: str) -> str:
    known = [form.format(facts[key]) for key, form in forms.items() if facts.get(key)]
    return ", ".join(known) or _NOT_KNOWN
