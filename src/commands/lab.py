"""lab: the course in a browser, served from this machine to this machine."""

import argparse
import os
from contextlib import suppress

from ..course.learn.course import chosen_assignment
from ..lab.checker import tickets
from ..lab.playground import Playground
from ..lab.progress_files import ProgressFiles
from ..lab.routes import Lab
from ..plumbing.console import say
from ..runs.serving import Host, Need, Serving
from ..web import PageServer
from . import options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add(parser, "assignment", "out", "model", "endpoint", "timeout", "threads", "port")


def main(args: argparse.Namespace) -> int:
    folder = args.out / "course"
    files = ProgressFiles(folder, chosen_assignment(folder, args.assignment))
    files.guesses()  # A damaged file is reported here, and not on every page.
    work = files.course().work
    if work.learner and args.assignment:
        files.enrol(work.learner, work.name)
    with Host(Serving(args.model, args.endpoint, args.timeout, args.threads)) as host:
        playground = Playground(host)
        with PageServer(Lab(files, playground).routes(), args.port) as server:
            if args.model or args.endpoint or os.environ.get("EXTRACTLAB_ENDPOINT"):
                name = host.serving(tickets(), Need()).model_facts()["name"]
                playground.model = name or "the server's model"
            say(f"Open this address in a browser on this machine:\n\n    {server.address}\n")
            say("Keep it to yourself, since whoever has it can run code as you.")
            say(f"Your work is saved in {folder} as you go. Ctrl-C stops the lab.")
            with suppress(KeyboardInterrupt):
                server.serve_forever()
    return 0
