"""Mode `grounded` through the commands, on a server that has only a chat endpoint."""

import json

from tests.helpers.stand_in import StandIn, envelope, schema_in
from tests.helpers.support import FolderCase, read_jsonl, write_jsonl

SCHEMA = {
    "type": "object",
    "properties": {"total": {"type": "number"}, "tax": {"type": "number", "minimum": 0}},
    "required": ["total", "tax"],
}
BILL = "Tax: 8.00\nTotal: 48.00"
RIGHT = {"total": 48, "tax": 8}
TEXT, NUMBER = {"type": "string"}, {"type": "number"}


def beside_total(more):
    return {"type": "object", "properties": {"total": NUMBER, "more": more}, "required": ["total"]}


class TwoCalls(FolderCase):
    def run_with(self, command, first, second, row=None, schema=SCHEMA, logprob=-0.001):
        """`first` answers the schema as it is, and `second` the schema in reverse."""

        def answer(call):
            forward = next(iter(schema_in(call.body)["properties"])) == "total"
            text = json.dumps(first if forward else second)
            token = {"token": text, "bytes": list(text.encode()), "logprob": logprob}
            call.send(
                envelope(
                    text, logprobs=logprob and {"content": [token | {"top_logprobs": [token]}]}
                )
            )

        return self.result_of(command, answer, {"text": BILL} | (row or {}), schema)

    def result_of(self, command, answer, row, schema):
        self.server = self.enterContext(StandIn(answer))
        (file := self.folder / "s.json").write_text(json.dumps(schema))
        data = write_jsonl(self.folder / "d.jsonl", [row])
        self.succeed(command, "--schema", file, "--data", data, "--endpoint", self.server.url)
        name = "verified" if command == "verify" else "extracted"
        (result,) = read_jsonl(self.out / f"{name}.jsonl")
        return result

    def doubts(self, result):
        return {path: c["reason"] for path, c in result["fields"].items() if not c["passed"]}

    def reasons(self, result):
        return {path: check["reason"] for path, check in result["fields"].items()}

    def test_two_readings_that_agree_are_accepted_and_both_are_kept(self):
        result = self.run_with("extract", RIGHT, {"tax": 8, "total": 48.0})
        self.assertEqual((result["verdict"], len(self.server.counted)), ("accept", 2))
        (row,) = self.rows()
        self.assertEqual(row["raw"], json.dumps(RIGHT))
        self.assertEqual(row["second_raw"], '{"tax": 8, "total": 48.0}')

    def test_agreement_with_no_probabilities_is_not_enough(self):
        result = self.run_with("extract", RIGHT, RIGHT, logprob=None)
        self.assertEqual(result["verdict"], "review")

    def test_only_the_field_on_which_they_differ_is_doubted(self):
        result = self.run_with("extract", RIGHT, {"tax": 8, "total": 8})
        self.assertEqual(result["verdict"], "review")
        self.assertEqual(self.reasons(result), {"total": "readings_differ", "tax": "supported"})

    def test_agreement_does_not_pass_a_value_that_the_text_lacks(self):
        result = self.run_with("extract", RIGHT | {"total": 56}, RIGHT | {"total": 56})
        self.assertEqual(self.reasons(result)["total"], "not_in_text")

    def test_one_unreadable_field_still_returns_the_others(self):
        result = self.run_with("extract", RIGHT | {"tax": -8}, RIGHT)
        self.assertEqual((result["verdict"], result["values"]["total"]), ("failed", 48))
        self.assertEqual(self.reasons(result), {"total": "supported", "tax": "breaks_schema"})

    def test_verify_compares_with_the_models_own_reading(self):
        for reading, verdict in ((RIGHT, "accept"), ({"total": 8, "tax": 8}, "review")):
            self.out = self.folder / verdict
            result = self.run_with("verify", reading, reading, {"values": RIGHT})
            self.assertEqual(result["verdict"], verdict)
        self.assertEqual(self.reasons(result), {"total": "readings_differ", "tax": "supported"})

    def test_what_only_the_second_reading_gives_is_a_doubt(self):
        row = {"type": "object", "properties": {"name": TEXT, "age": NUMBER}}
        by_name = {"type": "object", "additionalProperties": NUMBER}
        members = {"type": "array", "prefixItems": [TEXT], "items": NUMBER}
        for more, first, second, path in (
            (
                {"type": "array", "items": row},
                [{"name": "Ann"}],
                [{"name": "Ann", "age": 7}],
                "0.age",
            ),
            (by_name, {}, {"Ann": 7}, "Ann"),
            (by_name | {"additionalProperties": members}, {"A": ["Ann"]}, {"A": ["Ann", 7]}, "A"),
        ):
            self.out = self.folder / path
            readings = ({"total": 48, "more": each} for each in (first, second))
            text = {"text": "Total: 48.00\nAnn is 7"}
            result = self.run_with("extract", *readings, text, beside_total(more))
            self.assertEqual(self.doubts(result), {f"more.{path}": "readings_differ"})

    def test_verify_takes_a_set_in_any_order_and_no_part_of_it(self):
        schema = beside_total({"type": "array", "items": TEXT, "uniqueItems": True})
        reading = {"total": 48, "more": ["Ann", "Bo"]}
        for names, doubts in ((["Bo", "Ann"], {}), (["Ann"], {"more": "readings_differ"})):
            self.out = self.folder / names[0]
            row = {"text": "Total: 48.00\nFor Ann and Bo", "values": reading | {"more": names}}
            result = self.run_with("verify", reading, reading, row, schema)
            self.assertEqual(self.doubts(result), doubts)

    def test_one_question_asked_twice_confirms_nothing(self):
        schema = {"type": "object", "properties": {"total": NUMBER}, "required": ["total"]}
        for text, verdict in (("Total: 48.00", "accept"), ("Room 48 is free.", "review")):
            self.out = self.folder / verdict
            result = self.run_with(
                "extract", {"total": 48}, {"total": 48}, {"text": text}, schema, logprob=None
            )
            self.assertEqual(result["verdict"], verdict)

    def test_a_reading_that_fills_the_context_is_done_again_in_parts(self):
        names = [f"Guest{number}x" for number in range(100)]
        full = {"error": {"type": "exceed_context_size_error"}}

        def answer(call):
            if len(listed := call.text.split()) > self.most_names:
                return call.send(full, 400)
            return call.send(envelope(json.dumps({"total": None, "more": listed})))

        schema = beside_total({"type": "array", "items": TEXT}) | {"required": []}
        self.most_names = 40
        result = self.result_of("extract", answer, {"text": "\n".join(names)}, schema)
        self.assertEqual(result["values"], {"more": names})
        self.most_names, self.out = 0, self.folder / "never"
        result = self.result_of("extract", answer, {"text": "\n".join(names)}, schema)
        self.assertIn("leave no room", result["error"])

    def test_a_list_that_is_cut_short_gets_more_tokens_and_then_parts(self):
        def answer(call):
            listed = call.text.split()
            if 10 * len(listed) > call.body["max_tokens"]:
                return call.send(envelope('{"total": null, "more": [', finish_reason="length"))
            return call.send(envelope(json.dumps({"total": None, "more": listed})))

        schema = beside_total({"type": "array", "items": TEXT}) | {"required": []}
        for count, is_whole in ((120, True), (1000, False)):
            self.out = self.folder / str(count)
            names = [f"Guest{number:04}x" for number in range(count)]
            result = self.result_of("extract", answer, {"text": "\n".join(names)}, schema)
            self.assertEqual(result["values"]["more"], names)
            self.assertEqual("\n" not in self.rows()[0]["raw"], is_whole)

    def test_an_answer_that_never_ends_fails_with_its_first_part(self):
        def answer(call):
            call.send(envelope('{"total": 1111', finish_reason="length"))

        result = self.result_of("extract", answer, {"text": "Total: 1\n" * 5000}, SCHEMA)
        self.assertIn("cut short", result["error"])
        self.assertEqual(self.rows()[0]["raw"], '{"total": 1111')
        self.assertLess(len(self.server.counted), 12)
