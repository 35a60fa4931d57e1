"""The two kinds of mode that the loop can be handed: settings, or code that makes a row."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from ..records import Document
from ..tasks.modes import Mode
from ..tasks.task import Task

if TYPE_CHECKING:  # A command that only reads a run has no use for the engine.
    from ..engine.server import Server

# Fills in the parts of a document's row, so that a CallError keeps what had come by then.
# The document that it is given has no label.
FillRow = Callable[[Document, dict[str, Any]], None]


@dataclass(frozen=True)
class CodeMode:
    """A mode that code carries out. It builds its own prompts, and primes the cache itself."""

    name: str
    digest: str  # Of the code's version and its inputs. Rows made under another are outdated.
    # Called before the first document, with the server and whether a prefix can be pinned there.
    start: Callable[[Task, "Server | None", bool], FillRow]
    calls_model: bool = True
    # Tries the server before any file is touched. It returns why the mode cannot be run, or None.
    probe: Callable[[Task, "Server"], str | None] = lambda _task, _server: None

    @property
    def settings(self) -> dict[str, Any]:
        return {"by_code": True, "digest": self.digest}


AnyMode = Mode | CodeMode


def calls_model(mode: AnyMode) -> bool:
    return isinstance(mode, Mode) or mode.calls_model
