"""Compares numbers, dates and measures, which an entailment model reads badly: 90 minutes are 1.5 hours."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from decimal import Decimal

from gate.answers.values import SCALES, Value, canonical, read_values, same_value, speaks_of_versions

# A unit is its size, its name and its other spellings. One with a capital, or of one letter, must be written just so.
# Within a line the conversion is exact: a month is no number of days.
UNITS = {
    "time": "0.001 millisecond ms msec; 1 second sec s; 60 minute min; 3600 hour hr h; 86400 day; 604800 week wk",
    "calendar": "1 month mo; 12 year yr; 120 decade",
    "length": "0.001 millimetre millimeter mm; 0.01 centimetre centimeter cm; 1 metre meter m;"
    "1000 kilometre kilometer km",
    "imperial length": "1 inch inches; 12 foot feet ft; 36 yard yd; 63360 mile mi",
    "mass": "0.000001 microgram mcg μg ug; 0.001 milligram mg; 1 gram g;"
    "1000 kilogram kilogramme kilo kg; 1000000 tonne ton",
    "imperial mass": "1 ounce oz; 16 pound lb",
    "volume": "1 millilitre milliliter ml; 10 centilitre cl; 1000 litre liter l L",
    "imperial volume": "1 teaspoon tsp; 3 tablespoon tbsp; 48 cup; 96 pint; 192 quart; 768 gallon gal",
    "data": "1 byte; 1e3 kilobyte kb; 1e6 megabyte mb; 1e9 gigabyte gb; 1e12 terabyte tb",
    "binary data": "1 kibibyte kib; 1024 mebibyte mib; 1048576 gibibyte gib",
    "data rate": "1 kbps; 1e3 mbps; 1e6 gbps",
    "power": "0.001 milliwatt mW; 1 watt W; 1e3 kilowatt kw; 1e6 megawatt MW; 1e9 gigawatt gw",
    "energy": "1 wh; 1e3 kwh; 1e6 mwh",
    "voltage": "0.001 millivolt mV; 1 volt V; 1000 kilovolt kv",
    "current": "0.001 milliamp mA; 1 ampere amp A",
    "frequency": "1 hertz hz; 1e3 kilohertz khz; 1e6 megahertz mhz; 1e9 gigahertz ghz",
    "pressure": "1 pascal Pa; 1e3 kpa; 1e5 bar",
    "psi": "1 psi",
    "metric speed": "1 kph kmh",
    "imperial speed": "1 mph",
    "share": "0.0001 bp; 0.01 percent pct",
    "celsius": "1 celsius centigrade C",
    "fahrenheit": "1 fahrenheit F",
}
# The metric line of another one, with the factor and the offset that lead there. Writers round these conversions.
_METRIC = {
    "imperial length": ("length", "0.0254", 0),
    "imperial mass": ("mass", "28.3495", 0),
    "imperial volume": ("volume", "4.92892", 0),
    "imperial speed": ("metric speed", "1.60934", 0),
    "psi": ("pressure", "6894.76", 0),
    "fahrenheit": ("celsius", "0.555556", -32),
}
_SPELLINGS = {
    spelling: (spellings[0], dimension, Decimal(size))
    for dimension, line in UNITS.items()
    for size, *spellings in map(str.split, line.split(";"))
    for spelling in spellings
}
_SMALL = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
    seventeen eighteen nineteen"""
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_RANKS = """first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth fourteenth
    fifteenth sixteenth seventeenth eighteenth nineteenth twentieth"""
_NUMBERS = {word: n for n, word in enumerate(_SMALL.split())} | {w: 10 * n for n, w in enumerate(_TENS.split(), 2)}
_ORDINALS = {word: n for n, word in enumerate(_RANKS.split(), 1)}

_SCALE = "|".join(SCALES)
_UNDER_100 = (
    rf"(?:(?:{'|'.join(_TENS.split())})(?:[ -](?:{'|'.join(_SMALL.split()[1:10])}))?|{'|'.join(_SMALL.split())})"
)
_IN_WORDS = re.compile(
    rf"(?ai)\b(?:{_UNDER_100}|a(?= (?:{_SCALE})))\b(?: (?:{_SCALE})\b(?:(?: and)? {_UNDER_100}\b)?)*"
)
_ORDINAL = re.compile(rf"(?ai)(?:\b([2-9]0)-(?!second)|(?<!\d[ -])(?<!per )\b)({'|'.join(_ORDINALS)})\b")
_SHORT_FORMS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"\b(1\d|20)(\d\d)-(\d\d)\b(?!-)", r"\1\2 to \1\3"),
        (r"\b(?:[Aa]n?|1) (\w+) and a half\b", r"1.5 \1"),
        (r"\b(\d+) and a half\b", r"\1.5"),
        (r"\b[Hh]alf(?: (?:an?|1(?= \w+illion)) |[ -](?=(?:hour|day|year)\b))", "0.5 "),
        (r"(?<![\d.,])(\d\d?(?:\.\d+)?)-([$€£]?\d[\d.]* (\w+illion))", r"\1 \3 to \2"),
        (r"\btwice\b", "2 times"),
        (r"(?:°|\bdegrees?) ?(C|F|[Cc]elsius|[Ff]ahrenheit)\b", r" \1"),
        (r"%|\bper cent\b|\bpercentage points?\b", " percent "),
        (r"\bbasis points?\b", "bp"),
        (r"\b(\d+) point (\d)\b", r"\1.\2"),
        (r"(?<![a-z])(?:km/h|kilomet(?:re|er)s (?:per|an) hour)\b", "kph"),
        (r"\bmiles (?:per|an) hour\b", "mph"),
        (r"\b24[/x]7\b", "24 hours"),
        (r"(?<=\d)/(?:mo|month)\b", " per month"),
    )
]
_POWER = re.compile(r"(?<![\w.-])(\d(?:\.\d+)?)(?:e| ?[x×*] ?10(?:\^|(?=[⁻⁰¹²³⁴-⁹])))([-+⁻]?[\d⁰¹²³⁴-⁹]{1,2})\b")
_RAISED = str.maketrans("⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "-0123456789")
_FALL = re.compile(r"(?i)(?:\b(?:fell|fall|drop|decreas|declin|loss|lost|down|shr[aiu]nk)\w*(?: \w+){0,2} |\()$")
_OPENS_AN_ASIDE = re.compile(r"\b(?!(?:is|are|was|were|of|to|at|by) )[a-z]+ \($")
_CLOSES_A_CELL = re.compile(r"(?: percent )?\)(?!\.$)")
_UNIT = re.compile(r"[ -]?([^\W\d_]+)\b")
_PER = re.compile(r"(?: ?/ ?| per | for (?:each|every) )([^\W\d_]+)")
_HEDGE = re.compile(
    r"(?i)(?:~|\b(?:about|around|approx\w*\.?|roughly|nearly|almost|over|under|than|some|estimated)) ?$"
)
_BOUND = re.compile(
    r"(?i)\b(?:(?P<upper>up to|at most|no more than|maximum of)"
    r"|(?P<lower>at least|no (?:less|fewer) than|minimum of)) $"
)
_NAME = re.compile(r"\S [A-Z][\w.+#]* $")
_FAR = Decimal("0.05")  # of a number; "2" is not 2.4 rounded
_NEAR = Decimal("0.02")  # of a converted measure, which writers make a round number
_OVEN = 120  # degrees; under that, as with a fever, each one matters
_TELLING_DIGITS = 3  # so many significant digits do not agree by chance


@dataclass(frozen=True)
class Quantity:
    """A value with its unit, and its place in the text that `in_digits` returns."""

    value: Value
    end: int
    text: str
    amounts: tuple[Decimal, ...] = ()
    """What a number can mean, in the unit that it is written in. A date, a time and a version have none."""
    sizes: dict[str, Decimal] = field(default_factory=dict, hash=False)
    """The size of its unit in each dimension or currency that it can belong to."""
    unit: str = ""
    is_hedged: bool = False
    """It follows a word such as "about"."""
    bound: str | None = None
    """It is an "upper" or a "lower" limit, as after "up to" or "at least"."""
    per: str = ""
    """The measure that its unit is divided by, as in "5 mg/kg". A span of time is none, since answers leave it out."""

    @property
    def is_year(self) -> bool:
        return bool(re.fullmatch(r"1\d{3}|20\d\d", self.text))

    @property
    def digits(self) -> int:
        """The number of its significant digits."""
        return len(self.amounts[0].normalize().as_tuple().digits)

    def is_like(self, other: "Quantity") -> bool:
        """Tells whether both measure the same kind of thing, so that one could stand in the other's place."""
        if self.sizes and other.sizes:
            return self.value.kind == other.value.kind == "money" or not self.sizes.keys().isdisjoint(other.sizes)
        return (self.value.kind, self.is_year, self.unit) == (other.value.kind, other.is_year, other.unit)


def in_digits(text: str) -> str:
    """Writes English number words as digits, and each unit that has signs or several words as one word."""
    text = _IN_WORDS.sub(_as_digits, text)
    text = _ORDINAL.sub(lambda word: f"{int(word[1] or 0) + _ORDINALS[word[2].lower()]}th", text)
    text = re.sub(r"\b(?:(\d\d?)|(?<!alf )[Aa]) dozen\b", lambda count: str(12 * int(count[1] or 1)), text)
    text = without_powers(text)
    for pattern, replacement in _SHORT_FORMS:
        text = pattern.sub(replacement, text)
    return " ".join(text.split())


def without_powers(text: str) -> str:
    return _POWER.sub(lambda found: canonical(Decimal(found[1]).scaleb(int(found[2].translate(_RAISED)))), text)


def _as_digits(found: re.Match[str]) -> str:
    words = re.findall(r"\w+", found[0].lower())
    value = 0
    for word in words:
        if word in SCALES:
            value += (value % SCALES[word] or value) * (SCALES[word] - 1)
        else:
            value += 1 if word == "a" else _NUMBERS.get(word, 0)
    last = SCALES.get(words[-1], 1)
    digits = f"{value // last} {words[-1]}" if last > 1000 else str(value)  # "2 million" keeps its precision
    after = found.string[found.end() : found.end() + 2]
    return f"{digits} of" if re.match(r" \d", after) else digits  # "two 500 mg" is not 2 500


def read_quantities(text: str) -> list[Quantity]:
    """Reads the result of `in_digits`. "1 hour 30 minutes" is one quantity."""
    found: list[Quantity] = []
    for value in read_values(text):
        quantity = _with_unit(value, text)
        if found and (joined := _joined(found[-1], quantity, text)):
            found[-1] = joined
            continue
        if found and _opens_a_range(found[-1], quantity, text):
            found[-1] = replace(found[-1], sizes=quantity.sizes, unit=quantity.unit)
        found.append(quantity)
    return found


def _with_unit(value: Value, text: str) -> Quantity:
    written, before = text[value.start : value.end], text[max(value.start - 30, 0) : value.start]
    if value.kind not in ("number", "money"):
        return Quantity(value, value.end, written)
    readings = [reading.partition(" ") for reading in value.readings]
    amounts = tuple(dict.fromkeys(Decimal(amount) for amount, _, _ in readings))
    is_aside = _OPENS_AN_ASIDE.search(before) and not _CLOSES_A_CELL.match(text, value.end)
    if _FALL.search(before) and not is_aside:  # "fell by 3" and an accountant's "(3)" can be -3
        amounts += (-amounts[0],)
    sizes = {currency: Decimal(1) for _, _, currency in readings if currency}
    end, name = value.end, ""
    if written.endswith(("pound", "pounds")):
        sizes["imperial mass"] = _SPELLINGS["pound"][2]
    elif not sizes and (word := _UNIT.match(text, end)) and (unit := _unit(word[1])):
        end, name, sizes = word.end(), unit[0], {unit[1]: unit[2]}
    elif not sizes and _NAME.search(before):  # "Python 3.12" does not round to 3.1
        value = value._replace(step=Decimal(0))
    bound = limit.lastgroup if (limit := _BOUND.search(before)) else None
    is_hedged = bool(_HEDGE.search(before))
    per = measure(divisor[1]) if name and (divisor := _PER.match(text, end)) else ""
    return Quantity(value, end, text[value.start : end], amounts, sizes, name, is_hedged, bound, per)


def measure(word: str) -> str:
    """Returns the name of the unit that a word spells, unless it is one of time."""
    return unit[0] if (unit := _unit(word)) and unit[1] not in ("time", "calendar") else ""


def _unit(word: str) -> tuple[str, str, Decimal] | None:
    spellings = [word, word.lower(), word.lower().removesuffix("s")][: len(word)]  # a short one is never folded
    return next((_SPELLINGS[one] for one in spellings if one in _SPELLINGS), None)


def _opens_a_range(first: Quantity, second: Quantity, text: str) -> bool:
    """Tells whether a bare number has the unit of the next, as in "5 to 10 days"."""
    is_bare = bool(first.amounts and first.value.step) and not (first.sizes or first.is_year)
    return is_bare and bool(second.unit) and text[first.end : second.value.start] in ("-", " to ", " or ")


def _joined(first: Quantity, second: Quantity, text: str) -> Quantity | None:
    if not (first.unit and first.sizes.keys() == second.sizes.keys()):
        return None
    (large,), (small,) = first.sizes.values(), second.sizes.values()
    if small >= large or text[first.end : second.value.start] not in (" ", " and "):
        return None
    amount = first.amounts[0] * large / small + second.amounts[0]
    value = second.value._replace(start=first.value.start, readings=(canonical(amount),))
    return replace(second, value=value, text=text[value.start : second.end], amounts=(amount,), bound=first.bound)


def gives(given: Quantity, wanted: Quantity, setting: str = "") -> bool:
    """Tells whether `given` is `wanted` at the precision of `wanted`, in any notation, unit or scale.

    `setting` is text that may say how numbers are meant, such as a question that asks for "USD millions".
    """
    if not (given.amounts and wanted.amounts):
        return same_value(given.value, wanted.value) or not _parts(given, wanted).isdisjoint(_parts(wanted, given))
    if not (given.sizes or wanted.sizes) and speaks_of_versions(setting):
        return given.value.key == wanted.value.key
    return _converts(given, wanted) or any(
        _rounds_to(exact * factor, amount, wanted, is_rescaled)
        for factor, is_rescaled in _factors(given, wanted, setting)
        for exact in given.amounts
        for amount in wanted.amounts
    )


def _converts(given: Quantity, wanted: Quantity) -> bool:
    """Tells whether a metric and an imperial measure agree, once either is rounded: 190 C and 375 F."""
    for imperial, (metric, factor, offset) in _METRIC.items():
        if imperial in given.sizes and metric in wanted.sizes:
            exact = (given.amounts[0] * given.sizes[imperial] + offset) * Decimal(factor) / wanted.sizes[metric]
        elif metric in given.sizes and imperial in wanted.sizes:
            exact = (given.amounts[0] * given.sizes[metric] / Decimal(factor) - offset) / wanted.sizes[imperial]
        else:
            continue
        gap = abs(exact - wanted.amounts[0])
        if offset and exact < _OVEN:
            return gap <= wanted.value.step / 2
        return gap <= abs(exact) * _NEAR or _rounds_to(exact, wanted.amounts[0], wanted, is_rescaled=False)
    return False


def is_fair_rounding(given: Quantity, wanted: Quantity, setting: str = "") -> bool:
    """Tells whether `given` is `wanted` with fewer digits, and either says so or keeps three of them."""
    if not given.amounts:
        return False
    if given.digits < _TELLING_DIGITS:  # only a hedge can excuse it
        given = replace(given, value=given.value._replace(step=Decimal(0)))
    return gives(wanted, given, setting)


def differs_in_scale(one: Quantity, other: Quantity) -> bool:
    """Tells whether one number is the other times a thousand, or a higher power of ten."""
    ratios = ((a / b).normalize().as_tuple() for a in one.amounts for b in other.amounts if b)
    return any(ratio.digits == (1,) and abs(int(ratio.exponent)) >= 3 for ratio in ratios)


def _parts(one: Quantity, other: Quantity) -> set[str]:
    """Returns the ways to give a date or a time in part: "14 March" or "2021" for a full date, and "8" for 8 am."""
    kinds, readings = (one.value.kind, other.value.kind), one.value.readings
    if kinds == ("date", "date"):
        is_yearless = any(value.key.startswith("-") for value in (one.value, other.value))
        return {reading[-5:] for reading in readings if is_yearless}
    if kinds == ("date", "number"):
        return {part.lstrip("0") for reading in readings for part in reading.split("-")[::2]}
    if kinds == ("time", "number"):
        return {str(int(reading[:2]) % 12 or 12) for reading in readings if reading[2:] == ":00"}
    return set(readings) if kinds[0] == "number" and not one.sizes else set()


def _factors(given: Quantity, wanted: Quantity, setting: str) -> Iterator[tuple[Decimal, bool]]:
    """Yields what `given` may be multiplied by to be in the terms of `wanted`, and whether a scale was supplied."""
    if given.sizes and wanted.sizes:
        factors = {size / wanted.sizes[name] for name, size in given.sizes.items() if name in wanted.sizes}
    else:  # a bare 0.25 or 25 can be 25%
        factors = {Decimal(1), given.sizes.get("share", Decimal(1)) / wanted.sizes.get("share", 1)}
    for factor in factors:
        yield factor, False
        yield from ((factor / scale, True) for scale in _unstated_scales(wanted, given, setting))
        yield from ((factor * scale, False) for scale in _unstated_scales(given, wanted, setting))


def _unstated_scales(bare: Quantity, other: Quantity, setting: str) -> list[int]:
    """Returns the scales that a bare number may be meant in. "$5" is not "$5 million" unless the text says so."""
    if bare.value.scale > 1 or bare.unit:
        return []
    named = [scale for word, scale in SCALES.items() if re.search(rf"(?i)(?<!\d )\b{word}s?\b", setting)]
    is_telling = other.value.scale > 1 and bare.digits >= _TELLING_DIGITS and not bare.is_year
    return named or [scale for scale in SCALES.values() if is_telling and scale >= 1000]


def _rounds_to(exact: Decimal, amount: Decimal, rough: Quantity, is_rescaled: bool) -> bool:
    step, gap = rough.value.step, abs(exact - amount)
    last_digit = Decimal(1).scaleb(int(amount.normalize().as_tuple().exponent))
    if rough.is_hedged and not rough.is_year and gap < min(last_digit, abs(exact) * _FAR):
        return True
    if is_rescaled:  # a spreadsheet pads 8.7 billion to "8.70"
        step = max(step, min(last_digit, Decimal(1)))
    if rough.value.scale > 1 and not rough.is_hedged and 4 * gap > abs(exact):  # 600,000 is not "1 million"
        return False
    is_count = step == 1 and "share" not in rough.sizes
    return gap <= (min(step / 2, abs(exact) * _FAR) if is_count else step / 2)
