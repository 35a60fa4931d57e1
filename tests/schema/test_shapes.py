"""Tuples, maps, unions and a list at the top level, as Pydantic and Zod write them."""

import csv
import json
import random
import unittest

from src.documents.reader import read_documents
from src.extraction.tables import document_table
from src.plumbing.spreadsheet import write_csv
from src.schema.dialect import for_engine, without_null
from src.schema.fields import FieldIndex, all_fields, fields_of, leaves
from src.schema.spans import value_spans
from src.schema.validator import violations
from src.tasks.contract import unordered_lists
from src.tasks.task import Task
from src.tasks.taskfile import load_task, task_from_mapping
from tests.helpers.stand_in import StandIn, envelope
from tests.helpers.support import FIXTURES, read_json, run_cli, write_jsonl
from tests.helpers.task_files import FileCase, closed

SHAPES = read_json(FIXTURES / "schemas" / "shapes" / "by-library.json")
TEXT = {"type": "string"}
CAT = {"kind": "cat", "lives": 9}

# A valid value, an invalid one, and the innermost fields. All but a top level stand under `v`.
CASES = {
    "pydantic tuple": ([1, 2.5], [1], "v.0 v.1"),
    "pydantic mixed": (["a", 1, None], [1, "a", None], "v.0 v.1 v.2"),
    "pydantic opt_tuple": (None, [1, 2, 3], "v.0 v.1"),
    "pydantic tuples": ([["a", CAT]], [[CAT, "a"]], "v.*.0 v.*.1.kind v.*.1.lives"),
    "pydantic named_default": ([1], [], "v.0 v.1"),
    "pydantic duration": ("PT1H30M", "90 minutes", "v"),
    "pydantic ipv4": ("10.0.0.1", "10.0.0", "v"),
    "pydantic ipv6": ("::1", ":1", "v"),
    "pydantic ci": ("INV-7", "INV", "v"),
    "pydantic union": (CAT, CAT | {"kind": "dog"}, "v.kind v.lives v.name"),
    "pydantic decimal": (12.5, None, "v"),
    "pydantic dict": ({"a": 1}, {"a": "1"}, "v"),
    "pydantic dict_pat": ({"EUR": 1}, {"EUR": "1"}, "v"),
    "pydantic dict_len": ({"a": 1}, {}, "v"),
    "pydantic set": (["a", "b"], ["a", "a"], "v.*"),
    "pydantic root_list": ([CAT], CAT, "*.kind *.lives"),
    "pydantic root_strs": ([], [1], "*"),
    "pydantic root_tuple": (["a", 1], ["a"], "0 1"),
    "pydantic root_set": (["a"], ["a", "a"], "*"),
    "pydantic root_union": (CAT, {}, "kind lives name"),
    "zod 4 tuple": ([1, "a"], [1, "a", 2], "v.0 v.1"),
    "zod 4 rest": (["a", 1, 2], [1, 2], "v.0 v.*"),
    "zod 4 opt": (["a"], ["a", None], "v.0 v.1"),
    "zod 4d7 rest": (["a", 1, 2], ["a", "b"], "v.0 v.*"),
    "zod 4 record": ({"a": 1}, {"a": None}, "v"),
    "zod 4 rec_enum": ({"a": 1, "b": 2}, {"a": 1}, "v.a v.b"),
    "zod 4 union": ({"k": "a", "x": 1}, {"k": "b", "x": 1}, "v.k v.x v.y"),
    "zod 4 host": ("example.org", "a b", "v"),
    "zod 4 root": ([{"name": "a"}], [{}], "*.name"),
    "zod 3 tuple": ([1, "a"], ["a", 1], "v.0 v.1"),
    "zod 3 opt": (["a", 1], ["a", "b"], "v.0 v.1"),
    "zod 3 inter": ({"a": "x", "b": "y"}, {"a": "x"}, "v.a v.b"),
    "zod 3 map": ([["a", 1]], [["a"]], "v.*.0 v.*.1"),
    "zod 3 ip": ("::1", "host", "v"),
}


def random_shape(rng, depth=0):
    """A schema, and a value that fits it."""
    kind = rng.randrange(4) if depth < 3 else 0
    if kind == 0:
        return rng.choice([(TEXT, "a"), ({"type": "integer"}, 1)])
    schemas, values = zip(*(random_shape(rng, depth + 1) for _ in range(2)), strict=True)
    if kind == 1:
        return {"type": "array", "items": schemas[0]}, [values[0]] * rng.randint(1, 3)
    if kind == 2:
        return {"type": "array", rng.choice(["items", "prefixItems"]): [*schemas]}, [*values]
    keys = rng.sample(["a", "b.c", "7", "é"], 2)
    return closed(**dict(zip(keys, schemas, strict=True))), dict(zip(keys, values, strict=True))


class Shapes(unittest.TestCase):
    def test_each_is_a_task_that_tells_good_from_bad_and_lets_the_engine_write_the_good(self):
        self.assertEqual(CASES.keys(), SHAPES.keys())
        for name, (good, bad, paths) in CASES.items():
            with self.subTest(name):
                schema = task_from_mapping(SHAPES[name], name).schema
                good, bad = (good, bad) if "root" in name else ({"v": good}, {"v": bad})
                self.assertEqual([field.path for field in fields_of(schema)], paths.split())
                self.assertEqual(violations(schema, good), [])
                self.assertTrue(violations(schema, bad))
                self.assertEqual(violations(for_engine(schema)[0], good), [])
                self.assertNotIn("null", json.dumps(for_engine(without_null(schema))[0]))

    def test_forced_takes_a_list_of_anything(self):
        schema = {"type": "array", "items": True}
        self.assertEqual(for_engine(without_null(schema))[0], {"type": "array"})

    def test_a_member_is_required_up_to_the_least_length(self):
        for name, wanted in (("pydantic tuple", [True, True]), ("zod 4 opt", [True, False])):
            self.assertEqual([field.required for field in fields_of(SHAPES[name])], wanted)

    def test_the_engine_reads_items_in_place_of_prefix_items_so_never_gets_both(self):
        sent, notices = for_engine(SHAPES["zod 4 tuple"])
        self.assertEqual(("items" in sent["properties"]["v"], notices), (False, []))
        sent, [notice] = for_engine(SHAPES["zod 4 rest"])
        self.assertNotIn("prefixItems", sent["properties"]["v"])
        self.assertIn("`prefixItems` afterwards", notice)

    def test_a_format_still_binds_the_engine_where_the_pattern_beside_it_cannot(self):
        duration = {"type": "string", "format": "duration"}
        sent, [notice] = for_engine(closed(v=duration | {"pattern": "^P(?!$).*$"}))
        self.assertEqual(sent, for_engine(closed(v=duration))[0])
        self.assertIn("`pattern` afterwards", notice)

    def test_the_instruction_for_a_list_of_pairs(self):
        pair = {"prefixItems": [TEXT, {"type": "number", "description": "In kg"}]}
        task = task_from_mapping({"type": "array", "items": closed(load=pair)}, "t")
        self.assertEqual(
            task.instruction.splitlines(),
            [
                "Extract a list of object from the text, with these fields:",
                "- load (list [string, number])",
                "  - 0 (string)",
                "  - 1 (number): In kg",
                "Answer with only a JSON array.",
            ],
        )

    def test_every_leaf_of_a_random_shape_has_its_field_and_its_span(self):
        rng = random.Random(17)
        for _ in range(200):
            item, value = random_shape(rng)
            schema = task_from_mapping({"type": "array", "items": item}, "t").schema
            index, text = FieldIndex(all_fields(schema)), f"See [1]:\n{json.dumps([value])}"
            self.assertEqual(violations(for_engine(schema)[0], [value]), [])
            spans = {path: json.loads(text[a:b]) for path, (a, b) in value_spans(text).items()}
            self.assertEqual(spans, leaves([value]))
            for path, leaf in spans.items():
                self.assertEqual(violations(index.at(path).schema, leaf), [], path)


class Files(FileCase):
    def test_a_mapping_is_held_to_a_files_checks_and_copied(self):
        loop = {}
        loop["items"] = loop
        for schema, cause in [
            (closed(a={"if": {}}), "`if`"),
            (closed(a={"enum": {1}}), "not JSON"),
            (closed(a={"maximum": float("inf")}), "not JSON"),
            (loop, "not JSON"),
            (closed(a={"title": "\ud800"}), "half of a character"),
            (closed(a={"title": "x" * (4 << 20)}), "4 MiB"),
        ]:
            with self.subTest(cause), self.refused("the schema", cause):
                task_from_mapping(schema, "t")
        schema = closed(a=TEXT)
        self.assertIsNot(task_from_mapping(schema, "t").schema, schema)

    def test_unordered_names_lists_and_is_stored(self):
        tags = {"type": "array", "items": TEXT}
        self.write("s.json", closed(a=tags, b=tags | {"uniqueItems": True}, c=tags, d=TEXT))
        task = load_task(str(self.write("t.toml", 'schema = "s.json"\nunordered = ["a"]')))
        self.assertEqual(unordered_lists(task), {"a", "b"})
        stored = json.loads(json.dumps(task.to_json()))
        self.assertEqual(Task.from_json(stored), task)
        del stored["unordered"]
        self.assertEqual(Task.from_json(stored).unordered, ())
        with self.refused('"d" is not the path of a list', '["a", "b", "c"]'):
            load_task(str(self.write("t.toml", 'schema = "s.json"\nunordered = ["d"]')))

    def test_labels_in_a_table_and_values_in_one(self):
        for name, header, cells, label, column, cell in [
            ("pydantic mixed", "v.1,v.0,v.2", "1,a,", {"v": ["a", 1, None]}, "v.1", 1),
            ("pydantic root_list", "0.kind,0.lives", "cat,9", [CAT], "values", [CAT]),
            ("pydantic root_strs", "expected", "[]", [], "values", []),
        ]:
            task = task_from_mapping(SHAPES[name], "t")
            [document] = read_documents(self.write("d.csv", f"text,{header}\nx,{cells}\n"), task)
            self.assertEqual(document.expected, label)
            result = {"id": "a", "verdict": "review", "values": label, "fields": {}}
            write_csv(self.folder / "v.csv", document_table(task, [result]))
            [row] = csv.DictReader((self.folder / "v.csv").read_text("utf-8-sig").splitlines())
            self.assertEqual(json.loads(row[column]), cell)

    def test_a_run_with_a_list_at_the_top_level(self):
        schema = self.write("s.json", SHAPES["pydantic root_set"])
        answers = {"none": [], "two": ["b", "a"], "one": ["x", "c"]}
        labels = {"none": [], "two": ["a", "b"], "one": ["c"]}
        rows = [{"id": key, "text": key, "expected": label} for key, label in labels.items()]
        data = write_jsonl(self.folder / "d.jsonl", rows)
        run = ("run", "--schema", schema, "--data", data, "--out", self.out)
        run += ("--modes", "free,constrained", "--endpoint")

        def answer(call):
            call.send(envelope(json.dumps(answers.get(call.text, []))))

        with StandIn(answer, lambda call: call.send(envelope("The sea."))) as server:
            self.assertIn("does not enforce", run_cli(*run, server.url).err)
        with StandIn(answer, answer) as server:
            self.succeed(*run, server.url)
        for entry in read_json(self.out / "evaluation.json").values():
            self.assertEqual((entry["exact"], entry["field_accuracy"]), (2 / 3, 1))
        shown = self.succeed("show", "one").out
        self.assertRegex(shown, r'0 +"x" +WRONG')
        self.assertRegex(shown, r'1 +"c" +right')
