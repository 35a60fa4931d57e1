"""A user's own schema, with no task file or with a [fields] table."""

import tomllib
import unittest

from src.errors import InputError
from src.evidence.lexicon import role_names
from src.evidence.profiles import ROLE_LAYERS
from src.evidence.reader import Reader
from src.evidence.reasons import REASONS
from src.paths import CONFIGS, ROOT
from src.tasks.task import Task

TEXT, NUMBER, INTEGER, FLAG = (
    {"type": [t, "null"]} for t in ("string", "number", "integer", "boolean")
)
DATE = TEXT | {"format": "date"}

INVOICE = """Fir Widgets Ltd
1 High Street, Leeds
Invoice No: FW-204
Order No: 5531
Invoice date: 3 March 2024
Due date: 2 April 2024
Bill to: Larch Corp

Description      Qty    Amount
Blue widget      2      20.00
Red widget       1      80.00

Subtotal: 100.00
VAT (20%): 20.00
Total: £120.00
Paid: no"""


def record(**properties):
    return {"type": "object", "properties": properties, "required": list(properties)}


def reader(schema, locale=None, **fields):
    return Reader(Task("own", schema, "", fields=fields, locale=locale))


def reasons(verification):
    return {path: check.reason for path, check in verification.fields.items()}


class SchemaAlone(unittest.TestCase):
    def test_names_give_roles(self):
        expected = {
            "vendorName": (TEXT, "Fir Widgets Ltd"),
            "customer_name": (TEXT, "Larch Corp"),
            "invoiceNumber": (TEXT, "FW-204"),
            "po_number": (TEXT, "5531"),
            "date": (DATE, "2024-03-03"),
            "dueDate": (DATE, "2024-04-02"),
            "net_amount": (NUMBER, 100),
            "tax_rate": (NUMBER, 20),
            "total": (NUMBER, 120),
            "tip": (NUMBER, None),
            "currency": (TEXT, "GBP"),
            "paid": (FLAG, False),
        }
        own = reader(record(**{name: schema for name, (schema, _) in expected.items()}))
        values = {name: value for name, (_, value) in expected.items()}
        self.assertEqual(own.rules(INVOICE), values)
        self.assertEqual(reasons(own.verify(INVOICE, values))["total"], "supported")
        self.assertEqual(
            reasons(own.verify(INVOICE, values | {"total": 100}))["total"], "wrong_role"
        )

    def test_a_description_gives_the_role_and_can_settle_the_day(self):
        own = reader(record(d=DATE | {"description": "When payment is due. Printed day first."}))
        self.assertEqual(own.rules("Issued 01/04/2024, due 03/04/2024"), {"d": "2024-04-03"})

    def test_fields_compete_for_a_value(self):
        own = reader(record(start_date=DATE, end_date=DATE, nights=INTEGER, guests=INTEGER))
        text = "It starts on 3 May 2024 and ends on 6 May 2024: 3 nights for 2 guests."
        values = {"start_date": "2024-05-03", "end_date": "2024-05-06", "nights": 3, "guests": 2}
        self.assertEqual(own.rules(text), values)
        swapped = values | {"end_date": "2024-05-03", "guests": 3}
        wrong = [
            path for path, why in reasons(own.verify(text, swapped)).items() if why == "wrong_role"
        ]
        self.assertEqual(wrong, ["end_date", "guests"])

    def test_ratings_and_bookings(self):
        rating = reader(record(title=TEXT, rating=INTEGER | {"maximum": 5}, best_rating=INTEGER))
        values = {"title": "The Salt Road to Nowhere", "rating": 4, "best_rating": 6}
        self.assertEqual(rating.rules("Give The Salt Road to Nowhere four out of 6 stars"), values)
        booking = reader(record(party_size=INTEGER, restaurant=TEXT, city=TEXT, time=TEXT))
        values = {"party_size": 6, "restaurant": "Chez Odile", "city": "Tulsa", "time": "8 pm"}
        self.assertEqual(
            booking.rules("A table at Chez Odile in Tulsa Oklahoma for 6 at 8 pm"), values
        )

    def test_lower_case_text_still_offers_spans(self):
        offer = reader(record(title=TEXT, rating=INTEGER)).offers("rate the salt road 4 stars")[
            "title"
        ]
        self.assertIn("the salt road", [candidate.printed for candidate in offer.candidates])
        self.assertTrue(offer.null)

    def test_a_pattern_picks_the_code(self):
        own = reader(record(part=TEXT | {"pattern": "^[A-Z]{2}-[0-9]{4}$"}))
        self.assertEqual(own.rules("X-1 broke, so send AB-1234."), {"part": "AB-1234"})

    def test_namesakes_in_two_objects(self):
        own = reader(record(seller=record(city=TEXT), buyer=record(city=TEXT)))
        text = "Seller\nCity: Hamburg\nBuyer\nCity: Lyon"
        self.assertEqual(
            own.rules(text), {"seller": {"city": "Hamburg"}, "buyer": {"city": "Lyon"}}
        )

    def test_arrays_are_verified_item_by_item_and_refused_by_rules(self):
        item = record(description=TEXT, quantity=INTEGER, amount=NUMBER)
        own = reader(record(items={"type": "array", "items": item}))
        items = [
            {"description": "Blue widget", "quantity": 2, "amount": 20},
            {"description": "Red widget", "quantity": 1, "amount": 81},
        ]
        found = reasons(own.verify(INVOICE, {"items": items}))
        self.assertEqual(found.pop("items.1.amount"), "not_in_text")
        self.assertEqual(list(found.values()), ["supported"] * 5)
        self.assertEqual(own.verify(INVOICE, {"items": []}).verdict, "review")
        with self.assertRaisesRegex(InputError, r"items\.\*\.description"):
            own.rules(INVOICE)

    def test_leaving_out_an_optional_key_is_checked_like_null(self):
        own = reader({"type": "object", "properties": {"total": {"type": "number"}}})
        self.assertEqual(reasons(own.verify(INVOICE, {})), {"total": "missed_value"})
        self.assertEqual(own.rules("Hello"), {})


class FieldsTable(unittest.TestCase):
    def test_cues_and_against(self):
        text = "Outbound 40, inbound 55."
        self.assertEqual(reader(record(n=INTEGER), n={"cues": ["inbound"]}).rules(text), {"n": 55})
        against = reader(record(n=INTEGER), n={"against": ["inbound"]})
        self.assertEqual(reasons(against.verify(text, {"n": 55})), {"n": "wrong_role"})

    def test_kind_and_role(self):
        own = reader(record(who=TEXT), who={"kind": "organisation", "role": "recipient"})
        self.assertEqual(own.rules(INVOICE), {"who": "Larch Corp"})

    def test_synonyms_with_a_stem(self):
        schema = record(team=TEXT | {"enum": ["sales", "repairs", None]})
        own = reader(schema, team={"synonyms": {"repairs": ["broke*"]}})
        self.assertEqual(own.rules("It is BROKEN."), {"team": "repairs"})

    def test_a_judgement_is_unchecked_and_freely_offered(self):
        schema = record(mood=TEXT | {"enum": ["glad", "cross"]}, summary=TEXT)
        own = reader(schema, mood={"judgement": True}, summary={"judgement": True})
        result = own.verify("Wonderful!", {"mood": "cross", "summary": "Praise"})
        self.assertEqual((result.verdict, set(reasons(result).values())), ("accept", {"unchecked"}))
        offers = own.offers("Wonderful!")
        self.assertEqual([c.value for c in offers["mood"].candidates], ["glad", "cross"])
        self.assertTrue(offers["summary"].free)

    def test_mistakes_are_named(self):
        schema = record(total=NUMBER, team=TEXT | {"enum": ["sales", None]})
        cases = [
            ({"totl": {}}, "did you mean total"),
            ({"total": {"cue": []}}, "did you mean cues"),
            ({"total": {"cues": "sum"}}, "must be a list"),
            ({"total": {"cues": ["--"]}}, "holds no word"),
            ({"total": {"judgement": "yes"}}, "true or false"),
            ({"total": {"kind": "text"}}, "only a string"),
            ({"total": {"role": "taxx"}}, "did you mean tax"),
            ({"total": {"synonyms": {}}}, "only an enum"),
            ({"team": {"synonyms": {"sale": ["buy"]}}}, "did you mean sales"),
            ({"team": {"role": "total"}}, "takes no role"),
            ({"locale": "nowhere"}, "locale"),
        ]
        for tables, message in cases:
            with self.subTest(message), self.assertRaisesRegex(InputError, message):
                reader(schema, **tables)


class Data(unittest.TestCase):
    def test_every_trait_names_a_role(self):
        known = {role for layer in ROLE_LAYERS for role in role_names(layer)}
        traits = tomllib.loads((CONFIGS / "cues" / "roles.toml").read_text("utf-8"))["traits"]
        self.assertEqual({role for roles in traits.values() for role in roles} - known, set())

    def test_the_manual_lists_every_reason_and_role(self):
        manual = (ROOT / "docs" / "evidence.md").read_text("utf-8")
        roles = [role for layer in ROLE_LAYERS for role in role_names(layer)]
        self.assertEqual([name for name in (*REASONS, *roles) if f"`{name}`" not in manual], [])
