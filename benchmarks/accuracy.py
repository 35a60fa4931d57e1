"""How often `extract` is exact and how often what it accepts is wrong, beside two baselines.

    python3 -m benchmarks.accuracy domains tickets invoices
    python3 -m benchmarks.accuracy video-games receipts traps --outside DIR

DIR holds a folder for each outside set, with dev.jsonl and schema.json. Up to 50 examples come
from its odd rows, and its even rows are scored. `receipts` uses the bundled task file, and
`receipts-bare` only the schema, with examples from the last 100 rows. `receipts-known` scores the
receipts whose shop has another among those examples. The baselines are `constrained` on the same
model, alone and with the same examples, and the `extract` command of an `earlier` checkout.
Runs resume under --out, so --thresholds judges saved answers again.
"""

import argparse
import json
import subprocess
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

from src.analysis.intervals import upper_bound, wilson
from src.analysis.scoring import Scorer
from src.commands import options
from src.commands.generate import chosen_serving
from src.documents.reader import read_documents
from src.documents.sample import sample
from src.extraction.acceptance import CLAIMED, Judge
from src.extraction.modes import modes_named
from src.extraction.pipeline import Judging, host_for, make_results
from src.extraction.results import just_written
from src.plumbing.files import json_line, write_json
from src.plumbing.paths import DATA
from src.records import EXTRACTED, Document, Row, read_rows
from src.report.table import Table, between, counted, number, percent
from src.runs.identity import Job
from src.runs.serving import Host
from src.schema.fields import leaves
from src.tasks.contract import lists_of
from src.tasks.examples import taught
from src.tasks.task import Example, Task
from src.tasks.taskfile import load_task, task_from_schema

FIXTURES = DATA / "fixtures"
MOST_EXAMPLES = 50
METHODS = ("constrained", "constrained+examples", "extract", "rules", "earlier")
HEADER = (
    *("work", "method", "exact", "95% interval", "accepted", "wrong of those", "95% bound"),
    *("fields passed", "wrong of those", "s"),
)


class Work(NamedTuple):
    name: str
    task: Task
    documents: Sequence[Document]
    examples: Sequence[Document] = ()
    loosely: bool = False  # Public labels are compared as `_plain` leaves them, in any order.


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("works", nargs="+")
    parser.add_argument("--outside", type=Path, metavar="DIR")
    parser.add_argument("--methods", nargs="+", choices=METHODS, default=METHODS[:3])
    parser.add_argument("--examples", type=int, default=MOST_EXAMPLES, metavar="N")
    parser.add_argument("--last", type=int, metavar="N", help="the N that --limit would take last")
    parser.add_argument("--earlier", type=Path, metavar="CHECKOUT", help="for that method")
    parser.add_argument("--thresholds", nargs="+", type=float, default=(), metavar="P")
    options.add(parser, "out", "limit", *options.SERVING)
    args = parser.parse_args()
    if "earlier" in args.methods and not args.earlier:
        parser.error("the method `earlier` needs --earlier CHECKOUT")
    tallies: defaultdict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for name in args.works:
        works = [_last(work, args.last) for work in works_named(name, args)]
        with host_for(chosen_serving(args)) as host:
            for method in args.methods:
                for work in works:
                    for group, tally in _measured(host, work, method, args):
                        tallies[name + group, method] += tally
        if name == "traps":
            tallies |= _verified_traps(args.outside / name)
    rows = [[*key, *_figures(tally)] for key, tally in tallies.items()]
    print(Table(HEADER, rows, text_columns=2).markdown())
    for method in args.methods if len(args.works) > 1 else ():
        whole_works = [tallies[name, method] for name in args.works if tallies[name, method]]
        print(f"Mean over the works, {method}: {_means(whole_works)}")


def _last(work: Work, count: int | None) -> Work:
    """The documents that --limit takes last, which trials with a small limit have not shown."""
    if not count:
        return work
    first = {each.id for each in sample(work.documents, max(len(work.documents) - count, 0))}
    return work._replace(documents=[each for each in work.documents if each.id not in first])


def _measured(
    host: Host, work: Work, method: str, args: argparse.Namespace
) -> Iterator[tuple[str, Counter[str]]]:
    if method in ("constrained+examples", "earlier") and not work.examples:
        return
    given = () if method == "constrained" else sample(work.examples, args.examples)
    folder = run_folder(args, work, method, len(given))
    task = taught(work.task, (Example(each.text, each.expected) for each in given))
    if method == "earlier":
        results = _results_of_earlier(work, given, folder.resolve(), args)
    else:
        mode = {"extract": "grounded"}.get(method, method.partition("+")[0])
        settings = (args.limit, args.fresh, args.retry_errors)
        job = Job(task, work.name, work.documents, modes_named(task, [mode]), *settings)
        results = make_results(host, job, folder / EXTRACTED, Judging(rejudge=True))
    rows = {row.id: row for row in read_rows(folder)}
    documents, judge = {document.id: document for document in work.documents}, Judge(task)
    for result in results:
        document = documents[result["id"]]
        row = rows[document.id]
        # By what follows the work's name in the table's rows that count this document.
        verdicts = {"": result}
        if work.name.startswith("traps"):
            verdicts[f", {document.family}"] = result
        for threshold in args.thresholds if method == "extract" else ():
            verdicts[f", at {threshold}"] = judge.verdict(document.text, row, threshold)
        for group, verdict in verdicts.items():
            tally = tallied(work, document.expected, verdict)
            tally["ms"] = round(row.latency_ms)
            yield group, tally


def _results_of_earlier(
    work: Work, examples: Sequence[Document], folder: Path, args: argparse.Namespace
) -> Iterator[dict[str, Any]]:
    inputs = folder.with_name(f"{folder.name}-inputs")
    inputs.mkdir(parents=True, exist_ok=True)
    write_json(inputs / "schema.json", work.task.schema)
    command = [sys.executable, "-m", "src.cli", "extract", "--out", str(folder)]
    command += ["--schema", str(inputs / "schema.json")]
    command += ["--model", args.model] if args.model else []
    for option, documents in (("data", sample(work.documents, args.limit)), ("examples", examples)):
        path = inputs / f"{option}.jsonl"
        path.write_text("\n".join(json_line(each.to_json()) for each in documents), "utf-8")
        command += [f"--{option}", str(path)]
    subprocess.run(command, cwd=args.earlier, stdout=sys.stderr, check=True)
    return just_written(folder / EXTRACTED)


def run_folder(args: argparse.Namespace, work: Work, method: str, examples: int) -> Path:
    out: Path = args.out
    return out / f"{work.name}-{method}-{examples}-{args.model or 'default'}"


def tallied(work: Work, expected: Any, result: dict[str, Any]) -> Counter[str]:
    task, values = replace(work.task, checker="schema"), result["values"]
    if work.loosely:
        task = replace(task, unordered=tuple(field.path for field in lists_of(task.schema)))
        expected, values = _plain(expected), _plain(values)
    scored = Scorer(task).score(Row("", "rules", expected, derived=values))
    wrong = {field.path for field in scored.wrong}
    exact = result["verdict"] != "failed" and not wrong
    given = leaves(values)
    passed = {path for path, check in result["fields"].items() if check["passed"] and path in given}
    accepted = result["verdict"] == "accept"
    return Counter(
        documents=1,
        exact=int(exact),
        accepted=int(accepted),
        wrong=int(accepted and not exact),
        fields=len(scored.fields) + len(scored.extra),
        passed=len(passed),
        wrong_passed=len(passed & wrong),
        wrong_fields=len(wrong),
    )


def _plain(value: Any) -> Any:
    """Without case, runs of white space, a leading "the" or a closing period."""
    if isinstance(value, dict):
        return {key: _plain(part) for key, part in value.items()}
    if isinstance(value, list):
        return [_plain(part) for part in value]
    if isinstance(value, str):
        return " ".join(value.casefold().split()).removeprefix("the ").removesuffix(".")
    return value


def _figures(tally: Counter[str]) -> list[str]:
    def share(part: str, whole: str) -> str:
        return counted({"hits": tally[part], "of": tally[whole]})

    interval = wilson(tally["exact"], tally["documents"])
    return [
        share("exact", "documents"),
        between(interval and list(interval)),
        share("accepted", "documents"),
        share("wrong", "accepted"),
        percent(upper_bound(tally["wrong"], tally["accepted"])),
        share("passed", "fields"),
        share("wrong_passed", "passed"),
        number(tally["ms"] / tally["documents"] / 1000, 1),
    ]


def _means(own: Sequence[Counter[str]]) -> str:
    shares = (("exact", "documents"), ("accepted", "documents"), ("passed", "fields"))
    means = [f"{a} {percent(fmean(t[a] / t[b] for t in own))}" for a, b in shares if own]
    return ", ".join(means) or "not run"


def works_named(name: str, args: argparse.Namespace) -> Iterator[Work]:
    if name in ("tickets", "invoices"):
        task = load_task(name)
        yield Work(name, task, read_documents(FIXTURES / f"{name}-unseen.jsonl", task))
    elif name == "domains":
        for folder in sorted((FIXTURES / name).iterdir()):
            task = task_from_schema(folder / "schema.json")
            documents = read_documents(folder / "documents.jsonl", task)
            yield Work(f"{name}-{folder.name}", task, documents)
    elif not args.outside:
        raise SystemExit(f"{name} is not bundled: give --outside DIR")
    elif name == "traps":
        for task, cases in _traps(args.outside / name):
            documents = [Document(c["id"], c["text"], c["expected"], _kind(c)) for c in cases]
            yield Work(f"{name}-{task.name}-{task.locale}", task, documents)
    elif name in ("receipts-bare", "receipts-known"):
        task = task_from_schema(args.outside / "receipts/schema.json")
        rows = read_documents(args.outside / "receipts/dev.jsonl", task)
        scored = rows[:-100] if name == "receipts-bare" else _of_known_shops(rows, rows[-100:])
        yield Work(name, task, scored, rows[-100:])
    else:
        folder = args.outside / name
        task = load_task(name) if name == "receipts" else task_from_schema(folder / "schema.json")
        rows = read_documents(folder / "dev.jsonl", task)
        examples = () if name == "receipts" else rows[::2]
        yield Work(name, task, rows[1::2], examples, bool(examples))


def _of_known_shops(receipts: Sequence[Document], examples: Sequence[Document]) -> list[Document]:
    """A receipt that is itself an example is read without its own label, so it needs another."""
    shops = Counter(each.expected["company"] for each in examples)
    return [each for each in receipts if shops[each.expected["company"]] > (each in examples)]


def _traps(folder: Path) -> Iterator[tuple[Task, list[dict[str, Any]]]]:
    groups = defaultdict(list)
    for line in (folder / "cases.jsonl").read_text("utf-8").splitlines():
        case = json.loads(line)
        groups[case["schema"], case["locale"]].append(case)
    for (schema, locale), cases in sorted(groups.items(), key=str):
        yield replace(task_from_schema(folder / "schemas" / f"{schema}.json"), locale=locale), cases


def _kind(case: dict[str, Any]) -> str:
    return "plain" if case["kind"] == "plain" else "misleading"


def _verified_traps(folder: Path) -> dict[tuple[str, str], Counter[str]]:
    """`verify` with no model, on each case's right object and on its plausible wrong one."""
    tallies: defaultdict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for task, cases in _traps(folder):
        judge, work = Judge(task), Work("traps", task, ())
        for case in cases:
            for key, group in (("expected", f"right {_kind(case)}"), ("wrong", "wrong")):
                result = judge.verdict(
                    case["text"], Row("", CLAIMED, raw=json.dumps(case[key]), finish_reason="stop")
                )
                tallies[f"traps, {group} objects", "verify"] += tallied(
                    work, case["expected"], result
                )
    return tallies


if __name__ == "__main__":
    main()
