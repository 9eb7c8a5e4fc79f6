"""Finds citation marks, such as [1] or (Source: faq.md), and the list of sources that closes an answer."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from string import punctuation

from gate.answers.text import blank_code
from gate.errors import RagateError

_PATTERN_SECONDS = 1.0
_MOST_WORDS_IN_A_NAME = 4  # those in lower case
_SOURCE = (
    r"(?:(?:passage|source|do[ck]umento?|doc|context|chunk|excerpt|snippet|ref|reference|citation|cite|fuente|fonte)s?"
    r"|quellen?|来源|來源|出典|参考|文档|资料)"
)
_FILE_NAME = r"[^\[\]()\n]{1,120}\.(?:pdf|mdx?|txt|html?|docx?|pptx?|xlsx?|csv|rst)\b"
_FILE = rf"{_FILE_NAME}(?:[#:,; ][^\[\]()\n]{{0,60}})?"
_NUMBERS = r"\d{1,3}(?:\s?[,;–-]\s?\d{1,3})*"
_ADDRESS = r"(?:[^\s()]|\([^\s()]*\)){1,500}"
# A work by its author and year, or by its title and page.
_WORK = (
    r"(?:see\s)?(?:(?-i:[A-Z])[\w'-]+\s(?:et\sal\.?|&\s[\w'-]+),?\s[12]\d{3}[a-z]?"
    r"|(?-i:[A-Z])[^()\n]{1,60},\s(?:pp?\.|pages?|section|§)\s?\d[\d\s.,–-]{0,12})"
)
_LINK = re.compile(
    rf"(?<!!)\[(?P<label>(?:[^\[\]\n]|\[[^\[\]\n]*\]){{1,200}})\]\((?P<address>{_ADDRESS})(?: \"[^\"]*\")?\)"
)
_MARK = rf"""(?imx)\(\s?(?:(?:see|{_SOURCE}:)\s)?(?P<links>(?:\[[^\n]{{1,200}}?\]\({_ADDRESS}\)[,;]?\s?)+)\)
    | (?P<link>{_LINK.pattern.replace(" ", "[ ]")})
    | \[\[(?P<double>{_NUMBERS})\]\] | \[\^(?P<footnote>[\w-]{{1,30}})\^?\] | [\[［](?P<numbers>{_NUMBERS})[\]］]
    | (?:【|\[(?=[\d:]+†))(?P<wide>[^【】\[\]\n]{{0,80}}[\d†][^【】\[\]\n]{{0,80}})[】\]]
    | <sup>(?P<raised>\[?{_NUMBERS}\]?|<a\s.{{1,300}}?</a>|\[.{{1,300}}?\))</sup>
    | (?P<small>(?:(?<=\w[.,!?])|(?<=[^\W\d]{{4}})(?![²³]))[⁰¹²³⁴-⁹]+)
    | \ue200\w*cite\ue202(?P<private>[^\ue201\n]{{1,160}})\ue201 | \[\#(?P<hashed>\d{{1,3}})\]
    | \[(?P<named>(?:see\s)?{_SOURCE}(?:\s?[:：]|[\s_\#-]{{0,2}}\d|[\s_]id\b)[^\[\]\n]{{0,160}}
        | id:[^\[\]\n]{{1,160}} | {_SOURCE} | {_FILE} | https?://[^\s\]]+)\]
    | [(（]\s?(?P<aside>(?:see\s|from\s|per\s|(?:as\s)?\w+ed\sin\s)?
        {_SOURCE}(?:\s?[:：]|\.?\s?\#?\d)(?:[^()（）\n]|\([^()\n]*\)){{0,200}}
        | (?:pp?\.|pages?|see\s(?:section|chapter|page|§))\s?\d[\d\s.,–-]{{0,12}} |
        (?:see\s)?[\w./-]{{1,80}}\.(?:pdf|docx?|md(?=[,\#]))(?:[,\#]\s?[^()\n]{{1,20}})?)[)）]
    | <(?:cite|citation|source|ref)\b(?:[^<>\n]{{0,40}}>|\s\w{{1,12}}=["']?)(?P<tag>[^<>"'\n]{{1,160}}?)
        (?:</\w+>|["']?\s?/>)
    | (?::contentReference\[|\{{|\#\#)(?P<placed>(?<=\[)\w+:\d+|(?<=\{{){_SOURCE}\s?:[^{{}}\n]{{1,80}}|\d{{1,3}}(?=\$))
        (?:\]\{{index=\d+\}}|\}}|\$\$)
    | \((?P<work>{_WORK})\)
    | (?<=[.!?。]\ )(?<!^\d\.\ )
        (?:\((?P<trailing>\d\d?)\)(?=[ ]*$)|\[(?P<closing>(?-i:[A-Z])[^\[\]\n]{{1,60}}(?<![.!?]))\](?![(:]))
    | \[(?P<other>[^\[\]\n]{{1,120}})\]"""
_OPENS_A_MARK = re.compile(r"[(（\[［【<{#⁰¹²³⁴-⁹\ue200]")
_ID = re.compile(
    r"[a-z][\w./-]{0,80}(?:\#[\w=-]{1,40}|[_:-]\w{0,30}\d\w{0,30})|.+, (?:pp?\.|page|section) ?\d.*"
    r"|(?:[a-z]{1,3}\d{1,3}(?:, ?|$))+|[\da-f]{8}[\da-f-]*|§ ?[\d.]+|(?-i:[A-Z])\D+ [12]\d{3}|data: .+",
    re.I,
)
_LABEL = r"[^\d\s!-/:-@\[-`{-~]{1,12}"
LABELLED_NUMBER = re.compile(rf"(?P<label>{_LABEL}(?: {_LABEL})?)(?P<joint>[\s_#:.-]{{0,2}})(?P<number>\d{{1,4}})")
"""A number after a word for a source, in any language, as in "Documento 1"."""
_BETWEEN_NAMES = re.compile(r"\s?[,;]\s?(?:and )?|(?<=\d) (?:and|&|[a-z]{1,3}(?= \d)) ")
_SLUG = re.compile(r"(?!(?:sic|redacted|omitted|truncated|optional|required)$)[a-z][a-z_/-]{2,80}")
_PLACE = re.compile(r"(?:pp?\.|pages?|section|§)\s?[\d.\s–-]+", re.I)
_SOURCE_WORD = re.compile(
    rf"^(?:(?:see|from|per|(?:as )?\w+ed in)\s)?(?:{_SOURCE}(?:[ _]id)?|id)(?:\s?[:：]\s?|\s\#?(?=\d))", re.I
)
_LABELS_A_SOURCE = re.compile(rf"\[?\^?{_NUMBERS}\]?|{_SOURCE}(?:\W.*|\d+)?", re.I)
_TITLES_A_DOCUMENT = re.compile(
    rf"{_FILE}|.*\b(?:manual|guide|docs?|documentation|policy|handbook|faq|page|report|article|wiki\w*)\b.*", re.I
)
# After these words, what stands in brackets is a part of the sentence.
_NEEDS_AN_OBJECT = re.compile(
    r"(?:[=:]|\b(?:is|are|was|be|of|to|at|in|on|by|as|the|a|an|our|your|and|or|with|from|via|under|like|see|read|use"
    r"|visit|open|check|(?:return|print|give|get|yield|become|equal|output)s?|range|interval|list|array|shape))\s*$",
    re.I,
)
_CITES = re.compile(rf"\b(?:according to|(?:stated|noted|described|mentioned|shown) in|per|see|{_SOURCE}:?)\s*$", re.I)
_VARIABLE = re.compile(r"(?<![\w.])(?:[a-z]{1,2}|\w+[_.][a-z]\w*|[a-z]+[A-Z]\w*|arg[sv]|arr)$")

# A title seldom has one of these verbs in lower case, except as a question.
_STATES = re.compile(
    r"(?!\W*(?i:wh[aeoy]|which|how))[^\"“\[]*?\w (?:is|are|was|were|has|have|can|may|must|will|should|says?)"
    r"(?:not|n['’]t)? \w"
)

_HEADINGS = (
    r"(?:sources?(?: used| cited| consulted| documents?)?|cited sources|references?|citations?|footnotes|quellen?"
    r"|(?:learn|read) more|further reading"
    r"|références|fuentes?|fontes?|referencias|referências|来源|來源|参考(?:资料|文献|来源)?|出典)"
)
_LIST_HEADING = re.compile(
    rf"(?:^[^\w\n]{{0,8}}|(?<=[.!?。])[ *_—–-]{{0,4}}){_HEADINGS}[*_ ]{{0,3}}(?:[:：][*_]{{0,2}}[ \t]*|(?=\r?\n))",
    re.I | re.M,
)
_FOOTNOTE = re.compile(r"^[ \t]*(?:[-*] )?\[\^?(?:\d{1,3}|(?<=\^)[\w-]+)\]:? +\S.*", re.M)
_ENTRY = re.compile(r"\s*(?:[-*+•]\s+)?(?:\[\^?(?P<label>[\w-]{1,30})\](?!\()[:.]?|(?P<number>\d{1,3})[.)](?=\s))?\s*")
_LISTED = re.compile(r"\s*(?:[-*+•]\s|\d{1,3}[.)]\s|\[|https?://)")


@dataclass(frozen=True)
class Mark:
    start: int
    end: int
    text: str
    """The mark as it was written."""
    names: tuple[str, ...]
    """The sources that it cites, one entry each: a number, an id, a file, a title or an address."""
    is_content: bool = False
    """The sentence needs it, as in "see [1]" or "open [the map](...)", so it stays there."""


@dataclass(frozen=True)
class ListedSource:
    """One entry of the closing list."""

    label: str | None
    """The number or footnote name by which marks refer to it."""
    text: str


def find_marks(text: str, ids: Collection[str] = (), pattern: str | None = None) -> list[Mark]:
    """Returns the marks outside code, in order.

    Any of the contexts' `ids` in brackets is a mark too, and so is whatever matches the spec's own `pattern`.
    """
    blanked = blank_code(text)
    usual = _usual_marks(text, blanked, ids) if _OPENS_A_MARK.search(blanked) else []
    if not pattern:
        return usual
    own = _own_marks(blanked, ids, pattern)
    apart = [mark for mark in usual if not any(mark.start < one.end and one.start < mark.end for one in own)]
    return sorted(own + apart, key=lambda mark: mark.start)


def _own_marks(blanked: str, ids: Collection[str], pattern: str) -> list[Mark]:
    import regex  # not at the top: few specs have a pattern

    try:
        matches = [found for found in regex.finditer(pattern, blanked, timeout=_PATTERN_SECONDS) if found[0]]
    except TimeoutError:
        problem = f"took over {_PATTERN_SECONDS:g} s on one answer"
        raise RagateError(problem, place="citation_pattern", fix="remove nested repeats, such as (a+)+") from None
    insides = [next(filter(None, found.groups()), found[0].strip(punctuation + " ")) for found in matches]
    return [
        Mark(found.start(), found.end(), found[0], (inside,) if inside in ids else tuple(split_names(inside)))
        for found, inside in zip(matches, insides, strict=True)
    ]


def _usual_marks(text: str, blanked: str, ids: Collection[str]) -> list[Mark]:
    marks, doubtful = list[Mark](), list[Mark]()
    for found in re.finditer(_MARK, blanked):
        follows_mark = bool(marks) and not text[marks[-1].end : found.start()].strip(" ,")
        before = "." if follows_mark else blanked[max(found.start() - 60, 0) : found.start()]
        after = blanked[found.end() : found.end() + 3]
        if mark := _read_mark(found, text, before, after, ids):
            # "argv[1] holds" and "Lyon[1] lies" look alike, so the style of the other marks decides.
            is_doubtful = found["numbers"] and re.search(r"\b[a-z]+$", before) and re.match(r" [a-z]", after)
            (doubtful if is_doubtful else marks).append(mark)
    touches_words = any(mark.start and not text[mark.start - 1].isspace() for mark in marks)
    return sorted(marks + doubtful, key=lambda mark: mark.start) if touches_words else marks


def split_sources(text: str) -> tuple[str, tuple[ListedSource, ...]]:
    """Takes the list of sources out of a text. One that no answer stands before is the answer, and stays."""
    blanked = blank_code(text)
    for start, first in _list_starts(blanked):
        before = text[:start].rstrip().rstrip("-*_=").rstrip() if "\n" in text[:start] else text[:start].rstrip()
        if not any(map(str.isalnum, before)) or before.endswith(":"):
            continue
        entries, rest = _read_entries(text[first:])
        if entries:
            return "\n\n".join(filter(None, (before, rest))), entries
    return text, ()


def _read_mark(found: re.Match[str], text: str, before: str, after: str, ids: Collection[str]) -> Mark | None:
    kind = next(name for name, value in found.groupdict().items() if value is not None)
    written, inside = text[found.start() : found.end()], text[found.start(kind) : found.end(kind)]
    is_object = bool(_NEEDS_AN_OBJECT.search(before)) and not _CITES.search(before)
    if kind in ("link", "links") or (kind == "raised" and _LINK.search(inside)):
        names = tuple(link_addresses(inside))
        is_content = kind == "link" and not _is_citing_link(found["label"], before, after)
        return Mark(found.start(), found.end(), written, names, is_content)
    if kind == "aside" and re.match(r"\w+ \d+ [a-z]+s:? \w", inside):  # (source 2 says that ...)
        return None
    if kind in ("numbers", "double") and (is_object or _is_index(inside, before, after)):
        return None
    if kind == "raised" and inside.isdigit() and re.search(r"(?:\d|\b[^\W\d]{1,2}|\))$", before):  # a power
        return None
    names = (inside,) if inside in ids else tuple(split_names(inside))
    is_doubtful = kind == "other" and not any(name in ids for name in names)
    if is_doubtful and (is_object or not _is_name(inside, before, after, ids)):
        return None
    return Mark(found.start(), found.end(), written, names, is_content=bool(_CITES.search(before)))


def _is_name(inside: str, before: str, after: str, ids: Collection[str]) -> bool:
    """Tells whether words in brackets name a source, though not one of the contexts.

    Mere words do so only at a sentence's end, as a document's title or in the form that the contexts' ids have.
    """
    if re.search(r"[A-Za-z\d]\Z", before) and re.fullmatch(r"[!-@\[-~]+", inside):  # code, as in rows[n-1]
        return False
    if _ID.fullmatch(inside):
        return True
    first, *others = _BETWEEN_NAMES.split(inside)
    if LABELLED_NUMBER.fullmatch(first) and all(one.isdecimal() or LABELLED_NUMBER.fullmatch(one) for one in others):
        return bool(before.rpartition("\n")[2].strip())  # "[Step 1] Open it" is no citation
    if not re.match(r"[.!?。]| ?$| ?\n", after):
        return False
    is_like_the_ids = _SLUG.fullmatch(inside) and any(map(_SLUG.fullmatch, ids))
    return bool(is_like_the_ids or (inside[0].isupper() and _TITLES_A_DOCUMENT.fullmatch(inside)))


def _is_index(numbers: str, before: str, after: str) -> bool:
    """Tells an index in code that has no backticks, such as a[1] or rows[0], from a mark that touches its word."""
    if not re.search(r"[\w\]]$", before) or re.search(r"(?:^|\s)\[[^\W\d][^\[\]]*\]$", before):  # or [a link][1]
        return False
    return numbers == "0" or bool(_VARIABLE.search(before) or re.match(r" ?[=+*(]|\.[a-z]", after)) or before[-1] == "]"


def _is_citing_link(label: str, before: str, after: str) -> bool:
    """Tells whether the sentence is whole without the link."""
    if _LABELS_A_SOURCE.fullmatch(label) and (label[-1] in "0123456789]" or not _NEEDS_AN_OBJECT.search(before)):
        return True
    ends_sentence = not after.strip() or bool(re.match(r"[.\n]|,? ?\[", after))
    if re.search(r"[.!?。] ?$", before) and not re.search(r"(?:^|\n)\s*\d+\. ?$", before):
        return ends_sentence or bool(re.match(r" [A-Z]", after))
    is_appended = len(before.rpartition("\n")[2].split()) >= 3 and not _NEEDS_AN_OBJECT.search(before)
    return ends_sentence and is_appended and bool(_TITLES_A_DOCUMENT.fullmatch(label))


def link_addresses(text: str) -> list[str]:
    return [link["address"] for link in _LINK.finditer(text)]


def split_names(inside: str) -> Iterator[str]:
    """Yields each source that the inside of a mark names, without page numbers and words such as "Source:"."""
    inside = re.sub(r"<[^<>]*>|[\[\]]", "", inside).translate(str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹", "0123456789"))
    for part in _BETWEEN_NAMES.split(inside):
        name = _SOURCE_WORD.sub("", part.strip()).removeprefix("see ")
        if span := re.fullmatch(r"(\d{1,2})\s?[–-]\s?(\d{1,2})", name):
            yield from map(str, range(int(span[1]), int(span[2]) + 1))
        elif name and not _PLACE.fullmatch(name):
            yield name


def _list_starts(blanked: str) -> list[tuple[int, int]]:
    """Returns where a list of sources may begin, and where its first entry would."""
    headed = [(found.start(), found.end()) for found in _LIST_HEADING.finditer(blanked) if _heads_sources(found)]
    return sorted([*headed, *((found.start(), found.start()) for found in _FOOTNOTE.finditer(blanked))])


def _heads_sources(heading: re.Match[str]) -> bool:
    """Passes over a field in a list, as in "- Source: Lake Orta", and a booking's "Reference: AB12"."""
    value = heading.string[heading.end() :].partition("\n")[0].strip()
    is_field = re.match(r"\s*[-*+•] ", heading[0]) or re.search(r"reference\b|more|reading", heading[0], re.I)
    return not (value and is_field) or bool(_TITLES_A_DOCUMENT.fullmatch(value) or _LISTED.match(value))


def _is_sentence(line: str) -> bool:
    """Tells a statement that only follows the word "Source" from the name of one."""
    words = line.split()
    is_long = sum(map(str.islower, words)) > _MOST_WORDS_IN_A_NAME
    return is_long and words[-1].endswith((".", "!", "?")) and not re.search(rf"{_FILE}|://", line)


def has_verb(text: str) -> bool:
    """Tells whether a text has the form of a statement, as few titles do."""
    return bool(_STATES.match(text.removeprefix("[")))


def _statement_in(entry: str) -> str:
    """Returns the whole sentence that an entry has besides a name. One with a year or a link names a published work."""
    said = re.sub(rf"\A{_FILE_NAME}[.,:]? (?:[-–—] )?", "", entry)
    return said if said.endswith((".", "!")) and has_verb(said) and not re.search(r"\b[12]\d{3}\b|://", said) else ""


def _read_entries(text: str) -> tuple[tuple[ListedSource, ...], str]:
    """Reads entries until prose goes on. Returns them with that prose and their own statements, which may be claims."""
    entries, lines, rest = list[ListedSource](), text.splitlines(), ""
    for number, line in enumerate(lines):
        if not line.strip():
            continue
        is_prose = not lines[number - 1].strip() or line.rstrip().endswith((".", "!", "?", "。"))
        if not _LISTED.match(line) and (is_prose if entries else _is_sentence(line)):
            rest = "\n".join(lines[number:])
            break
        opening = _ENTRY.match(line)
        assert opening is not None
        entries.append(ListedSource(opening["label"] or opening["number"], line[opening.end() :].strip(" *_")))
    statements = filter(None, (_statement_in(entry.text) for entry in entries))
    return tuple(entries), "\n\n".join((*statements, rest)).strip()
