import random
import unittest
from datetime import date

from src.values.dates import find_dates

MONTHS = {
    "en": "January February March April May June July August September October November December",
    "fr": "janvier février mars avril mai juin juillet août septembre octobre novembre décembre",
    "de": "Januar Februar März April Mai Juni Juli August September Oktober November Dezember",
    "pl": """stycznia lutego marca kwietnia maja czerwca lipca sierpnia września października
        listopada grudnia""",
}


def read(text, locale=None):
    return " ".join("|".join(map(str, each.readings)) for each in find_dates(text, locale))


class Dates(unittest.TestCase):
    def check(self, cases, locale=None):
        for text, expected in cases.items():
            with self.subTest(text):
                self.assertEqual(read(text, locale), expected)

    def test_a_year_of_two_digits_is_marked_and_may_have_two_readings(self):
        self.check({"1 May 29": "2029-05-01", "1 May 55": "2055-05-01|1955-05-01"})
        found = find_dates("1 May 29, 1 May 2029, 20290501 and 令和7年5月1日")
        self.assertEqual([each.short_year for each in found], [True, False, False])

    def test_a_formatted_date_is_read_back_whole(self):
        rng = random.Random(3)
        forms = [
            ("{0:%Y-%m-%d}", None),
            ("{0:%Y/%m/%d}", None),
            ("{0:%Y%m%d}", None),
            ("{0:%d.%m.%Y}", None),
            ("{0.day}. {0.month}. {0.year}", None),
            ("{0:%d/%m/%y}", "en-GB"),
            ("{0.month}/{0.day}/{0.year}", "en-US"),
            ("{0:%y-%m-%d}", "sv-SE"),
            ("{en} {0.day}, {0.year}", None),
            ("{0:%d}-{en:.3}-{0:%y}", None),
            ("{0:%d} {en:.3} {0.year}", "en-US"),
            ("{0.day} {fr} {0.year}", None),
            ("{0.day}. {de} {0.year}", None),
            ("{0.day} {pl} {0.year}", None),
        ]
        for _ in range(700):
            day = date.fromordinal(rng.randint(719163, 741077))  # 1970 to 2029
            names = {tag: months.split()[day.month - 1] for tag, months in MONTHS.items()}
            form, locale = rng.choice(forms)
            printed = rng.choice([str, str.upper])(form.format(day, **names))
            text = f"Invoice 4521, due {printed}{rng.choice(['.', ' 10:30', ', 45.00 EUR', ''])}"
            found = [(each.text, each.readings) for each in find_dates(text, locale)]
            self.assertEqual(found, [(printed, (day,))], text)

    def test_ordinals_and_other_forms(self):
        forms = """the 1st of March 2021; 1er mars 2021; premier mars 2021; am ersten März 2021;
            pierwszego marca 2021; March the first, 2021; 1 III 2021; 01MAR2021; 1 Mar '21;
            2021-Mar-01; 2021-03-01T08:00:00Z; 1 March\n2021; 1 marca 2021r.; 1 Ma\u0308rz 2021"""
        self.check(dict.fromkeys(forms.split(";"), "2021-03-01"))

    def test_periods(self):
        periods = ["2021-03-01-2021-03-31", "01/03/2021-31/03/2021", "1.3.2021 – 31.3.2021"]
        self.check(dict.fromkeys(periods, "2021-03-01 2021-03-31"))

    def test_what_is_no_whole_date(self):
        texts = """30 February 2024; 2023-02-29; 13/13/2024; April 2024; 14 April; FV/12/03/2022;
            INV-2022-03-04; faktura nr 12/03/2022; version 1.10.23; 06.11.12.13.14; order 20240419;
            le 3 mars, 45 articles; le 3 mars 2000 euros; 1.234.567"""
        self.check(dict.fromkeys(texts.split(";"), ""))

    def test_a_weekday_that_looks_like_a_month_takes_no_part_of_the_date(self):
        texts = "mar. 05/08/2025;mar 05.08.2025;Mar. 05-08-25;mar. 2025-08-05;mar. 5 août 2025"
        self.check(dict.fromkeys(texts.split(";"), "2025-08-05"), "fr-FR")
        self.check({"mar. 5 de agosto de 2025": "2025-08-05"}, "es")
        self.check({"Mar/05/2025": "2025-03-05", "mar. 05/08": ""})

    def test_part_of_a_time_or_of_another_date_is_no_year(self):
        texts = "18 Nov 10:20;18 nov. 10h20;18 nov. 10 h 20;18 Nov 10 am;18. Nov. 10 Uhr"
        self.check(dict.fromkeys(texts.split(";"), ""))
        self.check({"18 Nov 10": "2010-11-18", "November 18, 2025 at 10:20": "2025-11-18"})
        self.check({"3 mar. 25/08/2025": "2025-08-25"})

    def test_the_order_is_never_guessed(self):
        both = "2024-04-03|2024-03-04"
        self.check(
            {
                "03/04/2024": both,
                "03/04/2024 25/04/2024": "2024-04-03 2024-04-25",
                "03/04/2024 04/25/2024": "2024-03-04 2024-04-25",
                "03/04/2024 25/04/2024 04/26/2024": f"{both} 2024-04-25 2024-04-26",
                "03/04/2024 25.04.2024 2024-04-26": f"{both} 2024-04-25 2024-04-26",
                "25/04/18": "2018-04-25|2025-04-18",
                "03.04.2024": "2024-04-03",
            }
        )
        self.check({"03/04/2024": both}, "en")
        self.check(
            {"03/04/2024": "2024-04-03", "03/04/2024 04/25/2024": f"{both} 2024-04-25"}, "fr"
        )
        self.check({"03/04/2024": "2024-03-04", "03.04.2024": both}, "en-US")
