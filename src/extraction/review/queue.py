"""A folder's documents in the order in which a person meets them, and how far that has come."""

from collections.abc import Iterator
from pathlib import Path

from ...documents.corpus import Corpus
from ...plumbing.errors import InputError
from ...plumbing.inputs import versions
from ...records import EXTRACTED, Document
from ...tasks.task import Task
from ..results import read_results, urgency
from .corrected import Judged, with_texts
from .corrections import Correction, Corrections, digest_of
from .draft import Draft, is_finished
from .origin import origin_file, read_origin
from .outline import Outline
from .spot_check import answer_digest, bound_in_words, drawn, was_wrong

_DOUBTFUL_BETWEEN_DRAWN = 4


class Queue:
    """The `results` as they were when it was made. `task` serves if the folder keeps none."""

    def __init__(self, results: Path, corrections: Corrections, sample: int, task: Task | None):
        self._results, self._corrections = results, corrections
        self.mark_current()
        own, self.options = read_origin(results)
        if own and task and own.schema != task.schema:
            raise InputError(f"{results} is of the task {own.name!r}, which has another schema")
        if not (chosen := own or task):
            raise InputError(
                f"{results} does not say which schema its values must fit: "
                "give the --task or --schema that `verify` was given"
            )
        self.task, self._outline = chosen, Outline(chosen.schema)
        self._places: dict[str, tuple[int, str]] = {}  # By id, its position and its text's digest.
        self._ids: dict[str, list[str]] = {}  # By their text's digest.
        self._accepted: dict[str, bytes] = {}
        self._urgency: dict[str, float] = {}
        self._rows = Corpus(self._indexed(_judged(results)))
        self._drawn = dict.fromkeys(drawn(self._accepted, sample))
        doubtful = sorted(self._urgency, key=self._urgency.__getitem__, reverse=True)
        self.order = _mixed(doubtful, list(self._drawn))
        self.positions = {id: number for number, id in enumerate(self.order)}
        self._clearing: dict[str, tuple[Correction, bool]] = {}  # By id, whether that clears it.

    def _indexed(self, judged: Judged) -> Iterator[Document]:
        """Each result waits on disk with its text, in the place of a label."""
        for position, (text, result) in enumerate(judged):
            id, digest = result["id"], digest_of(text)
            self._places[id] = position, digest
            self._ids.setdefault(digest, []).append(id)
            if result["verdict"] == "accept":
                self._accepted[id] = answer_digest(digest, result["values"])
            else:
                self._urgency[id] = urgency(result)
            yield Document(id, text, result)

    def mark_current(self) -> None:
        self._as_read = versions([self._results, origin_file(self._results)])

    def is_current(self) -> bool:
        """Whether no other command has written the results since."""
        return self._as_read == versions(self._as_read)

    def judged(self) -> Judged:
        return ((row.text, row.expected) for row in self._rows)

    def document(self, id: str) -> tuple[str, Draft]:
        """Any document of the results, also one that is not in the queue."""
        if id not in self._places:
            raise InputError(f"no document has the id {id!r}")
        position, digest = self._places[id]
        row, correction = self._rows[position], self._corrections.current.get(digest)
        return row.text, Draft(
            self.task, self._outline, row.expected, correction, id in self._drawn
        )

    def cleared(self) -> set[str]:
        """The documents of the queue that need nothing more."""
        return {
            id
            for digest, correction in self._corrections.current.items()
            for id in self._ids.get(digest, ())
            if id in self.positions and self._is_cleared(id, correction)
        }

    def _is_cleared(self, id: str, correction: Correction) -> bool:
        if id not in self._clearing or self._clearing[id][0] is not correction:
            finished = is_finished(self.task, self._outline, correction)
            # In a drawn document, every value must have been decided.
            cleared = finished and (id not in self._drawn or self.document(id)[1].is_cleared)
            self._clearing[id] = correction, cleared
        return self._clearing[id][1]

    def next_waiting(self, after: str) -> str | None:
        """The first document that is not cleared, from the one after this and round again."""
        start, cleared = self.positions.get(after, -1) + 1, self.cleared()
        return next(
            (id for id in self.order[start:] + self.order[:start] if id not in cleared), None
        )

    def spot_check(self) -> str:
        checked = [self.document(id)[1] for id in self.cleared() if id in self._drawn]
        wrong = sum(
            draft.dismissed or was_wrong(self.task, draft.result["values"], draft.values)
            for draft in checked
        )
        return bound_in_words(len(self._accepted), len(self._drawn), len(checked), wrong)

    def lapsed(self) -> int:
        """How many corrections are of a text that no document has."""
        return len(self._corrections.current.keys() - self._ids)


def _judged(results: Path) -> Judged:
    if results.name == EXTRACTED:
        return with_texts(results.parent, read_results(results))
    return ((row["text"], row) for row in read_results(results, with_text=True))


def _mixed(doubtful: list[str], drawn: list[str]) -> list[str]:
    """The drawn ones come early, so that a long queue gives its bound long before its end."""
    step = _DOUBTFUL_BETWEEN_DRAWN
    places = {id: float(number) for number, id in enumerate(doubtful)}
    places |= {id: number * step - 0.5 for number, id in enumerate(drawn, 1)}
    return sorted(places, key=places.__getitem__)
