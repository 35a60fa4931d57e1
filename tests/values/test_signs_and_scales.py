"""What stands around a figure and changes its value is never dropped."""

import random
import unittest
from decimal import Decimal

from src.values.numbers import find_numbers
from tests.values.test_numbers import Cases


def each(texts, expected):
    return dict.fromkeys(texts.split(";"), expected)


class LeadingMarks(Cases):
    def test_a_figure_may_start_with_its_decimal_mark(self):
        self.check(each(",65 €;Total ,65 €;€,65;EUR ,65;Prix : ,65;$.65;¥.65", "0.65"))
        self.check({"-,65 €": "-0.65", "Remise -,5 %": "-0.5", "Total ,65": "65|0.65"})

    def test_punctuation_is_no_decimal_mark(self):
        self.check(each("apples,65 pears;Rs.65;No.65;Total....65", "65"))


class Signs(Cases):
    def test_a_sure_minus(self):
        self.check(each("-EUR 410;EUR -410;−410 €;差额-410元", "-410"))
        brackets = "($88.15);$(88.15);(88.15 USD);( $88.15 );Net: (88.15);Net  (88.15)"
        self.check(each(brackets, "-88.15"))

    def test_a_mark_that_may_be_a_minus_keeps_both_signs(self):
        dashes = "- EUR 410;Total: - 410;EUR - 410;− 410;410 EUR-;410-;minus 410;▲410"
        self.check(each(dashes, "410|-410"))
        credits = "$61.20 CR;$61.20CR;CR $61.20;61.20 USD Cr.;$61.20 (DR);$61.20 in credit"
        self.check(each(credits, "61.20|-61.20"))
        self.check({"61 CR as of today": "61|-61", "minus twenty": "20|-20"})
        self.check({"Growth: (5%)": "5|-5", "Invoice 17 - EUR 410": "17 410|-410"})

    def test_the_dash_of_a_range_is_no_minus(self):
        self.check(each("£35 - £42;35 - 42 €;35 € - 42 €;EUR 35 - EUR 42", "35 42"))
        self.check({"£42 - £35": "42 35|-35", "$35 - $42 CR": "35 42|-42"})

    def test_marks_that_are_no_minus(self):
        self.check(
            each("- 5 apples;$5 credit card fee;5,-;note (5);VAT (5%);5 DR MARTIN ROAD", "5")
        )


class Scales(Cases):
    def test_a_sure_scale(self):
        thousands = "480 TEUR;TEUR 480;480TEUR;480 T€;480 k€;480 tkr;480k;480 Tsd.;480 тыс. руб."
        self.check(each(thousands, "480000"))
        self.check(each("$1.2 MM;USD 1.2mm;1,2 M€;1.2 MSEK;12 lakh;120万円", "1200000"))
        self.check({"3万5000円": "35000", "1억 2천만 원": "120000000", "五百円": "500"})

    def test_letters_that_may_be_no_scale_keep_both_readings(self):
        self.check(each("1.2 MM;1.2M;1.2m", "1200000|1.2"))
        self.check(
            {
                "45K": "45000|45",
                "T$45": "45000|45",
                "45 mil": "45000|45000000",
                "3万5": "35000|30005",
            }
        )

    def test_a_unit_is_no_scale(self):
        self.check(each("45 mm;45 m;45kg;45 km;45 T;45千克", "45"))

    def test_a_scale_outside_brackets(self):
        self.check(each("$(1.20) million;($1.2) million;($1.2M)", "-1200000"))
        self.check({"(480) TEUR": "480000|-480000", "$(1.2) million": "1200000|-1200000"})

    def test_a_range_or_a_heading_may_lend_its_scale(self):
        self.check({"45-50k": "45000|45 50000", "$4 to $5 million": "4000000|4 5000000"})
        headings = "(in thousands);Angaben in TEUR;Posten   TEUR;en k€;w tys. zł;$k;(USD thousands)"
        self.check({f"7\n\n{head}\nNet 480": "7 480|480000" for head in headings.split(";")})
        self.check(each("5 TEUR\nNet 480;TEUR 5\nNet 480;$5k\nNet 480", "5000 480"))

    def test_a_minor_unit_may_be_counted_in_either_unit(self):
        self.check(each("80p;80 cents;80¢", "0.80|80"))

    def test_a_mention_tells_its_parts(self):
        (found,) = find_numbers("-$45k")
        self.assertEqual((found.bare, found.signs, found.scales), ((45,), (-1,), (1000,)))


class Together(unittest.TestCase):
    def test_the_true_value_is_a_reading_and_no_other_value_is_sure(self):
        rng = random.Random(5)
        amounts = {"${}": 1, "EUR {}": 1, "{} €": 1, "{} TEUR": 10**3, "TEUR {}": 10**3}
        amounts |= {"${}k": 10**3, "{} k€": 10**3, "${} MM": 10**6, "{} million USD": 10**6}
        signs = {"{}": 1, "-{}": -1, "- {}": -1, "−{}": -1, "({})": -1, "{} CR": -1, "minus {}": -1}
        frames = ["{}", "Total: {}", "Balance   {}\n", "The result was {} last year."]
        for _ in range(2000):
            size = Decimal(rng.randrange(1, 10**5)).scaleb(-2)
            amount, sign = rng.choice([*amounts]), rng.choice([*signs])
            text = rng.choice(frames).format(sign.format(amount.format(size)))
            (found,) = find_numbers(text)
            self.assertIn(size * amounts[amount] * signs[sign], found.readings, text)
            self.assertEqual(found.bare, (size,), text)
            self.assertFalse(sign == "{}" and found.ambiguous, text)
