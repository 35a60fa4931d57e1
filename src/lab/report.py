"""The report of the recorded tickets, for a learner who has typed no command."""

import tempfile
from functools import cache
from pathlib import Path

from ..analysis.selection import score_run
from ..plumbing.paths import RECORDED
from ..records import REPORT, read_run
from ..report.page.markup import Content, el
from ..report.page.pages import run_page
from ..web import PageRequest, PageResponse

_MODES = ("free", "constrained")
_POLICY = "frame-ancestors 'none'"  # The page carries its own, which allows only its own script.


@cache
def _html() -> str:
    folder = RECORDED / "tickets"
    scored = score_run(read_run(folder), modes=_MODES, folder=folder)
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, REPORT)
        run_page(scored).save(path)
        return path.read_text(encoding="utf-8")


def page(_: PageRequest) -> PageResponse:
    return PageResponse(_html(), policy=_POLICY)


def widget() -> Content:
    link = el("a", "Open this run's report", href="report")
    rest = ", and click any figure to see the tickets behind it. Your browser's Back returns here."
    return el("p", "The replay also wrote a ", el("strong", "report"), ". ", link, rest)
