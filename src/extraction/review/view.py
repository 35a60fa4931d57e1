"""One document as the page's script reads it.

Values travel as their JSON spelling, since a browser would round a large integer.
"""

import hashlib
import json
from collections.abc import Iterator
from typing import Any

from ...evidence import REASONS, Reader
from .corrections import digest_of
from .draft import DRAWN, NO_ANSWER, UNDECIDED, Draft, may_be_nothing
from .offers import Offer, Offers
from .other_reading import OtherReadings
from .outline import MISSING, Keys, Part, path_of, value_at

_MOST_MARKED = 50
_WHY = REASONS | {
    NO_ANSWER: "The model gave no answer to go by.",
    UNDECIDED: "This is no part of the model's answer, and nobody has decided on it yet.",
    DRAWN: "This document was accepted, and drawn at random to test that. Check every value.",
}


class View:
    def __init__(self, reader: Reader, text: str, draft: Draft):
        self._reader, self.text, self.draft = reader, text, draft
        self.text_digest = digest_of(text)
        self._tokens: dict[Keys, str] = {}

    def token(self, path: str | None = None) -> str:
        """Changes with whatever a decision on this part, or on the whole document, rests on."""
        draft = self.draft
        if path is None:
            return self._digest(
                [draft.values, sorted(draft.decided), draft.finished, draft.dismissed]
            )
        if (slot := draft.part(path).slot) not in self._tokens:
            self._tokens[slot] = self._digest(spelled(value_at(draft.values, slot)))
        return self._tokens[slot]

    def _digest(self, value: object) -> str:
        return hashlib.sha256(json.dumps([self.text_digest, value]).encode()).hexdigest()[:16]

    def document(self) -> dict[str, Any]:
        draft, result = self.draft, self.draft.result
        shown = (p for p in draft.parts.values() if p.keys or p.kind == "list")
        status = "drawn" if draft.drawn else result["verdict"]
        if draft.is_cleared:
            status = "dismissed" if draft.dismissed else "checked"
        remarks = [] if draft.finished else [result.get("error"), draft.problems.get("")]
        return {
            "id": result["id"],
            "digest": self.text_digest,
            "token": self.token(),
            "status": status,
            "remarks": list(filter(None, remarks)),
            "parts": list(map(self._part, shown)),
        }

    def _part(self, part: Part) -> dict[str, Any]:
        draft, path = self.draft, part.path
        state = "passed" if part.is_question else "heading" if part.kind == "group" else "dormant"
        if path in draft.open:
            state = "open"
        elif path in draft.decided and part.is_question:
            state = "corrected" if part.changed else "confirmed"
        around = [path_of(part.keys[:n]) for n in range(len(part.keys), -1, -1)]
        lists = [each for each in around if draft.parts[each].kind == "list"]
        items = [around[around.index(each) - 1] for each in lists if each != path]
        is_list = part.kind == "list" and isinstance(part.value, list)
        key = part.keys[-1] if part.keys else "items"
        return {
            "path": path,
            "name": key if isinstance(key, str) else f"#{key + 1}",
            "depth": len(part.keys) - (draft.parts[""].kind != "list"),
            "kind": part.kind,
            "value": None if is_list or state == "heading" else spelled(part.value),
            "count": len(part.value) if is_list else None,
            "state": state,
            "list": next(iter(lists), None),
            "item": next(iter(items), None),
            "token": self.token(path),
        }

    def offers(self, path: str) -> tuple[Offers, bool]:
        """And whether they are for a new item: text that is chosen for a list is added to it."""
        part = self.draft.part(path)
        adds = part.kind == "list" and self.draft.next_item(path).kind == "value"
        return Offers(self._reader, self.text, self.draft.next_item(path) if adds else part), adds

    def focus(self, path: str, others: OtherReadings) -> dict[str, Any]:
        """What a person needs in order to decide on one part."""
        draft, part = self.draft, self.draft.part(path)
        (offers, adds), reason = self.offers(path), draft.open.get(path)
        check = draft.result["fields"].get(part.model_path, {})
        doubted = None if check.get("passed") else _place(check)
        rivals: list[Offer] = []
        if adds:
            items = part.value if isinstance(part.value, list) else []
            rivals = offers.rivals(doubted, (), items, self._near(part))
        elif part.kind == "value":
            differ = not check.get("passed") and part.model_path is not None
            read = others.at(draft.result["id"], part.model_path or "") if differ else ()
            rivals = offers.rivals(doubted, read, [part.value], self._near(part))
        own = self.places(part)[:_MOST_MARKED]
        marks = [*(("value", at) for at in own), *self._marks_within(part)]
        field = part.shape.field if part.shape else None
        return {
            "path": path,
            "description": field and (field.description or None),
            "reason": reason,
            "why": draft.problems.get(path)
            if reason == "breaks_schema"
            else _WHY.get(reason or ""),
            "was": spelled(part.model_value) if part.changed and part.kind == "value" else None,
            "typed": part.value if isinstance(part.value, str) else _typed(part, adds),
            "adds": adds,
            "confirmable": part.is_question
            and (may_be_nothing(part) if part.value is MISSING else path not in draft.problems),
            "nothing": _word_for_nothing(part),
            "rivals": list(map(offered, rivals)),
            "marks": [*marks, *([("doubt", doubted)] if doubted and reason else [])],
        }

    def overview(self) -> dict[str, Any]:
        """The last look at a document, with every value marked."""
        return {"path": None, "rivals": [], "marks": list(self._marks_within(self.draft.parts[""]))}

    def places(self, part: Part) -> list[list[int]]:
        """Where the text prints the part's value. The place that was relied on comes first."""
        printed = Offers(self._reader, self.text, part).places(part.value)
        known = self._known_place(part)
        relied_on = [known] if known and (known in printed or not self._is_doubted(part)) else []
        return relied_on + [place for place in printed if place != known]

    def _marks_within(self, outer: Part) -> Iterator[tuple[str, list[int]]]:
        """Doubted values too: a line that is left unmarked would look like a missing item."""
        for part in self.draft.parts.values():
            if part.keys[: len(outer.keys)] == outer.keys and part is not outer:
                places = self.places(part) if self._is_doubted(part) else [self._known_place(part)]
                yield from (("value", place) for place in places[:1] if place)

    def _known_place(self, part: Part) -> list[int] | None:
        if part.kind != "value":
            return None
        if part.path in self.draft.decided:
            return self.draft.decided[part.path]
        return (
            None if part.changed else _place(self.draft.result["fields"].get(part.model_path, {}))
        )

    def _near(self, part: Part) -> int:
        """Where the text has the rest of this part's item, or else the items before it."""
        near = 0
        for other in self.draft.parts.values() if part.slot != part.keys else ():
            same_item = len(part.keys) > len(part.slot) + 1 and other.keys[:-1] == part.keys[:-1]
            earlier = (
                other.slot == part.slot
                and other.keys[len(part.slot) :][:1] < part.keys[len(part.slot) :][:1]
            )
            if (same_item or earlier) and (place := self._known_place(other)):
                near = place[1]
        return near

    def _is_doubted(self, part: Part) -> bool:
        """The evidence of a doubted value may be a rival's place."""
        return self.draft.open.get(part.path, DRAWN) != DRAWN


def offered(offer: Offer) -> dict[str, Any]:
    return offer._asdict() | {"value": spelled(offer.value)}


def spelled(value: Any) -> str | None:
    return None if value is MISSING else json.dumps(value, ensure_ascii=False)


def _word_for_nothing(part: Part) -> str | None:
    if not may_be_nothing(part):
        return None
    if part.shape and part.shape.field.nullable:
        return "Null"
    return "Empty it" if part.kind == "list" else "Leave out"


def _typed(part: Part, adds: bool) -> str:
    return "" if adds or part.value is None else spelled(part.value) or ""


def _place(check: dict[str, Any]) -> list[int] | None:
    evidence = check.get("evidence")
    return [evidence["start"], evidence["end"]] if evidence else None
