"""Makes texts that read the same compare as equal, whichever look-alike characters they were written with."""

import re
import unicodedata

UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff"
"""The ranges, for a character class, of the scripts that put no spaces between words."""
WORD_OR_CHARACTER = re.compile(f"[{UNSPACED}]|[^\\s{UNSPACED}]+")
"""Finds what stands between spaces, and each single character of a script that has none."""
VIETNAMESE = re.compile("[\u1ea0-\u1ef9ơưƠƯ]")
"""Finds a letter that gives Vietnamese away. There the marks tell words apart, as in bán (sell) and bàn (table)."""

_PLAIN = {"'": "‘’‚‛ʼ′´‹›", '"': "“”„‟«»″「」『』", "-": "‐‑‒–—―−", "": "\u00ad\u200b\u200c\u200d\u2060\ufeff"}
_LOOK_ALIKES = str.maketrans({other: plain for plain, others in _PLAIN.items() for other in others})
_STROKED = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe", "ß": "ss"})
# In other scripts a combining mark makes another letter.
_ACCENTS = re.compile("(?<=[a-zA-Z\u0370-\u03ff])[\u0300-\u036f]+")
_WIDE_OR_LIGATURE = re.compile("[\ufb00-\ufb06\uff00-\uffef…]+")
_SPACE = re.compile(r"[^\S\r\n\t ]")
# The second range has the vowel signs of India's scripts, which \w leaves out.
_WORD = re.compile(f"[{UNSPACED}]|(?:[^\\W_{UNSPACED}]|[\u0900-\u0963\u0966-\u0dff])+")


def plain_characters(text: str) -> str:
    """Writes spaces, quotes, dashes and full-width characters as their plain forms, and drops invisible ones."""
    if text.isascii():
        return text
    # NFKC on the whole text would turn 10² into 102.
    narrow = _WIDE_OR_LIGATURE.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text)
    return unicodedata.normalize("NFC", _SPACE.sub(" ", narrow).translate(_LOOK_ALIKES))


def without_accents(text: str) -> str:
    """Removes the accents of Latin and Greek letters. A word that can only be Vietnamese keeps its marks."""
    if text.isascii():
        return text
    if VIETNAMESE.search(text):
        return re.sub(r"\w+", lambda word: word[0] if VIETNAMESE.search(word[0]) else without_accents(word[0]), text)
    return unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFD", text))).translate(_STROKED)


def fold_text(text: str, *, keep_accents: bool = False) -> str:
    """Returns the text in lower case and plain characters, without accents, and with single spaces."""
    plain = plain_characters(text).casefold()
    return " ".join((plain if keep_accents else without_accents(plain)).split())


def bare_words(text: str) -> str:
    """Returns the text's folded words and numbers between single spaces, without any punctuation."""
    return " ".join(_WORD.findall(fold_text(text)))


def holds_words(words: str, part: str) -> bool:
    """Tells whether one text of `bare_words` stands in another, and not only inside a longer word."""
    return bool(part) and f" {part} " in f" {words} "
