import io
import json
import random
import tracemalloc
from unittest import mock

from src import api
from src.documents.corpus import Corpus
from src.documents.reader import iter_documents, read_documents
from src.documents.sample import sample
from src.plumbing.textfile import STDIN
from src.records import Document
from src.tasks.task import Task
from tests.helpers.support import read_jsonl, run_cli
from tests.helpers.task_files import FileCase, closed

SCHEMA = closed(total={"type": ["number", "null"]})
TASK = Task("t", SCHEMA, "")


def piped(text):
    return mock.patch("sys.stdin", io.TextIOWrapper(io.BytesIO(text.encode())))


class Encodings(FileCase):
    def test_text_is_the_same_wherever_the_pieces_are_cut(self):
        rng = random.Random(17)
        for _ in range(150):
            texts = ["<" + "".join(rng.choices('a,]}"\\\né😀', k=9)) + ">" for _ in range(3)]
            rows = [{"id": str(at), "text": text} for at, text in enumerate(texts)]
            quoted = (text.replace('"', '""') for text in texts)
            name, content = rng.choice(
                [
                    ("d.json", json.dumps(rows, indent=1)),
                    ("d.jsonl", "\n".join(json.dumps(row, ensure_ascii=False) for row in rows)),
                    ("d.csv", "id,text" + "".join(f'\n{n},"{t}"' for n, t in enumerate(quoted))),
                ]
            )
            encoding = rng.choice(["utf-8", "utf-16", "gb18030"])
            content = content.replace("\n", rng.choice(["\n", "\r\n", "\r"])).encode(encoding)
            with mock.patch("src.plumbing.textfile._PIECE_BYTES", rng.randint(4, 12)):
                documents = read_documents(self.write(name, content), TASK, encoding)
            self.assertEqual(documents, [Document(**row) for row in rows], content)

    def test_an_encoding_is_named_and_never_guessed(self):
        for content, encoding, *causes in [
            ("text\nok\ncafé".encode("cp1252"), "utf-8", "line 3", "--encoding cp1252"),
            ("text\na".encode("utf-16"), "utf-8", "--encoding utf-16"),
            ("text\na\0", "utf-8", "line 2", "NUL"),
            ("\ufeffid,text\n1,café", "cp1252", "marked as UTF-8"),
            ("text\na", "klingon", "no text encoding"),
            ("text\na", "hex", "no text encoding"),
        ]:
            with self.subTest(causes), self.refused(*causes):
                read_documents(self.write("d.csv", content), TASK, encoding)

    def test_the_option_reaches_the_users_file_and_not_the_bundled_ones(self):
        path = self.write("d.csv", "text;total\nTotal: 5 €;5".encode("cp1252"))
        schema = self.write("s.json", SCHEMA)
        self.succeed("verify", "--schema", schema, "--data", path, "--encoding", "cp1252")
        self.assertEqual(read_jsonl(self.out / "verified.jsonl")[0]["text"], "Total: 5 €")
        self.succeed("prepare", "--encoding", "utf-16")


class StandardInput(FileCase):
    def test_its_format_is_told_by_its_start(self):
        for content in ('{"text": "a b"}\n', '["a b"]', "id;text\n1;a b\n", "text\na b\n", "a b\n"):
            with self.subTest(content), piped(content):
                self.assertEqual([each.text for each in read_documents(STDIN, TASK)], ["a b"])

    def test_rows_never_become_one_document(self):
        with piped('"a b"\n"c"\n'):
            self.assertEqual([each.text for each in read_documents(STDIN, TASK)], ["a b", "c"])
        for content in ("id,body\n1,a\n2,b\n", '"Mail body";Total\n"a\nb";1\n', "body\na\nb\n"):
            with piped(content), self.refused("no column named `text`"):
                read_documents(STDIN, TASK)
        for content in ("Dear Ann,\nPay 1,200.", '"Acme" bills us\n5', "Invoice\nTotal: 5"):
            with piped(content):
                self.assertEqual([each.text for each in read_documents(STDIN, TASK)], [content])

    def test_a_command_reads_it_and_names_it(self):
        words = ("verify", "--schema", self.write("s.json", SCHEMA), "--data", "-")
        with piped('{"id": "a", "text": "Total: 5", "values": {"total": 5}}'):
            self.succeed(*words)
        self.assertEqual(read_jsonl(self.out / "verified.jsonl")[0]["id"], "a")
        with piped(""):
            self.assertIn("standard input has no", run_cli(*words, "--out", self.out).err)


class Corpora(FileCase):
    def test_a_corpus_behaves_as_its_list(self):
        listed = [Document(str(n), "é" * n, {"total": n}, "ab"[n % 2], n > 5) for n in range(20)]
        corpus = Corpus(iter(listed))
        self.assertEqual([*corpus, *corpus], listed * 2)
        self.assertEqual((corpus[-1], list(corpus[3::4][1:])), (listed[-1], listed[7::4]))
        self.assertEqual(list(sample(corpus, 5)), sample(listed, 5))

    def test_its_texts_are_not_held_in_memory(self):
        rows = [{"id": n, "text": "a" * 20_000} for n in range(500)]
        table = "id,text\n" + "".join(f"{row['id']},{row['text']}\n" for row in rows)
        self.addCleanup(tracemalloc.stop)
        for path in (self.write("d.json", rows), self.write("d.csv", table)):
            tracemalloc.start()
            size = sum(len(each.text) for each in Corpus(iter_documents(path, TASK)))
            self.assertEqual(size, 10_000_000)
            self.assertLess(tracemalloc.get_traced_memory()[1], size / 4)
            tracemalloc.stop()


class FromPython(FileCase):
    def test_the_api_has_the_commands_limits(self):
        for text, cause in [("x" * 1_000_001, "1,000,000"), ("\ud83d", "half"), (b"x", "string")]:
            with self.refused(cause):
                api.verify(text, {"total": 1}, schema=SCHEMA)
            with self.refused(cause, '"a"'):
                api.extract({"a": text}, schema=SCHEMA, mode="rules")
        with self.refused("`id`", "1,000"):
            api.extract({"a" * 1001: "x"}, schema=SCHEMA, mode="rules")

    def test_it_takes_an_encoding(self):
        path = self.write("d.csv", "id,text\né,Total: 5".encode("cp1252"))
        self.assertEqual(
            api.extract(path, schema=SCHEMA, mode="rules", encoding="cp1252")[0].id, "é"
        )
