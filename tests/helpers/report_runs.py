"""Made-up runs for the tests of the HTML page, and a way to read a page back."""

import json
from dataclasses import replace
from html.parser import HTMLParser

from src.evidence import PASSING, REASONS
from src.records import Document
from src.report.page.pages import results_page
from tests.helpers.analysis_runs import ORDERS, answer, order, spoken, write_run

HOSTILE = '</script><!--<script>\u202e<img src=x onerror="window.hit=1">$data&#'
BIG = 12345678901234567890123


def mixed_run(folder, size=12, **manifest):
    """In fours: right in both modes; loud then right; loud then silent; silent in both."""
    documents, rows = [order(number) for number in range(size)], []
    for number, document in enumerate(documents):
        free, constrained = answer(document, "free"), answer(document, "constrained")
        if number % 4 in (1, 2):
            free = replace(free, raw='{"total": 1,102}')
        if number % 4 == 3:
            free = answer(document, "free", total=555)
        if number % 4 in (2, 3):
            pieces = ['{"', ("total", 0.1, "sum"), '": ', ("7", 0.02, "null"), ', "due_date": ']
            constrained = spoken(constrained, *pieces, '"2024-03-15"', "}", "")
        rows += [replace(row, latency_ms=10.0 + number) for row in (free, constrained)]
    return write_run(folder, ORDERS, documents, rows, **manifest)


def hostile_run(folder):
    """Markup in every place that a user or a model can write to."""
    properties = ORDERS.schema["properties"] | {HOSTILE: {"type": "string"}}
    task = replace(ORDERS, name=HOSTILE, schema=ORDERS.schema | {"properties": properties})
    label = {"total": BIG, "due_date": "2024-03-15", HOSTILE: "x"}
    text = f"😀😀 {HOSTILE}\nDue date: 2024-03-15."
    document = Document(HOSTILE, text, label, HOSTILE)
    free = spoken(answer(document, "free"), (HOSTILE, 0.5, HOSTILE), "\ud83d")
    rows = [free, answer(document, "constrained", **{"total": 1.0, HOSTILE: HOSTILE})]
    return write_run(folder, task, [document], rows, notices=[HOSTILE])


def verdict_on(document, verdict, reason, **more):
    check = {"reason": reason, "evidence": None, "passed": reason in PASSING}
    fields = {"total": check} if reason else {}
    values = None if verdict == "failed" else document.expected
    return {"id": document.id, "values": values, "verdict": verdict, "fields": fields} | more


def page_of_results(path, documents, results):
    rows = [
        {"mode": "claimed", "rule_version": 1, "text": document.text} | result
        for document, result in zip(documents, results, strict=True)
    ]
    results_page(rows, REASONS).save(path)


def write_lines(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")


class Page(HTMLParser):
    """`text` is what a reader sees, `data` what the script gets, `links` each address's words."""

    def __init__(self, path):
        super().__init__()
        self.text, self.tags, self.links, self._open = "", [], [], []
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attrs):
        self.tags.append((tag, dict(attrs)))
        if tag not in ("meta", "input"):
            self._open.append(tag)
        if tag == "a":
            self.links.append([dict(attrs)["href"], ""])

    def handle_endtag(self, tag):
        assert self._open.pop() == tag

    def handle_data(self, data):
        if self._open[-1:] == ["script"] and self.tags[-1][1].get("id") == "data":
            self.data = json.loads(data)
        elif not {"script", "style"} & set(self._open):
            self.text += data
            if "a" in self._open:
                self.links[-1][1] += data
