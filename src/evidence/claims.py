"""A field's possible values in one document, scored, and what they add up to."""

from dataclasses import dataclass, field
from typing import Any

# One scale for every kind of field.
RULED_OUT = 0.0
REMOTE = 0.5  # not worth doubting a null for
POSSIBLE = 1.0  # may be the value, and so may null
LIKELY = 1.5  # better than null, but not enough to accept
SUPPORTED = 2.0
CUED = 3.0
STRONG = 4.0
MARGIN = 1.0  # the lead that settles a field


@dataclass(slots=True)
class Claim:
    """A stretch of the page as a value of one field. `first` and `last` count words."""

    value: Any
    start: int
    end: int
    first: int
    last: int
    score: float = POSSIBLE
    objection: str | None = None  # a reason code
    readings: tuple[Any, ...] = ()  # only where there are several
    hesitant: bool = False  # one of "431 or 470"
    hedged: bool = False  # "perhaps 431"

    @property
    def key(self) -> Any:
        """Equal for two spellings of one value: "ACME LTD" and "Acme Ltd."."""
        value = self.readings or self.value
        return value.casefold().rstrip(".") if isinstance(value, str) else value

    def doubt(self, ceiling: float) -> None:
        self.score, self.hedged = min(self.score, ceiling), True

    def rule_out(self, reason: str) -> None:
        self.score, self.objection = RULED_OUT, reason


@dataclass(slots=True)
class Finding:
    """`ranked` has the best claim for each value that is not ruled out, best first."""

    claims: list[Claim]
    doubt: tuple[int, int] | None = None  # wording that may state the field in an unknown way
    denial: tuple[int, int] | None = None  # wording that says the value is not given
    touched: bool = False  # the text has words of a required boolean's description
    ranked: list[Claim] = field(init=False)
    _by_value: dict[Any, list[Claim]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.ranked = [claim for claim in self.claims if claim.score > RULED_OUT]
        if len(self.ranked) > 1:
            best: dict[Any, Claim] = {}
            for claim in sorted(self.ranked, key=lambda claim: -claim.score):
                best.setdefault(claim.key, claim)
            self.ranked = list(best.values())

    def stating(self, value: Any) -> list[Claim]:
        """The claims that have `value`, or may. An array asks this once for each item."""
        if not self._by_value:
            for claim in self.claims:
                for reading in claim.readings or (claim.value,):
                    self._by_value.setdefault(reading, []).append(claim)
        return self._by_value.get(value, [])

    @property
    def score(self) -> float:
        return self.ranked[0].score if self.ranked else RULED_OUT

    @property
    def contenders(self) -> list[Claim]:
        """The best claim and those too close to it to be dismissed."""
        top = self.score
        # A supported value is not held up by one that is merely present.
        least = LIKELY if top >= SUPPORTED else RULED_OUT
        return [c for c in self.ranked if c.score > top - MARGIN and c.score >= least]

    @property
    def left_open(self) -> bool:
        """Whether the text itself hesitates between values."""
        return self.score >= LIKELY and self.ranked[0].hesitant


def favour_the_only(claims: list[Claim], score: float) -> None:
    """Raise to `score` the one value that nothing speaks against, if there is just one."""
    standing = [claim for claim in claims if claim.score >= POSSIBLE and not claim.objection]
    if len({claim.key for claim in standing}) == 1 and not standing[0].hedged:
        standing[0].score = max(standing[0].score, score)
