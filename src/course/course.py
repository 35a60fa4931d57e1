"""One learner's course: what is done, what each exercise asks, and taking an answer.

It neither reads nor prints, so the terminal and the worksheet follow the same rules.
"""

from pathlib import Path

from ..errors import InputError, WorkError
from ..files import replacing
from ..inputs import own_files
from ..tasks.reading import read_text
from . import coding, experiment
from .questions import OUTCOME, Form, shown
from .syllabus import CONCLUSION, FORECAST, REWORD, Exercise, exercises, of_kind
from .work import MAX_ANSWER, MAX_BYTES, Work, file_stem, read_work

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


class Course:
    def __init__(self, work: Work, folder: Path):
        self.work, self.folder = work, folder
        self.submission = folder / f"submission-{file_stem(work.learner)}.json"

    def save(self) -> None:
        """The submission is kept up to date, so unfinished work can be handed in too."""
        self.work.save(self.folder / PROGRESS)
        self.work.save(self.submission)

    def is_done(self, exercise: Exercise) -> bool:
        if exercise.kind == "code":
            return exercise.passes(self.work.learner, self.work.results)
        return exercise.name in self.work.answers

    def is_final(self, exercise: Exercise) -> bool:
        """Code and explanations can be improved. What comes before a result cannot."""
        if exercise.kind == "experiment":
            return FORECAST in self.work.answers and self.is_done(exercise)
        return exercise.kind == "prediction" and self.is_done(exercise)

    def remaining(self) -> list[Exercise]:
        return [exercise for exercise in exercises() if not self.is_done(exercise)]

    def form(self, exercise: Exercise) -> Form | None:
        """None where any text will do."""
        if exercise.kind == "prediction":
            return exercise.question(self.work.learner).form
        return OUTCOME if exercise.name == FORECAST else None

    def text(self, exercise: Exercise) -> str:
        if exercise.kind == "prediction":
            return exercise.question(self.work.learner).text
        if exercise.kind == "code":
            return f"{exercise.ask}\n\n  Edit {self.code_file(exercise)}"
        if exercise.name == FORECAST and REWORD in self.work.answers:
            return f"  Yours   {self.work.answers[REWORD]}\n\n{exercise.ask}"
        if exercise.name == REWORD:
            return f"{shown(experiment.ticket_of(self.work.learner))}\n\n{exercise.ask}"
        return exercise.ask

    def hint(self, exercise: Exercise) -> str:
        """The next hint; after the last, the last again."""
        count = min(self.work.hints.get(exercise.name, 0) + 1, len(exercise.hints))
        self.work.hints[exercise.name] = count
        self.save()
        return f"Hint {count} of {len(exercise.hints)}: {exercise.hints[count - 1]}"

    def obstacle(self, exercise: Exercise) -> str | None:
        """What must happen before `exercise` can be answered."""
        needs = {FORECAST: REWORD, CONCLUSION: FORECAST}.get(exercise.name)
        if needs and needs not in self.work.answers:
            return f"`{exercise.name}` comes after `{needs}`."
        if exercise.name != CONCLUSION:
            return None
        if rows := experiment.collect(self.work, self.folder):
            self.work.rows = rows
            self.save()
        return None if self.work.rows else experiment.set_up(self.work, self.folder)

    def check(self, exercise: Exercise, typed: str) -> None:
        """Refuse what is no answer at all, so that a slip of the keys costs nothing."""
        if len(typed) > MAX_ANSWER:
            raise InputError(f"an answer has at most {MAX_ANSWER:,} characters")
        if (form := self.form(exercise)) and form.read(typed) is None:
            raise InputError(f"type {form.how}")
        original = experiment.ticket_of(self.work.learner).text
        if exercise.name == REWORD and typed.split() == original.split():
            raise InputError("that is the same ticket: change its wording")

    def answer(self, exercise: Exercise, typed: str) -> str:
        """Store the answer, and only then say what it was worth."""
        self.check(exercise, typed)
        self.work.answers[exercise.name] = typed
        self.save()
        if exercise.kind == "prediction":
            return exercise.question(self.work.learner).explain(typed)
        return "Saved."

    def code_file(self, exercise: Exercise) -> Path:
        """The learner's code. A missing file comes back as last checked, or else as the starter."""
        path = self.folder / exercise.starter.name
        if not path.exists():
            checked = self.work.answers.get(exercise.name)
            with replacing(path) as file:
                file.write(checked or exercise.starter.read_text(encoding="utf-8"))
        return path

    def check_code(self, exercise: Exercise) -> str:
        path, cases = self.code_file(exercise), exercise.cases(self.work.learner)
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
        predictions = [each for each in of_kind("prediction") if self.is_done(each)]
        right = sum(each.is_right(self.work.learner, self.work.answers) for each in predictions)
        done = len(exercises()) - len(self.remaining())
        return (
            f"{done} of {len(exercises())} exercises done; "
            f"{right} of {len(predictions)} predictions right at the first try."
        )
