"""Signs of copying. Each is a flag for a person to look into, and none changes a mark."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from ..kinds import Prediction, Written
from ..work import Work
from .grading import Graded
from .learners import Learner, listed

FALSE_ALARMS = 0.01  # The most flags to expect in a class in which nobody copies.
_FEWEST_MATCHES = 4
_FEWEST_WORDS = 8  # Two people may well write the same short sentence.
_SAMPLE = 100  # Sets of questions from which to tell how common a right answer is.

_WORD = re.compile(r"\w+")

_Answer = tuple[str, Hashable]  # An exercise, and an answer to it as its form reads it.


def flag_copying(everyone: Mapping[Learner, Graded]) -> None:
    learners = list(everyone)
    for copier, source, count, wrong in borrowed_answers(list(everyone.values())):
        learners[copier].flags.append(
            f"{count} of their {wrong} wrong answers are right for "
            f"the questions of {learners[source].id}"
        )
        learners[source].flags.append(f"the answers of {learners[copier].id} fit their questions")
    writers = defaultdict(list)
    for learner, graded in everyone.items():
        for exercise in graded.assignment.of_kind(Written):
            words = _WORD.findall(graded.work.answers.get(exercise.name, "").casefold())
            # Chinese and Japanese have no spaces, so there a long text stands for many words.
            if len(words) >= _FEWEST_WORDS or len("".join(words).encode()) >= 10 * _FEWEST_WORDS:
                writers[exercise.name, " ".join(words)].append(learner)
    shared = defaultdict(list)
    for (name, _), some in writers.items():
        if len({each.chosen for each in some}) > 1:  # A group's members share one file.
            for learner in some:
                shared[learner, listed(some, learner)].append(name)
    for (learner, others), names in shared.items():
        learner.flags.append(f"wrote the same as {others} for {', '.join(names)}")


class Borrowing(NamedTuple):
    copier: int  # A place in the class, as is `source`.
    source: int
    matches: int
    wrong: int


def borrowed_answers(everyone: Sequence[Graded]) -> Iterator[Borrowing]:
    """Who gave whose right answers as wrong ones, far more often than chance."""
    keys = _Keys(everyone)
    pairs = len(everyone) * (len(everyone) - 1)
    for place, graded in enumerate(everyone):
        wrong = [(m.exercise.name, m.slip) for m in graded.marks if m.slip is not None]
        count, source = keys.best_fit(wrong)
        if count >= _FEWEST_MATCHES:
            chance = _at_least(count, [*map(keys.chance, wrong)])
            if chance * pairs <= FALSE_ALARMS:
                yield Borrowing(place, source, count, len(wrong))


class _Keys:
    """Whose questions each answer is right for, as one bit a learner: a whole class in one step."""

    def __init__(self, everyone: Sequence[Graded]):
        self._everyone = everyone
        self._right_for: dict[_Answer, int] = defaultdict(int)
        for number, graded in enumerate(everyone):
            for mark in graded.automatic:
                self._right_for[mark.exercise.name, mark.truth] |= 1 << number

    def best_fit(self, answers: Sequence[_Answer]) -> tuple[int, int]:
        """The most of `answers` that are right for any one learner, and that learner's place."""
        at_least = [-1]  # The learners for whom at least 0, 1, 2... of them are right.
        for answer in answers:
            fits = self._right_for.get(answer, 0)
            at_least.append(0)
            for count in range(len(at_least) - 1, 0, -1):
                at_least[count] |= at_least[count - 1] & fits
        best = max(count for count, learners in enumerate(at_least) if learners)
        return best, at_least[best].bit_length() - 1

    def chance(self, answer: _Answer) -> float:
        """That it is right for a learner picked at random."""
        hits = self._right_for.get(answer, 0).bit_count() + self._made_up[answer]
        return hits / max(len(self._everyone), _SAMPLE)

    @cached_property
    def _made_up(self) -> Counter[_Answer]:
        """A small class is too few to judge by, so it is filled up with other ids' questions."""
        counts: Counter[_Answer] = Counter()
        for number in range(len(self._everyone), _SAMPLE):
            like = self._everyone[number % len(self._everyone)]
            work = Work(f"sample {number}", format=like.work.format)
            for exercise in like.assignment.of_kind(Prediction):
                question = exercise.question(work)
                counts[exercise.name, question.form.read(question.right)] += 1
        return counts


def _at_least(count: int, chances: Sequence[float]) -> float:
    """The chance that at least `count` of these independent events happen."""
    exactly = [1.0]
    for chance in chances:
        exactly = [
            missed * (1 - chance) + hit * chance
            for missed, hit in zip([*exactly, 0], [0, *exactly], strict=True)
        ]
    return sum(exactly[count:])
