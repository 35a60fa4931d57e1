"""The documents that a person has finished in `review`, as labels."""

from pathlib import Path
from typing import Any

from ...tasks.examples import key_of, taught
from ...tasks.task import Example, Task
from ..acceptance import has_text
from .corrections import Corrections
from .draft import is_finished
from .outline import Outline


def reviewed_labels(path: Path, task: Task) -> dict[str, Any]:
    """By text, the person's values, or None if it was dismissed. The file need not exist."""
    corrections, outline = Corrections(path), Outline(task.schema)
    return {
        corrections.texts[key]: correction.values
        for key, correction in corrections.all_current(outline).items()
        if is_finished(task, outline, correction) and has_text(corrections.texts[key])
    }


def taught_by_review(task: Task, labels: dict[str, Any]) -> Task:
    """`task` with these as `picked` examples, which are no part of a run's identity."""
    known = set(map(key_of, task.examples))
    given = (Example(text, values) for text, values in labels.items() if values is not None)
    new = [each for each in given if key_of(each) not in known]
    return taught(task, (), new)
