"""Cuts a text into sentences, headings, table rows and lines of code."""

import html
import math
import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Literal

from gate.answers.marks import Mark, find_marks
from gate.answers.text import BLANK, blank_code

Kind = Literal["prose", "heading", "row", "code"]


@dataclass(frozen=True)
class Segment:
    """Where a sentence stands in its text. It begins after a list's bullet, and ends after its citation marks."""

    start: int
    end: int
    kind: Kind


_LONGEST = 80  # words; a longer run, such as a flattened table, is read in parts
_MARKED = "\x01"  # stands in for each character of a citation mark

_ABBREVIATION = re.compile(
    r"[a-z]|mrs?|ms|dr|prof|st|mt|ft|jr|sr|sen|rep|gov|gen|col|lt|sgt|capt|rev|vs|approx|fig|vol|inc|ltd|co|corp|dept"
    r"|cf|ca|al|jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec|bzw|ggf|inkl|evtl|vgl|nr|mme|sra|dra"
)
_BEFORE_A_NUMBER = re.compile(r"nos?|art|sec|para|pp|ch|ext|tel|abs|est|max|min")
_ORDINAL = re.compile(r"\b(?:(?<!I )[Aa]m|[Ii]m|[Vv]om|[Zz]u[mr]|[Dd]e[mnrs]|[Dd]as|[Aa]b|bis) \d\d?\.$")  # German
_OPENS_A_SENTENCE = re.compile(
    r"(?:The|It|Its|This|That|These|They|There|He|She|We|You|I|However|Please|If|Let|Have|Thanks?|For|In|To)\b(?!\.)"
)

_FENCE = re.compile(r"\s*(?:```|~~~)[^`]*")
_LINE = re.compile(r"(?:[^\r\n]|(?<=[\w,])[ \t]{0,2}\r?\n(?=[ \t]{0,8}(?:[a-z]{2}|a ))|(?<=[\w,][ \t])\n(?=[a-z]{2}))+")
_RULED = re.compile(r"^[ \t]*\|?[ :]*-{2,}[ :]*\|[ :|-]*\r?$", re.M)
_HEADING = re.compile(r"\s*(?:#{1,6} .*|\*\*[^*.]{1,80}\*\*:?\s*)")
_BULLET = re.compile(
    r"\s*(?:(?:[-*+•>]|#{1,6}|\(?\d{1,2}[.)]|\(?[a-z]\)|(?:step|question|method|tip) \d+[:.])\s+|•)*(?=\S)", re.I
)
# "45. That is the fare." opens with its answer: a list would start at 1, and go on in the next line.
_OPENING_FIGURE = re.compile(r"\s*((?!1\.)\d{1,2}\.)\s+(?=\D)(?!.*\n\s*\d{1,2}\. )", re.S)
_END = re.compile(
    rf"""[.!?]["'”’)*_]{{0,3}}(?:[ ]?{_MARKED}+)*+(?=\s+["'“‘(¿¡*_\[]{{0,3}}[^\W_a-zß-ÿ]|\s+\(\d+[ ]words\))
    | (?<=[a-z]{{2}})\.(?=[A-Z][a-z]+[ ]) | [。！？।॥؟۔։።][」』”）]?(?:[ ]?{_MARKED}+)*""",
    re.X,
)
_INLINE_NUMBER = re.compile(r"\d{1,2}\.")

_COLOUR_CODE = re.compile(r"\x1b\[[0-9;]*m")
_LINK = re.compile(r"!?\[([^\[\]]{1,200})\]\([^\s()]{1,500}\)")
_NUMBERED_SOURCE = re.compile(
    r"\b((?:passage|source|document|doc|context|chunk|excerpt|snippet|ref|reference|search result|step)s?)"
    r" (\()?#?\d{1,2}(?:(?:,? and |, ?| & |[-–])\d{1,2})*+\b(?(2)\))"
    r"(?![.,]\d|%| (?:minute|hour|day|week|month|year|time)s?\b)",
    re.I,
)
_EMPHASIS = re.compile(r"\*+|`+|(?<!\w)__?|__?(?!\w)|</?[a-z]{1,10}\s?/?>|[\U0001f300-\U0001faff✨\ufe0f]")


def segments(text: str, marks: Sequence[Mark] = ()) -> list[Segment]:
    """Returns the text's segments in order. A mark that follows a full stop stays with the sentence before it."""
    characters = list(blank_code(text))
    for mark in marks:
        characters[mark.start : mark.end] = (BLANK if mark.is_content else _MARKED) * (mark.end - mark.start)
    blanked = "".join(characters)
    found, position = list[Segment](), 0
    if figure := _OPENING_FIGURE.match(blanked):
        found, position = [Segment(*figure.span(1), "prose")], figure.end()
    has_table, in_code, last = bool(_RULED.search(text)), False, len(text.rstrip())
    for line in _LINE.finditer(blanked, position):
        written, (start, end) = text[line.start() : line.end()], line.span()
        if _FENCE.fullmatch(written):
            in_code = not in_code
        elif in_code or written.lstrip().startswith("|") or (has_table and "|" in line[0]):
            found.append(Segment(start, end, "code" if in_code else "row"))
        elif bullet := _BULLET.match(line[0]):
            if _HEADING.fullmatch(line[0]) and end < last:
                found.append(Segment(start + bullet.end(), end, "heading"))
            else:
                found += _sentences(blanked, start + bullet.end(), end)
    return [segment for segment in found if any(map(str.isalnum, text[segment.start : segment.end]))]


@lru_cache(maxsize=4096)
def split_sentences(text: str) -> tuple[str, ...]:
    """Returns the words of every segment, without Markdown and citation marks."""
    text = _COLOUR_CODE.sub("", text)
    marks = [replace(mark, is_content=mark.is_content and "](" in mark.text) for mark in find_marks(text)]
    parts = list[str]()
    for segment in segments(text, marks):
        words = without_marks(text, segment, marks)
        parts += _shorten(words if segment.kind == "code" else without_source_numbers(without_markdown(words)))
    return tuple(part for part in parts if any(map(str.isalnum, part)))


def marks_in(segment: Segment, marks: Sequence[Mark]) -> tuple[Mark, ...]:
    first, last = (bisect_left(marks, edge, key=lambda mark: mark.start) for edge in (segment.start, segment.end))
    return tuple(marks[first:last])


def without_marks(text: str, segment: Segment, marks: Sequence[Mark]) -> str:
    """Returns a segment as it was written, but for its citation marks and the spaces and commas before them."""
    kept, position = "", segment.start
    for mark in marks_in(segment, marks):
        if not mark.is_content:
            between = text[position : mark.start]
            kept += "" if position > segment.start and not between.strip(" ,") else between.rstrip(" ")
            position = mark.end
    rest = text[position : segment.end]
    return (kept + (" " if kept[-1:].isascii() and rest[:1].isalnum() else "") + rest).strip()


def without_markdown(text: str) -> str:
    """Removes emphasis, emoji, simple HTML and the addresses of links, and leaves single spaces."""
    bare = _EMPHASIS.sub("", _LINK.sub(r"\1", html.unescape(text).replace("\\_", "_")))
    return re.sub(r" (?=[.,;:](?: |$))", "", " ".join(bare.split()))


def without_source_numbers(text: str) -> str:
    """Removes the numbers by which a text points to its sources or steps, since they are no values."""
    return _NUMBERED_SOURCE.sub(r"\1", text)


def _sentences(blanked: str, start: int, end: int) -> Iterator[Segment]:
    for stop in _END.finditer(blanked, start, end):
        before, after = blanked[max(start, stop.start() - 12) : stop.start() + 1], blanked[stop.end() : stop.end() + 12]
        if stop[0] == "." and (_ORDINAL.search(before) or _is_abbreviation(before, after.lstrip())):
            continue
        # Before another sentence, "2." numbers a list that is written on one line.
        if not _INLINE_NUMBER.fullmatch(blanked[start : stop.end()]):
            yield Segment(start, stop.end(), "prose")
        start = next((at for at in range(stop.end(), end) if not blanked[at].isspace()), end)
    yield Segment(start, end, "prose")


def _is_abbreviation(before: str, after: str) -> bool:
    word = re.search(r"(?<![\w°'’])([A-Za-z]+)\.$", before)
    if word is None or (_OPENS_A_SENTENCE.match(after) and not re.search(r"\b(?:e\.g|i\.e|vs|cf)\.$", before)):
        return False
    name = word[1].lower()
    return bool(_ABBREVIATION.fullmatch(name) or (after[:1].isdigit() and _BEFORE_A_NUMBER.fullmatch(name)))


def _shorten(sentence: str) -> list[str]:
    words = sentence.split()
    size = math.ceil(len(words) / math.ceil(len(words) / _LONGEST)) if words else 1
    return [" ".join(words[start : start + size]) for start in range(0, len(words), size)]
