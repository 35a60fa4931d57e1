import csv
import datetime
import io
import random
from contextlib import redirect_stderr

from src.documents.reader import read_documents
from src.records import Document
from src.tasks.task import Task
from tests.helpers.task_files import FileCase, closed

TEXT, NUMBER = {"type": ["string", "null"]}, {"type": ["number", "null"]}
INTEGER, DATE = {"type": "integer"}, TEXT | {"format": "date"}
SCHEMA = closed(sender=TEXT, amount=NUMBER, due_date=DATE)


class Tables(FileCase):
    def read(self, content, schema=SCHEMA, locale=None, name="d.csv"):
        return read_documents(self.write(name, content), Task("t", schema, "", locale=locale))

    def column(self, field, *cells, locale=None):
        table = "text\ta\n" + "".join(f"x\t{cell}\n" for cell in cells)
        return [each.expected["a"] for each in self.read(table, closed(a=field), locale)]

    def test_any_saving_of_the_same_sheet_gives_the_same_documents(self):
        rng = random.Random(17)
        for _ in range(60):
            locale, marks, form = rng.choice(
                [("en-US", ",.", "%m/%d/%Y"), ("de", ".,", "%d.%m.%Y"), ("fr-FR", " ,", "%d/%m/%Y")]
            )
            wanted, rows = [], [["ID", "Text", " Sender", "AMOUNT", "Due Date"]]
            for number in range(4):
                text = "<" + "".join(rng.choices('ab ,;\t|"\né', k=12)) + ">"
                amount = rng.randint(-(10**7), 10**7) / rng.choice([1, 100, 1000])
                day = datetime.date(2024, 1, 1) + datetime.timedelta(rng.randrange(366))
                label = {"sender": "007" if number else None, "amount": amount}
                wanted.append(Document(str(number), text, label | {"due_date": str(day)}))
                printed = format(amount, rng.choice([",", ""])).translate(
                    str.maketrans(",.", marks)
                )
                rows.append([number, text, label["sender"], printed, day.strftime(form)])
            order, file = rng.sample(range(5), 5), io.StringIO()
            writer = csv.writer(file, delimiter=rng.choice(",;\t|"), quoting=rng.randint(0, 1))
            writer.writerows(rng.choice([[], [["Export, with text; March"], []], [[""] * 5]]))
            for row in rows:
                writer.writerows([[row[at] for at in order], *rng.choice([[], [[]], [[""] * 5]])])
            content = rng.choice(["", "\ufeff"]) + file.getvalue()
            name = rng.choice(["d.csv", "d.TSV", "d.txt"])
            self.assertEqual(self.read(content, locale=locale, name=name), wanted, content)

    def test_cells_are_typed_by_their_field(self):
        for field, cells in [
            (NUMBER, {"12,5": 12.5, "1 234,50 €": 1234.5, "$1,234.50": 1234.5, "0.125": 0.125}),
            (NUMBER, {"(7.50)": -7.5, "7.5-": -7.5, "1'000": 1000, "1.50E+01": 15, "N/A": None}),
            (INTEGER, {"1.727": 1727, "3.0": 3, "12345678901234567890": 12345678901234567890}),
            (TEXT, {"007": "007", "": None, "NULL": None, "N/A": "N/A", "[1]": "[1]"}),
            ({"enum": ["EUR", "none", 1, None]}, {"eur": "EUR", "None": "none", "1": 1, "-": None}),
            ({"type": "boolean"}, {"TRUE": True, "FAUX": False, "0": False}),
            (DATE, dict.fromkeys(["25/3/2024", "25-Mar-2024", "2024-03-25 00:00"], "2024-03-25")),
            (DATE, dict.fromkeys(["25 mars 2024", "25. März 2024", "2024年3月25日"], "2024-03-25")),
            (NUMBER, {"1 203,241": 1203.241, "–5": -5}),
            (TEXT | {"pattern": r"^\d{4}-\d\d-\d\d$"}, {"25.03.2024": "2024-03-25"}),
            ({"type": "array"}, {"[1, 2]": [1, 2], "": []}),
        ]:
            self.assertEqual(self.column(field, *cells), list(cells.values()))

    def test_an_ambiguous_cell_needs_a_locale(self):
        for field, cell, by_locale in [
            (NUMBER, "1.727", {"en-GB": 1.727, "de-DE": 1727, "de-CH": 1.727}),
            (DATE, "03/04/2024", {"en-GB": "2024-04-03", "en_US": "2024-03-04"}),
        ]:
            with self.refused("line 2", 'column "a"', cell, "--locale"):
                self.column(field, cell)
            for locale, wanted in by_locale.items():
                self.assertEqual(self.column(field, cell, locale=locale), [wanted])

    def test_a_locale_settles_nothing_in_a_file_that_is_written_otherwise(self):
        self.assertEqual(self.column(NUMBER, "12.5", locale="de"), [12.5])
        for field, cells in ((NUMBER, ["1.727", "12.5"]), (DATE, ["3/25/2024", "3/4/2024"])):
            with self.refused("line 3", *cells):
                self.column(field, *cells, locale="de")

    def test_a_cell_that_has_lost_digits_or_fits_no_type_is_refused(self):
        numbers = [(NUMBER, cell) for cell in ("1.23457E+11", "1,2,3", "1,10 513", "²", "5 -")]
        dates = [(DATE, cell) for cell in ("25/03/24", "by 25/03/2024", "25/03/2024 10:00")]
        for field, cell in numbers + dates:
            with self.subTest(cell), self.refused("line 2", cell):
                self.column(field, cell)

    def test_nested_fields_and_lists(self):
        buyer = {"anyOf": [closed(city=TEXT), {"type": "null"}]}
        schema = closed(buyer=buyer, lines={"type": "array", "items": closed(price=NUMBER)})
        schema["properties"]["note"] = {"type": "string"}
        table = "text,lines[10].price,Buyer.City,lines.2.price,note\na,2,Lyon,1,hi\nb,,,,\n"
        first = {"buyer": {"city": "Lyon"}, "lines": [{"price": 1}, {"price": 2}], "note": "hi"}
        labels = [document.expected for document in self.read(table, schema)]
        self.assertEqual(labels, [first, {"buyer": None, "lines": []}])

    def test_a_prefix_tells_a_label_from_the_rows_own_columns(self):
        schema = closed(id=INTEGER, text=TEXT)
        wanted = [Document("a", "b", {"id": 1, "text": "c"}, "f", True)]
        for columns, cells in [
            ("expected.id;expected.text", "1;c"),
            ("expected", '{"id": 1, "text": "c"}'),
        ]:
            table = f"id;text;family;negative;{columns}\na;b;f;yes;{cells}"
            self.assertEqual(self.read(table, schema), wanted)

    def test_one_column_without_labels(self):
        documents = self.read('Text\nPay 1,5; thanks\n"two\nlines"\nText\n')
        self.assertEqual([each.text for each in documents], ["Pay 1,5; thanks", "two\nlines"])
        self.assertIsNone(documents[0].expected)

    def test_one_column_whose_lines_may_be_one_document(self):
        for content in ("Dear Ann,\nTotal: 5", "Invoice 7 is for\nprinting"):
            with self.refused("line 3", "may continue line 2"):
                self.read(f"text\n{content}\n")
        with redirect_stderr(io.StringIO()) as said:
            self.assertEqual(len(self.read("text\nInvoice 7\nTotal: 5\n")), 2)
        self.assertIn("each unquoted line is one document", said.getvalue())

    def test_a_long_cell(self):
        self.assertEqual(len(self.read("id,text\n1," + "a" * 200_000)[0].text), 200_000)

    def test_refusals_name_the_line_and_cause(self):
        for table, *causes in [
            ("id,body\n1,a", "`text`"),
            ("id,text\n", "no documents"),
            ("text,Text\na,b", "line 1", "two `text` columns"),
            ("text,amount,Amount\na,1,2", "line 1", "repeats"),
            ("text,amout\na,1", "line 1", "`amout`; did you mean `amount`"),
            ("Title\ntext,sender,amount\na,b,1", "line 2", "no column `due_date`"),
            ('id,text\n1,"a\nb"\n2,Hello, world', "line 4", "more cells"),
            ("id,text,note\n1,Pay 1,250.00,\n2,b,", "line 2", "more cells"),
            ("id,text,note\n1,a,b\n2,Pay\n50,c", "line 3", "only 2"),
            ('id,text\n1,"open\n2,b', "line 2", "quote"),
            ("id,text\n1,a\nTotal,", "line 3", "`text` cell is empty"),
            ("id,text\n1,a\n\n1,b", "line 4", "duplicate id"),
        ]:
            with self.subTest(table), self.refused("d.csv", *causes):
                self.read(table)
