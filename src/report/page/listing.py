"""The documents of a page, each with its answers, and the filters that they fall under."""

import json
import tempfile
import weakref
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from ...analysis.kinds import KINDS, Kinds
from ...analysis.scoring import LOUD, Scored
from ...analysis.selection import ScoredRun
from ...analysis.tokens import CHOOSERS, choices
from ...evidence import REASONS, RULE_VERSION, reader_for
from ...records import Document, Row
from ...schema.fields import FieldIndex, fields_of
from ...tasks.task import Task
from ..figures import TIMES, Entry
from .answers import Answer, answered, claimed, is_verdict_on, queued
from .fields import Result, fields_shown
from .filters import Filters

PAGE_FORMAT = 2
_spelled = json.JSONEncoder(allow_nan=False, separators=(",", ":"), check_circular=False).encode
# With no schema a value can still be found in its text, but not its rivals.
_ANY_TASK = Task("any", {"type": "object"}, "")


class Listing:
    def __init__(self, task: Task, columns: Sequence[str], orders: Sequence[str]):
        """The first of the `orders` is the page's own. A queue's first column has the verdicts."""
        self.columns, self._orders, self.queue = columns, orders, orders[0] == "doubt"
        self.filters, self.size = Filters(), 0
        self.rule_versions: Counter[int] = Counter()
        self._reader, self._schema_fields = reader_for(task), FieldIndex(fields_of(task.schema))
        # The documents wait in a file, so memory does not grow with their texts.
        self._documents = tempfile.TemporaryFile("w+")  # noqa: SIM115
        weakref.finalize(self, self._documents.close)

    def json_text(self) -> Iterator[str]:
        """The page's data, in pieces."""
        rest = {
            "format": PAGE_FORMAT,
            "queue": self.queue,
            "columns": self.columns,
            "orders": self._orders,
            "filters": self.filters.to_json(),
            "reasons": REASONS,
        }
        yield '{"documents":['
        self._documents.seek(0)
        yield from self._documents
        yield f"],{_spelled(rest)[1:]}"

    def _add(self, id: str, document: Document | None, answers: Mapping[str, Answer]) -> None:
        text, family = (document.text, document.family) if document else (None, None)
        if family is not None:
            self._file(f"family.{family}", f"family {family}")
        listed = {"id": id, "text": text, "family": family}
        self._documents.write(",\n" * bool(self.size))
        self._documents.write(_spelled(listed | {"answers": [*map(answers.get, self.columns)]}))
        self.size += 1

    def _file(self, key: str, label: str) -> None:
        """Put the document that is about to be added under a filter."""
        self.filters.add(key, label, self.size)

    def _file_verdict(self, result: Result) -> None:
        self._file(f"verdict.{result['verdict']}", f"verdict {result['verdict']}")
        for path, check in result["fields"].items():
            if not check["passed"]:
                field, reason = self._pooled(path), check["reason"]
                self._file(f"doubt.{field}.{reason}", f"{field}: {reason}")
        if result.get("doubts"):
            self._file("doubt", "held back by the calibrated rule")

    def _pooled(self, path: str) -> str:
        """The items of a list count together, as `items.*.price`."""
        field = self._schema_fields.at(path)
        return field.path if field else path


class QueueListing(Listing):
    """Verdicts with no run behind them."""

    def __init__(self, task: Task | None, column: str, judged: Iterable[tuple[Document, Result]]):
        super().__init__(task or _ANY_TASK, [column], ["doubt", "corpus"])
        for document, result in judged:
            self._file_verdict(result)
            self.rule_versions[result.get("rule_version", RULE_VERSION)] += 1
            self._add(document.id, document, {column: claimed(self._reader, document.text, result)})


class RunListing(Listing):
    """It is a queue if it shows the mode that the `extracted` verdicts are on."""

    def __init__(self, scored: ScoredRun, entries: Iterable[Entry], extracted: Iterable[Result]):
        self._extracted = {result["id"]: result for result in extracted}
        named = [result.get("mode") for result in self._extracted.values()]
        self._queue_mode = next((mode for mode in scored.modes if mode in named), None)
        columns = sorted(scored.modes, key=lambda mode: mode != self._queue_mode)
        orders = ["doubt"] * bool(self._queue_mode) + ["corpus", "slow"]
        super().__init__(scored.task, columns, orders)
        self._scored, self._kinds = scored, Kinds(scored.task)
        self._entries = {entry["mode"]: entry for entry in entries}
        by_id: defaultdict[str, dict[str, Scored]] = defaultdict(dict)
        for mode, responses in scored.modes.items():
            for response in responses:
                by_id[response.row.id][mode] = response
        # A document at a time, so that judging and marking all its answers read its text once.
        for id in filter(by_id.__contains__, scored.run.documents or by_id):
            free = by_id[id]["free"].row if "free" in by_id[id] else None
            answers = {mode: self._answer(each, free) for mode, each in by_id[id].items()}
            self._add(id, scored.run.documents.get(id), answers)

    def _answer(self, response: Scored, free: Row | None) -> Answer:
        task, row, in_queue = self._scored.task, response.row, response.row.mode == self._queue_mode
        text = response.document.text if response.document else None
        kept = None if text is None else self._scored.verdicts.on(text, row)
        result = self._extracted.get(row.id) if in_queue else kept
        kinds, chosen = self._kinds.of(response), choices(task, response, free)
        named = [*self._states(response)]
        named += [(f"kind.{kind}", KINDS[kind]) for kind in kinds.values()]
        named += [(f"chosen.{choice.by}", CHOOSERS[choice.by]) for choice in chosen.values()]
        if result and kept:
            self.rule_versions[result["rule_version"]] += 1
            # The figures are those of `evaluate`, whatever has been done to extracted.jsonl.
            named.append(
                ("accepted",) * 2 if kept["verdict"] == "accept" else ("held", "held back")
            )
        for key, label in named:
            self._file(f"{row.mode}.{key}", f"{row.mode}: {label}")
        if in_queue and result:
            self._file_verdict(result)
            if not is_verdict_on(result, response):
                stale = "The run's answer has changed since: run extract again."
                return claimed(self._reader, text, result, stale)
        fields = fields_shown(self._reader, text, response.answer, result)
        answer = answered(task, response, result, fields, kinds, chosen)
        return answer | queued(result, *answer["remarks"]) if in_queue else answer

    def _states(self, response: Scored) -> Iterator[tuple[str, str]]:
        yield ("readable",) * 2 if response.parseable else ("unreadable", "not readable")
        yield ("valid",) * 2 if response.valid else ("invalid", "not valid")
        yield (response.outcome,) * 2 if response.outcome else ("unscored", "valid, with no label")
        if response.exact is not None:
            yield "labelled", "has a label"
        if response.exact is False:
            yield "inexact", "not correct"
        if response.loud:
            yield f"loud.{response.loud}", LOUD[response.loud]
        for time in TIMES if response.row.latency_ms is not None else ():
            if response.row.latency_ms >= self._entries[response.row.mode][f"{time}_latency_ms"]:
                yield f"slow.{time}", f"latency at or above its {time}"
        for field in (*response.fields, *response.extra):
            path = self._pooled(field.path)
            yield f"has.{path}", f"has a label for {path}"
            if not field.correct:
                yield f"wrong.{path}", f"{path} is wrong"
