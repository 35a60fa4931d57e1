"""Makes the README's picture: the first screen of a report, in headless Chromium."""

import argparse
import sys
import tempfile
from contextlib import closing
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
sys.path.insert(0, str(ROOT))

from src.commands.report import write_reports  # noqa: E402
from src.commands.saved import open_run  # noqa: E402
from src.records import REPORT  # noqa: E402
from tests.helpers.browser import Browser  # noqa: E402


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "runs", nargs="+", type=Path, help="a run's folder, or one for each model; only read"
    )
    parser.add_argument("--to", type=Path, default=ROOT / "docs" / "report.png")
    parser.add_argument("--limit", type=int, help="show only this many documents of each run")
    args = parser.parse_args()
    opened = [open_run(folder, limit=args.limit) for folder in args.runs]
    if len(opened) == 1:
        runs = {"": opened[0]}
    else:
        runs = {scored.run.manifest.model["name"]: scored for scored in opened}
    with tempfile.TemporaryDirectory() as scratch, closing(Browser()) as browser:
        write_reports(Path(scratch), runs)
        page = Path(scratch, REPORT)
        browser.open(page)
        height = round(browser.value("finding.getBoundingClientRect().bottom")) + 24
        browser.open(page, height=height, scale=1.5)
        browser.screenshot(args.to)
    print(f"Saved {args.to}")


if __name__ == "__main__":
    main()
