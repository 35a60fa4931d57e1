"""The server's cache through a whole grid: what is read, and what each call finds there."""

import json
from os.path import commonprefix
from unittest import mock

from src.engine.http import Client
from src.engine.server import Server
from src.records import Document
from src.runs.generate import generate
from src.runs.identity import Job
from src.runs.serving import Host, Served, Serving
from src.tasks.modes import select_modes
from src.tasks.taskfile import load_task
from tests.helpers.stand_in import envelope, first_instance, schema_in
from tests.helpers.support import FolderCase

TICKETS = load_task("tickets")
DOCUMENTS = [Document(text, text) for text in ("First", "Second", "Third")]


class OneSlot(Client):
    """llama.cpp's own endpoints over one cache, with a character for a token. It is no model."""

    def __init__(self):
        super().__init__("http://127.0.0.1:1", None, 1)
        self.cache, self.computed, self.found = "", [], {}

    def call(self, path, body=None, timeout=None):
        if path == "/tokenize":
            return {"tokens": list(body["content"])}
        if path == "/completion":
            computed = self.read("".join(body["prompt"]), body["cache_prompt"])
            return {"timings": {"prompt_n": len(computed)}}
        prompt = "".join(f"<{m['role']}>{m['content']}" for m in body["messages"]) + "<assistant>"
        if path == "/apply-template":
            return {"prompt": prompt}
        self.found[json.dumps(body)] = self.read(prompt, cached=True)
        answer = json.dumps(first_instance(schema_in(body))) if schema_in(body) else "Bonjour !"
        self.cache += answer
        return envelope(answer)

    def read(self, prompt, cached):
        kept = min(len(commonprefix([self.cache, prompt])), len(prompt) - 1) if cached else 0
        self.cache = prompt
        self.computed.append(prompt[kept:])
        return prompt[kept:]


class Pinning(FolderCase):
    def run_modes(self, names, documents, out):
        slot = OneSlot()
        served = Served(Server(slot, None, native=True, one_cache=True, answers_as="m"))
        with mock.patch.object(Host, "serving", return_value=served):
            job = Job(TICKETS, "x", documents, select_modes(TICKETS, names.split(",")))
            generate(job, self.folder / out, Serving())
        return slot

    def test_each_prompt_and_each_document_under_it_is_read_once(self):
        modes = "free,retried,forced,constrained,described,described-constrained"
        computed = self.run_modes(modes, DOCUMENTS, "all").computed
        for text in (TICKETS.instruction, "irst", "econd", "hird"):
            self.assertEqual(sum(text in each for each in computed), 2, text)

    def test_a_call_computes_the_same_whatever_came_before_it(self):
        together = self.run_modes("free,retried,constrained", DOCUMENTS, "together").found
        alone = self.run_modes("retried", DOCUMENTS[::-1], "alone").found
        self.assertEqual(sum("Correct your JSON" in body for body in alone), 3)
        self.assertEqual({body: together[body] for body in alone}, alone)
