"""Invoice e-mails from one template, rebuilt from the counts that the invoice study reports."""

from datetime import date, timedelta
from random import Random

from ...records import Document

SEED = 2022
COUNT = 150
# Of 150 e-mails.
NO_INVOICE_NUMBER = 53
NO_DUE_DATE = 51
NO_CURRENCY = 40
DOTTED_DUE_DATES = 25

_NAMES = (
    *("Northgate", "Bluefield", "Kestrel", "Vistula", "Orchard", "Halden", "Brightwell"),
    *("Tatra", "Marlow", "Redfern", "Baltica", "Stonebridge", "Lumen", "Corvin", "Ashgrove"),
)
_TRADES = ("Logistics", "Software", "Foods", "Print", "Consulting", "Energy", "Textiles", "Media")
_LEGAL_FORMS = ("Ltd", "GmbH", "Inc.", "LLC", "Sp. z o.o.", "S.A.")
_SYMBOLS = {"EUR": "€", "USD": "$"}
_MONTHS = (
    *("January", "February", "March", "April", "May", "June", "July", "August", "September"),
    *("October", "November", "December"),
)
# The study's second and fourth forms differ only in size: 1 951,01 and 16 128,82.
_AMOUNT_FORMS = ("code-first", "spaced-thousands", "symbol-first", "spaced-ten-thousands")
_TEMPLATE = (
    "Hello,\n"
    "please find attached {reference} for {amount}. {date_sentence}\n"
    "Kind regards,\n"
    "{sender}"
)


def generate(count: int = COUNT, seed: int = SEED) -> list[Document]:
    """`count` e-mails with the study's shares of absent fields. A family is an amount's form."""
    random = Random(seed)

    def some(among: list[int], of_150: int) -> set[int]:
        return set(random.sample(among, round(count * of_150 / COUNT)))

    everyone = list(range(count))
    no_number = some(everyone, NO_INVOICE_NUMBER)
    no_due = some(everyone, NO_DUE_DATE)
    no_currency = some(everyone, NO_CURRENCY)
    dotted = some([n for n in everyone if n not in no_due], DOTTED_DUE_DATES)
    return [
        _email(
            n,
            random,
            numbered=n not in no_number,
            due=n not in no_due,
            named=n not in no_currency,
            dotted=n in dotted,
        )
        for n in everyone
    ]


def _email(
    n: int, random: Random, *, numbered: bool, due: bool, named: bool, dotted: bool
) -> Document:
    sender = " ".join(random.choice(words) for words in (_NAMES, _TRADES, _LEGAL_FORMS))
    serial = random.randint(1, 999)
    number = random.choice((f"INV-2022-{serial:03}", f"FV/{serial}/2022", f"F{serial + 22000}"))
    order = random.randint(1000, 99999)

    form = _AMOUNT_FORMS[n % len(_AMOUNT_FORMS)]
    sizes = {"spaced-thousands": (1_000, 10_000), "spaced-ten-thousands": (10_000, 20_000)}
    low, high = sizes.get(form, (100, 20_000))
    amount = random.randrange(low * 100, high * 100) / 100
    codes = list(_SYMBOLS) if form == "symbol-first" else ["PLN", "EUR", "USD"]
    currency = random.choice(codes) if named else None

    day = date(2022, 1, 1) + timedelta(days=random.randrange(365))
    forms = [day.isoformat(), f"{_MONTHS[day.month - 1]} {day.day}, {day.year}", f"{day:%d.%m.%Y}"]
    printed_day = forms[2] if dotted else random.choice(forms[:2] if due else forms)

    text = _TEMPLATE.format(
        reference=f"invoice {number}" if numbered else f"the invoice for order {order}",
        amount=_printed(amount, currency, form),
        date_sentence=f"{'Payment is due by' if due else 'It was issued on'} {printed_day}.",
        sender=sender,
    )
    expected = {
        "sender": sender,
        "invoice_number": number if numbered else None,
        "amount": amount,
        "currency": currency,
        "due_date": day.isoformat() if due else None,
    }
    return Document(f"invoice-{n:03}", text, expected, form, None in expected.values())


def _printed(amount: float, currency: str | None, form: str) -> str:
    if form == "symbol-first":
        return f"{_SYMBOLS[currency] if currency else ''}{amount:.2f}"
    if form == "code-first":
        return f"{currency or ''} {amount:,.2f}".strip()
    digits = f"{amount:,.2f}".replace(",", " ").replace(".", ",")
    return f"{digits} {currency or ''}".strip()
