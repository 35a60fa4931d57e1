import datetime
import io
import random
import re
import zipfile
from unittest import mock
from xml.sax.saxutils import escape, quoteattr

from src.course.grade.roster import Roster
from src.documents.cell_formats import BUILT_IN, shown_number
from src.documents.reader import read_documents
from src.plumbing.errors import InputError
from src.records import Document
from src.tasks.task import Task
from tests.helpers.task_files import FileCase, closed

TEXT, NUMBER = {"type": ["string", "null"]}, {"type": ["number", "null"]}
TASK = Task("t", closed(amount=NUMBER, due=TEXT | {"format": "date"}), "")
FORMATS = ["General", "dd/mm/yyyy", "000", '"INV-"0000', "0%", "h:mm", '#,##0.00\\ "€"', "0"]
MAIN = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
LINKS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"


def number(value, code="General"):
    return f's="{FORMATS.index(code)}"', f"<v>{value}</v>"


def workbook(sheets, hidden=(), settings="", shared=True, prologue="", merged=()):
    """A cell is None, a text, or the attributes and the content of its element."""
    strings, parts, links, entries = [], {}, [], ""

    def cell(value, reference):
        if isinstance(value, str) and shared:
            strings.append(f"<si><t>{escape(value)}</t></si>")
            value = 't="s"', f"<v>{len(strings) - 1}</v>"
        elif isinstance(value, str):
            value = 't="inlineStr"', f"<is><t>{escape(value)}</t></is>"
        return f'<c r="{reference}" {value[0]}>{value[1]}</c>' if value else ""

    for at, (name, rows) in enumerate(sheets.items()):
        data = ""
        for line, row in enumerate(rows, 1):
            cells = "".join(cell(each, f"{chr(65 + n)}{line}") for n, each in enumerate(row))
            data += f'<row r="{line}">{cells}</row>'
        merges = "".join(f'<mergeCell ref="{each}"/>' for each in merged)
        parts[f"s{at}"] = (
            "worksheet",
            f"<sheetData>{data}</sheetData><mergeCells>{merges}</mergeCells>",
        )
        state = "hidden" if name in hidden else "visible"
        entries += f'<sheet name="{name}" state="{state}" xmlns:r="{LINKS}" r:id="s{at}"/>'
    ids = range(164, 164 + len(FORMATS))
    codes = (f'<numFmt numFmtId="{n}" formatCode={quoteattr(FORMATS[n - 164])}/>' for n in ids)
    styles = "".join(f'<xf numFmtId="{n}"/>' for n in ids)
    styles = f'<cellXfs>{styles}<xf fontId="1"/></cellXfs>'
    fonts = "<fonts><font/><font><strike/></font></fonts>"
    parts["styles"] = "styles", f"<numFmts>{''.join(codes)}</numFmts>{fonts}{styles}"
    parts["strings"] = "sharedStrings", "".join(strings)
    parts["workbook"] = "officeDocument", f"{settings}<sheets>{entries}</sheets>"
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as package:
        for name, (kind, xml) in parts.items():
            package.writestr(f"xl/{name}.xml", f'{prologue}<{kind} xmlns="{MAIN}">{xml}</{kind}>')
            links.append(
                f'<Relationship Id="{name}" Type="{LINKS}/{kind}" Target="/xl/{name}.xml"/>'
            )
        for name, listed in (("_rels/", links[-1:]), ("xl/_rels/workbook.xml", links[:-1])):
            package.writestr(f"{name}.rels", f"<Relationships>{''.join(listed)}</Relationships>")
    return file.getvalue()


class Workbooks(FileCase):
    def read(self, content, task=TASK):
        return read_documents(self.write("d.xlsx", content), task)

    def value(self, cell, field=TEXT, **options):
        book = workbook({"S": [["text", "a"], ["x", cell]]}, **options)
        return self.read(book, Task("t", closed(a=field), ""))[0].expected["a"]

    def test_raised_digits_do_not_join_a_number(self):
        raised = '<r><rPr><vertAlign val="superscript"/></rPr><t>{}</t></r>'
        runs = f"<r><t>$19</t></r>{raised.format(99)}<r><t> on the 1</t></r>{raised.format('st')}"
        self.assertEqual(self.value(('t="inlineStr"', f"<is>{runs}</is>")), "$19^99 on the 1st")

    def test_a_run_with_no_font_of_its_own_takes_the_cells_strike(self):
        in_struck_font = f't="inlineStr" s="{len(FORMATS)}"'
        runs = "<r><t>500</t></r><r><rPr><b/></rPr><t>450</t></r>"
        self.assertEqual(self.value((in_struck_font, f"<is>{runs}</is>")), "~~500~~ 450")
        whole = in_struck_font, "<is><t>Total: 5</t></is>"
        self.assertEqual(self.read(workbook({"S": [["text"], [whole]]}))[0].text, "~~Total: 5~~")
        with self.refused("row 2", "struck out"):
            self.value(whole)

    def test_number_formats(self):
        phone = r"[<=9999999]###\-####;\(###\)\ ###\-####"
        for stored, code, wanted in [
            ("1250.5", "#,##0.00 DM", "1250.50 DM"),
            ("1500000", '0.0,,"M"', "1.5M"),
            ("12000", '#,##0,"k"', "12k"),
            ("12345", '#,##0,"k"', "12345"),
            ("5551234", phone, "555-1234"),
            ("2125551234", phone, "(212) 555-1234"),
            ("45376.4375", BUILT_IN["47"], "2024-03-25 10:30:00"),
            ("45376.4375", "mm:ss.00", "2024-03-25 10:30:00"),
            ("45376", '[$-409]d" of 0 "mmm', "2024-03-25"),
            ("1.5", BUILT_IN["46"], "36:00"),
        ]:
            self.assertEqual(shown_number(stored, code, False), wanted, code)
        self.assertEqual(shown_number("1500000", '0.0,,"M"', False).value, 1_500_000)

    def test_a_label_that_is_merged_over_two_documents_is_refused(self):
        rows = [["Title"], ["text", "amount", "due", "note"], ["a", number(5), None, "n"], ["b"]]
        with self.refused("row 4", "B3:B4"):
            self.read(workbook({"S": rows}, merged=["B3:B4"]))
        harmless = workbook({"S": rows}, merged=["A1:D1", "D3:D4", "A4:A5"])
        self.assertEqual(len(self.read(harmless)), 2)

    def test_any_layout_of_the_same_sheet_gives_the_same_documents(self):
        rng = random.Random(17)
        for _ in range(40):
            wanted, rows = [], [["ID", "Text", "Amount", "Due", None]]
            for count in range(4):
                text = "<" + "".join(rng.choices('ab ,;&"\né😀', k=12)) + ">"
                amount, days = rng.choice([None, rng.randint(-(10**7), 10**7) / 1000]), count * 99
                due = datetime.date(2024, 1, 1) + datetime.timedelta(days)
                wanted.append(Document(f"00{count}", text, {"amount": amount, "due": str(due)}))
                cell = amount and number(amount, rng.choice(["General", "0", FORMATS[6]]))
                rows.append(
                    [number(count, "000"), text, cell, number(45292 + days, FORMATS[1]), None]
                )
            order = rng.sample(range(5), 5)
            table = rng.choice([[], [["March"], []]]) + [[row[at] for at in order] for row in rows]
            sheets = {"Notes": [["Read me"]], "Old": [["text"], ["x"]], "Data": table}
            book = workbook(sheets, hidden=["Old"], shared=rng.random() < 0.5)
            self.assertEqual(self.read(book), wanted)

    def test_a_sheet_is_the_same_with_prefixed_tags_and_wherever_its_pieces_are_cut(self):
        rows = [["text", "amount", "due"], *([f"é{n}", number(n), None] for n in range(9))]
        wanted = self.read(book := workbook({"S": rows}))
        self.assertEqual([each.expected["amount"] for each in wanted], list(range(9)))
        with (
            zipfile.ZipFile(io.BytesIO(book)) as plain,
            zipfile.ZipFile(file := io.BytesIO(), "w") as prefixed,
        ):
            for name in plain.namelist():
                xml = re.sub("<(/?)", r"<\1x:", plain.read(name).decode())
                prefixed.writestr(name, xml.replace("xmlns=", "xmlns:x="))
        for size in (1, 7, 50, 1000):
            with mock.patch("src.documents.office_zip._PIECE_BYTES", size):
                self.assertEqual(self.read(file.getvalue()), wanted)

    def test_a_cell_is_what_it_shows(self):
        runs = "<r><rPr><strike/></rPr><t>500</t></r><r><t>450</t></r><rPh><t>x</t></rPh>"
        for cell, wanted in [
            (number(42, '"INV-"0000'), "INV-0042"),
            (number(0.1 + 0.2), "0.3"),
            (number(2.4, "0"), "2.4"),
            (number(0.2, "0%"), "20%"),
            (number(0.4305555555555556, "h:mm"), "10:20"),
            (number(45376.5, "dd/mm/yyyy"), "2024-03-25 12:00:00"),
            (('t="str"', "<f>A1</f><v>saved</v>"), "saved"),
            (('t="inlineStr"', f"<is>{runs}</is>"), "~~500~~ 450"),
            ("a_x000D_\nb _x005F_x0041_", "a\nb _x0041_"),
        ]:
            self.assertEqual(self.value(cell), wanted)
        settings = '<workbookPr date1904="1"/>'
        self.assertEqual(self.value(number(43914, FORMATS[1]), settings=settings), "2024-03-25")
        self.assertIs(self.value(('t="b"', "<v>0</v>"), {"type": "boolean"}), False)

    def test_a_cell_with_no_usable_value_matters_only_where_it_is_read(self):
        for cell, cause in [
            (('t="e"', "<v>#N/A</v>"), "error"),
            (("", "<f>A1*2</f>"), "no saved result"),
            (number(12345678901234567), "15 digits"),
        ]:
            with self.refused("sheet 'S', row 2", cause):
                self.value(cell, NUMBER)
            self.assertTrue(self.read(workbook({"S": [["text", "other"], ["x", cell]]})))

    def test_whole_files_that_are_refused(self):
        rows = [["text"], ["x" * 2000]]
        for content, cause in [
            (workbook({"A": rows, "B": rows}), "'A' and 'B'"),
            (workbook({"A": [["body"], ["x"]]}), "`text`"),
            (workbook({"A": rows}, prologue='<!DOCTYPE a [<!ENTITY b "c">]>'), "document type"),
            (workbook({"A": rows}, settings="<a>" * 40_000 + "</a>" * 40_000), "cannot be read"),
        ]:
            with self.refused("d.xlsx", cause):
                self.read(content)
        for limit, cause in [
            ("office_zip.MAX_UNPACKED_BYTES", "unpacks"),
            ("workbook.MAX_CELLS", "cells"),
        ]:
            with mock.patch(f"src.documents.{limit}", 1), self.refused("d.xlsx", cause):
                self.read(workbook({"A": rows}))

    def test_a_damaged_workbook_is_read_or_refused_and_never_crashes(self):
        rng, refusals = random.Random(17), 0
        rows = [["text", "amount", "due"], ["x", number(1.5, "0"), number(45376, FORMATS[1])]]
        book = workbook({"S": rows})
        with zipfile.ZipFile(io.BytesIO(book)) as package:
            parts = {name: package.read(name) for name in package.namelist()}

        def damaged(data):
            at = rng.randrange(len(data))
            return data[:at] + bytes([rng.choice(b'09eZ-."\xff')]) + data[at + 1 :]

        for count in range(400):
            chosen = rng.choice(list(parts))
            with zipfile.ZipFile(file := io.BytesIO(), "w") as package:
                for name, data in parts.items():
                    package.writestr(name, damaged(data) if name == chosen else data)
            try:
                self.assertTrue(self.read(file.getvalue() if count % 3 else damaged(book)))
            except InputError as error:
                self.assertIn("d.xlsx", str(error))
                refusals += 1
        self.assertIn(refusals, range(100, 390))


class Rosters(FileCase):
    def marked(self, name, content, encoding="utf-8"):
        roster = Roster(self.write(name, content), {"007"}, None, encoding)
        roster.write(copy := self.folder / "marked.csv", ["total"], {"007": [5]})
        return copy.read_bytes()

    def test_a_workbook_comes_back_as_csv(self):
        rows = [["id", "name"], [number(7, "000"), "Lee, Zoë"], [number(8, "000")]]
        self.assertEqual(
            self.marked("r.xlsx", workbook({"Notes": [["Spring"]], "Class": rows})).decode(),
            '\ufeffid,name,extractlab_total\r\n007,"Lee, Zoë",5\r\n008,,\r\n',
        )

    def test_a_csv_comes_back_in_its_own_encoding(self):
        for encoding in ("cp1252", "utf-16"):
            copy = self.marked("r.csv", "id\tname\r\n007\tZoë\r\n".encode(encoding), encoding)
            self.assertEqual(copy.decode(encoding), "id\tname\textractlab_total\r\n007\tZoë\t5\r\n")

    def test_a_split_row_is_refused_but_short_rows_are_not(self):
        for row in ("008,Lee, Ann,", "008,Ann\nLee,B"):
            with self.refused("r.csv, line 3"):
                self.marked("r.csv", f"id,name,group\n007,Zoë,A\n{row}\n009,Bo,A\n")
        self.assertIn(b"007,Li,,5", self.marked("r.csv", "id,name,group\n007,Li\n008,Bo\n"))
