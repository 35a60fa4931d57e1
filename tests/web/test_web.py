import http.client
import json
import threading
import unittest
from contextlib import redirect_stderr
from io import StringIO

from src.plumbing.errors import InputError
from src.web import PageResponse, PageServer, asset
from src.web.server import MAX_BODY
from tests.helpers.support import ROOT


def refuse(request):
    raise InputError("that will not do")


class Guards(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.heard = []
        style = ROOT / "src/report/page/assets/base.css"
        routes = {
            "GET /": lambda _: PageResponse("<p>é</p>"),
            "GET /style.css": asset(style),
            "GET /echo": lambda request: request.values,
            "POST /say": lambda request: {"n": cls.heard.append(request.get("word", str))},
            "POST /refuse": refuse,
            "GET /fault": lambda _: 1 / 0,
        }
        cls.server = cls.enterClassContext(PageServer(routes))
        threading.Thread(target=cls.server.serve_forever, args=(0.01,)).start()
        cls.addClassCleanup(cls.server.shutdown)
        cls.port, cls.root = cls.server.server_address[1], f"/{cls.server.token}/"

    def send(self, path, body=None, **headers):
        connection = http.client.HTTPConnection("127.0.0.1", self.port)
        self.addCleanup(connection.close)
        headers = {"Content-Type": "application/json"} | headers
        connection.request("GET" if body is None else "POST", path, body, headers)
        reply = connection.getresponse()
        return reply.status, reply.read().decode(), reply.headers

    def test_it_listens_on_loopback_with_a_new_secret_each_time(self):
        self.assertEqual(self.server.server_address[0], "127.0.0.1")
        with PageServer({}) as other:
            self.assertNotEqual(other.token, self.server.token)

    def test_routes_answer(self):
        status, text, headers = self.send(self.root)
        self.assertEqual((status, text), (200, "<p>é</p>"))
        self.assertIn("default-src 'none'", headers["Content-Security-Policy"])
        self.assertEqual(headers["Referrer-Policy"], "no-referrer")
        self.assertEqual(json.loads(self.send(f"{self.root}echo?a=%C3%A9")[1]), {"a": "é"})
        self.assertIn("text/css", self.send(f"{self.root}style.css")[2]["Content-Type"])

    def test_a_browser_gets_a_page_for_an_error_and_the_secret_only_if_it_has_it(self):
        status, text, headers = self.send(f"{self.root}gone", Accept="text/html,*/*")
        self.assertEqual((status, headers.get_content_type()), (404, "text/html"))
        self.assertIn(f'href="{self.root}"', text)
        for path, host in (("/gone/", "127.0.0.1"), (self.root, "example.org")):
            status, text, _ = self.send(path, Accept="text/html", Host=host)
            self.assertEqual(status, 403)
            self.assertNotIn(self.server.token, text)

    def test_without_the_secret_nothing_is_served(self):
        for path in ("/", "/style.css", self.root[:-2] + "/", self.root[:-1], "/%C3%A9/"):
            self.assertEqual(self.send(path)[0], 403, path)

    def test_no_path_reaches_the_disk(self):
        for name in ("../README.md", "base.css", "style.css/", "%2e%2e/README.md", "/README.md"):
            self.assertEqual(self.send(self.root + name)[0], 404, name)

    def test_other_hosts_and_origins_are_refused_before_a_route_runs(self):
        own = f"127.0.0.1:{self.port}"
        for headers in (
            {"Host": f"other.invalid:{self.port}"},
            {"Host": f"127.0.0.1.other.invalid:{self.port}"},
            {"Origin": "http://other.invalid"},
            {"Origin": f"http://127.0.0.1:{self.port + 1}"},
            {"Origin": "null"},
        ):
            self.assertEqual(self.send(f"{self.root}say", '{"word": "no"}', **headers)[0], 403)
        status = self.send(f"{self.root}say", '{"word": "yes"}', Origin=f"http://{own}")[0]
        self.assertEqual((status, self.heard), (200, ["yes"]))

    def test_a_bad_body_is_named(self):
        for body, headers, status in (
            ("word=a", {"Content-Type": "text/plain"}, 415),
            ("", {"Content-Length": str(MAX_BODY + 1)}, 413),
            ("[]", {}, 400),
            ("[" * 100_000, {}, 400),
            ('{"word": "\\ud800"}', {}, 400),
            ('{"word": 1}', {}, 422),
        ):
            self.assertEqual(self.send(f"{self.root}say", body, **headers)[0], status, body[:20])
        self.assertEqual(self.send(f"{self.root}say")[0], 404)

    def test_errors_become_messages(self):
        status, text, _ = self.send(f"{self.root}refuse", "{}")
        self.assertEqual((status, json.loads(text)), (422, {"error": "that will not do"}))
        with redirect_stderr(StringIO()) as terminal:
            status, text, _ = self.send(f"{self.root}fault")
        self.assertEqual(status, 500)
        self.assertIn("ZeroDivisionError", terminal.getvalue())
        self.assertNotIn("ZeroDivisionError", text)

    def test_a_port_in_use_is_explained(self):
        with self.assertRaisesRegex(InputError, "is in use"):
            PageServer({}, self.port)
