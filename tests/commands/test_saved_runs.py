"""evaluate, show and compare, as a user calls them."""

import json
import os
import subprocess
import sys
from dataclasses import replace
from unittest import mock

from src.analysis.evaluation import evaluate
from src.commands.saved import open_run
from src.documents.sample import sample
from src.plumbing.errors import InputError
from src.records import GENERATION, Document, Row
from src.report.grid import ModelFigures, compact_grid
from src.studies.named_tables import named_table
from tests.helpers.analysis_runs import ORDERS, answer, call, manifest_of, order, spoken, write_run
from tests.helpers.report_runs import Page
from tests.helpers.support import FolderCase

DOCUMENTS = [order(n) for n in range(10)]
FREE = [replace(answer(d, "free"), raw="```") for d in DOCUMENTS[:4]]
FREE += [answer(d, "free") for d in DOCUMENTS[4:]]
CONSTRAINED = [answer(d, "constrained", total=555) for d in DOCUMENTS[:2]]
CONSTRAINED += [answer(d, "constrained") for d in DOCUMENTS[2:]]
RULES = [answer(d, "rules") for d in DOCUMENTS]


class InFolder(FolderCase):
    def write(self, rows=(*FREE, *CONSTRAINED), documents=DOCUMENTS, name=".", **manifest):
        return write_run(self.folder / name, ORDERS, documents, rows, **manifest)


class Evaluate(InFolder):
    def evaluate(self, *words, status=0):
        found, self.printed = call("evaluate", "--out", self.folder, *words)
        self.assertEqual(found, status, self.printed)
        path = self.folder / "evaluation.json"
        return json.loads(path.read_bytes()) if path.exists() else None

    def test_each_top_level_key_is_a_mode(self):
        self.write([*RULES, *CONSTRAINED, *FREE])
        figures = self.evaluate()
        self.assertEqual(list(figures), ["false", "true", "rules"])
        self.assertEqual([mode["exact"] for mode in figures.values()], [0.6, 0.8, 1.0])
        self.assertEqual(figures["false"]["fenced"], 4)
        constrained = figures["true"]
        self.assertEqual(constrained["by_field"]["total"]["hits"], 8)
        self.assertEqual(constrained["by_family"]["odd"]["exact"]["share"], 0.8)
        self.assertEqual(constrained["kinds"]["other_value_in_text"], 2)
        loud = constrained["against"]["free"]["moves"]["loud"]
        self.assertEqual(loud, {"correct": 2, "loud": 0, "silent": 2})
        self.assertAlmostEqual(figures["false"]["against"]["constrained"]["difference"], -0.2)

    def test_by_default_the_finding_comes_first_with_one_table(self):
        self.write([*FREE, *CONSTRAINED, *RULES], DOCUMENTS)
        self.assertEqual(self.evaluate("--details"), self.evaluate())
        self.assertRegex(self.printed, r"\AFree mode failed loudly 4 times")
        self.assertEqual(self.printed.count("\n---"), 1)
        self.assertRegex(self.printed, r"constrained +10/10 +10/10 +8 +2 +0 +10 +- +10 +~\+20\n")
        self.assertIn("rules: the task's cues", self.printed)
        self.assertNotRegex(self.printed, "Holm|p95|parseable|freely")
        suggested = self.printed.split("src.cli ")[1].splitlines()[0].split()
        shown = call(*suggested)[1]
        self.assertIn("constrained: silent", shown)
        self.assertEqual(shown.count("\n== "), 1)

    def test_the_comparison_comes_last_and_everything_fits(self):
        documents = [replace(d, family="long " * 40 + "\x1b[2J") for d in DOCUMENTS]
        self.write([*FREE, *CONSTRAINED, *RULES], documents)
        self.evaluate("--details")
        lines = self.printed.splitlines()
        self.assertLessEqual(max(map(len, lines)), 100)
        self.assertNotIn("\x1b", self.printed)
        self.assertRegex(lines[-3], r"^constrained .* 80% \(8/10\)")
        self.assertIn("by construction", lines[-1])
        self.assertNotIn("parseable", self.printed)

    def test_acceptance(self):
        self.write([*FREE, *CONSTRAINED[:-1], replace(CONSTRAINED[-1], finish_reason="length")])
        acceptance = self.evaluate("--details")["true"]["acceptance"]
        counts = {k: (v["hits"], v["of"]) for k, v in acceptance.items() if isinstance(v, dict)}
        wanted = {"accepted": (7, 10), "wrong": (0, 7), "silent_flagged": (2, 2)}
        self.assertEqual(counts, wanted | {"correct_flagged": (0, 7)})
        self.assertAlmostEqual(acceptance["wrong_upper_bound"], 1 - 0.05 ** (1 / 7))

    def test_an_unfinished_run_has_no_final_rates(self):
        self.write([*FREE, *CONSTRAINED[:3]], planned={"free": 10, "constrained": 10, "rules": 10})
        figures = self.evaluate("--require", "free.exact>0", status=1)
        self.assertEqual([mode["missing"] for mode in figures.values()], [0, 7, 10])
        self.assertEqual((figures["true"]["complete"], figures["true"]["against"]), (False, {}))
        self.assertIsNone(figures["rules"]["valid"])
        self.assertIn("UNFINISHED", self.printed)
        self.assertNotRegex(self.printed, r"\nconstrained.*%")
        self.assertTrue(self.evaluate("--modes", "free")["false"]["complete"])

    def test_a_limit_selects_the_sample_that_generate_takes(self):
        rows = [answer(document, "free") for document in sample(DOCUMENTS, 4)]
        self.write(rows, planned={"free": 10})
        self.assertEqual(self.evaluate("--limit", 3)["false"]["n"], 3)
        self.assertEqual(self.evaluate("--limit", 5, status=1)["false"]["missing"], 1)
        self.write(rows)
        self.assertEqual(self.evaluate("--limit", 5)["false"]["n"], 4)

    def test_unlabelled_rows_give_null_and_not_zero(self):
        self.write([replace(row, expected=None) for row in FREE])
        free = self.evaluate("--details")["false"]
        self.assertEqual([free[key] for key in ("valid", "exact", "kinds")], [0.6, None, None])
        self.assertEqual(free["outcomes"], {"correct": None, "loud": 4, "silent": None})
        self.assertIsNone(free["acceptance"]["wrong"]["share"])
        self.evaluate("--require", "free.exact<=1", status=1)

    def test_modes_that_share_no_document_are_not_to_be_compared(self):
        self.write([*FREE[:4], *RULES[4:]])
        self.evaluate()
        self.assertIn("free and rules answered different documents", self.printed)

    def test_retries_are_counted(self):
        self.write([replace(FREE[-1], earlier=[{"error": "timed out"}]), *FREE[:-1]])
        self.assertEqual(self.evaluate()["false"]["retried"], 1)
        self.assertIn("1 of 10 rows were sent again", self.printed)

    def test_a_bare_generation_file(self):
        label = {"categorie": None, "priorite": "basse", "montant": 1}
        rows = [
            Row("a", "free", label, json.dumps(label), None, "stop", 4),
            Row("b", "free", label),
        ]
        (self.folder / GENERATION).write_text(json.dumps([row.to_json() for row in rows]))
        free = self.evaluate()["false"]
        self.assertEqual(
            [free[k] for k in ("exact", "mean_latency_ms", "acceptance")], [0.5, 2, None]
        )

    def test_bare_rows_of_another_task_need_their_schema(self):
        (self.folder / GENERATION).write_text(json.dumps([row.to_json() for row in FREE]))
        self.assertIsNone(self.evaluate(status=2))
        (schema := self.folder / "orders.json").write_text(json.dumps(ORDERS.schema))
        self.assertEqual(self.evaluate("--schema", schema)["false"]["exact"], 0.6)

    def test_wrong_calls(self):
        self.evaluate(status=2)
        self.write()
        self.evaluate("--modes", "grounded", status=2)
        self.evaluate("--task", "tickets", status=2)
        self.write([replace(FREE[0], latency_ms=float("nan"))])
        self.evaluate(status=2)

    def test_require(self):
        self.write()
        for status, conditions in {
            0: ["constrained.exact>=0.8", "true.exact >= 80%", "free.by_field.total==0.6"],
            1: ["constrained.exact>0.8", "free.errors>0", "free.acceptance.wrong_upper_bound<.05"],
            2: ["constrained.exat>=0", "constraned.exact>=0", "free.exact", "free.exact<=80"],
        }.items():
            for condition in conditions:
                self.evaluate("--require", "free.n==10", "--require", condition, status=status)

    def test_require_compares_a_share_with_a_share(self):
        self.write()
        for status, conditions in {
            0: ["true.outcomes.correct>=80%", "true.silent<=20%", "true.correct>=8"],
            1: ["true.outcomes.correct>=90%", "free.loud_reasons.undecodable<40%"],
            2: [
                *("true.outcomes.correct>=0.9", "true.counts.exact.hits>=90%", "true.n>=90%"),
                *("true.mean_latency_ms>5%", "true.intervals.exact.0<=80", "true.silent<200%"),
                "true.by_family.odd.outcomes.correct>=90%",
            ],
        }.items():
            for condition in conditions:
                self.evaluate("--require", condition, status=status)

    def test_r4s_modes_load_no_extraction_code(self):
        self.write()
        script = (
            "import sys; from src.cli import main; main(['evaluate', '--out', sys.argv[1]]); "
            "print([name for name in sys.modules if name.startswith('src.e')], file=sys.stderr)"
        )
        ran = subprocess.run([sys.executable, "-c", script, self.folder], capture_output=True)
        self.assertTrue((self.folder / "evaluation.json").exists())
        self.assertNotRegex(ran.stderr, b"src.evidence|src.extraction")

    def test_rows_that_the_cues_wrote_are_not_credited_to_the_model(self):
        rows = [replace(answer(d, "grounded"), completion_tokens=0) for d in DOCUMENTS[:9]]
        self.write([*rows, replace(answer(DOCUMENTS[9], "grounded"), completion_tokens=5)])
        self.assertEqual(self.evaluate()["grounded"]["by_cues"], 9)
        self.assertRegex(self.printed, r"(?s)grounded \+ cues.*not asked for 9 of 10")
        self.assertIn("The model was not asked", call("show", "d0", "--out", self.folder)[1])


class Grid(InFolder):
    """`free` has the right values under another key, and `retried` needs a second call."""

    def rows(self):
        renamed = [answer(document, "free") for document in DOCUMENTS]
        renamed = [replace(row, raw=row.raw.replace("total", "sum")) for row in renamed]
        again = [replace(answer(d, "retried"), attempts=[{"raw": "{"}]) for d in DOCUMENTS]
        own = [replace(row, mode="my-prompt") for row in renamed[1:]]
        return [*renamed, *again, answer(DOCUMENTS[0], "my-prompt"), *own]

    def test_a_gain_that_is_only_one_of_form_is_called_so(self):
        printed = " ".join(call("evaluate", "--out", self.write(self.rows()))[1].split())
        self.assertIn("In 10 of the 10 loud failures of free, every value was right", printed)
        self.assertIn("gained by retried (10 of 10).", printed)
        self.assertIn("retried 10/10 10/10 10 0 0 20 - 10 +100 my-prompt", printed)
        self.assertIn("~+10", printed)

    def test_another_baseline(self):
        self.write(self.rows())
        printed = call("evaluate", "--out", self.folder, "--baseline", "retried")[1]
        self.assertRegex(printed, r"(?s)vs retried.*\nfree .* -100\n")
        self.assertEqual(call("evaluate", "--out", self.folder, "--baseline", "json")[0], 2)

    def test_several_models_give_one_table_and_one_page(self):
        self.write(self.rows(), name="models/small", unavailable={"tool": "no tool call came"})
        self.write(name="models/large")
        listed = {"format": 1, "models": ["small", "large"]}
        (self.folder / "models.json").write_text(json.dumps(listed))
        status, printed = call("evaluate", "--out", self.folder, "--require", "free.exact>0.5")
        self.assertEqual((status, printed.count("\n---")), (1, 3))
        self.assertRegex(printed, r"(?s)== small.*\ntool +not run\n.*== large.*\nfree +10 +6 +0 +4")
        self.assertRegex(printed, r"\nfree +0/0/100 +60/0/40\n")
        self.assertNotIn("NOT COMPARABLE", printed)
        for said in ("tool was not run for small: no tool", "NOT MET by small", "\nmet by large"):
            self.assertIn(said, printed)
        saved = json.loads((self.folder / "evaluation.json").read_bytes())
        self.assertEqual(saved["models"]["large"]["true"]["exact"], 0.8)
        self.assertEqual(call("report", "--out", self.folder)[0], 0)
        page = Page(self.folder / "report.html")
        self.assertIn(["models/large/report.html#only=constrained.silent", "2"], page.links)
        widths = [a["width"] for _, a in page.tags if a.get("class") == "share silent"]
        self.assertIn("20.00%", widths)
        self.assertIn("80 / 20 / 0", page.text)
        self.assertTrue((self.folder / "models/large/report.html").exists())
        chosen = call("evaluate", "--out", self.folder, "--modes", "free,retried")
        self.assertRegex(chosen[1], r"(?s)== small.*\nretried .*== large.*\nfree ")
        self.assertEqual(call("evaluate", "--out", self.folder, "--modes", "free,jsn")[0], 2)
        self.assertIn("a run for each model", call("show", "d0", "--out", self.folder)[1])

    def test_models_that_were_asked_different_things_are_not_passed_off_as_alike(self):
        self.write(name="models/small")
        other = {"corpus": "c2", "task": "t1", "sampling": {"temperature": 0}, "model": "m2"}
        self.write(name="models/large", identity=other)
        listed = {"format": 1, "models": ["small", "large"]}
        (self.folder / "models.json").write_text(json.dumps(listed))
        said = "NOT COMPARABLE: the runs of small and large also differ in corpus."
        self.assertIn(said, call("evaluate", "--out", self.folder)[1])
        call("report", "--out", self.folder)
        self.assertIn(said, Page(self.folder / "report.html").text)

    def test_the_best_mode_is_not_chosen_across_different_documents(self):
        def rows(mode, right, count):
            wrong = [answer(d, mode, total=0) for d in DOCUMENTS[right:count]]
            return [answer(d, mode) for d in DOCUMENTS[:right]] + wrong

        self.write([*rows("free", 1, 10), *rows("json", 2, 2), *rows("constrained", 9, 10)])
        printed = " ".join(call("evaluate", "--out", self.folder)[1].split())
        self.assertIn("than constrained (9 of 10), on the documents that both answered.", printed)
        self.assertIn("(10 in free and constrained; 2 in the others)", printed)

    def test_the_cues_get_no_credit_that_is_the_models(self):
        self.write([*self.rows(), *(answer(document, "rules") for document in DOCUMENTS)])
        finding = call("evaluate", "--out", self.folder)[1].split("\n\n")[0]
        self.assertIn("No mode that asks the model", " ".join(finding.split()))
        self.assertNotIn("rules", finding)

    def test_repaired_is_charged_only_for_calls_that_no_other_mode_made(self):
        repaired = [replace(row, mode="repaired") for row in FREE]
        for name, free, cost in (("all", FREE, "0 as free as free"), ("few", FREE[:3], "10 - 10")):
            printed = call("evaluate", "--out", self.write([*free, *repaired], name=name))[1]
            self.assertRegex(" ".join(printed.split()), rf"repaired \S+ \S+ 6 0 4 {cost} ")

    def test_a_narrow_terminal_gets_every_figure_whole(self):
        def words(columns):
            with mock.patch.dict(os.environ, COLUMNS=str(columns)):
                printed = call("run", "--recorded", "--out", self.folder)[1]
            tables = [block for block in printed.split("\n\n") if "\n---" in block]
            self.assertLessEqual(max(map(len, "\n".join(tables).split("\n"))), columns)
            return {word for table in tables for word in table.split() if word.strip("-")}

        self.assertEqual(words(80), words(100))
        self.assertEqual(words(50), words(100))

    def test_the_docs_grid_gives_shares_and_marks_a_mode_with_fewer_rows(self):
        rows = [*FREE, *CONSTRAINED[:4]]
        scored = open_run(self.write(rows, unavailable={"tool": "no call"}))
        table = compact_grid([ModelFigures.of("m", scored, evaluate(scored))])
        self.assertEqual(table.header[1], "m (n=10)")
        wanted = {"free": "60 / 0 / 40", "constrained": "50 / 50 / 0 (n=4)", "tool": "not run"}
        self.assertEqual(dict(table.rows), wanted)
        marked = named_table(["grid", "tickets-granite-3.3-2b", "free,constrained"])
        self.assertIn("| constrained | 72 / 28 / 0 |", marked)
        with self.assertRaisesRegex(InputError, "tickets-x is neither"):
            named_table(["grid", "tickets-reworded", "tickets-x", "free"])


class Show(InFolder):
    def test_every_mode_with_its_checks_evidence_and_tokens(self):
        pieces = ('{"total":', (" 555", 0.1, " null"), ', "due_date": "', "2024-03-15", '"}')
        self.write([FREE[0], spoken(CONSTRAINED[0], *pieces), RULES[0]], DOCUMENTS[:1])
        status, printed = call("show", "d0", "--out", self.folder)
        self.assertEqual(status, 0)
        for part in (
            *(
                "Order 555",
                "free: loud",
                "readable: no",
                "constrained: silent",
                "WRONG: expected 1100",
            ),
            *("grammar overruled", "Overruled tokens: 1", '"2024-03-15" at 34', "by construction"),
        ):
            self.assertIn(part, printed)

    def test_no_probabilities_and_no_such_document(self):
        self.write()
        self.assertIn("no token probabilities", call("show", "d1", "--out", self.folder)[1])
        status, printed = call("show", "d11", "--out", self.folder)
        self.assertEqual(status, 2)
        self.assertIn("did you mean `d1`?", printed)


class Compare(InFolder):
    def compare(self, rows, documents=DOCUMENTS, **identity):
        identity = manifest_of(ORDERS, rows).identity | identity
        return call(
            "compare", self.write(name="a"), self.write(rows, documents, "b", identity=identity)
        )

    def test_changed_documents_and_statistics(self):
        status, printed = self.compare([answer(d, "constrained") for d in DOCUMENTS], model="m2")
        self.assertEqual(status, 0)
        self.assertRegex(printed, r"d1 +silent +correct +total: 555 -> 1101")
        self.assertRegex(printed, r"constrained +10 +2 +0 +\+20.0 .* 0.500 +no")
        self.assertNotIn("Warning", printed)

    def test_more_than_one_difference_is_warned_of(self):
        self.assertIn("(model, engine)", self.compare(FREE, model="m2", engine="b2")[1])

    def test_an_id_with_another_text_is_not_paired(self):
        other = [Document(d.id, "Another text.", d.expected) for d in DOCUMENTS]
        printed = self.compare(FREE, [other[0], *DOCUMENTS[1:]])[1]
        self.assertRegex(printed, r"(?s)1 document reworded in B.*d0 .*0 of 9 documents with the")
        self.assertNotIn("lost", printed)
        relabelled = [replace(row, expected={"total": 1, "due_date": None}) for row in FREE]
        self.assertEqual(self.compare(relabelled)[0], 2)

    def test_several_runs_are_told_from_one_side_and_a_worse_one_fails_a_build(self):
        def run(name, wrong):
            rows = [answer(d, "free", total=1) for d in DOCUMENTS[:wrong]]
            return self.write(rows + [answer(d, "free") for d in DOCUMENTS[wrong:]], name=name)

        good, fair, bad = run("good", 0), run("fair", 2), run("bad", 9)
        status, printed = call("compare", good, fair, bad)
        self.assertEqual(status, 0)
        self.assertIn("B against A (0 gained, 2 lost, of 10): chance", printed)
        self.assertIn("C is exact less often than A (0 gained, 9 lost, of 10)", printed)
        self.assertRegex(printed, r"free, C +10 +0 +9 +-90.0")
        for runs, wanted in (((good, fair), 0), ((bad, good), 0), ((good, fair, bad), 1)):
            self.assertEqual(call("compare", *runs, "--fail-if-worse")[0], wanted)

    def test_a_build_does_not_pass_on_a_test_that_could_not_be_made(self):
        unlabelled = self.write([replace(row, expected=None) for row in FREE], name="a")
        self.assertEqual(call("compare", unlabelled, unlabelled, "--fail-if-worse")[0], 1)
        honest, edited = self.write(FREE, name="b"), self.write(FREE, name="c")
        (edited / GENERATION).write_text((edited / GENERATION).read_text().replace("```", "`"))
        self.assertEqual(call("compare", honest, edited, "--fail-if-worse")[0], 1)

    def test_an_unknown_name(self):
        self.assertEqual(call("compare", self.write(), self.folder / "nowhere")[0], 2)
