"""The real `lab` command, in a process of its own."""

import http.client
import json
import os
import re
import subprocess
import sys
from contextlib import contextmanager
from urllib.parse import urlsplit

from src.course.assignment import whole_course
from src.plumbing.system import child
from tests.helpers.support import ROOT


class Lab:
    def __init__(self, address):
        self.address = address

    def _send(self, method, name, body=None):
        parts = urlsplit(self.address)
        connection = http.client.HTTPConnection(parts.netloc)
        try:
            connection.request(
                method, parts.path + name, body, {"Content-Type": "application/json"}
            )
            reply = connection.getresponse()
            return reply.status, reply.read().decode()
        finally:
            connection.close()

    def page(self, name=""):
        status, text = self._send("GET", name)
        return text if status == 200 else None

    def post(self, action, /, **values):
        return json.loads(self._send("POST", action, json.dumps(values))[1])

    def card(self, exercise):
        """The exercise's form, as a page that is loaded now shows it."""
        page = whole_course().find(exercise).page
        form = rf'(?s)<form action="answer" id="{exercise}".*?</form>'
        return re.search(form, self.page(page.stem))[0]

    def submit(self, exercise, action="answer", card=None, **values):
        """Send an exercise's form from `card`, or from a page that has just been loaded."""
        seen = re.search(r'name="seen" value="(\w+)"', card or self.card(exercise))[1]
        return self.post(action, exercise=exercise, seen=seen, **values)


@contextmanager
def running_lab(out, *options):
    command = [sys.executable, "-m", "src.cli", "lab", "--out", out, *options]
    settings = {k: v for k, v in os.environ.items() if k != "EXTRACTLAB_ENDPOINT"}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL, "encoding": "utf-8"}
    with child(command, cwd=ROOT, env=settings, **pipes) as process:
        yield Lab(next(line.strip() for line in process.stdout if "http://" in line))
