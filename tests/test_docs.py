import re
import unittest

from scripts.cli_reference import PAGE, reference
from tests.helpers.support import ROOT


class Docs(unittest.TestCase):
    def test_the_command_reference_matches_the_parser(self):
        fix = "run python3 -m scripts.cli_reference"
        self.assertEqual(PAGE.read_text(encoding="utf-8"), reference(), fix)

    def test_every_relative_link_has_a_target(self):
        for page in (ROOT / "README.md", *ROOT.glob("docs/*.md"), *ROOT.glob("lesson/*.md")):
            for target in re.findall(
                r"\]\((?!https?:)([^)#\s]+)", page.read_text(encoding="utf-8")
            ):
                self.assertTrue((page.parent / target).exists(), f"{page.name} links to {target}")
