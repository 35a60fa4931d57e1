"""What the review page's server answers. Every reply to the page says all that it should show."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from ...documents.corrections_log import DocumentDecisions
from ...plumbing.errors import InputError
from ...plumbing.parsing import parse_json
from ...web import PageRequest, Route, asset
from .outline import MISSING, is_within
from .session import ReviewSession
from .view import View, offered

_ASSETS = Path(__file__).with_name("assets")
_REPORT = _ASSETS.parents[2] / "report" / "page" / "assets"
_STYLES = (_REPORT / "base.css", _ASSETS / "review.css")
_SCRIPTS = (_REPORT / "dom.js", *(_ASSETS / name for name in ("text.js", "fields.js", "review.js")))
_CONFLICT = (
    "This document has changed in another tab or by a rerun, so that was not saved. Here it is now."
)

_OF_A_DOCUMENT = ("finish", "dismiss", "reopen", "undo")  # Any other action is of one part.

Reply = dict[str, Any]


def routes(session: ReviewSession) -> dict[str, Route]:
    def in_turn(
        answer: Callable[[ReviewSession, PageRequest], Reply], request: PageRequest
    ) -> Reply:
        with session.current():
            return answer(session, request)

    answers = {"show": _show, "list": _list, "summary": _summary, "read": _read, "decide": _decide}
    return {
        "GET /": asset(_ASSETS / "page.html"),
        "GET /review.css": asset(*_STYLES),
        "GET /review.js": asset(*_SCRIPTS),
        **{f"POST /{name}": partial(in_turn, answer) for name, answer in answers.items()},
    }


def _summary(session: ReviewSession, request: PageRequest) -> Reply:
    return {"summary": session.summary()}


def _list(session: ReviewSession, request: PageRequest) -> Reply:
    progress, most = session.progress(), max(1, request.get("most", int))
    found = session.queue.listing(request.get("wanted", str), most + 1)
    return {"listing": {"documents": found[:most], "more": len(found) > most}, "progress": progress}


def _show(session: ReviewSession, request: PageRequest) -> Reply:
    """The document `id`, the one a `step` from it, or the next that waits `after` one."""
    queue, id = session.queue, request.get("id", str, "")
    step = request.get("step", int, 0)
    if step:
        at = queue.positions.get(id, -1 if step > 0 else len(queue.order)) + step
        if at >= len(queue.order) or not queue.order:
            return _summary(session, request)
        id = queue.order[max(at, 0)]
    if not id:
        return _next(session, request, request.get("after", str, ""))
    return _shown(session, request, session.view(id), request.values.get("path", MISSING))


def _read(session: ReviewSession, request: PageRequest) -> Reply:
    """What typed or selected text would give. Nothing is saved."""
    offers, _ = session.view(request.get("id", str)).offers(request.get("path", str))
    try:
        if "typed" in request.values:
            read = offers.typed(request.get("typed", str))
        else:
            read = offers.selected(request.get("start", int), request.get("end", int))
    except InputError as error:
        return {"offers": [], "refusal": str(error)}
    return {"offers": list(map(offered, read))}


def _decide(session: ReviewSession, request: PageRequest) -> Reply:
    id, action = request.get("id", str), request.get("action", str)
    path = None if action in _OF_A_DOCUMENT else request.get("path", str)
    with session.corrections.held():
        before = session.view(id)
        gone = path is not None and path not in before.draft.parts
        if gone or before.token(path) != request.get("token", str):
            return _shown(session, request, before, path) | {"conflict": _CONFLICT}
        if action == "undo":
            session.corrections.undo(id, before.text, before.draft.outline)
        else:
            session.corrections.add(id, before.text, _decision(before, action, path or "", request))
    view = session.view(id)
    session.after_decision()
    if action in ("finish", "dismiss"):
        return _next(session, request, id) | {"token": view.token()}
    if path is None:
        path = request.values.get("path", MISSING)
    elif action in ("add", "insert"):
        # The new item if it is still to be filled in, or else the list, which may take another.
        item = before.draft.next_item(path).path if action == "add" else path
        path = next((each for each in view.draft.open if is_within(each, item)), path)
    else:
        path = _next_open(view, path, onward=action != "remove")
    # A decision on one field stands although another has changed, but the person must be told.
    is_news = before.token() != request.get("seen", str, before.token())
    return _shown(session, request, view, path) | {"token": view.token(), "news": is_news}


def _next(session: ReviewSession, request: PageRequest, after: str) -> Reply:
    id = session.queue.next_waiting(after)
    return (
        _summary(session, request)
        if id is None
        else _shown(session, request, session.view(id), MISSING)
    )


def _shown(session: ReviewSession, request: PageRequest, view: View, path: object) -> Reply:
    """A `path` of None is the last look at the whole document. One that it lacks is passed over."""
    document, progress = view.document(), session.progress()
    if view.draft.dismissed:
        path = None
    elif not (path is None or (isinstance(path, str) and path in view.draft.parts)):
        path = next(iter(view.draft.open), None)
    document["position"] = session.queue.positions.get(document["id"])
    if request.get("digest", str, "") != view.text_digest:
        document["text"] = view.text
    focus = view.overview() if path is None else view.focus(str(path), session.other_readings())
    return {"document": document, "focus": focus, "progress": progress}


def _decision(view: View, action: str, path: str, request: PageRequest) -> DocumentDecisions:
    draft, given = view.draft, request.values
    value = parse_json(request.get("value", str), "the value") if "value" in given else MISSING
    place = None
    match given.get("place"):
        case [int(start), int(end)] if 0 <= start < end <= len(view.text):
            place = [start, end]
    if draft.dismissed != (action == "reopen"):
        raise InputError(
            "this document is dismissed: reopen it first"
            if draft.dismissed
            else "it is not dismissed"
        )
    match action:
        case "confirm":
            return draft.confirm(path, view.first_place(path))
        case "set" if value is not MISSING:
            return draft.set(path, value, place)
        case "null":
            return draft.clear(path)
        case "add":
            return draft.add(path, value, place)
        case "insert":
            return draft.insert(path)
        case "reopen":
            return draft.reopen()
        case "remove":
            return draft.remove(path)
        case "finish":
            return draft.finish({each: view.first_place(each) for each in draft.open})
        case "dismiss":
            return draft.dismiss()
    raise InputError(f"there is no decision {action!r}, or it needs a value")


def _next_open(view: View, path: str, *, onward: bool) -> str | None:
    """The first open part from `path` on, and then from the top."""
    paths = list(view.draft.parts)
    start = 0
    if path in paths:
        start = paths.index(path) + 1 if onward else paths.index(path)
    return next((each for each in paths[start:] + paths[:start] if each in view.draft.open), None)
