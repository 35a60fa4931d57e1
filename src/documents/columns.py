"""Which column of a table holds what, and a row's cells as one JSON row."""

import dataclasses
import re
from typing import Any

from ..plumbing.errors import InputError
from ..plumbing.parsing import closest, letters, shown
from ..schema.fields import ANY_ITEM, Field, children, whole
from ..tasks.task import Task
from .cell_formats import StruckCell, UnusableCell
from .cells import CellReader, truth_of
from .html_text import struck
from .rows import OWN_KEYS

_ABSENT = object()


@dataclasses.dataclass
class _Slot:
    """A value of the label: one column, or put together from the slots inside it."""

    field: Field
    column: int | None = None
    inside: dict[str, "_Slot"] = dataclasses.field(default_factory=dict)

    def is_blank(self, cells: list[str]) -> bool:
        if self.column is not None:
            return not cells[self.column]
        return all(slot.is_blank(cells) for slot in self.inside.values())

    def sort(self) -> None:
        """Put keys in the schema's order and items in theirs, whatever the columns' order."""
        rank = {child.keys[-1]: n for n, child in enumerate(children(self.field))}
        keys = sorted(self.inside, key=lambda key: rank[key] if key in rank else int(key))
        self.inside = {key: self.inside[key] for key in keys}
        for slot in self.inside.values():
            slot.sort()


class Columns:
    """A header, matched to a task. `label_key` is one of LABEL_KEYS.

    Under `text,buyer.city`, the cells a and Lyon give
    {"text": "a", "expected": {"buyer": {"city": "Lyon"}}}.
    """

    def __init__(self, header: list[str], task: Task, label_key: str, prefixed: bool = False):
        self._header, self._label_key = header, label_key
        self._reader = CellReader(task.locale)
        self._own: dict[str, int] = {}
        self._labels: set[int] = set()
        self._unused: dict[str, str] = {}  # Other columns, by their letters.
        self._top = _Slot(whole(task.schema))
        self._inner: dict[tuple[str, ...], tuple[dict[str, Field], dict[str, Field]]] = {}
        names = [re.sub(r"\[([0-9]+)\]", r".\1", name).split(".") for name in header]
        # If any column is `expected.total`, then one named `total` or `id` is not a label.
        self._prefixed = prefixed or any(
            letters(first) == label_key and (rest or not self._child(self._top.field, [first]))
            for first, *rest in names
        )
        own_keys = (*OWN_KEYS, "raw") if label_key == "values" else OWN_KEYS
        for column, steps in enumerate(names):
            name = letters(header[column])
            if self._prefixed:
                claimed = letters(steps[0]) == label_key and self._claim(steps[1:], column)
            else:
                claimed = name != "text" and self._claim(steps, column)
            if claimed:
                self._labels.add(column)
                continue
            if name not in own_keys:
                self._unused[name.removeprefix(label_key)] = header[column]
            elif self._own.setdefault(name, column) != column:
                raise InputError(f"there are two `{name}` columns")
        self._top.sort()
        self.has_labels = bool(self._labels)
        if "raw" in self._own and self._labels and not self._prefixed:
            raise InputError(
                f"beside `raw`, the column `{header[min(self._labels)]}` could be a claim or a "
                "label: write `values.` or `expected.` before each such name"
            )

    def uses(self, column: int) -> bool:
        return column in self._labels or column in self._own.values()

    def check_complete(self) -> None:
        """A missing column is not an empty cell: it would give every row a false label."""
        pending = [self._top] if self._top.column is None else []
        while pending:
            slot = pending.pop()
            for child in children(slot.field):
                if child.keys[-1] not in (*slot.inside, ANY_ITEM):
                    self._check_missing(child)
            pending += [each for each in slot.inside.values() if each.inside]

    def _check_missing(self, field: Field) -> None:
        name = f"{self._label_key}.{field.path}" if self._prefixed else field.path
        if close := closest(letters(field.path), self._unused, 0.85):
            raise InputError(f"no field is named `{self._unused[close]}`; did you mean `{name}`?")
        if field.required and self._top.inside:
            fix = (
                f"write `{self._label_key}.` before each label's name"
                if name == "text"
                else "add it"
            )
            raise InputError(
                f"there are labels for {', '.join(self._top.inside)} but no column `{name}`: "
                f"{fix}, or rename those columns if they are not labels"
            )

    def row(self, cells: list[str]) -> dict[str, Any]:
        row: dict[str, Any] = {
            key: str(self._usable(cells, at)) for key, at in self._own.items() if cells[at]
        }
        if "text" not in row:
            raise InputError(
                "its `text` cell is empty: fill it, or delete a row of totals or notes"
            )
        if isinstance(cells[self._own["text"]], StruckCell):
            row["text"] = struck(row["text"])
        if "raw" in self._own:
            row.setdefault("raw", "")
        truth = truth_of(row.get("negative", ""))
        if truth is not None:
            row["negative"] = truth
        top = self._top
        if top.inside or not top.is_blank(cells):
            row[self._label_key] = self._value(top, cells)
        return row

    def _usable(self, cells: list[str], column: int) -> str:
        cell = cells[column]
        if isinstance(cell, UnusableCell):
            cause = cell.cause
        elif isinstance(cell, StruckCell) and column in self._labels:
            cause = "is struck out: correct it, or empty the cell"
        else:
            return cell
        raise InputError(f"column {shown(self._header[column])}: {shown(cell)} {cause}")

    def _claim(self, steps: list[str], column: int) -> bool:
        """Give `column` to the field that `steps` name, if there is one."""
        route, current = [], self._top.field
        while steps:
            found = self._child(current, steps)
            if not found:
                return False
            key, current, steps = found
            route.append((key, current))
        slots = [self._top]
        for key, inner in route:
            slots.append(slots[-1].inside.setdefault(key, _Slot(inner)))
        if slots[-1].inside or any(slot.column is not None for slot in slots):
            raise InputError(f"the column `{self._header[column]}` repeats another")
        slots[-1].column = column
        return True

    def _value(self, slot: _Slot, cells: list[str]) -> Any:
        if slot is not self._top and slot.is_blank(cells):
            if slot.field.nullable:
                return None
            if not slot.field.required:
                return _ABSENT
            if not slot.inside:
                return [] if "array" in slot.field.types else None
        if slot.column is not None:
            cell = self._usable(cells, slot.column)
            try:
                return self._reader.value(cell, slot.field)
            except InputError as error:
                raise InputError(f"column {shown(self._header[slot.column])}: {error}") from None
        is_tuple = "prefixItems" in slot.field.schema
        if is_tuple or any(each.field.keys[-1] == ANY_ITEM for each in slot.inside.values()):
            # A tuple's required member keeps its place when its cell is empty.
            return [
                self._value(item, cells)
                for item in slot.inside.values()
                if not item.is_blank(cells)
                or (item.field.keys[-1] != ANY_ITEM and item.field.required)
            ]
        values = ((key, self._value(inner, cells)) for key, inner in slot.inside.items())
        return {key: value for key, value in values if value is not _ABSENT}

    def _child(self, parent: Field, steps: list[str]) -> tuple[str, Field, list[str]] | None:
        """The key and field that `steps` begin with, and the steps left. An exact name wins."""
        if parent.keys not in self._inner:
            exact = {child.keys[-1]: child for child in reversed(children(parent))}
            self._inner[parent.keys] = exact, {letters(key): each for key, each in exact.items()}
        exact, loose = self._inner[parent.keys]
        if ANY_ITEM in exact and re.fullmatch("[0-9]{1,6}", steps[0]):
            position = str(int(steps[0]))
            return position, exact.get(position, exact[ANY_ITEM]), steps[1:]
        for spelling, known in ((str, exact), (letters, loose)):
            # A name may hold dots of its own, as `Invoice No.` does.
            for count in range(len(steps), 0, -1):
                name = spelling(".".join(steps[:count]))
                if name and name in known:
                    return known[name].keys[-1], known[name], steps[count:]
        return None
