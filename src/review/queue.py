"""A folder's documents in the order in which a person meets them, and how far that has come."""

from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from ..documents.corpus import Corpus
from ..plumbing.errors import InputError
from ..plumbing.inputs import versions
from ..records import EXTRACTED, Document
from ..stored.results import read_results, urgency
from ..tasks.task import Task
from .corrected import Judged, with_texts
from .corrections import Correction, Corrections, digest_of
from .draft import Draft, is_finished
from .origin import origin_file, read_origin
from .outline import Outline
from .spot_check import SpotCheck, answer_digest, drawn, was_wrong

_DOUBTFUL_BETWEEN_DRAWN = 4


class _Outcome(NamedTuple):
    correction: Correction
    cleared: bool
    wrong: bool  # Only of a drawn document.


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
        self._accepted: dict[str, bytes] = {}
        self._urgency: dict[str, float] = {}
        self._rows = Corpus(self._indexed(_judged(results)))
        self._drawn = dict.fromkeys(drawn(self._accepted, sample))
        doubtful = sorted(self._urgency, key=self._urgency.__getitem__, reverse=True)
        self.order = _mixed(doubtful, list(self._drawn))
        self.positions = {id: number for number, id in enumerate(self.order)}
        self._outcomes: dict[str, _Outcome] = {}

    def _indexed(self, judged: Judged) -> Iterator[Document]:
        """Each result waits on disk with its text, in the place of a label."""
        for position, (text, result) in enumerate(judged):
            id, digest = result["id"], digest_of(text)
            self._places[id] = position, digest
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

    def __contains__(self, id: str) -> bool:
        return id in self._places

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

    def waiting(self, after: str | None = None) -> Iterator[str]:
        """The documents that are not cleared, from the one that follows `after` and round again."""
        start = self.positions.get(after or "", -1) + 1
        ids = chain(islice(self.order, start, None), islice(self.order, start))
        return (id for id in ids if not ((outcome := self._outcome(id)) and outcome.cleared))

    def spot_check(self) -> SpotCheck:
        checked = [each for each in map(self._outcome, self._drawn) if each and each.cleared]
        wrong = sum(each.wrong for each in checked)
        return SpotCheck(len(self._accepted), len(self._drawn), len(checked), wrong)

    def lapsed(self) -> int:
        """How many corrections are of a text that no document has."""
        return len(self._corrections.current.keys() - (d for _, d in self._places.values()))

    def _outcome(self, id: str) -> _Outcome | None:
        if not (correction := self._corrections.current.get(self._places[id][1])):
            return None
        if id not in self._outcomes or self._outcomes[id].correction is not correction:
            cleared, wrong = is_finished(self.task, self._outline, correction), False
            if cleared and id in self._drawn:
                draft = self.document(id)[1]
                cleared = draft.is_cleared
                wrong = draft.dismissed or was_wrong(
                    self.task, draft.result["values"], draft.values
                )
            self._outcomes[id] = _Outcome(correction, cleared, wrong)
        return self._outcomes[id]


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
