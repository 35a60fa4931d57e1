"""Where a text names an enum's values: by their own words, or by the task file's."""

from itertools import takewhile
from typing import NamedTuple

from .profiles import Profile, Spelling
from .settings import spelled
from .sheet import Sheet
from .words import words


class Naming(NamedTuple):
    tokens: range
    choice: int
    source: str  # That of its `Spelling`, or "denied".


def namings_of(sheet: Sheet, profile: Profile) -> list[Naming]:
    """In order. Of two phrases that overlap, the first and then the longer one counts."""
    found = [(run, each) for each in profile.spellings for run in sheet.find(each.phrase)]
    found.sort(key=lambda pair: (pair[0].start, -pair[0].stop))
    namings, reached = [], 0
    for run, spelling in found:
        if run.start >= reached:
            namings.append(_with_stance(sheet, profile, run, spelling))
            reached = run.stop
    return namings


def _with_stance(sheet: Sheet, profile: Profile, run: range, spelling: Spelling) -> Naming:
    """With `opposites`, "not urgent" names the other value."""
    choice, source, negations = spelling.choice, spelling.source, words("negations")
    clause = takewhile(lambda at: sheet.words[at] not in words("and"), sheet.before(run.start))
    near = [at for at in clause if sheet.words[at] in negations]
    if not near or source in ("answer", "hints"):
        return Naming(run, choice, source)
    if sheet.denial(run.start) is None and near[0] != run.start - 1:
        return Naming(run, choice, "hints")  # "I never got my invoice" may deny something else.
    names = [spelled(each) for each in profile.choices]
    if (opposite := profile.settings.opposites.get(names[choice])) is None:
        return Naming(run, choice, "denied")
    return Naming(range(near[0], run.stop), names.index(spelled(opposite)), source)
