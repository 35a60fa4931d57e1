"""How long the lab takes to open and to answer, in real Chromium.

python3 -m benchmarks.lab
"""

import json
import os
import tempfile
import time
from collections.abc import Callable
from statistics import median

from tests.helpers.browser import Browser
from tests.helpers.lab_server import running_lab

_NEXT_FRAME = "new Promise((done) => requestAnimationFrame(() => setTimeout(done)))"


def milliseconds(action: Callable[[], object], times: int) -> int:
    taken = []
    for _ in range(times):
        started = time.perf_counter()
        action()
        taken.append(time.perf_counter() - started)
    return round(1000 * median(taken))


def measured(browser: Browser, out: str) -> dict[str, int]:
    def clicked(selector: str) -> Callable[[], object]:
        def click() -> None:
            browser.value(f"document.querySelector({selector!r}).click()")
            browser.until("!document.querySelector('[aria-busy]')")
            browser.value(_NEXT_FRAME)

        return click

    with running_lab(out) as lab:
        lab.page()
    # The browser is still running, so the lab is the only child that counts.
    figures = {"start_cpu": round(1000 * sum(os.times()[2:4]))}
    with running_lab(out) as lab:
        figures["page"] = milliseconds(lambda: browser.visit(lab.address), 5)
        browser.visit(lab.address + "play")
        browser.value("document.querySelector('.stepper').parentNode.open = true")
        figures["token"] = milliseconds(clicked("[data-move=next]"), 15)
        figures["checker"] = milliseconds(clicked("[data-fill]"), 15)
        lab.post("enrol", id="ada", name="")
        browser.visit(lab.address + "03-the-contract")
        browser.value("document.querySelector('#why-valid textarea').textContent = 'Because.'")
        figures["saved_answer"] = milliseconds(clicked("#why-valid .main"), 15)
    return figures


if __name__ == "__main__":
    chromium = Browser()
    try:
        with tempfile.TemporaryDirectory() as scratch:
            print(json.dumps(measured(chromium, scratch)))
    finally:
        chromium.close()
