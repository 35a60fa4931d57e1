"""`verify`: check the values that any system extracted against their texts, and make a run."""

import argparse
import json
from collections.abc import Iterator

from ..documents.corpus import Corpus
from ..documents.reader import iter_claims
from ..extraction.pipeline import Judging, host_for, verify
from ..extraction.results import VERIFIED
from ..plumbing.disk_dict import DiskDict
from ..plumbing.errors import InputError
from ..records import Document
from ..runs.identity import Job
from . import options
from .extract import report_results
from .generate import chosen_serving


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add(parser, *options.TASK, *options.INPUTS, "out", "limit", *options.SERVING, "rejudge")


def main(args: argparse.Namespace) -> int:
    if args.data is None:
        raise InputError('give --data FILE, with rows {"id", "text", "values"}')
    task = options.with_examples(options.chosen_task(args), args)
    claims: DiskDict[str | None] = DiskDict(json.loads)

    def documents() -> Iterator[Document]:
        for document, raw in iter_claims(args.data, task, args.encoding):
            claims.put(document.id, json.dumps(raw).encode())
            yield document

    modes = options.chosen_modes(task, ["grounded"]) if args.model or args.endpoint else []
    settings = (args.limit, args.fresh, args.retry_errors)
    job = Job(task, args.data.name, Corpus(documents()), modes, *settings)
    judging = Judging(rejudge=args.rejudge)
    with host_for(chosen_serving(args), task) as host:
        verify(host, job, claims, args.out, judging)
    report_results(args.out / VERIFIED, task)
    return 0
