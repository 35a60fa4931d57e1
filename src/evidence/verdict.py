"""Decides accept, review or failed. The other modules only find places and raise doubts.

With a model, a field passes when its value is located, no veto applies, the two readings agree and
their probability reaches the threshold. With no model, the text must be wholly understood in the
readings' stead, and `unexplained` adds those doubts.
"""

from collections.abc import Iterator, Mapping

from .inspection import FieldEvidence
from .profiles import outer_paths
from .results import Doubt, FieldVerdict, Support, Verification
from .tokens import Tokens

# The "version of the checks". Raise it when a change gives other verdicts or values.
RULE_VERSION = 3


def verdict(
    doc: Tokens,
    findings: Mapping[str, FieldEvidence],
    breaches: Mapping[str, FieldVerdict],
    support: Mapping[str, Support] | None,
    threshold: float | None,
) -> Verification:
    """`failed` if the values break the schema, `accept` if every field passes, else `review`."""
    checks = {}
    for path, finding in findings.items():
        readings = None if support is None else _readings(support, path, finding)
        if finding.is_list and readings is None and not finding.doubts:
            continue  # Nothing is known of its length, and its items have their own checks.
        finding.doubts.sort(key=lambda doubt: doubt.reason == "unconfirmed")  # It says the least.
        if doc.uncertain:
            # It comes first, since the part that was not read may explain any other doubt.
            finding.doubts.insert(0, Doubt("check_original", doc.uncertain))
        reason, confidence = _decide(finding, readings, threshold)
        at = finding.doubts[0].at if finding.doubts else finding.at
        checks[path] = FieldVerdict(reason, doc.quote(*at) if at else None, confidence)
    if support:
        checks |= dict(_unseen(findings, checks, support, threshold))
    if breaches:
        # These say why a required value is missing, which helps more than that it is.
        causes = {p: c for p, c in checks.items() if c.reason in ("check_original", "ambiguous")}
        return Verification("failed", {**checks, **breaches, **causes})
    passed = all(check.passed for check in checks.values())
    return Verification("accept" if passed else "review", checks)


def _unseen(
    findings: Mapping[str, FieldEvidence],
    checks: Mapping[str, FieldVerdict],
    support: Mapping[str, Support],
    threshold: float | None,
) -> Iterator[tuple[str, FieldVerdict]]:
    """The readings' doubts where there is no value: a key left out of a row, a tuple's length."""
    seen = {_answered_at(support, path, finding) for path, finding in findings.items()}
    doubted = {path for path, check in checks.items() if not check.passed}
    for path, readings in support.items():
        if path not in seen and doubted.isdisjoint(outer_paths(path)):
            reason, confidence = _decide(FieldEvidence("absent"), readings, threshold)
            if reason != "absent":
                yield path, FieldVerdict(reason, None, confidence)


def _decide(
    finding: FieldEvidence, readings: Support | None, threshold: float | None
) -> tuple[str, float | None]:
    """A field's reason and confidence."""
    if finding.doubts:
        return finding.doubts[0].reason, None if readings is None else 0.0
    if readings is None or finding.reason == "unchecked":
        return finding.reason, None
    if not readings.agreed:
        return "readings_differ", 0.0
    if readings.probability is None or threshold is None or readings.probability >= threshold:
        return finding.reason, readings.probability
    return "improbable", readings.probability


def _readings(support: Mapping[str, Support], path: str, finding: FieldEvidence) -> Support | None:
    """A value that the readings say nothing about was not agreed."""
    if finding.is_list:
        return support.get(path)
    return support.get(_answered_at(support, path, finding), Support(agreed=False))


def _answered_at(support: Mapping[str, Support], path: str, finding: FieldEvidence) -> str:
    while finding.left_out and path not in support and "." in path:
        path = path.rpartition(".")[0]  # The object around it was left out too.
    return path
