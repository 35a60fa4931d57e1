"""Clock times, fractions, and days without their year or month."""

import calendar
import random
import unittest
from datetime import date, time, timedelta
from decimal import Decimal

from src.values.fractions import find_fractions
from src.values.partial_dates import PartialDate, find_partial_dates
from src.values.times import find_times


class Cases(unittest.TestCase):
    def check(self, cases):
        for text, expected in cases.items():
            with self.subTest(text):
                found = ("|".join(map(self.show, each.readings)) for each in self.find(text))
                self.assertEqual(" ".join(found), expected)


class Times(Cases):
    find, show = staticmethod(find_times), staticmethod("{:%H:%M}".format)

    def test_a_formatted_time_is_read_back_whole(self):
        rng = random.Random(6)
        forms = ["{0:%H:%M}", "{0:%H:%M:%S}", "{0:%Hh%M}", "{0:%H.%M} Uhr", "{0:%I:%M} {2}"]
        forms += ["{1}:{0:%M}{2}", "{1}.{0:%M} {2}"]
        frames = ["{}", "November 18, 2025 at {}.", "18/11/2025 {} Room 4", "Start: {}, $12.50"]
        for _ in range(500):
            form = rng.choice(forms)
            value = time(rng.randrange(24), rng.randrange(60), rng.randrange(60) * ("%S" in form))
            printed = form.format(value, value.hour % 12 or 12, "am" if value.hour < 12 else "PM")
            text = rng.choice(frames).format(printed)
            found = [(each.text, each.readings) for each in find_times(text)]
            self.assertEqual(found, [(printed, (value,))], text)

    def test_times_with_one_reading(self):
        self.check(
            {
                "November 18, 2025 at 10:20": "10:20",
                "2025-11-18T10:20:00-05:00": "10:20",
                "10:20 UTC-05:00": "10:20",
                "12 am, 12:30 pm, noon, midnight, 24:00": "00:00 12:30 12:00 00:00 00:00",
                "quarter to 5 pm": "16:45",
                "seven thirty in the evening": "19:30",
                "halb eins nachts": "00:30",
                "kl. 14.30": "14:30",
                "下午3点半": "15:30",
            }
        )

    def test_the_half_of_the_day_is_never_guessed(self):
        self.check(
            {
                "8:30": "08:30|20:30",
                "halb acht": "07:30|19:30",
                "10:20 to 1 pm": "10:20|22:20 13:00",
                "quarter to 12 in the morning": "11:45|23:45",
            }
        )

    def test_figures_that_are_no_time(self):
        texts = "$10.20;10.20;3 night stay;25:00;10:75;scale 1:100;18.11.2025;room 8"
        self.check(dict.fromkeys(texts.split(";"), ""))


class Fractions(Cases):
    find, show = staticmethod(find_fractions), str

    def test_a_formatted_fraction_is_read_back_whole(self):
        rng = random.Random(7)
        for _ in range(300):
            whole, below = rng.randrange(30), rng.randint(2, 64)
            above, sign = rng.randrange(1, below), rng.choice(["", "-"])
            printed = sign + (f"{whole}{rng.choice(' -')}" if whole else "") + f"{above}/{below}"
            value = (whole + Decimal(above) / below) * (-1 if sign else 1)
            text = rng.choice(["{}", "Add {} cups.", "Size: {}in"]).format(printed)
            found = [(each.text, each.readings) for each in find_fractions(text)]
            self.assertEqual(found, [(printed, (value,))], text)

    def test_fractions_in_one_character_or_raised(self):
        self.check({"½, 1½, 2 ¾, ⅛, ¹⁄₂": "0.5 1.5 2.75 0.125 0.5"})

    def test_slashes_that_make_no_fraction(self):
        self.check(dict.fromkeys(["24/7", "3/4/2024", "FV/1/2", "1/0", "1/2.5", "01/02"], ""))


class PartialDates(Cases):
    find = staticmethod(find_partial_dates)

    def show(self, reading):
        return "-".join(str(part or "?") for part in reading)

    def test_a_formatted_day_is_read_back_whole(self):
        rng = random.Random(8)
        forms = ["{name} {day}", "{day} {name}", "{month}月{day}日", "{day:02}.{month:02}."]
        for _ in range(300):
            value = date(2024, 1, 1) + timedelta(rng.randrange(366))
            name = calendar.month_name[value.month]
            printed = rng.choice(forms).format(name=name, day=value.day, month=value.month)
            text = rng.choice(["{}", "bis {} bitte", "{} at 10:20"]).format(printed)
            found = [(each.text, each.readings) for each in find_partial_dates(text)]
            self.assertEqual(found, [(printed, (PartialDate(None, value.month, value.day),))], text)

    def test_what_is_not_printed_stays_open(self):
        self.check(
            {
                "7th of March": "?-3-7",
                "mar. 5 août": "?-8-5",
                "18 nov. 10h20": "?-11-18",
                "le 15/10": "?-10-15",
                "05/08": "?-8-5|?-5-8",
                "on the thirteenth": "?-?-13",
                "5 Machi 2024": "2024-?-5",
            }
        )

    def test_whole_dates_impossible_days_and_prices_are_left_out(self):
        self.check(dict.fromkeys(["7 March 2024", "30 February", "It costs 15.07.", "3/5"], ""))

    def test_an_ordinal_that_may_count_something_is_weak(self):
        found = find_partial_dates("the 13th floor, on the 14th at noon")
        self.assertEqual([each.weak for each in found], [True, False])
