"""The units of measure that the keyless judge knows, so that "90 minutes" is "1.5 hours" and not "90 seconds"."""

import re
from decimal import Decimal
from typing import NamedTuple


class Unit(NamedTuple):
    name: str
    dimension: str
    size: Decimal
    """How many it is of its dimension's smallest or plainest unit."""


# A unit is its size, its name and its other spellings. One with a capital, or of one letter, must be written just so.
# Units convert only within a line, where the result is exact: a month is no number of days, nor a mile of metres.
TABLE = {
    "time": "0.001 millisecond ms msec; 1 second sec s; 60 minute min; 3600 hour hr h; 86400 day; 604800 week wk",
    "calendar": "1 month mo; 12 year yr; 120 decade",
    "length": "0.001 millimetre millimeter mm; 0.01 centimetre centimeter cm; 1 metre meter m;"
    "1000 kilometre kilometer km",
    "imperial length": "1 inch inches; 12 foot feet ft; 36 yard yd; 63360 mile mi",
    "mass": "0.000001 microgram mcg μg ug; 0.001 milligram mg; 1 gram g; 1000 kilogram kilo kg; 1000000 tonne ton",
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
    "share": "1 percent pct",
    "celsius": "1 celsius centigrade C",
    "fahrenheit": "1 fahrenheit F",
}
_UNITS = {
    spelling: Unit(spellings[0], dimension, Decimal(size))
    for dimension, line in TABLE.items()
    for size, *spellings in map(str.split, line.split(";"))
    for spelling in spellings
}
_PERIODS = {"hourly": "hour", "daily": "day", "weekly": "week", "monthly": "month", "yearly": "year"}
_PERIODS |= {"annually": "year", "annum": "year"}
_SHORT_FORMS = (
    (re.compile(r"(?:°|\bdegrees?) ?(?:C|[Cc]elsius)\b"), " celsius"),
    (re.compile(r"(?:°|\bdegrees?) ?(?:F|[Ff]ahrenheit)\b"), " fahrenheit"),
    (re.compile(r"%|\bper cent\b"), " percent "),
    (re.compile(r"(?<![a-z])(?:km/h|kilomet(?:re|er)s (?:per|an) hour)\b"), "kph"),
    (re.compile(r"\b24[/x]7\b"), "24 hours"),
    (re.compile(r"\bmiles (?:per|an) hour\b"), "mph"),
    (re.compile(r"(?<=\d) ?/ ?(?=(?:hour|hr|day|week|wk|month|mo|year|yr)\b)"), " per "),
)


def spell_units(text: str) -> str:
    """Writes each unit that has signs or several words as one word."""
    for pattern, replacement in _SHORT_FORMS:
        text = pattern.sub(replacement, text)
    return text


def unit_of(word: str) -> Unit | None:
    """Returns the unit that a word names when it stands straight after a number."""
    if word in _UNITS or len(word) == 1:
        return _UNITS.get(word)
    word = word.casefold()
    return _UNITS.get(word) or (_UNITS.get(word.removesuffix("s")) if len(word) > 2 else None)


def period_of(word: str, before: str) -> str | None:
    """Returns the period of a rate, which is "month" for "per month", "a month" and "monthly"."""
    unit = unit_of(word) if before in ("per", "a", "an", "each", "every") else None
    return unit.name if unit and unit.dimension in ("time", "calendar") else _PERIODS.get(word.casefold())
