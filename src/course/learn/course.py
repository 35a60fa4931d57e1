"""One learner's course: what is done, what each exercise asks, and taking an answer.

It neither reads nor prints, so the terminal, the worksheet and the lab follow the same rules.
"""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from copy import deepcopy
from pathlib import Path

from ...plumbing.console import printable
from ...plumbing.errors import InputError, WorkError
from ...plumbing.files import replacing, taking_turns
from ...plumbing.inputs import own_files
from ...plumbing.parsing import read_text
from ..assignment import Assignment
from ..assignment_file import read_assignment
from ..capstone import ChanceQuestion
from ..fixed_questions import FixedQuestion
from ..kinds import Edit, Exercise, Prediction
from ..work import MAX_ANSWER, MAX_BYTES, MAX_NAME, WORK_FORMAT, Work, file_stem, read_work

ASSIGNMENT = "assignment.toml"
PROGRESS = "progress.json"
ONE_TRY = (Prediction, FixedQuestion, ChanceQuestion)
ABOUT_THE_ID = (
    "Your id chooses your questions. In a class, type the one that your instructor asks for. "
    "On your own, any word will do."
)


def saved_work(folder: Path, learner: str | None = None) -> Work | None:
    """The work in progress.json, or else in `learner`'s submission, or else in the only one."""
    path = folder / PROGRESS
    if path.exists():
        advice = "Move it away to carry on from your submission file"
    else:
        found = list(folder.glob(f"submission-{file_stem(learner) if learner else '*'}.json"))
        if len(found) != 1:
            return None
        path, advice = found[0], "Move it away to start again"
    try:
        with own_files():
            return read_work(path)
    except InputError as error:
        raise InputError(f"{error}. {advice}") from None


def chosen_assignment(folder: Path, given: Path | None) -> Assignment:
    """The `given` file, or else the one given last time, or else the whole course."""
    saved = folder / ASSIGNMENT
    with nullcontext() if given else own_files():
        return read_assignment(given or (saved if saved.exists() else None))


class Course:
    """Each change starts from the work as it is on disk, so a terminal and a page can share it."""

    def __init__(self, work: Work, folder: Path, assignment: Assignment):
        self.work, self.folder, self.assignment = work, folder, assignment.set_for(work.format)
        self.exercises = self.assignment.exercises
        self.submission = folder / f"submission-{file_stem(work.learner)}.json"

    def save(self) -> None:
        """The submission is kept up to date, so unfinished work can be handed in too."""
        self.work.save(self.folder / PROGRESS)
        self.work.save(self.submission)

    def refresh(self) -> None:
        """Take in what another terminal or page has saved."""
        saved = saved_work(self.folder, self.work.learner) or self.work
        if (saved.learner, saved.format) != (self.work.learner, self.work.format):
            raise InputError(f"the work in {self.folder} has been replaced: start this again")
        vars(self.work).update(vars(saved))

    @contextmanager
    def changing(self) -> Iterator[Work]:
        """The latest work, which is saved if the block changes it."""
        with taking_turns(self.folder / PROGRESS):
            self.refresh()
            before = deepcopy(self.work)
            yield self.work
            if self.work != before:
                self.save()

    def remaining(self) -> list[Exercise]:
        """What is left to do, with the optional exercises last."""
        left = [exercise for exercise in self.exercises if not exercise.is_done(self.work)]
        return sorted(left, key=lambda exercise: exercise.optional)

    def state(self, exercise: Exercise) -> str:
        """What the hand-in holds: "right", "wrong", "done", "failing", "optional" or "to do"."""
        if not exercise.is_done(self.work):
            if exercise.name in self.work.answers:
                return "failing"
            return "optional" if exercise.optional else "to do"
        answer_is_withheld = isinstance(exercise, FixedQuestion) and not exercise.answer
        if not isinstance(exercise, ONE_TRY) or answer_is_withheld:
            return "done"
        return "right" if exercise.is_right(self.work) else "wrong"

    def place(self, exercise: Exercise) -> str:
        """As in "Exercise 3 of 19". The optional ones are counted apart, as in `standing`."""
        alike = [each for each in self.exercises if each.optional == exercise.optional]
        called = "Optional exercise" if exercise.optional else "Exercise"
        return f"{called} {alike.index(exercise) + 1} of {len(alike)}"

    def text(self, exercise: Exercise) -> str:
        if isinstance(exercise, Edit):
            return f"{exercise.text(self.work)}\n\n  Edit {self.file(exercise)}"
        return exercise.text(self.work)

    def hint(self, exercise: Exercise) -> str:
        """The next hint; after the last, the last again."""
        if not exercise.hints:
            return "There is no hint for this one."
        with self.changing() as work:
            count = min(work.hints.get(exercise.name, 0) + 1, len(exercise.hints))
            work.hints[exercise.name] = count
        return f"Hint {count} of {len(exercise.hints)}: {exercise.hints[count - 1]}"

    def awaited(self, exercise: Exercise) -> Exercise | None:
        """The first unfinished step before `exercise`, if it is a step of an experiment."""
        before = self.exercises[: self.exercises.index(exercise)] if exercise.needs else ()
        steps = (each for each in before if each.episode == exercise.episode)
        return next((each for each in steps if not each.is_done(self.work)), None)

    def obstacle(self, exercise: Exercise) -> str | None:
        """What must happen before `exercise` can be answered."""
        with self.changing() as work:
            earlier = self.awaited(exercise)
            if earlier:
                return f"`{exercise.name}` comes after `{earlier.name}`."
            return exercise.obstacle(work, self.folder)

    def check(self, exercise: Exercise, typed: str) -> str:
        """What would be saved. What is no answer at all is refused, so a slip costs nothing."""
        if len(typed) > MAX_ANSWER:
            raise InputError(f"an answer has at most {MAX_ANSWER:,} characters")
        return exercise.stored(self.work, typed)

    def answer(self, exercise: Exercise, typed: str) -> str:
        """Store the answer, and only then say what it was worth."""
        with self.changing() as work:
            if exercise.is_final(work):
                return f"Your first answer stands: {work.answers[exercise.name]}"
            stored = self.check(exercise, typed)
            if not isinstance(exercise, Edit):
                exercise.store(work, stored)
                return exercise.reply(work)
            self.file(exercise, stored)
        return self.check_file(exercise)

    def source(self, exercise: Edit) -> str:
        """The learner's file. A missing one comes back as last checked, or else as the starter."""
        path = self.folder / exercise.starter.name
        if not path.exists():
            return self.handed_in(exercise)
        with own_files():
            return read_text(path, MAX_BYTES)

    def handed_in(self, exercise: Edit) -> str:
        """The file as it was last checked. Until then, the starter."""
        return self.work.answers.get(exercise.name) or exercise.starter.read_text(encoding="utf-8")

    def file(self, exercise: Edit, source: str | None = None) -> Path:
        """Where the learner's file is, once `source` has been written to it."""
        path = self.folder / exercise.starter.name
        if source is not None or not path.exists():
            text = self.source(exercise) if source is None else source
            with replacing(path) as file:
                file.write(text)
        return path

    def check_file(self, exercise: Edit) -> str:
        """Try the learner's file, and put it in the hand-in whether it passes or not."""
        path = self.file(exercise)
        try:
            source = self.source(exercise)
            if len(source) > MAX_ANSWER:
                raise InputError(f"{path} has over {MAX_ANSWER:,} characters: shorten it")
        except InputError as error:
            return f"{error}. The hand-in is as it was."
        try:
            told, results = exercise.tried(self.work, path, source)
        except (InputError, WorkError) as error:
            told, results = str(error), None
        with self.changing() as work:
            if exercise.is_final(work):
                return "This step is closed, and the hand-in keeps the version that was measured."
            passed = work.answers[exercise.name] if exercise.is_done(work) else None
            exercise.store(work, source)
            work.results.pop(exercise.name, None)
            if source == exercise.starter.read_text(encoding="utf-8") or not source.strip():
                del work.answers[exercise.name]
            elif results:
                work.results[exercise.name] = results
            if passed and not exercise.is_done(work):
                told += f"\n\n{self._keep_passed(path, passed)}"
        return told

    def _keep_passed(self, path: Path, source: str) -> str:
        copy = path.with_name(f"passed-{path.name}")
        with replacing(copy) as file:
            file.write(source)
        return f"The hand-in no longer holds the version that passed. That one is kept as {copy}"

    def standing(self) -> str:
        """As in: 3 of 20 exercises done; 2 of 3 predictions right at the first try."""
        core = [each.is_done(self.work) for each in self.exercises if not each.optional]
        extra = [each.is_done(self.work) for each in self.exercises if each.optional]
        done = f"{sum(core)} of {len(core)} exercises done"
        if any(extra):
            done += f", and {sum(extra)} of {len(extra)} optional ones"
        made = [each for each in self.assignment.of_kind(Prediction) if each.is_done(self.work)]
        if not made:
            return f"{done}."
        right = sum(each.is_right(self.work) for each in made)
        return f"{done}; {right} of {len(made)} predictions right at the first try."


def enrolled(
    folder: Path,
    assignment: Assignment,
    learner: str,
    name: str = "",
    work_format: int | None = None,
) -> Course:
    """The course of `learner`, begun if it is new. The assignment is saved beside it."""
    with taking_turns(folder / PROGRESS):
        work = saved_work(folder, learner) or Work(learner, format=work_format or WORK_FORMAT)
        if work.learner != learner:
            raise InputError(
                f"the work in {folder} is for {work.learner!r}, and {learner!r} gets other "
                "questions: give each learner an --out of their own"
            )
        if work_format not in (None, work.format):
            raise InputError(
                f"the worksheet has other questions than the work in {folder}, which another "
                "version began: write a new worksheet, or choose another --out"
            )
        work.name = printable(name.strip() or work.name)[:MAX_NAME]
        work.assignment = assignment.title
        if assignment.source and assignment.source != _saved_source(folder / ASSIGNMENT):
            with replacing(folder / ASSIGNMENT) as file:
                file.write(assignment.source)
        course = Course(work, folder, assignment)
        course.save()
    return course


def _saved_source(path: Path) -> str:
    with own_files():
        return read_text(path, MAX_BYTES) if path.exists() else ""
