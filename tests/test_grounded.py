"""Mode `grounded` through the commands, on a server that has only a chat endpoint."""

import json

from stand_in import StandIn, envelope, schema_in
from support import FolderCase, read_jsonl, write_jsonl

SCHEMA = {
    "type": "object",
    "properties": {"total": {"type": "number"}, "tax": {"type": "number", "minimum": 0}},
    "required": ["total", "tax"],
}
BILL = "Tax: 8.00\nTotal: 48.00"
RIGHT = {"total": 48, "tax": 8}


class TwoCalls(FolderCase):
    def run_with(self, command, first, second, row=None):
        """`first` answers the schema as it is, and `second` the schema in reverse."""

        def answer(call):
            forward = next(iter(schema_in(call.body)["properties"])) == "total"
            call.send(envelope(json.dumps(first if forward else second)))

        self.server = self.enterContext(StandIn(answer))
        (schema := self.folder / "s.json").write_text(json.dumps(SCHEMA))
        data = write_jsonl(self.folder / "d.jsonl", [{"text": BILL} | (row or {})])
        self.succeed(command, "--schema", schema, "--data", data, "--endpoint", self.server.url)
        (result,) = read_jsonl(self.out / f"{'verified' if row else 'extracted'}.jsonl")
        return result

    def reasons(self, result):
        return {path: check["reason"] for path, check in result["fields"].items()}

    def test_two_readings_that_agree_are_accepted_and_both_are_kept(self):
        result = self.run_with("extract", RIGHT, {"tax": 8, "total": 48.0})
        self.assertEqual((result["verdict"], len(self.server.counted)), ("accept", 2))
        (row,) = self.rows()
        self.assertEqual(row["raw"], json.dumps(RIGHT))
        self.assertEqual(row["second_raw"], '{"tax": 8, "total": 48.0}')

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
