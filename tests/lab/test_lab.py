import html
import io
import json
import re
import unittest
from pathlib import Path
from unittest import mock
from xml.etree import ElementTree

from benchmarks.grade import finished_work
from src.analysis.selection import score_run
from src.course.assignment import whole_course
from src.course.fixed_questions import MultipleChoice
from src.course.work import Work
from src.extraction.acceptance import Judge
from src.lab.checker import spelled_schema
from src.lab.episodes import as_installed, episodes, guess_prompts, pages
from src.lab.markdown import blocks, inline, rendered, terminal_text
from src.lab.safeguards import at_threshold
from src.plumbing.paths import LESSON, RECORDED
from src.plumbing.system import command_line
from src.records import read_run
from src.report.page.markup import joined
from src.report.table import Table
from src.web import PageRequest
from tests.helpers.lab_server import running_lab
from tests.helpers.stand_in import StandIn, envelope
from tests.helpers.support import FolderCase, read_json, run_cli

LABEL = '{"categorie": "facturation", "priorite": "basse", "montant": 1}'
MARKUP = "<img src=x onerror=alert(1)>"
TYPED = {"instruction": "Extract.", "schema": spelled_schema(), "label": ""}


def text_of(markup):
    return html.unescape(re.sub("<[^>]*>", "", markup))


class Markdown(unittest.TestCase):
    def test_spans(self):
        self.assertEqual(
            inline("**a `<b>`** and *c*, 2 * 3, [d](e.md), [f](../g.py)", {"e.md": "e"}.get),
            '<strong>a <code>&lt;b&gt;</code></strong> and <em>c</em>, 2 * 3, <a href="e">d</a>, '
            "f (<code>g.py</code>)",
        )

    def test_blocks(self):
        source = "# T\n\n- a\n  b\n- c\n\n```sh\n$ x\n\ny\n```\n\n| h |\n|---|\n| \\| |\n\n    z\n"
        shown = [ElementTree.fromstring(joined(rendered(b, str))) for b in blocks(source)]
        self.assertEqual(
            [(node.tag, "".join(node.itertext())) for node in shown],
            [("h1", "T"), ("ul", "a bc"), ("div", "$ x y"), ("div", "h|"), ("pre", "z")],
        )

    def test_a_table_with_no_rule_or_no_rows_is_shown(self):
        for source in ("| a | b |", "| a |\n|---|"):
            self.assertIn("<th", joined(rendered(blocks(source)[0], str)))

    def test_a_terminals_table_becomes_a_table(self):
        table = Table(["mode", "n right"], [["free", "1"], ["a b", "100/100"]]).terminal()
        node = ElementTree.fromstring(joined(terminal_text(f"Before\n{table}\nAnd a sentence.")))
        cells = [[cell.text for cell in row] for row in node.iter("tr")]
        self.assertEqual(cells, [["mode", "n right"], ["free", "1"], ["a b", "100/100"]])
        self.assertEqual([each.text for each in node.iter("span")], ["Before", "And a sentence."])


class WithNoModel(FolderCase):
    def setUp(self):
        super().setUp()
        self.lab = self.enterContext(running_lab(self.out))

    def saved(self):
        return read_json(self.out / "course" / "progress.json")

    def test_an_answer_is_not_sent_before_the_guess_and_every_page_is_whole(self):
        before = "".join(map(self.lab.page, pages()))
        self.assertNotIn("valid invoice for eleven dollars", before)
        self.assertNotIn("data-trace", before)
        self.assertIn("error", self.lab.post("guess", key=next(iter(guess_prompts())), typed=" "))
        for key in guess_prompts():
            self.lab.post("guess", key=key, typed=MARKUP)
            self.assertNotIn("Second", self.lab.post("guess", key=key, typed="Second")["form"])
        self.lab.post("enrol", id="ada", name="")
        after = "".join(map(self.lab.page, [*pages(), "play", "progress"]))
        self.assertIn("valid invoice for eleven dollars", after)
        self.assertNotIn(MARKUP, after)
        self.assertEqual(before.count("Commit, and see"), after.count("You said"))
        prose = re.sub(r"(?s)<(pre|code|textarea).*?</\1>", "", after)
        self.assertNotRegex(text_of(prose), r"\*\*|\]\(|<!--|<details|\|---")
        for target in set(re.findall(r'(?:href|src)="(?!data:|#)([^"#]*)', after)):
            self.assertIsNotNone(self.lab.page(target.removeprefix("./")), target)
        for exercise in whole_course().exercises:
            self.assertIn(f'id="{exercise.name}"', after)
        self.assertIsNone(self.lab.page("SOLUTIONS"))

    def check(self, answer, **changes):
        values = {"schema": spelled_schema(), "label": LABEL, "ending": "stop"} | changes
        reply = self.lab.post("check", answer=answer, **values)
        return reply.get("error") or text_of(reply["result"])

    def test_the_checker_names_the_rule(self):
        big = LABEL.replace("1", "99999")
        bounded = spelled_schema().replace('"integer", "null"]', '"integer", "null"], "maximum": 9')
        for said, expected in (
            (self.check(big), "montant is 99999, not 1.*silent"),
            (self.check(big, schema=bounded), "valid no, montant: 99999 .* 9.*loud"),
            (self.check(big, label=""), "not known without a label"),
            (self.check(LABEL, ending="length"), "an earlier check failed.*loud"),
            (self.check(LABEL.replace("1", "1.0")), "takes no 1.0"),
            (self.check('{"a": 1, "a": 1}'), "duplicate key 'a'.*not reached"),
            (self.check("[" * 100_000), "nested too deeply"),
            (self.check(LABEL, schema="{"), "^the schema: not JSON"),
            (self.check(LABEL, schema="[]"), "^the schema: "),
            (self.check(LABEL, label="1"), "^the label: "),
            (self.check(LABEL, label="[1]"), "^the label: "),
            (self.check(f"```json\n{LABEL}\n```"), "readable no, .*fence"),
            (self.check(LABEL.replace("}", ",}")), "readable no, .*comma"),
        ):
            self.assertRegex(said, expected)

    def test_it_names_the_command_for_a_model_and_still_runs_rules(self):
        self.assertRegex(self.lab.page("play"), "(?s)lab --model smollm2-360m.*with no model")
        reply = self.lab.post("run", text="Montant : 1 250.", modes="rules", **TYPED)
        self.assertIn('"montant": 1250', text_of(reply["result"]))
        for action, modes in (("run", "free"), ("run", ""), ("trace", "rules")):
            self.assertIn("error", self.lab.post(action, text="a", modes=modes, **TYPED))

    def test_a_changed_schema_changes_only_what_is_announced(self):
        bounded = spelled_schema().replace(
            '"integer", "null"]', '"integer", "null"], "maximum": 9999'
        )
        self.assertRegex(
            self.check(LABEL.replace("1", "1.0"), schema=bounded), "^r4's checker.*1.0"
        )
        text, typed = "Catégorie : technique. Montant : 1 250.", TYPED | {"schema": bounded}
        shown = text_of(self.lab.post("run", text=text, modes="rules", **typed)["result"])
        self.assertIn('"technique", "priorite": null, "montant": 1250', shown)
        typed["schema"] = bounded.replace('"montant"', '"total"')
        shown = text_of(self.lab.post("run", text=text, modes="rules", **typed)["result"])
        self.assertRegex(shown, 'cues no longer fit montant.*"categorie": "technique"')

    def test_a_guess_is_called_right_or_wrong(self):
        first, second = pages()["01-valid-and-wrong"].prompts
        fraction = pages()["06-denominators"].prompts[0]
        for prompt, typed, verdict in (
            (first, first.right, "Right."),
            (second, "Valid", "Not quite. The answer is: Correct"),
            (fraction, "67%", "Right."),
        ):
            self.assertIn(verdict, self.lab.post("guess", key=prompt.key, typed=typed)["form"])

    def test_the_whole_course_makes_the_file_that_learn_would(self):
        self.assertIn("id first", self.lab.post("answer", exercise="1", typed="a")["error"])
        self.lab.post("enrol", id=" Ada ", name="Ada L.")
        self.assertIn("error", self.lab.post("enrol", id="bob", name=""))
        self.assertIn("error", self.lab.submit("why-result", "measure", how="rules"))
        answers = finished_work("ada", 0).answers
        runs = {"why-result": "rules", "capstone-chance": "recorded"}
        for exercise in whole_course().exercises:
            typed = answers[exercise.name]
            if isinstance(exercise, MultipleChoice):
                typed = {v: k for k, v in exercise.lettered(Work("ada")).items()}[typed]
            if exercise.name in runs:
                ran = self.lab.submit(exercise.name, "measure", how=runs[exercise.name])
                self.assertIn("correct", ran["form"])
            reply = self.lab.submit(exercise.name, typed=typed)
            self.assertRegex(str(reply.get("form", reply)), '"state">(done|right)', exercise.name)
        standing = "20 of 20 exercises done, and 17 of 17 optional ones; 13 of 13"
        self.assertIn(standing, run_cli("learn", "--list", "--out", self.out).out)
        self.assertIn("You have finished", self.lab.page())
        self.assertEqual(read_json(self.out / "course" / "submission-ada.json"), self.saved())

    def test_the_frame_says_what_is_done_and_what_comes_next(self):
        def ticked():
            return re.findall(r'href="(\d+)[^"]*">[^<]*<span[^>]*"finished"', self.lab.page())

        self.assertIn("Start: 1. Valid and wrong", text_of(self.lab.page()))
        self.lab.post("enrol", id="ada", name="")
        self.assertEqual(ticked(), [])
        answers = finished_work("ada", 0).answers
        for name in ("valid-and-wrong", "why-valid", "code-mask"):
            reply = self.lab.submit(name, typed=answers[name])
        self.assertIn("2 of 20 exercises", reply["others"]["bar"])
        self.assertEqual(ticked(), ["01", "11"])
        self.assertIn("Continue: 2. Labels and null", text_of(self.lab.page()))
        self.assertIn("Next: At work", text_of(self.lab.page("10-what-helps")))

    def test_it_saves_while_learn_is_open_and_neither_loses_the_others_work(self):
        self.lab.post("enrol", id="ada", name="")
        stale = self.lab.card("valid-and-wrong")

        def typed(_):
            self.lab.submit("why-valid", typed="From the page.")
            return next(lines)

        lines = iter(["a", "", "quit"])
        with mock.patch("builtins.input", typed):
            self.succeed("learn")
        reply = self.lab.submit("valid-and-wrong", card=stale, typed="c d")
        self.assertRegex(reply["form"], "not right.*Nothing was saved")
        both = {"why-valid": "From the page.", "valid-and-wrong": "a"}
        self.assertEqual(self.saved()["answers"], both)

    def test_a_waiting_terminal_does_not_replace_what_the_page_has_saved(self):
        def typed(_):
            self.lab.submit("why-valid", typed="From the page.")
            return next(lines)

        self.lab.post("enrol", id="ada", name="")
        lines = iter(["From the terminal.", "skip"])
        with mock.patch("builtins.input", typed):
            self.assertIn("was not saved", self.succeed("learn", "why-valid").out)
        self.assertEqual(self.saved()["answers"], {"why-valid": "From the page."})

    def test_practice_gives_nothing_away_and_saves_nothing(self):
        def practise(variation):
            return self.lab.submit("valid-and-wrong", "practice", variation=variation, typed="b")

        self.lab.post("enrol", id="ada", name="")
        self.assertIn("error", practise("1"))
        self.lab.submit("valid-and-wrong", typed="a")
        self.assertIn("error", practise("0"))
        self.assertIn("not marked", practise("1")["form"])
        self.assertEqual(self.saved()["answers"], {"valid-and-wrong": "a"})

    def test_a_file_edited_since_the_page_was_loaded_is_shown_before_it_is_replaced(self):
        self.lab.post("enrol", id="ada", name="")
        stale, path = self.lab.card("code-is-amount"), self.out / "course" / "is_amount.py"
        path.write_text("# an hour of work\n")
        self.assertIn("The hand-in does not hold it", self.lab.card("code-is-amount"))
        source = "\ndef is_amount(value):\n\tprint('é', value)\n\treturn '</textarea>' == value\n"
        form = self.lab.submit("code-is-amount", card=stale, typed=source)["form"]
        self.assertEqual(path.read_text(), "# an hour of work\n")
        self.assertRegex(form, "Nothing was saved.*an hour of work")
        shown = re.search(r"(?s)<textarea[^>]*>\n(.*)</textarea>", form)[1]
        self.assertEqual(html.unescape(shown), source)
        form = self.lab.submit("code-is-amount", card=form, typed=source)["form"]
        self.assertRegex(form, "An amount is any integer.*Your code printed.*é None")
        kept = [each.read_text(encoding="utf-8") for each in self.out.rglob("is_amount*.py")]
        self.assertIn("# an hour of work\n", kept)

    def test_a_card_says_what_the_hand_in_holds(self):
        self.lab.post("enrol", id="ada", name="")
        for name in ("code-is-amount", "repair-ticket"):
            good = finished_work("ada", 0).answers[name]
            starter = whole_course().find(name).starter
            self.lab.submit(name, typed=good)
            form = self.lab.submit(name, typed="def (")["form"]
            self.assertRegex(form, '(?s)"state">not passing yet.*no longer holds the version')
            self.assertEqual(self.saved()["answers"][name], "def (")
            self.assertEqual((self.out / "course" / f"passed-{starter.name}").read_text(), good)
            self.assertIn('"state">to do', self.lab.submit(name, typed=starter.read_text())["form"])
        self.assertEqual((self.saved()["answers"], self.saved()["results"]), ({}, {}))

    def test_an_unreadable_file_costs_only_its_own_card(self):
        self.lab.post("enrol", id="ada", name="")
        (self.out / "course" / "is_amount.py").write_bytes(b"# caf\xe9\n")
        self.assertRegex(
            self.lab.page("04-the-checker"), '(?s)id="duplicate-key".*error.*is_amount'
        )


class Starting(FolderCase):
    def test_an_assignment_is_remembered_and_its_text_stays_text(self):
        source = (LESSON / "one-hour.toml").read_text().replace("Name a value", MARKUP)
        (path := self.folder / "a.toml").write_text(source)
        with running_lab(self.out, "--assignment", path) as lab:
            lab.post("enrol", id="ada", name="")
            self.assertIn(html.escape(MARKUP), lab.page("progress"))
            self.assertIn("no exercises for this episode", lab.page("02-labels-and-null"))
        self.assertIn("at-work", run_cli("learn", "--list", "--out", self.out).out)

    def test_damaged_guesses_are_named_and_left_alone(self):
        (path := self.out / "course" / "guesses.json").parent.mkdir(parents=True)
        for content in ("{", '{"format": 2, "guesses": {}}'):
            path.write_text(content)
            self.assertRegex(run_cli("lab", "--out", self.out).err, "guesses.json.*ove it away")
            self.assertEqual(path.read_text(), content)

    def test_a_server_gets_the_learners_prompt_and_its_answer_stays_text(self):
        server = self.enterContext(StandIn(lambda call: call.send(envelope(MARKUP))))
        with running_lab(self.out, "--endpoint", server.url) as lab:
            reply = lab.post("run", text="Mine.", modes="free", **TYPED | {"label": LABEL})
            self.assertIn("llama.cpp", lab.post("trace", text="Mine.", **TYPED)["error"])
        self.assertIn(html.escape(MARKUP), reply["result"])
        (sent,) = server.counted
        self.assertEqual([turn["content"] for turn in sent["messages"]], ["Extract.", "Mine."])


class InATerminal(FolderCase):
    def read(self, episode, typed=""):
        with mock.patch("sys.stdin", io.StringIO(typed)):
            return run_cli("learn", "--read", episode, "--out", self.out)

    def test_an_episode_waits_for_each_guess_and_the_lab_knows_it(self):
        self.assertNotIn("Left free", self.read(1, "\nquit\n").out)
        said = self.read(1, "7\n3\n").out
        self.assertRegex(said, "(?s)Type a number from 1 to 3.*Not quite.*silent failures where")
        self.assertNotIn("Only the last", said)
        with running_lab(self.out) as lab:
            self.assertIn("You said: <b>All are valid, and nearly", lab.page("01-valid-and-wrong"))

    def test_every_episode_can_be_read_to_its_end(self):
        order = [*range(1, 11), 16, 17, *range(11, 16)]
        self.assertEqual([each.number for each in episodes()], order)
        for episode, after in zip(order, [*order[1:], None], strict=True):
            said = self.read(episode, "1\n" * 9).out
            self.assertIn("Key points", said)
            self.assertEqual(re.findall(r"--read (\d+)", said), [str(after)] if after else [])
            self.assertNotRegex(said, r"<!--|<details|\*\*Predict|\.svg")
        self.assertEqual(self.read(18).status, 2)


class Installed(unittest.TestCase):
    def test_commands_name_the_package_and_its_files(self):
        written = (
            "See data/a.\n$ python3 -m src.cli verify --data lesson/c.jsonl --out outputs/c\n"
            '>>> from src.records import read_run\n>>> read_run(Path("data/r"))\n'
        )
        with mock.patch.multiple("src.lab.episodes", ROOT=Path("/my env/lab")):
            quoted = command_line([Path("/my env/lab/lesson/c.jsonl")])
            self.assertEqual(
                as_installed(written),
                f"See data/a.\n$ python3 -m src.cli verify --data {quoted} --out outputs/c\n"
                '>>> from lab.records import read_run\n>>> read_run(Path("/my env/lab/data/r"))\n',
            )


class Safeguards(unittest.TestCase):
    def test_the_slider_gives_the_verdicts_that_extract_would(self):
        accepted = 0
        for folder in RECORDED.glob("grounded-*"):
            run = score_run(read_run(folder))
            verdicts = (
                Judge(run.task).verdict(each.document.text, each.row, 0.6)["verdict"]
                for each in run.modes["grounded"]
            )
            accepted += list(verdicts).count("accept")
        shown = text_of(joined(at_threshold(PageRequest({"threshold": "60"}))))
        self.assertRegex(shown, f"At 0.6: {accepted} accepted.*wrong{60 - accepted} sent")


class Try(FolderCase):
    def test_each_mode_with_its_checks(self):
        with StandIn() as server:
            words = ("--modes", "free,constrained,rules", "--endpoint", server.url)
            ran = run_cli("try", "Montant : 1.\x1b[2J", "--label", LABEL, *words)
        order = "(?s)== free.*readable: no.*== constrained.*correct: yes.*review.*== rules.*silent"
        self.assertRegex(ran.out, order)
        self.assertNotIn("facturation", json.dumps(server.counted[0]["messages"][1]))

    def test_a_schema_of_ones_own(self):
        (path := self.folder / "s.json").write_text(
            '{"type": "object", "properties": {"total": {"type": "number"}}}'
        )
        ran = run_cli("try", "Total: 11,113.79", "--schema", path, "--modes", "rules")
        self.assertIn('{"total": 11113.79}', ran.out)

    def test_bad_calls_fail_before_any_model_is_fetched(self):
        for words, why in (
            ([" "], "empty"),
            (["a" * 20_001], "20,000"),
            (["a", "--label", "{}"], "breaks the schema"),
            (["--recorded", "amont"], "did you mean `amount`"),
            (["--recorded", "amount", "--modes", "free"], "cannot apply"),
        ):
            ran = run_cli("try", *words)
            self.assertEqual(ran.status, 2)
            self.assertIn(why, ran.err)
