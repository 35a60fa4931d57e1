"""Time the report at size: a run's own rows, repeated under new ids, written and then opened."""

import argparse
import tempfile
import time
from contextlib import closing
from dataclasses import replace
from itertools import count, islice
from pathlib import Path
from statistics import median

from src.analysis.selection import score_run
from src.extraction.report import CurrentVerdicts
from src.records import Run, read_run
from src.report.page.pages import run_page
from tests.helpers.browser import Browser

VISITS = 5
# Milliseconds from `start` until the frame that follows `action` has been drawn.
UNTIL_DRAWN = """new Promise((done) => {{
    const start = {start};
    {action};
    requestAnimationFrame(() => setTimeout(() => done(performance.now() - start)));
}})"""
ACTIONS = {
    "filter": "document.querySelector('.figures a').click()",
    "first search": "search.value = '1'; search.dispatchEvent(new Event('input'))",
    "open a document": "document.querySelector('#listing tbody a').click()",
}


def repeated(run: Run, size: int) -> Run:
    """Each copy has a text of its own, so that no cache can flatter the result."""
    documents, rows, saved = {}, {}, sorted(run.rows, key=lambda row: row.id)
    for copy, row in islice(((copy, row) for copy in count() for row in saved), size):
        id, original = f"{row.id}-{copy}", run.documents[row.id]
        text = original.text + f"{copy:b}".replace("0", " ").replace("1", "\n")
        documents[id] = replace(original, id=id, text=text)
        rows.setdefault(row.mode, {})[id] = replace(row, id=id)
    return Run(run.manifest and replace(run.manifest, planned={}), run.task, documents, rows)


def visit(browser: Browser, page: Path) -> dict[str, float]:
    browser.open(page)
    times = {"open the page": browser.value(UNTIL_DRAWN.format(start=0, action=""))}
    metrics = {m["name"]: m["value"] for m in browser.call("Performance.getMetrics")["metrics"]}
    # Unlike the clock, this leaves out waiting for a busy machine.
    times["  of which the page's thread worked"] = metrics["TaskDuration"] * 1000
    for name, action in ACTIONS.items():
        times[name] = browser.value(UNTIL_DRAWN.format(start="performance.now()", action=action))
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", type=Path, help="a run's folder; it is only read")
    parser.add_argument("--rows", type=int, nargs="+", default=[400, 10_000])
    args = parser.parse_args()
    run = read_run(args.run)
    if not run.documents or not run.rows:
        parser.error(f"{args.run} must hold a run with documents and rows")
    with tempfile.TemporaryDirectory() as scratch, closing(Browser()) as browser:
        browser.call("Performance.enable", timeDomain="threadTicks")
        for size in args.rows:
            page, large = Path(scratch, "report.html"), repeated(run, size)
            started = time.process_time()
            scored = score_run(large)
            run_page(scored, CurrentVerdicts(scored.task)).save(page)
            took = time.process_time() - started
            print(
                f"{size:,} rows: {page.stat().st_size / 1e6:.1f} MB, written in {took:.2f} s of CPU"
            )
            visits = [visit(browser, page) for _ in range(VISITS)]
            for name in visits[0]:
                times = [each[name] for each in visits]
                print(f"  {name}: median {median(times):.0f} ms, slowest {max(times):.0f} ms")


if __name__ == "__main__":
    main()
