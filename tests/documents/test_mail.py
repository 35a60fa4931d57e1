import base64
import random
import re
import tracemalloc
from email.message import EmailMessage

from src.documents.html_text import html_text
from src.documents.reader import read_documents
from src.plumbing.parsing import CHECK_ORIGINAL
from src.tasks.task import Task
from tests.helpers.task_files import FileCase, closed

TASK = Task("t", closed(total={"type": "number"}), "")
UNREAD = "\n\n[Attachment not read]"
PARAGRAPHS = "".join(f"<p id={n}>a" for n in range(600))


def part(kind, body, *headers):
    return "\n".join([f"Content-Type: {kind}", *headers, "", body])


def multipart(kind, *parts):
    mark = f"b{sum(map(len, parts))}"
    body = "".join(f"--{mark}\n{each}\n" for each in parts)
    return part(f"multipart/{kind}; boundary={mark}", f"{body}--{mark}--")


def plain(text, *headers):
    return part("text/plain", text, *headers)


class Messages(FileCase):
    def mail(self, content, encoding="utf-8"):
        (document,) = read_documents(self.write("m.eml", content), TASK, encoding)
        return document.error or document.text

    def test_a_message_that_was_cut_short_is_refused(self):
        whole = multipart("mixed", plain("Total: 4500"))
        self.assertIn("ends in the middle", self.mail(whole[: whole.index("4500") + 2]))
        self.assertEqual(self.mail(whole[: whole.index("4500") + 5]).strip(), "Total: 4500")

    def test_what_careless_senders_write_is_read_as_a_mail_reader_shows_it(self):
        inner = base64.b64encode(b"Subject: Bill\n\nTotal: 450").decode()
        forward = part("message/rfc822", inner, "Content-Transfer-Encoding: base64")
        latin = b"Content-Type: text/plain; charset=iso-8859-1\n\n"
        for content, wanted in (
            (plain("4=\n50", "Content-Transfer-Encoding: Quoted-Printable "), "450"),
            (plain("4= \t\n50", "Content-Transfer-Encoding: quoted-printable"), "450"),
            (plain("4=\r50\r", "Content-Transfer-Encoding: quoted-printable"), "450"),
            (multipart("mixed", plain("See:"), forward), "Subject: Bill\n\nTotal: 450"),
            (b"Subject: Ren\xe9, 5\n \x80\n" + latin + b"x", "Subject: René, 5 €\n\nx"),
            (latin + b"\x9d5 \x80", "5 €"),
        ):
            self.assertEqual(self.mail(content)[-len(wanted) :], wanted)
        self.assertIn("René", self.mail(b"Subject: Ren\xe9\n\nx", "cp1252"))

    def test_an_e_mail_is_its_headers_and_what_is_shown(self):
        message = EmailMessage()
        message["From"], message["To"] = "Zoë <z@example.org>", "me@example.org"
        message["Subject"], message["Date"] = "Facture n° 7", "Mon, 04 Mar 2024 10:00:00 +0100"
        message.set_content("Open this in a better program.")
        message.add_alternative(
            "<p>Payez 12 € svp</p>", subtype="html", charset="iso-8859-15", cte="quoted-printable"
        )
        message.add_attachment("not this", filename="a.txt")
        self.assertEqual(
            self.mail(message.as_bytes().replace(b"\n", b"\r\n")),
            "From: Zoë <z@example.org>\nSubject: Facture n° 7\n"
            "Date: Mon, 04 Mar 2024 10:00:00 +0100\n\nPayez 12 € svp" + UNREAD,
        )

    def test_which_parts_are_shown(self):
        picture, forward = part("image/gif", "GIF89a"), "Subject: Bill\n" + plain("b")
        attached = "Content-Disposition: attachment"
        for content, wanted in [
            (multipart("mixed", plain("a"), picture, plain("b")), "a\n\nb" + UNREAD),
            (multipart("alternative", plain("a"), part("text/html", "<img src=x>")), "a"),
            (multipart("alternative", plain("a"), part("text/calendar", "BEGIN")), "a"),
            (multipart("related", part("text/html", "a"), plain("b")), "a"),
            (multipart('related; start="<r>"', picture, plain("b", "Content-ID: <r>")), "b"),
            (multipart("signed", plain("a"), part("application/pgp-signature", "x")), "a"),
            (
                multipart("mixed", plain("a"), part("message/rfc822", forward, attached)),
                "a\n\n---------- Attachment: (unnamed) ----------\n"
                "---------- Forwarded message ----------\nSubject: Bill\n\nb",
            ),
            (multipart("related", plain("a"), part("application/zip", "PK")), "a" + UNREAD),
            (multipart("alternative", plain("a"), multipart("mixed", picture)), "a" + UNREAD),
            ("Subject: Scan\n" + part("application/zip", "PK"), "Subject: Scan" + UNREAD),
            (
                multipart("mixed", plain("a"), part("message/rfc822", forward)),
                "a\n\n---------- Forwarded message ----------\nSubject: Bill\n\nb",
            ),
        ]:
            self.assertEqual(self.mail(content), wanted, content)

    def test_a_label_is_read_as_mail_readers_take_it(self):
        for label, written_in, text in [
            ("ISO-8859-1", "cp1252", "“5 €”"),
            ("latin5", "cp1254", "ş 5 €"),
            ("gb2312", "gbk", "朱镕基"),
            ("Shift_JIS", "cp932", "㈱①"),
            ("ks_c_5601-1987", "cp949", "똠"),
            ("x-sjis", "cp932", "請求①"),
            ("x-gbk", "gbk", "朱镕基"),
            ("big5", "cp950", "碁 5 €"),
            ("iso-8859-8-i", "iso8859-8", "חשבונית"),
            ("windows-874", "cp874", "๕ €"),
            ("us-ascii", "utf-8", "5 €"),
        ]:
            content = part(f"text/plain; charset={label}", text).encode(written_in)
            self.assertEqual(self.mail(content), text)
            word = f"=?{label}?B?{base64.b64encode(text.encode(written_in)).decode()}?="
            self.assertEqual(self.mail(f"Subject: {word} 77\n\n"), f"Subject: {text} 77")
        self.assertEqual(self.mail("Subject: =?iso-8859-1?q?5_=80?=\n\n"), "Subject: 5 €")
        page = part("text/html", "<meta charset='koi8-r'>Счёт")
        self.assertEqual(self.mail(page.encode("koi8-r")), "Счёт")

    def test_encoded_words_are_joined_and_one_that_is_not_understood_is_marked(self):
        for raw, wanted in [
            ("a =?utf-8?q?Zo=C3?=\n =?UTF-8*fr?b?qw?= b", "a Zoë b"),
            ("=?utf-8?q?a=0ATotal:_5?= =?x", "a Total: 5 =?x"),
            ("=?none?q?=E9?=", CHECK_ORIGINAL + "a header could not be decoded]"),
        ]:
            self.assertEqual(self.mail(f"Subject: {raw}\n\n"), f"Subject: {wanted}")

    def test_a_long_subject_takes_memory_in_proportion(self):
        tracemalloc.start()
        self.addCleanup(tracemalloc.stop)
        text = self.mail("Subject:" + " =?utf-8?q?a?=\n" * 15_000 + "\nb")
        self.assertEqual(text, f"Subject: {'a' * 15_000}\n\nb")
        self.assertLess(tracemalloc.get_traced_memory()[1], 20 << 20)

    def test_the_named_encoding_is_for_parts_that_declare_none(self):
        self.assertEqual(self.mail(plain("café").encode("cp1252"), "cp1252"), "café")
        self.assertEqual(self.mail(part("text/plain; charset=utf-8", "café"), "cp1252"), "café")
        self.assertEqual(self.mail(plain("cafe"), "utf-16"), "cafe")

    def test_flowed_lines_are_joined_at_their_own_depth(self):
        body = "Acme \nLtd \n> was \n> 500\n>> or \n> not \n-- \nZoë"
        text = self.mail(part("text/plain; format=Flowed", body))
        self.assertEqual(text, "Acme Ltd \n> was 500\n>> or \n> not \n-- \nZoë")
        self.assertEqual(self.mail(part("text/plain; format=flowed; delsp=yes", "12 \n50")), "1250")

    def test_refusals(self):
        for content, cause in [
            (b"Subject: a\n\ncaf\xe9", "--encoding"),
            (part("text/plain; charset=none", "a"), "character set"),
            (part("multipart/mixed; boundary=b", "Total: 5"), "boundary"),
            (multipart("encrypted", plain("a")), "encrypted"),
            (part("text/html", "<div>" * 2000), "nested"),
            (part("text/html", f"<style>{'p{a:b}' * 2000}</style>{PARAGRAPHS}"), "style sheet"),
            (part("text/plain" + "; a=b" * 2000, "a"), "Content-Type is over"),
            ("Just a note", "not an e-mail"),
        ]:
            self.assertRegex(self.mail(content), f"^m.eml: .*{cause}")


class Html(FileCase):
    def check(self, *cases):
        for source, wanted in cases:
            with self.subTest(source):
                self.assertEqual(html_text(source), wanted)

    def test_a_style_element_applies_only_to_the_screens_that_it_names(self):
        page = '<style media="{}">p {{display: none}}</style><p>450</p>.'
        self.check(
            (page.format("only screen and (max-width: 600px)"), "450\n."),
            (page.format("print, Screen and (min-width: 480px)"), "."),
        )

    def test_digits_that_a_browser_keeps_apart_or_hides_are_not_joined(self):
        self.check(
            ("<big>19</big>99", "19^99"),
            ("<option>100</option><option>200", "100\n200"),
            ("<svg><desc>9</desc></svg><iframe>9</iframe>140", "140"),
            ('<div style="max-height:0;overflow-y:hidden">9</div>140', "140"),
            ('<span style="color:rgba(0,0,0,0.0)">9</span>140', "140"),
        )

    def test_lines_and_cells(self):
        self.check(
            ("<title>t</title><p>A &amp;\n<b>B</b><p>1 < 2<!-- <p>x -->", "A & B\n1 < 2"),
            ("a<br>b<br><br><br>c<div><br></div><div>d<br></div>e", "a\nb\n\nc\n\nd\ne"),
            ("<table><tr><td>2</td> <td>100<tr><td>a<td>&nbsp;<td>b</table>c", "2\t100\na\t\tb\nc"),
            ("x<table><tr><td><p>Total</p></td><td><p>5</p></td></tr></table>", "x\nTotal\t5"),
            ("<table><tr><td>To<br>Acme<td>No.<br>7</table>", "To\nAcme\nNo.\n7"),
            ("<table><tr><td>a<td></table>b", "a\nb"),
            ("<pre>a  1\nb  2</pre>", "a  1\nb  2"),
            ("<![if !mso]>a<![endif]><![odd]><a title='>'>b</a>", "ab"),
            ("1&zwnj;2/0&#8203;3 <span>1,2</span><b>50</b>&nbsp;&#128;", "12/03 1,250\xa0€"),
        )

    def test_digits_that_the_eye_keeps_apart_are_not_joined(self):
        self.check(
            ("$19<sup>99</sup>", "$19^99"),
            ("$19.<sup>99</sup> on the 1<sup>st</sup>", "$19.99 on the 1st"),
            ("Total<sup>1</sup> 500", "Total^1 500"),
            ("101<sub>2</sub>", "101_2"),
            ("19<small>99</small>", "19^99"),
            ("<style>.c{vertical-align:top}</style>19<span class=c>99</span>", "19^99"),
            ("<p style='font-size:11pt'>1<span style='font-size:14.5px'>9</span>", "19"),
            ("<div style=display:flex><span>2</span><span>100</span></div>", "2\t100"),
            ("<span style='padding:0 8px'>2</span>100<img src=x>5", "2\t100\t5"),
        )

    def test_struck_and_quoted_text_is_marked(self):
        self.check(
            ("Total: <del>500</del>450 EUR", "Total: ~~500~~ 450 EUR"),
            ("<s>5<b>0</b>0 EUR <br>a</s>.", "~~500 EUR~~\n~~a~~."),
            ("<tr style='text-decoration: line-through'><td>a<td>5<tr><td>b", "~~a~~\t~~5~~\nb"),
            ("a<blockquote>b<br><br>c<blockquote>d</blockquote></blockquote>e",
             "a\n> b\n>\n> c\n> > d\ne"),
        )  # fmt: skip

    def test_hidden_text_is_dropped(self):
        for style in [
            "DISPLAY: none !important; display: block",
            "visibility:hidden",
            "opacity:0.0",
            "font-size:1px",
            "font:0/0 a",
            "max-height:0;overflow:hidden",
            "position:absolute;left:-9999px",
            "color:#FFF",
            "color:rgb(1, 2, 3);background-color:#010203",
        ]:
            self.check((f"<div style='{style}'><b>9</b><div>9</div>9</div>a", "a"))
        self.check(
            ("<p hidden>9<p>a<ul><li hidden>9<li>b</ul>", "a\nb"),
            ("<div hidden><table><tr><td></div>9</table></div>a", "a"),
            ("<style><!-- .x, #y {display:none} --></style><p class='w x'>9<p id=y>9<p>a", "a"),
            ("<p class=x><b>9</b></p><b>a</b><style>p.x b{display:none}</style>", "a"),
            ("<style>p>b{display:none}</style><p><b>9</b><i><b>a</b></i>", "a"),
            ("<style>@media screen and (min-width:600px){p{display:none}}</style>a<p>9", "a"),
        )

    def test_what_only_seems_hidden_is_kept(self):
        for source in [
            "<td style=font-size:0><div style=font-size:14px>a</div>",
            "<div style=visibility:hidden><b style=visibility:visible>a</b>",
            "<td bgcolor=navy><font color=white>a</font>",
            "<td style='background:url(x.png);color:#fff'>a",
            "<style>p:first-child{color:red} a + b, p:hover{display:none}</style><p>a",
            "<style>p::after{content:'';display:none} u ~ .x{display:none}</style><p>a",
            "<style>@media (prefers-color-scheme:dark){p{color:#fff}}</style><p>a",
            "<div style=height:0>a",
            "<div style='opacity:0.9;font:700 12px/0 Arial'>a",
            "<style>@media (max-width:600px){p{display:none}}</style><p>a",
            "<style>@media print{p{display:none}}</style><p>a",
            "<style>#k{display:block}.x{display:none}</style><p id=k class=x>a",
            "<style>p{display:none}</style><p style=display:block>a",
        ]:
            self.check((source, "a"))

    def test_text_that_a_style_which_is_not_understood_may_change_is_kept_and_marked(self):
        for css in [
            "p:first-child{display:none}",
            "i + p{font-size:0}",
            "div > :not(.a, .b) b{color:#fff}",
            "[class^=x]{text-decoration:line-through}",
            "p{display:none} p:nth-child(2){display:block}",
            "p:last-child{color:red} div:first-child{background:red}",
            "@supports (display:grid){p{display:none}}",
            "@media (orientation:landscape){p{visibility:hidden}}",
            "div{color:red; & p{opacity:0}}",
            "p{display:var(--shown)}",
            "p{transform:scale(0)}",
            "p{color:#fefefe}",
            "p{color:snow}",
            "p{color:hsl(0,0%,100%)}",
            "p{color:rgba(0 0 0 / .01)}",
            "p{opacity:.01}",
            "p{margin-left:-9999px}",
            "p{position:absolute;right:500px}",
            "p{text-indent:100%;overflow:clip}",
            "b::before{content:'-'}",
        ]:
            text = html_text(f"<style>{css}</style><div><i></i><p class=xy><b>9")
            self.assertTrue(text.startswith(f"9\n\n{CHECK_ORIGINAL}"), css)

    def test_a_tag_that_shows_only_part_of_its_text_is_marked(self):
        for source in ("<details><summary>5</summary>9", "<select><option>5<option selected>9"):
            self.assertIn(CHECK_ORIGINAL, html_text(source))

    def test_a_colour_is_the_same_however_it_is_written(self):
        for red in ("red", "#F00", "#ff0000ff", "rgb(255 0 0)", "rgba(255, 0, 0, 1)"):
            self.assertEqual(html_text(f"5<p style='color:{red}' bgcolor=FF0000>9"), "5")
            self.assertEqual(html_text(f"5<p style='color:{red}'>9"), "5\n9")

    def test_each_word_of_a_random_page_comes_out_as_it_was_put_in(self):
        rng = random.Random(17)
        wrappers = {
            "<div>{}</div>": "",
            "<b>{}</b>": "",
            "<table><tr><td>{}<td></table>": "",
            "<ul><li>{}</ul>": "",
            "<div class=gone>{}</div>": "hidden",
            "<span style='display:none'>{}</span>": "hidden",
            "<del>{}</del>": "struck",
            "<blockquote>{}</blockquote>": "quoted",
        }

        def page(around, wanted):
            if len(around) > 4 or rng.random() < 0.3:
                word = f"w{rng.randrange(10**6)}"
                if "hidden" not in around:
                    wanted.append((word, "struck" in around, around.count("quoted")))
                return word + rng.choice([" ", "\n", "<br>"])
            form, meaning = rng.choice(list(wrappers.items()))
            return form.format("".join(page([*around, meaning], wanted) for _ in range(2)))

        for _ in range(300):
            wanted = []
            source = "<style>.gone{display:none}</style>" + page([], wanted) + page([], wanted)
            found = [
                (word, number % 2 == 1, line.count(">"))
                for line in html_text(source).split("\n")
                for number, run in enumerate(line.split("~~"))
                for word in re.findall(r"\w+", run)
            ]
            self.assertEqual(found, wanted, source)
