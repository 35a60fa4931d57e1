"""What `run` says while it waits: the first answers in full, then the score so far."""

import time
from collections import Counter
from collections.abc import Callable, Sequence

from ..analysis.scoring import Scored, Scorer
from ..records import Document, Row
from ..tasks.task import Task
from .document import note_on, quoted
from .table import spelled

_DOCUMENTS_SHOWN = 2
_LONGEST_QUOTE = 200
_SECONDS_BETWEEN_SCORES = 20
_MOST_SCORED = 2000  # Rows. The rest wait for the evaluation, so that memory stays flat.


class RunProgress:
    def __init__(
        self, task: Task, documents: Sequence[Document], clock: Callable[[], float] = time.monotonic
    ):
        self._scorer, self._documents, self._clock = Scorer(task), documents, clock
        self.scored: dict[tuple[str, str], Scored] = {}  # By mode and id, for the evaluation.
        self._shown: set[str] = set()
        self._answers, self._right = Counter[str](), Counter[str]()
        self._last_score: float | None = None

    def on(self, row: Row) -> str | None:
        """What there is to say now that `row` has arrived."""
        if len(self.scored) == _MOST_SCORED:
            return None
        response = self.scored[row.mode, row.id] = self._scorer.score(row)
        if response.exact is not None:
            self._answers[row.mode] += 1
            self._right[row.mode] += response.exact
        if self._last_score is None:
            if row.id in self._shown or len(self._shown) < _DOCUMENTS_SHOWN:
                return self._in_full(response)
            self._last_score = self._clock()
        if not self._answers or self._clock() - self._last_score < _SECONDS_BETWEEN_SCORES:
            return None
        self._last_score = self._clock()
        scores = (f"{mode} {self._right[mode]}/{count}" for mode, count in self._answers.items())
        return f"Exact so far: {', '.join(scores)}"

    def _in_full(self, response: Scored) -> str:
        row, lines = response.row, []
        if row.id not in self._shown:
            self._shown.add(row.id)
            text = next(document.text for document in self._documents if document.id == row.id)
            lines += [f"Document {row.id}", _excerpt(text)]
        lines.append(f"{row.mode}: {_outcome(response)}")
        scored_text = row.raw if row.derived is None else spelled(row.derived)
        if scored_text:
            lines.append(_excerpt(scored_text))
        return "\n".join(lines)


def _outcome(response: Scored) -> str:
    if response.loud:
        return f"a loud failure ({note_on(response)})"
    if response.outcome == "silent":
        return f"valid and wrong ({note_on(response)[:_LONGEST_QUOTE]})"
    return response.outcome or "valid"


def _excerpt(text: str) -> str:
    start = " ".join(text[:_LONGEST_QUOTE].split())
    return quoted(f"{start} ..." if len(text) > _LONGEST_QUOTE else start)
