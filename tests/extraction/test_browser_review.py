"""The review page in real headless Chromium."""

from tests.helpers.browser import Browser
from tests.helpers.review_server import ORDER_TEXT, RIGHT, reviewing, verified
from tests.helpers.support import FolderCase, needs_browser, read_jsonl, write_jsonl

SHIFT, CONTROL = 8, 2


@needs_browser
class InBrowser(FolderCase):
    @classmethod
    def setUpClass(cls):
        cls.browser = Browser()
        cls.addClassCleanup(cls.browser.close)

    def setUp(self):
        super().setUp()
        wrong = RIGHT | {"total": 1250, "due_date": "2024-02-01", "lines": RIGHT["lines"][:1]}
        verified(self, {"<b>one</b>": wrong, "two": RIGHT})
        # These tests are about the page, so the doubts are fixed here, whatever the evidence says.
        both = {"customer", "tags", "carrier.name"}
        rows = read_jsonl(self.out / "verified.jsonl")
        for row, doubted in zip(rows, (both | {"due_date", "total", "lines"}, both), strict=True):
            for path, check in row["fields"].items():
                check["passed"] = path not in doubted
        write_jsonl(self.out / "verified.jsonl", rows)
        self.server = self.enterContext(reviewing(self.out))
        self.browser.problems.clear()
        self.visit()

    def tearDown(self):
        expected = ("status of 422", "ERR_CONNECTION_REFUSED")
        problems = (str(problem) for problem in self.browser.problems)
        self.assertEqual([p for p in problems if not any(each in p for each in expected)], [])

    def visit(self, **screen):
        self.browser.visit("about:blank")
        self.browser.visit(self.server.address, **screen)
        self.press()

    def press(self, *keys):
        """All at once, without waiting for the page."""
        self.browser.press(*keys)
        self.browser.until("!document.body.hasAttribute('aria-busy')")

    def look(self):
        """As long as a person needs to see that another document is on show."""
        self.browser.until("performance.now() > replacedAt + GLANCE_MS")

    def saved(self):
        return [(r["values"], r["verdict"]) for r in read_jsonl(self.out / "verified.jsonl")]

    def chord(self, key, code, modifiers):
        for kind in ("keyDown", "keyUp"):
            named = {"key": key, "windowsVirtualKeyCode": code, "modifiers": modifiers}
            self.browser.call("Input.dispatchKeyEvent", type=kind, **named)

    def click(self, selector):
        self.browser.click(selector)
        self.press()

    def in_hand(self):
        return self.browser.value("document.querySelector('#fields [aria-current]').dataset.path")

    def given(self, path):
        return self.browser.texts(f"[data-path='{path}'] .given code")[0]

    def test_a_wide_row_stays_on_one_line_and_its_value_is_brought_into_sight(self):
        text = f"Desk{' ' * 140}1,000.00"
        marks = [["value", [144, 152]], ["value", [0, 4]]]
        self.browser.value(f"showText([...{text!r}], {{rivals: [], marks: {marks}}})")
        amount, name, pane = self.browser.value(
            "[...[...pane.querySelectorAll('mark')].reverse(), pane]"
            ".map((each) => each.getBoundingClientRect().toJSON())"
        )
        self.assertEqual(amount["top"], name["top"])
        self.assertLess(amount["right"], pane["right"])

    def test_the_queue_is_cleared_by_keyboard_alone_however_fast(self):
        self.press("Enter", "e", *"3 Marz", "Backspace", *"ch 2024", "Enter")
        self.press("1", "ArrowDown", "Enter")  # The text prints a 1 too, so the page asks.
        self.press("a", "e", *"Lamp", "Enter", "e", *"250", "Enter", "Enter", "Enter")
        self.assertIsNone(self.in_hand())
        self.press("Enter")
        self.look()
        self.press("f")
        self.assertEqual(self.browser.texts("#standing h1"), ["The queue is clear"])
        self.assertIn("Teach the next run", self.browser.texts("#standing h2"))
        self.server.stop()
        rows = read_jsonl(self.out / "verified.jsonl")
        self.assertEqual([(r["values"], r["verdict"]) for r in rows], [(RIGHT, "checked")] * 2)

    def test_the_value_and_its_rivals_are_marked_and_text_stays_text(self):
        self.click("[data-path=total]")
        self.assertEqual(self.browser.texts("mark.value"), ["1,250.00"])
        self.assertEqual(self.browser.texts("mark[data-number='1']"), ["1,500.00"])
        self.assertEqual(
            self.browser.texts("#text")[0].strip(), ORDER_TEXT.replace("\u202e", "U+202E")
        )
        self.assertEqual(self.browser.texts("#title bdi"), ["<b>one</b>"])
        self.assertEqual(self.browser.texts("main img, main b"), [])

    def test_text_is_selected_with_the_keyboard_and_cannot_be_edited(self):
        text = self.browser.texts("#text")
        self.press("s", "z", "n")
        self.chord("ArrowRight", 39, SHIFT | CONTROL)
        self.press("Enter")
        self.assertEqual((self.given("customer"), self.browser.texts("#text")), ('"Zofia"', text))

    def test_a_figure_that_the_mouse_half_selects_is_read_whole(self):
        self.click("[data-path=total]")
        x, y = self.browser.value("""{
            const box = document.querySelector("mark[data-number='1']").getClientRects()[0];
            [box.x, box.y + box.height / 2];
        }""")
        self.browser.drag((x + 18, y), (x + 40, y))
        self.browser.until("document.querySelector('[data-do=cancel]')")
        self.click(".offer")
        self.assertEqual(self.given("total"), "1500")

    def test_an_ambiguous_or_invalid_entry_is_not_taken_on_enter(self):
        self.press("j", "e", *"soon", "Enter")
        self.assertIn("format", self.browser.texts("#offers .error")[0])
        self.press("Escape", "e", *"5/6/2024", "Enter")
        self.assertFalse((self.out / "corrections.jsonl").exists())
        second = self.browser.texts(".offer code")[1]
        self.press("ArrowDown", "ArrowDown", "Enter")
        self.assertEqual(self.given("due_date"), second)

    def test_undo_crosses_documents_and_outlasts_a_reload(self):
        self.press("Enter", "n", "f")
        self.assertEqual(self.browser.texts("#title bdi"), ["two"])
        with self.browser.loading():
            self.browser.call("Page.reload")
        self.press("u")
        self.assertEqual(self.given("due_date"), "null")
        self.chord("z", 90, CONTROL)
        self.press()
        self.assertEqual((self.in_hand(), self.given("due_date")), ("due_date", '"2024-02-01"'))
        self.press("/", *"two", "Enter")
        self.assertEqual(self.browser.texts("#title bdi"), ["two"])

    def test_a_document_is_dismissed_and_the_summary_leads_back(self):
        self.press("d", "?")
        self.assertEqual(self.browser.texts("#standing h1"), ["1 document is waiting"])
        self.press("Enter")
        self.assertEqual(self.browser.texts("#title bdi"), ["two"])
        self.press("ArrowLeft")
        self.assertIn("dismissed", self.browser.texts("#title .badge")[0])
        self.look()
        self.press("Enter")
        self.assertEqual(self.saved()[0], (None, "failed"))

    def test_finish_saves_what_was_typed_and_asks_about_any_other_edit(self):
        self.click("[data-path=due_date]")
        self.press(*"5/6/2024")
        self.assertCountEqual(self.browser.texts(".words"), ["5 June 2024", "6 May 2024"])
        self.click("[data-do=finish]")
        self.assertIn("not saved yet", self.browser.texts("#said")[0])
        self.press("Escape")
        self.click("[data-path=total]")
        self.browser.value("getSelection().selectAllChildren(pane.querySelector('mark.rival'))")
        self.click("[data-do=finish]")
        self.assertFalse((self.out / "corrections.jsonl").exists())
        self.press("Escape", *"1234.5")
        self.click("[data-do=finish]")
        values, verdict = self.saved()[0]
        self.assertEqual((values["total"], verdict), (1234.5, "checked"))
        self.assertEqual(len(read_jsonl(self.out / "corrections.jsonl")), 2)

    def test_a_double_click_or_key_decides_once(self):
        self.press("ArrowRight")
        self.click("[data-path='lines.0.item']")
        self.browser.value(
            "for (const _ of [1, 2]) document.querySelector('[data-do=remove]').click()"
        )
        self.press("x")
        self.assertEqual(len(self.saved()[1][0]["lines"]), 1)
        self.look()
        self.press("f", "f")
        self.assertEqual([verdict for _, verdict in self.saved()], ["review", "checked"])

    def test_a_word_that_starts_with_a_commands_letter_is_typed(self):
        for word in ("fender", "dunmore", "north", "anchor"):
            self.click("[data-path=customer]")
            self.press(*word, "Enter")
            self.assertEqual(self.given("customer"), f'"{word}"')
        self.assertEqual(len(read_jsonl(self.out / "corrections.jsonl")), 4)

    def test_finish_waits_if_saving_the_edit_brings_another_tabs_change(self):
        self.click("[data-path=total]")
        self.press(*"700")
        self.server.show()
        self.server.decide("set", "customer", value='"Theirs"')
        self.click("[data-do=finish]")
        values, verdict = self.saved()[0]
        self.assertEqual((values["total"], verdict), (700, "review"))
        self.assertIn("Another tab", self.browser.texts("#said")[0])

    def test_a_refused_undo_reaches_no_older_decision(self):
        self.press("Enter", "ArrowRight", "Enter")
        self.server.show("two")
        self.server.decide("set", "total", value="7")
        self.press("u", "u")
        self.assertEqual(self.browser.texts("#title bdi"), ["two"])
        self.press("ArrowLeft")
        self.assertEqual(self.browser.texts("[data-path=customer] .badge"), ["confirmed"])

    def test_items_are_a_table_and_documents_are_listed_and_found(self):
        self.press("l")
        self.assertEqual(self.browser.texts("#listing bdi"), ["<b>one</b>", "two"])
        self.press("/", *"TW", "Enter")
        self.assertEqual(self.browser.texts(".items thead th"), ["item", "price"])
        self.assertEqual(
            self.browser.texts(".items td .given"), ['"Desk"', "1000", '"Lamp"', "250"]
        )

    def test_what_was_typed_survives_another_tab_and_a_dead_server(self):
        self.server.show()
        self.server.decide("set", "customer", value='"Theirs"')
        self.press("e", *"Mine", "Enter")
        self.assertEqual(self.given("customer"), '"Theirs"')
        self.assertIn("You typed: Mine", self.browser.texts("#said")[0])
        self.server.stop()
        self.press("e", *"Late", "Enter")
        self.assertIn("server has stopped", self.browser.texts("#said")[0])
        self.assertEqual(self.browser.value("document.getElementById('typed').value"), "Late")

    def test_on_a_phone_the_text_and_the_field_in_hand_are_both_in_sight(self):
        self.visit(width=320, height=640, dark=True)
        for _ in range(4):
            self.click("[data-do=enter]")
            overflow, mark, card = self.browser.value("""[
                document.documentElement.scrollWidth - innerWidth,
                ...["mark.first", "[aria-current] .name"].map((selector) => {
                    const node = document.querySelector(selector), box = node.getClientRects()[0];
                    return node.contains(document.elementFromPoint(box.x + 3, box.y + 8));
                }),
            ]""")
            self.assertEqual((overflow, mark, card), (0, True, True), self.in_hand())
