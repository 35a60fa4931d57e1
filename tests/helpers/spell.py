"""Writes numbers in words, with no use of the product's tables, to test reading them back."""

EN = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
    fifteen sixteen seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty
    ninety"""
FR = """zéro un deux trois quatre cinq six sept huit neuf dix onze douze treize quatorze quinze
    seize dix-sept dix-huit dix-neuf vingt trente quarante cinquante soixante"""
DE = """null ein zwei drei vier fünf sechs sieben acht neun zehn elf zwölf dreizehn vierzehn
    fünfzehn sechzehn siebzehn achtzehn neunzehn zwanzig dreißig vierzig fünfzig sechzig siebzig
    achtzig neunzig"""
PL = """zero jeden dwa trzy cztery pięć sześć siedem osiem dziewięć dziesięć jedenaście dwanaście
    trzynaście czternaście piętnaście szesnaście siedemnaście osiemnaście dziewiętnaście
    dwadzieścia trzydzieści czterdzieści pięćdziesiąt sześćdziesiąt siedemdziesiąt osiemdziesiąt
    dziewięćdziesiąt"""
PL_HUNDREDS = "sto dwieście trzysta czterysta pięćset sześćset siedemset osiemset dziewięćset"


def word(words, number):
    return words.split()[number if number < 20 else 18 + number // 10]


def english(number):
    for size, name in ((10**6, "million"), (1000, "thousand"), (100, "hundred")):
        if number >= size:
            count, rest = divmod(number, size)
            tail = f" {'and ' * (rest < 100)}{english(rest)}" if rest else ""
            return f"{english(count)} {name}{tail}"
    if number > 20 and number % 10:
        return f"{word(EN, number)}-{word(EN, number % 10)}"
    return word(EN, number)


def french(number):
    for size, name in ((10**6, "million"), (1000, "mille"), (100, "cent")):
        if number >= size:
            count, rest = divmod(number, size)
            head = f"{french(count)} " if count > 1 or name == "million" else ""
            plural = count > 1 and (name == "million" or (name == "cent" and not rest))
            return head + name + "s" * plural + (f" {french(rest)}" if rest else "")
    if number >= 80:
        return f"quatre-vingt-{french(number - 80)}" if number > 80 else "quatre-vingts"
    tens = min(number // 10 * 10, 60)
    if number < 20 or number == tens:
        return word(FR, number)
    rest = number - tens
    return word(FR, tens) + (" et " if rest in (1, 11) else "-") + french(rest)


def german(number):
    if number >= 10**6:
        count, rest = divmod(number, 10**6)
        head = "eine Million" if count == 1 else f"{german(count)} Millionen"
        return head + (f" {german(rest)}" if rest else "")
    for size, name in ((1000, "tausend"), (100, "hundert")):
        if number >= size:
            count, rest = divmod(number, size)
            return german(count) + name + (german(rest) if rest else "")
    if number > 20 and number % 10:
        return f"{word(DE, number % 10)}und{word(DE, number)}"
    return word(DE, number)


def polish(number):
    for size, names in ((10**6, "milion miliony milionów"), (1000, "tysiąc tysiące tysięcy")):
        if number >= size:
            count, rest = divmod(number, size)
            one, few, many = names.split()
            name = few if count % 10 in (2, 3, 4) and count % 100 // 10 != 1 else many
            head = one if count == 1 else f"{polish(count)} {name}"
            return head + (f" {polish(rest)}" if rest else "")
    if number >= 100:
        rest = number % 100
        return PL_HUNDREDS.split()[number // 100 - 1] + (f" {polish(rest)}" if rest else "")
    if number > 20 and number % 10:
        return f"{word(PL, number)} {word(PL, number % 10)}"
    return word(PL, number)
