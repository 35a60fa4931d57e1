"""What `extract` and `verify` do in a folder: make a run, then give each document its verdict."""

import json
import os
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ..documents.corrections_log import CORRECTIONS, has_text
from ..documents.sample import sample
from ..evidence import RULE_VERSION
from ..plumbing.console import note, warn
from ..plumbing.disk_dict import DiskDict
from ..plumbing.files import json_line, sole_writer
from ..plumbing.inputs import refuse_input
from ..plumbing.ledger import set_aside
from ..plumbing.waiting import deadline
from ..records import EXTRACTED, Document, Manifest, Row, read_manifest, read_rows, read_run
from ..runs.answers import answerer
from ..runs.generate import Generation, generate_on
from ..runs.identity import Job, describe
from ..runs.modes import AnyMode, calls_model
from ..runs.serving import Host, Serving
from ..tasks.examples import taught
from ..tasks.task import Example, Task
from .acceptance import Judge, Validator, default_threshold, threshold_in_words
from .calibration import (
    DEFAULT_MAX_ERROR,
    Calibration,
    estimated,
    find_calibration,
    labelled_rows,
    save_calibration,
    threshold_in_force,
    trials,
    usual_modes,
)
from .claims import claimed_mode, claimed_row
from .earlier import EarlierResults
from .modes import code_mode
from .results import VERIFIED, just_written
from .review.corrected import publish
from .review.corrections import Corrections

READING_MODEL = "granite-3.3-2b"
READINGS = "readings"  # The folder in which `verify` keeps a model's own run.


@dataclass(frozen=True)
class Judging:
    """The user's choices about verdicts."""

    calibration: Path | None = None  # In place of the folder's own.
    rejudge: bool = False
    rules_first: bool = False  # Whether the model is spared the documents that `rules` accepts.
    validator: Validator | None = None
    seconds_each: float | None = None  # The limit for one document, waiting included.

    def mode_names(self, job: Job) -> list[str]:
        """The modes that may write a result."""
        names = [mode.name for mode in job.modes]
        return [*names, "rules"] if self.rules_first else names


def has_endpoint(choice: Serving) -> bool:
    return bool(choice.endpoint or os.environ.get("EXTRACTLAB_ENDPOINT"))


def names_a_model(choice: Serving) -> bool:
    """Whoever names a model or a server wants it asked, so `rules` does not go first."""
    return bool(choice.model) or has_endpoint(choice)


def host_for(
    choice: Serving, task: Task | None = None, calibration: Calibration | None = None
) -> Host:
    """It starts the model that the user names, or else the calibration's, or else the task's."""
    calibrated = calibration.model if calibration else None
    own = (task.extract_model or task.model) if task else None
    if calibrated and choice.model == calibrated.partition(":")[0]:
        choice = replace(choice, model=calibrated)  # At the quantisation that was measured.
    return Host(replace(choice, default_model=calibrated or own or READING_MODEL))


def verify(
    host: Host, job: Job, claims: Mapping[str, str | None], folder: Path, judging: Judging
) -> Iterator[dict[str, Any]]:
    """`claims` has each document's raw answer. If `job` has a mode, the model reads them too."""
    refuse_input(folder / VERIFIED)
    readings: Mapping[str, Row] = {}
    if job.modes:
        generate_on(host, job, folder / READINGS)
        readings = read_run(folder / READINGS, on_disk=True).by_mode["grounded"]
    rows = (claimed_row(job.task, id, claims[id], readings.get(id)) for id in claims)
    return make_results(host, replace(job, modes=[claimed_mode(rows)]), folder / VERIFIED, judging)


def make_results(host: Host, job: Job, path: Path, judging: Judging) -> Iterator[dict[str, Any]]:
    _Extraction(host, job, path, judging).run()
    return just_written(path)


def rules_may_answer(document: Document, result: Mapping[str, Any]) -> bool:
    """Whether a model could add nothing to this `result` of mode `rules`."""
    return result["verdict"] == "accept" or not has_text(document.text)


class _Extraction:
    def __init__(self, host: Host, job: Job, path: Path, judging: Judging):
        self._host, self._path, self._folder, self._judging = host, path, path.parent, judging
        refuse_input(path)
        self._finished = Corrections(self._folder / CORRECTIONS).labels(job.task)
        self._task = task = _taught_by_review(job.task, self._finished)
        # New rows would bring new verdicts, and an upgrade is no request for those.
        keeps = path.exists() and path.name == EXTRACTED and not judging.rejudge
        self._job = replace(job, task=task, keep_outdated=keeps)
        self._documents = sample(job.documents, job.limit)
        self._positions = {document.id: number for number, document in enumerate(self._documents)}
        self._judge = Judge(task, judging.validator)
        self._earlier = EarlierResults(None if job.fresh else path, task)
        self._results: DiskDict[dict[str, Any]] = DiskDict(json.loads)
        self._versions: Counter[int] = Counter()
        self._changed = 0  # How many documents had another verdict before.
        if self._finished:
            picked = sum(example.picked for example in task.examples)
            if picked:
                note(f"Documents finished in review, which teach this run: {picked:,}.")
            _calibrate_by_review(self._folder)
        self._calibration = find_calibration(self._folder, judging.calibration)
        self._apply_calibration(describe(replace(job, documents=()), None, 1))

    def run(self) -> None:
        (mode,) = self._job.modes
        rules = code_mode(self._task, "rules")
        by_rules = self._taken_by(rules) if self._judging.rules_first else set()
        others = self._positions.keys() - by_rules
        # The model goes first: if its server is down or is another, no file has been touched yet.
        if others:
            self._answer(mode, others, self._job.fresh)
        if by_rules:
            self._answer(rules, by_rules, self._job.fresh and not others)
        if self._calibration or (others and mode.name == "grounded"):
            name = self._calibration.mode if self._calibration and self._thresholds else mode.name
            threshold = threshold_in_words(self._threshold(name))
            note(f"Threshold: {threshold}, in mode {name} ({self._source}).")
        with sole_writer(self._folder):
            self._say_what_changed()
            publish(self._path, self._task, self._with_texts())

    def _apply_calibration(self, manifest: Manifest) -> None:
        self._thresholds: dict[str, float] = {}
        self._source = "the default"
        if self._calibration:
            modes = self._judging.mode_names(self._job)
            self._thresholds, self._source = self._calibration.applied(self._task, manifest, modes)

    def _threshold(self, mode: str) -> float:
        return self._thresholds.get(mode, default_threshold(self._task, mode))

    def _taken_by(self, rules: AnyMode) -> set[str]:
        """The ids of the documents that need no model. One that a model has answered stays its."""
        reader, taken = answerer(self._host, self._task, [rules]), set()
        for document in self._documents:
            mode = None if self._judging.rejudge else self._earlier.mode_of(document)
            if mode == "rules" and self._earlier.verdict_on(document) == "accept":
                taken.add(document.id)
            elif mode != "grounded":
                (row,) = reader.answer(document)
                result = self._judge.verdict(document.text, row, self._threshold("rules"))
                if rules_may_answer(document, result):
                    taken.add(document.id)
        return taken

    def _answer(self, mode: AnyMode, ids: Collection[str], fresh: bool) -> None:
        job = replace(self._job, modes=[mode], only=ids, fresh=fresh)
        with Generation(self._host, job, self._folder) as generation:
            if calls_model(mode):
                self._apply_calibration(generation.manifest)
            # Each row is judged as it comes, while its text's evidence is still in memory.
            for row in self._in_time(generation.new_rows(quietly=not calls_model(mode))):
                self._add_result(row)
        if any(id not in self._results for id in ids):
            for row in read_rows(self._folder):
                if row.mode == mode.name and row.id in ids and row.id not in self._results:
                    self._add_result(row)

    def _in_time(self, rows: Iterator[Row]) -> Iterator[Row]:
        while True:
            with deadline(self._judging.seconds_each):
                row = next(rows, None)
            if row is None:
                return
            yield row

    def _add_result(self, row: Row) -> None:
        document, threshold = self._documents[self._positions[row.id]], self._threshold(row.mode)
        basis = self._earlier.basis(document.text, row)
        kept = self._earlier.kept(basis, threshold, document.text in self._finished)
        if kept and not self._judging.rejudge:
            result = self._judge.validated(kept | {"id": row.id})
        else:
            result = self._judge.verdict(document.text, row, threshold)
            result |= {"error": document.error} if document.error else {}
            result |= {"mode": row.mode, "threshold": threshold, "rule_version": RULE_VERSION}
        # A validator is code that may change unseen, so what it refused is judged anew each time.
        is_refused = self._judging.validator and result["verdict"] == "failed"
        result["basis"] = "" if is_refused else basis
        self._versions[result["rule_version"]] += 1
        self._changed += self._earlier.verdict_on(document) not in (None, result["verdict"])
        self._results.put(row.id, json_line(result).encode(errors="backslashreplace"))

    def _with_texts(self) -> Iterable[tuple[str, dict[str, Any]]]:
        for document in self._documents:
            own_text = {"text": document.text} if self._path.name == VERIFIED else {}
            yield document.text, self._results[document.id] | own_text

    def _say_what_changed(self) -> None:
        if self._changed or self._judging.rejudge:
            said = f"Verdicts that changed: {self._changed} of {len(self._results)}."
            if self._path.exists():
                said += f" The earlier ones are in {set_aside(self._folder, [self._path.name])}"
            note(said)
        older = self._versions.total() - self._versions[RULE_VERSION]
        if older:
            warn(
                f"Verdicts kept from an earlier version of the checks: {older}. No new threshold "
                f"applies to them. --rejudge uses version {RULE_VERSION} of the checks."
            )


def _taught_by_review(task: Task, labels: dict[str, Any]) -> Task:
    """`task` with these as `picked` examples, which are no part of a run's identity."""
    given = (Example(text, values) for text, values in labels.items() if values is not None)
    return taught(task, (), given)


def _calibrate_by_review(folder: Path) -> None:
    """Let the folder's finished documents move its threshold, unless a labelled run has set it."""
    calibration = find_calibration(folder)
    if not read_manifest(folder) or (calibration and not calibration.is_automatic):
        return
    run = read_run(folder, on_disk=True)
    assert run.task and run.manifest
    task, modes = Task.from_json(run.task), usual_modes(run)
    labelled = [each for each in labelled_rows(run, task, modes, folder) if each.picked]
    if labelled:
        in_force = threshold_in_force(folder, task, run.manifest, modes[0])
        limit = calibration.max_error if calibration else DEFAULT_MAX_ERROR
        chosen = estimated(trials(task, labelled, modes[0]), in_force, limit)
        if chosen.threshold != in_force:
            save_calibration(folder, run, modes[0], chosen, limit, from_review=True)
