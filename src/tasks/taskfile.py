"""Reading a task: a TOML file beside a JSON Schema, or a schema alone."""

import math
import re
import tomllib
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from .. import structure
from ..plumbing.errors import InputError, located
from ..plumbing.parsing import Kind, check_keys, parse_json, read_text, shown, suggestion
from ..plumbing.paths import CONFIGS
from ..schema.fields import all_fields, fields_of
from ..schema.schemafile import read_schema, schema_from
from .contract import complaint, lists_of
from .instruction import default_instruction, default_max_tokens
from .modes import Mode, bundled_modes, select_modes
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
    "mode": (lambda value: isinstance(value, dict), "[mode.NAME] tables (`modes` lists names)"),
}
_SWITCH: Kind = (lambda value: isinstance(value, bool), "true or false")
_MODE_KEYS: dict[str, Kind] = {
    "from": _NAME,
    "about": _TEXT,
    "enforce": _one_of("nothing", "json", "schema", "tool"),
    "allow_null": _SWITCH,
    "show_schema": _SWITCH,
    "repair": _SWITCH,
    "retries": (_between(0, 10, int), "a whole number from 0 to 10"),
    "examples": (_list_of(dict), "[[mode.NAME.examples]] tables, or [] for none"),
    **{key: _KEYS[key] for key in ("instruction", "schema", "temperature", "seed", "max_tokens")},
}
# `all` is for --modes, `claimed` is verify's, and the rest are keys of evaluation.json.
_RESERVED_NAMES = ("all", "claimed", "true", "false")
_EXAMPLE_KEYS = {"text": _TEXT, "json": (_TEXT[0], """JSON in quotes, such as '{"a": null}'""")}


def load_task(name_or_file: str) -> Task:
    """A bundled task by its name, or a task file."""
    path = locate_task(name_or_file)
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


def locate_task(name_or_file: str) -> Path:
    bundled = {path.stem: path for path in sorted(BUNDLED.glob("*.toml"))}
    path = bundled.get(name_or_file, Path(name_or_file))
    if path.suffix.lower() == ".json":
        raise InputError(f"{path} is not a task file in TOML; give a JSON Schema with --schema")
    if not path.exists() and not path.suffix:
        raise InputError(f"no task {name_or_file!r}; {suggestion(name_or_file, bundled)}")
    return path


def _task(table: dict[str, Any], path: Path) -> Task:
    version = table.pop("format", 1)
    if type(version) is int and version > TASK_FILE_FORMAT:
        raise InputError(f"it has format {version}: upgrade extractlab to read it")
    check_keys(table | {"format": version}, _KEYS, required=["schema"])
    base = task_from_schema(_beside(path, table.pop("schema")))
    examples, grounded = table.pop("examples", []), table.pop("grounded_examples", [])
    tables, mode_tables = table.pop("fields", {}), table.pop("mode", {})
    settings: dict[str, Any] = {"name": path.stem} | table | {"stop": tuple(table.get("stop", ()))}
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
    task = replace(
        task,
        examples=_examples(task, examples, "example"),
        grounded_examples=_examples(task, grounded, "grounded example"),
        fields=_field_tables(tables, [field.path for field in fields_of(task.schema)]),
    )
    task = replace(task, own_modes=_own_modes(task, mode_tables, path))
    # With no list of modes, those that the file defines are run beside the usual two.
    chosen = select_modes(task, table.get("modes", [*task.modes, *task.own_modes]))
    return replace(task, modes=tuple(mode.name for mode in chosen))


def _outline(schema: dict[str, Any]) -> list[object]:
    return [(f.path, f.types, f.nullable, f.required, f.enum) for f in fields_of(schema)]


def _beside(task_file: Path, written: str) -> Path:
    path = Path(written).expanduser() if written.startswith("~/") else Path(written)
    return (task_file.parent / path).resolve()


def _own_modes(task: Task, tables: dict[str, Any], path: Path) -> dict[str, dict[str, Any]]:
    """The settings of each [mode.NAME] table, with those of the mode that it starts from."""
    known = {name: mode for name, mode in bundled_modes().items() if not mode.by_code}
    for name, table in tables.items():
        with located(f"[mode.{name}]"):
            if not isinstance(table, dict):
                raise InputError(f"this must be a table, not {shown(table)}")
            if not re.fullmatch(r"[a-z0-9][a-z0-9_-]*", name):
                raise InputError("a mode's name is made of a to z, digits, - and _")
            if name in bundled_modes() or name in _RESERVED_NAMES:
                raise InputError(f"the name `{name}` is taken: choose another, and use `from`")
            check_keys(table, _MODE_KEYS, required=[], above=_KEYS)
            start = table.get("from", "free")
            if start not in known:
                raise InputError(
                    f"`from` must name a mode that has settings, bundled or defined above, "
                    f"not `{start}`; {suggestion(start, known)}"
                )
            known[name] = _own_mode(task, replace(known[start], name=name, about=""), table, path)
    return {name: {"about": known[name].about} | known[name].settings for name in tables}


def _own_mode(task: Task, start: Mode, table: dict[str, Any], path: Path) -> Mode:
    changes = {key: value for key, value in table.items() if key not in ("from", "examples")}
    if "schema" in table:
        with located("`schema`"):
            changes["schema"] = _wider_schema(task, _beside(path, table["schema"]))
        # What was worked out from the task's schema is worked out from this one too.
        if start.instruction is None and task.instruction == default_instruction(task.schema):
            changes.setdefault("instruction", default_instruction(changes["schema"]))
        if start.max_tokens is None and task.max_tokens == default_max_tokens(task.schema):
            changes.setdefault("max_tokens", default_max_tokens(changes["schema"]))
    mode = replace(start, **changes)
    if "examples" in table:
        asked = replace(task, schema=mode.schema, checker="schema") if mode.schema else task
        examples = _examples(asked, table["examples"], "`examples`: example")
        mode = replace(mode, examples=[{"text": e.text, "values": e.values} for e in examples])
    if not mode.allow_null and mode.enforce in ("nothing", "json") and not mode.show_schema:
        raise InputError("`allow_null` has no effect unless the schema is enforced or shown")
    return mode


def _wider_schema(task: Task, path: Path) -> dict[str, Any]:
    """A mode's own schema. It may add fields, and must keep those that are scored."""
    schema = read_schema(path)
    paths = {field.path for field in all_fields(schema)}
    for field in fields_of(task.schema):
        if field.path not in paths:
            raise InputError(f"{path} lacks the task's field `{field.path}`, which is scored")
    return schema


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
        problem = complaint(task, values)
        if problem:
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
        twice = found.keys() & more.keys()
        if twice:
            raise InputError(f"[fields.{min(twice)}] is given twice")
        found |= more
    return found
