"""Make the README's picture: the first screen of a run's report, in headless Chromium."""

import argparse
import sys
import tempfile
from contextlib import closing
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
sys.path.insert(0, str(ROOT))

from src.commands.saved import open_run  # noqa: E402
from src.report.page.pages import run_page  # noqa: E402
from tests.helpers.browser import Browser  # noqa: E402


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", type=Path, help="a run's folder; it is only read")
    parser.add_argument("--to", type=Path, default=ROOT / "docs" / "report.png")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, closing(Browser()) as browser:
        run_page(open_run(args.run)).save(page := Path(scratch, "report.html"))
        browser.open(page)
        height = round(browser.value("finding.getBoundingClientRect().bottom")) + 24
        browser.open(page, height=height, scale=1.5)
        browser.screenshot(args.to)
    print(f"Saved {args.to}")


if __name__ == "__main__":
    main()
