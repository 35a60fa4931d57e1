"""`resend` tells answers that a model gives again from answers that it does not."""

import json
import os
import re
import unittest
from dataclasses import replace

from src.analysis.repeats import parting
from src.records import Row
from src.runs.seal import Seal, write_seal
from tests.helpers.analysis_runs import spoken
from tests.helpers.stand_in import StandIn, envelope, obedient
from tests.helpers.support import (
    FolderCase,
    needs_engine,
    read_jsonl,
    real_server,
    run_cli,
    write_jsonl,
)

ROW = Row("a", "free", finish_reason="stop")


class Parting(unittest.TestCase):
    def test_the_first_token_that_differs(self):
        saved, now = spoken(ROW, "{", ("1", 0.5), "}"), spoken(ROW, "{", ("12", 0.4), "}")
        at = parting(saved, now)
        self.assertEqual((at.place, at.after), ("token 2", "{"))
        self.assertEqual((at.saved, at.now), (saved.tokens[1], now.tokens[1]))

    def test_other_probabilities_and_times_are_no_difference(self):
        now = replace(spoken(ROW, ("1", 0.6)), latency_ms=9)
        self.assertIsNone(parting(spoken(ROW, ("1", 0.5)), now))

    def test_an_answer_edited_beside_its_tokens(self):
        now = spoken(ROW, "{", "1", "}")
        saved = replace(now, raw="{2}")
        self.assertEqual(parting(saved, now).place, "character 2 of raw")

    def test_whatever_is_scored_counts(self):
        now = spoken(ROW, "{", "}")
        for saved in (
            replace(now, finish_reason="length"),
            replace(now, derived={"a": 1}),
            spoken(ROW, "{"),
        ):
            self.assertIsNotNone(parting(saved, now))
        self.assertIsNotNone(parting(now, replace(now, error="timed out")))


class Command(FolderCase):
    def setUp(self):
        super().setUp()
        self.server = self.enterContext(StandIn())
        self.succeed("generate", "--endpoint", self.server.url, "--limit", 10)
        self.first, self.server.counted = self.server.counted, []

    def resend(self, *more):
        self.server.counted = []
        ran = run_cli("resend", "--out", self.out, "--endpoint", self.server.url, *more)
        return ran.status, " ".join((ran.out + ran.err).split())

    def test_the_same_requests_are_sent_and_the_run_is_left_alone(self):
        before = {path: path.read_bytes() for path in self.out.iterdir()}
        status, said = self.resend()
        self.assertEqual((status, self.server.counted), (0, self.first))
        self.assertIn("All 20 answers came back identical", said)
        self.assertEqual({path: path.read_bytes() for path in self.out.iterdir()}, before)

    def test_a_sample_is_not_foreseeable_and_its_seed_draws_it_again(self):
        seeds = set()
        for _ in range(3):
            said = self.resend("--sample", 3, "--modes", "free")[1]
            seeds.add(seed := re.search(r"--seed (\d+)", said)[1])
        self.assertIn("at most 63.2% of the documents", said)
        drawn = self.server.counted
        self.resend("--sample", 3, "--modes", "free", "--seed", seed)
        self.assertEqual((len(drawn), self.server.counted), (3, drawn))
        self.assertGreater(len(seeds), 1)

    def test_an_edit_shows_under_a_seal_made_anew(self):
        rows = self.rows()
        rows[0]["raw"] = "Bonsoir !"
        (self.out / "generation.json").write_text(json.dumps(rows))
        write_seal(self.out, Seal())
        status, said = self.resend()
        self.assertEqual(status, 1)
        self.assertIn(f'{rows[0]["id"]} free character 4 of raw "Bon" "soir !" "jour !"', said)
        self.assertIn("free 90% (9/10) constrained 100% (10/10)", said)

    def test_a_call_that_fails_now_is_not_identical(self):
        self.server.answer = lambda call: call.send({}, 500)
        status, said = self.resend("--sample", 1)
        self.assertEqual(status, 1)
        self.assertIn("2 of 2 answers did not", said)

    def test_what_cannot_be_compared_is_named_and_never_passes(self):
        self.server.answer = lambda call: call.send(envelope(None))
        words = ("--limit", 2, "--modes", "free,rules", "--fresh")
        self.succeed("generate", "--endpoint", self.server.url, *words)
        self.server.answer = obedient
        status, said = self.resend()
        self.assertEqual((status, self.server.counted), (2, []))
        self.assertRegex(said, "rules is left out.*Failed calls.*: 2")

    def test_the_address_in_a_manifest_is_never_called(self):
        ran = run_cli("resend", "--out", self.out)
        self.assertEqual((ran.status, self.server.counted), (2, []))
        self.assertIn("give --model or --endpoint", ran.err)

    def test_a_bare_file_needs_its_texts(self):
        data = write_jsonl(self.folder / "d.jsonl", read_jsonl(self.out / "documents.jsonl"))
        for name in ("manifest.json", "seal.json"):
            (self.out / name).unlink()
        self.assertIn("--data", self.resend()[1])
        self.assertEqual((self.resend("--data", data)[0], self.server.counted), (0, self.first))


@needs_engine
class RealEngine(FolderCase):
    def test_answers_come_back_and_a_forged_token_is_found(self):
        server = self.enterContext(real_server())
        os.environ["EXTRACTLAB_API_KEY"] = server.key
        served = ("--endpoint", server.url, "--out", self.out)
        self.succeed("generate", *served, "--limit", 3, "--modes", "free,constrained,grounded")
        self.assertIn("All 6 answers", self.succeed("resend", *served, "--sample", 2).out)
        rows = self.rows()
        forged = rows[1]
        forged["tokens"][4][0] = "x"
        forged["raw"] = "".join(token[0] for token in forged["tokens"])
        (self.out / "generation.json").write_text(json.dumps(rows))
        write_seal(self.out, Seal())
        ran = run_cli("resend", *served, "--modes", "constrained")
        self.assertEqual(ran.status, 1)
        self.assertRegex(ran.out, rf'{forged["id"]} +constrained +token 5 .*"x"')
        self.assertIn("(2/3)", ran.out)
