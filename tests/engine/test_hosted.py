"""Hosted services, as stand-ins with the habits that their users report."""

import json
import os
import threading
from concurrent.futures import ThreadPoolExecutor
from email.message import Message
from functools import partial
from unittest import TestCase, mock

import src
from src.engine import names, strict
from src.engine.dialect import schema_of
from src.engine.discovery import identify
from src.engine.failures import AccountFault, CallError, ContextFull, Overloaded, failure_in
from src.engine.http import Client, deadline
from src.engine.replies import CHAT, open_envelope
from src.engine.server import Server
from src.plumbing.errors import WorkError
from src.plumbing.files import taking_turns
from src.plumbing.waiting import holding_in_time
from src.runs.serving import Host, Need, Serving
from src.tasks.taskfile import load_task
from tests.helpers.other_servers import (
    ORDER,
    Hosted,
    OpenAI,
    ServerCase,
    example_of,
    listing,
    nodes,
    thought,
)
from tests.helpers.stand_in import StandIn, envelope, obedient, schema_in
from tests.helpers.support import run_cli
from tests.helpers.task_files import closed

ASK = {"messages": [{"role": "user", "content": "x"}], "max_tokens": 50}
GO = 'instruction = "Go."'


class HostedCase(ServerCase):
    def setUp(self):
        super().setUp()
        self.slept = []
        self.enterContext(mock.patch("src.plumbing.waiting.time")).sleep = self.slept.append

    def hosted(self, answer=obedient, **settings):
        return self.enterContext(Hosted(answer, **settings))

    def refusing(self, *refusals, from_then_on=False):
        """Document "two" gets each of `refusals` in turn, or it and all later requests the one."""
        left, reached = list(refusals), []

        def answer(call):
            if call.text == "two":
                reached.append(True)
            if from_then_on and reached:
                return call.send(*left[0])
            return call.send(*left.pop(0)) if call.text == "two" and left else obedient(call)

        return self.hosted(answer)


class Addresses(HostedCase):
    def test_the_address_is_used_as_given_and_v1_is_added_only_if_needed(self):
        for given, chat in (
            ("/v1beta/openai/", "/v1beta/openai/chat/completions"),
            ("/deployments/d?api-version=3", "/deployments/d/chat/completions?api-version=3"),
            ("/d/chat/completions?v=1", "/d/chat/completions?v=1"),
            ("/api", "/api/v1/chat/completions"),
            ("", "/chat/completions"),
        ):
            with self.subTest(given):
                self.answered(self.generate(self.hosted(given=given, chat=chat), "--fresh"))

    def test_a_key_in_the_query_is_sent_and_never_saved(self):
        secret = "s3cret-" * 4
        server = self.hosted(given=f"/v1?key={secret}", chat=f"/v1/chat/completions?key={secret}")
        server.answer = lambda call: call.send({"error": f"{secret} at {call.sent_to}"}, 500)
        ran = self.generate(server)
        self.assertEqual(set(self.errors(ran)), {"HTTP 500: [key] at /v1/chat/completions?[key]"})
        saved = b"".join(path.read_bytes() for path in self.out.iterdir())
        self.assertNotIn(secret, saved.decode() + ran.err)

    def test_a_server_that_reads_the_key_from_another_header(self):
        def keyed(call):
            return obedient(call) if call.headers["api-key"] == "k1" else call.send("Who?", 401)

        os.environ["EXTRACTLAB_API_KEY"] = "k1"
        self.answered(self.generate(self.hosted(keyed)))
        os.environ["EXTRACTLAB_API_KEY"] = "k2"
        self.stopped(self.generate(self.hosted(keyed)), 1, "HTTP 401: Who?", "EXTRACTLAB_API_KEY")

    def test_the_cause_is_not_what_the_server_says_of_a_header_that_it_does_not_read(self):
        os.environ["EXTRACTLAB_API_KEY"] = "k1"
        for header in ("Authorization", "api-key"):

            def keyed(call, header=header):
                return call.send(
                    *(("No such model", 404) if call.headers[header] else ("Who?", 401))
                )

            self.stopped(self.generate(self.hosted(keyed), "--model", "m"), 1, "No such model")

    def test_a_server_that_answers_nothing_is_not_reported_as_working(self):
        server = self.hosted(lambda call: call.send([{"error": {"message": "Bad key"}}], 400))
        ran = run_cli("doctor", "--endpoint", server.url, "--model", "m")
        self.assertRegex(ran.out, "missing +endpoint .*Bad key")
        server.pages["/elsewhere"] = (200, {"choices": [{"text": "As a base model would."}]})
        self.assertFalse(identify(Client(server.url, None, 5), "m").chats)

    def test_a_name_that_is_not_listed_may_stand_for_one_that_is(self):
        server = self.hosted(lambda call: obedient(call, model="m-2026-01-31"))
        server.pages["/v1/models"] = listing("m-2026-01-31", "n")
        manifest = self.answered(self.generate(server, "--model", "production"))
        self.assertEqual(manifest["model"]["name"], "m-2026-01-31")
        self.stopped(self.generate(server, "--model", "n"), 2, "m-2026-01-31, not n")

    def test_a_key_is_taken_out_of_any_answer_and_a_dummy_one_spoils_no_word(self):
        os.environ["EXTRACTLAB_API_KEY"] = key = "s3cret-" * 4
        server = self.refusing(({"choices": [{"message": {"refusal": f"Not for {key}"}}]}, 200))
        self.assertEqual(self.errors(self.generate(server))[1], "the model refused: Not for [key]")
        server = self.hosted(lambda call: call.send({"error": "x: context exceeded"}, 400))
        with self.assertRaisesRegex(CallError, r"\[key\]: context exceeded"):
            Client(server.url, "x", 5).call(CHAT, ASK)

    def test_the_list_of_models_is_optional(self):
        for page in ((401, {}), (403, {}), (500, {}), (200, b"<html>"), listing("models/m")):
            server = self.hosted()
            server.pages["/v1/models"] = page
            self.answered(self.generate(server, "--model", "m", "--fresh"))

    def test_spellings_of_one_model(self):
        for asked, answered in (("lab/m:free", "lab/m"), ("m", "models/m"), ("m-latest", "m-2409")):
            self.assertTrue(names.stands_for(asked, answered), asked)
        self.assertFalse(names.stands_for("llama3:8b", "llama3:70b"))


class Answers(HostedCase):
    def test_a_least_limit_on_tokens(self):
        for least in (16, 300):

            def answer(call, least=least):
                if call.body["max_tokens"] >= least:
                    return obedient(call)
                raw = f"max_output_tokens must be {least} or more"
                return call.send({"error": {"message": "Failed", "metadata": {"raw": raw}}}, 400)

            self.answered(self.generate(self.hosted(answer), "--fresh"))

    def test_hidden_thinking_on_a_later_document_gets_room_once(self):
        def answer(call):
            if call.text != "two" or call.body["max_tokens"] > 2000:
                return obedient(call)
            usage = {"prompt_tokens": 9, "completion_tokens": 2, "total_tokens": 500}
            return call.send(envelope('{"to', finish_reason="length") | {"usage": usage})

        self.answered(self.generate(self.hosted(answer)))
        self.assertEqual([row["finish_reason"] for row in self.rows()], ["stop", "stop"])

    def test_the_room_for_thinking_is_no_more_than_the_server_allows(self):
        def answer(call):
            if call.body["max_tokens"] > 4096:
                return call.send({"error": "At most 4096"}, 400)
            return (
                obedient(call) if call.body["max_tokens"] > 2000 else call.send(thought("thinking"))
            )

        self.answered(self.generate(server := self.hosted(answer)))
        self.assertEqual([body["max_tokens"] for body in server.counted], [4096, 4096])

    def test_an_empty_answer_of_llama_cpp_is_only_cut_short(self):
        stand_in = self.hosted(lambda call: call.send(envelope("", finish_reason="length")))
        stand_in.pages["/props"] = (200, {"model_path": "m.gguf"})
        reply = identify(Client(stand_in.url, None, 5)).complete(CHAT, ASK)
        self.assertEqual((reply.raw, len(stand_in.counted)), ("", 1))

    def test_a_model_that_thinks_for_ever_costs_its_document_only(self):
        server = self.refusing(*[(thought("reasoning"), 200)] * 2)
        self.assertRegex(str(self.errors(self.generate(server))), "None, 'the model spent")

    def test_content_in_parts_and_other_words_for_an_ending(self):
        parts = [
            {"type": "thinking", "thinking": "Hmm"},
            *({"type": "text", "text": t, "refusal": None} for t in "ab"),
        ]
        reply = open_envelope(CHAT, envelope(parts, finish_reason="END_TURN"))
        self.assertEqual((reply.raw, reply.finish_reason), ("ab", "stop"))

    def test_a_filtered_answer_is_an_error_row_that_says_so(self):
        filtered = {"choices": [{"finish_reason": "content_filter", "message": {}}]}
        errors = self.errors(self.generate(self.refusing((filtered, 200)), texts=("two", "one")))
        self.assertRegex(str(errors), "content filter.*None")

    def test_a_tool_call_is_the_answer(self):
        for arguments in ('{"a":  1}', {"a": 1}):
            message = {"content": None, "tool_calls": [{"function": {"arguments": arguments}}]}
            choice = {"message": message, "finish_reason": "tool_calls"}
            reply = open_envelope(CHAT, {"choices": [choice]})
            raw = arguments if isinstance(arguments, str) else '{"a": 1}'
            self.assertEqual(
                (reply.raw, reply.finish_reason, reply.tool_called), (raw, "stop", True)
            )
        self.assertFalse(open_envelope(CHAT, envelope()).tool_called)

    def test_llama_cpp_gets_json_mode_and_a_tool_in_the_form_that_it_obeys(self):
        stand_in = self.enterContext(StandIn(lambda call: call.send(envelope())))
        stand_in.pages["/props"] = (200, {"model_path": "m.gguf"})
        server = identify(Client(stand_in.url, None, 5))
        server.complete(CHAT, ASK | {"response_format": {"type": "json_object"}})
        tool = {"type": "function", "function": {"name": "f", "parameters": closed()}}
        server.complete(CHAT, ASK | {"tools": [tool], "tool_choice": tool})
        as_json, as_tool = stand_in.counted
        self.assertEqual(as_json["response_format"]["json_schema"]["schema"], {"type": "object"})
        self.assertEqual((as_tool["tools"], as_tool["tool_choice"]), ([tool], "required"))

    def test_descriptions_survive_every_form(self):
        field = {"type": ["string", "integer"], "description": "What was paid."}
        schema = closed(a=field, b=field) | {"required": ["a"]}
        for form in (strict.for_strict_mode(schema), strict.without_type_lists(schema)):
            self.assertEqual(json.dumps(form).count("What was paid."), 2)
            self.assertEqual(form["properties"]["b"]["description"], "What was paid.")

    def test_a_server_that_refuses_a_list_of_types(self):
        def answer(call):
            if any(type(node.get("type")) is list for node in nodes(schema_in(call.body) or {})):
                return call.send({"error": "Proto field is not repeating"}, 400)
            return obedient(call)

        self.answered(self.generate(self.hosted(answer)))

    def test_an_open_thinking_block_is_closed(self):
        stand_in = self.enterContext(StandIn())
        server = Server(Client(stand_in.url, None, 5), None)
        for rendered, closing in (
            ("<|im_start|>assistant\n<think>\n", "\n</think>\n\n"),
            ("assistant<seed:think>", "</seed:think>"),
            ("assistant\n<think>\n\n</think>\n\n", ""),
            ("user: <think> is a tag\nassistant:", ""),
        ):
            stand_in.pages["/apply-template"] = (200, {"prompt": rendered})
            self.assertEqual(server.apply_template(ASK["messages"]), rendered + closing)


class NoGrammar(HostedCase):
    def calling(self, arguments, refuses=False):
        """It has tools, and passes over or refuses a schema for its answer."""

        def answer(call):
            schema = schema_of(call.body)
            if "tools" not in call.body:
                return call.send(*(("No", 400) if refuses and schema else (envelope("Hello."),)))
            if schema["type"] != "object":
                return call.send({"error": "A tool takes an object"}, 400)
            called = {"function": {"arguments": json.dumps(arguments.get(call.text, {}))}}
            return call.send({"choices": [{"message": {"tool_calls": [called]}}]})

        return self.hosted(answer)

    def test_extract_sends_the_schema_as_a_tool_and_checks_what_comes(self):
        given = {"Total: 5": {"total": 5}, "a": {"total": "5"}, "b": {"sum": 5}, "c": [1]}
        for refuses in (False, True):
            right, *wrong = src.extract(
                given.keys(), schema=ORDER, endpoint=self.calling(given, refuses).url
            )
            self.assertEqual((right.values, right.error), ({"total": 5}, None))
            self.assertEqual([each.verdict for each in wrong], ["failed"] * 3)

    def test_a_list_at_the_top_level(self):
        server = self.calling({"5 and 6": {"value": [5, 6]}})
        schema = {"type": "array", "items": {"type": "integer"}}
        (result,) = src.extract(["5 and 6"], schema=schema, endpoint=server.url)
        self.assertEqual(result.values, [5, 6])

    def test_a_mode_that_measures_a_grammar_never_gets_a_tool(self):
        ran = self.generate(self.calling({}), "--modes", "grounded,constrained")
        self.stopped(ran, 1, "error: the server does not enforce", "--modes free,")

    def test_with_no_tool_either_nothing_is_run(self):
        server = self.hosted(lambda call: call.send(envelope("Hello.")))
        with self.assertRaisesRegex(WorkError, "does not enforce"):
            src.extract(["Total: 5"], schema=ORDER, endpoint=server.url)


class Failures(HostedCase):
    def test_a_passing_overload_is_waited_out(self):
        refusals = (
            ([{"error": {"code": 503, "message": "Busy"}}], 503),
            ({"error": {"type": "overloaded_error"}}, 529),
            (b"<html>Bad gateway</html>", 502),
            ({"choices": [{"error": {"code": 502, "message": "Provider down"}}]}, 200),
            ({"error": {"code": 408, "message": "Request timed out"}}, 408),
        )
        self.answered(self.generate(self.refusing(*refusals)))
        self.assertEqual(self.slept, [1, 2, 4, 8, 16])

    def test_a_server_that_says_it_is_overloaded_gets_as_long_as_a_429(self):
        for refusal in (({"error": "The model is overloaded."}, 503), ({}, 529)):
            self.answered(self.generate(self.refusing(*[refusal] * 8), "--fresh"))

    def test_a_quoted_document_is_no_fault_of_the_account(self):
        error = {"message": "Flagged", "metadata": {"input": "Returned: insufficient funds"}}
        ran = self.generate(self.refusing(({"error": error}, 403)), texts=("two", "one"))
        self.assertRegex(str(self.errors(ran)), "Flagged.*None")
        server = self.refusing(({"error": "Insufficient funds"}, 403), from_then_on=True)
        self.stopped(self.generate(server, "--fresh"), 1, "Insufficient funds", "resumes")

    def test_a_cause_is_shown_wherever_the_server_puts_it(self):
        for body, cause in (
            ({"code": 1001, "msg": "No such region"}, "No such region"),
            (envelope("", finish_reason="content_filter: RECITATION"), "recitation"),
        ):
            ran = self.generate(self.refusing((body, 200)), "--fresh")
            self.assertIn(cause, self.errors(ran)[1])
        server = self.hosted(lambda call: call.send(b"", 308, Location="/v2/chat"))
        self.stopped(self.generate(server), 1, "moved to /v2/chat")

    def test_a_lasting_overload_stops_the_run_with_no_row(self):
        for status in (502, 503, 529):
            server = self.refusing(({"error": "Busy"}, status), from_then_on=True)
            self.stopped(self.generate(server, "--fresh"), 1, "Busy", "resumes")
            self.assertEqual(len(self.rows()), 1)

    def test_a_fault_of_the_account_stops_the_run_however_it_is_worded(self):
        for status, words in (
            (402, "Pay"),
            (400, "Your trial is over"),
            (403, "Key limit"),
            (404, "Gone"),
        ):
            server = self.refusing(({"error": {"message": words}}, status), from_then_on=True)
            self.stopped(self.generate(server, "--fresh"), 1, words, "resumes")
            self.assertEqual(len(self.rows()), 1)

    def test_a_refusal_of_one_document_costs_that_document_and_shows_the_cause(self):
        error = {"message": "Provider error", "code": 403, "metadata": {"raw": "input flagged"}}
        ran = self.generate(self.refusing(({"error": error}, 403)), texts=("two", "one"))
        self.assertRegex(str(self.errors(ran)), "Provider error.*input flagged.*None")


class Kinds(TestCase):
    def test_each_failure_is_known_by_its_words(self):
        for kind, status, words in (
            (ContextFull, 400, "This model's maximum context length is 8192 tokens."),
            (ContextFull, 400, "prompt is too long: 210000 tokens > 200000 maximum"),
            (ContextFull, 400, "The input token count (9) exceeds the maximum number allowed (8)."),
            (ContextFull, 422, "`inputs` tokens + `max_new_tokens` must be <= 4096."),
            (ContextFull, 400, "Please reduce the length of the messages or completion."),
            (ContextFull, 500, "the input length exceeds the context length"),
            (ContextFull, 400, "This model's maximum prompt length is 8 but the request has 9."),
            (ContextFull, 502, "Upstream error: the maximum context length is 8192 tokens."),
            (Overloaded, 502, "The provider took too long"),
            (AccountFault, 403, "This account has been suspended."),
            (Overloaded, 498, "Flex tier capacity exceeded"),
            (ContextFull, 413, "No"),
            (ContextFull, 429, "Request too large for m on tokens per min (TPM)"),
            (Overloaded, 429, "Too many tokens, please wait before trying again."),
            (Overloaded, 500, "The engine is currently overloaded"),
            (AccountFault, 400, "Your credit balance is too low"),
            (CallError, 400, "Invalid schema: 'required' is required"),
            (CallError, 400, "max_tokens is too large: 9000. This model supports at most 4096"),
            (CallError, 500, "Failed to parse input at pos 0: the balance of your account"),
        ):
            failure = failure_in({"error": {"message": words}}, status, Message(), str)
            self.assertIs(type(failure), kind, words)
            self.assertIn(words, str(failure))


class EstimatedCounts(HostedCase):
    def test_a_whole_prompt_is_not_taken_for_a_cut_one(self):
        texts = [word * count for count in (300, 700, 1500) for word in ("a ", "invoice ")]
        for name, estimate in {
            "four characters": lambda text: len(text) // 4,
            "words": lambda text: int(len(text.split()) * 0.75),
            "rounded": lambda text: len(text) // 400 * 100 + 100,
            "coarsely rounded": lambda text: len(text) // 4096 * 1024 + 1024,
            "rounded to the nearest": lambda text: round(len(text) / 1024) * 256,
        }.items():

            def answer(call, estimate=estimate):
                count = estimate(" ".join(turn["content"] for turn in call.body["messages"]))
                obedient(call, usage={"prompt_tokens": count, "completion_tokens": 40})

            with self.subTest(name):
                self.answered(self.generate(self.hosted(answer), "--fresh", texts=texts, task=GO))

    def test_an_estimate_that_leaves_out_the_examples(self):
        server = self.hosted(lambda c: obedient(c, usage={"prompt_tokens": len(c.text) // 4}))
        task = f"{GO}\n{example_of('word ' * 400, total=1)}"
        self.answered(self.generate(server, texts=["invoice " * 200], task=task))


class Threads(HostedCase):
    def test_threads_share_one_server_and_each_has_its_own_time_limit(self):
        together, task = threading.Barrier(8), load_task("tickets")

        def answer(call):
            if call.text == "x":
                together.wait(10)
            obedient(call, model=call.headers["Authorization"])

        def ask(size):
            server = host.serving(task, Need(0, size)).server
            server.complete(CHAT, ASK)
            return server.client.timeout, server.answers_as

        stand_in = self.hosted(answer)
        with (
            Host(Serving(endpoint=stand_in.url, api_key="k")) as host,
            ThreadPoolExecutor(8) as pool,
        ):
            results = list(pool.map(ask, range(1500, 12001, 1500)))
        self.assertEqual(results, [(30 * n, "Bearer k") for n in range(1, 9)])
        self.assertEqual(len(stand_in.uncounted), 1)

    def test_a_deadline_bounds_waiting_and_answering(self):
        busy = self.hosted(lambda call: call.send({}, 429, **{"Retry-After": 30}))
        with deadline(5), self.assertRaisesRegex(WorkError, "another 30 s"):
            Client(busy.url, None, 60).call(CHAT, ASK)
        self.assertEqual(self.slept, [])
        silent = self.hosted(lambda call: call.server.closing.wait())
        with deadline(0.05), self.assertRaisesRegex(CallError, "timed out"):
            Client(silent.url, None, 60).call(CHAT, ASK)

    def test_a_timeout_bounds_the_first_contact_of_a_call_with_a_folder(self):
        busy = self.hosted(lambda call: call.send({}, 429, **{"Retry-After": 30}))
        with self.assertRaisesRegex(WorkError, "another 30 s"):
            src.extract(["x"], schema=ORDER, endpoint=busy.url, timeout=5, out=self.out)
        self.assertEqual(self.slept, [])

    def test_a_timeout_bounds_the_wait_for_a_shared_folder(self):
        call = partial(src.extract, ["Total: 5"], schema=ORDER, mode="rules", out=self.out)
        with taking_turns(self.out / "extractor"):
            self.assertRaisesRegex(WorkError, "another call had", call, timeout=0.01)
        self.assertEqual(call(timeout=0.01)[0].values, {"total": 5})

    def test_a_thread_that_lets_go_of_a_folder_cannot_pass_one_that_waits(self):
        lock, waits, may_go_on = self.folder / "lock", threading.Event(), threading.Event()

        def wait_for_it():
            with holding_in_time(lock):
                pass

        self.enterContext(mock.patch("src.plumbing.waiting.time")).sleep = lambda _: (
            waits.set(),
            may_go_on.wait(30),
        )
        with ThreadPoolExecutor(1) as pool:
            with holding_in_time(lock):
                other = pool.submit(wait_for_it)
                waits.wait(30)
            with deadline(0):
                self.assertRaises(WorkError, wait_for_it)
            may_go_on.set()
            other.result()

    def test_a_first_call_pays_for_no_warm_up(self):
        src.extract(["x"], schema=ORDER, endpoint=(server := self.hosted()).url)
        self.assertEqual((len(server.uncounted), len(server.counted)), (2, 2))

    def test_a_tools_schema_is_sent_again_in_strict_form(self):
        server = identify(Client(self.enterContext(OpenAI()).url, None, 5), "gpt")
        tool = {"type": "function", "function": {"name": "f", "parameters": {"type": "array"}}}
        with mock.patch.object(
            server.client, "call", side_effect=[CallError("no", 400), envelope()]
        ) as call:
            server.complete(CHAT, ASK | {"tools": [tool]})
        sent = call.call_args.args[1]["tools"][0]["function"]["parameters"]
        self.assertEqual(sent["properties"], {"value": {"type": "array"}})
