import unittest
from dataclasses import replace
from unittest import mock

from scripts.seal_recordings import refresh
from src.commands.saved import open_run
from src.records import Document
from src.report.table import Table, percent
from src.studies import named_tables
from src.studies.corpora import tickets
from src.studies.invoice_study import study_counts
from src.studies.published import (
    CANNOT_BE_TOLD,
    DOES_NOT_HOLD,
    HOLDS,
    claims,
    published,
    recordings,
)
from src.studies.r4_claims import r4_claims
from src.tasks.taskfile import load_task
from tests.helpers.analysis_runs import ORDERS, answer, call, order, write_run
from tests.helpers.stand_in import StandIn
from tests.helpers.support import FolderCase

QWEN = {"name": "qwen2.5-7b", "sha256": "0" * 64, "quantisation": "Q4_K_M"}

COUNTED = published("invoices")["counted"]


def other_priority(document):
    return '"basse"' if document.expected["priorite"] == "haute" else '"haute"'


class R4(FolderCase):
    def verdict(self, documents, task=None, **manifest):
        rows = [answer(document, "constrained", montant=None) for document in documents]
        write_run(self.folder, task or load_task("tickets"), documents, rows, **manifest)
        status, printed = call("reproduce", "r4", "--out", self.folder)
        self.assertEqual(status, 0, printed)
        self.assertLessEqual(max(map(len, printed.splitlines())), 100)
        self.assertIn("207.75", printed)
        return printed.splitlines()[-1]

    def test_our_corpus_or_another_model_is_never_a_reproduction(self):
        self.assertRegex(self.verdict(tickets.generate(), model=QWEN), "not a repro.* in corpus.$")
        self.assertRegex(self.verdict(tickets.generate()[:3]), "not a repro.* model and corpus")

    def test_a_corpus_that_may_be_r4s_is_left_for_the_reader_to_confirm(self):
        first, *rest = tickets.generate()
        theirs = [first, *(replace(document, text=f"Autre {document.id}") for document in rest)]
        self.assertIn("cannot be told", self.verdict(theirs, model=QWEN))
        reworded = replace(load_task("tickets"), instruction="Autre.")
        self.assertIn("differs in requests", self.verdict(theirs, reworded, model=QWEN))

    def verdicts(self, free, constrained, size=100, times=None, **manifest):
        """By claim, on rows where the first `free` and `constrained` tickets are exact."""
        documents, rows = tickets.generate()[:size], []
        for n, document in enumerate(documents):
            before, after = times(n) if times else (100, 100)
            good, also_good = answer(document, "free"), answer(document, "constrained")
            wrong = answer(document, "constrained", montant=-1, priorite="?")
            wrong = replace(wrong, raw=wrong.raw.replace('"?"', other_priority(document)))
            rows += [
                replace(good if n < free else replace(good, raw="?"), latency_ms=before),
                replace(also_good if n < constrained else wrong, latency_ms=after),
            ]
        write_run(self.folder, load_task("tickets"), documents, rows, **manifest)
        return [tested.verdict for tested in r4_claims(open_run(self.folder)).values()]

    def test_r4s_own_figures_hold_but_for_the_gain_of_five(self):
        self.assertEqual(self.verdicts(80, 85), [HOLDS] * 8 + [CANNOT_BE_TOLD] * 2)

    def test_far_lower_figures_do_not_hold_and_their_gain_does(self):
        wanted = [HOLDS, *[DOES_NOT_HOLD] * 4, *[HOLDS] * 4, CANNOT_BE_TOLD]
        self.assertEqual(self.verdicts(30, 40), wanted)
        printed = call("reproduce", "r4", "--out", self.folder)[1]
        self.assertRegex(printed, r"does not hold +free: exact is 80%\n +30% .*difference -60")

    def test_a_few_tickets_confirm_no_share(self):
        self.assertEqual(self.verdicts(8, 9, size=10)[:6], [CANNOT_BE_TOLD] * 6)

    def test_a_model_that_needs_no_schema_refutes_the_gains(self):
        self.assertEqual(self.verdicts(100, 100)[6:9], [DOES_NOT_HOLD] * 3)

    def test_the_cost_in_time_is_judged_only_as_published(self):
        for times, as_published, wanted in (
            (lambda n: (200, 214 + n % 3), True, HOLDS),
            (lambda n: (200, 214 + n % 3), False, CANNOT_BE_TOLD),
            (lambda n: (200, 199 + n % 3), True, DOES_NOT_HOLD),
            (lambda n: (200, 300 + n % 3), True, DOES_NOT_HOLD),
            (lambda n: (200, 400 if n % 2 else 30), True, CANNOT_BE_TOLD),
        ):
            self.assertEqual(
                self.verdicts(80, 85, 100, times, as_published=as_published)[-1], wanted
            )

    def test_the_recordings_are_judged_one_by_one(self):
        status, printed = call("reproduce", "r4")
        self.assertEqual((status, printed.count("free: exact is 80%")), (0, len(recordings("r4"))))

    def test_each_model_of_a_grid_is_judged_as_published(self):
        options = ("--endpoint", self.enterContext(StandIn()).url, "--limit", 20, "--as-published")
        self.succeed("generate", "--model", "a,b", *options)
        printed = self.succeed("reproduce", "r4").out
        self.assertEqual(printed.count("the schema costs +7.43%"), 2)
        self.assertNotIn("needs", printed)

    def test_a_run_of_another_task_is_refused(self):
        write_run(self.folder, ORDERS, [order(0)], [answer(order(0), "free")])
        for study in ("r4", "invoices"):
            self.assertEqual(call("reproduce", study, "--out", self.folder)[0], 2)


class Invoices(FolderCase):
    LABEL = {"sender": "Kestrel Foods", "invoice_number": None, "currency": None, "due_date": None}
    ISSUED = Document(
        "a",
        "for order 4821 for 11,113.79. It was issued on 2022-03-04.",
        LABEL | {"amount": 11113.79},
    )
    DUE = Document(
        "b",
        "for order 77777 for 1 951,01. Payment is due by 10.04.2022.",
        LABEL | {"amount": 1951.01, "due_date": "2022-04-10"},
    )

    def scored(self, model):
        a, b = self.ISSUED, self.DUE
        rows = [
            replace(answer(a, "free"), raw='{"amount": 11,113.79, "currency": null}'),
            answer(b, "free", due_date="10.04.2022"),
            answer(a, "forced", amount=11, invoice_number="4821", due_date="2022-03-04"),
            answer(b, "forced", amount=2, invoice_number="KF-77777", due_date="1004-20-22"),
        ]
        write_run(self.folder, load_task("invoices"), [a, b], rows, model={"name": model})
        return open_run(self.folder)

    def test_counts(self):
        counts = study_counts(self.scored("gpt2-large"))
        self.assertEqual(counts.keys(), COUNTED.keys())
        expected = dict.fromkeys(("loud_copied_amount", "loud_copied_date", "amount_cut"), (1, 2))
        expected |= dict.fromkeys(("order_as_number", "order_with_sender"), (1, 2))
        expected |= dict.fromkeys(("dotted_odd_year", "due_from_issue_date"), (1, 1))
        expected |= {"free_null": (3, 6), "loud_to_silent": (2, 2), "calendar_rejects": (1, 2)}
        self.assertEqual({key: counts[key] for key in expected}, expected)

    def test_a_claim_holds_fails_or_cannot_be_told(self):
        holds = {claim.counted: claim.verdict for claim in claims(self.scored("m"), "gpt2-large")}
        keys = ("loud_to_silent", "free_null", "free_valid", "null_chosen")
        self.assertEqual(
            [holds[COUNTED[key]] for key in keys],
            [HOLDS, DOES_NOT_HOLD, CANNOT_BE_TOLD, CANNOT_BE_TOLD],
        )

    def test_the_studys_own_counts_meet_its_claims(self):
        study = published("invoices")
        for model in study["models"].values():
            for key, word, hits, of in model["claims"]:
                self.assertTrue(
                    study["words"][word][0] <= hits / of <= study["words"][word][1], key
                )

    def test_another_model_gets_no_verdict(self):
        for model, judged in (("gpt2-large", True), ("smollm2-135m", False)):
            self.scored(model)
            status, printed = call("reproduce", "invoices", "--out", self.folder)
            self.assertEqual((status, "other model" not in printed), (0, judged))
            self.assertIn("not a reproduction", " ".join(printed.split()))


class DocTables(FolderCase):
    MARKED = "Before.\n<!-- table: summary demo free -->\n<!-- /table -->\nAfter.\n"

    def setUp(self):
        super().setUp()
        documents = [order(n) for n in range(4)]
        rows = [answer(d, mode, total=1100) for d in documents for mode in ("free", "constrained")]
        write_run(self.folder / "demo", ORDERS, documents, rows)
        self.enterContext(mock.patch("src.commands.reproduce.ROOT", self.folder))
        for module in ("commands.reproduce", "runs.seal"):
            self.enterContext(mock.patch(f"src.{module}.RECORDED", self.folder))
        (self.folder / "seals.json").write_text('{"format": 1, "recordings": {}}')
        refresh(self.folder)
        self.addCleanup(named_tables.recorded.cache_clear)
        self.page = self.folder / "README.md"

    def test_drift_fails_until_it_is_refreshed(self):
        self.page.write_text(self.MARKED)
        self.assertEqual(call("reproduce", "--check")[0], 1)
        self.assertEqual(self.page.read_text(), self.MARKED)
        self.assertEqual(call("reproduce", "--write")[0], 0)
        text = self.page.read_text()
        self.assertRegex(text, r"(?s)^Before.\n.*\| 25% \(1/4\) \|.*-->\nAfter.\n$")
        self.page.write_bytes(text.replace("\n", " \r\n").encode("utf-8-sig"))
        self.assertEqual(call("reproduce", "--check")[0], 0)
        self.page.write_text(text.replace("25%", "26%"))
        status, printed = call("reproduce", "--check")
        self.assertEqual((status, "26%" in printed), (1, True))

    def test_a_check_of_nothing_or_of_a_broken_marker_fails_and_changes_nothing(self):
        for text in (
            "No table, only `<!-- table: NAME -->` and\n```\n<!-- table: r4 -->\n```\n",
            self.MARKED.replace("<!-- /table -->", ""),
            self.MARKED.replace("summary", "sumary"),
            self.MARKED.replace("demo", "dmeo"),
            self.MARKED + "<!-- table summary demo -->\n",
        ):
            self.page.write_text(text)
            self.assertEqual(call("reproduce", "--write")[0], 1, text)
            self.assertEqual(self.page.read_text(), text)

    def test_several_recordings_are_stacked(self):
        self.assertEqual(named_tables.named_table(["pairs", "demo", "demo"]).count("| demo |"), 2)


class Layout(unittest.TestCase):
    def test_a_cell_stays_text_in_markdown(self):
        self.assertIn(r"| a\|\<b>\\nc |", Table(["x"], [["a|<b>\nc"]]).markdown())

    def test_rounding_never_makes_a_rate_perfect(self):
        self.assertEqual(
            [*map(percent, (0, 1e-5, 0.85, 0.99999, 1))], ["0%", "<0.1%", "85%", ">99.9%", "100%"]
        )
