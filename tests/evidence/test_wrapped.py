import unittest

from tests.helpers.evidence import NUMBER, TEXT, reader_of, rows_of, with_model

AT_THE_TOP = """\
Item                 Qty    Amount
Oak desk with two      1    480.00
drawers and a brass
lock
Desk lamp              2     70.00
Chair                  4    360.00
"""
CENTRED = """\
Item                 Qty    Amount

Oak desk with two
                       1    480.00
drawers and a brass lock

Desk lamp              2     70.00

Chair                  4    360.00
"""
DESK = "Oak desk with two drawers and a brass lock"


def doubts(text, *names):
    reader = reader_of({"lines": rows_of(name=TEXT, amount=NUMBER)})
    rows = zip(names, (480, 70, 360), strict=False)
    values = {"lines": [{"name": name, "amount": amount} for name, amount in rows]}
    return with_model(reader, text, values)


class WrappedCellTest(unittest.TestCase):
    def test_a_whole_cell_is_found_and_keeps_its_row(self):
        for text in (AT_THE_TOP, CENTRED):
            self.assertEqual(doubts(text, DESK, "Desk lamp", "Chair"), {})

    def test_a_cell_that_stops_short_is_a_fragment(self):
        for text, name in (
            (AT_THE_TOP, "Oak desk with two"),
            (CENTRED, "Oak desk with two"),
            (AT_THE_TOP, "Oak desk with two drawers and a brass"),
        ):
            self.assertEqual(doubts(text, name, "Desk lamp"), {"lines.0.name": "fragment"})

    def test_a_remark_below_an_item_need_not_be_part_of_its_name(self):
        text = "Oak desk      1    480.00\nDelivered on Monday\nDesk lamp     2     70.00"
        self.assertEqual(doubts(text, "Oak desk", "Desk lamp"), {})

    def test_two_rows_are_not_one_cell(self):
        self.assertEqual(
            doubts(AT_THE_TOP, DESK, "Desk lamp Chair"), {"lines.1.name": "not_in_text"}
        )

    def test_a_changed_or_skipped_word_is_not_found(self):
        for name in (DESK.replace("brass", "bräss"), "Oak desk with two lock"):
            self.assertEqual(doubts(AT_THE_TOP, name), {"lines.0.name": "not_in_text"})

    def test_running_text_that_wraps_is_no_cell(self):
        text = "Ref:  7\nWe paid 480.00 for one Oak desk\nand then left."
        self.assertEqual(doubts(text, "Oak desk"), {})
