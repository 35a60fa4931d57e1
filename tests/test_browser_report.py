"""The report in real headless Chromium."""

import os
import tempfile
import unittest
from pathlib import Path

from analysis_runs import ORDERS, answer, order, spoken, write_run
from browser import Browser
from report_runs import BIG, HOSTILE, hostile_run, mixed_run, verdict_on

from src.commands.report import report_folder, review_page
from src.evidence.reasons import PASSING, REASONS

SHOWN = HOSTILE.replace("\u202e", "U+202E")
MOVED = '.fates a[href$="constrained.silent"]'


@unittest.skipUnless(
    os.environ.get("EXTRACTLAB_TEST_BROWSER") == "1",
    "set EXTRACTLAB_TEST_BROWSER=1 to use Chromium",
)
class InBrowser(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        cls.mixed = report_folder(mixed_run(cls.folder / "mixed"))
        cls.hostile = report_folder(hostile_run(cls.folder / "hostile"))
        cls.browser = Browser()
        cls.addClassCleanup(cls.browser.close)

    def setUp(self):
        self.browser.problems.clear()

    def tearDown(self):
        self.assertEqual(self.browser.problems, [])

    def listed(self):
        return self.browser.texts("#listing tbody th a")

    def opened(self):
        return self.browser.texts("dialog[open] #name bdi")

    def test_a_figure_filters_the_table_and_back_undoes_it(self):
        self.browser.open(self.mixed)
        self.assertLess(self.browser.value("finding.getBoundingClientRect().bottom"), 800)
        self.browser.click(MOVED)
        self.assertEqual(self.listed(), ["d2", "d6", "d10"])
        self.assertLess(self.browser.value("listing.getBoundingClientRect().top"), 400)
        self.browser.click(".chip")
        self.assertEqual(len(self.listed()), 6)
        self.browser.value(
            "new Promise((done) => { onhashchange = () => done(); history.back(); })"
        )
        self.assertEqual(self.listed(), ["d2", "d6", "d10"])

    def test_the_picture_filters_too(self):
        self.browser.open(self.mixed)
        self.browser.click(".flow .followed.correct a")
        self.assertEqual(self.listed(), ["d1", "d5", "d9"])
        self.browser.click(".flow .silent text")
        self.assertEqual(self.listed(), ["d3", "d7", "d11"])

    def test_a_link_restores_the_whole_view(self):
        self.browser.open(self.mixed)
        self.browser.click(MOVED)
        self.browser.press("/", *"1106")
        self.browser.click('td[data-mode="free"]')
        self.browser.open(self.mixed, self.browser.value("location.hash"))
        self.assertEqual((self.listed(), self.opened()), (["d6"], ["d6"]))
        self.assertEqual(self.browser.texts("pre.raw"), ['{"total": 1,102}'])

    def test_a_link_from_another_report_shows_nothing_and_says_why(self):
        self.browser.open(self.mixed, "#only=forced.silent&sort=constructor&page=x")
        self.assertEqual(self.listed(), [])
        self.assertIn("not in this report", self.browser.texts(".chip")[0])

    def test_the_keyboard_reaches_a_document_and_comes_back(self):
        self.browser.open(self.mixed, "#sort=slow")
        self.browser.press("j", "j", "Enter")
        self.assertEqual(self.opened(), ["d10"])
        self.assertEqual(self.browser.value("document.activeElement.id"), "opened")
        self.browser.press("j", "j", "k")
        self.assertEqual(self.opened(), ["d9"])
        self.browser.press("Escape")
        self.assertEqual(self.opened(), [])
        self.assertEqual(self.browser.value("document.activeElement.textContent"), "d9")

    def test_a_wrong_value_shows_the_token_that_was_forced(self):
        self.browser.open(self.mixed, "#doc=d2")
        self.assertEqual(self.browser.texts("pre.tokens .forced"), ["total", "7"])
        self.assertEqual(self.browser.texts("pre.tokens ruby:has(.inside) rt"), ["null"])
        self.assertIn("The grammar overrode the model", self.browser.texts(".mistake")[0])

    def test_what_code_wrote_is_told_from_what_the_model_wrote(self):
        pieces = [('{"total": ', None), "1100", (', "due_date": "2024-03-15"}', None)]
        row = spoken(answer(order(0), "grounded"), *pieces)
        folder = write_run(self.folder / "grounded", ORDERS, [order(0)], [row])
        self.browser.open(report_folder(folder), "#doc=d0")
        self.assertEqual(self.browser.texts("pre.tokens .token:not(.code)"), ["1100"])

    def test_long_tables_come_in_pages_and_stepping_crosses_them(self):
        self.browser.open(report_folder(mixed_run(self.folder / "long", 60)), "#doc=d49")
        self.browser.press("j", "Escape")
        self.assertEqual(self.listed(), [f"d{number}" for number in range(50, 60)])
        self.browser.click("#earlier")
        self.assertEqual(len(self.listed()), 50)

    def test_untrusted_text_stays_text(self):
        self.browser.open(self.hostile)
        self.browser.click('.heat a[href*="family"][href*="script"][href*="wrong"]')
        self.assertEqual(self.listed(), [SHOWN])
        self.browser.click('td[data-mode="free"]')
        self.browser.open(self.hostile, self.browser.value("location.hash"))
        self.assertEqual(self.opened(), [SHOWN])
        self.assertEqual(self.browser.texts("pre.raw"), [f"{SHOWN}U+D83D"])
        self.assertNotIn("\u202e", self.browser.value("document.body.innerText"))
        self.assertEqual(
            self.browser.value("[document.images.length, 'hit' in window]"), [0, False]
        )

    def test_evidence_is_marked_by_character_and_numbers_keep_their_spelling(self):
        self.browser.open(self.hostile)
        self.browser.click('td[data-mode="constrained"]')
        self.assertIn("2024-03-15", self.browser.texts("mark"))
        self.assertEqual(self.browser.texts(".response .grid td code")[:2], [str(BIG), "1.0"])

    def test_the_policy_blocks_styles_and_markup_that_the_page_did_not_come_with(self):
        self.browser.open(self.mixed)
        hide = (
            "document.body.setAttribute('style', 'display: none'); getComputedStyle(document.body)"
        )
        self.assertEqual(self.browser.value(f"{hide}.display"), "block")
        with self.assertRaisesRegex(RuntimeError, "TrustedHTML"):
            self.browser.value("document.body.innerHTML = '<b>'")
        self.assertTrue(self.browser.problems)
        self.browser.problems.clear()

    def test_nothing_overflows_a_phone(self):
        for page, fragment in ((self.mixed, ""), (self.mixed, "#doc=d2"), (self.hostile, "")):
            self.browser.open(page, fragment, width=360)
            widths = "[document.documentElement, opened].map((node) => node.scrollWidth)"
            self.assertLessEqual(max(self.browser.value(widths)), 360)

    def test_dark_follows_the_system_and_can_be_switched(self):
        paper = "getComputedStyle(document.body).backgroundColor.match(/\\d+/).map(Number)[0]"
        self.browser.open(self.mixed, dark=True)
        self.assertLess(self.browser.value(paper), 64)
        self.browser.click("#theme")
        self.assertGreater(self.browser.value(paper), 192)

    def test_the_queue_puts_doubtful_documents_first(self):
        good, bad = min(PASSING), min(REASONS.keys() - PASSING)
        results = [
            verdict_on(order(0), "accept", good),
            verdict_on(order(1), "review", bad),
            verdict_on(order(2), "review", bad, doubts=["improbable"]),
            verdict_on(order(3), "failed", None, error="timed out"),
        ]
        review_page(page := self.folder / "review.html", ORDERS, [*map(order, range(4))], results)
        self.browser.open(page)
        self.assertEqual(self.listed(), ["d3", "d2", "d1", "d0"])
        self.browser.press("j", "Enter")
        self.assertEqual(self.browser.texts("dialog .notice"), ["timed out"])
        self.browser.press("j")
        self.assertIn(REASONS[bad], self.browser.texts(".response")[0])
