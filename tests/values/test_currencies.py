import unittest

from src.values.currencies import find_currencies


def read(text, locale=None):
    """Each currency's first reading, with a question mark if it has others."""
    found = find_currencies(text, locale)
    return " ".join(each.readings[0] + "?" * (len(each.readings) > 1) for each in found)


class Currencies(unittest.TestCase):
    def check(self, cases, locale=None):
        for text, expected in cases.items():
            with self.subTest(text):
                self.assertEqual(read(text, locale), expected)

    def test_codes_signs_and_names(self):
        self.check(
            {
                "USD1200, 5EUR, in PLN, 12 chf, 14 KWD": "USD EUR PLN CHF KWD",
                "€5 £5 5 zł RM5 Total (RM) 5 Kč": "EUR GBP PLN MYR MYR CZK",
                "TOTAL AED 26.30": "AED",
                "US$5, C$5, 5 $US, R$5": "USD CAD USD BRL",
                "ten U.S. dollars, 5 livres sterling, Schweizer Franken": "USD GBP CHF",
                "sto złotych, 5 ZLOTYCH, payable en euros, five pounds": "PLN PLN EUR GBP",
                "Pay TRY 120.00 or 5,000 ALL. Currency: TOP": "TRY ALL TOP",
            }
        )

    def test_a_currency_behind_a_scale_or_named_after_an_amount(self):
        self.check(
            {
                "480 TEUR, 3 MSEK, 5 k€": "EUR SEK EUR",
                "3만 원, 500 грн, 20 reais, 5万美元": "KRW UAH BRL USD",
                "병원 and 元気, a teurer Fehler": "",
            }
        )

    def test_words_that_only_look_like_currencies(self):
        texts = [
            "try all 5 on top",
            "ICE CREAM CUP 3.50\nTOP 10\nALL ITEMS 120.00",
            "ACME SDN BHD (519537-X)\nRON 95\nRICE 1.20 KGS",
            "PHP 8 and a CAD drawing",
            "Euro Logistics, DOLLAR TREE",
            "he pounds the door of the farm, 6 ft high",
            "INV-USD-17",
        ]
        self.check(dict.fromkeys(texts, ""))

    def test_a_shared_sign_is_never_guessed(self):
        self.check(
            {
                "$5": "USD?",
                "$5 or 4 EUR": "USD? EUR",
                "$5, all in Canadian dollars": "CAD CAD",
                "$5, USD or AUD": "USD? USD AUD",
            }
        )
        self.check({"$5": "AUD", "$5 (USD)": "USD? USD"}, "en-AU")
        self.check({"$5": "USD?"}, "en-GB")
