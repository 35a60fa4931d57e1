import random
import unicodedata
import unittest
from decimal import Decimal

from src.values.numbers import find_numbers
from tests.helpers import spell


def read(text, locale=None):
    """Each number's readings, as in "1727|1.727 12"."""
    return " ".join("|".join(map(str, each.readings)) for each in find_numbers(text, locale))


class Cases(unittest.TestCase):
    def check(self, cases, locale=None):
        for text, expected in cases.items():
            with self.subTest(text):
                self.assertEqual(read(text, locale), expected)


class Figures(Cases):
    def test_a_formatted_amount_is_read_back_whole(self):
        rng = random.Random(1)
        styles = [",.", ".,", " ,", "\u00a0,", "\u202f,", "\u2009.", "'.", "’.", " ."]
        frames = ["Total: {}", "USD {} is due.", "€{}, thanks", "soit {} € TTC", "RM{}\n", "{}zł"]
        for _ in range(500):
            value = Decimal(rng.randrange(10 ** rng.randint(1, 11))).scaleb(-2)
            marks = dict(zip(map(ord, ",."), rng.choice(styles), strict=True))
            printed = f"{value:{rng.choice([',', ''])}f}".translate(marks)
            text = rng.choice(frames).format(printed)
            found = [(each.text, each.readings, each.decimals) for each in find_numbers(text)]
            self.assertEqual(found, [(printed, (value,), 2)], text)

    def test_other_ways_to_print_money(self):
        self.check(
            {
                "₹3,45,600.00": "345600.00",
                "€ 42,- and 2.400,–": "42 2400",
                "7€25": "7.25",
                "Cela fait 7 euros 25.": "7.25",
                "18 zł 5 gr": "18.05",
                "sto złotych 40/100": "100.40",
                "$3.2k, 2,5 Mio. €, 8 tys. zł, $4M, 3 million": "3200 2500000 8000 4000000 3000000",
                "a 5 m cable": "5",
                "only .25 left, No.25": "0.25 25",
                "Price: $64. 50": "64.50",
                "items 64, 50 € each": "64 50",
                "2 $15 and 15€ 2 fois": "2 15 15 2",
                "１２０ or ٤٥": "120 45",
            }
        )

    def test_negatives(self):
        self.check(
            {
                "-7.10, −7,10 €, -$7.10, $-7.10, USD -7.10": "-7.10 -7.10 -7.10 -7.10 -7.10",
                "ROUNDING 0.02-": "-0.02",
                "Credit ($7.10)\nNet: (7.10) ok": "-7.10|7.10 -7.10",
                "the fee ($7.10) is due": "7.10|-7.10",
                "sept euros (7,00 €), note (3)": "7 7.00 3",
                "3-5, 10€-12€, $10-$12, 1 000-2 000": "3 5 10 12 10 12 1000 2000",
                "- 45\nTotal - 9.00": "45 9.00|-9.00",
            }
        )

    def test_references_hold_no_number(self):
        references = """FV/2022/17; ref-12; A4; 17/2022; 12/FV/7; 801580-T; 3rd; 1er; 10.04.2022;
            31/04/2024; 7 March 2024; June 14; le 12 mars; bis 15.07.; le 15/10; 20:17; 14 h 30;
            8 pm; 2024-01-31T23:10:00.125+01:00; 06 39 98 12 45; +48 601 234 567; (555) 010-4567;
            tel. 601 234 567; DE89 3704 0044 0532 0130 00; 4000 1234 5678 9010; 192.168.0.1;
            user.12@example.com; 0004216837"""
        self.check({reference.strip(): "" for reference in references.split(";")})

    def test_a_number_beside_a_reference_is_kept(self):
        self.check(
            {
                "FV/2022/17 250,00": "250.00",
                "2024-03-07 120.00 10:30 130.00": "120.00 130.00",
                "Tel: 06 39 98 12 45 120 euros": "120",
                "mon portable 1 200 000 €": "1200000",
                "le 12 mars, 2000 euros": "2000",
                "3/5 and 4/6 stars, 431/470": "3 5 4 6 431 470",
                "2x15.50, 40ml, a 5-star stay, Montant:12": "2 15.50 40 5 12",
                "Zahlen Sie 20 am Montag": "20",
            }
        )

    def test_a_space_is_a_gap_between_columns(self):
        self.check(
            {
                "ticket n° 12 350 euros": "12 350",
                "2 15.50 31.00": "2 15.50 31.00",
                "1 160.00 160.00": "1 160.00 160.00",
                "Serveur 2 600,00 1 200,00": "2 600.00 1200.00",
                "OIL 1 17.00\nQTY: 9 327.00\nCASH 327.00": "1 17.00 9 327.00 327.00",
                "OIL 1 17.00\nTOTAL 1 327.00": "1 17.00 1327.00",
                "Net 1 200.00\nVAT 200.00": "1200.00 200.00",
                "2 15.50\n1 050.00\n1 160.00\n160.00": "2 15.50 1050.00 1160.00 160.00",
                "1\u00a0160.00 160.00": "1160.00 160.00",
            }
        )

    def test_three_digits_after_one_mark_are_never_guessed(self):
        self.check(
            {
                "1.727": "1727|1.727",
                "1.727 and 3,50": "1727 3.50",
                "1.727 and 3.50": "1.727 3.50",
                "1,727 and 2,000,000": "1727 2000000",
                "1.727, 3,50 and 3.50": "1727|1.727 3.50 3.50",
                "1.727 for version 2.10 in room 4.5": "1727|1.727 2.10 4.5",
                "0.727 or 1234.727": "0.727 1234.727",
            }
        )
        self.check({"1.727": "1727", "1,727": "1.727", "1.727 and 3.50": "1727|1.727 3.50"}, "de")
        self.check({"1.727": "1.727"}, "de-CH")

    def test_what_roles_need_to_know(self):
        order, price, rate, article, count = find_numbers(
            "Order 45 EUR 9.50, 20 %, un souci, un euro"
        )
        self.assertEqual((order.money, price.money, price.text), (False, True, "9.50"))
        self.assertEqual((price.percent, rate.percent), (False, True))
        self.assertEqual((article.spelled, article.weak, count.weak), (True, True, False))


class Words(Cases):
    def test_a_spelled_number_is_read_back_whole(self):
        rng = random.Random(2)
        frames = {
            spell.english: "The sum is {} in all.",
            spell.french: "Le montant est de {} au total.",
            spell.german: "Der Betrag ist {} insgesamt.",
            spell.polish: "Kwota to {} razem.",
        }
        typings = [
            str,
            str.upper,
            str.title,
            lambda words: words.replace("-", " "),
            lambda words: words.replace(" ", "-"),
            lambda words: unicodedata.normalize("NFD", words),
            lambda words: words.translate(str.maketrans("éüöąćęłńóśź", "euoacelnosz")),
        ]
        for speller, frame in frames.items():
            for value in [
                *range(102),
                *(rng.randrange(10 ** rng.randint(3, 9)) for _ in range(150)),
            ]:
                printed = rng.choice(typings)(speller(value))
                found = [(each.text, each.readings) for each in find_numbers(frame.format(printed))]
                self.assertEqual(found, [(printed, (value,))])

    def test_less_regular_forms(self):
        self.check(
            {
                "septante-cinq, huitante, nonante et un": "75 80 91",
                "twenty-five hundred, a thousand": "2500 1000",
                "half a million, un million et demi": "500000 1500000",
                "zweieinhalb Millionen": "2500000",
                "three point one four": "3.14",
                "ten dollars and six cents": "10.06",
                "la somme de six cents euros": "600",
                "two hundred\nand five": "205",
            }
        )

    def test_neighbours_stay_apart(self):
        self.check(
            {
                "between one hundred and two hundred": "100 200",
                "two thousand and three thousand": "2000 3000",
                "entre cent et vingt": "100 20",
                "zwischen fünf und zwanzig": "5 20",
                "Montant : cent\nDeux remarques": "100 2",
                "dix pour cent, 50 cent": "10 0.50|50",
            }
        )

    def test_words_that_only_look_like_numbers(self):
        texts = [
            "the elf is null and someone will seize it",
            "des millions de clients",
            "the twenty-third floor at five o'clock",
            "le trois mars 2024",
            "ten dom jest na sprzedaż",
        ]
        self.check(dict.fromkeys(texts, ""))
