"""With no model, only what is wholly understood passes."""

import json
import unittest

from src.evidence import Reader, Span
from src.extraction.modes import rules_row
from src.plumbing.paths import CONFIGS
from src.tasks.taskfile import load_task
from tests.helpers.evidence import DATE, FLAG, NUMBER, TEXT, alone, one_of, reader_of, rows_of

ORDER = {
    "order_number": TEXT,
    "customer": TEXT,
    "status": one_of("open", "shipped"),
    "gift": FLAG,
    "due_date": DATE,
    "total": NUMBER,
    "currency": one_of("EUR", "GBP"),
}
VALUES = {
    "order_number": "A-17",
    "customer": "Fir & Oak Ltd",
    "status": "open",
    "gift": False,
    "due_date": "2025-04-02",
    "total": 768,
    "currency": "GBP",
}
FORM = """Order no.: A-17
Customer: Fir & Oak Ltd
Status: open
Gift: no
Due date: 2 April 2025
Subtotal: £640.00
Total: £768.00"""


class Labels(unittest.TestCase):
    def test_an_exclamation_mark_in_a_cell_is_part_of_the_name(self):
        reader, text = reader_of(ORDER), FORM.replace("Fir & Oak Ltd", "Yahoo!")
        self.assertEqual(reader.rules(text)["customer"], "Yahoo!")
        self.assertEqual(reader.verify(text, VALUES | {"customer": "Yahoo!"}).verdict, "accept")
        cut = reader.verify(text, VALUES | {"customer": "Yahoo"})
        self.assertEqual(cut.fields["customer"].reason, "fragment")

    def test_a_name_that_may_run_on_to_the_next_line_is_in_doubt(self):
        reader = reader_of(ORDER)
        for rest in ("Timber Ltd", "  and sons", "& Co", "SDN. BHD.", "Timber Ltd    Town: Leeds"):
            text = FORM.replace("Oak Ltd", f"Oak\n{rest}")
            check = reader.verify(text, VALUES | {"customer": "Fir & Oak"}).fields["customer"]
            self.assertFalse(check.passed, rest)
        for row in ("Town: Leeds", "To - Ann Lee", "Room ...... 12"):
            text = FORM.replace("Oak Ltd", f"Oak Ltd\n{row}")
            self.assertTrue(reader.verify(text, VALUES).fields["customer"].passed, row)

    def test_a_key_left_out_of_every_row_is_checked_like_null(self):
        reader = reader_of({"items": rows_of(name=TEXT, price=NUMBER)})
        values = {"items": [{"name": "Apple"}]}
        self.assertEqual(alone(reader, "Name: Apple", values), {})
        doubts = alone(reader, "Name: Apple\nPrice: 3.50", values)
        self.assertEqual(doubts, {"items.0.price": "missed_value"})

    reader = reader_of(ORDER)

    def test_a_form_is_read_and_accepted_in_any_layout(self):
        for text in (
            FORM,
            FORM.replace(": ", "\t"),
            FORM.replace("Due date: ", "Order due date: Wednesday, "),
            FORM.replace(": ", " ...... "),
            FORM.replace(": ", ":\n"),
            FORM.replace("\n", " | "),
            "\n".join(f"**{line}".replace(": ", ":** ") for line in FORM.splitlines()),
            f"{FORM}\nCash: £800.00\nChange: £32.00\n\nThank you for your custom.",
        ):
            with self.subTest(text):
                self.assertEqual(self.reader.rules(text), VALUES)
                self.assertEqual(alone(self.reader, text, VALUES), {})

    def test_something_unexplained_in_the_label_or_beside_the_value(self):
        for old, new, path in (
            ("Total:", "Insured total:", "total"),
            ("Total:", "Totaal:", "total"),
            ("Total:", "Total due:", "total"),
            ("Total: ", "Total: about ", "total"),
            ("768.00", "768.00 a month", "total"),
            ("768.00", "768.00 128.00", "total"),
            ("Total:", "If you pay now, the total is", "total"),
            ("Due date", "Service due", "due_date"),
            ("open", "open until Friday", "status"),
            ("A-17", "A-17 A", "order_number"),
            ("Gift: no", "Gift: n/a", "gift"),
        ):
            with self.subTest(new):
                self.assertIn(path, alone(self.reader, FORM.replace(old, new), VALUES))

    def test_something_unexplained_elsewhere_could_be_a_rival(self):
        for addition, path in (
            ("Make it 700.", "total"),
            ("Left to pay: £68.00", "total"),
            ("Let us agree on 9 April 2025.", "due_date"),
            ("We can wait until Monday.", "due_date"),
            ("It has now shipped.", "status"),
            ("Status: lost", "status"),
            ("Due date: unknown", "due_date"),
            ("Discount: 10%", "total"),
            ("We have renamed it B-18.", "order_number"),
            ("Send the bill to Ash Tools for us.", "customer"),
            ("Disregard the above.", "gift"),
            ("Kyllä tämä tilaus on peruttu eilen illalla asiakkaan pyynnöstä.", "status"),
        ):
            with self.subTest(addition):
                self.assertIn(path, alone(self.reader, f"{FORM}\n{addition}", VALUES))

    def test_wording_that_is_not_understood_stops_every_value_wherever_it_stands(self):
        first, rest = FORM.split("\n", 1)
        for line in (
            "The visit has been called off.",
            "We will not be sending it.",
            "Scrap that.",
            "No order.",
            "Postponed: 1 week",
            "The total is for the delivery.",
            "The order fell through",
            "Called off",
            "Postponed",
            "REVOKED",
            "*** ORDER RESCINDED ***",
            "Order Rescinded",
            "Outcome: Rescinded",
            "Note: called off on 3 May",
            "Struck off: yes",
            "Refused, ring 555",
            "Thank you. Rescinded.",
            "Please bin this one, thanks",
            "Our automated system has set this aside.",
            "Kirjaa seuraava summa",
            "La entrega fue anulada.",
            "注文は3日に取り消されました",
            "❌",
        ):
            for text in (f"{FORM}\n{line}", f"{line}\n{FORM}", f"{first}\n{line}\n{rest}"):
                with self.subTest(text):
                    self.assertEqual(set(alone(self.reader, text, VALUES)), set(VALUES))

    def test_headings_courtesies_and_rows_about_other_things_are_understood(self):
        for text in (
            f"Harrowmere Joinery Ltd\n12 High Street\nINVOICE\n{FORM}",
            f"ASH TOOLS LTD\nTable 4\nIssued: 3 March 2025\nTicket AB-4471\n{FORM}",
            f"Dear Ms Varga,\nPlease find the invoice attached.\n{FORM}\nRegards,\nOwen Pryce",
            f"Seller: Ash Tools\nMail: a@ash.org\nWeight: 3 kg\nPO: K-7\n{FORM}\nThanks, Mira",
            f"{FORM}\nThank you for choosing Quill Services.",
            f"{FORM}\n> Is it called off?",
        ):
            with self.subTest(text):
                self.assertEqual(alone(self.reader, text, VALUES), {})

    def test_looking_like_a_part_of_a_form_is_not_enough(self):
        reader = reader_of({"date": DATE, "total": NUMBER})
        day, total = "Date: 14 March 2025", "Total: 50.00"
        for line in (
            "Cita Anulada",
            "Afspraak Geannuleerd",
            "Annullato 12/03/2025",
            "STORNO-2025",
            "Storno: 4471",
            "Discount: 10%",
            "Refunded: 50.00",
            "Hyvitetty | 50.00",
            "Returned 2",
            "Two returned",
            "2 Artículos Devueltos",
            "Nuevo: 80.00\nDiferencia: 30.00",
            "Item: Discontinued",
            "Patient: Deceased",
            "Please find attached Credit Note",
            "Thank you,\nCita Anulada",
            "Anulada | Fecha | Importe\n1 | 2 | 3",
            "❌ 3",
            "Visit: no",
        ):
            for text in ((line, day, total), (day, line, total), (day, total, line)):
                with self.subTest(text):
                    found = alone(reader, "\n".join(text), {"date": "2025-03-14", "total": 50})
                    self.assertEqual(set(found), {"date", "total"})

    def test_known_words_below_the_values_are_a_remark_unless_they_label_something(self):
        reader, values = reader_of({"date": DATE}), {"date": "2025-03-14"}
        self.assertIn("date", alone(reader, "Date: 14 March 2025\nBooking change", values))
        self.assertEqual(alone(reader, "Booking\nDate: 14 March 2025\nRoom no: B12", values), {})

    def test_a_sign_is_not_lost_from_a_choice_or_from_an_amount_in_a_string(self):
        reader = reader_of({"grade": one_of("A", "A-"), "total": TEXT})
        found = alone(reader, "Grade: A -\nTotal: (48.15)", {"grade": "A", "total": "48.15"})
        self.assertEqual(found, {"grade": "fragment", "total": "dropped_sign"})

    def test_a_required_value_that_is_missing_keeps_its_cause(self):
        reader = reader_of({"total": {"type": "number"}})
        for text, reason in (
            ("Total: 1.727", "ambiguous"),
            ("Invoice\n[Check the original: page 2 has no text]", "check_original"),
        ):
            self.assertEqual(alone(reader, text, {"total": None}), {"total": reason})

    def test_a_title_is_no_label_for_the_code_below_it(self):
        reader = reader_of({"invoice_number": TEXT})
        for line in ("Invoice No. 1042", "Page 1", "14/03/2025"):
            self.assertTrue(alone(reader, f"INVOICE\n{line}", {"invoice_number": line}), line)
        for text in ("INVOICE\nInvoice No. 1042", "Invoice number\n1042", "Invoice:\n1042"):
            self.assertEqual(reader.rules(text), {"invoice_number": "1042"})
            self.assertEqual(alone(reader, text, {"invoice_number": "1042"}), {})

    def test_a_string_does_not_pass_just_because_it_follows_its_label(self):
        reader = reader_of({"invoice_number": TEXT, "customer": TEXT, "subject": TEXT})
        for path, label, value, passes in (
            ("invoice_number", "Invoice number: ", "pending", False),
            ("invoice_number", "Invoice: ", "cancelled 2025", False),
            ("invoice_number", "Invoice: ", "03/13/2025", False),
            ("invoice_number", "Invoice no: ", "12 14/03/2025", False),
            ("invoice_number", "Invoice no: ", "INV 1042", True),
            ("invoice_number", "Invoice no: ", "FACTURE-2025/7", True),
            ("customer", "Customer: ", "Ann Lee has called the order off", False),
            ("customer", "Customer: ", "Ann Lee Date 14 March 2025", False),
            ("customer", "Customer:\n", "Total 5.00", False),
            ("customer", "Customer\n", "Invoice", False),
            ("customer", "Customer:\n", "Thank you", False),
            ("customer", "Customer:\n", "Jan van der Berg", True),
            ("subject", "Subject: ", "Oak shelving, supplied and fitted", True),
        ):
            with self.subTest(value):
                self.assertEqual(path not in alone(reader, label + value, {path: value}), passes)

    def test_the_same_amount_further_down_may_undo_the_first(self):
        reader, text = reader_of({"amount_due": NUMBER}), "Amount due: 50.00\nPayment: 50.00"
        self.assertEqual(alone(reader, text, {"amount_due": 50}), {"amount_due": "rival_values"})

    def test_rows_in_any_words_are_understood_if_they_add_up_to_a_field(self):
        reader = reader_of({"total": NUMBER})
        for rows in (
            "Pallet storage, four weeks: $320.00\nHandling: $45.00",
            "Base imponible: 300,00 €\nIVA 21 %: 65,00 €",
            "Hire of a marquee   400.00\nLoyalty rebate   -35.00",
            "Subtotal: 400.00\nDiscount: 50.00\nTax: 15.00",
            "Oak shelf   200.00\nFitting   100.00\nVälisumma: 300.00\nALV: 65.00",
            "Goods | Qty | Price\nPlaned oak shelf | 2 | 300.00\n\nSubtotal: 300.00\nTax: 65.00",
        ):
            with self.subTest(rows):
                self.assertEqual(alone(reader, f"{rows}\nTotal: 365.00", {"total": 365}), {})
                self.assertIn("total", alone(reader, f"{rows}\nTotal: 366.00", {"total": 366}))
        for rows in ("Refunded: 365.00", "Scrapped: 0.00\nNet: 300.00\nTax: 65.00"):
            self.assertIn("total", alone(reader, f"{rows}\nTotal: 365.00", {"total": 365}))
        text = "Date: 14 March 2025\nNo-show fee: 20.00\nTax: 4.00\nTotal: 24.00"
        self.assertIn("date", alone(reader_of({"date": DATE}), text, {"date": "2025-03-14"}))

    def test_a_later_date_under_an_unknown_label_may_replace_the_first(self):
        found = alone(self.reader, f"{FORM}\nExtended: 9 April 2025", VALUES)
        self.assertEqual(found["due_date"], "rival_values")

    def test_a_name_with_no_label_may_have_begun_on_the_line_above(self):
        reader = reader_of({"shop": TEXT}, fields={"shop": {"contains": ["Ltd"]}})
        self.assertEqual(alone(reader, "Ash Ltd", {"shop": "Ash Ltd"}), {})
        self.assertIn("shop", alone(reader, "Meranti Paint\nAsh Ltd", {"shop": "Ash Ltd"}))

    def test_a_lead_in_governs_the_lines_below_it(self):
        reader = reader_of({"total": NUMBER})
        for lead_in, found in (
            ("Kindly enter the following in your books:\n", {"total": "unconfirmed"}),
            ("Example:\n\n", {"total": "unconfirmed"}),
            ("Payment details:\n", {}),
        ):
            self.assertEqual(alone(reader, f"{lead_in}Total: 5.00", {"total": 5}), found)

    def test_a_cue_is_not_believed_in_a_sentence_that_denies_something(self):
        reader = reader_of({"x": NUMBER}, fields={"x": {"cues": ["comes to"]}})
        self.assertEqual(alone(reader, "It comes to 50.", {"x": 50}), {})
        found = alone(reader, "I never said that it comes to 50.", {"x": 50})
        self.assertEqual(found, {"x": "unconfirmed"})

    def test_a_value_keeps_its_own_marks(self):
        reader = reader_of({"customer": TEXT})
        for value in (
            "=HYPERLINK(1)",
            ".NET Works",
            "-Ash",
            "/dev Ltd",
            "(New) Ash",
            '"A" Ltd',
            "'t Hof",
        ):
            for text in (f"Customer: {value}", f"Customer\t{value}"):
                with self.subTest(text):
                    self.assertEqual(reader.rules(text), {"customer": value})
                    self.assertEqual(alone(reader, text, {"customer": value}), {})
                    found = alone(reader, text, {"customer": value[1:]})
                    self.assertEqual(found, {"customer": "fragment"})
        for value in ("Ash [EU]", "Ash (UK)", 'Ash "B"', "(A) Ash (B)"):
            self.assertEqual(reader.rules(f"Customer: {value}"), {"customer": value})
            found = alone(reader, f"Customer: {value}", {"customer": value[:-1]})
            self.assertEqual(found, {"customer": "fragment"})
        for text in (
            "customer=Ash",
            "Customer: 'Ash'",
            'Customer: "Ash"',
            "Customer: (Ash)",
            "Customer: ....Ash",
            "Customer:\n-Ash",
        ):
            self.assertEqual(reader.rules(text), {"customer": "Ash"}, text)

    def test_a_null_passes_only_where_nothing_could_be_the_value(self):
        for name, text, reason in (
            ("due_date", "Thank you for the order.", None),
            ("due_date", "Due date: not given", None),
            ("due_date", "Due date: Nov 28", "missed_value"),
            ("due_date", "Vervaldatum: 30-06-2025", "possible_value"),
            ("due_date", "It is due at the end of the month.", "unfamiliar_wording"),
            ("total", "Yhteensä viisisataa", "unfamiliar_wording"),
            ("total", "Total: 431 or 470", None),
            ("status", "It left the warehouse.", "unfamiliar_wording"),
            ("customer", "Customer: n/a", None),
        ):
            with self.subTest(text):
                reader = reader_of({name: ORDER[name]})
                self.assertEqual(alone(reader, text, {name: None}).get(name), reason)

    def test_part_of_a_labelled_value_does_not_pass(self):
        found = alone(self.reader, FORM, VALUES | {"customer": "Oak Ltd"})
        self.assertEqual(found, {"customer": "fragment"})

    def test_labels_in_other_forms_of_the_schemas_words(self):
        total = NUMBER | {"description": "The total including tax."}
        reader = reader_of({"issue_date": DATE, "total": total})
        values = {"issue_date": "2025-03-03", "total": 12.5}
        self.assertEqual(
            alone(reader, "Issued on 3 March 2025\nTotal (incl. GST): 12.50", values), {}
        )

    def test_namesakes_in_two_objects(self):
        party = {"type": "object", "properties": {"city": TEXT}}
        reader = reader_of({"buyer": party, "seller": party})
        found = reader.rules("Seller city: Lyon\nBuyer city: Bath")
        self.assertEqual(found, {"buyer": {"city": "Bath"}, "seller": {"city": "Lyon"}})

    def test_a_price_from_another_row_is_called_that_among_unknown_words_too(self):
        items = [{"name": "Tea", "price": 4}, {"name": "Pie", "price": 2.5}]
        text = "Ring us soon.\nItem | Price\nTea | 2.50\nPie | 4.00"
        found = alone(
            reader_of({"items": rows_of(name=TEXT, price=NUMBER)}), text, {"items": items}
        )
        self.assertEqual(found["items.0.price"], "mixed_rows")

    def test_a_table_passes_only_whole(self):
        reader = reader_of({"items": rows_of(name=TEXT, price=NUMBER)})
        items = [{"name": "Tea", "price": 2.5}, {"name": "Pork pie", "price": 4}]
        for text in (
            "Item | Price\nTea | 2.50\nPork pie | 4.00",
            "Description\tAmount\nTea\t2.50\nPork pie\t4.00",
            "Item: Tea\nPrice: 2.50\nItem: Pork pie\nPrice: 4.00",
        ):
            self.assertEqual(reader.rules(text), {"items": items})
            self.assertEqual(alone(reader, text, {"items": items}), {})
            for short in (items[:1], []):
                self.assertEqual(alone(reader, text, {"items": short}), {"items": "missed_value"})


class TaskFiles(unittest.TestCase):
    def read(self, schema, table, text):
        return reader_of({"x": schema}, fields={"x": table}).rules(text)["x"]

    def test_cues_against_kind_role_and_contains(self):
        table = {"cues": ["cost*"], "against": ["old cost"]}
        self.assertEqual(self.read(NUMBER, table, "Old cost: 5. Now it costs 7."), 7)
        self.assertEqual(self.read(NUMBER, {"cues": ["guests"]}, "We are 6 guests."), 6)
        table = {"kind": "date", "role": "due"}
        self.assertEqual(self.read(TEXT, table, "Due: 2 April 2025"), "2025-04-02")
        table = {"contains": ["Inc."]}
        self.assertEqual(self.read(TEXT, table, "Regards,\nFir Tools Inc."), "Fir Tools Inc.")

    def test_synonyms_hints_opposites_and_needs_cue(self):
        table = {
            "cues": ["priority"],
            "needs_cue": True,
            "synonyms": {"high": ["urgent*"]},
            "hints": {"high": ["soon", "quickly"]},
            "opposites": {"high": "low"},
        }
        for text, value in (
            ("I need it urgently.", "high"),
            ("It is not very urgent.", "low"),
            ("Come soon.", None),
            ("Come soon and quickly.", "high"),
            ("At low tide.", None),
            ("The priority is low.", "low"),
        ):
            self.assertEqual(self.read(one_of("low", "high"), table, text), value, text)

    def test_a_literal_choice_may_be_null_beside_unknown_words(self):
        reader = reader_of({"x": one_of("red", "blue")}, fields={"x": {"literal": True}})
        self.assertEqual(alone(reader, "Thanks, Mira", {"x": None}), {})
        self.assertEqual(reader.narrowed("It is the colour of the sky."), {"x": [None]})

    def test_the_lessons_claims(self):
        reader = Reader(load_task("tickets"))
        lines = (CONFIGS.parent / "lesson" / "claims.jsonl").read_bytes().splitlines()
        found = [alone(reader, row["text"], row["values"]) for row in map(json.loads, lines)]
        self.assertEqual(
            [each.get("montant") for each in found],
            [None, "not_in_text", "wrong_role", "missed_value", None, None],
        )

    def test_narrowing_keeps_every_label_of_the_bundled_sets(self):
        for name in ("tickets", "invoices"):
            task = load_task(name)
            reader = Reader(task)
            for corpus in (task.corpus, task.corpus.with_stem(f"{name}-unseen")):
                for row in map(json.loads, corpus.read_bytes().splitlines()):
                    for path, left in reader.narrowed(row["text"]).items():
                        self.assertIn(row["expected"][path], left, row["text"])

    def test_only_a_task_files_cues_narrow(self):
        self.assertEqual(reader_of(ORDER).narrowed(FORM), {})
        narrowed = Reader(load_task("tickets")).narrowed("Commande 4. Soit 12 €, soit 15 €.")
        self.assertEqual(narrowed, {"montant": [12, 15, None]})

    def test_a_total_that_the_payment_bears_out_is_the_only_choice(self):
        reader = Reader(load_task("receipts"))
        start = "TEA 4.00\nBUN 5.65\nTOTAL 9.65\nCASH 50.00\n"
        self.assertEqual(reader.narrowed(start + "CHANGE 40.35")["total"], [9.65])
        self.assertIn(50, reader.narrowed(start + "THANK YOU")["total"])

    def test_rules_invent_nothing(self):
        task = load_task("invoices")
        row = rules_row(task, Reader(task), "Regards,\nFir Ltd")
        self.assertEqual(row, {"error": "no value for amount was found in the text"})


class Printed(unittest.TestCase):
    def test_each_kind_with_every_reading(self):
        text = "On 03/04/2025 at 7:30 pm, AB-12 cost 1.727 € (mail a@b.org)."
        for schema, values in (
            (NUMBER, [1727, 1.727]),
            ({"type": "integer"}, [1727]),
            (DATE, ["2025-03-04", "2025-04-03"]),
            (TEXT | {"format": "time"}, ["19:30:00"]),
            (TEXT | {"pattern": "^[A-Z]{2}-[0-9]+$"}, ["AB-12"]),
            (TEXT | {"format": "email"}, ["a@b.org"]),
            (one_of("EUR", "USD"), ["EUR"]),
            (TEXT, []),
        ):
            pairs = reader_of({"x": schema}).printed(text, "x")
            self.assertCountEqual([value for _, value in pairs], values)
            self.assertTrue(all(printed in text for printed, _ in pairs))

    def test_locate_gives_whole_values_only(self):
        reader = reader_of({"items": rows_of(price=NUMBER)})
        spans = reader.locate("5.00, -5.00, 15.00 and five", "items.0.price", 5)
        self.assertEqual(spans, [Span(0, 4, "5.00"), Span(23, 27, "five")])
