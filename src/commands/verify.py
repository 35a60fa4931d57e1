"""verify: check values that any system extracted against their text. No model, no labels."""

import argparse

from ..console import say
from ..documents.reader import read_claims
from ..documents.sample import sample
from ..errors import InputError
from ..evidence.reader import Reader
from ..verdicts import summary, write_jsonl
from . import options
from .report import VERIFIED, review_page


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add(parser, *options.TASK, "data", "encoding", "out", "limit")


def main(args: argparse.Namespace) -> int:
    if args.data is None:
        raise InputError('give --data FILE, with rows {"id", "text", "values"}')
    task = options.chosen_task(args)
    reader, claims = Reader(task), read_claims(args.data, task, args.encoding)
    verified, page = args.out / VERIFIED, args.out / "review.html"
    values = {document.id: claimed for document, claimed in claims}
    documents = sample([document for document, _ in claims], args.limit)
    results = [
        {"id": document.id, "values": values[document.id]}
        | reader.verify(document.text, values[document.id]).to_json()
        | {"text": document.text}
        for document in documents
    ]
    write_jsonl(verified, results)
    review_page(page, task, documents, results)
    say(summary(results))
    say(f"Saved {verified}. To review: {page}")
    return 0
