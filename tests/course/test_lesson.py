import json
import re
import unittest
from xml.etree import ElementTree

from lesson.ask import ask
from scripts.refresh_lesson import excerpt, refreshed_pages
from src.course.exercises.dice import FIRST_TICKET
from src.course.syllabus import exercises
from src.lab.episodes import episodes, guess_prompts
from src.plumbing.paths import LESSON
from src.plumbing.system import WINDOWS
from src.structure import SCHEMA
from tests.helpers.stand_in import StandIn
from tests.helpers.support import FolderCase, write_jsonl


class Lesson(FolderCase):
    maxDiff = None

    @unittest.skipIf(WINDOWS, "the lesson shows commands and paths as a POSIX shell prints them")
    def test_the_output_shown_is_what_the_commands_print(self):
        for page, fresh in refreshed_pages().items():
            with self.subTest(page.name):
                fix = "run python3 -m scripts.refresh_lesson, then read the prose beside the diff"
                self.assertEqual(page.read_text(encoding="utf-8"), fresh, fix)

    def test_each_episode_asks_before_it_shows(self):
        for page in LESSON.glob("[0-9]*.md"):
            with self.subTest(page.name):
                order = r"\*\*Question\.\*\*.*\*\*Predict.*<details>.*</details>.*## Key points"
                self.assertRegex(page.read_text(encoding="utf-8"), re.compile(order, re.DOTALL))

    def test_each_prediction_has_one_right_guess(self):
        for prompt in guess_prompts().values():
            right = [each for each in prompt.choices or [prompt.right] if prompt.is_right(each)]
            self.assertEqual(right, [prompt.right])

    def test_the_contents_give_each_episodes_own_time_and_the_core_two_hours(self):
        text = (LESSON / "README.md").read_text(encoding="utf-8")
        listed = {page: int(time) for page, time in re.findall(r"\((\S+)\.md\) .* (\d+) \|", text)}
        own = {
            e.address: int(re.search(r"(\d+) minutes", e.parts[1].source)[1]) for e in episodes()
        }
        self.assertEqual(list(listed.items()), list(own.items()))
        self.assertLessEqual(sum(own[e.address] for e in episodes() if not e.optional), 125)

    def test_the_function_that_is_shown_sends_r4s_requests(self):
        with StandIn() as server:
            for constrained in (False, True):
                ask(server.url, FIRST_TICKET.text, constrained)
            shown = server.counted[:]
            data = write_jsonl(self.folder / "one.jsonl", [{"text": FIRST_TICKET.text}])
            words = ("--modes", "free,constrained", "--endpoint", server.url)
            self.succeed("generate", "--data", data, *words)
        observing = ("logprobs", "top_logprobs")
        sent = [{k: v for k, v in body.items() if k not in observing} for body in server.counted]
        self.assertEqual(sent[2:], shown)

    def test_each_exercise_is_in_its_episode_and_in_the_solutions(self):
        for exercise in exercises():
            for page in (exercise.page, LESSON / "SOLUTIONS.md"):
                text = page.read_text(encoding="utf-8")
                self.assertTrue(f"`{exercise.name}`" in text, f"{exercise.name} in {page.name}")
            self.assertTrue(exercise.hints and exercise.title, exercise.name)

    def test_the_schema_that_is_shown_is_the_real_one(self):
        text = (LESSON / "03-the-contract.md").read_text(encoding="utf-8")
        self.assertEqual(json.loads(re.search(r"(?s)```json\n(.*?)```", text)[1]), SCHEMA)

    def test_each_picture_is_used_and_stands_alone(self):
        text = "".join(page.read_text(encoding="utf-8") for page in LESSON.glob("*.md"))
        pictures = sorted((LESSON / "pictures").iterdir())
        self.assertEqual(
            sorted(re.findall(r"\(pictures/(.*?)\)", text)), [p.name for p in pictures]
        )
        for picture in pictures:
            tags = {node.tag.split("}")[1] for node in ElementTree.parse(picture).iter()}
            # A Git host shows no script, no foreign object and nothing from another file.
            self.assertEqual(tags - {"path"}, {"svg", "title", "desc", "style", "rect", "text"})


class Excerpts(unittest.TestCase):
    ACTUAL = ["title", "", "mode exact", "free 1", "rules 3", "forced 2", "", "saved"]

    def test_a_true_excerpt_is_kept(self):
        for shown in (self.ACTUAL, ["..."], ["title", "...", "free 1", "..."], ["...", "saved"]):
            self.assertEqual(excerpt(shown, self.ACTUAL), shown)

    def test_a_moved_figure_and_a_new_row_are_taken_in(self):
        shown = ["...", "mode exact", "free 9", "forced 7", "..."]
        self.assertEqual(excerpt(shown, self.ACTUAL), ["...", *self.ACTUAL[2:6], "..."])

    def test_a_table_is_shown_whole(self):
        actual = ["title", "mode  n", "----  -", "free  1", "json  2", "", "saved"]
        self.assertEqual(
            excerpt(["...", *actual[1:4], "..."], actual), ["...", *actual[1:5], "..."]
        )

    def test_lines_cannot_be_left_out_without_saying_so(self):
        for shown in ([], ["title"], ["free 1", "..."], ["...", "free 1"], ["...", "x", "..."]):
            self.assertNotEqual(excerpt(shown, self.ACTUAL), shown)
