"""Signs of copying. Each is a flag for a person to look into, and none changes a mark."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from functools import cache
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from ..capstone import LABELS
from ..kinds import Edit, Prediction, Written
from ..work import Work
from .grading import Graded
from .learners import Learner, listed

FALSE_ALARMS = 0.01  # The most flags to expect in a class in which nobody copies.
_FEWEST_MATCHES = 4
_FEWEST_WORDS = 8  # Two people may well write the same short sentence.
_SAMPLE = 100  # Sets of questions from which to tell how common a right answer is.

_WORD = re.compile(r"\w+")
_DOCUMENT_TEXT = re.compile(r'"text"\s*:\s*"((?:[^"\\]++|\\.)*+)"')

_Answer = tuple[str, Hashable]  # An exercise, and an answer to it as its form reads it.


def flag_copying(everyone: Mapping[Learner, Graded]) -> None:
    learners = list(everyone)
    for copier, source, count, wrong in suspected_copies(list(everyone.values())):
        learners[copier].flags.append(
            f"{count} of their {wrong} wrong answers are right for "
            f"the questions of {learners[source].id}"
        )
        learners[source].flags.append(f"the answers of {learners[copier].id} fit their questions")
    writers = defaultdict(list)
    for learner, graded in everyone.items():
        for name, text in _own_writing(graded):
            words = _WORD.findall(text.casefold())
            # Chinese and Japanese have no spaces, so there a long text stands for many words.
            if len(words) >= _FEWEST_WORDS or len("".join(words).encode()) >= 10 * _FEWEST_WORDS:
                writers[name, " ".join(words)].append(learner)
    shared = defaultdict(list)
    for (name, _), some in writers.items():
        if len({each.chosen for each in some}) > 1:  # A group's members share one file.
            for learner in some:
                shared[learner, listed(some, learner)].append(name)
    for (learner, others), names in shared.items():
        learner.flags.append(f"wrote the same as {others} for {', '.join(names)}")


def _own_writing(graded: Graded) -> Iterator[tuple[str, str]]:
    """Explanations, and documents added to the capstone. Right code is too often the same."""
    for exercise in graded.assignment.exercises:
        answer = graded.work.answers.get(exercise.name, "")
        if isinstance(exercise, Written):
            yield exercise.name, answer
        elif isinstance(exercise, Edit) and exercise.name == LABELS:
            added = set(_DOCUMENT_TEXT.findall(answer)) - _given_texts(exercise.starter)
            yield exercise.name, " ".join(sorted(added))


@cache
def _given_texts(starter: Path) -> set[str]:
    return set(_DOCUMENT_TEXT.findall(starter.read_text(encoding="utf-8")))


class SuspectedCopy(NamedTuple):
    copier: int  # A place in the class, as is `source`.
    source: int
    matches: int
    wrong: int


def suspected_copies(everyone: Sequence[Graded]) -> Iterator[SuspectedCopy]:
    """Whose wrong answers are one classmate's, far more often than chance.

    A classmate's own mistakes count too, but only beside enough answers that are right for that
    classmate's questions: two people who guess may guess alike.
    """
    right_for: dict[_Answer, list[int]] = defaultdict(list)
    mistake_of: dict[_Answer, list[int]] = defaultdict(list)
    for place, graded in enumerate(everyone):
        for mark in graded.automatic:
            right_for[mark.exercise.name, mark.truth].append(place)
            mistake_of[mark.exercise.name, mark.slip].append(place)
    classmates, made_up = len(everyone) - 1, Counter[_Answer]()
    for place, graded in enumerate(everyone):
        wrong = [(m.exercise.name, m.slip) for m in graded.marks if m.slip is not None]
        right = Counter(chain.from_iterable(right_for[answer] for answer in wrong))
        sources = [other for other, count in right.items() if count >= _FEWEST_MATCHES]
        if not sources:
            continue
        alike = right + Counter(chain.from_iterable(mistake_of[answer] for answer in wrong))
        source = max(sources, key=alike.__getitem__)
        made_up = made_up or _made_up_answers(everyone)
        # For each answer, the chance that it is right for a classmate, or was their mistake too.
        fits = [(len(right_for[a]) + made_up[a]) / max(len(everyone), _SAMPLE) for a in wrong]
        shared = [(len(mistake_of[a]) - 1) / classmates for a in wrong]
        either = [min(one + other, 1) for one, other in zip(fits, shared, strict=True)]
        chance = min(_at_least(right[source], fits), _at_least(alike[source], either))
        if chance * len(everyone) * classmates <= FALSE_ALARMS:
            yield SuspectedCopy(place, source, right[source], len(wrong))


def _made_up_answers(everyone: Sequence[Graded]) -> Counter[_Answer]:
    """A small class is too few to judge by, so it is filled up with other ids' right answers."""
    counts: Counter[_Answer] = Counter()
    for number in range(len(everyone), _SAMPLE):
        like = everyone[number % len(everyone)]
        work = Work(f"sample {number}", format=like.work.format)
        for exercise in like.assignment.of_kind(Prediction):
            if exercise.marks:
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
