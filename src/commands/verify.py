"""verify: check values that any system extracted against their text. It needs no labels."""

import argparse

from ..documents.reader import read_claims
from ..documents.sample import sample
from ..extraction.pipeline import host_for, verify
from ..extraction.results import VERIFIED, read_results, summary
from ..extraction.review.corrected import publish
from ..extraction.review.origin import save_origin
from ..plumbing.console import say
from ..plumbing.errors import InputError
from ..runs.identity import Job
from . import options
from .generate import chosen_serving
from .report import report_folder


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add(parser, *options.TASK, *options.INPUTS, "out", "limit", *options.SERVING)


def main(args: argparse.Namespace) -> int:
    if args.data is None:
        raise InputError('give --data FILE, with rows {"id", "text", "values"}')
    task = options.with_examples(options.chosen_task(args), args).task
    claims = read_claims(args.data, task, args.encoding)
    verified = args.out / VERIFIED
    values = {document.id: claimed for document, claimed in claims}
    documents = sample([document for document, _ in claims], args.limit)
    job = Job(task, args.data.name, documents, (), None, args.fresh, args.retry_errors)
    with host_for(chosen_serving(args)) as host:
        reading = host if args.model or args.endpoint else None
        verdicts = verify(reading, job, [values[each.id] for each in documents], args.out)
    results = [v | {"text": each.text} for v, each in zip(verdicts, documents, strict=True)]
    publish(verified, task, ((result["text"], result) for result in results))
    save_origin(verified, options.as_given(args), task)
    page = report_folder(args.out)
    say(summary(read_results(verified, corrected=True)))
    say(f"Saved {verified} and {verified.with_suffix('.csv')}. To read: {page}")
    say(f"To correct: {options.review_command(args.out)}")
    return 0
