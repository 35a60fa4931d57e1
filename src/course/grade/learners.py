"""Who handed in what. A download's names are believed over what a file says of itself."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from datetime import timedelta

from ...plumbing.errors import InputError
from ...plumbing.parsing import letters
from ..assignment import Assignment
from ..fixed_questions import MultipleChoice
from ..work import Work
from .decisions import CHECKED, EXCUSED, FILE, MARK, Decision, Decisions
from .grading import Entered, Graded, grade
from .hand_ins import HandIn
from .roster import Person, Roster


@dataclass(eq=False)
class Learner:
    id: str  # Empty for a broken file that names nobody.
    person: Person | None = None
    files: list[HandIn] = field(default_factory=list)
    decided: dict[str, Decision] = field(default_factory=dict)
    chosen: HandIn | None = None
    set_aside: dict[HandIn, str] = field(default_factory=dict)  # The others, each with why.
    graded: Graded | None = None
    remarks: list[str] = field(default_factory=list)  # What the instructor should know.
    flags: list[str] = field(default_factory=list)  # What a person should look into.
    has_classmates_file: bool = False
    excused_by_school: bool = False

    @property
    def work(self) -> Work | None:
        return self.chosen.work if self.chosen else None

    @property
    def name(self) -> str:
        work = self.work
        known = [
            self.person.name if self.person else "",
            work.name if work and work.learner == self.id else "",
            *(each.sender.name for each in self.files if each.sender),
            work.name if work and not self.has_classmates_file else "",
        ]
        return next(filter(None, known), "")

    @property
    def late_in_canvas(self) -> bool | None:
        return self.chosen.sender.late if self.chosen and self.chosen.sender else None

    @property
    def is_checked(self) -> bool:
        """Whether the instructor has dealt with the flags."""
        return CHECKED in self.decided or MARK in self.decided

    @property
    def status(self) -> str:
        is_overridden = MARK in self.decided
        if EXCUSED in self.decided or (self.excused_by_school and not is_overridden):
            return "excused"
        if self.has_classmates_file and not self.is_checked:
            return "held"
        if self.chosen or is_overridden:
            return "graded"
        return max((each.fault for each in self.set_aside), default="missing")

    @property
    def reason(self) -> str:
        """Why there is no mark, or what is unusual about it."""
        if (status := self.status) == "missing":
            return "nothing was handed in under this id"
        if status in ("broken", "duplicate"):
            return next(why for file, why in self.set_aside.items() if file.fault == status)
        held = ["no mark goes out until you record `checked` or a `mark` in decisions.csv"]
        return "; ".join(held * (status == "held") + self.remarks)

    def grade(self, assignment: Assignment, entered: Entered, late_by: timedelta) -> Graded:
        work = self.work or Work(self.id)  # An instructor's mark needs no file.
        self.graded = grade(work, assignment, self.decided, entered, late_by)
        if work.assignment and work.assignment != assignment.title:
            self.flags.append(f"did the assignment {work.assignment!r}, which is not this one")
        for each in self.graded.assignment.of_kind(MultipleChoice):
            if not {*work.answers.get(each.name, "").splitlines()} <= {*each.choices}:
                self.flags.append(f"chose an answer to {each.name} that is no longer a choice")
        return self.graded


def sort_out(
    hand_ins: Sequence[HandIn], roster: Roster | None, decisions: Decisions
) -> list[Learner]:
    """Everyone on the roster, and everyone else who handed something in."""
    learners = {each.id: Learner(each.id, each) for each in (roster.people if roster else ())}
    nameless = []
    for hand_in, owner in zip(hand_ins, _owners(hand_ins, roster, decisions), strict=True):
        if not owner:
            nameless.append(Learner("", files=[hand_in]))
        else:
            learners.setdefault(owner, Learner(owner)).files.append(hand_in)
    for learner in (*learners.values(), *nameless):
        learner.decided = decisions.about(learner.id)
        choose_file(learner, learner.person.ids if learner.person else {learner.id})
        if roster and learner.chosen and not learner.person:
            learner.remarks.append("this id is not on the roster")
    _flag_borrowed_ids(learners, roster, decisions)
    return [*sorted(learners.values(), key=lambda each: each.id), *nameless]


def _owners(hand_ins: Sequence[HandIn], roster: Roster | None, decisions: Decisions) -> list[str]:
    """The id of whoever handed in each file."""
    numbers = {each.sender.number for each in hand_ins if each.sender} - {""}
    if roster and roster.by_number and numbers and not numbers & roster.by_number.keys():
        raise InputError(
            f"nobody who is named in the download is in {roster.path}: "
            "export it from the same course, and for Moodle from the same assignment"
        )
    names = defaultdict(list)
    for each in hand_ins:
        if each.work and not each.sender:
            names[each.typed_id].append(each.work.name)
    disputed = {typed for typed, some in names.items() if _are_several_people(some)}
    known = [
        decisions.corrected_id(each.file)
        or (roster and _listed_sender(each, roster, each.typed_id in disputed))
        or ""
        for each in hand_ins
    ]
    taken = {owner for owner, each in zip(known, hand_ins, strict=True) if each.sender}
    strangers = _strangers(
        [each for each, owner in zip(hand_ins, known, strict=True) if not owner], roster, taken
    )

    def by_its_word(hand_in: HandIn) -> str:
        typed = strangers[hand_in.sender[:2]] if hand_in.sender else hand_in.typed_id
        person = roster and roster.find(typed)
        return decisions.corrected_id(typed) or (person.id if person else typed)

    return [owner or by_its_word(each) for owner, each in zip(known, hand_ins, strict=True)]


def _listed_sender(hand_in: HandIn, roster: Roster, is_disputed: bool) -> str:
    if sender := hand_in.sender:
        by_number = sender.number and roster.by_number
        person = roster.by_number.get(sender.number) if by_number else roster.named(sender.name)
    else:
        # A file or a folder that bears a learner's id, and nothing else, is that learner's.
        stems = re.sub(r"(?:submission-)?([^/]*)\.\w+$", r"\1", hand_in.file).split("/")
        found = (roster.find(stem.removesuffix(".zip")) for stem in stems if len(stem) > 2)
        person = next(filter(None, found), None)
        if not person and is_disputed and hand_in.work:
            person = roster.named(hand_in.work.name)
    return person.id if person else ""


def _strangers(
    hand_ins: Sequence[HandIn], roster: Roster | None, taken: set[str]
) -> dict[tuple[str, str], str]:
    """An id for each sender whom no roster names: the one typed, if it is theirs alone."""
    typed_by: dict[tuple[str, str], list[str]] = defaultdict(list)
    users = defaultdict(set)
    for each in hand_ins:
        if each.sender:
            typed_by[each.sender[:2]] += [each.typed_id] * bool(each.typed_id)
            users[each.typed_id].add(each.sender[:2])
    ids = {}
    for (name, number), typed in typed_by.items():
        person = roster.find(typed[0]) if roster and typed else None
        is_anothers = person and (person.id in taken or (number and person.number))
        is_free = typed and len(users[typed[0]]) == 1 and not is_anothers
        ids[name, number] = typed[0] if is_free else f"{name} {number}".strip().casefold()
    return ids


def _are_several_people(names: Sequence[str]) -> bool:
    """`Ada` and `Ada L.` are one."""
    spelled = [letters(name) for name in names]
    longest = max(spelled, key=len, default="")
    return not all(name in longest for name in spelled)


def choose_file(learner: Learner, ids: Collection[str]) -> None:
    """Settle which of a learner's files is graded, and say why each other one is not."""
    readable = [each for each in learner.files if each.work]
    learner.set_aside = {each: each.remark for each in learner.files if not each.work}
    if decision := learner.decided.get(FILE):
        wanted = decision.text.lstrip("'")
        rivals = [each for each in readable if f"/{each.file}".endswith(f"/{wanted}")][:1]
        if not rivals:
            raise InputError(f"{decision.where}: {learner.id} has no readable file {wanted!r}")
    else:
        own = [each for each in readable if each.typed_id in ids] or readable
        saved = [each for each in own if not each.is_worksheet]
        sheets = [each for each in own if each.is_worksheet]
        rivals = [each for each in sheets if all(_goes_beyond(each, s) for s in saved)] or saved
    if not rivals:
        return
    chosen, why = _best(rivals, learner)
    learner.set_aside |= {each: why for each in readable if each is not chosen}
    if chosen:
        learner.chosen = chosen
        learner.set_aside |= {e: f"{chosen.file} was graded" for e in readable if e not in rivals}
        learner.remarks += filter(None, [chosen.remark])
        sheets = [each for each in readable if each.is_worksheet]
        if not decision and any(each.answers.keys() - chosen.answers.keys() for each in sheets):
            learner.flags.append(f"their worksheet has answers that {chosen.file} lacks")


def _goes_beyond(worksheet: HandIn, saved: HandIn) -> bool:
    """A worksheet that was filled in and never given to `learn` lies beside an emptier file."""
    has_experiment = bool(saved.work and saved.work.rows)
    return not has_experiment and saved.answers.items() < worksheet.answers.items()


def _best(rivals: Sequence[HandIn], learner: Learner) -> tuple[HandIn | None, str]:
    """The one that holds all of the others' answers, or else the last upload. Why not the rest."""
    names = sorted({each.work.name for each in rivals if each.work and not each.sender})
    if _are_several_people(names):
        learner.flags.append(f"files with this id bear different names: {', '.join(names)}")
        return None, "say whose each file is in decisions.csv"
    # Of two equal files, the one that came on time.
    fullest = max(rivals, key=lambda f: (len(f.answers), not (f.sender and f.sender.late)))
    if all(each.answers.items() <= fullest.answers.items() for each in rivals):
        return fullest, f"its answers are all in {fullest.file}, which was graded"
    uploads = [each.sender.upload if each.sender else 0 for each in rivals]
    last = [each for each, upload in zip(rivals, uploads, strict=True) if upload == max(uploads)]
    if len(last) == len(rivals) or not all(uploads):
        return None, f"{len(rivals)} files give different answers: choose one in decisions.csv"
    chosen, why = _best(last, learner)
    return chosen, f"{chosen.file} came later, and was graded" if chosen else why


def _flag_borrowed_ids(
    learners: dict[str, Learner], roster: Roster | None, decisions: Decisions
) -> None:
    """A file with a classmate's id flags both of them, and waits for the instructor."""
    users = defaultdict(list)
    for learner in learners.values():
        if not (chosen := learner.chosen):
            continue
        typed = chosen.typed_id
        users[typed].append(learner)
        if not learner.person or typed in learner.person.ids:
            continue
        if roster and (person := roster.find(typed)):
            learner.has_classmates_file = not decisions.corrected_id(chosen.file)
            learner.flags.append(f"handed in a file with the id of {person.id}")
            learners[person.id].flags.append(f"{learner.id} handed in a file with this id")
        else:
            learner.remarks.append(f"typed the id {typed!r}, and is graded on its questions")
    for typed, some in users.items():
        if len(some) > 1 and not (roster and roster.find(typed) and all(e.person for e in some)):
            for learner in some:
                learner.flags.append(
                    f"has the same id in the file, {typed!r}, as {listed(some, learner)}"
                )


def listed(some: Sequence[Learner], but: Learner) -> str:
    """The others' ids, in a few words however many they are."""
    ids = [each.id for each in some[:4] if each is not but][:3]
    more = len(some) - 1 - len(ids)
    return ", ".join(ids) + f" and {more} more" * bool(more)
