"""What a model's other reading gave, where it differs from the values under review."""

from pathlib import Path

from ...records import MANIFEST, read_rows
from ...schema.spans import value_spans


class OtherReadings:
    """For `extract`, the second reading. For `verify` with a model, that model's own."""

    def __init__(self, results: Path):
        folder = results.parent
        if not (folder / MANIFEST).exists():  # An earlier release's `verify` made no run.
            self._raw = {row.id: row.raw for row in read_rows(folder / "readings")}
            return
        rows = (row for row in read_rows(folder) if row.support)
        differing = (r for r in rows if not all(entry[0] for entry in (r.support or {}).values()))
        self._raw = {row.id: row.second_raw for row in differing}

    def at(self, id: str, path: str) -> list[str]:
        """As the model spelled it. A document that was read in parts has a line for each."""
        raw = self._raw.get(id) or ""
        answers = dict.fromkeys([raw, *(line for line in raw.split("\n") if line.startswith("{"))])
        spans = ((answer, value_spans(answer).get(path)) for answer in answers)
        return [answer[span.start : span.end] for answer, span in spans if span]
