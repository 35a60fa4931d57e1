"""Reading a task: a TOML file beside a JSON Schema, or a schema alone."""

import math
import re
import tomllib
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from .. import structure
from ..plumbing.errors import InputError
from ..plumbing.parsing import Kind, check_keys, parse_json, read_text, shown, suggestion
from ..plumbing.paths import CONFIGS
from ..records import MODES
from ..schema.fields import fields_of
from ..schema.schemafile import read_schema, schema_from
from .contract import complaint, lists_of
from .instruction import default_instruction, default_max_tokens
from .task import Example, Task

BUNDLED = CONFIGS / "tasks"
TASK_FILE_FORMAT = 1
MAX_TASK_BYTES = 4 << 20


def _between(low: float, high: float, *kinds: type) -> Callable[[Any], bool]:
    return lambda value: type(value) in kinds and low <= value <= high


def _list_of(kind: type) -> Callable[[Any], bool]:
    return lambda value: isinstance(value, list) and all(v and type(v) is kind for v in value)


def _one_of(*words: str) -> Kind:
    return lambda value: value in words, " or ".join(map(shown, words))


_TEXT: Kind = (lambda value: isinstance(value, str), "text in quotes")
_NAME: Kind = (lambda value: isinstance(value, str) and bool(value.strip()), "a name in quotes")
_PATH: Kind = (lambda value: _NAME[0](value) and "\0" not in value, "a path in quotes")
_KEYS: dict[str, Kind] = {
    "format": (_between(1, math.inf, int), "a whole number"),
    "name": _NAME,
    "schema": _PATH,
    "instruction": _TEXT,
    "style": _one_of("chat", "completion"),
    "input_label": _TEXT,
    "output_label": _TEXT,
    "stop": (_list_of(str), 'a list of strings such as ["\\n\\n"]'),
    "max_tokens": (_between(1, 1_000_000, int), "a whole number from 1 to 1000000"),
    "temperature": (_between(0, 2, int, float), "a number from 0 to 2"),
    # To the engine, -1 and 2**32 - 1 both mean a new seed for every call.
    "seed": (_between(0, 2**32 - 2, int), "a whole number from 0 to 4294967294"),
    "schema_name": (
        lambda value: isinstance(value, str) and bool(re.fullmatch(r"(?a)[\w-]{1,64}", value)),
        "up to 64 letters, digits, _ or -, in quotes",
    ),
    "checker": _one_of("schema", "r4"),
    "locale": _NAME,
    "unordered": (
        lambda value: isinstance(value, list) and all(isinstance(path, str) for path in value),
        'a list of paths such as ["genres", "lines"]',
    ),
    "modes": (lambda value: value and _list_of(str)(value), 'a list such as ["free", "grounded"]'),
    "model": _PATH,
    "extract_model": _PATH,
    "timeout": (_between(0.001, 86_400, int, float), "a number of seconds, up to a day"),
    "corpus": _PATH,
    "examples": (_list_of(dict), "[[examples]] tables"),
    "grounded_examples": (_list_of(dict), "[[grounded_examples]] tables"),
    "fields": (lambda value: isinstance(value, dict), "[fields.NAME] tables"),
}
_EXAMPLE_KEYS = {"text": _TEXT, "json": (_TEXT[0], """JSON in quotes, such as '{"a": null}'""")}


def load_task(name_or_file: str) -> Task:
    """A bundled task by its name, or a task file."""
    path = _locate(name_or_file)
    text = read_text(path, MAX_TASK_BYTES)
    try:
        return _task(tomllib.loads(text), path)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not a task file in TOML: {error}") from None
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def task_from_schema(path: Path) -> Task:
    """The task that a schema implies, with every setting at its default."""
    schema = read_schema(path)
    stem = path.stem.removesuffix(".schema")
    name = stem if stem != "schema" else path.resolve().parent.name or stem
    return _implied(schema, name)


def task_from_mapping(schema: dict[str, Any], name: str) -> Task:
    """As `task_from_schema`, for a schema that is in no file."""
    return _implied(schema_from(schema, "the schema"), name)


def _implied(schema: dict[str, Any], name: str) -> Task:
    return Task(name, schema, default_instruction(schema), max_tokens=default_max_tokens(schema))


def _locate(name_or_file: str) -> Path:
    bundled = {path.stem: path for path in sorted(BUNDLED.glob("*.toml"))}
    path = bundled.get(name_or_file, Path(name_or_file))
    if path.suffix.lower() == ".json":
        raise InputError(f"{path} is not a task file in TOML; give a JSON Schema with --schema")
    if not path.exists() and not path.suffix:
        raise InputError(f"no task {name_or_file!r}; {suggestion(name_or_file, bundled)}")
    return path


def _task(table: dict[str, Any], path: Path) -> Task:
    if type(version := table.pop("format", 1)) is int and version > TASK_FILE_FORMAT:
        raise InputError(f"it has format {version}: upgrade extractlab to read it")
    check_keys(table | {"format": version}, _KEYS, required=["schema"])
    base = task_from_schema(_beside(path, table.pop("schema")))
    examples, grounded = table.pop("examples", []), table.pop("grounded_examples", [])
    tables = table.pop("fields", {})
    settings: dict[str, Any] = {"name": path.stem} | table | {"stop": tuple(table.get("stop", ()))}
    if "modes" in table:
        settings["modes"] = _modes(table["modes"])
    if "unordered" in table:
        settings["unordered"] = _list_paths(table["unordered"], base.schema)
    if "corpus" in table:
        settings["corpus"] = _beside(path, table["corpus"])
    for key in ("model", "extract_model"):
        if table.get(key, "").lower().endswith(".gguf"):
            settings[key] = str(_beside(path, table[key]))
    task = replace(base, **settings)
    if task.checker == "r4" and _outline(task.schema) != _outline(structure.SCHEMA):
        raise InputError('`checker = "r4"` fits only r4\'s own schema: leave it out')
    return replace(
        task,
        examples=_examples(task, examples, "example"),
        grounded_examples=_examples(task, grounded, "grounded example"),
        fields=_field_tables(tables, [field.path for field in fields_of(task.schema)]),
    )


def _outline(schema: dict[str, Any]) -> list[object]:
    return [(f.path, f.types, f.nullable, f.required, f.enum) for f in fields_of(schema)]


def _beside(task_file: Path, written: str) -> Path:
    path = Path(written).expanduser() if written.startswith("~/") else Path(written)
    return (task_file.parent / path).resolve()


def _modes(names: list[str]) -> tuple[str, ...]:
    for name in names:
        if name not in MODES:
            raise InputError(f"no mode `{name}`; {suggestion(name, MODES)}")
    return tuple(mode for mode in MODES if mode in names)


def _list_paths(paths: list[str], schema: dict[str, Any]) -> tuple[str, ...]:
    lists = [field.path for field in lists_of(schema)]
    for path in paths:
        if path not in lists:
            known = f"the lists are {shown(lists)}" if lists else "the schema has none"
            raise InputError(f"`unordered`: {shown(path)} is not the path of a list; {known}")
    return tuple(paths)


def _examples(task: Task, tables: list[dict[str, Any]], called: str) -> tuple[Example, ...]:
    numbered = enumerate(tables, start=1)
    return tuple(_example(task, table, f"{called} {number}") for number, table in numbered)


def _example(task: Task, table: dict[str, Any], name: str) -> Example:
    try:
        check_keys(table, _EXAMPLE_KEYS, required=["text", "json"], above=_KEYS)
        values = parse_json(table["json"], "`json`")
        if problem := complaint(task, values):
            raise InputError(f"`json` breaks the schema: {problem}")
    except InputError as error:
        raise InputError(f"{name}: {error}") from None
    return Example(table["text"], values)


def _field_tables(tables: dict[str, Any], paths: list[str], prefix: str = "") -> dict[str, Any]:
    """By dotted path, whether written [fields."buyer.city"] or [fields.buyer.city]."""
    found: dict[str, Any] = {}
    for key, table in tables.items():
        path = prefix + key
        if path not in paths and not any(each.startswith(f"{path}.") for each in paths):
            raise InputError(f"[fields.{path}]: no such field; {suggestion(path, paths)}")
        if not isinstance(table, dict):
            raise InputError(f"`fields.{path}` must be a table, not {shown(table)}")
        more = {path: table} if path in paths else _field_tables(table, paths, f"{path}.")
        if twice := found.keys() & more.keys():
            raise InputError(f"[fields.{min(twice)}] is given twice")
        found |= more
    return found
