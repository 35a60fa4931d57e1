"""Why an answer went wrong. This costs several times as much as its score."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Protocol

from .form import only_form_is_wrong
from .kinds import Kinds
from .scoring import Outcome, Scored
from .selection import ScoredRun
from .tokens import Attribution, attributions

Result = Mapping[str, Any]  # A verdict with each field's reason: a row of extracted.jsonl.


class Verdicts(Protocol):
    """Verdicts that need no label. The harness gives none itself: they are handed in."""

    reasons: Mapping[str, str]  # What each reason code means.
    stored: Mapping[str, Result]  # By id: the results that `extract` or `verify` saved, if any.

    def on(self, response: Scored) -> Result | None: ...

    def figures(
        self, seen: Counter[tuple[Outcome | None, bool]], versions: set[int]
    ) -> dict[str, Any]:
        """The `acceptance` of evaluation.json, from counts by outcome and by being accepted."""


@dataclass(frozen=True)
class Explained:
    response: Scored
    kinds: dict[str, str] = field(default_factory=dict)  # Keys of KINDS, by a wrong field's path.
    chosen: dict[str, Attribution] = field(default_factory=dict)  # Likewise.
    only_form: bool = False  # It failed loudly, and yet every value in it is right.
    result: Result | None = None


class Explainer:
    def __init__(self, scored: ScoredRun, verdicts: Verdicts | None = None):
        self._scored, self._verdicts, self._kinds = scored, verdicts, Kinds(scored.task)
        self._tasks = {
            mode: replace(scored.task, temperature=scored.temperature(mode))
            for mode in scored.modes
        }

    def explain(self, responses: Mapping[str, Scored]) -> dict[str, Explained]:
        """One document's responses, by mode."""
        return {mode: self._one(each, responses.get("free")) for mode, each in responses.items()}

    def _one(self, response: Scored, free: Scored | None) -> Explained:
        result = self._verdicts.on(response) if self._verdicts else None
        if response.exact is not False:
            return Explained(response, result=result)
        mode = response.row.mode
        chosen = attributions(
            self._tasks[mode],
            response,
            free.row if free else None,
            grammar=self._scored.has_grammar(mode),
            before_grammar=self._scored.before_grammar,
        )
        only_form = only_form_is_wrong(response, self._scored.task.locale)
        return Explained(response, self._kinds.of(response), chosen, only_form, result)
