"""Matches submissions to learners, picks the file to grade, and flags doubtful cases."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from datetime import timedelta

from ...plumbing.console import printable
from ...plumbing.errors import InputError
from ...plumbing.parsing import letters
from ..assignment import Assignment
from ..syllabus import exercises
from ..work import Work
from .decisions import CHECKED, EXCUSED, FILE, MARK, Decision, Decisions
from .grading import UNREADABLE, UNSCORABLE, Graded, grade
from .hand_ins import HandIn
from .roster import Person, Roster


@dataclass(eq=False)
class Learner:
    id: str  # Empty for a broken file that names nobody.
    person: Person | None = None
    group: str = ""  # In a group assignment, whose members all get its files.
    files: list[HandIn] = field(default_factory=list)
    decided: dict[str, Decision] = field(default_factory=dict)
    outdated: list[Decision] = field(default_factory=list)  # Those made about other answers.
    chosen: HandIn | None = None
    set_aside: dict[HandIn, str] = field(default_factory=dict)  # The others, each with why.
    graded: Graded | None = None
    remarks: list[str] = field(default_factory=list)  # What the instructor should know.
    flags: list[str] = field(default_factory=list)  # What a person should look into.
    is_in_doubt: bool = False  # The mark may well be wrong, so it waits for the instructor.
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
            work.name if work and not self.is_in_doubt else "",
        ]
        return printable(next(filter(None, known), ""))

    @property
    def title(self) -> str:
        return f"{self.name} ({self.id})" if self.name else self.id

    @property
    def is_checked(self) -> bool:
        """Whether the instructor has dealt with the flags."""
        return not self.outdated and (CHECKED in self.decided or MARK in self.decided)

    @property
    def status(self) -> str:
        is_overridden = MARK in self.decided
        if EXCUSED in self.decided or (self.excused_by_school and not is_overridden):
            return "excused"
        if self.outdated or (self.is_in_doubt and not self.is_checked):
            return "held"
        if self.chosen or is_overridden:
            return "graded"
        if not self.set_aside:
            return "missing"
        return "duplicate" if any(each.work for each in self.set_aside) else "broken"

    @property
    def reason(self) -> str:
        """Why there is no mark, or what is unusual about it."""
        status, reasons = self.status, list(self.remarks)
        if status == "missing":
            return "nothing was handed in under this id"
        if status in ("broken", "duplicate"):
            return next(why for file, why in self.set_aside.items() if file.fault == status)
        if self.outdated:
            reasons.insert(0, "delete that row of decisions.csv, or change its note to confirm it")
        elif status == "held":
            reasons.insert(0, "record `checked` or a `mark` in decisions.csv to release the mark")
        return "; ".join(reasons)

    def grade(self, assignment: Assignment, late_by: timedelta) -> Graded:
        work = self.work or Work(self.id)  # An instructor's mark needs no file.
        self.graded = grade(work, assignment, self.decided, late_by)
        if self.work and work.assignment != assignment.title:
            self._check_questions_were_shown(self.graded)
        for fault in (UNREADABLE, UNSCORABLE):
            names = [mark.exercise.name for mark in self.graded.marks if mark.fault == fault]
            if names:
                self.flags.append(f"these answers {fault}: {', '.join(names)}")
        if self.chosen and self.chosen.unread:
            self.flags.append(f"the worksheet {UNREADABLE} at {self.chosen.unread[0]}")
        if self.chosen and not self.chosen.sender and FILE not in self.decided:
            self._check_it_is_the_same_work(self.chosen, self.graded)
        return self.graded

    def _check_it_is_the_same_work(self, chosen: HandIn, graded: Graded) -> None:
        """First answers cannot change. With no school to name the sender, this may be another's."""
        for other in self.set_aside:
            if other.download < chosen.download and other.typed_id == chosen.typed_id:
                final = [e.name for e in graded.assignment.exercises if e.is_final(graded.work)]
                given = final & other.answers.keys()
                if any(other.answers[name] != chosen.answers.get(name) for name in given):
                    self.flags.append(f"{chosen.label} changes first answers of {other.label}")
                    self.is_in_doubt = True

    def _check_questions_were_shown(self, graded: Graded) -> None:
        """With no assignment, a learner never sees its questions, and may skip optional ones."""
        work = graded.work
        course = {each.name for each in exercises()}
        own = [mark for mark in graded.marks if mark.exercise.name not in course]
        required = {each.name for each in exercises(work.format) if not each.optional}
        skipped = [mark.exercise.name for mark in graded.marks if mark.answer is None]
        unasked = [name for name in skipped if name not in required]
        if work.assignment:
            self.flags.append(f"did the assignment {work.assignment!r}, which is not this one")
        elif unasked:
            self.flags.append(f"worked without --assignment, so was not set {', '.join(unasked)}")
        if own and all(mark.answer is None for mark in own):
            self.is_in_doubt = True


def match_learners(
    hand_ins: Sequence[HandIn], roster: Roster | None, decisions: Decisions
) -> list[Learner]:
    """Everyone on the roster, and everyone else who handed something in."""
    learners = {each.id: Learner(each.id, each) for each in (roster.people if roster else ())}
    groups = roster.groups({each.sender for each in hand_ins if each.sender}) if roster else {}
    nameless, own = [], []
    for hand_in in hand_ins:
        group = hand_in.sender.name if hand_in.sender else ""
        if groups.get(group) and not decisions.corrected_id(hand_in.label):
            for person in groups[group]:
                learners[person.id].group = group
                learners[person.id].files.append(hand_in)
        else:
            own.append(hand_in)
    for hand_in, owner in _owners(own, roster, decisions, is_in_groups=bool(groups)).items():
        if owner:
            learners.setdefault(owner, Learner(owner)).files.append(hand_in)
        else:
            nameless.append(Learner("", files=[hand_in]))
    for learner in (*learners.values(), *nameless):
        learner.decided = decisions.about(learner.id)
        members = groups.get(learner.group) or ([learner.person] if learner.person else [])
        ids = {each for person in members for each in person.ids} or {learner.id}
        choose_file(learner, ids)
        _check_typed_id(learner, ids, learners, roster, decisions)
    _flag_shared_ids(learners.values(), roster)
    real = [e for e in learners.values() if e.files or not (e.person and e.person.is_test_student)]
    return [*sorted(real, key=lambda each: each.id), *nameless]


def _owners(
    hand_ins: Sequence[HandIn], roster: Roster | None, decisions: Decisions, is_in_groups: bool
) -> dict[HandIn, str]:
    """The id of whoever handed in each file."""
    on_roster = _listed_owners(hand_ins, roster) if roster and not is_in_groups else {}
    known = {each: decisions.corrected_id(each.label) or on_roster.get(each) for each in hand_ins}
    taken = {owner for each, owner in known.items() if owner and each.sender}
    strangers = _strangers([each for each in hand_ins if not known[each]], roster, taken)

    def by_its_word(hand_in: HandIn) -> str:
        typed = strangers[hand_in.sender.who] if hand_in.sender else hand_in.typed_id
        person = roster and roster.find(typed)
        return decisions.corrected_id(typed) or (person.id if person else typed)

    return {each: owner or by_its_word(each) for each, owner in known.items()}


def _listed_owners(hand_ins: Sequence[HandIn], roster: Roster) -> dict[HandIn, str]:
    """Where the roster knows a file's sender, or else an id in its path, or else its name."""
    names, ids_under = defaultdict(list), defaultdict(set)
    for each in hand_ins:
        if each.work and not each.sender:
            names[each.typed_id].append(each.work.name)
            for stem in _stems(each.file):
                ids_under[stem].add(each.typed_id)
    owners = {}
    for each in hand_ins:
        if each.sender:
            person = roster.sender(each.sender)
        else:
            # A folder with the work of several is nobody's, although its name may be an id.
            stems = [stem for stem in _stems(each.file) if len(ids_under[stem]) <= 2]
            person = next(filter(None, map(roster.find, stems)), None)
            if not person and each.work and _are_several_people(names[each.typed_id]):
                person = roster.named(each.work.name)
        if person:
            owners[each] = person.id
    numbered = [each for each in hand_ins if each.sender and each.sender.number]
    if roster.by_number and numbered and not any(each in owners for each in numbered):
        raise InputError(
            f"nobody who is named in the download is in {roster.path}: export it from the same "
            "course, and for Moodle from the same assignment, with its Group column if it has one"
        )
    return owners


def _stems(path: str) -> list[str]:
    """`week3/ada.zip/submission-ada.json` gives `week3`, `ada` and `ada`."""
    parts = re.sub(r"(?:submission-)?([^/]*)\.\w+$", r"\1", path).split("/")
    return [part.removesuffix(".zip") for part in parts if len(part) > 2]


def _strangers(
    hand_ins: Sequence[HandIn], roster: Roster | None, taken: set[str]
) -> dict[str, str]:
    """An id for each sender whom no roster names: the one typed, if it is theirs alone."""
    users = defaultdict(set)
    for each in hand_ins:
        if each.sender:
            users[each.typed_id].add(each.sender.who)
    ids = {each.sender.who: each.sender.who for each in hand_ins if each.sender}
    for each in reversed(hand_ins):
        if each.sender and each.typed_id and len(users[each.typed_id]) == 1:
            person = roster.find(each.typed_id) if roster else None
            if not (person and (person.id in taken or (each.sender.number and person.number))):
                ids[each.sender.who] = each.typed_id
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
    decision = learner.decided.get(FILE)
    if decision:
        wanted = decision.text.lstrip("'")
        rivals = [each for each in readable if f"/{each.label}".endswith(f"/{wanted}")][:1]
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
    learner.chosen = chosen
    for each in readable:
        if each is not chosen:
            learner.set_aside[each] = (
                why if each in rivals or not chosen else f"{chosen.label} was graded"
            )
    if not chosen:
        return
    if chosen.remark:
        learner.remarks.append(chosen.remark)
    for each in learner.set_aside:
        if each.is_worksheet and each.answers.keys() - chosen.answers.keys() and not decision:
            learner.flags.append(f"their worksheet has answers that {chosen.label} lacks")
        elif each.download > chosen.download and each not in rivals:
            learner.flags.append(f"{each.label} came later, and was not graded")


def _goes_beyond(worksheet: HandIn, saved: HandIn) -> bool:
    """A worksheet that was filled in and never given to `learn` lies beside an emptier file."""
    has_experiment = bool(saved.work and saved.work.rows)
    return not has_experiment and saved.answers.items() < worksheet.answers.items()


def _best(rivals: Sequence[HandIn], learner: Learner) -> tuple[HandIn | None, str]:
    """The one that holds all of the others' answers, or else the last to come. Why not the rest."""
    names = sorted({each.work.name for each in rivals if each.work and not each.sender})
    if _are_several_people(names):
        learner.flags.append(f"files with this id bear different names: {', '.join(names)}")
        return None, "say whose each file is in decisions.csv"
    # Of equal files, one that the school named, that came on time, and in the latest download.
    fullest = max(rivals, key=lambda f: (len(f.answers), bool(f.sender), not f.is_late, f.download))
    if all(each.answers.items() <= fullest.answers.items() for each in rivals):
        return fullest, f"its answers are all in {fullest.label}, which was graded"
    order = [each.sender.upload if each.sender else 0 for each in rivals]
    if not all(order):
        order = [each.download for each in rivals]
    last = [each for each, place in zip(rivals, order, strict=True) if place == max(order)]
    if len(last) == len(rivals):
        return None, f"{len(rivals)} files give different answers: choose one in decisions.csv"
    chosen, why = _best(last, learner)
    return chosen, f"{chosen.label} came later, and was graded" if chosen else why


def _check_typed_id(
    learner: Learner,
    ids: Collection[str],
    learners: dict[str, Learner],
    roster: Roster | None,
    decisions: Decisions,
) -> None:
    """A file with a classmate's id flags both of them, and waits for the instructor."""
    if not roster or not learner.chosen:
        return
    typed = learner.chosen.typed_id
    classmate = roster.find(typed)
    if learner.group:
        learner.remarks.append(f"handed in by the group {learner.group}")
    if not learner.person:
        learner.remarks.append("this id is not on the roster")
    elif typed not in ids and classmate:
        learner.is_in_doubt = not decisions.corrected_id(learner.chosen.label)
        learner.flags.append(f"handed in a file with the id of {classmate.id}")
        learners[classmate.id].flags.append(f"{learner.id} handed in a file with this id")
    elif typed not in ids:
        learner.remarks.append(f"typed the id {typed!r}, and is graded on its questions")


def _flag_shared_ids(learners: Collection[Learner], roster: Roster | None) -> None:
    """Where no roster says whose an id is."""
    users = defaultdict(list)
    for learner in learners:
        if learner.chosen:
            users[learner.chosen.typed_id].append(learner)
    for typed, some in users.items():
        is_flagged = roster and roster.find(typed) and all(each.person for each in some)
        if len({each.chosen for each in some}) > 1 and not is_flagged:
            for learner in some:
                others = listed(some, learner)
                learner.flags.append(f"has the same id in the file, {typed!r}, as {others}")


def listed(some: Sequence[Learner], but: Learner) -> str:
    """The others' ids, in a few words however many they are."""
    ids = [each.id for each in some[:4] if each is not but][:3]
    more = len(some) - 1 - len(ids)
    return ", ".join(ids) + (f" and {more} more" if more else "")
