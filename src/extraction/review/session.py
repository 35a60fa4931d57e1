"""A folder that is open for review, and the upkeep of its results while decisions come in."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from ...evidence import reader_for
from ...plumbing.console import note
from ...plumbing.errors import InputError, WorkError
from ...plumbing.files import taking_turns
from ...records import EXTRACTED
from ...runs.seal import check_seal
from ...tasks.task import Task
from .corrected import Judged, lapse_notice, write_results
from .corrections import CORRECTIONS, Corrections
from .origin import next_command
from .other_reading import OtherReadings
from .queue import Queue
from .view import View

_PAUSE_S = 0.5
_PAUSE_PER_WRITING = 10  # Large results are written less often, so that the page stays quick.


class ReviewSession:
    def __init__(self, results: Path, sample: int, task: Task | None = None):
        self.results, self._sample, self._task = results, sample, task
        self.corrections = Corrections(results.with_name(CORRECTIONS))
        self.trouble: str | None = None  # Why the results could not be brought up to date.
        self._turn, self._writing = threading.Lock(), False
        self._published: object = None  # The version of the corrections that the results hold.
        self._load()

    def _load(self) -> None:
        with taking_turns(self.results):
            queue = Queue(self.results, self.corrections, self._sample, self._task)
        self.queue, self.others = queue, OtherReadings(self.results)
        self.alarm = check_seal(self.results.parent).alarm if self.results.name == EXTRACTED else ""

    @contextmanager
    def current(self) -> Iterator[None]:
        """One thread at a time, with whatever other commands have written.

        While a rerun has put the results away, work goes on with those that were read.
        """
        with self._turn:
            if not (self._writing or self.queue.is_current()) and self.results.exists():
                self._load()
            self.corrections.refresh()
            yield

    def view(self, id: str) -> View:
        return View(reader_for(self.queue.task), *self.queue.document(id))

    def progress(self) -> dict[str, Any]:
        total, cleared = len(self.queue.order), len(self.queue.cleared())
        trouble = " ".join(filter(None, [self.alarm, self.trouble]))
        return {"total": total, "cleared": cleared, "trouble": trouble or None}

    def summary(self) -> dict[str, Any]:
        teaches = any(c.finished and not c.dismisses for c in self.corrections.current.values())
        files = (self.corrections.path, self.results, self.results.with_suffix(".csv"))
        return self.progress() | {
            "bound": self.queue.spot_check(),
            "lapsed": lapse_notice(self.queue.lapsed()),
            "files": list(map(str, files)),
            "command": next_command(self.results, self.queue.options) if teaches else None,
        }

    @contextmanager
    def publishing(self) -> Iterator[None]:
        """The results follow the corrections, and are up to date when the block has ended."""
        ended = threading.Event()
        follower = threading.Thread(target=self._follow, args=(ended,), daemon=True)
        follower.start()
        try:
            yield
        finally:
            ended.set()
            follower.join()
            self.publish()

    def _follow(self, ended: threading.Event) -> None:
        pause = 0.0
        while not ended.wait(pause):
            started, trouble = time.monotonic(), None
            try:
                self.publish()
            except (InputError, WorkError, OSError) as error:
                trouble = f"Your decisions are saved, but {self.results} is behind them: {error}"
            if trouble and trouble != self.trouble:
                note(trouble)
            self.trouble = trouble
            pause = _PAUSE_S + _PAUSE_PER_WRITING * (time.monotonic() - started)

    def publish(self) -> None:
        with self.current():
            queue, version = self.queue, self.corrections.version
            if version == self._published or not self.results.exists():
                return  # A rerun that is under way applies the corrections itself.
            self._writing = True
        try:
            with taking_turns(self.results), suppress(_Replaced):
                write_results(self.results, queue.task, _unless_replaced(queue))
                queue.mark_current()
                self._published = version
        finally:
            self._writing = False
        if self._published != version:
            self.publish()


class _Replaced(Exception):
    """Another command has written newer results, which old ones must not overwrite."""


def _unless_replaced(queue: Queue) -> Judged:
    yield from queue.judged()
    if not queue.is_current():
        raise _Replaced
