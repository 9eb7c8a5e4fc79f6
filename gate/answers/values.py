"""Reads the values in a text, so that "$1,200" and "USD 1200" compare as equal, and "1.5" and "15" do not.

Every comparison of values goes through here: the keyless judge's, `exact_match` and `token_f1`.
"""

import re
from collections.abc import Callable
from decimal import Decimal
from functools import cache, lru_cache
from typing import Literal, NamedTuple

Kind = Literal["number", "money", "time", "date", "version"]
_Found = tuple[Kind, list[str]] | None

MONTHS = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)
SCALES = {"hundred": 10**2, "thousand": 10**3, "million": 10**6, "billion": 10**9, "trillion": 10**12}

_SCALE_WORDS = SCALES | {
    word: 10**power
    for power, words in {
        5: "lakh lakhs",
        6: "mn mln mio millionen millions millón millones milhão milhões milioni miljoen",
        7: "crore crores",
        9: "bn bln mrd milliarde milliarden milliard milliards miliardi miljard",
        12: "tn trn",
    }.items()
    for word in words.split()
}
_SCALE_LETTERS = {"k": 10**3, "m": 10**6, "mm": 10**6, "b": 10**9, "t": 10**12}
_SCALE_LETTERS |= {"万": 10**4, "萬": 10**4, "亿": 10**8, "億": 10**8}
_DOLLARS = "USD CAD AUD NZD SGD HKD MXN"
_CODES = f"{_DOLLARS} EUR GBP JPY CNY INR CHF SEK NOK DKK PLN CZK BRL KRW RUB TRY ZAR ILS AED"
_CODES += " THB PHP IDR MYR VND TWD PKR BDT HUF RON UAH ISK SAR QAR EGP NGN KES ARS CLP COP"
# Each way to name a currency, and the currencies that it can mean, the likeliest first.
_SIGNS = {
    **{code: code for code in _CODES.split()},
    **{"$": _DOLLARS, "US$": "USD", "C$": "CAD", "CA$": "CAD", "A$": "AUD", "AU$": "AUD", "NZ$": "NZD", "S$": "SGD"},
    **{"HK$": "HKD", "R$": "BRL", "€": "EUR", "£": "GBP", "¥": "JPY CNY", "₹": "INR", "Rs": "INR", "Rs.": "INR"},
    **{"₩": "KRW", "₽": "RUB", "₺": "TRY", "₪": "ILS", "RMB": "CNY", "kr": "SEK NOK DKK", "zł": "PLN"},
    **{"฿": "THB", "₱": "PHP", "₫": "VND", "₦": "NGN", "₴": "UAH", "Kč": "CZK", "円": "JPY", "元": "CNY"},
}
CURRENCY_WORDS = {
    **{"dollar": _DOLLARS, "us dollar": "USD", "canadian dollar": "CAD", "australian dollar": "AUD", "euro": "EUR"},
    **{"pound": "GBP", "british pound": "GBP", "yen": "JPY", "yuan": "CNY", "rupee": "INR", "franc": "CHF"},
    **{"swiss franc": "CHF", "peso": "MXN", "kroner": "NOK DKK", "kronor": "SEK", "ruble": "RUB", "rouble": "RUB"},
    **{"zloty": "PLN", "baht": "THB", "rand": "ZAR", "shekel": "ILS", "dirham": "AED", "lira": "TRY", "reais": "BRL"},
    **{"krona": "SEK ISK", "krone": "NOK DKK", "koruna": "CZK", "forint": "HUF", "ringgit": "MYR", "naira": "NGN"},
    **{"rupiah": "IDR", "riyal": "SAR QAR", "korean won": "KRW", "hryvnia": "UAH"},
}
_LONGEST = 20  # digits; a longer run is a serial number
_BEFORE, _AFTER = 20, 40  # the most characters that a value has before its first digit, and after its last
_FIGURE = r"(?:\d|[Nn](?i:oon)|[Mm](?i:idday|idnight))"
_FIGURES = re.compile(rf"{_FIGURE}(?:.{{0,{_BEFORE + _AFTER}}}{_FIGURE})*", re.S)
_MEASURE = re.compile(r"\s*(?:%|per ?cent|[kcm]?[gml]\b)")
_VERSION_WORD = r"\b(?:versions?|ver|releases?|firmware|builds?|patch|sdk|sections?|clauses?|chapters?)\b"


class Value(NamedTuple):
    """A value and its place in the text."""

    start: int
    end: int
    kind: Kind
    readings: tuple[str, ...]
    """What it can mean, the likeliest first: "-1.5", "1200 USD", "17:00", "2021-03-14", "-03-14" or "3.10"."""
    step: Decimal = Decimal(0)
    """What its last digit counts: 0.01 for "7.50", and 100,000 for "1.2 million". It is 0 for an exact value."""
    scale: int = 1
    """What its scale word multiplies by."""

    @property
    def key(self) -> str:
        return self.readings[0]


@lru_cache(maxsize=4096)
def read_values(text: str) -> tuple[Value, ...]:
    """Returns the values that a text writes in digits, in order. They do not overlap."""
    if not (stretches := [(found.start() - _BEFORE, found.end() + _AFTER) for found in _FIGURES.finditer(text)]):
        return ()
    values: list[Value] = []
    unread = list(text)
    for pattern, read in _readers():
        rest = "".join(unread) if values else text
        for match in (match for start, end in stretches for match in pattern.finditer(rest, start, end)):
            if found := read(match):
                precision = _precision(match) if read is _amount else ()
                values.append(Value(*match.span(), found[0], tuple(dict.fromkeys(found[1])), *precision))
                unread[match.start() : match.end()] = "\0" * len(match[0])  # so that no later reader takes a part
    return tuple(sorted(values))


def same_value(one: Value, other: Value) -> bool:
    """Tells whether two values can mean the same. A version is the same only as written: 3.10 is not 3.1."""
    if "version" in (one.kind, other.kind):
        return one.key == other.key or any(
            version.kind == "version" and version.key.endswith("0") and version.key in number.readings
            for version, number in ((one, other), (other, one))
        )
    return one.kind == other.kind and not set(one.readings).isdisjoint(other.readings)


def speaks_of_versions(text: str) -> bool:
    return bool(re.search(_VERSION_WORD, text, re.I))


def _date(match: re.Match[str]) -> _Found:
    """Reads a date. Where the day and the month could be either way round, both readings count."""
    day, month, year = match["day"], match["month"], match["year"] or ""
    if len(year) == 2:
        year = f"{19 if int(year) >= 70 else 20}{year}"
    if month.isdecimal():
        orders = [(int(month), int(day))]
        if match.start("year") > match.start("day"):
            orders.insert(0 if "." in match[0] else 1, (int(day), int(month)))
    else:
        orders = [([name[:3] for name in MONTHS].index(month[:3].casefold()) + 1, int(day))]
    readings = [f"{year}-{month:02}-{day:02}" for month, day in orders if 1 <= month <= 12 and 1 <= day <= 31]
    return ("date", readings) if readings else None


def _time(match: re.Match[str]) -> _Found:
    """Reads a time of day. "5:30" can be in either half of the day, and "05:30" only in the first."""
    parts = match.groupdict()
    hour, half = int(parts["hour"]), (parts.get("half") or "").casefold()
    if hour > 24:
        return None
    if half and "clock" not in half and hour <= 12:
        hours = [hour % 12 + (0 if half == "a" or "morning" in half else 12)]
    else:
        hours = [hour % 24, *([(hour + 12) % 24] if 1 <= hour <= 12 and parts["hour"][0] != "0" else [])]
    seconds = f":{parts['second']}" if int(parts.get("second") or 0) else ""
    return "time", [f"{hour:02}:{parts['minute'] or '00'}{seconds}" for hour in hours]


def _named_time(match: re.Match[str]) -> _Found:
    return "time", ["00:00" if "night" in match[0].casefold() else "12:00"]


def _version(match: re.Match[str]) -> _Found:
    stage = re.sub(r"\W", "", match["stage"] or "").casefold()
    return "version", [re.sub(r"(?:\.0)+$", "", match["version"]) + stage]


def _coins(match: re.Match[str]) -> _Found:
    amount = canonical(Decimal(match["digits"]) / 100)
    return "money", [f"{amount} {code}" for code in ("GBP" if match["pence"] else f"{_DOLLARS} EUR").split()]


def _fraction(match: re.Match[str]) -> _Found:
    """Reads a fraction of the kind that recipes and tools have. Any other pair, such as 24/7, is two numbers."""
    part = Decimal(match["above"]) / Decimal(match["below"])
    return ("number", [canonical(int(match["whole"] or 0) + round(part, 4))]) if part < 1 else None


def _amount(match: re.Match[str]) -> _Found:
    """Reads a number, with its sign, its scale and its currency."""
    digits = match["digits"]
    if len(digits) > _LONGEST:
        return "number", [digits]
    factor = _scale(match) * (-1 if match["minus"] or match["inner"] else 1)
    amounts = [canonical(number * factor) for number in _numbers(digits)]
    named = (
        _SIGNS.get(match["after"]),
        CURRENCY_WORDS.get((match["word"] or "").casefold()),
        _SIGNS.get(match["sign"]),
    )
    if currencies := min(filter(None, named), key=len, default=None):
        return "money", [f"{amount} {currency}" for amount in amounts for currency in currencies.split()]
    if factor == 1 and re.fullmatch(r"[1-9]\d*\.\d*[1-9]0", digits):
        if _follows_a_product(match):
            return "version", [digits]
        amounts.insert(0 if _is_likelier_a_version(match) else 1, digits)
    return "number", amounts


def _scale(match: re.Match[str]) -> int:
    word = (match["scale"] or match["short"] or "").strip().casefold()
    return _SCALE_WORDS.get(word) or _SCALE_LETTERS.get(word, 1)


def _precision(match: re.Match[str]) -> tuple[Decimal, int]:
    """Returns an amount's step and scale."""
    exponent = int(_numbers(match["digits"])[0].as_tuple().exponent)
    return Decimal(_scale(match)).scaleb(exponent), _scale(match)


def _numbers(digits: str) -> list[Decimal]:
    """Reads digits in the English and the continental way of grouping them, as far as each can be meant."""
    digits = re.sub(r"[^\d.,]", "", digits)
    if re.fullmatch(r"\d+(?:\.\d{3})*,\d{1,2}|\d+(?:\.\d{3})+,\d+|0,\d+|\d+(?:\.\d{3}){2,}", digits):
        return [Decimal(digits.replace(".", "").replace(",", "."))]
    grouped = [Decimal(digits.replace(".", ""))] if re.fullmatch(r"[1-9]\d{0,2}\.\d{3}", digits) else []
    return [Decimal(digits.replace(",", "")), *grouped]


def _follows_a_product(match: re.Match[str]) -> bool:
    """Tells whether a name stands before the number, as in "needs Python 3.10". A text's first word may be none."""
    lead = r"(?:^|[a-z,] )" if _is_likelier_a_version(match) else r"[a-z,] "
    return bool(re.search(rf"{lead}[a-z]?[A-Z][\w.+#]* $", match.string[max(match.start() - 40, 0) : match.start()]))


def _is_likelier_a_version(match: re.Match[str]) -> bool:
    """Tells a bare "3.10" from "2.50" and "3.10%": few products get past their twentieth minor version."""
    return match["digits"].endswith((".10", ".20")) and not _MEASURE.match(match.string, match.end())


def canonical(number: Decimal) -> str:
    return f"{number.normalize() + 0:f}"


def _any_of(names: dict[str, str] | dict[str, int]) -> str:
    return "|".join(map(re.escape, sorted(names, key=len, reverse=True)))


@cache
def _readers() -> list[tuple[re.Pattern[str], Callable[[re.Match[str]], _Found]]]:
    """Returns each pattern with its reader, the more specific first. They are compiled on first use."""
    start, end = r"(?<![\d.,:/])", r"(?![\d]|[.,:/]\d)"
    month = rf"(?P<month>(?ai:{'|'.join(f'{name[:3]}(?:{name[3:]})?' for name in MONTHS if name != 'may')}|sept)|May)\b"
    day, year = r"(?P<day>\d\d?)(?:st|nd|rd|th)?", rf"(?:\.?,? (?P<year>\d{{4}}){end})?"
    half = r"""(?:\s?(?P<half>(?:[ap](?=m\b|\.\s?m\b))|o['’]clock
        |(?<=\ )(?:in\ the\ |at\ )(?:morning|afternoon|evening|night))
        (?:m\b|\.\s?m\b)?)"""
    digits = r"""\d{1,3}(?:,\d\d)*(?:,\d{3})+(?!\d)(?:\.\d+)? | \d{1,3}(?:\.\d{3})+,\d+ | \d{1,3}(?:\.\d{3}){2,}(?!\d)
        | (?<!\d\ )[1-9]\d{0,2}(?:[ \u00a0\u2009\u202f'’]\d{3})+(?!\d|\ \d)(?:[.,]\d\d?(?!\d))?
        | (?<!\d,)\d{1,3},\d\d?(?!\d|,\d) | \d+(?:\.\d+)? | (?<![^\s($€£−-])\.\d+"""
    amount = rf"""(?P<minus>(?<![^\s(\[|:=~*`"'])(?<!\d\ )(?:[-−]|(?<=\s)–|(?i:minus|negative)\ ))?
        (?:(?<![A-Za-z])(?P<sign>{_any_of(_SIGNS)})\s?(?P<inner>[-−])?)?
        (?P<digits>{digits})
        (?:[\s-]?(?![MT]N)(?P<scale>(?ai:{_any_of(_SCALE_WORDS)}))\b(?:(?<=Mio|Mrd)\.)?
        | (?P<short>(?(sign)(?:(?ai:mm|[kmbt])\b|\ (?:MM|[KMBT])(?=[.,;)]|$|\ (?:in|of|for|to|and|per|an?)\b))
        | [kKMB]\b)|[万萬亿億](?!\d)))?
        (?:\s?(?P<after>{_any_of(_SIGNS)})(?![A-Za-z]|\d|(?<![A-Z])\ \d)
        | \s(?P<word>(?ai:{_any_of(CURRENCY_WORDS)}))s?\b)?"""
    stage = r"(?P<stage>-?(?:rc|alpha|beta|dev|pre)(?:\.?\d+)?\b)?"
    patterns = [
        (rf"{start}(?P<year>\d{{4}})(?P<mark>[-/.])(?P<month>\d\d?)(?P=mark)(?P<day>\d\d?){end}", _date),
        (rf"{start}(?P<month>\d\d?)(?P<mark>[-/.])(?P<day>\d\d?)(?P=mark)(?P<year>\d{{4}}|(?<=/)\d\d){end}", _date),
        (rf"\b{start}{day}(?:\.? | of |-){month}(?! \d\d?\b){year}", _date),
        (rf"\b{month}\.? (?:the )?{day}\b{end}{year}", _date),
        (rf"(?xi){start}(?P<hour>\d\d?)(?:[:.](?P<minute>[0-5]\d)(?::(?P<second>[0-5]\d))?)?{half}", _time),
        (r"(?i)\b(?:12(?::00)? )?(?:noon|midday|midnight)\b", _named_time),
        (rf"{start}(?P<hour>\d\d?)(?:[:.](?P<minute>[0-5]\d))? Uhr\b", _time),
        (rf"{start}(?P<hour>\d\d?)[:h](?P<minute>[0-5]\d)(?::(?P<second>[0-5]\d))?{end}", _time),
        (rf"{start}(?:\bv)?(?!\d{{1,3}}(?:\.\d{{3}})+{end})(?P<version>\d+(?:\.\d+){{2,}}){end}{stage}", _version),
        (
            rf"(?i)(?:\bv|(?<=version )|(?<=release )|(?<=firmware )|(?<=section ))(?P<version>\d+(?:\.\d+)+){stage}",
            _version,
        ),
        (rf"{start}(?<![$€£])(?P<digits>\d\d?(?:\.\d+)?)(?:\s?¢|[ -]cents?\b|(?P<pence>p| pence)\b)", _coins),
        (rf"{start}(?:(?P<whole>\d\d?) )?(?P<above>[1-7])[/⁄](?P<below>[2348]){end}", _fraction),
        (f"(?x){amount}", _amount),
    ]
    return [(re.compile(pattern), read) for pattern, read in patterns]
