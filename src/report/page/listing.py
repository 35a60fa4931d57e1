"""The documents of a page, each with its answers, and the filters that they fall under."""

import json
import tempfile
import weakref
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from ...analysis.kinds import KINDS, Kinds
from ...analysis.scoring import LOUD, Scored
from ...analysis.selection import ScoredRun
from ...analysis.tokens import CHOOSERS, choices
from ...evidence import REASONS
from ...records import Row
from ...schema.fields import FieldIndex, fields_of
from ..figures import Entry
from .answers import Answer, answered, claimed, doubts_of, queued
from .fields import FieldMarker, Result
from .filters import Filters

TIMES = ("mean", "median", "p95")
PAGE_FORMAT = 2
_spelled = json.JSONEncoder(allow_nan=False, separators=(",", ":")).encode


class Listing:
    def __init__(self, columns: Sequence[str], *, queue: bool):
        """In a queue, the first column holds the verdicts."""
        self.columns, self.queue, self.filters = list(columns), queue, Filters()
        self.size = 0
        # Finished documents wait in a file, so memory does not grow with their texts.
        self._newest: dict[str, Any] = {}
        self._earlier = tempfile.TemporaryFile("w+")  # noqa: SIM115
        weakref.finalize(self, self._earlier.close)
        self.families: Counter[str] = Counter()
        self.verdicts: Counter[str] = Counter()  # Those of the queue, as are the causes.
        self.causes: Counter[tuple[str, str]] = Counter()
        self.rule_versions: Counter[int] = Counter()

    def add(self, id: str, text: str | None, family: str | None) -> None:
        answers = [None] * len(self.columns)
        if self._newest:
            self._earlier.write(_spelled(self._newest) + ",\n")
        self._newest = {"id": id, "text": text, "family": family, "answers": answers}
        self.size += 1
        if family is not None:
            self.families[family] += 1
            self.file(f"family.{family}", f"family {family}")

    def answer(self, column: str, answer: Answer) -> None:
        """Give the newest document this answer."""
        self._newest["answers"][self.columns.index(column)] = answer

    def file(self, key: str, label: str) -> None:
        """Put the newest document under a filter."""
        self.filters.add(key, label, self.size - 1)

    def file_verdict(self, result: Result) -> None:
        self.verdicts[result["verdict"]] += 1
        self.file(f"verdict.{result['verdict']}", f"verdict {result['verdict']}")
        for path, reason in doubts_of(result).items():
            self.causes[path, reason] += 1
            self.file(f"doubt.{path}.{reason}", f"{path}: {reason}")
        if result.get("doubts"):
            self.file("doubt", "held back by the calibrated rule")

    def json_text(self, *, timed: bool) -> Iterator[str]:
        """The page's data, in pieces."""
        rest = {
            "format": PAGE_FORMAT,
            "queue": self.queue,
            "columns": self.columns,
            "orders": ["doubt"] * self.queue + ["corpus"] + ["slow"] * timed,
            "filters": self.filters.to_json(),
            "reasons": REASONS,
        }
        yield '{"documents":['
        self._earlier.seek(0)
        yield from (line[:-1] for line in self._earlier)
        yield f"{_spelled(self._newest) if self._newest else ''}],{_spelled(rest)[1:]}"


class RunListing(Listing):
    """A run's listing. `extracted` holds saved verdicts by id, for the answers of `queue_mode`."""

    def __init__(
        self,
        scored: ScoredRun,
        entries: Iterable[Entry],
        queue_mode: str | None,
        extracted: Mapping[str, Result],
    ):
        super().__init__(
            sorted(scored.modes, key=lambda m: m != queue_mode), queue=bool(queue_mode)
        )
        self.accepted: dict[str, dict[str, bool]] = {mode: {} for mode in scored.modes}
        self.fields = {field.path: None for field in fields_of(scored.task.schema)}
        self._task, self._queue_mode, self._extracted = scored.task, queue_mode, extracted
        self._entries = {entry["mode"]: entry for entry in entries}
        self._verdicts = scored.verdicts
        self._kinds, self._marker = Kinds(scored.task), FieldMarker(scored.task)
        self._schema_fields = FieldIndex(fields_of(scored.task.schema))
        by_id: defaultdict[str, dict[str, Scored]] = defaultdict(dict)
        for mode, responses in scored.modes.items():
            for response in responses:
                by_id[response.row.id][mode] = response
        for id in filter(by_id.__contains__, scored.run.documents or by_id):
            document, free = scored.run.documents.get(id), by_id[id].get("free")
            self.add(id, document.text if document else None, document.family if document else None)
            for response in by_id[id].values():
                self._respond(response, free.row if free else None)

    def _respond(self, response: Scored, free: Row | None) -> None:
        row, in_queue = response.row, response.row.mode == self._queue_mode
        kept = self._judged(response)
        result = self._extracted.get(row.id) if in_queue else kept
        kinds, chosen = self._kinds.of(response), choices(self._task, response, free)
        text = response.document.text if response.document else None
        if in_queue and result and not is_verdict_on(result, response):
            answer = claimed(result, self._marker.fields(text, row.mode, result["values"], result))
            answer["remarks"].append("The run's answer has changed since: run extract again.")
        else:
            fields = self._marker.fields(text, row.mode, response.answer, result)
            answer = answered(self._task, response, result, fields, kinds, chosen)
            answer = _in_queue(answer, result) if in_queue else answer
        self.answer(row.mode, answer)
        if in_queue and result:
            self.file_verdict(result)
        named = [*self._states(response), *self._field_states(response)]
        named += [(f"kind.{kind}", KINDS[kind]) for kind in kinds.values()]
        named += [(f"chosen.{choice.by}", CHOOSERS[choice.by]) for choice in chosen.values()]
        if result and kept:
            self.rule_versions[result["rule_version"]] += 1
            # The figures are those of `evaluate`, whatever has been done to extracted.jsonl.
            accepted = self.accepted[row.mode][row.id] = kept["verdict"] == "accept"
            named.append(("accepted", "accepted") if accepted else ("held", "held back"))
        for key, label in named:
            self.file(f"{row.mode}.{key}", f"{row.mode}: {label}")

    def _judged(self, response: Scored) -> Result | None:
        document = response.document
        return self._verdicts.on(document.text, response.row) if document else None

    def _states(self, response: Scored) -> Iterator[tuple[str, str]]:
        yield ("readable",) * 2 if response.parseable else ("unreadable", "not readable")
        yield ("valid",) * 2 if response.valid else ("invalid", "not valid")
        if response.outcome:
            yield response.outcome, response.outcome
        if response.exact is not None:
            yield "labelled", "has a label"
        if response.exact is False:
            yield "inexact", "not correct"
        if response.loud:
            yield f"loud.{response.loud}", LOUD[response.loud]
        for time in TIMES if response.row.latency_ms is not None else ():
            if response.row.latency_ms >= self._entries[response.row.mode][f"{time}_latency_ms"]:
                yield f"slow.{time}", f"latency at or above its {time}"

    def _field_states(self, response: Scored) -> Iterator[tuple[str, str]]:
        for result in (*response.fields, *response.extra):
            # The items of an array are pooled, as `items.*.price`.
            field = self._schema_fields.at(result.path)
            path = field.path if field else result.path
            self.fields.setdefault(path)
            yield f"has.{path}", f"has a label for {path}"
            if not result.correct:
                yield f"wrong.{path}", f"{path} is wrong"


def _in_queue(answer: Answer, result: Result | None) -> Answer:
    if result is None:
        return answer | {"status": "unjudged", "note": "extract has not judged this answer"}
    verdict = queued(result)
    return answer | verdict | {"remarks": verdict["remarks"] + answer["remarks"]}


def is_verdict_on(result: Result, response: Scored) -> bool:
    """A saved verdict is known by its values. One on a loud answer has either those or none."""
    if response.loud and response.row.mode == "rules":  # Such a row does not keep what was found.
        return bool(result["verdict"] == "failed")
    if result["values"] is None and response.loud:
        return True
    return bool(result["values"] == response.answer)
