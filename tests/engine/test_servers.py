"""Servers other than our own llama.cpp, as stand-ins. test_servers_real.py has the real ones."""

import json
import os
import random
import threading
import time
from email.message import Message
from unittest import TestCase, mock

from src.engine import names, strict
from src.engine.discovery import identify
from src.engine.http import Client
from src.engine.replies import CHAT
from src.plumbing.waiting import seconds_asked
from src.schema.dialect import for_engine
from src.schema.validator import violations
from tests.helpers.other_servers import (
    VLLM,
    Cutting,
    LMStudio,
    OllamaBehindProxy,
    OpenAI,
    ServerCase,
    example_of,
    listing,
    nodes,
    strict_fault,
    thought,
)
from tests.helpers.stand_in import StandIn, obedient
from tests.helpers.support import read_json
from tests.helpers.task_files import closed

TEXT = {"type": "string"}
GO = 'instruction = "Go."'


class WhoAnswers(ServerCase):
    def test_another_models_answers_are_not_saved_under_this_name(self):
        server = self.enterContext(LMStudio())
        self.stopped(self.generate(server, "--model", "beta"), 2, "alpha:2, not beta")
        self.assertEqual(server.counted, [])
        manifest = self.answered(self.generate(server, "--model", "alpha"))
        self.assertEqual(manifest["identity"]["model"]["name"], "alpha")

    def test_a_model_swapped_midway_stops_the_run_and_its_answer_is_not_kept(self):
        def swapping(call):
            obedient(call, model="beta" if call.text == "two" else "alpha")

        server = self.enterContext(StandIn(swapping, swapping))
        self.stopped(self.generate(server), 1, "came from beta, not alpha")
        self.assertEqual(len(self.rows()), 1)

    def test_a_swap_is_seen_on_a_server_that_named_no_model_at_first(self):
        server = self.enterContext(StandIn(lambda call: obedient(call, model=call.text)))
        self.stopped(self.generate(server), 1, "came from two, not one")

    def test_an_alias_is_saved_as_the_model_behind_it(self):
        def answer(call):
            obedient(call, model=call.server.behind)

        server = self.enterContext(StandIn(answer, answer))
        for server.behind in ("gpt-2026-01-31", "gpt-2026-06-30", "other"):
            ran = self.generate(server, "--model", "gpt")
            self.assertEqual(self.answered(ran)["model"]["name"], server.behind)
            self.assertIn(f"answers for gpt as {server.behind}", ran.err)
        self.assertEqual([body["model"] for body in server.counted], ["gpt"] * 6)

    def test_a_name_that_is_not_listed_is_refused_only_if_the_server_refuses_it(self):
        def picky(call):
            return obedient(call) if call.body["model"] == "beta" else call.send("Unknown", 404)

        server = self.enterContext(StandIn(picky, picky))
        server.pages["/v1/models"] = listing("alpha")
        self.answered(self.generate(server, "--model", "beta"))
        ran = self.generate(server, "--model", "gamma")
        self.stopped(ran, 2, "no model gamma; it lists: alpha", "HTTP 404: Unknown")

    def test_a_longer_name_is_another_model(self):
        self.assertFalse(names.stands_for("gpt", "gpt-mini"))
        self.assertTrue(names.stands_for("Llama3", "llama3:latest"))
        file = "/m/Qwen2.5-14B-Instruct-Q4.gguf"
        for asked, fits in (("qwen2.5-14b", True), ("4b", False), ("qwen2", False), ("m/", False)):
            self.assertEqual(names.is_part_of(asked, file), fits, asked)


class Sampling(ServerCase):
    def test_each_known_server_is_sent_its_own_neutral_fields_and_no_thinking(self):
        for server, model, penalty in (
            (LMStudio(), "alpha", "repeat_penalty"),
            (VLLM(), "qwen", "repetition_penalty"),
        ):
            self.answered(self.generate(self.enterContext(server), "--model", model))
            sent = {key: value for key, value in server.counted[0].items() if "penalty" in key}
            self.assertEqual(sent, {penalty: 1, "presence_penalty": 0, "frequency_penalty": 0})

    def test_an_unknown_server_is_told_not_to_think_only_if_it_does(self):
        self.answered(self.generate(server := self.enterContext(VLLM(owned_by="someone"))))
        self.assertNotIn("reasoning_effort", server.counted[0])
        self.answered(self.generate(server := self.enterContext(OpenAI()), "--model", "gpt"))
        self.assertEqual(len(server.uncounted), 4, "nothing was refused")

    def test_a_model_that_cannot_stop_thinking_gets_room_for_it(self):
        def thinker(call):
            enough = call.body["max_tokens"] >= 500
            return obedient(call) if enough else call.send(thought("reasoning"))

        server = self.enterContext(StandIn(thinker, thinker))
        self.answered(self.generate(server))
        self.assertEqual(len(server.counted), 2)

    def test_r4_is_never_fitted_to_a_server_and_the_way_out_is_named(self):
        for server, model, words in (
            (VLLM(), "qwen", "--reasoning off"),
            (LMStudio(), "alpha", "'type' must be a string"),
            (OpenAI("unless told"), "gpt", "max_completion_tokens"),
        ):
            ran = self.tickets(self.enterContext(server), "--model", model)
            self.stopped(ran, 1, words, 'without `checker = "r4"`')

    def test_r4_is_the_same_on_every_kind_of_server(self):
        self.tickets(plain := self.enterContext(StandIn()))
        for page, told in (
            ("/v1/models", listing("m", owned_by="vllm")),
            ("/v1/models", listing("m", owned_by="organization_owner")),
            ("/props", (200, {"model_path": "m.gguf", "model_alias": "m"})),
        ):
            server = self.enterContext(StandIn())
            server.pages[page] = told
            self.answered(self.tickets(server, "--fresh"))
            self.assertEqual([body.pop("model") for body in server.counted], ["m", "m"])
            self.assertEqual(json.dumps(server.counted), json.dumps(plain.counted))


class StrictMode(ServerCase):
    def test_an_optional_key_may_be_null_and_that_is_scored_as_left_out(self):
        schema = closed(total={"type": "integer"}, note=TEXT) | {"required": ["total"]}
        server = self.enterContext(OpenAI(writes='{"total": 5, "note": null}'))
        self.answered(self.generate(server, "--model", "gpt", schema=schema, label={"total": 5}))
        self.assertEqual(len(server.counted), 2)
        row = self.rows()[0]
        self.assertEqual((row["raw"], row["derived"]), (server.writes, {"total": 5}))
        self.succeed("evaluate")
        figures = read_json(self.out / "evaluation.json")["true"]
        self.assertEqual((figures["valid"], figures["exact"]), (1, 1))
        self.succeed("report")

    def test_a_list_of_tuples_at_the_top_level(self):
        schema = {"type": "array", "items": {"type": "array", "prefixItems": [TEXT, TEXT]}}
        server = self.enterContext(OpenAI(writes='{"value": [["a", "b"]]}'))
        self.answered(self.generate(server, "--model", "gpt", schema=schema))
        self.assertEqual(self.rows()[0]["derived"], [["a", "b"]])

    def test_an_enum_with_no_type(self):
        server = identify(Client(self.enterContext(OpenAI()).url, None, 5), "gpt")
        asked = {"json_schema": {"schema": closed(n={"enum": [1.5, "a"]})}}
        body = {"messages": [{"role": "user", "content": "x"}], "response_format": asked}
        self.assertEqual(server.complete(CHAT, body).raw, '{"n": 1.5}')

    def test_a_map_is_refused_in_the_servers_words(self):
        schema = closed(m={"type": "object", "additionalProperties": TEXT})
        ran = self.generate(self.enterContext(OpenAI()), "--model", "gpt", schema=schema)
        self.stopped(ran, 1, "'additionalProperties' is required")

    def test_a_reasoning_model_that_can_stop_keeps_our_temperature(self):
        server = self.enterContext(OpenAI("unless told"))
        manifest = self.answered(self.generate(server, "--model", "gpt"))
        self.assertEqual(manifest["identity"]["engine"], {"build": None})
        self.assertEqual(server.counted[0]["temperature"], 0)

    def test_one_that_cannot_loses_it_and_the_run_says_so(self):
        server = self.enterContext(OpenAI("always"))
        ran = self.generate(server, "--model", "gpt", task="max_tokens = 900")
        self.assertEqual(
            self.answered(ran)["identity"]["engine"]["sampling"], {"temperature": None}
        )
        self.assertIn("refuses our `temperature`", ran.err)
        self.assertEqual(server.counted[0]["max_completion_tokens"], 8192)

    def test_a_refusal_and_an_error_inside_a_200_keep_their_words(self):
        os.environ["EXTRACTLAB_API_KEY"] = "sk-secret"
        bodies = {
            "a": {"choices": [{"message": {"content": None, "refusal": "I can't help."}}]},
            "b": {"error": {"message": "Provider failed for sk-secret"}},
            "c": {"error": "Model unloaded."},
        }
        server = self.enterContext(StandIn(lambda call: call.send(bodies[call.text])))
        self.assertEqual(
            self.errors(self.generate(server, texts=bodies)),
            [
                "the model refused: I can't help.",
                "HTTP 200: Provider failed for [key]",
                "HTTP 200: Model unloaded.",
            ],
        )


def random_schema(rng, depth=0):
    """A schema, a value that fits it, and that value as strict mode has to write it."""
    kind = rng.randrange(5) if depth < 3 else 0
    if kind == 0:
        schema, value = rng.choice(
            [(TEXT, "a"), ({"type": ["integer", "null"]}, None), ({"enum": ["a", 2, None]}, 2)]
        )
        return schema, value, value
    (one, a, strict_a), (two, b, strict_b) = (random_schema(rng, depth + 1) for _ in range(2))
    if kind == 1:
        return {"type": "array", "items": one}, [a], [strict_a]
    if kind == 2:
        return {"type": "array", "prefixItems": [one, two]}, [a, b], [strict_a, strict_b]
    if kind == 3:
        # Two branches with the same keys, of which only the second's `b` may be left out.
        first = closed(k={"const": 1}, b={"type": ["string", "null"]})
        second = closed(k={"const": 2}, b=TEXT) | {"required": ["k"]}
        return {"anyOf": [first, second]}, {"k": 2}, {"k": 2, "b": None}
    schema = closed(a=one, b=two, c=TEXT) | {"required": ["a"]}
    return schema, {"a": a, "b": b}, {"a": strict_a, "b": strict_b, "c": None}


class Forms(TestCase):
    def test_each_form_allows_the_same_answers(self):
        rng = random.Random(3)
        for _ in range(300):
            item, value, written = random_schema(rng)
            schema = for_engine({"type": "array", "items": item})[0]
            sent, answer = strict.for_strict_mode(schema), {"value": [written]}
            self.assertEqual((strict_fault(sent), violations(sent, answer)), (None, []))
            self.assertEqual(strict.from_strict_mode(json.dumps(answer), schema), [value])
            single = strict.without_type_lists(schema)
            self.assertFalse([node for node in nodes(single) if type(node.get("type")) is list])
            for each in (value, written, random_schema(rng)[1], 3):
                self.assertEqual(*(not violations(form, [each]) for form in (schema, single)))


class CutPrompts(ServerCase):
    def test_what_ollama_cut_or_dropped_is_an_error_even_behind_a_proxy(self):
        example = example_of("word " * 80, total=1)
        texts = ["w " * count for count in (5, 110, 150, 900)]
        server = self.enterContext(OllamaBehindProxy())
        ran = self.generate(server, texts=texts, task=f'instruction = "Go."\n{example}')
        whole, *cut = self.errors(ran)
        self.assertIsNone(whole)
        self.assertEqual(["OLLAMA_CONTEXT_LENGTH" in error for error in cut], [True] * 3)

    def test_any_server_that_counts_too_few_tokens_for_the_examples(self):
        example, server = example_of("word " * 900, total=1), self.enterContext(Cutting())
        self.assertIn("read only 1000", self.errors(self.generate(server, task=example))[0])

    def test_an_unknown_server_that_cuts_a_prompt_of_few_words(self):
        texts = ["a" * 1500, "b" * 2100, "c" * 5, "d" * 9000]
        errors = self.errors(self.generate(self.enterContext(Cutting()), texts=texts, task=GO))
        self.assertEqual(["read only 1000" in str(each) for each in errors], [0, 1, 0, 1])

    def test_only_a_prompt_larger_than_any_before_is_sent_again(self):
        texts = ["a" * size for size in (5, 1500, 1400, 1500, 1600, 900)]
        self.answered(self.generate(server := self.enterContext(Cutting()), texts=texts, task=GO))
        self.assertEqual(len(server.counted), len(texts) + 2)

    def test_a_prompt_that_just_fits_a_server_that_refuses_more(self):
        server = self.enterContext(Cutting(refuses=True))
        self.answered(self.generate(server, texts=["a" * 1996], task=GO))

    def test_a_count_that_never_changes_accuses_no_prompt(self):
        server = self.enterContext(StandIn(lambda c: obedient(c, usage={"prompt_tokens": 300})))
        self.answered(self.generate(server, texts=["a" * 5000, "a " * 5000]))


class Load(ServerCase):
    def limiting(self, *refusals):
        left = list(refusals)

        def answer(call):
            if call.text != "two" or not left:
                return obedient(call)
            status, error, headers = left.pop(0)
            return call.send({"error": error}, status, **headers)

        return self.enterContext(StandIn(answer))

    def slept(self):
        seconds = []
        self.enterContext(mock.patch("src.plumbing.waiting.time")).sleep = seconds.append
        return seconds

    def test_a_429_is_waited_for_and_is_no_answer(self):
        slept = self.slept()
        told, untold = (429, "slow", {"Retry-After": 7}), (200, {"code": 429}, {})
        self.answered(self.generate(self.limiting(told, untold, untold)))
        self.assertEqual(slept, [7, 2, 4])

    def test_the_wait_counts_towards_no_latency(self):
        client = Client(self.limiting((429, "slow", {"Retry-After-Ms": 200})).url, None, 5)
        client.call(CHAT, {"messages": [{"content": "two"}]})
        self.assertGreaterEqual(time.perf_counter() - client.clock(), 0.19)

    def test_past_the_ceiling_the_run_stops_with_no_row_and_resumes(self):
        slept = self.slept()
        for refusals, words in (
            ([(429, "daily quota", {"Retry-After": 3600})], "daily quota"),
            ([(429, "now", {"Retry-After": 0})] * 99, "600 s"),
            ([(429, {"code": "insufficient_quota", "message": "Pay up"}, {})], "Pay up"),
        ):
            slept.clear()
            self.stopped(self.generate(self.limiting(*refusals), "--fresh"), 1, words, "resumes")
            self.assertEqual((len(self.rows()), sum(slept) <= 600), (1, True))
            self.answered(self.generate(back := self.limiting()))
            self.assertEqual(len(back.counted), 1)

    def test_the_ways_to_say_how_long(self):
        date = "Wed, 21 Oct 2015 07:28:{} GMT".format
        for given, seconds in (
            ({"retry-after": " 1.5"}, 1.5),
            ({"Retry-After": 9, "retry-after-ms": 250}, 0.25),
            ({"Retry-After": date(40), "Date": date(10)}, 30),
            ({"Retry-After": date(40)}, 0),
            *(({"Retry-After": odd}, None) for odd in ("-1", "nan", "inf", "soon", "")),
        ):
            headers = Message()
            for name, value in given.items():
                headers[name] = str(value)
            self.assertEqual(seconds_asked(headers), seconds, given)

    def test_requests_that_overfill_a_shared_context_go_again_fewer_at_once(self):
        together, first = threading.Barrier(4), iter(range(4))

        def answer(call):
            crowded = next(first, None) is not None and together.wait(10) >= 0
            if crowded or call.text == "alone":
                return call.send({"error": {"message": "Context size has been exceeded."}}, 500)
            return obedient(call)

        texts = [*"abcde", "alone"]
        ran = self.generate(self.enterContext(StandIn(answer)), "--concurrency", 4, texts=texts)
        *served, alone = self.errors(ran)
        self.assertEqual(served, [None] * 5)
        self.assertIn("Context size", alone)
