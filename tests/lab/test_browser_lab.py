"""The lab in real headless Chromium."""

from itertools import product

from src.lab.episodes import guess_prompts, pages
from src.plumbing.paths import LESSON
from tests.helpers.browser import Browser
from tests.helpers.lab_server import running_lab
from tests.helpers.support import FolderCase, needs_browser, read_json


@needs_browser
class InBrowser(FolderCase):
    @classmethod
    def setUpClass(cls):
        cls.browser = Browser()
        cls.addClassCleanup(cls.browser.close)

    def setUp(self):
        super().setUp()
        self.lab = self.enterContext(running_lab(self.out))
        # The page closes before its server, or a late request would fail in the next test.
        self.addCleanup(self.browser.visit, "about:blank")
        self.browser.problems.clear()

    def tearDown(self):
        # The browser logs a refused answer, which is the server doing its job.
        self.assertEqual([p for p in self.browser.problems if "status of 422" not in str(p)], [])

    def visit(self, page, **screen):
        self.browser.visit(self.lab.address + page, **screen)

    def wait_for(self, selector, text):
        found = f"[...document.querySelectorAll({selector!r})]"
        self.browser.until(f"{found}.some((node) => node.textContent.includes({text!r}))")

    def visible_text(self):
        return self.browser.value("document.querySelector('main').innerText")

    def guess_all(self):
        for key in guess_prompts():
            self.lab.post("guess", key=key, typed="x")

    def tab_to(self, selector):
        for _ in range(60):
            self.browser.press("Tab")
            if self.browser.value(f"document.activeElement.matches({selector!r})"):
                return
        self.fail(f"the keyboard does not reach {selector}")

    def test_a_guess_and_the_steps_by_keyboard_alone(self):
        self.visit("07-loud-to-silent")
        self.assertEqual(self.browser.texts(".stepper"), [])
        self.assertNotIn("Key points", self.visible_text())
        self.assertIn("Before the exercises", self.visible_text())
        self.tab_to(".predict [type=radio]")
        self.browser.press(" ", "Enter")
        self.wait_for(".wrong .said", "Most become correct")
        self.tab_to(".predict input:not([type])")
        self.browser.press("4", "2", "Enter")
        self.wait_for(".said", "42")
        self.tab_to("[data-move=next]")
        self.browser.press("Enter", "ArrowRight")
        self.assertEqual(self.browser.texts(".taken code"), ["113", '␣"'])
        self.assertEqual(self.browser.texts(".side:last-child s")[0], "113")
        self.assertEqual(self.browser.texts(".side:first-child s"), [])
        self.browser.press("ArrowLeft")
        self.assertEqual(self.browser.texts(".taken code"), [",", ","])
        self.browser.press("Tab", "Enter")
        self.assertIn("Overruled", self.browser.texts(".told")[1])

    def test_a_phone_shows_the_end_of_the_text_so_far(self):
        self.visit("play", width=360)
        self.browser.click("details:nth-of-type(3):has(> .stepper) > summary")
        box, mark = self.browser.value("""[".tokens", ".tokens mark"].map((each) =>
            document.querySelector(`[open] ${each}`).getBoundingClientRect().bottom)""")
        self.assertLess(mark, box)

    def test_no_command_or_table_is_cut_off_at_either_width(self):
        self.guess_all()
        shown = "[...document.querySelectorAll('pre:not(details pre), .terminal, .scroll')]"
        cut = f"{shown}.filter((e) => e.scrollWidth > e.clientWidth)"
        for page, width in product(pages(), (1280, 360)):
            self.visit(page, width=width)
            with self.subTest(page, width=width):
                self.assertEqual(self.browser.value(f"{cut}.map((e) => e.textContent)"), [])

    def test_the_report_opens_with_no_command_typed(self):
        self.guess_all()
        self.lab.post("enrol", id="ada", name="")
        self.visit("01-valid-and-wrong")
        self.assertNotIn("Finish the episode first", self.visible_text())
        with self.browser.loading():
            self.browser.click("main [href=report]")
        self.wait_for("#listing tbody", "test-000")

    def test_a_new_line_of_code_is_indented(self):
        self.lab.post("enrol", id="ada", name="")
        self.visit("04-the-checker#code-decode")
        self.browser.type("#code-decode textarea", "def f():")
        self.browser.press("Enter", "a", "Enter", "b")
        typed = self.browser.value("document.querySelector('#code-decode textarea').value")
        self.assertEqual(typed, "def f():\n    a\n    b")
        self.browser.value("document.querySelector('#code-decode').reset()")

    def test_the_checker_follows_the_typing(self):
        self.visit("play")
        self.browser.type(".checker [name=answer]", '{"<b>": 1, "<b>": 2}')
        self.wait_for(".checks", "duplicate key '<b>'")
        self.browser.click(".checker [data-fill]")
        self.wait_for(".outcome", "passes all four")

    def test_exercises(self):
        browser = self.browser
        self.visit("04-the-checker")
        browser.type("[name=id]", "ada")
        with browser.loading():
            browser.press("Enter")
        self.assertEqual(browser.value("document.activeElement.id"), "duplicate-key")
        self.assertIn("Finish the episode first", self.visible_text())
        browser.click("#duplicate-key .main")
        self.wait_for("#duplicate-key .error", "Give an answer")
        browser.click("#duplicate-key [value=b]")
        browser.click("#duplicate-key [formaction=hint]")
        self.wait_for("#duplicate-key .hints", "aloud")
        browser.value("document.querySelector('#duplicate-key [value=d]').focus()")
        browser.press("Enter")  # It ticks the box, and sends nothing.
        browser.click("#duplicate-key .main")
        self.wait_for("#duplicate-key .result", "Right: b d")
        self.wait_for("#bar", "1 of 20")
        browser.click(".more summary")
        browser.click("#code-decode .main")
        self.wait_for("#code-decode .result", "The first that fails")
        browser.click("#code-decode [formaction=hint]")
        self.wait_for("#code-decode .hints", "object_pairs_hook")
        self.assertIn("The first that fails", browser.texts("#code-decode .result")[0])
        browser.type("#code-decode textarea", (LESSON / "solutions/decode.py").read_text())
        browser.click("#code-decode .main")
        self.wait_for("#code-decode .result", "11 of 11 cases pass")
        saved = read_json(self.out / "course" / "submission-ada.json")
        self.assertEqual(
            saved["answers"]["code-decode"], (LESSON / "solutions/decode.py").read_text()
        )

    def test_the_experiment(self):
        self.lab.post("enrol", id="ada", name="")
        self.visit("09-your-experiment")
        for name, typed, then in (
            ("reword", "Montant : 5.", "relabel"),
            ("relabel", "null null 5", "forecast"),
        ):
            self.browser.type(f"#{name} .field input", typed)
            self.browser.press("Enter")
            self.wait_for(f"#{then} .main", "Answer")
        self.browser.click("#forecast [value=correct]")
        self.browser.click("#forecast .main")
        self.wait_for("#why-result button", "Run both")
        self.browser.click("#why-result button")
        self.wait_for("#why-result .terminal", "changed by the learner")

    def test_a_stale_page_keeps_both_texts_and_another_card_keeps_its_own(self):
        self.lab.post("enrol", id="ada", name="")
        self.visit("17-capstone")
        self.browser.type("#capstone-schema textarea", "mine")
        (self.out / "course" / "capstone.schema.json").write_text("from an editor")
        self.browser.click("#capstone-schema .main")
        self.wait_for("#capstone-schema .result", "from an editor")
        self.assertEqual(self.browser.texts("#capstone-schema textarea"), ["mine"])
        solution = (LESSON / "solutions/capstone.schema.json").read_text()
        self.browser.type("#capstone-schema textarea", solution)
        self.browser.click("#capstone-schema .main")
        self.wait_for("#capstone-prompts .main", "Save and check")
        self.browser.type("#capstone-prompts textarea", "half written")
        self.browser.click("#capstone-schema .main")
        self.browser.until("!document.querySelector('[aria-busy]')")
        box = "document.querySelector('#capstone-prompts textarea')"
        self.assertEqual(self.browser.value(f"{box}.value"), "half written")
        self.browser.value(f"{box}.form.reset()")

    def test_every_page_fits_a_phone_in_the_dark(self):
        self.lab.post("enrol", id="ada", name="")
        self.guess_all()
        for page in (*pages(), "play", "progress"):
            self.visit(page, width=360, dark=True)
            self.browser.value("document.querySelectorAll('details').forEach((d) => d.open = true)")
            self.assertEqual(self.browser.value("document.documentElement.scrollWidth"), 360, page)
            self.assertTrue(self.browser.value("[...document.images].every((i) => i.naturalWidth)"))
        paper = self.browser.value("getComputedStyle(document.body).backgroundColor")
        self.assertEqual(paper, "rgb(22, 24, 27)")
