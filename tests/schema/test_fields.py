import json
import unittest

from src import structure
from src.schema.dialect import for_engine, without_null
from src.schema.fields import FieldIndex, fields_of, leaves
from src.schema.validator import violations
from src.tasks.taskfile import task_from_schema
from tests.helpers.task_files import GENERATED, FileCase, closed

PYDANTIC, ZOD = (json.loads(path.read_bytes()) for path in GENERATED)
TEXT = {"type": "string"}


def sent_for(field):
    schema, notices = for_engine(closed(a=field))
    return schema["properties"]["a"], notices


class Fields(unittest.TestCase):
    def test_pydantic_and_zod_give_plain_fields(self):
        for schema in (PYDANTIC, ZOD):
            fields = fields_of(schema)
            index = FieldIndex(fields)
            due, city = index.at("due"), index.at("buyer.city")
            self.assertEqual((due.types, due.nullable, due.required), ({"string"}, True, True))
            self.assertEqual(due.schema["format"], "date")
            self.assertEqual((city.keys, city.required), (("buyer", "city"), False))
            self.assertEqual(index.at("currency").enum, ("EUR", "USD"))
            self.assertEqual(index.at("kind").enum, ("order",))
            self.assertEqual(fields[0].description, "As printed")
            self.assertEqual(index.at("lines.12.label").path, "lines.*.label")
            self.assertIsNone(index.at("lines.first.label"))
            self.assertIsNone(index.at("buyer"))

    def test_a_decimal_is_a_number(self):
        self.assertEqual(FieldIndex(fields_of(PYDANTIC)).at("total").types, {"number"})

    def test_all_of_round_a_reference_keeps_the_outer_description(self):
        schema = closed(a={"allOf": [{"$ref": "#/definitions/A"}], "description": "outer"})
        schema["definitions"] = {"A": {"enum": ["x", None], "description": "inner"}}
        [field] = fields_of(schema)
        self.assertEqual((field.enum, field.nullable, field.description), (("x",), True, "outer"))

    def test_a_union_of_objects_has_the_fields_of_each(self):
        cat, dog = closed(kind={"const": "cat"}, lives=TEXT), closed(kind={"const": "dog"})
        kind, lives = fields_of(closed(pet={"oneOf": [cat, dog]}))
        self.assertEqual((kind.enum, kind.required, lives.required), (("cat", "dog"), True, False))

    def test_leaves(self):
        value = {"a": None, "b": [{"c": 1}, []], "d": {"e": "x"}}
        wanted = [("a", None), ("b.0.c", 1), ("b.1", []), ("d.e", "x")]
        self.assertEqual(list(leaves(value).items()), wanted)


class Dialect(unittest.TestCase):
    def test_the_r4_schema_is_sent_to_the_byte(self):
        sent, notices = for_engine(structure.SCHEMA)
        self.assertEqual((json.dumps(sent), notices), (json.dumps(structure.SCHEMA), []))

    def test_a_keyword_that_would_change_a_value_is_left_out_with_a_notice(self):
        for kind, keyword, demand in [
            ("integer", "maximum", 100),
            ("string", "maxLength", 2000),
            ("string", "pattern", "unanchored"),
            ("array", "maxItems", 3),
        ]:
            sent, [notice] = sent_for({"type": kind, keyword: demand})
            self.assertEqual(sent, {"type": kind})
            self.assertRegex(notice, f"^a: .*`{keyword}` afterwards")

    def test_zods_bounds_on_every_integer_need_no_notice(self):
        self.assertEqual(sent_for(ZOD["properties"]["count"]), ({"type": "integer"}, []))

    def test_an_enum_keeps_only_what_its_type_allows(self):
        sent, _ = sent_for({"type": "string", "enum": ["x", 1, None]})
        self.assertEqual(sent, {"type": "string", "enum": ["x"]})
        sent, [notice] = sent_for({"type": ["string", "null"], "enum": ["x"]})
        self.assertEqual(sent, {"type": "string", "enum": ["x"]})
        self.assertIn("null is in `type` but not in `enum`", notice)

    def test_any_value_is_spelled_out(self):
        for value in (1.5, "x", None, [1], {"k": 1}):
            self.assertEqual(violations(sent_for({})[0], value), [])

    def test_nothing_that_the_engine_misreads_is_left_and_the_original_is_untouched(self):
        for schema in (PYDANTIC, ZOD):
            before = json.dumps(schema)
            self.assertNotRegex(json.dumps(for_engine(schema)[0]), r"\$ref|\\\\d|imum|Length")
            self.assertEqual(json.dumps(schema), before)

    def test_without_null_keeps_every_field_and_no_null(self):
        for schema in (structure.SCHEMA, PYDANTIC, ZOD):
            self.assertNotIn("null", json.dumps(for_engine(without_null(schema))[0]))
            before, after = fields_of(schema), fields_of(without_null(schema))
            self.assertEqual(*([(f.path, f.types, f.enum) for f in x] for x in (before, after)))


class SchemaFile(FileCase):
    def test_the_instruction(self):
        schema = closed(
            due_date={"type": ["string", "null"], "format": "date", "title": "Due Date"},
            stars={"type": "integer", "minimum": 0, "maximum": 5, "description": "As\n  given."},
            lines={"type": "array", "items": closed(unit={"enum": ["kg", "l"], "title": "Per"})},
        )
        task = task_from_schema(self.write("order.schema.json", schema))
        self.assertEqual(task.name, "order")
        self.assertEqual(
            task.instruction.splitlines(),
            [
                "Extract these fields from the text:",
                "- due_date (date as YYYY-MM-DD or null)",
                "- stars (integer from 0 to 5): As given.",
                "- lines (list of object)",
                '  - unit ("kg" or "l"): Per',
                "Use null for a field that the text does not state.",
                "Answer with only a JSON object that has these keys.",
            ],
        )

    def test_generated_schemas_load_with_room_for_their_lists(self):
        for path in GENERATED:
            self.assertGreater(task_from_schema(path).max_tokens, 1000)

    def test_refusals_name_their_cause(self):
        deep = TEXT
        for _ in range(40):
            deep = {"items": deep}
        links = [{"$ref": f"#/$defs/d{n + 1}"} for n in range(14)]
        doubling = {f"d{n}": closed(a=link, b=link) for n, link in enumerate(links)}
        for schema, *causes in [
            (closed(a={"not": TEXT}), "#/properties/a", "`not` is not supported"),
            (closed(a={"$ref": "#/x"}) | {"x": {"if": {}}}, "#/x", "`if`"),
            (closed(a=TEXT | {"nullable": True}), "`nullable`"),
            (closed(a=TEXT | {"max_length": 3}), "did you mean `maxLength`"),
            (closed(a=TEXT | {"format": "iri"}), "iri"),
            (closed(a=TEXT | {"required": True}), "`required` must be a list"),
            (closed(a={"type": "str"}), "did you mean `string`"),
            (closed(a={"items": [TEXT], "prefixItems": [TEXT]}), "`items` must be one schema"),
            (closed(a={"items": [{"if": {}}]}), "#/properties/a/items/0", "`if`"),
            (closed(a={"pattern": "("}), "`pattern`"),
            (closed(a="string"), "is not a schema"),
            (closed(a={"$ref": "other.json"}), "other.json"),
            (closed(a={"$ref": "#/$defs/gone"}), "points at nothing"),
            (closed(a={"$ref": "#"}), "recursive"),
            (closed(a={"type": "string", "enum": [1]}), "`a` can have no value"),
            (closed(total=TEXT) | {"required": ["totl"]}, "did you mean `total`"),
            (closed(**{"a.b": TEXT, "a": closed(b=TEXT)}), "share the path"),
            (closed(a=deep), "nested over"),
            (closed(a={"$ref": "#/$defs/d0"}) | {"$defs": doubling | {"d14": TEXT}}, "10,000"),
            ({"type": "array"}, "top level"),
            ({"not": {}}, "top level"),
            ({"type": "object"}, "top level"),
            ({"name": "x", "schema": closed(a=TEXT)}, "wrapper"),
            ('{"type": "object",\n"type": "array"}', "duplicate key"),
        ]:
            with self.subTest(causes), self.refused("s.json", *causes):
                task_from_schema(self.write("s.json", schema))
