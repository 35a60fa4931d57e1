"""A run's rows, chosen by --modes and --limit, scored, and set against what was planned."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ..documents.corpus import Corpus
from ..documents.sample import sample
from ..extraction.judging import Verdicts
from ..plumbing.disk_dict import DiskDict
from ..plumbing.errors import InputError
from ..records import MODES, Document, Row, Run
from ..runs.seal import Seal, check_seal, is_bundled
from ..tasks.contract import complaint
from ..tasks.task import Task
from .scoring import Scored, Scorer


@dataclass(frozen=True)
class ScoredRun:
    run: Run
    task: Task
    modes: dict[str, Sequence[Scored]]  # Modes in their usual order, documents in corpus order.
    missing: dict[str, int]  # By mode: rows of this selection that have not arrived.
    verdicts: Verdicts
    seal: Seal
    scorer: Scorer

    @property
    def complete(self) -> bool:
        return not any(self.missing.values())


@dataclass(frozen=True)
class _Responses(Sequence[Scored]):
    """Each is scored as it is read, and not kept."""

    ids: list[str]
    rows: Mapping[str, Row]
    documents: Mapping[str, Document]
    scorer: Scorer

    def __len__(self) -> int:
        return len(self.ids)

    def __iter__(self) -> Iterator[Scored]:
        return map(self._scored, self.ids)

    def __getitem__(self, at: Any) -> Any:
        return (
            replace(self, ids=self.ids[at]) if isinstance(at, slice) else self._scored(self.ids[at])
        )

    def _scored(self, id: str) -> Scored:
        return self.scorer.score(self.rows[id], self.documents.get(id))


def score_run(
    run: Run,
    task: Task | None = None,
    *,
    modes: Sequence[str] | None = None,
    limit: int | None = None,
    folder: Path | None = None,
) -> ScoredRun:
    """A run is scored by its own copy of its task. `task` is for a bare generation.json.

    With the run's `folder`, its seal is checked and the verdicts are those that it keeps.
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
    ids = list(run.documents or dict.fromkeys(id for rows in run.by_mode.values() for id in rows))
    engine = run.manifest.engine if run.manifest else None
    llama_cpp = engine is None or bool(engine.get("build") and engine.get("kind") != "Ollama")
    scorer, missing = Scorer(task, before_grammar=llama_cpp), {}
    scored: dict[str, Sequence[Scored]] = {}
    sampled = ids
    if limit is not None and limit < len(ids):
        corpus = Corpus(run.documents.get(id) or Document(id, "") for id in ids)
        sampled = [document.id for document in sample(corpus, limit)]
    for mode in _chosen_modes([*planned, *run.by_mode], modes):
        rows = run.by_mode.get(mode, {})
        wanted, chosen = max(planned.get(mode, 0), len(rows)), ids
        if limit is not None and limit < wanted:
            wanted, chosen = limit, sampled
        responses = _Responses([id for id in chosen if id in rows], rows, run.documents, scorer)
        scored[mode] = responses if isinstance(rows, DiskDict) else list(responses)
        missing[mode] = wanted - len(responses)
    # The list vouches for no verdicts, so a bundled recording's are always given anew.
    kept_in = None if folder and is_bundled(folder) else folder
    return ScoredRun(run, task, scored, missing, Verdicts(task, kept_in), seal, scorer)


def _chosen_modes(present: Sequence[str], asked: Sequence[str] | None) -> list[str]:
    ordered = [mode for mode in dict.fromkeys([*MODES, *present]) if mode in present]
    if absent := [mode for mode in asked or () if mode not in ordered]:
        raise InputError(f"this run has no mode {absent[0]}; it has {', '.join(ordered) or 'none'}")
    if not ordered:
        raise InputError("this run has no rows, and none are planned")
    return [mode for mode in ordered if not asked or mode in asked]


def _check_labels(rows: Sequence[Row], task: Task) -> None:
    """Rows of another task would otherwise all score as invalid, with no word of why."""
    for row in rows:
        if row.expected is not None and (fault := complaint(task, row.expected)):
            raise InputError(
                f"the label of row {row.id!r} breaks the contract of the task {task.name!r} "
                f"({fault}): correct it, or name these rows' task with --task or --schema"
            )
