"""The generation loop: find what is missing from a run, ask for it, and save each row."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from ..documents.sample import sample
from ..plumbing.console import Progress, note, warn
from ..plumbing.errors import WorkError
from ..plumbing.files import sole_writer
from ..records import Document, Manifest, Row, read_manifest
from ..tasks.modes import Mode
from .answers import Answerer, served_for
from .attempts import as_attempt, calls_of, joined
from .folder import RunFolder
from .identity import Job, describe
from .journal import journal
from .modes import AnyMode, calls_model
from .serving import Host, Serving
from .workers import in_parallel

_HOW_SERVED = ("engine", "machine", "timeout_s", "concurrency")
Work = list[tuple[int, tuple[AnyMode, ...]]]  # A document's position, and the modes that it lacks.


def generate(job: Job, folder: Path, choice: Serving) -> None:
    """Bring the run in `folder` up to what `job` asks for, with a server for that run alone."""
    with Host(choice) as host:
        generate_on(host, job, folder)


def generate_on(host: Host, job: Job, folder: Path) -> None:
    """As `generate`, on a server that outlives the run."""
    with Generation(host, job, folder) as generation:
        for _row in generation.new_rows():
            pass


class Generation:
    """Entering holds the folder and gets a server. Nothing is written before `new_rows`."""

    def __init__(self, host: Host, job: Job, folder: Path):
        self.host, self.job, self.folder = host, job, folder
        self.documents = sample(job.documents, job.limit)
        self._ids = [document.id for _, document in self._selected()]
        self._stack = ExitStack()
        self._progress: Progress | None = None

    def __enter__(self) -> "Generation":
        job, choice = self.job, self.host.choice
        with ExitStack() as stack:
            stack.enter_context(sole_writer(self.folder))
            earlier = None if job.fresh else read_manifest(self.folder)
            earlier_model = earlier.model if earlier else None
            texts = (document.text for _, document in self._selected())
            modes = job.modes if self._ids else ()
            served = served_for(self.host, job.task, modes, texts, earlier_model)
            self.manifest: Manifest = describe(job, served, choice.concurrency)
            may_pin = choice.concurrency == 1 and not job.as_published
            self._answerer = Answerer(job.task, served, may_pin, observes=not job.as_published)
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    def tell(self, text: str) -> None:
        """Print a note above the progress bar."""
        (self._progress.tell if self._progress else note)(text)

    def new_rows(self, *, quietly: bool = False) -> Iterator[Row]:
        """Make each row that is missing. It is saved before it is handed over.

        `quietly` leaves out the notes on how many rows were there already, and how many failed.
        """
        run = RunFolder(self.folder, self.job, self.manifest)
        missing = self._missing(run)
        # Only after the probes is the folder touched, so a bad server displaces no earlier run.
        wanted = self._probed(run, [mode for mode in self.job.modes if missing[mode.name]])
        for name in wanted.unavailable:
            del missing[name]
        new = {name: len(ids.difference(run.saved[name])) for name, ids in missing.items()}
        run.start(wanted, new)
        total = len(missing) * len(self._ids)
        done = total - sum(map(len, missing.values()))
        with ExitStack() as stack:
            self._stack.push(stack)  # The caller may leave before the last row.
            save = stack.enter_context(journal(self.folder))
            if done == total:
                if not quietly:
                    note(
                        f"Nothing is missing: all {total} rows are saved. --fresh starts a new run."
                    )
                return
            if done and not quietly:
                note(f"Resuming: {done} of {total} rows are already saved.")
            self._progress = stack.enter_context(Progress("Generating", total, done, "rows"))
            errors: Counter[str] = Counter()
            for row in self._ask(run, missing):
                if row.id in run.saved[row.mode]:  # A failed call has been sent again.
                    failed = run.saved[row.mode][row.id]
                    row = replace(row, earlier=[*(failed.earlier or ()), as_attempt(failed)])
                save(row)
                if row.error:
                    errors[row.error] += 1
                self._progress.advance()
                yield row
        self._progress = None
        if errors and not quietly:
            first = next(iter(errors))
            note(f"Error rows, which count as failures: {errors.total()}. The first: {first}")
            of_calls = errors.keys() - {document.error for document in self.documents}
            if of_calls and any(map(calls_model, self.job.modes)):
                note("--retry-errors sends failed calls again.")

    def _selected(self) -> Iterator[tuple[int, Document]]:
        for position, document in enumerate(self.documents):
            if self.job.only is None or document.id in self.job.only:
                yield position, document

    def _missing(self, run: RunFolder) -> dict[str, set[str]]:
        """By mode, the ids that have no row, or a failed one that is to be sent again."""
        missing = {}
        for mode in self.job.modes:
            saved = run.saved[mode.name]
            missing[mode.name] = {
                id
                for id in self._ids
                if id not in saved or (self.job.retry_errors and saved[id].error)
            }
        return missing

    def _probed(self, run: RunFolder, modes: Sequence[AnyMode]) -> Manifest:
        """Try the server on `modes`. Returns the manifest with what that showed."""
        answerer, wanted = self._answerer, self.manifest
        answerer.prepare(modes)
        unavailable = answerer.unavailable
        reasons = [f"Mode {name} cannot be run here: {why}." for name, why in unavailable.items()]
        if len(unavailable) == len(self.job.modes):
            raise WorkError(" ".join(["nothing was run.", *reasons]))
        for reason in reasons:
            warn(reason)
        wanted = replace(wanted, unavailable=unavailable)
        if any(map(calls_model, answerer.modes)):
            for notice in wanted.notices:
                note(f"Note: {notice}")
            return replace(wanted, repeatable=answerer.pins)
        if run.earlier and run.earlier.identity["model"]:
            # No call will be made, so how this server was started is no part of the run.
            return replace(wanted, **{name: getattr(run.earlier, name) for name in _HOW_SERVED})
        return wanted

    def _ask(self, run: RunFolder, missing: dict[str, set[str]]) -> Iterator[Row]:
        saved_modes = [
            Mode.from_settings(name, settings)
            for name, settings in run.modes.items()
            if run.saved[name] and not settings.get("by_code")
        ]

        def rows(position: int, modes: Sequence[AnyMode]) -> Iterator[Row]:
            document = self.documents[position]
            answered = self._answered(run, saved_modes, document, modes) if saved_modes else ()
            return self._answerer.rows(document, modes, answered)

        for work in self._by_prompt(missing):
            yield from in_parallel((rows(*each) for each in work), self.host.choice.concurrency)

    def _by_prompt(self, missing: dict[str, set[str]]) -> list[Work]:
        """The work in groups that share a prompt, so that the server reads each prompt once."""
        groups: defaultdict[str, Work] = defaultdict(list)
        # A retry comes after the other modes, since it leaves another conversation in the cache.
        in_order = sorted(self._answerer.modes, key=lambda mode: "retries" in mode.settings)
        for position, document in self._selected():
            lacking: defaultdict[str, list[AnyMode]] = defaultdict(list)
            for mode in in_order:
                if document.id in missing[mode.name]:
                    lacking[self._group(mode, document.text)].append(mode)
            for key, modes in lacking.items():
                groups[key].append((position, tuple(modes)))
        return list(groups.values())

    def _group(self, mode: AnyMode, text: str) -> str:
        if self.job.as_published and isinstance(mode, Mode):
            # With no priming, a request right after its twin would find its document in the cache.
            return self._answerer.asking(mode, text).request_key
        return self._answerer.prompt_key(mode, text)

    def _answered(
        self, run: RunFolder, saved_modes: list[Mode], document: Document, modes: Sequence[AnyMode]
    ) -> list[tuple[Mode, Row]]:
        """The document's saved rows that began with the same request as one of `modes`."""

        def request(mode: Mode) -> str:
            return self._answerer.asking(mode, document.text).request_key

        wanted = {request(mode) for mode in modes if isinstance(mode, Mode)}
        answered = []
        for mode in saved_modes if wanted else ():
            if document.id in run.saved[mode.name] and request(mode) in wanted:
                calls = calls_of(run.saved[mode.name][document.id])
                if self.job.retry_errors and calls[-1].error:
                    calls.pop()
                if calls:
                    answered.append((mode, joined(calls)))
        return answered
