"""Mode `rules` as the parts of a row, and what identifies the evidence behind a verdict."""

import hashlib
import json
from typing import Any

from ..evidence import RULE_VERSION, Reader
from ..schema.fields import leaves
from ..schema.validator import violations
from ..tasks.contract import complaint, is_valid
from ..tasks.task import Task


def rules_row(task: Task, reader: Reader, text: str) -> dict[str, Any]:
    """The parts of a row in mode `rules`. Nothing is invented for a field that needs a value."""
    values = reader.rules(text)
    if is_valid(task, values):
        return {"derived": values}
    given = leaves(values)
    lacking = [
        each.path for each in violations(task.schema, values) if given.get(each.path, 0) is None
    ]
    if lacking:
        return {"error": f"no value for {', '.join(dict.fromkeys(lacking))} was found in the text"}
    return {
        "error": f"the values in the text do not make a valid answer: {complaint(task, values)}"
    }


def evidence_digest(task: Task) -> str:
    """Changes with the task's cues, locale and examples, and with the rule's declared version."""
    facts = json.dumps([RULE_VERSION, *task.evidence_inputs], default=str)
    return hashlib.sha256(facts.encode()).hexdigest()
