"""Reads numbers in English words, so that "twenty-five" is 25, and tells when one number is another rounded."""

import re
from decimal import Decimal

from gate.answers.values import SCALES, canonical
from gate.judges.keyless.lexicon import CARDINALS, ORDINALS
from gate.judges.keyless.units import spell_units, unit_of

_SHORT_YEAR_RANGE = re.compile(r"\b(1\d|20)(\d\d)[–-](\d\d)\b(?![–-])")
_HALF_AFTER = re.compile(r"\b(?:an?|one) (\w+) and a half\b")
_HALF_BEFORE = re.compile(r"\b(\w+) and a half\b")
_HALF_OF = re.compile(r"\b[Hh]alf an? (\w+)")
_DECIMAL = re.compile(r"-?\d+(?:\.\d+)?")


def spell_out(text: str) -> str:
    """Rewrites the short forms of ranges and units as the long ones, and halves as digits."""
    text = _SHORT_YEAR_RANGE.sub(r"\1\2 to \1\3", text)
    if "alf" in text:
        text = _HALF_AFTER.sub(r"1.5 \1", text)
        text = _HALF_BEFORE.sub(_and_a_half, text)
        text = _HALF_OF.sub(lambda half: f"0.5 {half[1]}" if unit_of(half[1]) or half[1] in SCALES else half[0], text)
    return spell_units(text)


def _and_a_half(found: re.Match[str]) -> str:
    whole = found[1] if found[1].isdecimal() else CARDINALS.get(found[1].casefold())
    return f"{whole}.5" if whole else found[0]


def read_number(words: list[str], start: int) -> tuple[str, int] | None:
    """Returns the number in words that begins at `words[start]`, and where it ends. They must be in lower case."""
    word = words[start]
    if word == "minus" and words[start + 1 : start + 2] not in ([], ["minus"]):
        positive = read_number(words, start + 1)
        return positive and (f"-{positive[0]}", positive[1])
    if word in ORDINALS:
        return str(ORDINALS[word]), start + 1
    if word in CARDINALS:
        return _continue(words, start + 1, Decimal(CARDINALS[word]))
    return _continue(words, start, Decimal(1)) if word in SCALES else None


def _continue(words: list[str], end: int, value: Decimal) -> tuple[str, int]:
    """Takes in the words that go on with a number, as in "two | hundred and forty-five"."""
    for word, following in zip(words[end : end + 12], [*words[end + 1 : end + 13], ""], strict=False):
        addend = CARDINALS.get(word) or ORDINALS.get(word, 0)
        if word in SCALES:
            last = value % SCALES[word] or value
            value += last * (SCALES[word] - 1)
        elif addend and value >= 20 and value % (10 if addend < 10 else 100) == 0 and word != "second":
            value += addend
        elif not (word == "and" and words[end - 1] in SCALES and following in CARDINALS):
            break
        end += 1
    return canonical(value), end


def amount_of(key: str) -> Decimal | None:
    """Returns the amount that a number's key stands for, unless it is a time or a version."""
    return Decimal(key) if _DECIMAL.fullmatch(key) else None


def rounds_to(exact: str, rough: str) -> bool:
    """Tells whether `rough` is `exact` with fewer digits, and within a twentieth, as 1.2 million is for 1,234,567."""
    if not (_DECIMAL.fullmatch(exact) and _DECIMAL.fullmatch(rough)):
        return False
    value, rounded = Decimal(exact), Decimal(rough).normalize()
    step = Decimal(1).scaleb(int(rounded.as_tuple().exponent))
    return abs(value - rounded) < min(step, value / 20)
