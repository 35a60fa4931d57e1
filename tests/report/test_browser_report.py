"""The report in real headless Chromium."""

import json
import shutil
import tempfile
import unittest
from dataclasses import replace
from itertools import product
from pathlib import Path

from src.commands.report import report_folder
from src.evidence import PASSING, REASONS
from src.plumbing.paths import RECORDED
from src.records import Document
from tests.helpers.analysis_runs import ORDERS, answer, call, order, spoken, write_run
from tests.helpers.browser import Browser
from tests.helpers.printed import printed_text
from tests.helpers.report_runs import (
    BIG,
    HOSTILE,
    hostile_run,
    mixed_run,
    page_of_results,
    verdict_on,
    write_lines,
)
from tests.helpers.support import needs_browser

SHOWN = HOSTILE.replace("\u202e", "U+202E")
MOVED = '.became a[href$="constrained.silent"]'
# The tables that are no longer laid out as tables, or that cannot be scrolled to their end.
BROKEN_TABLES = """[...document.querySelectorAll("table")].filter((table) => {
    if (!table.checkVisibility()) return false;
    const box = table.closest(".scroll").getBoundingClientRect();
    const rows = [...table.rows].map((row) => getComputedStyle(row).display);
    return box.right > innerWidth + 1 || rows.some((display) => display !== "table-row");
}).map((table) => table.textContent.slice(0, 40))"""
ROW = {"name": {"type": "string"}, "price": {"type": "number"}}
BILLS = {
    "type": "object",
    "properties": {
        "customer": {"type": "object", "properties": {"city": {"type": ["string", "null"]}}},
        "total": {"type": "number"},
        "items": {"type": "array", "items": {"type": "object", "properties": ROW}},
    },
    "required": ["customer", "total"],
}


@needs_browser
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

    def back(self):
        self.browser.value("navigation.back().finished.then(() => null)")

    def close_document(self):
        """Closing goes a step back in the history, which takes the browser a moment."""
        self.browser.press("Escape")
        self.browser.until("navigation.canGoForward")

    def recorded(self, name):
        if not (folder := self.folder / name).exists():
            modes = ["free", "constrained"]
            report_folder(shutil.copytree(RECORDED / name, folder), modes=modes)
        return folder / "report.html"

    def bills(self, command, *rows):
        """The folder in which `command` has judged these bills, with no model."""
        folder = Path(tempfile.mkdtemp(dir=self.folder))
        (schema := folder / "bills.json").write_text(json.dumps(BILLS))
        write_lines(data := folder / "bills.jsonl", rows)
        options = ["--schema", schema, "--data", data, "--out", folder / "out"]
        status, printed = call(command, *options, *["--modes", "rules"] * (command == "extract"))
        self.assertEqual(status, 0, printed)
        return folder / "out"

    def fields(self):
        return self.browser.value("""Object.fromEntries(
            [...document.querySelector(".response .grid").tBodies[0].rows].map(({cells}) =>
                [cells[0].textContent, [...cells].slice(1).map((c) => c.firstChild?.textContent)]))
        """)

    def found(self, query):
        self.browser.type("#search", query)
        return self.listed()

    def test_a_figure_filters_the_table_and_back_undoes_it(self):
        self.browser.open(self.mixed)
        self.assertLess(self.browser.value("finding.getBoundingClientRect().bottom"), 800)
        self.browser.click(MOVED)
        self.assertEqual(self.listed(), ["d2", "d6", "d10"])
        self.assertLess(self.browser.value("listing.getBoundingClientRect().top"), 400)
        self.browser.click(".chip")
        self.assertEqual(len(self.listed()), 6)
        self.back()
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

    def test_a_wrong_value_shows_the_token_that_was_overruled(self):
        self.browser.open(self.mixed, "#doc=d2")
        self.assertEqual(self.browser.texts("pre.tokens .overruled"), ["total", "7"])
        self.assertEqual(self.browser.texts("pre.tokens ruby:has(.inside) rt"), ["null"])
        self.assertIn("The grammar overruled the model", self.browser.texts(".mistake")[0])

    def test_what_code_wrote_is_told_from_what_the_model_wrote(self):
        pieces = [('{"total": ', None), "1100", (', "due_date": "2024-03-15"}', None)]
        row = spoken(answer(order(0), "grounded"), *pieces)
        folder = write_run(self.folder / "grounded", ORDERS, [order(0)], [row])
        self.browser.open(report_folder(folder), "#doc=d0")
        self.assertEqual(self.browser.texts("pre.tokens .token:not(.code)"), ["1100"])

    def test_long_tables_come_in_pages_and_stepping_crosses_them(self):
        self.browser.open(report_folder(mixed_run(self.folder / "long", 50)), "#doc=d39")
        self.browser.press("j", "Escape")
        self.assertEqual(self.listed(), [f"d{number}" for number in range(40, 50)])
        self.browser.click("#earlier")
        self.assertEqual(len(self.listed()), 20)

    def test_untrusted_text_stays_text(self):
        self.browser.open(self.hostile)
        self.browser.click('#fields a[href*="family"][href*="script"]')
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
        self.assertEqual(self.browser.texts(".response .grid td code")[:2], [str(BIG), "1.0"])
        document = Document("a", "😀😀 Total: 5.", {"total": 5})
        result = verdict_on(document, "accept", "supported")
        result["fields"]["total"]["evidence"] = {"start": 10, "end": 11}
        page_of_results(page := self.folder / "faces.html", [document], [result])
        self.browser.open(page, "#doc=a")
        self.assertEqual(self.browser.texts("mark"), ["5"])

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

    def test_stored_results_can_be_listed_with_the_doubtful_first(self):
        good, bad = min(PASSING), min(REASONS.keys() - PASSING)
        results = [
            verdict_on(order(0), "accept", good),
            verdict_on(order(1), "review", bad),
            verdict_on(order(2), "review", bad, doubts=["improbable"]),
            verdict_on(order(3), "failed", None, error="timed out"),
        ]
        page_of_results(page := self.folder / "results.html", [*map(order, range(4))], results)
        self.browser.open(page, "#sort=doubt")
        self.assertEqual(self.listed(), ["d3", "d1", "d2", "d0"])
        self.browser.press("j", "Enter")
        self.assertEqual(self.browser.texts("dialog .notice"), ["timed out"])
        self.browser.press("j")
        self.assertIn(REASONS[bad], self.browser.texts(".response")[0])

    def test_the_parts_of_an_opened_document_never_overlap(self):
        apart = """{
            const box = (name) => opened.querySelector(name).getBoundingClientRect();
            const [text, answer] = [box(".passage"), box(".response")];
            text.bottom <= answer.top + 1 || text.right <= answer.left;
        }"""
        for width in (320, 896, 897):
            self.browser.open(self.recorded("tickets"), "#doc=test-005", width=width, height=500)
            self.assertTrue(self.browser.value(apart), width)

    def test_a_phone_shows_a_figure_on_its_first_screen(self):
        copy = report_folder(mixed_run(self.folder / "copy", recording="orders"))
        for page in (copy, self.recorded("tickets"), self.recorded("invoices-gpt2-large")):
            self.browser.open(page, width=360, height=520)
            row = "document.querySelector('.figures tbody tr').getBoundingClientRect().bottom"
            self.assertLess(self.browser.value(row), 520, page)

    def test_tables_stay_tables_at_any_width(self):
        invoices = self.recorded("invoices-gpt2-large")
        views = [(invoices, ""), (self.recorded("tickets"), "#doc=test-005"), (self.hostile, "")]
        for (page, fragment), width in product(views, (320, 700)):
            self.browser.open(page, fragment, width=width)
            self.assertEqual(self.browser.value(BROKEN_TABLES), [], (page, width))

    def test_printing_gives_every_row_of_the_view_and_then_the_page_again(self):
        self.browser.open(report_folder(mixed_run(self.folder / "printed", 120)), "#q=even")
        paper = printed_text(self.browser.printed())
        self.assertEqual(
            [n for n in range(120) if f"Total:{1100 + n}." in paper], [*range(0, 120, 2)]
        )
        self.assertIn("60of120documents,with“even”", paper)
        self.assertEqual(len(self.listed()), 20)

    def test_an_opened_document_is_printed_whole_and_alone(self):
        items = [{"name": f"part{number}x", "price": 7} for number in range(40)]
        text = "".join(f"This is line{number}x.\n" for number in range(90))
        folder = self.bills("verify", {"id": "a", "text": text, "values": {"items": items}})
        self.browser.open(folder / "report.html", "#doc=a")
        paper = printed_text(self.browser.printed())
        self.assertEqual([n for n in range(90) if f"line{n}x" not in paper], [])
        self.assertEqual([n for n in range(40) if f"items.{n}.price" not in paper], [])
        self.assertNotIn("secondlook", paper)

    def test_a_doubt_is_marked_in_the_text_and_the_marks_have_a_key(self):
        text = "City: Leeds\nTotal: 1,132.00"
        values = {"customer": {"city": "Leeds"}, "total": 1}
        folder = self.bills("verify", {"id": "a", "text": text, "values": values})
        self.browser.open(folder / "report.html", "#doc=a")
        self.assertIn("1,132.00", self.browser.texts("mark.doubt"))
        self.assertIn("total?", self.browser.texts(".cites"))
        self.assertIn("in doubt", self.browser.texts(".passage .legend")[0])

    def test_a_failed_document_shows_the_fields_that_were_found(self):
        folder = self.bills("extract", {"id": "a", "text": "City: Leeds\n\nThank you."})
        self.browser.open(folder / "report.html", "#doc=a")
        self.assertEqual(self.browser.texts(".answer .badge")[0], "failed")
        self.assertIn("Leeds", self.browser.texts(".values")[0])
        self.assertEqual(self.fields()["customer.city"][0], '"Leeds"')

    def test_a_confidence_is_rounded_down(self):
        agreed = {"total": [True, 0.8996, 1.0], "due_date": [True, 1.0, 1.0]}
        row = replace(answer(order(0), "grounded"), support=agreed)
        folder = write_run(self.folder / "unsure", ORDERS, [order(0)], [row])
        self.browser.open(report_folder(folder), "#doc=d0")
        self.assertEqual(self.fields()["total"][:3], ["1100", "1100", "0.899"])

    def test_a_doubt_about_a_list_has_a_row_of_its_own(self):
        text = "Total: 30\nName  Price\nNut  10\nBolt  15\nScrew  5"
        items = [{"name": "Nut", "price": 10}, {"name": "Bolt", "price": 15}]
        values = {"customer": {}, "total": 30, "items": items}
        folder = self.bills("verify", {"id": "a", "text": text, "values": values})
        self.browser.open(folder / "report.html", "#doc=a")
        self.assertEqual(self.fields()["items"][0], "…")

    def test_back_closes_a_document_and_never_reopens_a_closed_one(self):
        self.browser.open(self.mixed)
        self.browser.click(MOVED)
        self.browser.press("j", "Enter")
        self.back()
        self.assertEqual((self.opened(), self.listed()), ([], ["d2", "d6", "d10"]))
        for _ in range(2):
            self.browser.click("#listing tbody a")
            self.browser.press("j")
            self.close_document()
        self.back()
        self.assertEqual((self.opened(), len(self.listed())), ([], 12))

    def test_closing_keeps_the_page_of_the_table_that_stepping_reached(self):
        self.browser.open(report_folder(mixed_run(self.folder / "stepped", 60)))
        self.browser.click("#listing tbody tr:last-child a")
        self.browser.press("j")
        self.close_document()
        self.assertEqual(self.browser.value("location.hash"), "#page=2")
        self.assertEqual(self.browser.value("document.activeElement.textContent"), "d20")

    def test_dragging_selects_text_and_only_a_click_outside_closes(self):
        self.browser.open(self.mixed, "#doc=d2")
        box = self.browser.value("document.querySelector('.text').getBoundingClientRect().toJSON()")
        inside, outside = (box["x"] + 60, box["y"] + 12), (4, box["y"] + 12)
        self.browser.drag(inside, outside)
        self.assertTrue(self.browser.value("String(getSelection())"))
        self.browser.drag(outside, inside)
        self.browser.drag((box["right"] - 5, box["y"] + 12), (400, 50))
        self.assertEqual(self.opened(), ["d2"])
        self.browser.drag(outside, outside)
        self.assertEqual(self.opened(), [])

    def test_search_finds_verdicts_and_outcomes(self):
        self.browser.open(self.mixed)
        self.assertEqual(self.found("loud silent"), ["d2", "d6", "d10"])
        verdicts = [("accept", "supported"), ("review", "outranked"), ("failed", None)]
        results = [verdict_on(order(n), *verdict) for n, verdict in enumerate(verdicts)]
        page_of_results(page := self.folder / "words.html", [*map(order, range(3))], results)
        self.browser.open(page)
        for number, (verdict, _) in enumerate(verdicts):
            self.assertEqual(self.found(verdict), [f"d{number}"])

    def test_search_takes_a_letter_for_its_plain_form_both_ways(self):
        pairs = [
            ("Łódź", "lodz"),
            ("Søren Kjær", "soren kjaer"),
            ("Đorđe", "dorde"),
            ("Straße", "STRASSE"),
            ("Işık", "isik"),
            ("Ħamrun", "hamrun"),
            ("ΟΔΌΣ", "οδοσ"),
            ("カード", "かーど"),
            ("Rech\xadnung", "rechnung"),
        ]
        texts = [text for pair in pairs for text in pair]
        documents = [Document(f"d{number}", text) for number, text in enumerate(texts)]
        results = [verdict_on(document, "accept", None) for document in documents]
        page_of_results(page := self.folder / "letters.html", documents, results)
        self.browser.open(page)
        for number, text in enumerate(texts):
            first = number - number % 2
            self.assertEqual(self.found(text), [f"d{first}", f"d{first + 1}"], text)

    def test_the_documents_follow_the_finding_and_have_their_filters_beside_them(self):
        self.browser.open(self.mixed)
        self.assertLess(self.browser.value("menus.getBoundingClientRect().top"), 900)
        for name, key in (("Outcome", "constrained.silent"), ("Family", "family.odd")):
            self.browser.value(f"""{{
                const menu = menus.querySelector("[name={name}]");
                menu.value = "{key}";
                menu.dispatchEvent(new Event("change", {{bubbles: true}}));
            }}""")
        self.assertEqual(self.listed(), ["d3", "d7", "d11"])

    def test_a_document_opens_at_its_top(self):
        self.browser.open(self.mixed, width=360, height=400)
        self.browser.click("#listing tbody tr:nth-child(3) a")
        self.assertGreater(self.browser.value("opened.scrollTop = 300; opened.scrollTop"), 100)
        self.close_document()
        self.browser.click("#listing tbody tr:nth-child(4) a")
        self.assertEqual(self.opened(), ["d3"])
        self.assertEqual(self.browser.value("opened.scrollTop"), 0)

    def test_back_returns_the_keyboard_to_where_it_was(self):
        self.browser.open(self.mixed)
        self.browser.click(MOVED)
        self.browser.press("j", "Enter", "j")
        self.back()
        self.assertEqual(self.browser.value("document.activeElement.textContent"), "d6")
        self.back()
        self.assertTrue(self.browser.value(f"document.activeElement.matches('{MOVED}')"))

    def test_on_a_phone_the_reason_is_on_the_first_screen_whatever_keys_were_made_up(self):
        page = self.recorded("tickets")
        self.browser.open(page, "#doc=test-001&mode=free", width=360, height=700)
        reason = "document.querySelector('.checks').getBoundingClientRect().bottom"
        self.assertLess(self.browser.value(reason), 700)
