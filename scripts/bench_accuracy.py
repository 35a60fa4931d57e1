"""How often `grounded` is exact, and how often what it accepts is wrong, beside `rules`.

    python3 -m scripts.bench_accuracy tickets invoices
    python3 -m scripts.bench_accuracy receipts book-ratings restaurant-bookings --outside DIR

DIR holds a folder for each outside set, with dev.jsonl and schema.json. Runs resume.
"""

import argparse
import hashlib
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from src.analysis.evaluation import evaluate
from src.commands import options
from src.commands.generate import chosen_serving
from src.commands.saved import open_run
from src.corpora import invoices, tickets
from src.records import Document
from src.report.terminal import evaluation_text
from src.runs.generate import generate
from src.runs.identity import Job
from src.tasks.documents import read_documents
from src.tasks.taskfile import load_task, task_from_schema

# Not the bundled corpora's seeds, and not used while the rules were written.
FRESH_SEED, FRESH_COUNT = 20270101, 300
GENERATED = {"tickets": tickets, "invoices": invoices}
FROM_SCHEMA = ("book-ratings", "restaurant-bookings")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("works", nargs="+", choices=[*GENERATED, "receipts", *FROM_SCHEMA])
    parser.add_argument("--outside", type=Path, metavar="DIR")
    parser.add_argument("--part", choices=("held-out", "development"), default="held-out")
    options.add(parser, "out", "modes", "limit", *options.SERVING)
    args = parser.parse_args()
    if not args.outside and set(args.works) - GENERATED.keys():
        parser.error("outside data needs --outside DIR")
    for work in args.works:
        job, choice = _job(work, args), chosen_serving(args)
        folder = args.out / f"{job.corpus_name}-{args.model or 'default'}"
        generate(job, folder, choice)
        _show(job, folder)


def _job(work: str, args: argparse.Namespace) -> Job:
    modes = ["grounded", "rules"]
    if work in FROM_SCHEMA:
        task = replace(task_from_schema(args.outside / work / "schema.json"), model="smollm2-1.7b")
        modes.insert(0, "constrained")
    else:
        task = load_task(work)
    if work in GENERATED:
        name, documents = f"{work}-fresh", GENERATED[work].generate(FRESH_COUNT, FRESH_SEED)
    else:
        every = read_documents(args.outside / work / "dev.jsonl", task)
        held = {d.id for d in (_whole_companies(every) if work == "receipts" else every[1::2])}
        name = f"{work}-{args.part}"
        documents = [d for d in every if (d.id in held) == (args.part == "held-out")]
    return Job(
        task, name, documents, args.modes or modes, args.limit, args.fresh, args.retry_errors
    )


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


def _show(job: Job, folder: Path) -> None:
    scored = open_run(folder, modes=job.modes, limit=job.limit)
    print(evaluation_text(scored, evaluate(scored)), end="\n\n", flush=True)


if __name__ == "__main__":
    main()
