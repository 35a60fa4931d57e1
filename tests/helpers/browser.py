"""Headless Chromium, driven over the DevTools protocol on a pair of pipes."""

import base64
import json
import os
import select
import shutil
import subprocess
import sys
import tempfile
from contextlib import contextmanager

_NAMES = ("chromium", "chromium-browser", "google-chrome")
_FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-extensions",
    "--disable-features=BackForwardCache,SpareRendererForSitePerProcess",
    "--no-startup-window",
    "--hide-scrollbars",
    "--remote-debugging-pipe",
]
_PATIENCE_S = 60
_KEY_CODES = {
    "Backspace": 8,
    "Enter": 13,
    "Escape": 27,
    "Tab": 9,
    " ": 32,
    "ArrowLeft": 37,
    "ArrowRight": 39,
}


class Browser:
    """One tab. `problems` gathers script errors, policy violations and requests for other files."""

    def __init__(self):
        if not (program := next(filter(None, map(shutil.which, _NAMES)), None)):
            sys.exit(f"error: none of {', '.join(_NAMES)} is on PATH")
        self.problems, self._unread, self._sent, self._session = [], b"", 0, None
        self._loaded, self._profile = False, tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        self._home = None  # A served page may ask its own server for more.
        (its_input, self._commands), (self._replies, its_output) = os.pipe(), os.pipe()

        import fcntl  # Windows has none, and must still be able to import this module.

        def as_descriptors_3_and_4():
            clear = [fcntl.fcntl(end, fcntl.F_DUPFD, 10) for end in (its_input, its_output)]
            for number, end in enumerate(clear, 3):
                os.dup2(end, number)

        # Chromium refuses to start its sandbox as root.
        as_root = ["--no-sandbox"] if os.geteuid() == 0 else []
        self._process = subprocess.Popen(
            [program, *_FLAGS, *as_root, f"--user-data-dir={self._profile.name}"],
            preexec_fn=as_descriptors_3_and_4,
            close_fds=False,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        os.close(its_input)
        os.close(its_output)
        tab = self.call("Target.createTarget", url="about:blank")
        self._session = self.call("Target.attachToTarget", flatten=True, **tab)["sessionId"]
        for domain in ("Page", "Runtime", "Log", "Network"):
            self.call(f"{domain}.enable")
        self.call("Emulation.setFocusEmulationEnabled", enabled=True)

    def close(self):
        # Chromium quits when its pipe closes.
        os.close(self._commands)
        try:
            self._process.wait(10)
        finally:
            self._process.kill()
            os.close(self._replies)
            self._profile.cleanup()

    def call(self, method, **params):
        self._sent += 1
        message = {"id": self._sent, "method": method, "params": params}
        message |= {"sessionId": self._session} if self._session else {}
        os.write(self._commands, json.dumps(message).encode() + b"\0")
        while (reply := self._receive()).get("id") != self._sent:
            pass
        if "error" in reply:
            raise RuntimeError(f"{method}: {reply['error']}")
        return reply["result"]

    def _receive(self):
        while b"\0" not in self._unread:
            ready = select.select([self._replies], [], [], _PATIENCE_S)[0]
            if not (more := ready and os.read(self._replies, 1 << 20)):
                raise RuntimeError("Chromium stopped answering")
            self._unread += more
        line, _, self._unread = self._unread.partition(b"\0")
        message = json.loads(line)
        match message.get("method"), message.get("params"):
            case "Page.loadEventFired", _:
                self._loaded = True
            case "Runtime.exceptionThrown" | "Log.entryAdded", problem:
                self.problems.append(problem)
            case "Network.requestWillBeSent", sent if sent.get("type") != "Document":
                if not (self._home and sent["request"]["url"].startswith((self._home, "data:"))):
                    self.problems.append(sent["request"]["url"])
        return message

    def open(self, path, fragment="", **screen):
        # A query of its own makes each visit a fresh load, not a jump within the page.
        self.visit(f"{path.resolve().as_uri()}?{self._sent}{fragment}", **screen)

    def visit(self, url, *, width=1280, height=800, scale=1, dark=False):
        screen = {"width": width, "height": height, "deviceScaleFactor": scale, "mobile": False}
        self.call("Emulation.setDeviceMetricsOverride", **screen)
        scheme = {"name": "prefers-color-scheme", "value": "dark" if dark else "light"}
        self.call("Emulation.setEmulatedMedia", features=[scheme])
        self._home = url.rpartition("/")[0] + "/" if url.startswith("http:") else None
        with self.loading():
            self.call("Page.navigate", url=url)

    @contextmanager
    def loading(self):
        """Ends once the page that the block asked for has loaded."""
        self._loaded = False
        yield
        while not self._loaded:
            self._receive()

    def until(self, script):
        """Wait for `script` to be true."""
        self.value(f"""new Promise((done, fail) => {{
            setTimeout(() => fail(new Error("it never came true")), {_PATIENCE_S * 900});
            const look = () => ({script}) ? done() : setTimeout(look, 5);
            look();
        }})""")

    def type(self, selector, text):
        """Replace what a field holds."""
        field = f"document.querySelector({json.dumps(selector)})"
        self.value(f"{field}.focus(), {field}.select()")
        self.call("Input.insertText", text=text)

    def value(self, script):
        reply = self.call(
            "Runtime.evaluate", expression=script, returnByValue=True, awaitPromise=True
        )
        if "exceptionDetails" in reply:
            raise RuntimeError(f"{script}: {reply['result'].get('description')}")
        return reply["result"].get("value")

    def texts(self, selector):
        found = f"document.querySelectorAll({json.dumps(selector)})"
        return self.value(f"[...{found}].map((node) => node.textContent)")

    def click(self, selector):
        """With the mouse, so whatever covers the element gets the click."""
        x, y = self.value(f"""{{
            const node = document.querySelector({json.dumps(selector)});
            node.scrollIntoView({{block: "center"}});
            const box = node.getClientRects()[0];
            [box.x + box.width / 2, box.y + box.height / 2];
        }}""")
        self.drag((x, y), (x, y))

    def drag(self, start, end):
        moves = [("mouseMoved", start), ("mouseMoved", end)] if start != end else []
        for kind, (x, y) in (("mousePressed", start), *moves, ("mouseReleased", end)):
            left = {"button": "left", "buttons": int(kind != "mouseReleased"), "clickCount": 1}
            self.call("Input.dispatchMouseEvent", type=kind, x=x, y=y, **left)

    def press(self, *keys):
        for key in keys:
            text = {"Enter": "\r"}.get(key, key if len(key) == 1 else "")
            named = {"key": key, "windowsVirtualKeyCode": _KEY_CODES.get(key, 0)}
            self.call("Input.dispatchKeyEvent", type="keyDown", text=text, **named)
            self.call("Input.dispatchKeyEvent", type="keyUp", **named)

    def printed(self):
        """The page as a PDF."""
        return base64.b64decode(self.call("Page.printToPDF")["data"])

    def screenshot(self, path):
        path.write_bytes(base64.b64decode(self.call("Page.captureScreenshot")["data"]))
