"""The real `review` command in a process of its own, and folders for it to open."""

import json
import shutil
import subprocess
import sys
from contextlib import contextmanager

from src.extraction.acceptance import Judge
from src.extraction.review.corrected import publish
from src.plumbing.paths import RECORDED
from src.records import read_run
from src.tasks.task import Task
from tests.helpers.lab_server import Lab
from tests.helpers.support import ROOT, write_jsonl


class Tab(Lab):
    """Asks the server as the page does, and like the page knows only what it was last shown."""

    def __init__(self, address, process=None):
        super().__init__(address)
        self.process, self.shown = process, None

    def show(self, id="", **more):
        self.shown = self.post("show", id=id, **more)
        return self.shown

    def part(self, path):
        return next(part for part in self.shown["document"]["parts"] if part["path"] == path)

    def open_paths(self):
        return [p["path"] for p in self.shown["document"]["parts"] if p["state"] == "open"]

    def decide(self, action, path=None, **more):
        document = self.shown["document"]
        token = document["token"] if path is None else self.part(path)["token"]
        where = {} if path is None else {"path": path}
        reply = self.post("decide", id=document["id"], action=action, token=token, **where, **more)
        self.shown = self.shown if "error" in reply else reply
        return reply

    def read(self, path, **source):
        reply = self.post("read", id=self.shown["document"]["id"], path=path, **source)
        return reply.get("refusal") or [offer["value"] for offer in reply["offers"]]

    def stop(self):
        """What the command prints as it ends."""
        self.process.terminate()
        return self.process.communicate()[0]


@contextmanager
def reviewing(out, *options):
    command = [sys.executable, "-m", "src.cli", "review", "--out", out, *map(str, options)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL, "text": True}
    with subprocess.Popen(command, cwd=ROOT, **pipes) as process:
        try:
            yield Tab(next(line.strip() for line in process.stdout if "http://" in line), process)
        finally:
            process.terminate()


def extracted_from(recording, out):
    """What `extract` would leave in `out` if its model gave the recorded answers."""
    shutil.copytree(RECORDED / recording, out, copy_function=shutil.copyfile)
    run = read_run(out)
    task = Task.from_json(run.task)
    judge, texts = Judge(task), {id: each.text for id, each in run.documents.items()}
    results = (judge.verdict(texts[row.id], row) | {"mode": row.mode} for row in run.rows)
    publish(out / "extracted.jsonl", task, ((texts[each["id"]], each) for each in results))
    return run


ORDER = {
    "type": "object",
    "properties": {
        "customer": {"type": "string", "description": "Who is billed."},
        "due_date": {"type": ["string", "null"], "format": "date"},
        "total": {"type": "number", "minimum": 0, "description": "Final amount payable."},
        "status": {"enum": ["paid", "pending", "overdue", None]},
        "lines": {
            "type": "array",
            "maxItems": 3,
            "items": {
                "type": "object",
                "properties": {"item": {"type": "string"}, "price": {"type": "number"}},
                "required": ["item", "price"],
            },
        },
        "tags": {"type": "array", "items": {"type": "string"}, "uniqueItems": True},
        "carrier": {
            "type": ["object", "null"],
            "properties": {"name": {"type": "string"}, "parcels": {"type": "integer"}},
            "required": ["name"],
        },
    },
    "required": ["customer", "due_date", "total", "status", "lines"],
    "additionalProperties": False,
}
ORDER_TEXT = """> Order \U0001f9fe <img src=x onerror=alert(1)> \u202e from the shop
Customer: Zofia Wałęsa
Issued: 01/02/2024
Due date: 3 March 2024
Status: pending

Item    Price
Desk    1,000.00
Lamp    250.00

Subtotal: 1,250.00
Tax: 250.00
Total: 1,500.00
Sent by Acme Freight, fragile."""
RIGHT = {
    "customer": "Zofia Wałęsa",
    "due_date": "2024-03-03",
    "total": 1500,
    "status": "pending",
    "lines": [{"item": "Desk", "price": 1000}, {"item": "Lamp", "price": 250}],
}


def verified(case, claims, *options, schema=ORDER, text=ORDER_TEXT):
    """Run `verify` on `claims`, which has values by id. Each gets a text of its own."""
    rows = (
        {"id": id, "text": f"{text}\n{'.' * number}", "values": values}
        for number, (id, values) in enumerate(claims.items())
    )
    (case.folder / "schema.json").write_text(json.dumps(schema))
    data = write_jsonl(case.folder / "claims.jsonl", rows)
    return case.succeed("verify", "--schema", case.folder / "schema.json", "--data", data, *options)
