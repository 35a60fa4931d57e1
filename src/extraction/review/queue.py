"""A folder's documents in the order in which a person meets them, and how far that has come."""

import json
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any

from ...documents.corpus import Corpus
from ...documents.corrections_log import DocumentDecisions, document_key
from ...plumbing.errors import InputError
from ...plumbing.inputs import versions
from ...records import EXTRACTED, Document, read_manifest, stored_task
from ...tasks.task import Task
from ..acceptance import CLAIMED
from ..results import in_words, read_results, urgency
from .corrected import Judged, with_texts
from .corrections import Corrections
from .draft import Draft, is_finished
from .outline import Outline
from .spot_check import answer_digest, bound_in_words, drawn, was_wrong

_DOUBTFUL_BETWEEN_DRAWN = 4


class Queue:
    """The `results` as they were when it was made. `task` serves if the folder keeps none."""

    def __init__(self, results: Path, corrections: Corrections, sample: int, task: Task | None):
        self._results, self._corrections = results, corrections
        self.mark_current()
        own = _task_of(results)
        if own and task and own.schema != task.schema:
            raise InputError(f"{results} is of the task {own.name!r}, which has another schema")
        chosen = own or task
        if not chosen:
            raise InputError(
                f"{results} does not say which schema its values must fit: "
                "give the --task or --schema that `verify` was given"
            )
        self.task, self.outline = chosen, Outline(chosen.schema)
        self._places: dict[str, tuple[int, str]] = {}  # By id, its position and `document_key`.
        self._ids: dict[str, list[str]] = {}  # By `document_key`.
        self._accepted: dict[str, bytes] = {}
        self._urgency: dict[str, float] = {}
        self._rows = Corpus(self._indexed(_judged(results)))
        self.size = len(self._rows)
        self._drawn = dict.fromkeys(drawn(self._accepted, sample))
        doubtful = sorted(self._urgency, key=self._urgency.__getitem__, reverse=True)
        self.order = _mixed(doubtful, list(self._drawn))
        self.positions = {id: number for number, id in enumerate(self.order)}
        self._clearing: dict[
            str, tuple[DocumentDecisions, bool]
        ] = {}  # By id, whether that clears it.

    def _indexed(self, judged: Judged) -> Iterator[Document]:
        """Each result waits on disk with its text, in the place of a label."""
        for position, (text, result) in enumerate(judged):
            id, key = result["id"], document_key(result["id"], text)
            self._places[id] = position, key
            self._ids.setdefault(key, []).append(id)
            if result["verdict"] == "accept":
                self._accepted[id] = answer_digest(key, result["values"])
            else:
                self._urgency[id] = urgency(result)
            yield Document(id, text, result)

    def mark_current(self) -> None:
        self._as_read = versions([self._results])

    def is_current(self) -> bool:
        """Whether no other command has written the results since."""
        return self._as_read == versions(self._as_read)

    def judged(self) -> Judged:
        return ((row.text, row.expected) for row in self._rows)

    def draft(self, id: str) -> Draft:
        """Any document of the results, also one that is not in the queue."""
        if id not in self._places:
            raise InputError(f"no document has the id {id!r}")
        position, key = self._places[id]
        row, correction = self._rows[position], self._corrections.current(key, self.outline)
        return Draft(self.task, self.outline, row.text, row.expected, correction, id in self._drawn)

    def _decided(self) -> dict[str, DocumentDecisions]:
        """By id. An accepted document joins the queue once a person has worked on it."""
        corrections = self._corrections.all_current(self.outline)
        decided = {id: corrections[key] for key in corrections for id in self._ids.get(key, ())}
        for id in decided:
            if id not in self.positions:
                self.positions[id] = len(self.order)
                self.order.append(id)
        return decided

    def cleared(self) -> set[str]:
        """The documents of the queue that need nothing more."""
        return {id for id, each in self._decided().items() if self._is_cleared(id, each)}

    def has_labels(self) -> bool:
        return any(each.finished and not each.dismisses for each in self._decided().values())

    def accepted_but_changed(self) -> list[str]:
        accepted = (id for id in self._decided() if id in self._accepted)
        return [id for id in accepted if self._was_wrong(id)]

    def _was_wrong(self, id: str) -> bool:
        draft = self.draft(id)
        return draft.dismissed or was_wrong(self.task, draft.result["values"], draft.values)

    def listing(self, wanted: str, most: int) -> list[dict[str, Any]]:
        """The first documents whose id or text holds `wanted`: the queue's, then the others."""
        others = (id for id in self._places if id not in self.positions)
        exact = [wanted] if wanted in self._places else []
        found = (id for id in chain(self.order, others) if self._holds(id, wanted.casefold()))
        drafts = map(self.draft, dict.fromkeys(islice(chain(exact, found), most)))
        return [
            {
                "id": draft.result["id"],
                "status": draft.status,
                "start": " ".join(draft.text[:200].split()),
                "why": None if draft.is_cleared else next(iter(in_words(draft.result)), None),
            }
            for draft in drafts
        ]

    def _holds(self, id: str, wanted: str) -> bool:
        return wanted in id.casefold() or wanted in self._rows[self._places[id][0]].text.casefold()

    def _is_cleared(self, id: str, correction: DocumentDecisions) -> bool:
        if id not in self._clearing or self._clearing[id][0] is not correction:
            finished = is_finished(self.task, self.outline, correction)
            # In a drawn document, every value must have been decided.
            cleared = finished and (id not in self._drawn or self.draft(id).is_cleared)
            self._clearing[id] = correction, cleared
        return self._clearing[id][1]

    def next_waiting(self, after: str) -> str | None:
        """The first document that is not cleared, from the one after this and round again."""
        cleared = self.cleared()
        start = self.positions.get(after, -1) + 1
        waiting = (id for id in self.order[start:] + self.order[:start] if id not in cleared)
        return next(waiting, None)

    def spot_check(self) -> str:
        checked = self.cleared() & self._drawn.keys()
        wrong = sum(map(self._was_wrong, checked))
        return bound_in_words(len(self._accepted), len(self._drawn), len(checked), wrong)

    def lapsed(self) -> int:
        """How many corrections are of a text that no document has."""
        return len(self._corrections.all_current(self.outline).keys() - self._ids)


def _task_of(results: Path) -> Task | None:
    """The run's. An earlier release's `verify` made no run, and kept its task apart, or nowhere."""
    manifest, apart = read_manifest(results.parent), results.with_suffix(".origin.json")
    if results.name == EXTRACTED or (manifest and CLAIMED in manifest.modes):
        return Task.from_json(stored_task(results.parent))
    if not apart.exists():
        return None
    try:
        return Task.from_json(json.loads(apart.read_bytes())["task"])
    except (ValueError, TypeError, KeyError, RecursionError) as error:
        raise InputError(f"{apart} is damaged: {error}; delete it") from None


def _judged(results: Path) -> Judged:
    if results.name == EXTRACTED:
        return with_texts(results.parent, read_results(results))
    # The results of `verify` hold their texts.
    return ((row["text"], row) for row in read_results(results, with_text=True))


def _mixed(doubtful: list[str], drawn: list[str]) -> list[str]:
    """The drawn ones come early, so that a long queue gives its bound long before its end."""
    step = _DOUBTFUL_BETWEEN_DRAWN
    places = {id: float(number) for number, id in enumerate(doubtful)}
    places |= {id: number * step - 0.5 for number, id in enumerate(drawn, 1)}
    return sorted(places, key=places.__getitem__)
