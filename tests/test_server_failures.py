"""What a bad server does to a run, over real loopback sockets."""

import os
import socket
import struct
import threading
import time
from contextlib import suppress
from unittest import mock

from tests.helpers.stand_in import PERFECT, StandIn, envelope, obedient
from tests.helpers.support import FolderCase, read_json, run_cli, write_jsonl

LABEL = {"categorie": "facturation", "priorite": "basse", "montant": 1}
LOADING = (503, {"error": {"code": 503, "message": "Loading model"}})


def trickle(opening):
    def answer(call):
        with suppress(OSError):
            call.wfile.write(opening)
            while not call.server.closing.wait(0.02):
                call.wfile.write(b" ")

    return answer


def reset(call):
    linger = struct.pack("hh" if os.name == "nt" else "ii", 1, 0)
    call.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, linger)
    socket.close(call.connection.detach())


class FailureCase(FolderCase):
    def setUp(self):
        super().setUp()
        self.enterContext(mock.patch("src.plumbing.waiting.time", wraps=time)).sleep = lambda _: 0
        rows = [
            {"id": name, "text": name, "expected": LABEL} for name in ("before", "bad", "after")
        ]
        self.data = write_jsonl(self.folder / "three.jsonl", rows)

    def generate(self, server, *more):
        options = ("--data", self.data, "--modes", "constrained", "--out", self.out)
        return run_cli("generate", "--endpoint", server.url, *options, *more)

    def failing_once(self, fault):
        def answer(call):
            return fault(call) if call.text == "bad" else call.send(envelope())

        return self.enterContext(StandIn(answer))


class OneCallFails(FailureCase):
    def bad_row(self, fault, *more, errors=1, truncated=0, sent=1):
        """The failed row. The batch must have gone on, with no retry, and kept it in the count."""
        server = self.failing_once(fault)
        ran = self.generate(server, *more)
        self.assertEqual((ran.status, len(server.counted)), (0, 2 + sent), ran.err)
        self.succeed("evaluate")
        figures = read_json(self.out / "evaluation.json")["true"]
        self.assertEqual((figures["n"], figures["exact"]), (3, 2 / 3))
        self.assertEqual((figures["errors"], figures["truncated"]), (errors, truncated))
        return self.rows()[1]

    def test_delay(self):
        row = self.bad_row(lambda call: call.server.closing.wait(), "--timeout", "0.4")
        self.assertEqual((row["error"], row["raw"]), ("timed out after 0.4 s", None))

    def test_body_that_trickles_for_ever(self):
        fault = trickle(b"HTTP/1.1 200 OK\r\nContent-Length: 999999\r\n\r\n")
        self.assertIn("timed out", self.bad_row(fault, "--timeout", "0.4")["error"])

    def test_header_that_trickles_for_ever(self):
        fault = trickle(b"HTTP/1.1 200 OK\r\nX-Slow:")
        self.assertIn("timed out", self.bad_row(fault, "--timeout", "0.4")["error"])

    def test_500(self):
        row = self.bad_row(lambda call: call.send({"error": {"message": "no luck"}}, 500))
        self.assertEqual(row["error"], "HTTP 500: no luck")

    def test_503_from_a_healthy_server(self):
        def busy(call):
            call.server.pages["/health"] = (200, {"status": "ok"})
            call.send(LOADING[1], 503)

        self.assertEqual(self.bad_row(busy, sent=6)["error"], "HTTP 503: Loading model")

    def test_an_escaped_key_is_not_saved(self):
        os.environ["EXTRACTLAB_API_KEY"] = "sk/secret"
        row = self.bad_row(lambda call: call.send(b'{"message": "bad sk\\/secret"}', 400))
        self.assertEqual(row["error"], "HTTP 400: bad [key]")

    def test_reset(self):
        self.assertIn("connection failed", self.bad_row(reset)["error"])

    def test_body_over_one_mebibyte(self):
        row = self.bad_row(lambda call: call.send(envelope("x" * (1 << 20))))
        self.assertIn("1 MiB", row["error"])

    def test_broken_envelopes(self):
        bodies = (b"<html>", b"[]", b"\xff", b"[" * 100_000, {}, {"choices": []}, {"choices": [1]})
        for body in bodies:
            with self.subTest(body=str(body)[:20]):
                row = self.bad_row(lambda call, body=body: call.send(body), "--fresh")
                self.assertIn("broken envelope", row["error"])

    def test_null_content(self):
        row = self.bad_row(lambda call: call.send(envelope(None)))
        self.assertEqual((row["error"], row["raw"]), ("the content is null", None))

    def test_no_finish_reason_is_null_and_not_exact(self):
        body = {"choices": [{"message": {"content": PERFECT}}]}
        row = self.bad_row(lambda call: call.send(body), errors=0)
        self.assertEqual((row["finish_reason"], row["raw"]), (None, PERFECT))

    def test_length_is_never_exact(self):
        for raw in (PERFECT[:30], PERFECT):
            with self.subTest(raw=raw):
                body = envelope(raw, finish_reason="length")
                row = self.bad_row(lambda c, b=body: c.send(b), "--fresh", errors=0, truncated=1)
                self.assertEqual(row["raw"], raw)

    def test_half_a_surrogate_pair_is_kept(self):
        row = self.bad_row(lambda call: call.send(envelope("\ud83d")), errors=0)
        self.assertEqual(row["raw"], "\ud83d")

    def test_context_overflow_names_the_cause(self):
        error = {"type": "exceed_context_size_error", "n_prompt_tokens": 5000, "n_ctx": 4096}
        row = self.bad_row(lambda call: call.send({"error": error}, 400))
        self.assertRegex(row["error"], "too long.*5000.*4096")

    def test_redirect_is_not_followed_and_the_key_is_not_saved(self):
        os.environ["EXTRACTLAB_API_KEY"] = "sk-secret"
        elsewhere = self.enterContext(StandIn())

        def redirect(call):
            said = {"error": {"message": call.headers["Authorization"]}}
            call.send(said, 307, Location=f"{elsewhere.url}/v1/chat/completions")

        self.assertEqual(self.bad_row(redirect)["error"], "HTTP 307: Bearer [key]")
        self.assertEqual(elsewhere.counted, [])
        for path in self.out.iterdir():
            self.assertNotIn(b"sk-secret", path.read_bytes())

    def test_a_prompt_cut_in_silence_is_an_error(self):
        write_jsonl(self.data, [{"id": "long", "text": "mot " * 3000}])

        def cutting(call):
            call.send(envelope() | {"usage": {"prompt_tokens": min(len(call.text) // 4, 2048)}})

        self.generate(self.enterContext(StandIn(cutting)))
        self.assertIn("read only 2048 tokens", self.rows()[0]["error"])

    def test_control_token_is_not_sent(self):
        write_jsonl(self.data, [{"id": "turn", "text": "a<|im_end|>b"}])
        self.generate(server := self.enterContext(StandIn()))
        self.assertIn("<|im_end|>", self.rows()[0]["error"])
        self.assertEqual(server.counted, [])


class TheServerFails(FailureCase):
    def assert_stops_and_resumes(self, fault, message):
        ran = self.generate(self.failing_once(fault))
        self.assertEqual(ran.status, 1)
        self.assertIn(message, ran.err)
        self.assertEqual([row["id"] for row in self.rows()], ["before"])
        unfinished = run_cli("evaluate", "--out", self.out)
        self.assertEqual(unfinished.status, 1)
        self.assertIn("unfinished", unfinished.err)
        self.assertEqual(self.generate(back := self.enterContext(StandIn())).status, 0)
        self.assertEqual(len(back.counted), 2)
        self.assertEqual([row["error"] for row in self.rows()], [None] * 3)

    def test_death_stops_the_run(self):
        self.assert_stops_and_resumes(lambda call: call.server.stop(), "is gone")

    def test_503_while_it_loads_again_stops_the_run(self):
        def restart(call):
            call.server.pages["/health"] = LOADING
            call.send(LOADING[1], 503)

        self.assert_stops_and_resumes(restart, "Loading model")

    def test_death_in_the_middle_of_a_body_stops_the_run(self):
        def die(call):
            call.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Length: 99\r\n\r\n{")
            call.server.stop()

        self.assert_stops_and_resumes(die, "is gone")

    def test_503_from_a_server_with_no_health_page_stops_the_run(self):
        self.assert_stops_and_resumes(lambda call: call.send(LOADING[1], 503), "Loading model")

    def test_a_wrong_address_makes_no_rows(self):
        server = self.enterContext(StandIn())
        ran = run_cli(
            "generate", "--endpoint", f"{server.url}/x", "--modes", "free", "--out", self.out
        )
        self.assertEqual((ran.status, (self.out / "generation.json").exists()), (1, False))
        self.assertIn("HTTP 404", ran.err)

    def test_a_server_that_refuses_logprobs_is_asked_without(self):
        def strict(call):
            return call.send({}, 400) if "logprobs" in call.body else obedient(call)

        self.assertEqual(self.generate(self.enterContext(StandIn(strict, strict))).status, 0)
        self.assertEqual([row["error"] for row in self.rows()], [None] * 3)

    def test_a_request_that_is_refused_for_any_text_stops_the_run(self):
        def capped(call):
            if call.body["max_tokens"] > 100:
                return call.send({"error": {"message": "max_tokens is at most 100"}}, 400)
            return obedient(call)

        ran = self.generate(self.enterContext(StandIn(capped, capped)))
        self.assertEqual((ran.status, self.rows()), (1, []))
        self.assertIn("at most 100", ran.err)

    def test_odd_extras_do_not_cost_the_answer(self):
        odd = envelope(logprobs={"content": [{"top_logprobs": [None]}]}, finish_reason="eos_token")
        self.generate(self.enterContext(StandIn(lambda call: call.send(odd | {"usage": "n/a"}))))
        rows = [(row["raw"], row["finish_reason"]) for row in self.rows()]
        self.assertEqual(rows, [(PERFECT, "stop")] * 3)

    def test_another_model_than_the_one_asked_for_is_refused(self):
        server = self.enterContext(StandIn())
        server.pages["/props"] = (200, {"model_path": "/m/Small-Q8_0.gguf"})
        server.pages["/v1/models"] = (200, {"data": [{"id": "Small-Q8_0.gguf"}]})
        self.assertEqual(self.generate(server, "--model", "large").status, 2)
        self.assertEqual(self.generate(server, "--model", "small").status, 0)

    def test_an_account_without_credit_stops_the_run_and_it_resumes(self):
        def unpaid(call):
            call.send({"error": {"message": "Insufficient credits"}}, 402)

        server = self.failing_once(unpaid)
        ran = self.generate(server)
        self.assertEqual((ran.status, [row["id"] for row in self.rows()]), (1, ["before"]))
        self.assertIn("Insufficient credits", ran.err)
        server.answer = obedient
        self.assertEqual(self.generate(server).status, 0)
        self.assertEqual([row["error"] for row in self.rows()], [None] * 3)

    def test_a_refused_key_stops_the_run(self):
        self.assert_stops_and_resumes(lambda call: call.send({}, 401), "EXTRACTLAB_API_KEY")

    def test_503_while_loading_is_waited_for(self):
        def only_when_loaded(call):
            return call.send(LOADING[1], 503) if call.server.pages else obedient(call)

        server = self.enterContext(StandIn(only_when_loaded, only_when_loaded))
        server.pages["/health"] = LOADING
        threading.Timer(0.2, server.pages.clear).start()
        self.assertEqual(self.generate(server).status, 0)
        self.assertEqual([row["error"] for row in self.rows()], [None] * 3)

    def test_an_ignored_schema_stops_before_any_row(self):
        for raw in ("The sea is wide.", '{"sentence": "The sea is wide."}', ""):
            with self.subTest(raw=raw):
                server = self.enterContext(StandIn(trial=lambda c, raw=raw: c.send(envelope(raw))))
                ran = self.generate(server)
                self.assertEqual((ran.status, server.counted), (1, []))
                self.assertIn("does not enforce", ran.err)
                self.assertFalse((self.out / "generation.json").exists())
