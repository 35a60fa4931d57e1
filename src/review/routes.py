"""What the review page's server answers. Every reply to the page says all that it should show."""

from pathlib import Path
from typing import Any

from ..plumbing.errors import InputError
from ..plumbing.parsing import parse_json
from ..web import Request, Route, asset
from .corrections import Correction
from .desk import Desk
from .outline import MISSING, is_within
from .view import View, offered

_ASSETS = Path(__file__).with_name("assets")
_REPORT = _ASSETS.parents[1] / "report" / "page" / "assets"
_LAB = _ASSETS.parents[1] / "lab" / "assets"
_SCRIPTS = ("text.js", "fields.js", "review.js")

Reply = dict[str, Any]


class Review:
    def __init__(self, desk: Desk):
        self._desk = desk

    def routes(self) -> dict[str, Route]:
        return {
            "GET /": asset(_ASSETS / "page.html"),
            "GET /review.css": asset(
                _REPORT / "base.css", _LAB / "lab.css", _ASSETS / "review.css"
            ),
            "GET /review.js": asset(_REPORT / "dom.js", *(_ASSETS / name for name in _SCRIPTS)),
            "POST /show": self._show,
            "POST /summary": self._summary,
            "POST /read": self._read,
            "POST /decide": self._decide,
        }

    def _summary(self, _: Request) -> Reply:
        with self._desk.current():
            return {"summary": self._desk.summary()}

    def _show(self, request: Request) -> Reply:
        """The document `id`, the one a `step` from it, or the next that waits `after` one."""
        with self._desk.current():
            queue, id = self._desk.queue, request.get("id", str, "")
            if step := request.get("step", int, 0):
                at = queue.positions.get(id, -1 if step > 0 else len(queue.order)) + step
                if at >= len(queue.order) or not queue.order:
                    return {"summary": self._desk.summary()}
                id = queue.order[max(at, 0)]
            if not id:
                return self._next(request, request.get("after", str, ""))
            view = self._desk.view(id)
            return self._shown(request, view, request.values.get("path", _next_open(view)))

    def _read(self, request: Request) -> Reply:
        """What typed or selected text would give. Nothing is saved."""
        with self._desk.current():
            view = self._desk.view(request.get("id", str))
            offers, _ = view.offers(request.get("path", str))
            try:
                if "typed" in request.values:
                    read = offers.typed(request.get("typed", str))
                else:
                    read = offers.selected(request.get("start", int), request.get("end", int))
            except InputError as error:
                return {"offers": [], "refusal": str(error)}
            return {"offers": list(map(offered, read))}

    def _decide(self, request: Request) -> Reply:
        id, action = request.get("id", str), request.get("action", str)
        path = None if action in ("finish", "dismiss", "undo") else request.get("path", str)
        with self._desk.current(), self._desk.corrections.held():
            view, log = self._desk.view(id), self._desk.corrections
            gone = path is not None and path not in view.draft.parts
            if gone or view.token(path) != request.get("token", str):
                why = (
                    "This document has changed in another tab or by a rerun, so that was not saved."
                )
                return self._shown(request, view, path) | {"conflict": f"{why} Here it is now."}
            if action == "undo":
                log.undo(id, view.text)
            else:
                log.add(id, view.text, _decision(view, action, path or "", request))
            before, view = view, self._desk.view(id)
            if action in ("finish", "dismiss"):
                reply = self._next(request, id)
            elif action == "undo":
                reply = self._shown(request, view, request.values.get("path", _next_open(view)))
            elif action == "add":
                reply = self._shown(request, view, _after_adding(before, view, path or ""))
            else:
                reply = self._shown(
                    request, view, _next_open(view, path, onward=action != "remove")
                )
            return reply | {"token": view.token()}

    def _next(self, request: Request, after: str) -> Reply:
        if (id := next(self._desk.queue.waiting(after), None)) is None:
            return {"summary": self._desk.summary()}
        view = self._desk.view(id)
        return self._shown(request, view, _next_open(view))

    def _shown(self, request: Request, view: View, path: object) -> Reply:
        """A `path` of None is the last look at the whole document."""
        desk, document = self._desk, view.document()
        if not (path is None or (isinstance(path, str) and path in view.draft.parts)):
            path = _next_open(view)
        document["position"] = desk.queue.positions.get(document["id"])
        if request.get("digest", str, "") != view.text_digest:
            document["text"] = view.text
        focus = view.overview() if path is None else view.focus(str(path), desk.others)
        return {"document": document, "focus": focus, "progress": desk.progress()}


def _decision(view: View, action: str, path: str, request: Request) -> Correction:
    draft, given = view.draft, request.values
    value = parse_json(request.get("value", str), "the value") if "value" in given else MISSING
    place = None
    match given.get("place"):
        case [int(start), int(end)] if 0 <= start < end <= len(view.text):
            place = [start, end]
    match action:
        case "confirm":
            return draft.confirm(path, next(iter(view.places(draft.part(path))), None))
        case "set" if value is not MISSING:
            return draft.set(path, value, place)
        case "null":
            return draft.clear(path)
        case "add":
            return draft.add(path, value, place)
        case "remove":
            return draft.remove(path)
        case "finish":
            return draft.finish()
        case "dismiss":
            return draft.dismiss()
    raise InputError(f"there is no decision {action!r}, or it needs a value")


def _next_open(view: View, path: str | None = None, *, onward: bool = True) -> str | None:
    """The first open part from `path` on, and then from the top."""
    paths = list(view.draft.parts)
    start = paths.index(path) + onward if path in paths else 0
    return next((each for each in paths[start:] + paths[:start] if each in view.draft.open), None)


def _after_adding(before: View, after: View, path: str) -> str:
    """The new item if it is still to be filled in, or else the list, which may take another."""
    item = before.draft.next_item(path).path
    return next((each for each in after.draft.open if is_within(each, item)), path)
