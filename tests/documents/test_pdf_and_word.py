import base64
import io
import random
import shutil
import sys
import unittest
import zipfile
from unittest import mock

from src.documents.reader import read_documents
from src.plumbing import system
from src.plumbing.parsing import CHECK_ORIGINAL
from src.tasks.task import Task
from tests.documents.test_mail import multipart, part, plain
from tests.helpers.support import FIXTURES
from tests.helpers.task_files import FileCase, closed

TASK = Task("t", closed(total={"type": "number"}), "")
LINKS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
needs_poppler = unittest.skipUnless(shutil.which("pdftotext"), "Poppler is not installed")


def pdf(*pages):
    """Each page is given as its drawing operators."""
    kids = " ".join(f"{4 + 2 * number} 0 R" for number in range(len(pages)))
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}/MediaBox[0 0 595 842]>>",
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
    ]
    for page in pages:
        resources = "/Resources<</Font<</F 3 0 R>>>>"
        objects.append(f"<</Type/Page/Parent 2 0 R{resources}/Contents {len(objects) + 2} 0 R>>")
        objects.append(f"<</Length {len(page)}>>\nstream\n{page}\nendstream")
    data, index = "%PDF-1.4\n", "0000000000 65535 f \n"
    for number, each in enumerate(objects, start=1):
        index += f"{len(data):010} 00000 n \n"
        data += f"{number} 0 obj\n{each}\nendobj\n"
    count = len(objects) + 1
    trailer = f"trailer<</Size {count}/Root 1 0 R>>\nstartxref\n{len(data)}\n%%EOF\n"
    return f"{data}xref\n0 {count}\n{index}{trailer}".encode()


def printed(text, y=700):
    return f"BT /F 12 Tf 100 {y} Td ({text}) Tj ET "


def scan(side=160, points=300):
    pixels = random.Random(17).randbytes(side * side // 8).hex()
    picture = f"BI /W {side} /H {side} /BPC 1 /CS /G /F /AHx ID {pixels}> EI"
    return f"q {points} 0 0 {points} 100 300 cm {picture} Q "


def docx(body, **parts):
    """`parts` are keyed by their kind, and by their id if a digit follows it."""

    def links(targets):
        each = '<Relationship Id="{0}" Type="{1}/{2}" Target="/word/{0}.xml"/>'
        listed = "".join(each.format(name, LINKS, name.rstrip("0123456789")) for name in targets)
        return f"<Relationships>{listed}</Relationships>"

    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("_rels/.rels", links(["officeDocument"]))
        archive.writestr("word/_rels/officeDocument.xml.rels", links(parts))
        for name, xml in (parts | {"officeDocument": f"<w:body>{body}</w:body>"}).items():
            archive.writestr(f"word/{name}.xml", f'<w:top xmlns:w="w">{xml}</w:top>')
    return file.getvalue()


def run(text, properties=""):
    return f"<w:r><w:rPr>{properties}</w:rPr><w:t>{text}</w:t></w:r>"


def paragraph(*runs):
    return f"<w:p>{''.join(each if '<' in each else run(each) for each in runs)}</w:p>"


def attached(name, data, kind="application/octet-stream"):
    headers = "Content-Transfer-Encoding: base64", f"Content-Disposition: inline; filename={name}"
    return part(kind, base64.encodebytes(data).decode(), *headers)


class OneFile(FileCase):
    def text(self, name, content):
        (document,) = read_documents(self.write(name, content), TASK)
        return f"failed: {document.error}" if document.error else document.text

    def check_the_long_invoice(self, name):
        text = self.text(name, (FIXTURES / "files" / name).read_bytes())
        lines = [" ".join(line.split()) for line in text.splitlines()]
        wanted = [f"Office fitting {n} {n} {n * 112.5:,.2f}" for n in range(1, 70)]
        self.assertEqual([line for line in lines if line.startswith("Office")], wanted)
        self.assertRegex(text, r"Société Générale(?s:.*)69(\t|  +)69(\t|  +)7,762.50")
        self.assertNotIn(CHECK_ORIGINAL, text)


class Pdfs(OneFile):
    @needs_poppler
    def test_files_that_real_programs_wrote(self):
        self.check_the_long_invoice("chromium.pdf")
        self.check_the_long_invoice("libreoffice.pdf")

    @needs_poppler
    def test_letters_that_a_browser_draws_as_shapes_are_not_taken_for_struck(self):
        text = self.text("a.pdf", (FIXTURES / "files" / "chromium-struck.pdf").read_bytes())
        self.assertIn("a word on page 2 is struck out", text)

    @needs_poppler
    def test_pages_follow_one_another_and_a_blank_one_is_no_doubt(self):
        content = pdf(printed("Invoice 7"), "", printed("Total: 450"))
        self.assertEqual(self.text("- é b.PDF", content), "Invoice 7\n\nTotal: 450")

    @needs_poppler
    def test_what_the_page_shows_and_the_text_does_not_is_marked(self):
        letter = "".join(printed("a line of ordinary words", 800 - 14 * n) for n in range(12))
        for page, doubt in [
            (scan(), "picture on page 2 was not read; .*OCR"),
            (scan() + printed("Scanned by Acme", 30), "picture on page 2"),
            (scan(side=40) + printed("Scanned by Acme", 30), "picture on page 2"),
            (scan(side=40, points=100), "picture on page 2"),
            (scan() + letter, "picture on page 2"),
            (printed("500 450") + "100 704 m 120 704 l S", "page 2 is struck"),
            (printed("500450") + "100 704 m 120 704 l S", "page 2 is struck"),
            (printed("500 450") + ".3 w 100 704.4 m 120 704.4 l S", "page 2 is struck"),
            (printed("500 450") + "100 703.7 20 .5 re f", "page 2 is struck"),
            ("1 g " + printed("Pay 900"), "page 2 is struck out or invisible"),
        ]:
            text = self.text("a.pdf", pdf(printed("Total: 450"), page))
            self.assertRegex(text, rf"(?s)^Total: 450.*\[Check the original: .*{doubt}")

    @needs_poppler
    def test_a_qr_code_on_a_page_with_few_words_is_no_doubt(self):
        content = pdf(scan(side=40, points=100) + printed("Total: 450"))
        self.assertEqual(self.text("a.pdf", content), "Total: 450")

    @needs_poppler
    def test_a_scan_and_a_damaged_file_fail(self):
        self.assertRegex(self.text("a.pdf", pdf(scan())), "^failed: a.pdf: .*no text.*OCRmyPDF")
        self.assertRegex(self.text("a.pdf", pdf(printed("a"))[:90]), "^failed: .*cannot read it")

    def test_without_poppler_it_says_what_to_install(self):
        with mock.patch("shutil.which", return_value=None):
            self.assertRegex(self.text("a.pdf", pdf("")), "^failed: .*pdftotext.*poppler-utils")

    def test_a_converter_that_hangs_is_stopped(self):
        def hanging(_, **options):
            return system.child([sys.executable, "-c", "import time; time.sleep(99)"], **options)

        with (
            mock.patch("shutil.which", return_value="pdftotext"),
            mock.patch("src.documents.pdf.child", hanging),
            mock.patch("src.documents.pdf.TIME_LIMIT_S", 0),
        ):
            self.assertRegex(self.text("a.pdf", pdf("")), "^failed: .*pdftotext was stopped")

    @needs_poppler
    def test_each_file_of_a_folder_gets_its_own_text(self):
        for number in range(7):
            self.write(f"{number}.pdf", b"" if number == 3 else pdf(printed(f"No. {number}")))
        with mock.patch("src.documents.folder._BATCH", 3):
            texts = [each.text for each in read_documents(self.folder, TASK)]
        self.assertEqual(texts, ["" if number == 3 else f"No. {number}" for number in range(7)])


class WordFiles(OneFile):
    def word(self, body, **parts):
        return self.text("a.docx", docx(body, **parts))

    def test_a_file_that_a_real_program_wrote(self):
        self.check_the_long_invoice("libreoffice.docx")

    def test_it_is_what_its_reader_sees(self):
        box = f"<w:txbxContent>{paragraph('box')}</w:txbxContent>"
        twice = f"<mc:Choice>{box}</mc:Choice><mc:Fallback>{box}</mc:Fallback>"
        tick = "<w:checkBox><w:default w:val='0'/><w:checked/></w:checkBox>"
        for runs, wanted in [
            (["4", f"<w:del>{run('0')}</w:del>", f"<w:ins>{run('5')}</w:ins>", "0"], "450"),
            ([f"<w:moveFrom>{run('a')}</w:moveFrom>", "b"], "b"),
            ([run("500", "<w:strike/>"), run("450", "<w:strike w:val='0'/>")], "~~500~~ 450"),
            ([run("9", "<w:vanish/>"), "450"], "450"),
            ([run("5", "<w:rPrChange><w:rPr><w:strike/></w:rPr></w:rPrChange>")], "5"),
            (["a ", run("4", "<w:position w:val='2'/>")], "a 4"),
            (["19", run("99", "<w:vertAlign w:val='superscript'/>")], "19^99"),
            (["2", "<w:r><w:tab/></w:r>", "100", "<w:r><w:br/></w:r>", "&lt;b>"], "2\t100\n<b>"),
            (["<w:r><w:instrText>PAGE</w:instrText></w:r>", "1"], "1"),
            (["a", f"<w:r><mc:AlternateContent>{twice}</mc:AlternateContent></w:r>"], "a\nbox"),
            ([f"<w:r><w:ffData>{tick}</w:ffData></w:r>", " Paid"], "☒ Paid"),
        ]:
            self.assertEqual(self.word(paragraph(*runs)), wanted)

    def test_styles_strike_and_hide(self):
        styles = (
            "<w:style w:styleId='Old'><w:rPr><w:dstrike/></w:rPr></w:style>"
            "<w:style w:styleId='Older'><w:basedOn w:val='Old'/></w:style>"
            "<w:style w:styleId='Note'><w:basedOn w:val='Note'/>"
            "<w:rPr><w:vanish/></w:rPr></w:style>"
        )
        body = paragraph("<w:pPr><w:pStyle w:val='Older'/></w:pPr>", "500")
        body += paragraph(run("9", "<w:rStyle w:val='Note'/>"), "450")
        self.assertEqual(self.word(body, styles=styles), "~~500~~\n450")

    def test_tables_keep_their_columns(self):
        def row(*cells):
            return f"<w:tr>{''.join(cells)}</w:tr>"

        a, five, empty = (f"<w:tc>{each}</w:tc>" for each in (*map(paragraph, "a5"), "<w:p/>"))
        wide = f"<w:tc><w:tcPr><w:gridSpan w:val='2'/></w:tcPr>{paragraph('Total')}</w:tc>"
        rows = row(a, empty, five) + row("<w:trPr><w:del/></w:trPr>", a) + row(wide, five)
        self.assertEqual(self.word(f"<w:tbl>{rows}</w:tbl>"), "a\t\t5\nTotal\t\t5")

    def test_a_row_of_values_stays_on_one_line_and_blocks_side_by_side_do_not(self):
        for cells, wanted in [
            (["", "", "Total", "5"], "\t\tTotal\t5"),
            (["Toner|black|", "", "2", "5"], "Toner black\t\t2\t5"),
            (["|Model 12|300 pages", "2", "5"], "Model 12; 300 pages\t2\t5"),
            (["To|Acme", "No.|7"], "To\nAcme\nNo.\n7"),
        ]:
            inner = ("".join(map(paragraph, cell.split("|"))) for cell in cells)
            row = "".join(f"<w:tc>{each}</w:tc>" for each in inner)
            body = f"{paragraph('Bill')}<w:tbl><w:tr>{row}</w:tr></w:tbl>"
            self.assertEqual(self.word(body), f"Bill\n{wanted}")

    def test_headers_notes_and_footers_that_are_in_use(self):
        section = (
            "<w:sectPr><w:headerReference w:type='default' r:id='header1'/>"
            "<w:headerReference w:type='first' r:id='header2'/>"
            "<w:footerReference w:type='default' r:id='footer1'/></w:sectPr>"
        )
        text = self.word(
            paragraph("450", "<w:r><w:footnoteReference w:id='2'/></w:r>") + section * 2,
            header1=f"<w:hdr>{paragraph('Acme')}</w:hdr>",
            header2=f"<w:hdr>{paragraph('Unused')}</w:hdr>",
            footer1=f"<w:ftr>{paragraph('VAT 7')}</w:ftr>",
            footnotes=f"<w:footnote w:id='2'>{paragraph('Net')}</w:footnote>",
        )
        self.assertEqual(text, "Acme\n\n450^1\n^1\nNet\n\nVAT 7")

    def test_what_is_not_read_is_marked(self):
        picture = "<wp:inline><wp:extent cx='5000000' cy='5000000'/><a:blip/></wp:inline>"
        white = run("9", "<w:color w:val='FFFFFF'/>")
        old_picture = "<v:shape style='width:300pt;height:4in'><v:imagedata/></v:shape>"
        blacked_out = run("9", "<w:color w:val='000000'/><w:shd w:fill='000000'/>")
        for more in (picture, old_picture, "<w:object/>", white, blacked_out):
            self.assertIn(CHECK_ORIGINAL, self.word(paragraph("450", more)))
        self.assertEqual(
            self.word(paragraph("<w:pPr><w:shd w:fill='000080'/></w:pPr>", white)), "9"
        )
        self.assertRegex(self.word(paragraph(f"<w:r>{picture}</w:r>")), "^failed: .*Tesseract")

    def test_a_damaged_file_is_read_or_fails_and_never_crashes(self):
        rng, failures = random.Random(17), 0
        body = "<w:tc><w:tcPr><w:gridSpan w:val='2'/></w:tcPr>" + paragraph("a") + "</w:tc>"
        for count in range(200):
            data = bytearray(docx(body) if count % 2 else body.encode())
            data[rng.randrange(len(data))] = rng.choice(b"09x<'\0")
            content = bytes(data) if count % 2 else docx(data.decode())
            failures += self.text("a.docx", content).startswith("failed: a.docx")
        self.assertIn(failures, range(50, 200))


class Attachments(OneFile):
    def test_a_word_file_follows_the_body(self):
        mail = multipart("mixed", plain("See"), attached("b.DOCX", docx(paragraph("Total: 5"))))
        wanted = "See\n\n---------- Attachment: b.DOCX ----------\nTotal: 5"
        self.assertEqual(self.text("m.eml", mail), wanted)

    @needs_poppler
    def test_a_pdf_may_be_the_whole_message(self):
        mail = "Subject: Bill\n" + attached("b", pdf(printed("Total: 5")), "application/pdf")
        wanted = "Subject: Bill\n\n---------- Attachment: b ----------\nTotal: 5"
        self.assertEqual(self.text("m.eml", mail), wanted)

    def test_a_message_forwarded_as_an_attachment_gives_its_own_files(self):
        def forwarded(*files):
            inner = "Subject: Bill\n" + multipart("mixed", plain("Dear Ann"), *files)
            outer = part("message/rfc822", inner, "Content-Disposition: attachment; filename=b.eml")
            return self.text("m.eml", multipart("mixed", plain("Please pay"), outer))

        bill = attached("b.docx", docx(paragraph("Total: 5")))
        self.assertRegex(forwarded(bill), r"(?s)^Please pay.*b\.eml.*Dear Ann.*b\.docx.*Total: 5$")
        self.assertRegex(forwarded(attached("b.zip", b"PK")), r"\[Attachment not read\]$")

    def test_a_damaged_message_in_an_attachment_leaves_the_rest_readable(self):
        cut = part(
            "message/rfc822",
            "U3ViamVjdDogQmlsbAoKY",
            "Content-Disposition: attachment; filename=b.eml",
            "Content-Transfer-Encoding: base64",
        )
        text = self.text("m.eml", multipart("mixed", plain("Total: 5"), cut))
        self.assertIn(f"Total: 5\n\n{CHECK_ORIGINAL}its attachment b.eml was not read", text)
        self.assertRegex(self.text("m.eml", multipart("mixed", cut)), "^failed: .*b.eml.*damaged")

    def test_one_that_cannot_be_read_is_marked_or_fails_a_message_with_no_other_text(self):
        broken = attached("b.docx", b"PK")
        text = self.text("m.eml", multipart("mixed", plain("Total: 5"), broken))
        self.assertIn(f"Total: 5\n\n{CHECK_ORIGINAL}its attachment b.docx was not read", text)
        self.assertRegex(self.text("m.eml", multipart("mixed", broken)), "^failed: .*b.docx")
