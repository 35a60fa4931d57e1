import re
import unittest

from src.structure import valid
from src.studies.corpora import invoices, tickets
from src.studies.corpora.french import spell
from tests.helpers.support import ROOT, read_jsonl


class Corpora(unittest.TestCase):
    def test_the_bundled_files_are_what_the_generators_make(self):
        for name, generator in (("tickets", tickets), ("invoices", invoices)):
            made = [document.to_json() for document in generator.generate()]
            self.assertEqual(read_jsonl(ROOT / f"data/fixtures/{name}.jsonl"), made)

    def test_tickets(self):
        made = tickets.generate()
        self.assertEqual([t.id for t in made], [f"test-{n:03}" for n in range(100)])
        self.assertGreaterEqual(len({t.family for t in made}), 10)
        for ticket in made:
            self.assertTrue(valid(ticket.expected))
            amount = ticket.expected["montant"]
            if amount is not None:
                self.assertTrue(
                    str(amount) in ticket.text.replace(" ", "") or spell(amount) in ticket.text
                )

    def test_invoices_have_the_counts_of_the_study(self):
        made = invoices.generate()
        absent = {key: [e for e in made if e.expected[key] is None] for key in made[0].expected}
        self.assertEqual([len(made), *map(len, absent.values())], [150, 0, 53, 0, 40, 51])
        self.assertTrue(all(re.search(r"order \d{4,5} ", e.text) for e in absent["invoice_number"]))
        self.assertTrue(all("issued on" in e.text for e in absent["due_date"]))
        self.assertFalse(any(re.search("EUR|USD|PLN|[€$]", e.text) for e in absent["currency"]))
        self.assertEqual(sum(bool(re.search(r"due by \d\d\.\d\d\.", e.text)) for e in made), 25)

    def test_french_numbers(self):
        words = {21: "vingt et un", 71: "soixante et onze", 80: "quatre-vingts", 200: "deux cents"}
        words |= {81: "quatre-vingt-un", 97: "quatre-vingt-dix-sept", 101: "cent un"}
        self.assertEqual({number: spell(number) for number in words}, words)
