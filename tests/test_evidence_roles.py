"""Which value plays which role, in the ways that documents are worded and laid out."""

import unittest

from src.corpora import invoices, tickets
from src.evidence.reader import NoCandidate, Reader
from src.tasks.taskfile import load_task


class RoleCase(unittest.TestCase):
    task = ""

    @classmethod
    def setUpClass(cls):
        cls.reader = Reader(load_task(cls.task))

    def expect(self, path, cases, frame="{}"):
        """Each text gives its value for `path`, and the value passes."""
        for text, value in cases.items():
            with self.subTest(text):
                values = self.reader.rules(frame.format(text))
                self.assertEqual(values[path], value)
                check = self.reader.verify(frame.format(text), values).fields[path]
                self.assertIn(check.reason, ("supported", "absent", "left_open"))


class Tickets(RoleCase):
    task = "tickets"

    def test_generated_tickets_from_another_seed(self):
        for document in tickets.generate(65, 901):
            self.assertEqual(self.reader.rules(document.text), document.expected, document.text)

    def test_amounts(self):
        cases = {
            "Le montant de la commande 7781 est de 340.": 340,
            "45 € à régler, poste 12.": 45,
            "On m'a prélevé 49 € au lieu de 29 €.": 49,
            "Montant\n45": 45,
            "Dossier | Montant\n17 | 1 250": 1250,
            "Ancien montant : 90. Montant : 75.": 75,
            "Montant : un euro.": 1,
            "Montant : 40 (écris 5 à la place).": 40,
            "Montant : entre 100 et 200 euros.": None,
            "Montant : 431/470.": None,
            "Un souci depuis 3 jours.": None,
        }
        self.expect("montant", cases)

    def test_priorities(self):
        cases = {
            "C'est très urgent.": "haute",
            "Ce n'est pas très urgent.": "basse",
            "Rien d'urgent.": "basse",
            "Priorité : haute (et non basse).": "haute",
            "La priorité est passée de basse à haute.": "haute",
            "facturation - haute - 300 EUR": "haute",
            "Priorité basse ou haute.": None,
        }
        self.expect("priorite", cases)

    def test_values_that_the_writer_cannot_choose_between(self):
        self.expect("montant", {"Un montant de 66 euros, l'autre de 99, j'ignore lequel.": None})
        cases = {
            "Facturation comme technique, impossible à dire.": None,
            "Facturation : le montant est illisible car l'appli plante.": "facturation",
        }
        self.assertEqual({text: self.reader.rules(text)["categorie"] for text in cases}, cases)

    def test_not_knowing_something_is_no_order_to_ignore_it(self):
        self.expect("montant", {"J'ignore la cause, mais le montant est de 390 €.": 390})

    def test_an_adjective_that_describes_something_else_is_no_priority(self):
        self.assertIsNone(self.reader.rules("La ligne à haute tension grésille.")["priorite"])

    def test_offers_hold_only_what_cannot_be_ruled_out(self):
        cases = {
            "Dossier 8. Montant : 1 200.": (["1 200"], False),
            "Dossier 8.": ([], True),
            "Montant : 4 ou 7.": ([], True),
            "Montant : 12,50 €": ([], True),
            "Merci. 55": (["55"], True),
        }
        for text, expected in cases.items():
            offer = self.reader.offers(text)["montant"]
            self.assertEqual(([c.printed for c in offer.candidates], offer.null), expected, text)

    def test_an_unknown_word_after_an_enum_s_label_gives_null_and_a_review(self):
        text = "Priorité : P1."
        offer = self.reader.offers(text)["priorite"]
        self.assertEqual((offer.candidates, offer.null), ((), True))
        check = self.reader.verify(text, self.reader.rules(text)).fields["priorite"]
        self.assertEqual(check.reason, "unfamiliar_wording")


class Invoices(RoleCase):
    task = "invoices"

    def test_generated_emails_from_another_seed(self):
        for document in invoices.generate(60, 902):
            self.assertEqual(self.reader.rules(document.text), document.expected, document.text)

    def test_amounts_in_four_languages(self):
        cases = {
            "Subtotal 100.00, VAT 23.00, total 123.00.": 123,
            "100.00 EUR net plus 23.00 EUR VAT, so 123.00 EUR in total.": 123,
            "Total excl. VAT 100.00\nTotal incl. VAT 123.00": 123,
            "We received your payment of 20.00 EUR. The new invoice is for 123.00 EUR.": 123,
            "100,00 € HT, soit 123,00 € TTC.": 123,
            "Netto 100,00 € zzgl. 23,00 € MwSt.\nRechnungsbetrag: 123,00 €": 123,
            "Netto: 100,00 zł\nDo zapłaty: 123,00 zł": 123,
            "Il reste à régler la facture 8842, soit 123,00 €.": 123,
            "That brings invoice SSP-44017 to $123.00.": 123,
            "La facture CA-412 s'élève à 123,00.": 123,
            "We enclose VAT invoice 2024/0494 in the amount of 123,00.": 123,
            "It is 100.00 zł excluding VAT, making 123.00 zł payable.": 123,
            "The work adds up to 123.00.": 123,
            "It's 123.00, as we discussed.": 123,
            "The charge for the workshop is $3,400 and we thank you.": 3400,
        }
        self.expect("amount", cases, "{}\nRegards,\nFir Ltd")

    def test_due_dates(self):
        cases = {
            "Issued 1 May 2024, due 31 May 2024.": "2024-05-31",
            "Rechnung vom 01.05.2024, zahlbar bis 31.05.2024.": "2024-05-31",
            "Facture du 1er mai 2024, à régler avant le 31 mai 2024.": "2024-05-31",
            "Faktura z dnia 01.05.2024. Termin płatności: 31.05.2024.": "2024-05-31",
            "The due date was moved from 1 May 2024 to 31 May 2024.": "2024-05-31",
            "We extended the due date of bill S-99 from 1 May 2024 to 31 May 2024.": "2024-05-31",
            "Send the 5.00 EUR to reach us by Friday, 31 May 2024.": "2024-05-31",
            "The final date for payment is 31.05.2024.": "2024-05-31",
            "On 1 May 2024 we posted the invoice.": None,
            "Sold by: Fir Ltd": None,
            "Wir haben am 01.05.2024 die Rechnung erstellt.": None,
            "Invoice date    Due date\n2024-05-01      2024-05-31": "2024-05-31",
            "We are closed from 2024-08-01 until 2024-08-15.": None,
            "Delivered on 3 May 2024. Please pay within 30 days.": None,
        }
        self.expect("due_date", cases, "Total 5.00.\n{}\nRegards,\nFir Ltd")

    def test_invoice_numbers(self):
        cases = {
            "Invoice no. 4471 (order 9921).": "4471",
            "Faktura VAT nr FV 12/03/2024.": "FV 12/03/2024",
            "Please settle INV-2231.": "INV-2231",
            "Invoice X-12 replaces invoice X-11.": "X-12",
            "The invoice for PO 99812.": None,
            "Here is the invoice from our bakery, number W-4406, as agreed.": "W-4406",
            "My final invoice, SM-058, is attached.": "SM-058",
            "Supplier | Fir Dental Labs\nInvoice | R-2210": "R-2210",
            "Questions? 800-555-0177": None,
        }
        self.expect("invoice_number", cases, "Total 5.00.\n{}\nRegards,\nFir Ltd")

    def test_senders(self):
        cases = {
            "Regards,\nPetra Kühn\nKühn & Söhne GmbH & Co. KG": "Kühn & Söhne GmbH & Co. KG",
            "Best wishes,\nMarta Nowicka\nLarkspur Letterpress": "Larkspur Letterpress",
            "Buyer: Acme Ltd\nSeller: Tern Air Inc.": "Tern Air Inc.",
            "Dear Acme Ltd,\nthis is a reminder from Quill & Ink.": "Quill & Ink",
            "Viele Grüße\nIhr Weingut Sonnenhalde": "Weingut Sonnenhalde",
            "Die Holzwerk Auer GmbH sendet Ihnen die Rechnung.": "Holzwerk Auer GmbH",
            "Thanks, Pete (Clearview Window Care)": "Clearview Window Care",
            "Best,\nBartek, Studio Kadr": "Studio Kadr",
            "Attention: Accounts, Fir LLC\nTern Paper Corp is sending this.": "Tern Paper Corp",
            "It is due on 25.03.2024 to Helix Gym Equipment.": "Helix Gym Equipment",
            "Please pay the latter to Evergreen Direct by May.": "Evergreen Direct",
            "You owe Hartmann Solutions USD 5.00.": "Hartmann Solutions",
            "Invoice value - 5.00\nInvoice issuer - Tatra Workshop": "Tatra Workshop",
            "Subject: Invoice from Summit Ltd.\nThank you.": "Summit Ltd.",
            "Invoice GB-44 from Moss Bottling Ltd is attached.": "Moss Bottling Ltd",
        }
        self.expect("sender", cases, "Total 5.00.\n{}")

    def test_the_currency_is_the_one_beside_the_amount(self):
        self.expect("currency", {"Shipping 4.00 USD. Total: 50.00 EUR.": "EUR"}, "{}\nFir Ltd")

    def test_a_required_value_is_never_invented_or_guessed(self):
        cases = {
            "Order 5512.": "has no value",
            "Total: 1.727 EUR.": "reads as 1727 or 1.727",
            "Total: 1,727 EUR.": "reads as 1727 or 1.727",
            "Please pay the total of 1.727 EUR to our account.": "reads as 1727 or 1.727",
        }
        for text, message in cases.items():
            offer = self.reader.offers(f"{text}\nFir Ltd")["amount"]
            self.assertEqual((offer.candidates, offer.null), ((), False))
            with self.assertRaisesRegex(NoCandidate, f"amount .*{message}"):
                self.reader.rules(f"{text}\nFir Ltd")


class Receipts(RoleCase):
    task = "receipts"

    def test_totals(self):
        cases = (
            "TOTAL 9.02\nROUNDING -0.02\nTOTAL 9.00",
            "SUBTOTAL 9.00\nCASH 10.00\nCHANGE 1.00",
            "TOTAL 9.00\nCASH 10.00\nBALANCE DUE 1.00",
            "TOTAL QTY 3\nTOTAL GST 0.51\nTOTAL (INCL. GST) 9.00",
            "TOTAL 9.00\nTOTAL INCLUDES 6% GST 0.51",
            "TOTAL\nCASH\nCHANGE\n9.00\n10.00\n1.00",
            "SUBTOTAL 9.20\nREBATE -0.20\nTOTAL PAID 9.00",
            "TEA 4.00\nTOTL 9.00\nCASH 20.00\nCHANGE 11.00",
        )
        self.expect("total", dict.fromkeys(cases, 9), "FIR SDN BHD\n05/03/2018\n{}")

    def test_companies(self):
        cases = {
            "TAX INVOICE\nGOLDEN KEY MAKER": "GOLDEN KEY MAKER",
            "WELCOME TO\nSUNRISE PETROL STATION": "SUNRISE PETROL STATION",
            "NOODLE BAR\nFIR LEISURE SDN. BHD. (256000-P)": "FIR LEISURE SDN. BHD.",
            "FIR HEALTH AND\nBEAUTY SDN BHD": "FIR HEALTH AND BEAUTY SDN BHD",
            "FIR POWER TOOLS\nTRADING": "FIR POWER TOOLS TRADING",
            "FIR BOOKS PLT\nLLP0008215-LGN": "FIR BOOKS PLT",
            "88 QUICK MART S/B": "88 QUICK MART S/B",
            "FIR FOODS SB(123456-X) FKA PINE FOODS SB": "FIR FOODS SB",
        }
        self.expect("company", cases, "{}\nNO 5, JALAN KENARI\n05/03/2018\nTOTAL 9.00")

    def test_an_address_that_opens_like_a_legal_form_ends_no_name(self):
        text = "KEDAI RUNCIT FIR\nKG. PARIT 5, 45300 SUNGAI BESAR\n05/03/2018\nTOTAL 9.00"
        self.assertEqual(self.reader.rules(text)["company"], "KEDAI RUNCIT FIR")

    def test_a_registered_business_below_the_address_rivals_the_brand_above_it(self):
        text = "STARBRIGHT 2\nJALAN SATU\nFIR ENTERPRISE\nREG NO: 001234567-T\nTOTAL 9.00"
        offered = [candidate.value for candidate in self.reader.offers(text)["company"].candidates]
        self.assertEqual(offered[:2], ["FIR ENTERPRISE", "STARBRIGHT 2"])

    def test_two_lines_that_may_be_one_name_are_left_to_the_model(self):
        text = "FIR CAFE\nRIVERSIDE\nNO 5, JALAN KENARI\n05/03/2018\nTOTAL 9.00"
        printed = [c.printed for c in self.reader.offers(text)["company"].candidates]
        self.assertLessEqual({"FIR CAFE", "FIR CAFE RIVERSIDE"}, set(printed))
        self.assertEqual(self.reader.verify(text, self.reader.rules(text)).verdict, "review")
