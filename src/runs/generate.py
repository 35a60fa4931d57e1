"""The generation loop: find what is missing from a run, ask for it, and save each row."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..console import Progress, note
from ..documents.sample import sample
from ..engine.http import CallError
from ..engine.server import Server
from ..errors import WorkError
from ..evidence.reader import Reader
from ..files import sole_writer
from ..records import DERIVED_MODES, MODES, Document, Manifest, Row, read_rows
from . import probe
from .answers import Answerer
from .derived import Deriver
from .folder import continued_run, start_run
from .identity import Job, describe
from .journal import journal
from .prefix import Prefix
from .request import constraint
from .serving import Serving, serve
from .workers import side_by_side

_HOW_SERVED = ("engine", "machine", "timeout_s", "concurrency")
Work = tuple[Document, Sequence[str]]
Attempts = dict[tuple[str, str], list[dict[str, Any]]]


def generate(
    job: Job, folder: Path, choice: Serving, before: Callable[[Manifest], None] = lambda _: None
) -> None:
    """Bring the run in `folder` up to what `job` asks for. `before` may still refuse it."""
    job = replace(job, modes=[mode for mode in MODES if mode in job.modes])
    reader = Reader(job.task)  # In every mode: a mistake in the cues should not wait for evaluate.
    deriver = Deriver(job.task, reader) if set(job.modes) & set(DERIVED_MODES) else None
    needs_model = job.modes != ["rules"]
    with sole_writer(folder), serve(job.task, choice) if needs_model else nullcontext() as served:
        wanted = describe(job, served, choice.concurrency)
        before(wanted)
        try:
            _generate(job, folder, wanted, served.server if served else None, deriver)
        except CallError as error:
            raise WorkError(f"the server failed before the run began: {error}") from None


def _generate(
    job: Job, folder: Path, wanted: Manifest, server: Server | None, deriver: Deriver | None
) -> None:
    concurrency = wanted.concurrency
    continuing = continued_run(folder, wanted, fresh=job.fresh)
    work, attempts = _missing(job, read_rows(folder) if continuing else ())
    prefix = None
    if work and server:
        for notice in wanted.notices:
            note(f"Note: {notice}")
        # First, as it displaces the prefix; and before we know whether logprobs are welcome.
        _check_enforcement(job, replace(server, takes_logprobs=False), deriver)
        if server.native and server.one_cache and concurrency == 1:
            prefix = pinned if (pinned := Prefix(job.task, server)).pin() else None
        server = probe.warm_up(job.task, server)
        wanted = replace(wanted, repeatable=prefix is not None)
    elif continuing:
        # No call will be made, so how this server was started is no part of the run.
        same = {name: getattr(continuing, name) for name in _HOW_SERVED}
        wanted = replace(wanted, **same)
    # Only now is the folder touched: a server that fails its checks displaces no earlier run.
    start_run(folder, wanted, job.task, job.documents, fresh=job.fresh)
    answerer = Answerer(job.task, job.modes, server, prefix, deriver)
    with journal(folder, job.documents) as save:
        _ask_for(work, answerer, attempts, save, sum(wanted.planned.values()), concurrency)


def _missing(job: Job, saved: Iterable[Row]) -> tuple[list[Work], Attempts]:
    """The modes that each document still needs, and the failed attempts that are to be redone."""
    done: dict[str, set[str]] = {mode: set() for mode in job.modes}
    attempts: Attempts = {}
    for row in saved:
        if row.error and job.retry_errors:
            attempt = {k: v for k, v in row.to_json().items() if k not in _NOT_OF_AN_ATTEMPT}
            attempts[row.id, row.mode] = [*(row.earlier or ()), attempt]
        elif row.mode in done:
            done[row.mode].add(row.id)
    needs = (
        (document, tuple(mode for mode in job.modes if document.id not in done[mode]))
        for document in sample(job.documents, job.limit)
    )
    return [(document, modes) for document, modes in needs if modes], attempts


_NOT_OF_AN_ATTEMPT = ("id", "mode", "expected", "earlier")


def _check_enforcement(job: Job, server: Server, deriver: Deriver | None) -> None:
    schemas = [constraint(job.task, m) for m in job.modes if m not in DERIVED_MODES]
    if deriver and "grounded" in job.modes:
        deriver.by_grammar = probe.takes_grammar(server)
        if not deriver.by_grammar and not any(schemas):
            schemas.append(constraint(job.task, "constrained"))
    for schema in filter(None, schemas):
        probe.require_enforcement(job.task, schema, server)


def _ask_for(
    work: list[Work],
    answerer: Answerer,
    attempts: Attempts,
    save: Callable[[Row], None],
    planned: int,
    concurrency: int,
) -> None:
    if not work:
        note(f"Nothing is missing: all {planned} rows are saved. --fresh starts a new run.")
        return
    done = planned - sum(len(modes) for _, modes in work)
    if done:
        note(f"Resuming: {done} of {planned} rows are already saved.")
    errors: list[Row] = []
    with Progress("Generating", planned, done, "rows") as progress:

        def keep(row: Row) -> None:
            earlier = attempts.get((row.id, row.mode))
            save(replace(row, earlier=earlier) if earlier else row)
            errors.extend([row] if row.error else [])
            progress.advance()

        side_by_side((answerer.rows(*item) for item in work), keep, concurrency)
    if errors:
        note(f"Error rows, which count as failures: {len(errors)}. The first: {errors[0].error}")
        if any(row.mode != "rules" for row in errors):
            note("--retry-errors sends failed calls again.")
