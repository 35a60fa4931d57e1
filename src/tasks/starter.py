"""A commented task file to start from. As written, it does what the schema alone does."""

import json
import re
import textwrap
import tomllib
from collections.abc import Callable
from typing import Any

from ..plumbing.console import printable
from ..plumbing.paths import docs_page
from ..schema.fields import ANY_ITEM, Field, children, fields_of, whole
from .instruction import summary
from .modes import bundled_modes
from .task import Task
from .taskfile import TASK_FILE_FORMAT

_TEMPLATE = """\
# A task for extractlab. A line that starts with # is a note or a setting that is off.
# Paths are relative to this file. Every key is explained in
# {manual}
format = {format}
schema = {schema}

# Your documents: JSONL, JSON, CSV, a workbook, or a folder of files. Labels are optional.
{corpus}

# What the model is told. A grammar does not show it the schema, so this text was built from the
# schema. Delete the key to have it built afresh at each run.
instruction = {instruction}

# The ways of asking to compare. Without this key, they are free, constrained and your own below.
{modes}
# modes = ["free", "described", "constrained"]

# An answer longer than this is cut short, and counts as a failure.
max_tokens = {max_tokens}

# Settles 03/04/2024 and 1.727, in documents and in a spreadsheet's labels.
{locale}

# The lists whose order does not count in a score, by path. "" is a list at the top level.
# unordered = []

# The model to serve when no --model or --endpoint is given, and the seconds that a call may take.
# model = "smollm2-1.7b"
# timeout = 120

# For a base model, which has no chat template:
# style = "completion"
# stop = ["\\nText:"]

# Worked examples help small models most. Never take one from the documents that you score.
# [[examples]]
# text = "A document like yours."
# json = {example}
{own_mode}
# Words that stand near a field's value in a text (`cues`) or near a value that looks like it
# (`against`). They guide rules, extract and verify.
{tables}"""

_OWN_MODE = """
# A mode of your own starts from another, and changes a few settings. Run it with --modes.
# [mode.warm]
# from = "constrained"
# temperature = 0.7
# seed = 1
"""
# A line of a task file that names a file.
_PATH_LINE = re.compile(r"""(?m)^(\s*(?:schema|corpus)\s*=\s*)("(?:[^"\\\n]|\\.)*"|'[^'\n]*')""")

_SAMPLES: dict[str, Any] = {"number": 0, "integer": 0, "string": "...", "boolean": False}


def starter(task: Task, schema: str, corpus: str | None) -> str:
    """`schema` and `corpus` are the paths to write."""
    example = json.dumps(_sample(whole(task.schema)), ensure_ascii=False)
    names = f"There are: {', '.join(bundled_modes())}."
    return _TEMPLATE.format(
        format=TASK_FILE_FORMAT,
        manual=printable(str(docs_page("tasks"))),
        modes=textwrap.fill(names, width=100, initial_indent="# ", subsequent_indent="# "),
        own_mode=_OWN_MODE,
        schema=_quoted(schema),
        corpus=f"corpus = {_quoted(corpus)}" if corpus else '# corpus = "documents.csv"',
        instruction='"""\n' + _escaped(task.instruction, r'\\|"(?="|\Z)') + '"""',
        locale=f"locale = {_quoted(task.locale)}" if task.locale else '# locale = "en-GB"',
        max_tokens=task.max_tokens,
        example=f"'{example}'"
        if example.isprintable() and "'" not in example
        else _quoted(example),
        tables="".join(map(_table, fields_of(task.schema))),
    )


def copy_of_task(text: str, new_path: Callable[[str], str]) -> str:
    """The text of a task file, with each schema and corpus where `new_path` puts it."""

    def moved(line: re.Match[str]) -> str:
        return line[1] + _quoted(new_path(tomllib.loads(f"path = {line[2]}")["path"]))

    return _PATH_LINE.sub(moved, text).rstrip("\n") + "\n" + _OWN_MODE


def _table(field: Field) -> str:
    key = field.path if re.fullmatch(r"(?a)[\w-]+", field.path) else _quoted(field.path)
    return f"\n# [fields.{key}]  # {printable(summary(field))[:80]}\n# cues = []\n# against = []\n"


def _sample(field: Field) -> Any:
    if field.nullable:
        return None
    if field.enum:
        return field.enum[0]
    if "array" in field.types:
        return [_sample(part) for part in children(field) if part.keys[-1].isdecimal()]
    if "object" in field.types:
        parts = (part for part in children(field) if part.keys[-1] != ANY_ITEM)
        return {part.keys[-1]: _sample(part) for part in parts if part.required}
    if field.schema.get("format") == "date":
        return "2024-01-31"
    return field.schema.get("minimum", next(_SAMPLES[t] for t in _SAMPLES if t in field.types))


def _quoted(text: str) -> str:
    return '"' + _escaped(text, r'[\\"\n]') + '"'


def _escaped(text: str, special: str) -> str:
    """For a TOML string: `special`, and whatever is not printable, become escapes."""
    text = re.sub(special, lambda found: json.dumps(found[0])[1:-1], text)
    return "".join(c if c.isprintable() or c == "\n" else f"\\U{ord(c):08X}" for c in text)
