"""How often each mode is exact, and how often what the evidence accepts is wrong.

    python3 -m scripts.bench_accuracy tickets invoices tickets-unseen invoices-unseen
    python3 -m scripts.bench_accuracy domains domains-judged
    python3 -m scripts.bench_accuracy receipts book-ratings restaurant-bookings --outside DIR

DIR holds a folder for each outside set, with dev.jsonl and schema.json. Runs resume, and each
keeps a folder under --out for `evaluate`, `show` and `report`.
"""

import argparse
import hashlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from src.analysis.acceptance import acceptance, accepted_by_evidence
from src.analysis.evaluation import headline
from src.analysis.scoring import Scored
from src.commands import options
from src.commands.generate import chosen_serving
from src.commands.saved import open_run
from src.corpora import invoices, tickets
from src.documents.reader import read_documents
from src.evidence.settings import choices_of
from src.paths import DATA
from src.records import Document
from src.report.table import Table, between, counted, number, percent
from src.runs.generate import generate
from src.runs.identity import Job
from src.tasks.fields import fields_of
from src.tasks.task import Task
from src.tasks.taskfile import load_task, task_from_schema

FIXTURES = DATA / "fixtures"
# Not the bundled corpora's seeds, and not used while the rules were written.
FRESH_SEED, FRESH_COUNT = 20270101, 300
GENERATED = {"tickets": tickets, "invoices": invoices}
DOMAINS = ("domains", "domains-judged")
BUNDLED = (*GENERATED, "tickets-unseen", "invoices-unseen", *DOMAINS)
OUTSIDE = ("receipts", "book-ratings", "restaurant-bookings")
MODES = {"domains-judged": ["grounded"]} | {
    work: ["constrained", "grounded", "rules"] for work in ("domains", *OUTSIDE[1:])
}
HEADER = ("work", "mode", "exact", "95% interval", "accepted", "wrong of those", "95% bound", "s")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("works", nargs="+", choices=[*BUNDLED, *OUTSIDE])
    parser.add_argument("--outside", type=Path, metavar="DIR")
    parser.add_argument("--part", choices=("held-out", "development"), default="held-out")
    options.add(parser, "out", "modes", "limit", *options.SERVING)
    args = parser.parse_args()
    if not args.outside and set(args.works) & set(OUTSIDE):
        parser.error("outside data needs --outside DIR")
    rows = [row for work in args.works for row in _measure(work, args)]
    print(Table(HEADER, rows, text_columns=2).markdown())


def _measure(work: str, args: argparse.Namespace) -> list[list[str]]:
    """A row for each mode, over all of a work's corpora together."""
    responses: defaultdict[str, list[Scored]] = defaultdict(list)
    accepted: defaultdict[str, list[bool]] = defaultdict(list)
    modes = args.modes or MODES.get(work, ["grounded", "rules"])
    for task, name, documents in _corpora(work, args):
        folder = args.out / f"{name}-{args.model or 'default'}"
        job = Job(task, name, documents, modes, args.limit, args.fresh, args.retry_errors)
        generate(job, folder, chosen_serving(args))
        scored = open_run(folder, modes=modes, limit=args.limit)
        for mode, verdicts in accepted_by_evidence(task, scored.modes).items():
            responses[mode] += scored.modes[mode]
            accepted[mode] += verdicts
    return [[work, mode, *_figures(responses[mode], accepted[mode])] for mode in responses]


def _figures(responses: Sequence[Scored], accepted: Sequence[bool]) -> list[str]:
    scores, trust = headline(responses), acceptance(responses, accepted)
    return [
        counted(scores["counts"]["exact"]),
        between(scores["intervals"]["exact"]),
        counted(trust["accepted"]),
        counted(trust["wrong"]),
        percent(trust["wrong_upper_bound"]),
        number(scores["mean_latency_ms"] / 1000, 1),
    ]


def _corpora(work: str, args: argparse.Namespace) -> Iterator[tuple[Task, str, list[Document]]]:
    if work in GENERATED:
        yield load_task(work), f"{work}-fresh", GENERATED[work].generate(FRESH_COUNT, FRESH_SEED)
    elif work in DOMAINS:
        for folder in sorted((FIXTURES / "domains").iterdir()):
            task = _from_schema(folder) if work == "domains" else _judged(_from_schema(folder))
            yield task, f"{work}-{folder.name}", read_documents(folder / "documents.jsonl", task)
    elif work in BUNDLED:
        task = load_task(work.removesuffix("-unseen"))
        yield task, work, read_documents(FIXTURES / f"{work}.jsonl", task)
    else:
        task = load_task(work) if work == "receipts" else _from_schema(args.outside / work)
        every = read_documents(args.outside / work / "dev.jsonl", task)
        held = {d.id for d in (_whole_companies(every) if work == "receipts" else every[1::2])}
        part = [d for d in every if (d.id in held) == (args.part == "held-out")]
        yield task, f"{work}-{args.part}", part


def _from_schema(folder: Path) -> Task:
    return replace(task_from_schema(folder / "schema.json"), model="smollm2-1.7b")


def _judged(task: Task) -> Task:
    """What the error row advises for an enum or a boolean that a text need not spell out."""
    closed = (f for f in fields_of(task.schema) if choices_of(f) and not f.dispensable)
    return replace(task, fields={field.path: {"judgement": True} for field in closed})


def _whole_companies(receipts: list[Document]) -> list[Document]:
    """A third of the receipts, from companies that have none in the rest."""
    by_company = defaultdict(list)
    for receipt in receipts:
        name = (receipt.expected or {})["company"]
        by_company["".join(filter(str.isalnum, name))[:8]].append(receipt)
    held: list[Document] = []
    for company in sorted(by_company, key=lambda name: hashlib.sha256(name.encode()).digest()):
        if len(held) + len(by_company[company]) <= len(receipts) // 3:
            held += by_company[company]
    return held


if __name__ == "__main__":
    main()
