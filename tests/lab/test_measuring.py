"""Episode 9's experiment and the capstone, in the lab and in a terminal, on stand-in servers."""

import io
import json
import shlex
from dataclasses import replace
from unittest import mock

from benchmarks.grade import finished_work
from src.course import capstone
from src.course.assignment import whole_course
from src.course.work import Work, parse_work
from src.plumbing.errors import InputError
from src.plumbing.paths import LESSON
from src.plumbing.system import WINDOWS
from tests.helpers.lab_server import running_lab
from tests.helpers.stand_in import StandIn, envelope, obedient
from tests.helpers.support import FolderCase, read_json, read_jsonl

SOLUTIONS = {
    name: (LESSON / "solutions" / file).read_text(encoding="utf-8")
    for name, file in capstone.FILES.items()
}
LABELS = {row["text"]: row["expected"] for row in read_jsonl(LESSON / "solutions/capstone.jsonl")}
REWORDING = {"reword": "Montant : 5.", "relabel": "null null 5", "forecast": "correct"}
find = whole_course().find


def right_if_told_of_null(call):
    if "null" in call.body["messages"][0]["content"]:
        call.send(envelope(json.dumps(LABELS[call.text])))
    else:
        obedient(call)


class MeasuringCase(FolderCase):
    def saved(self):
        return read_json(self.out / "course" / "submission-ada.json")

    def lab_with(self, answers, *options):
        lab = self.enterContext(running_lab(self.out, *options))
        lab.post("enrol", id="ada", name="")
        for name, typed in answers.items():
            self.assertIn('"state">done', lab.submit(name, typed=typed)["form"])
        return lab


class Rewording(MeasuringCase):
    def test_neither_a_failed_call_nor_rules_keeps_the_model_from_being_run(self):
        server = self.enterContext(StandIn(lambda call: call.send({"error": "broken"}, 400)))
        lab = self.lab_with(REWORDING, "--endpoint", server.url)
        self.assertIn("no result", lab.submit("why-result", "measure", how="constrained")["error"])
        self.assertEqual(self.saved()["rows"], [])
        form = lab.submit("why-result", "measure", how="rules")["form"]
        self.assertIn("Run both in mode constrained", form)
        self.assertIn("error", lab.submit("why-result", "measure", how="constrained"))
        server.answer = obedient
        form = lab.submit("why-result", "measure", how="constrained")["form"]
        self.assertNotIn("Run both", form)
        self.assertEqual([row["mode"] for row in self.saved()["rows"]], ["constrained"] * 2)


class Capstone(MeasuringCase):
    READY = SOLUTIONS | {capstone.FORECAST: "second"}

    def test_own_prompts_in_the_lab_and_graded_from_the_rows(self):
        server = self.enterContext(StandIn(right_if_told_of_null))
        lab = self.lab_with(self.READY, "--endpoint", server.url)
        self.assertIn("Recorded", lab.submit(capstone.CHANCE, "measure", how="recorded")["form"])
        form = lab.submit(capstone.CHANCE, "measure", how="model")["form"]
        self.assertRegex(form, "in capstone.toml.*12 only with the second")
        self.assertEqual(len(server.counted), 24)
        self.assertIn("Right: second", lab.submit(capstone.CHANCE, typed="second")["form"])
        lab.submit(capstone.LABELS, typed="[]")
        work = parse_work(json.dumps(self.saved()), "it")
        self.assertEqual(work.answers[capstone.LABELS], SOLUTIONS[capstone.LABELS])
        self.assertTrue(find(capstone.CHANCE).is_right(work))
        # Nothing but the rows decides: with seven answers spoilt, five documents have changed.
        for row in work.capstone["rows"][:14]:
            row["raw"] = "{}"
        self.assertEqual(find(capstone.CHANCE).mistakes(work), ["said second; the rows say chance"])
        self.assertFalse(find(capstone.CHANCE).is_right(replace(work, capstone={})))

    def test_rows_never_stand_for_another_prompt(self):
        server = self.enterContext(StandIn(right_if_told_of_null))
        lab = self.lab_with(self.READY, "--endpoint", server.url)
        stale = lab.submit(capstone.CHANCE, "measure", how="model")["form"]
        lab.submit(capstone.PROMPTS, typed=SOLUTIONS[capstone.PROMPTS].replace("booking", "table"))
        reply = lab.submit(capstone.CHANCE, card=stale, typed="second")
        self.assertIn("Nothing was saved", reply["form"])
        self.assertNotIn("capstone", self.saved())

    def test_prompts_that_run_would_refuse_are_not_done(self):
        lab = self.lab_with({capstone.SCHEMA: SOLUTIONS[capstone.SCHEMA]})
        misspelt = SOLUTIONS[capstone.PROMPTS].replace('"schema"', '"grammar"')
        form = lab.submit(capstone.PROMPTS, typed=misspelt)["form"]
        self.assertRegex(form, "(?s)not passing yet.*enforce")

    def test_the_recording_does_not_stand_for_other_documents(self):
        mine = self.READY | {capstone.LABELS: SOLUTIONS[capstone.LABELS].replace("Monday", "May")}
        lab = self.lab_with(mine)
        self.assertIn("line 12", lab.submit(capstone.CHANCE, "measure", how="recorded")["error"])
        self.assertIn("no model", lab.submit(capstone.CHANCE, "measure", how="model")["error"])

    def test_in_a_terminal_with_the_commands_that_it_prints(self):
        def learn(name, typed=""):
            with mock.patch("sys.stdin", io.StringIO(typed)):
                return self.succeed("learn", "--id", "ada", name).out

        for name, source in SOLUTIONS.items():
            learn(name)
            spaced = source.replace("}}}\n", "}}}\n\n")  # As the starter's labels are.
            (self.out / "course" / capstone.FILES[name]).write_text(spaced)
            self.assertIn("That will do", learn(name))
        learn(capstone.FORECAST, "first\n")
        printed = [line for line in learn(capstone.CHANCE).splitlines() if "src.cli run" in line]
        live, recorded = (shlex.split(line, posix=not WINDOWS)[3:] for line in printed)
        self.succeed(*recorded)
        self.assertIn("to the lesson's prompts", learn(capstone.CHANCE))
        with StandIn(right_if_told_of_null) as server:
            self.succeed(*live, "--endpoint", server.url)
        self.assertIn("Not quite. The answer is second", learn(capstone.CHANCE, "chance\n"))
        self.succeed("grade", self.out / "course" / "submission-ada.json")
        feedback = (self.out / "grades/feedback/feedback-ada.txt").read_text(encoding="utf-8")
        self.assertIn("gained 12 and lost 0", " ".join(feedback.split()))

    def test_a_file_that_will_not_do_says_why(self):
        schema, prompts, labels = SOLUTIONS.values()
        for name, source, why in (
            (capstone.SCHEMA, find(capstone.SCHEMA).starter.read_text(), "flat"),
            (capstone.SCHEMA, schema.replace(', "null"', ""), "nullable"),
            (capstone.SCHEMA, schema.replace('"adults", ', ""), "party.adults can be left out"),
            (capstone.PROMPTS, find(capstone.PROMPTS).starter.read_text(), "no `instruction`"),
            (capstone.PROMPTS, prompts + "[mode.third]", "exactly two"),
            (capstone.PROMPTS, "[mode", "not TOML"),
            (capstone.LABELS, find(capstone.LABELS).starter.read_text(), "line 1, .*each \\?"),
            (capstone.LABELS, labels.replace(": 8", ': "8"'), "line 9, .*breaks your schema"),
            (capstone.LABELS, labels.splitlines(True)[0] * 12, "each only once"),
        ):
            (mistake,) = find(name).mistakes(Work("ada", answers=SOLUTIONS | {name: source}))
            self.assertRegex(mistake, why)

    def test_a_damaged_run_is_refused_or_earns_nothing(self):
        work = finished_work("ada", 0)
        self.assertTrue(find(capstone.CHANCE).is_right(work))
        for damage in ({"rows": [{}]}, {"modes": ["a"]}, {"rows": None}):
            saved = vars(work) | {"capstone": work.capstone | damage}
            self.assertRaises(InputError, parse_work, json.dumps(saved), "it")
        for damage in ({"modes": ["a", "a"]}, {"modes": ["a", "b"]}, {"rows": []}):
            damaged = replace(work, capstone=work.capstone | damage)
            self.assertFalse(find(capstone.CHANCE).is_right(damaged), damage)
