import re
import unittest

from scripts.cli_reference import PAGE, reference
from tests.helpers.support import ROOT


class Docs(unittest.TestCase):
    def test_the_command_reference_matches_the_parser(self):
        fix = "run python3 -m scripts.cli_reference"
        self.assertEqual(PAGE.read_text(encoding="utf-8"), reference(), fix)

    def test_every_relative_link_has_its_target_and_heading(self):
        pages = (*ROOT.glob("*.md"), *ROOT.glob("[dlb]*/*.md"))
        self.assertGreater(len(pages), 30)
        for page in pages:
            links = re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", page.read_text("utf-8"))
            for path, anchor in links:
                with self.subTest(page=page.name, link=f"{path}#{anchor}"):
                    target = page.parent / path if path else page
                    self.assertTrue(target.exists())
                    if anchor and target.suffix == ".md":
                        self.assertIn(anchor, anchors_of(target))


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
