"""Adds a person's decisions to corrections.jsonl, and finds those that apply under a schema."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from typing import Any

from ...documents.corrections_log import (
    CORRECTIONS_FORMAT,
    TEXT_KEY,
    CorrectionsLog,
    DocumentDecisions,
    digest_of,
    document_key,
    has_text,
)
from ...plumbing.console import warn
from ...plumbing.errors import InputError
from ...plumbing.files import json_line, taking_turns
from ...plumbing.ledger import set_aside
from ...tasks.task import Task
from .draft import is_finished
from .outline import Outline


class Corrections(CorrectionsLog):
    """A decision is a line at the end of the file. No line is ever rewritten."""

    def current(self, key: str, outline: Outline) -> DocumentDecisions | None:
        """What has been decided about a text under this schema, or else under one like it."""
        states = self.states(key)
        own = [state for state in states if state.schema == outline.schema_digest]
        same_fields = [state for state in states if state.fields == outline.fields_digest]
        related = [state for state in states if state.dismisses or outline.overlaps(state.values)]
        best = next(iter(own or same_fields or related), None)
        return None if best is None or best.is_empty else best

    def all_current(self, outline: Outline) -> dict[str, DocumentDecisions]:
        found = {key: self.current(key, outline) for key in self.documents}
        return {key: correction for key, correction in found.items() if correction}

    def labels(self, task: Task) -> dict[str, Any]:
        """By text, the values of each finished document, or None if it was dismissed."""
        outline, found = Outline(task.schema), {}
        for key, correction in self.all_current(outline).items():
            _, text = self.documents[key]
            if is_finished(task, outline, correction) and has_text(text):
                found[text] = correction.values
        return found

    @contextmanager
    def held(self) -> Iterator[None]:
        """Up to date, and closed to other writers until the block ends."""
        with taking_turns(self.path):
            self.refresh()
            yield

    def add(self, id: str, text: str, correction: DocumentDecisions, *, undo: bool = False) -> None:
        """It is on the disk when this returns. The file must be `held`."""
        row = {"format": CORRECTIONS_FORMAT, "id": id, TEXT_KEY: digest_of(text)} | vars(correction)
        row |= {"at": datetime.now(UTC).isoformat(timespec="seconds")}
        row |= {"undo": True} if undo else {}
        row |= {"expected": row.pop("values") if correction.finished else None, "text": text}
        gap = "\n" if self._last_line and not self._last_line.endswith(b"\n") else ""
        with self.path.open("ab") as file:
            if file.tell() > self._end:
                kept = set_aside(self.path.parent, [self.path.name])
                warn(f"The last line of {self.path} was cut short. The file as it was is in {kept}")
                file.truncate(self._end)
            file.write(f"{gap}{json_line(row)}\n".encode(errors="backslashreplace"))
            file.flush()
            os.fsync(file.fileno())
        self.refresh()

    def undo(self, id: str, text: str, outline: Outline) -> None:
        """Go back to the state before this text's last decision. The file must be `held`."""
        histories = self._histories.get(document_key(id, text), {})
        history = histories.get(outline.schema_digest) or histories.get(outline.fields_digest)
        if not history:
            raise InputError("there is nothing to undo in this document")
        untouched = DocumentDecisions(None, {}, False, None, history[0].fields, history[0].schema)
        self.add(id, text, history[-2] if len(history) > 1 else untouched, undo=True)
