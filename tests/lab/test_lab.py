import html
import io
import json
import os
import re
import unittest
from pathlib import Path
from unittest import mock
from xml.etree import ElementTree

from benchmarks.grade import finished_work
from src.analysis.selection import score_run
from src.course.assignment import whole_course
from src.course.kinds import Choice
from src.course.work import Work
from src.extraction.acceptance import Judge, Rule
from src.lab.checker import spelled_schema
from src.lab.markdown import blocks, inline, rendered
from src.lab.pages import as_installed, pages, predictions
from src.lab.safeguards import at_threshold
from src.plumbing.files import sole_writer
from src.plumbing.paths import LESSON, RECORDED
from src.records import read_run
from src.report.page.markup import joined
from src.web import Request
from tests.helpers.lab_server import running_lab
from tests.helpers.stand_in import StandIn, envelope
from tests.helpers.support import FolderCase, needs_engine, read_json, real_server, run_cli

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
            [("h1", "T"), ("ul", "a bc"), ("pre", "$ x\n\ny\n"), ("div", "h|"), ("pre", "z")],
        )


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
        self.assertIn("error", self.lab.post("guess", key=next(iter(predictions())), typed=" "))
        for key in predictions():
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
        ):
            self.assertRegex(said, expected)

    def test_it_names_the_command_for_a_model_and_still_runs_rules(self):
        self.assertRegex(self.lab.page("play"), "(?s)lab --model smollm2-360m.*code alone reads")
        reply = self.lab.post("run", text="Montant : 1 250.", modes="rules", **TYPED)
        self.assertIn('"montant": 1250', text_of(reply["result"]))
        for action, modes in (("run", "free"), ("run", ""), ("trace", "rules")):
            self.assertIn("error", self.lab.post(action, text="a", modes=modes, **TYPED))

    def test_the_whole_course_makes_the_file_that_learn_would(self):
        self.assertIn("id first", self.lab.post("answer", exercise="1", typed="a")["error"])
        self.lab.post("enrol", id=" Ada ", name="Ada L.")
        self.assertIn("error", self.lab.post("enrol", id="bob", name=""))
        self.assertIn("error", self.lab.post("experiment", mode="rules"))
        answers = finished_work("ada", 0).answers
        for exercise in whole_course().exercises:
            typed = answers[exercise.name]
            if isinstance(exercise, Choice):
                typed = {v: k for k, v in exercise.lettered(Work("ada")).items()}[typed]
            if exercise.name == "why-result":
                self.assertIn("correct (valid", self.lab.post("experiment", mode="rules")["form"])
            reply = self.lab.post("answer", exercise=exercise.name, typed=typed)
            self.assertIn('"state">done', reply.get("form", reply), exercise.name)
        standing = "24 of 24 exercises done, and 6 of 6 optional ones; 13 of 13"
        self.assertIn(standing, run_cli("learn", "--list", "--out", self.out).out)
        self.assertEqual(read_json(self.out / "course" / "submission-ada.json"), self.saved())

    def test_the_contents_tick_an_episode_whose_exercises_are_done(self):
        def ticked():
            return re.findall(r'href="(\d+)[^"]*">[^<]*<span[^>]*"finished"', self.lab.page())

        self.lab.post("enrol", id="ada", name="")
        self.assertEqual(ticked(), [])
        answers = finished_work("ada", 0).answers
        for name in ("valid-and-wrong", "why-valid", "code-mask"):
            self.lab.post("answer", exercise=name, typed=answers[name])
        self.assertEqual(ticked(), ["01", "11"])

    def test_it_shares_the_work_with_the_terminal(self):
        (sheet := self.folder / "sheet.txt").write_text("learner: ada\nvalid-and-wrong: a\n")
        self.succeed("learn", "--answers", sheet)
        self.assertIn("Not quite", self.lab.page("01-valid-and-wrong"))
        self.assertIn("stands", self.lab.post("answer", exercise="1", typed="c d")["form"])
        with sole_writer(self.out / "course"):
            self.assertIn("another run", self.lab.post("hint", exercise="2")["error"])
        self.assertEqual(self.saved()["answers"], {"valid-and-wrong": "a"})

    def test_practice_gives_nothing_away_and_saves_nothing(self):
        self.lab.post("enrol", id="ada", name="")
        self.assertIn("error", self.lab.post("practice", exercise="1", variation="1", typed="a"))
        self.lab.post("answer", exercise="1", typed="a")
        self.assertIn("error", self.lab.post("practice", exercise="1", variation="0", typed="a"))
        reply = self.lab.post("practice", exercise="1", variation="1", typed="b")
        self.assertIn("not marked", reply["form"])
        self.assertEqual(self.saved()["answers"], {"valid-and-wrong": "a"})

    def test_a_file_edited_elsewhere_is_kept(self):
        self.lab.post("enrol", id="ada", name="")
        (self.out / "course" / "is_amount.py").write_text("# an hour's work\n")
        source = "\ndef is_amount(value):\n\treturn '</textarea>' == value\n"
        form = self.lab.post("answer", exercise="code-is-amount", typed=source)["form"]
        shown = re.search(r"(?s)<textarea[^>]*>\n(.*)</textarea>", form)[1]
        self.assertEqual(html.unescape(shown), source)
        self.assertIn("An amount is any integer", form)
        kept = [path.read_text() for path in self.out.rglob("is_amount*.py")]
        self.assertIn("# an hour's work\n", kept)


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
        self.assertNotIn("Only the last", self.read(1, "\nquit\n").out)
        said = self.read(1, "3\n").out
        self.assertIn("Only the last", said)
        self.assertNotIn("53 silent failures", said)
        with running_lab(self.out) as lab:
            self.assertIn("You said: <b>Correct", lab.page("01-valid-and-wrong"))

    def test_every_episode_can_be_read_to_its_end(self):
        for episode in range(1, 16):
            said = self.read(episode, "1\n" * 9).out
            self.assertIn("Key points", said)
            self.assertEqual(f"--read {episode + 1}" in said, episode < 15)
            self.assertNotRegex(said, r"<!--|<details|\*\*Predict")
        self.assertEqual(self.read(16).status, 2)

    def test_a_replay_says_nothing_of_verdicts_that_it_does_not_show(self):
        replay = ("run", "--recorded", "invoices-gpt2-large", "--limit", "3")
        self.assertEqual(self.succeed(*replay).err, "")
        self.assertIn("current rule", self.succeed(*replay, "--details").err)


class Installed(unittest.TestCase):
    def test_commands_name_the_package_and_its_files(self):
        written = (
            "See data/a.\n$ python3 -m src.cli verify --data lesson/c.jsonl --out outputs/c\n"
            '>>> from src.records import read_run\n>>> read_run(Path("data/r"))\n'
        )
        with mock.patch.multiple("src.lab.pages", PROGRAM="lab", ROOT=Path("/my env/lab")):
            self.assertEqual(
                as_installed(written),
                "See data/a.\n$ lab verify --data '/my env/lab/lesson/c.jsonl' --out outputs/c\n"
                '>>> from lab.records import read_run\n>>> read_run(Path("/my env/lab/data/r"))\n',
            )


class Safeguards(unittest.TestCase):
    def test_the_slider_gives_the_verdicts_that_extract_would(self):
        accepted = 0
        for folder in RECORDED.glob("grounded-*"):
            run = score_run(read_run(folder))
            verdicts = (
                Judge(run.task).verdict(each.document.text, each.row, Rule(0.6))["verdict"]
                for each in run.modes["grounded"]
            )
            accepted += list(verdicts).count("accept")
        shown = text_of(joined(at_threshold(Request({"threshold": "60"}))))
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


@needs_engine
class WithAModel(FolderCase):
    def test_a_typed_ticket_is_answered_and_stepped_through(self):
        os.environ["EXTRACTLAB_API_KEY"] = "k"
        with real_server(key="k") as server, running_lab(self.out, "--endpoint", server.url) as lab:
            ran = run_cli("try", "Montant : 7.", "--modes", "constrained", "--endpoint", server.url)
            form = "Catégorie : technique. Priorité : haute. Montant : 7."
            cued, asked = (
                lab.post("run", text=text, modes="grounded", **TYPED)["result"]
                for text in (form, "Il neige sur 7 ou 8 villes, urgent ou pas.")
            )
            stepped = lab.post("trace", text="Montant : 7.", **TYPED)["result"]
        self.assertRegex(ran.out, r"(?s)valid: yes.*Forced tokens: [1-9].*the model wanted")
        self.assertIn("The model was not asked", cued)
        self.assertIn("The second reading", asked)
        free, constrained = (
            [
                allowed
                for *_, candidates in json.loads(html.unescape(data))["steps"]
                for *_, allowed in candidates
            ]
            for data in re.findall('data-trace="(.*?)"', stepped)
        )
        self.assertEqual(set(free), {True})
        self.assertIn(False, constrained)
