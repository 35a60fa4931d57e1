"""The capstone: the learner's own schema, two prompts and labels, and a run that compares them.

The three files are a task that `run` takes. The hand-in carries their texts and the run's rows.
Every figure is worked out again from those alone, so grading opens no file and needs no model.
"""

import json
import tomllib
from collections import Counter
from functools import lru_cache
from pathlib import Path
from textwrap import indent
from typing import Any

from ..analysis.pairs import Pair, mcnemar, pair_up
from ..analysis.scoring import OUTCOMES, Outcome, Scorer
from ..plumbing.errors import InputError, located
from ..plumbing.files import json_line
from ..plumbing.paths import LESSON, PROGRAM
from ..plumbing.system import command_line
from ..records import MANIFEST, Document, Row, read_run
from ..report.table import Table
from ..schema.fields import fields_of
from ..tasks.contract import complaint
from ..tasks.task import Task
from ..tasks.taskfile import load_task, task_from_mapping
from .exercises.questions import Form, one_of, typed_json
from .experiment import Step
from .kinds import Edit, Exercise, Written
from .work import MAX_BYTES, Work
from .work_limit import limited_work

SCHEMA, PROMPTS, LABELS = "capstone-schema", "capstone-prompts", "capstone-labels"
FORECAST, CHANCE, CONCLUSION = "capstone-forecast", "capstone-chance", "why-capstone"
FILES = {SCHEMA: "capstone.schema.json", PROMPTS: "capstone.toml", LABELS: "capstone.jsonl"}
RUN = "capstone"  # The run's folder within the learner's, and the name of the bundled recording.
LEAST_DOCUMENTS = 12
WINNER = one_of("first", "second", "chance")
_MAX_CALLS = 2_000_000  # A hundred documents in two modes take far fewer.
_OF_A_ROW = ("id", "mode", "raw", "derived", "error", "finish_reason")


@lru_cache(maxsize=64)
def _task(schema_source: str) -> Task:
    with limited_work("the schema"):
        task = task_from_mapping(typed_json(schema_source, "the schema"), RUN)
        fields = fields_of(task.schema)
    if not any("." in field.path for field in fields):
        raise InputError("the schema is flat: give it a field that is an object with fields")
    if not any(field.nullable for field in fields):
        raise InputError("no field is nullable, so the model must invent what a text leaves out")
    for field in fields:
        if not field.required:
            raise InputError(f"{field.path} can be left out: list it under `required`")
    return task


@lru_cache(maxsize=64)
def prompts(source: str) -> dict[str, str]:
    """The instruction of each of the two [mode.NAME] tables, by name."""
    try:
        tables = tomllib.loads(source).get("mode")
    except (ValueError, RecursionError) as error:
        raise InputError(f"this is not TOML: {error}") from None
    if not isinstance(tables, dict) or len(tables) != 2:
        raise InputError("write exactly two [mode.NAME] tables")
    found = {}
    for name, table in tables.items():
        instruction = table.get("instruction") if isinstance(table, dict) else None
        if not isinstance(instruction, str) or not instruction.strip():
            raise InputError(f"[mode.{name}] has no `instruction` yet")
        found[name] = instruction
    if len({" ".join(each.split()) for each in found.values()}) == 1:
        raise InputError("the two instructions are the same: change one thing in the second")
    return found


@lru_cache(maxsize=64)
def _labelled(schema_source: str, source: str) -> list[Document]:
    """The documents of a JSONL text, each with its line's number for an id."""
    task, documents = _task(schema_source), []
    for number, line in enumerate(source.split("\n"), start=1):
        if not line.strip():
            continue
        with located(f"line {number}, which starts {line[:30]}..."), limited_work("the schema"):
            documents.append(_document(task, str(number), line))
    if len({_spaced(each.text) for each in documents}) < max(LEAST_DOCUMENTS, len(documents)):
        raise InputError(f"label at least {LEAST_DOCUMENTS} documents, and each only once")
    return documents


def _document(task: Task, id: str, line: str) -> Document:
    try:
        row = typed_json(line, "the row")
    except InputError:
        if "?" in line.partition('"expected"')[2]:
            raise InputError("write a value in place of each ?") from None
        raise
    match row:
        case {"text": str(text), "expected": label} if text.strip():
            fault = complaint(task, label)
            if fault:
                raise InputError(f"the label breaks your schema: {fault}")
            return Document(id, text, label)
    raise InputError('write {"text": "...", "expected": {...}}')


def _spaced(text: str) -> str:
    return " ".join(text.split())


def documents(work: Work) -> list[Document]:
    return _labelled(work.answers.get(SCHEMA, ""), work.answers.get(LABELS, ""))


def collected(work: Work, folder: Path, *, recorded: bool = False) -> dict[str, Any]:
    """The run in `folder` as the hand-in keeps it. Raises InputError if it is not of this work."""
    run = read_run(folder)
    if not (run.manifest and run.task):
        raise InputError(f"{folder} holds no run")
    recorded = recorded or run.manifest.recording is not None
    mine, ran = _task(work.answers[SCHEMA]), Task.from_json(run.task)
    asked = {name: settings.get("instruction") for name, settings in run.manifest.modes.items()}
    wanted = asked if recorded else prompts(work.answers[PROMPTS])
    paths = [{field.path for field in fields_of(each.schema)} for each in (mine, ran)]
    if paths[0] != paths[1]:
        raise InputError(
            f"those answers have other fields than yours: {', '.join(sorted(paths[1]))}"
        )
    if len(wanted) != 2 or not wanted.items() <= asked.items():
        raise InputError("those answers were made with other prompts than yours")
    if not recorded and mine.schema != ran.schema:
        raise InputError("those answers were made with another schema than yours")
    ids = {_spaced(document.text): id for id, document in run.documents.items()}
    rows = []
    for document in documents(work):
        for mode in wanted:
            row = run.by_mode.get(mode, {}).get(ids.get(_spaced(document.text), ""))
            if row is None:
                raise InputError(f"mode {mode} has not answered the text on line {document.id}")
            if row.error:
                raise InputError(f"a call failed, which is no result: {row.error}")
            saved = row.to_json() | {"id": document.id}
            rows.append({key: saved[key] for key in _OF_A_ROW if key in saved})
    if len(json_line(rows).encode()) > MAX_BYTES // 2:
        raise InputError("the answers are too long to hand in: lower `max_tokens`")
    model = run.manifest.model["name"] or "a model with no name"
    return {"model": model, "recorded": recorded, "modes": list(wanted), "rows": rows}


def outcomes(work: Work) -> dict[str, dict[str, Outcome]]:
    """By mode and then by document. Raises InputError unless every document has both rows."""
    sources = work.answers.get(SCHEMA, ""), work.answers.get(LABELS, "")
    return _outcomes(*sources, json.dumps(work.capstone))


@lru_cache(maxsize=64)  # Grading asks several times for each learner.
def _outcomes(schema: str, labels: str, saved_run: str) -> dict[str, dict[str, Outcome]]:
    run = json.loads(saved_run)
    rows = {(row["mode"], row["id"]): row for row in run["rows"]}
    found: dict[str, dict[str, Outcome]] = {mode: {} for mode in run["modes"]}
    labelled, task = _labelled(schema, labels), _task(schema)
    if len(found) != 2:
        raise InputError("its two modes have one name")
    with limited_work("the schema", _MAX_CALLS):
        scorer = Scorer(task)
        for mode, by_id in found.items():
            for document in labelled:
                if (mode, document.id) not in rows:
                    raise InputError(f"the text on line {document.id} has no row in mode {mode}")
                row = Row.from_json(rows[mode, document.id] | {"expected": document.expected})
                by_id[document.id] = scorer.score(row).outcome or "loud"
    return found


def _paired(by_mode: dict[str, dict[str, Outcome]]) -> Pair:
    first, second = by_mode
    return pair_up(first, by_mode[first], second, by_mode[second])


def _winner(pair: Pair) -> str:
    """Six gained and none lost gives "second". Five and none gives "chance"."""
    if mcnemar(pair.gained, pair.lost) >= 0.05:
        return "chance"
    return "second" if pair.gained > pair.lost else "first"


def account(work: Work) -> str:
    """The run's figures, and the answers of the documents that changed."""
    if not work.capstone:
        return "The capstone has no rows."
    try:
        by_mode = outcomes(work)
    except InputError as error:
        return f"The rows cannot be scored: {error}."
    pair, model = _paired(by_mode), work.capstone["model"]
    source = f"Answers of {model} to the prompts in {FILES[PROMPTS]}:"
    if work.capstone["recorded"]:
        source = f"Recorded answers of {model}, to the lesson's prompts. No model was run:"
    counts = {mode: Counter(by_id.values()) for mode, by_id in by_mode.items()}
    rows = [[mode, *(str(counts[mode][each]) for each in OUTCOMES)] for mode in by_mode]
    table = Table(["prompt", *OUTCOMES], rows).terminal()
    moved = (
        f"Of {pair.size} documents, {pair.lost} are correct only with the first prompt, and "
        f"{pair.gained} only with the second. The forecast was: {work.answers.get(FORECAST)}."
    )
    return f"{source}\n\n{indent(table, '  ')}\n\n{moved}"


def _mistakes(work: Work) -> str:
    """Each document that a prompt got wrong, with its label and both raw answers."""
    by_mode, lines = outcomes(work), []
    raw = {(row["mode"], row["id"]): row.get("raw") or "" for row in work.capstone["rows"]}
    for document in documents(work):
        if any(by_id[document.id] != "correct" for by_id in by_mode.values()):
            lines += [f"  {_spaced(document.text)}", f"    label: {json_line(document.expected)}"]
            for mode, by_id in by_mode.items():
                answer = _spaced(raw.get((mode, document.id), ""))[:300]
                lines.append(f"    {mode}, {by_id[document.id]}: {answer}")
    return "\n".join(["What went wrong:", "", *lines]) if lines else "No answer was wrong."


class CapstoneFile(Edit):
    """The schema, the prompts or the labels. Each can change until the result has been judged."""

    kind = "capstone"

    @property
    def starter(self) -> Path:
        return LESSON / "starters" / FILES[self.name]

    def _summary(self, work: Work, source: str) -> str:
        """What a sound file holds. Raises InputError for any other."""
        if self.name == SCHEMA:
            return f"fields {', '.join(field.path for field in fields_of(_task(source).schema))}"
        if self.name == PROMPTS:
            return f"prompts {' and '.join(prompts(source))}"
        return f"{len(_labelled(work.answers.get(SCHEMA, ''), source))} labelled documents"

    def tried(self, work: Work, path: Path, source: str) -> tuple[str, list[str]]:
        """Grading opens no task file, so what `run` would refuse is saved as the result."""
        summary = self._summary(work, source)
        if self.name == PROMPTS:
            try:
                load_task(str(path))
            except InputError as error:
                return str(error), ["`run` does not take it as a task file"]
        return f"That will do. It has the {summary}.", []

    def store(self, work: Work, answer: str) -> None:
        if answer != work.answers.get(self.name):
            work.capstone = {}  # Those rows answered another version.
        super().store(work, answer)

    def mistakes(self, work: Work) -> list[str]:
        try:
            self._summary(work, work.answers.get(self.name, ""))
        except InputError as error:
            return [str(error)]
        return work.results.get(self.name, [])

    def is_done(self, work: Work) -> bool:
        return self.name in work.answers and not self.mistakes(work)

    def is_right(self, work: Work) -> bool:
        return self.is_done(work)

    def is_final(self, work: Work) -> bool:
        return CHANCE in work.answers and self.name in work.answers


class CapstoneForecast(Step):
    def form(self, work: Work) -> Form:
        return WINNER

    def is_final(self, work: Work) -> bool:
        return self.is_done(work)


class ChanceQuestion(Exercise):
    """Whether the difference is beyond chance. The rows in the hand-in decide what is right."""

    kind = "capstone"

    def obstacle(self, work: Work, folder: Path) -> str | None:
        problem = ""
        if not self.is_done(work) and (folder / RUN / MANIFEST).exists():
            try:
                work.capstone = collected(work, folder / RUN)
            except InputError as error:
                problem = f"The run in {folder / RUN} will not do: {error}.\n\n"
        if work.capstone or self.is_done(work):
            return None
        out, modes = ["--out", folder / RUN], ",".join(prompts(work.answers[PROMPTS]))
        live = ["run", "--task", folder / FILES[PROMPTS], "--modes", modes, "--retry-errors", *out]
        return (
            f"{problem}Measure your prompts, and then come back to `learn`. Add `--endpoint URL` "
            f"for a server of your own:\n\n  {PROGRAM} {command_line(live)}\n\n"
            "With no model, take the recorded answers to the lesson's two prompts:\n\n"
            f"  {PROGRAM} {command_line(['run', '--recorded', RUN, *out])}"
        )

    def text(self, work: Work) -> str:
        return f"{account(work)}\n\n{self.ask}" if work.capstone else self.ask

    def form(self, work: Work) -> Form:
        return WINNER

    def is_final(self, work: Work) -> bool:
        return self.is_done(work)

    def _pair(self, work: Work) -> Pair | None:
        try:
            return _paired(outcomes(work)) if work.capstone else None
        except InputError:
            return None

    def is_right(self, work: Work) -> bool:
        pair = self._pair(work)
        return pair is not None and WINNER.read(work.answers.get(self.name, "")) == _winner(pair)

    def reply(self, work: Work) -> str:
        pair = self._pair(work)
        if pair is None:
            return account(work)
        verdict = "Right:" if self.is_right(work) else "Not quite. The answer is"
        p_value = mcnemar(pair.gained, pair.lost)
        return (
            f"{verdict} {_winner(pair)}. The second prompt gained {pair.gained} and lost "
            f"{pair.lost}, which gives p = {p_value:.2g}. {self.rule}"
        )

    def mistakes(self, work: Work) -> list[str]:
        pair = self._pair(work)
        if pair is None:
            return ["there are no rows to score"]
        return [f"said {WINNER.read(work.answers[self.name])}; the rows say {_winner(pair)}"]


class CapstoneConclusion(Written):
    def text(self, work: Work) -> str:
        return f"{self._wrong_answers(work)}\n\n{self.ask}".lstrip()

    def context(self, work: Work) -> str:
        asked = indent(work.answers.get(PROMPTS, ""), "  ")
        return f"{account(work)}\n\nThe learner's prompts:\n\n{asked}\n{self._wrong_answers(work)}"

    def _wrong_answers(self, work: Work) -> str:
        try:
            return _mistakes(work) if work.capstone else ""
        except InputError:
            return ""


STEPS: dict[str, type[Exercise]] = {
    **dict.fromkeys(FILES, CapstoneFile),
    FORECAST: CapstoneForecast,
    CHANCE: ChanceQuestion,
    CONCLUSION: CapstoneConclusion,
}
