"""The generation loop: find what is missing from a run, ask for it, and save each row."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from ..documents.sample import sample
from ..engine.http import CallError
from ..engine.server import Server
from ..evidence import reader_for
from ..plumbing.console import Progress, note
from ..plumbing.errors import WorkError
from ..plumbing.files import sole_writer
from ..records import DERIVED_MODES, MODES, Document, Manifest, Row
from . import probe
from .answers import Answerer
from .folder import RunFolder
from .identity import Job, describe
from .journal import journal
from .passes import Pass, passes
from .prefix import Prefix
from .request import constraint
from .serving import Host, Need, Serving
from .workers import side_by_side

_HOW_SERVED = ("engine", "machine", "timeout_s", "concurrency")
Attempts = dict[tuple[str, str], list[dict[str, Any]]]


class Plan(NamedTuple):
    job: Job
    documents: Sequence[Document]
    folder: Path
    manifest: Manifest
    host: Host
    server: Server | None


def generate(job: Job, folder: Path, choice: Serving) -> None:
    """Bring the run in `folder` up to what `job` asks for, with a server for that run alone."""
    with Host(choice) as host:
        generate_on(host, job, folder)


def generate_on(host: Host, job: Job, folder: Path) -> None:
    """As `generate`, on a server that outlives the run."""
    with planned(host, job, folder) as plan:
        carry_out(plan)


@contextmanager
def planned(host: Host, job: Job, folder: Path) -> Iterator[Plan]:
    """Hold `folder` and get a server. Nothing is written yet, so the caller may still refuse."""
    job = replace(job, modes=[mode for mode in MODES if mode in job.modes])
    reader_for(job.task)  # In every mode: a mistake in the cues should not wait for evaluate.
    documents = sample(job.documents, job.limit)
    with sole_writer(folder):
        served = None
        if job.modes != ["rules"]:
            texts = chain((d.text for d in documents), (e.text for e in job.held_out))
            served = host.serving(job.task, Need.of(job.task, texts))
        manifest = describe(job, served, host.choice.concurrency)
        yield Plan(job, documents, folder, manifest, host, served.server if served else None)


def carry_out(plan: Plan) -> None:
    try:
        _generate(plan)
    except CallError as error:
        raise WorkError(f"the server failed before the run began: {error}") from None


def _generate(plan: Plan) -> None:
    job, documents, folder, wanted, host, server = plan
    run = RunFolder(folder, job, wanted)
    done, attempts = _saved(job, run.rows())
    work = passes(job.task, _missing(job, documents, done), server)
    if work and server:
        for notice in wanted.notices:
            note(f"Note: {notice}")
        server = _checked(job, server, host)
        wanted = replace(wanted, repeatable=_pinned(work[0], server, host) is not None)
        server = _warm(work[0], server, host)
    elif run.earlier:
        # No call will be made, so how this server was started is no part of the run.
        same = {name: getattr(run.earlier, name) for name in _HOW_SERVED}
        wanted = replace(wanted, **same)
    # Only now is the folder touched: a server that fails its checks displaces no earlier run.
    run.start(wanted)

    def rows(asked: Pass) -> Iterator[Iterator[Row]]:
        answerer = Answerer(asked, server, _pinned(asked, server, host) if server else None)
        return (answerer.rows(documents[position], modes) for position, modes in asked.work)

    with journal(folder) as save:
        _ask_for(plan, work, rows, attempts, save)


def _saved(job: Job, saved: Iterable[Row]) -> tuple[dict[str, set[str]], Attempts]:
    """The ids that each mode has answered, and the failed attempts that are to be redone."""
    done: dict[str, set[str]] = {mode: set() for mode in job.modes}
    attempts: Attempts = {}
    for row in saved:
        if row.error and job.retry_errors:
            attempt = {k: v for k, v in row.to_json().items() if k not in _NOT_OF_AN_ATTEMPT}
            attempts[row.id, row.mode] = [*(row.earlier or ()), attempt]
        elif row.mode in done:
            done[row.mode].add(row.id)
    return done, attempts


_NOT_OF_AN_ATTEMPT = ("id", "mode", "expected", "earlier")


def _missing(
    job: Job, documents: Sequence[Document], done: dict[str, set[str]]
) -> Iterator[tuple[int, str, Sequence[str]]]:
    for position, document in enumerate(documents):
        if modes := [mode for mode in job.modes if document.id not in done[mode]]:
            yield position, document.text, modes


def _checked(job: Job, server: Server, host: Host) -> Server:
    """Prove that the server does what each mode rests on. This displaces any pinned prefix."""
    key = ("checked", job.task.style, repr(job.task.schema), *job.modes)
    if key not in host.prepared:
        # We do not yet know whether logprobs are welcome.
        cautious = replace(server, takes_logprobs=False)
        by_token = "grounded" in job.modes and probe.gives_next_tokens(server)
        asked = [(job.task, mode) for mode in job.modes if mode in ("forced", "constrained")]
        if "grounded" in job.modes and not by_token and "constrained" not in job.modes:
            asked.append((replace(job.task, checker="schema"), "constrained"))
        for task, mode in asked:
            probe.require_enforcement(task, constraint(task, mode) or {}, cautious)
        host.prepared.pop("start", None)
        host.prepared[key] = by_token
    return replace(server, gives_next_tokens=host.prepared[key])


def _pinned(asked: Pass, server: Server, host: Host) -> Prefix | None:
    if not (server.native and server.one_cache and host.choice.concurrency == 1):
        return None
    if host.prepared.get("start") != asked.start:
        prefix = Prefix(asked.prompt, server)
        host.prepared |= {"start": asked.start, "prefix": prefix if prefix.pin() else None}
    kept: Prefix | None = host.prepared["prefix"]
    return kept


def _warm(asked: Pass, server: Server, host: Host) -> Server:
    if "takes_logprobs" not in host.prepared:
        task = asked.prompt
        if asked.modes <= set(DERIVED_MODES):
            task = replace(task, checker="schema")
        host.prepared["takes_logprobs"] = probe.warm_up(task, server).takes_logprobs
    return replace(server, takes_logprobs=host.prepared["takes_logprobs"])


def _ask_for(
    plan: Plan,
    work: list[Pass],
    rows: Callable[[Pass], Iterator[Iterator[Row]]],
    attempts: Attempts,
    save: Callable[[Row], None],
) -> None:
    total = sum(plan.manifest.planned.values())
    if not work:
        note(f"Nothing is missing: all {total} rows are saved. --fresh starts a new run.")
        return
    done = total - sum(len(modes) for asked in work for _, modes in asked.work)
    if done:
        note(f"Resuming: {done} of {total} rows are already saved.")
    failed: Counter[str] = Counter()
    first_error: list[str] = []
    with Progress("Generating", total, done, "rows") as progress:

        def keep(row: Row) -> None:
            earlier = attempts.get((row.id, row.mode))
            save(replace(row, earlier=earlier) if earlier else row)
            if row.error:
                failed[row.mode] += 1
                first_error[:] = first_error or [row.error]
            if comment := plan.job.commentary(row):
                progress.tell(comment)
            progress.advance()

        for asked in work:
            side_by_side(rows(asked), keep, plan.host.choice.concurrency)
    if failed:
        note(f"Error rows, which count as failures: {failed.total()}. The first: {first_error[0]}")
        if failed.keys() - {"rules"}:
            note("--retry-errors sends failed calls again.")
