"""A folder that is open for review: its queue, and its results kept in step with the decisions."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ...documents.corrections_log import CORRECTIONS
from ...evidence import reader_for
from ...plumbing.errors import InputError, WorkError
from ...plumbing.files import taking_turns
from ...records import MANIFEST
from ...runs.seal import check_seal
from ...tasks.task import Task
from .corrected import lapse_notice, write_results
from .corrections import Corrections
from .other_reading import OtherReadings
from .queue import Queue
from .view import View

# Writing the results of more documents than this would be felt after every decision.
_MOST_WRITTEN_AT_ONCE = 300


class ReviewSession:
    def __init__(self, results: Path, sample: int, task: Task | None = None):
        self.results, self._sample, self._task = results, sample, task
        self.corrections = Corrections(results.with_name(CORRECTIONS))
        self.trouble: str | None = None  # Why the results could not be brought up to date.
        self._turn = threading.Lock()
        self._written: object = None  # The version of the corrections that the results hold.
        with taking_turns(results):
            self._load()

    def _load(self) -> None:
        self.queue = Queue(self.results, self.corrections, self._sample, self._task)
        self._others: OtherReadings | None = None
        is_run = self.results.with_name(MANIFEST).exists()
        self.alarm = check_seal(self.results.parent).alarm if is_run else ""

    def _is_replaced(self) -> bool:
        """While a rerun has put the results away, work goes on with those that were read."""
        return not self.queue.is_current() and self.results.exists()

    @contextmanager
    def current(self) -> Iterator[None]:
        """One thread at a time, with whatever other commands have written."""
        with self._turn:
            if self._is_replaced():
                with taking_turns(self.results):
                    self._load()
            self.corrections.refresh()
            yield

    def view(self, id: str) -> View:
        return View(reader_for(self.queue.task), self.queue.draft(id))

    def other_readings(self) -> OtherReadings:
        self._others = self._others or OtherReadings(self.results)
        return self._others

    def after_decision(self) -> None:
        if self.queue.size <= _MOST_WRITTEN_AT_ONCE:
            self.write_results()

    def write_results(self) -> None:
        """Bring the results up to date. A failure costs no decision, and is kept in `trouble`."""
        if self.corrections.version == self._written or not self.results.exists():
            return  # A rerun that is under way applies the corrections itself.
        try:
            with taking_turns(self.results):
                if self._is_replaced():
                    self._load()
                write_results(self.results, self.queue.task, self.queue.judged())
                self.queue.mark_current()
            self._written, self.trouble = self.corrections.version, None
        except (InputError, WorkError, OSError) as error:
            self.trouble = f"Your decisions are saved, but {self.results} is behind them: {error}"

    def progress(self) -> dict[str, Any]:
        cleared = len(self.queue.cleared())
        trouble = " ".join(filter(None, [self.alarm, self.trouble]))
        return {"total": len(self.queue.order), "cleared": cleared, "trouble": trouble or None}

    def summary(self) -> dict[str, Any]:
        self.write_results()
        files = (self.corrections.path, self.results, self.results.with_suffix(".csv"))
        return self.progress() | {
            "bound": self.queue.spot_check(),
            "changed": self.queue.accepted_but_changed(),
            "lapsed": lapse_notice(self.queue.lapsed()),
            "files": list(map(str, files)),
            "teaches": self.queue.has_labels(),
        }
