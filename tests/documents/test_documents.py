import contextlib
import io
import json
import os
import random
import unittest
from pathlib import Path
from unittest import mock

from src.documents.corrections_log import digest_of
from src.documents.reader import iter_claims, read_documents, read_examples
from src.plumbing.errors import InputError
from src.records import Document
from src.tasks.task import Task
from src.tasks.taskfile import load_task
from tests.helpers.task_files import FileCase, closed

SAMPLES = Path(os.environ.get("EXTRACTLAB_TEST_DATA", "absent")) / "files"
TASK = Task("t", closed(total={"type": ["number", "null"]}), "")
ROWS = [
    {"id": "a", "text": "Café\u20281", "expected": {"total": 1}},
    {"id": "7", "text": "none", "expected": {"total": None}},
]
DOCUMENTS = [Document(**row) for row in ROWS]


def lines(*rows):
    return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)


class Json(FileCase):
    def read(self, content, name="d.jsonl", task=TASK):
        return read_documents(self.write(name, content), task)

    def test_r4s_row_drops_in_unchanged(self):
        row = {
            "id": "test-000",
            "family": "test-explicit",
            "negative": False,
            "text": "Dossier fictif 0. Catégorie : facturation. Priorité : basse. Montant : 1.",
            "expected": {"categorie": "facturation", "priorite": "basse", "montant": 1},
        }
        self.assertEqual(self.read(lines(row), task=load_task("tickets"))[0].to_json(), row)

    def test_ordinary_forms_give_the_same_documents(self):
        for name, content in {
            "clean.jsonl": lines(*ROWS),
            "windows.JSONL": "\ufeff" + lines(*ROWS).replace("\n", "\r\n\r\n"),
            "array.json": json.dumps(ROWS, indent=2),
            "array.jsonl": json.dumps(ROWS),
            "no-suffix": lines(*ROWS),
            "lines.txt": lines(*ROWS),
            "number-id.jsonl": lines(ROWS[0], ROWS[1] | {"id": 7, "source": "mail"}),
            "capitals.jsonl": lines(*({k.upper(): v for k, v in row.items()} for row in ROWS)),
            "flat.json": [{"id": r["id"], "text": r["text"], **r["expected"]} for r in ROWS],
        }.items():
            with self.subTest(name):
                self.assertEqual(self.read(content, name), DOCUMENTS)

    def test_a_missing_id_does_not_depend_on_the_other_rows(self):
        first, second = self.read(["x", "y", "x"]), self.read([{"text": "y"}])
        self.assertEqual(len({document.id for document in first}), 3)
        self.assertEqual(first[1], second[0])

    def test_refusals_name_the_line_and_cause(self):
        for second, *causes in [
            (lines(ROWS[0]), 'duplicate id "a"', "line 1"),
            (lines({"text": "", "expected": {"total": "1"}}), 'total: "1" is not of type'),
            (lines({"text": "x"}), "no label"),
            (lines({"text": "x", "labels": {"total": 1}}), "name it `expected`"),
            (lines({"body": "x"}), "no `text`"),
            (lines({"text": 1}), "`text` must be a string"),
            (lines({"text": "x", "id": True}), "`id`"),
            (lines({"text": "x", "negative": "no"}), "`negative`"),
            (lines({"text": "x" * 1_000_001}), "1,000,000 characters"),
            ('{"text": "x"\n{"text": "y"}', "not JSON"),
            ('{"text": "x", "text": "y"}', "duplicate key"),
            ('{"text": "x", "expected": {"total": NaN}}', "NaN"),
            ('{"text": "\\ud83d"}', "half of a character"),
            ('{"text": "x", "more": ' + "[" * 200 + "]" * 200 + "}", "nested"),
            ('{"text": ' + "[" * 100_000, "nested"),
            ('{"text": "caf\xe9"}'.encode("cp1252"), "Save the file again as UTF-8"),
        ]:
            second = second if isinstance(second, bytes) else second.encode()
            with self.subTest(causes), self.refused("d.jsonl, line 2", *causes):
                self.read(lines(ROWS[0]).encode() + second)

    def test_whole_files_that_are_refused(self):
        for name, content, cause in [
            ("d.jsonl", "\n", "no documents"),
            ("d.json", "[]", "no documents"),
            ("d.json", json.dumps(ROWS)[:-1], "ends before"),
            ("d.json", json.dumps(ROWS) * 2, "more after"),
            ("d.csv", "text\na".encode("utf-16-le"), "UTF-8"),
            ("d.xlsx", b"PK", "CSV UTF-8"),
            ("d.xls", b"", ".xlsx"),
            ("d.mbox", "From a\nSubject: b\n\ntext", ".eml"),
        ]:
            with self.subTest(cause), self.refused(name, cause):
                self.read(content, name)

    def test_the_row_limit_comes_before_any_row_is_checked(self):
        with mock.patch("src.documents.rows.MAX_DOCUMENTS", 2):
            self.assertEqual(len(self.read("id,text\n1,a\n2,b", "d.csv")), 2)
            for name, content in (("d.jsonl", "{}\n" * 3), ("d.csv", "id,text\n" + "1,a\n" * 3)):
                with self.refused("over 2 documents"):
                    self.read(content, name)

    def test_a_damaged_file_is_read_or_refused_and_never_crashes(self):
        rng, refusals = random.Random(17), 0
        samples = {
            "d.jsonl": lines(*ROWS),
            "d.json": json.dumps(ROWS),
            "d.csv": 'id;text;total\na;"x\n;y";1,5\nb;z;\n',
            "m.eml": "From: A <a@example.org>\nContent-Type: text/html; charset=utf-8\n\n<p>é</p>",
        }
        for name in [*samples] * 150:
            data = bytearray(samples[name].encode())
            for _ in range(rng.randint(1, 3)):
                at = rng.randrange(len(data))
                data[at : at + rng.randint(0, 3)] = [rng.choice(b'"[]{},;:\n\\<!=*\xff0e-')]
            try:
                self.assertTrue(self.read(bytes(data), name))
            except InputError as error:
                self.assertIn(name, str(error))
                refusals += 1
        self.assertIn(refusals, range(100, 550))


class Claims(FileCase):
    def read(self, name, content):
        return list(iter_claims(self.write(name, content), TASK))

    def test_they_may_break_the_schema(self):
        wanted = [(Document("a", "x"), '{"total":"lots"}')]
        row = {"id": "a", "text": "x", "values": {"total": "lots"}}
        self.assertEqual(self.read("c.jsonl", lines(row)), wanted)
        self.assertEqual(self.read("c.csv", "id,text,total\na,x,lots"), wanted)

    def test_they_may_be_raw_and_have_labels(self):
        labelled, row = Document("a", "x", {"total": 1}), {"id": "a", "text": "x"}
        for name, content, raw in [
            ("c.jsonl", lines(row | {"expected": {"total": 1}, "raw": " ```{"}), " ```{"),
            ("c.jsonl", lines(row | {"expected": {"total": 1}, "raw": None}), None),
            ("c.csv", "id,text,Raw,expected.total\na,x,```{,1", "```{"),
            ("c.csv", "id,text,total,expected.total\na,x,2,1", '{"total":2}'),
            ("c.csv", 'id;text;values.total;expected\na;x;2;{"total": 1}', '{"total":2}'),
        ]:
            self.assertEqual(self.read(name, content), [(labelled, raw)], content)

    def test_refusals(self):
        for name, content, cause in [
            ("c.jsonl", lines(*ROWS), "no `values`"),
            ("c.jsonl", lines({"text": "x", "raw": {}}), "`raw` must be text"),
            ("c.jsonl", lines({"text": "x", "raw": "", "expected": {}}), "breaks the schema"),
            ("c.jsonl", lines(ROWS[0] | {"raw": ""}, {"text": "x", "raw": ""}), "no label"),
            ("c.csv", "text,raw,total\nx,{},1", "a claim or a label"),
        ]:
            with self.subTest(cause), self.refused(name, cause):
                self.read(name, content)


class CorrectionsLog(FileCase):
    def line(self, text, total, **more):
        row = {"format": 1, "id": "a", "text_sha256": digest_of(text), "fields": "f"}
        row |= {"finished": True, "decided": {}, "model": None, "values": None}
        return row | {"expected": total and {"total": total}, "text": text} | more

    def test_the_last_decision_on_each_text_is_its_label(self):
        log = lines(
            self.line("changed", 1),
            self.line("changed", 2),
            self.line("dismissed", None),
            self.line("reopened", 3),
            self.line("reopened", None, finished=False),
            self.line("undone", 4),
            self.line("undone", None, finished=False, undo=True, fields=""),
            self.line("two schemas", 5, schema="s"),
            self.line("two schemas", "five", schema="t"),
        )
        with contextlib.redirect_stderr(io.StringIO()) as said:
            documents = read_documents(self.write("c.jsonl", log + '{"format": 1, "id'), TASK)
        self.assertEqual(
            documents,
            [
                Document("a", "changed", {"total": 2}, "reviewed"),
                Document("a~2", "two schemas", {"total": 5}, "reviewed"),
            ],
        )
        self.assertIn("3 are left out", said.getvalue())

    def test_one_with_nothing_finished_is_refused(self):
        with self.refused("finish some"):
            read_documents(self.write("c.jsonl", lines(self.line("x", None))), TASK)


class Folders(FileCase):
    def test_files_come_in_natural_order(self):
        for name in ("n10.txt", "n2.TXT", "old é/n2.txt", ".hidden.txt", "Thumbs.db"):
            self.write(name, "\ufeffone\r\ntwo\r\n")
        wanted = [Document(name, "one\ntwo") for name in ("n2", "n10", "old é/n2")]
        self.assertEqual(read_documents(self.folder, TASK), wanted)

    def test_a_file_that_is_not_read_costs_only_itself_and_says_why(self):
        bad = {
            "a.png": (b"x", "Tesseract"),
            "b.txt": ("\f\n", "no text"),
            "c.txt": (b"caf\xe9", "--encoding"),
            "d.docx": (b"PK", "Word file"),
            "e.eml": ("a note", "not an e-mail"),
            "f.csv": ("text\na", "by itself"),
            "g.txt": ("x" * 1_000_001, "limit"),
            "h.eml": ("Content-Type: text/plain; charset=utf-7\n\n+2D0-", "half of a character"),
            "z.doc": (b"x", ".docx"),
        }
        for name, (content, _) in bad.items():
            self.write(name, content)
        self.write("z.txt", "fine")
        *failed, good = read_documents(self.folder, TASK)
        self.assertEqual(good, Document("z", "fine"))
        self.assertEqual([each.id for each in failed], [*"abcdefgh", "z.doc"])
        for document, (name, (_, cause)) in zip(failed, bad.items(), strict=True):
            self.assertRegex(document.error, f"^{name}: .*{cause}")

    def test_among_labelled_files_an_unread_one_counts_if_it_has_a_label(self):
        for name in ("a.png", "b.png", "c.txt"):
            self.write(name, "x")
        for name in ("b.json", "c.json"):
            self.write(name, {"total": 1})
        with contextlib.redirect_stderr(io.StringIO()) as said:
            self.assertEqual([each.id for each in read_documents(self.folder, TASK)], ["b", "c"])
            self.assertEqual([each.text for each in read_examples(self.folder, TASK)], ["x"])
        self.assertRegex(said.getvalue(), "(?s)Left out 1.*a.png.*examples: b.png")

    def test_a_label_lies_beside_its_file(self):
        self.write("a.txt", ROWS[0]["text"])
        self.write("a.json", ROWS[0]["expected"])
        self.assertEqual(read_documents(self.folder, TASK), DOCUMENTS[:1])
        self.write("b.txt", "x")
        with self.refused("b.txt", "no label"):
            read_documents(self.folder, TASK)

    def test_an_empty_folder(self):
        with self.refused("no documents", ".eml"):
            read_documents(self.folder, TASK)


@unittest.skipUnless(SAMPLES.is_dir(), "EXTRACTLAB_TEST_DATA has no files")
class AsPeopleSendThem(FileCase):
    def test_each_gives_what_it_must(self):
        for name, must in json.loads((SAMPLES / "expected.json").read_bytes()).items():
            with self.subTest(name):
                if "encoding" in must or "refusal_names" in must:
                    with self.refused(must.get("refusal_names", "--encoding")):
                        read_documents(SAMPLES / name, TASK)
                if "refusal_names" not in must:
                    documents = read_documents(SAMPLES / name, TASK, must.get("encoding", "utf-8"))
                    text = "\n".join(document.text for document in documents)
                    self.assertEqual([s for s in must["text_contains"] if s not in text], [])
                    self.assertEqual([s for s in must["text_lacks"] if s in text], [])
