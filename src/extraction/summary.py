"""What `extract` and `verify` print at the end: the counts, the usual doubts, and the next step."""

import re
from collections import Counter
from collections.abc import Mapping
from itertools import islice
from pathlib import Path
from typing import Any

from ..documents.corrections_log import CORRECTIONS
from ..evidence import REASONS
from ..plumbing.paths import PROGRAM
from ..plumbing.system import command_line
from ..records import stored_documents
from .acceptance import CLAIMED
from .calibration import CALIBRATION
from .results import CHECKED, VERDICTS, doubted, just_written
from .review.corrections import Corrections
from .review.queue import Queue
from .review.spot_check import DEFAULT_SAMPLE

_MOST_DOUBTS = 8
_FEWEST_TO_TELL = 8  # Documents, before anything is said about the model.
# These speak against the model. Other reasons may lie in the document.
_MISREADINGS = {"not_in_text", "from_example", "readings_differ", "breaks_schema", "missing_key"}
_POSITION = re.compile(r"(?<![^.])[0-9]+(?![^.])")


class Summary:
    def __init__(self, results: Path):
        self._results = results
        self._verdicts, self._modes, self._doubts = Counter[str](), Counter[str](), Counter[str]()
        self._unread: Counter[str] = Counter()  # Files, by what kept them from being read.
        self._by_rules = 0  # Documents whose values no model gave.
        self._is_waiting = False  # Whether a doubtful document has not been looked at.
        self._wants_model = False  # Whether wording that code cannot judge held a value back.
        self._by_model: Counter[str] = Counter()  # "read", "misread", "checked" and "corrected".
        for result in just_written(results):
            self._count(result)

    def _count(self, result: Mapping[str, Any]) -> None:
        verdict, reasons, mode = result["verdict"], doubted(result), result.get("mode", CLAIMED)
        self._verdicts[verdict] += 1
        self._modes[mode] += 1
        if mode == "rules" and result["values"] is not None:
            self._by_rules += 1
        self._is_waiting |= verdict in ("review", "failed") and "model" not in result
        self._wants_model |= any(
            check["reason"] == "unconfirmed" and check["confidence"] is None
            for check in result["fields"].values()
        )
        doubts = {
            f"{_POSITION.sub('*', path)}: {REASONS.get(reason, '')} ({reason})"
            for path, reason in reasons.items()
        }
        self._doubts.update(sorted(doubts))
        self._doubts.update(result.get("doubts", ()))
        if result.get("error"):
            # The error of a file that was not read starts with its name. Its row keeps that.
            name, _, cause = result["error"].partition(": ")
            if cause and Path(result["id"]).name in (name, Path(name).stem):
                self._unread[cause] += 1
            else:
                self._doubts[result["error"]] += 1
        if mode not in ("rules", CLAIMED) and result["fields"]:
            self._by_model["read"] += 1
            self._by_model["misread"] += not _MISREADINGS.isdisjoint(reasons.values())
            if verdict == CHECKED:
                self._by_model["checked"] += 1
                self._by_model["corrected"] += result["values"] != result["model"]["values"]

    @property
    def modes(self) -> list[str]:
        """Those that wrote the results."""
        return list(self._modes)

    def counts(self) -> str:
        verdicts, modes = self._verdicts, self._modes
        names = (*VERDICTS, CHECKED) if verdicts[CHECKED] else VERDICTS
        lines = ["  ".join(f"{name} {verdicts[name]}/{verdicts.total()}" for name in names)]
        # However few the unread files are, doubts must not crowd out what to install.
        for causes in (self._unread, self._doubts):
            lines += [f"{count:>6}  {cause}" for cause, count in causes.most_common(_MOST_DOUBTS)]
        if any(doubt.endswith("(ambiguous)") for doubt in self._doubts):
            lines.append("--locale, such as en-GB or de, settles an ambiguous date or amount.")
        if self._wants_model:
            lines.append("With no model, only plain forms pass. A --model can vouch for the rest.")
        if self._by_rules:
            lines.append(f"Read by rules, with no model: {self._by_rules} of {modes.total()}.")
        return "\n".join(lines)

    def next_step(self) -> str:
        folder = self._results.parent
        out = f"--out {command_line([folder])}"
        review = f"{PROGRAM} review {out}"
        is_labelled = any(each.expected is not None for each in islice(stored_documents(folder), 1))
        sentences = [self._why_too_weak()]
        if self._unread.total() == self._verdicts.total():
            sentences.append("No file was read. Next, mend that, and give this command again.")
        elif is_labelled and not (folder / CALIBRATION).exists():
            sentences.append(f"Next, let the labels set the threshold: {PROGRAM} calibrate {out}")
        elif self._is_waiting:
            sentences.append(f"Next, check what was not accepted: {review}")
        elif not (folder / CORRECTIONS).exists():
            sentences.append(f"Next, check a random sample, for a bound on the error: {review}")
        else:
            queue = Queue(self._results, Corrections(folder / CORRECTIONS), DEFAULT_SAMPLE, None)
            cleared = queue.cleared()
            left = len(queue.order) - len(cleared)
            if left:
                sentences.append(f"Next, finish the queue ({left:,} to go): {review}")
            else:
                sentences.append(f"Nothing is left to review. {queue.spot_check()}")
                sentences.append("Next, add new documents, and give this command again.")
        return "\n".join(filter(None, sentences))

    def _why_too_weak(self) -> str | None:
        seen = self._by_model
        if seen["checked"] >= _FEWEST_TO_TELL and seen["corrected"] * 2 > seen["checked"]:
            why = f"you corrected {seen['corrected']} of its {seen['checked']} answers"
        elif seen["read"] >= _FEWEST_TO_TELL and seen["misread"] * 3 >= seen["read"] * 2:
            why = (
                f"{seen['misread']} of its {seen['read']} answers have a value that the text "
                "lacks, that the schema forbids, or that changed when it read again"
            )
        else:
            return None
        return (
            f"The model is too weak for this task so far: {why}. Finished documents teach it. "
            "If they do not help, choose a larger one with --model or --endpoint."
        )
