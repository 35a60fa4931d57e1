"""Chooses a run's rows by --modes and --limit, scores them, and counts those still missing."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ..documents.corpus import Corpus
from ..documents.sample import sample
from ..plumbing.errors import InputError
from ..records import Document, Row, Run
from ..runs.seal import Seal, check_seal
from ..tasks.contract import complaint
from ..tasks.modes import in_table_order
from ..tasks.task import Task
from .scoring import MODES_WITHOUT_CALL, Scored, Scorer

Known = Mapping[tuple[str, str], Scored]  # Scores that were given already, by mode and id.


class Responses:
    """One mode's chosen rows. Each is scored when it is read, and is not kept."""

    def __init__(self, ids: Sequence[str], run: Run, mode: str, scorer: Scorer, known: Known):
        self._rows, self._documents = run.by_mode.get(mode, {}), run.documents
        self.ids = [id for id in ids if id in self._rows]
        self._scorer, self._known = scorer, known

    def __len__(self) -> int:
        return len(self.ids)

    def __iter__(self) -> Iterator[Scored]:
        return map(self.by_id, self.ids)

    def by_id(self, id: str) -> Scored:
        row, document = self._rows[id], self._documents.get(id)
        known = self._known.get((row.mode, id))
        if known and known.row == row:
            return replace(known, document=document)
        return self._scorer.score(row, document)


@dataclass(frozen=True)
class ScoredRun:
    run: Run
    task: Task
    ids: list[str]  # Of all the run's documents, in their order.
    modes: dict[str, Responses]
    missing: dict[str, int]  # By mode: rows of this selection that have not arrived.
    unavailable: dict[str, str]  # The chosen modes that the server could not give, and why.
    baseline: str  # The mode that the others are tested against.
    seal: Seal

    @property
    def complete(self) -> bool:
        return not any(self.missing.values())

    def by_document(self) -> Iterator[tuple[str, dict[str, Scored]]]:
        """Each answered document's id, with its responses by mode. Every figure comes from this."""
        # Each mode's ids are in the run's order, so it is enough to watch for the next one.
        to_come = {mode: iter(responses.ids) for mode, responses in self.modes.items()}
        upcoming = {mode: next(ids, None) for mode, ids in to_come.items()}
        for id in self.ids:
            responses = {}
            for mode, wanted in upcoming.items():
                if wanted == id:
                    responses[mode] = self.modes[mode].by_id(id)
                    upcoming[mode] = next(to_come[mode], None)
            if responses:
                yield id, responses

    def has_grammar(self, mode: str) -> bool:
        """Whether the server may have overruled the model. Where nothing says, it may have."""
        settings = self.settings(mode)
        if mode in MODES_WITHOUT_CALL:
            return False
        if settings is None:
            return mode != "free"
        return bool(settings.get("by_code") or settings.get("enforce", "nothing") != "nothing")

    def answers_of(self, mode: str) -> str | None:
        """The mode that made all the calls of one that only repairs: `free`, for `repaired`."""
        settings = dict(self.settings(mode) or {})
        if not settings.pop("repair", False) or "retries" in settings:
            return None
        for other, rows in self.run.by_mode.items():
            if self.settings(other) == settings and all(id in rows for id in self.modes[mode].ids):
                return other
        return None

    @property
    def before_grammar(self) -> bool:
        """Whether the probabilities are known to be from before any grammar, as llama.cpp's are."""
        if self.run.manifest is None:
            return True
        engine = self.run.manifest.engine
        return bool(engine.get("build")) and engine.get("kind") != "Ollama"

    def temperature(self, mode: str) -> float:
        return float((self.settings(mode) or {}).get("temperature", self.task.temperature))

    def settings(self, mode: str) -> Mapping[str, Any] | None:
        """How the mode differs from `free`, if the manifest tells."""
        return self.run.manifest.modes.get(mode) if self.run.manifest else None


def score_run(
    run: Run,
    task: Task | None = None,
    *,
    modes: Sequence[str] | None = None,
    limit: int | None = None,
    folder: Path | None = None,
    baseline: str | None = None,
    known: Known | None = None,
) -> ScoredRun:
    """A run is scored by its own copy of its task. `task` is for a bare generation.json.

    With the run's `folder`, its seal is checked.
    """
    seal = check_seal(folder) if folder else Seal()
    if folder and run.manifest:
        recording = None if seal.changed else seal.recording
        run = replace(run, manifest=replace(run.manifest, recording=recording))
    if run.task is not None:
        task = Task.from_json(run.task)
    elif task is None:
        raise InputError("these rows have no manifest, so their task is not known")
    else:
        _check_labels(run.rows, task)
    planned = run.manifest.planned if run.manifest else {}
    unavailable = run.manifest.unavailable if run.manifest else {}
    ids = list(run.documents or dict.fromkeys(id for rows in run.by_mode.values() for id in rows))
    sampled = _sampled(run, ids, limit)
    scorer = Scorer(task)
    scored, missing = {}, {}
    for mode in _chosen_modes(run, unavailable, modes):
        wanted, chosen = max(planned.get(mode, 0), len(run.by_mode.get(mode, ()))), ids
        if limit is not None and limit < wanted:
            wanted, chosen = limit, sampled
        scored[mode] = Responses(chosen, run, mode, scorer, known or {})
        missing[mode] = wanted - len(scored[mode])
    if baseline and baseline not in scored:
        raise InputError(f"the baseline {baseline} is not among the modes: {', '.join(scored)}")
    unavailable = {mode: why for mode, why in unavailable.items() if not modes or mode in modes}
    baseline = baseline or next(iter(scored))
    return ScoredRun(run, task, ids, scored, missing, unavailable, baseline, seal)


def _sampled(run: Run, ids: list[str], limit: int | None) -> list[str]:
    if limit is None or limit >= len(ids):
        return ids
    corpus = Corpus(run.documents.get(id) or Document(id, "") for id in ids)
    chosen = {document.id for document in sample(corpus, limit)}
    return [id for id in ids if id in chosen]


def _chosen_modes(
    run: Run, unavailable: Mapping[str, str], asked: Sequence[str] | None
) -> list[str]:
    planned = run.manifest.planned if run.manifest else {}
    named = in_table_order(dict.fromkeys([*planned, *run.by_mode]))
    present = [m for m in named if m in run.by_mode or (m in planned and m not in unavailable)]
    for mode in asked or ():
        if mode not in present and mode not in unavailable:
            raise InputError(f"this run has no mode {mode}; it has {', '.join(present) or 'none'}")
    chosen = [mode for mode in present if not asked or mode in asked]
    if not chosen:
        causes = [f"{mode} could not be run: {why}" for mode, why in unavailable.items()]
        raise InputError(
            "; ".join(["this run has no rows to score, and none are planned", *causes])
        )
    return chosen


def _check_labels(rows: Sequence[Row], task: Task) -> None:
    """Rows of another task would otherwise all score as invalid, with no word of why."""
    for row in rows:
        fault = None if row.expected is None else complaint(task, row.expected)
        if fault:
            raise InputError(
                f"the label of row {row.id!r} breaks the contract of the task {task.name!r} "
                f"({fault}): correct it, or name these rows' task with --task or --schema"
            )
