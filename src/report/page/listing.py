"""The page's data: each document with its answers, and the filters that it falls under."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from ...analysis.explanation import Explained, Result
from ...analysis.kinds import KINDS
from ...analysis.scoring import LOUD
from ...analysis.tokens import CHOOSERS
from ...plumbing.disk_dict import DiskDict
from ...records import Document
from ...schema.fields import FieldIndex, fields_of
from ...tasks.task import Task
from ..document import AnswerView, Viewer
from ..figures import ONLY_FORM
from .filters import Filters

PAGE_FORMAT = 3
RESULT = "Result"  # The column of stored results. No mode's name has a capital.
_encoded = json.JSONEncoder(allow_nan=False, separators=(",", ":"), check_circular=False).encode


class Listing:
    def __init__(self, task: Task, columns: Sequence[str], facts: Mapping[str, Any]):
        """The script is given the `facts` as they are."""
        self.columns, self._facts = columns, facts
        self.filters = Filters()
        self.rule_versions: set[int] = set()  # Of the stored results.
        self._viewer, self._schema_fields = Viewer(task), FieldIndex(fields_of(task.schema))
        self._documents = DiskDict(bytes.decode)  # So memory does not grow with their texts.

    def __len__(self) -> int:
        return len(self._documents)

    def __contains__(self, id: str) -> bool:
        return id in self._documents

    def add(
        self,
        id: str,
        document: Document | None,
        answers: Mapping[str, Explained],
        result: Result | None = None,
    ) -> None:
        """One document with its answers by mode, and the result that is stored for it."""
        views = {}
        for mode, answer in answers.items():
            for key, label, menu in self._states(answer):
                self._file(f"{mode}.{key}", f"{mode}: {label}", menu)
            views[mode] = self._viewer.answer(replace(answer, result=None) if result else answer)
        if result:
            self._file_result(result)
            views[RESULT] = self._viewer.result(result)
            answer_now = answers.get(result["mode"])
            if answer_now and not answer_now.result:
                views[RESULT].remarks.append("The run's answer has changed since this verdict.")
        text, family = (document.text, document.family) if document else (None, None)
        if family is not None:
            self._file(f"family.{family}", family, "Family")
        columns = [_to_json(views[name]) if name in views else None for name in self.columns]
        listed = {"id": id, "text": text, "family": family, "answers": columns}
        self._documents.put(id, _encoded(listed).encode())

    def json_text(self) -> Iterator[str]:
        """The page's data, in pieces."""
        rest = {"format": PAGE_FORMAT, "columns": self.columns, "filters": self.filters.to_json()}
        yield '{"documents":['
        for number, document in enumerate(self._documents.values()):
            yield f",\n{document}" if number else document
        yield "]," + _encoded({**rest, **self._facts}).removeprefix("{")

    def _file(self, key: str, label: str, menu: str | None = None) -> None:
        """Put the document that is about to be added under a filter."""
        self.filters.add(key, label, len(self), menu)

    def _file_result(self, result: Result) -> None:
        self.rule_versions.add(result["rule_version"])
        self._file(f"verdict.{result['verdict']}", f"verdict: {result['verdict']}", "Verdict")
        for path, check in result["fields"].items():
            if not check["passed"]:
                field, reason = self._pooled(path), check["reason"]
                self._file(f"doubt.{field}.{reason}", f"{field}: {reason}", "Doubt")

    def _states(self, answer: Explained) -> Iterator[tuple[str, str, str | None]]:
        """The key, the label and the menu of each filter that an answer falls under."""
        response = answer.response
        if response.parseable:
            yield "readable", "readable", None
        yield ("valid", "valid", None) if response.valid else ("invalid", "not valid", None)
        if response.outcome:
            yield response.outcome, response.outcome, "Outcome"
        if response.exact is not None:
            yield "labelled", "has a label", None
        if response.exact is False:
            yield "inexact", "not correct", "Outcome"
        if response.loud:
            yield f"loud_reasons.{response.loud}", LOUD[response.loud], "Cause"
        if answer.only_form:
            yield "only_form", ONLY_FORM, "Cause"
        for kind in answer.kinds.values():
            yield f"kinds.{kind}", KINDS[kind], "Cause"
        for choice in answer.chosen.values():
            yield f"chosen_by.{choice.by}", CHOOSERS[choice.by], None
        for field in response.wrong:
            path = self._pooled(field.path)
            yield f"wrong.{path}", f"{path} is wrong", "Field"
        if answer.result and answer.result["verdict"] == "accept":
            yield "accepted", "accepted", None
        elif answer.result:
            yield "held", "held back", None

    def _pooled(self, path: str) -> str:
        """The items of a list count together, as `items.*.price`."""
        field = self._schema_fields.at(path)
        return field.path if field else path


def _to_json(view: AnswerView) -> dict[str, Any]:
    fields = [
        {key: part for key, part in vars(field).items() if part is not None}
        for field in view.fields
    ]
    return vars(view) | {
        "fields": fields,
        "checks": [str(check) for check in view.checks if check.passed is not None],
        # Tokens are most of a page's weight, and most have no rival to name.
        "tokens": [token[:2] if token.top is None else token for token in view.tokens],
    }
