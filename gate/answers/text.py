"""Folds texts that read the same into one form, and finds the code and the reasoning in a text."""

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

BLANK = "X"
"""It stands in for each character of a text that patterns must not look into."""

_CODE = re.compile(
    r"^[ \t]*(?P<fence>```+|~~~+)[^`\n]*\n.*?(?:^[ \t]*(?P=fence)[`~]*[ \t\r]*$|\Z)|(?P<ticks>`{1,3})[^`\n]+(?P=ticks)",
    re.M | re.S,
)

_NAME = r"(?:\w+[:_])?(?:think|thinking|thoughts?|reasoning|reflection|scratch_?pad|analysis|monologue)(?:_process)?"
# Models write a tag as <think>, [THINK] or ◁think▷, as a special token, or as a channel of that name.
_OPENING = (
    rf"[<◁][|｜]?(?:(?:begin|start)[_▁](?:of[_▁])?)?(?!end){_NAME}(?: [^<>\n]*)?[|｜]?[>▷]"
    rf"|\[think(?:ing)?\]|<\|channel\|?>{_NAME}"
)
_CLOSING = rf"[<◁\[][|｜]?(?:/|end[_▁](?:of[_▁])?){_NAME}[|｜]?[>▷\]]|<channel\|>|<\|channel\|>final<\|message\|>"
# A tag in the middle of a sentence is being talked about.
_TAGGED = rf"(?ims)(?:^|(?<=[.!?。>\]\ufeff]))[ \t]{{0,8}}(?:{_OPENING}).*?(?:{_CLOSING}|\Z)"
# Some chat templates put the opening tag in the prompt, so that the reply has only the closing one.
_UNOPENED = rf"(?ims)(?:(?!{_OPENING}).)*?(?:(?:^|(?<=[.!?。]))[ \t]*(?:{_CLOSING})|(?:{_CLOSING})(?=\r?\n))"
_AROUND_THE_ANSWER = r"(?i)</?(?:final_answer|final|answer|response|output)>|<\|\w+\|>|\ufeff"
# Reasoning without tags of its own: an agent's scratchpad, a folded section, a fenced block, Ollama's printout, or
# gpt-oss's channels with their special tokens stripped.
_LABELLED = re.compile(
    r"\A\W{0,4}(?:thoughts?|reasoning|thinking)\W{0,2}:.*\n\W{0,4}(?:final )?answer[*_]{0,2}:[*_]{0,2}"
    r"|\A\s*<details[^<>]*>\s*<summary>\W{0,4}(?:reasoning|thinking|thought)[^<>]{0,40}</summary>.*?</details>"
    r"|\A\s*```(?:think|thinking|thought|reasoning)\r?\n.*?(?:\n```|\Z)"
    r"|\A\s*thinking\.\.\.\r?\n.*?\.\.\.done thinking\.|\Aanalysis.*?assistantfinal",
    re.I | re.S,
)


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


def blank_code(text: str) -> str:
    """Returns a text of the same length, in which code blocks and inline code are blanked out."""
    return _CODE.sub(lambda code: re.sub(r"[^\n]", BLANK, code[0]), text) if "`" in text or "~~~" in text else text


def without_reasoning(text: str) -> str:
    """Removes reasoning, whether its tag is closed or not. A text that has none comes back unchanged."""
    if labelled := _LABELLED.match(text):
        text = text[labelled.end() :].strip()
    if not re.search(r"[<◁]|\[/?(?i:think)", text):
        return text
    unopened = re.match(_UNOPENED, blank_code(text)) if re.search(_CLOSING, text, re.I) else None
    kept, start, tagged = [], unopened.end() if unopened else 0, re.compile(_TAGGED)
    # Code is looked for afresh after each block, because reasoning may leave a fence open.
    while opened := tagged.search(blank_code(text[start:])):
        kept.append(text[start : start + opened.start()])
        start += (tagged.match(text[start:], opened.start()) or opened).end()
    shown = " ".join(filter(None, (part.strip(" ") for part in (*kept, text[start:]))))
    return re.sub(_AROUND_THE_ANSWER, "", shown).strip() if start else text
