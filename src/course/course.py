"""One learner's course: what is done, what each exercise asks, and taking an answer.

It neither reads nor prints, so the terminal and the worksheet follow the same rules.
"""

from contextlib import nullcontext
from pathlib import Path

from ..errors import InputError, WorkError
from ..files import replacing
from ..inputs import own_files
from ..tasks.reading import read_text
from . import coding, experiment
from .assignment import Assignment
from .assignment_file import read_assignment
from .kinds import Code, Exercise, Prediction
from .work import MAX_ANSWER, MAX_BYTES, Work, file_stem, read_work

ASSIGNMENT = "assignment.toml"
PROGRESS = "progress.json"


def saved_work(folder: Path, learner: str | None = None) -> Work | None:
    """The work in progress.json, or else in `learner`'s submission, or else in the only one."""
    if (path := folder / PROGRESS).exists():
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
    def __init__(self, work: Work, folder: Path, assignment: Assignment):
        self.work, self.folder, self.assignment = work, folder, assignment.set_for(work)
        self.exercises = self.assignment.exercises
        self.submission = folder / f"submission-{file_stem(work.learner)}.json"

    def begin(self) -> None:
        """Save the work, and a copy of the assignment so that it need be named only once."""
        self.work.assignment = self.assignment.title
        if source := self.assignment.source:
            path = self.folder / ASSIGNMENT
            with own_files():
                is_there = path.exists() and read_text(path, MAX_BYTES) == source
            if not is_there:
                with replacing(path) as file:
                    file.write(source)
        self.save()

    def save(self) -> None:
        """The submission is kept up to date, so unfinished work can be handed in too."""
        self.work.save(self.folder / PROGRESS)
        self.work.save(self.submission)

    def remaining(self) -> list[Exercise]:
        return [exercise for exercise in self.exercises if not exercise.is_done(self.work)]

    def text(self, exercise: Exercise) -> str:
        if isinstance(exercise, Code):
            return f"{exercise.text(self.work)}\n\n  Edit {self.code_file(exercise)}"
        return exercise.text(self.work)

    def hint(self, exercise: Exercise) -> str:
        """The next hint; after the last, the last again."""
        if not exercise.hints:
            return "There is no hint for this one."
        count = min(self.work.hints.get(exercise.name, 0) + 1, len(exercise.hints))
        self.work.hints[exercise.name] = count
        self.save()
        return f"Hint {count} of {len(exercise.hints)}: {exercise.hints[count - 1]}"

    def obstacle(self, exercise: Exercise) -> str | None:
        """What must happen before `exercise` can be answered."""
        if exercise.needs and exercise.needs not in self.work.answers:
            return f"`{exercise.name}` comes after `{exercise.needs}`."
        if exercise.name != experiment.CONCLUSION:
            return None
        if rows := experiment.collect(self.work, self.folder):
            self.work.rows = rows
            self.save()
        return None if self.work.rows else experiment.set_up(self.work, self.folder)

    def check(self, exercise: Exercise, typed: str) -> str:
        """What would be saved. What is no answer at all is refused, so a slip costs nothing."""
        if len(typed) > MAX_ANSWER:
            raise InputError(f"an answer has at most {MAX_ANSWER:,} characters")
        return exercise.stored(self.work, typed)

    def answer(self, exercise: Exercise, typed: str) -> str:
        """Store the answer, and only then say what it was worth."""
        if exercise.is_final(self.work):
            return f"Your first answer stands: {self.work.answers[exercise.name]}"
        self.work.answers[exercise.name] = self.check(exercise, typed)
        self.save()
        return exercise.reply(self.work)

    def code_file(self, exercise: Code) -> Path:
        """The learner's code. A missing file comes back as last checked, or else as the starter."""
        path = self.folder / exercise.starter.name
        if not path.exists():
            checked = self.work.answers.get(exercise.name)
            with replacing(path) as file:
                file.write(checked or exercise.starter.read_text(encoding="utf-8"))
        return path

    def check_code(self, exercise: Code) -> str:
        path, cases = self.code_file(exercise), exercise.cases(self.work)
        try:
            if len(source := read_text(path, MAX_BYTES)) > MAX_ANSWER:
                raise InputError(f"{path} has over {MAX_ANSWER:,} characters: shorten it")
            results = coding.run_file(path, cases)
        except (InputError, WorkError) as error:
            return str(error)
        if source != exercise.starter.read_text(encoding="utf-8"):
            self.work.answers[exercise.name], self.work.results[exercise.name] = source, results
            self.save()
        failed = coding.failures(exercise.function, cases, results)
        first = [" The first that fails:", failed[0]] if failed else []
        return f"{len(cases) - len(failed)} of {len(cases)} cases pass." + "\n".join(first)

    def standing(self) -> str:
        made = [each for each in self.assignment.of_kind(Prediction) if each.is_done(self.work)]
        right = sum(each.is_right(self.work) for each in made)
        done = len(self.exercises) - len(self.remaining())
        return (
            f"{done} of {len(self.exercises)} exercises done; "
            f"{right} of {len(made)} predictions right at the first try."
        )
