"""Looks up terms, values, code and sentences in the text that a claim is checked against."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache

from gate.judges.keyless.quantities import Quantity, differs_in_scale, gives, is_fair_rounding, measure, without_powers
from gate.judges.keyless.text import Sentence, Term, read_text

_EVIDENCE_SENTENCES = 4
_READ_WHOLE = 40  # words
_LONGEST_PREMISE = 90  # words; the model's time grows with them
_ACRONYM = re.compile(r"\b(\d?[A-Z]{2,6})s?\b")
_SCALE_NOTE = re.compile(r"(?i)\bin (?:\S+ )?(?:thousands|millions|billions)\b")

_LIMITS = re.compile(
    r"(?i)\b(?:max|limit|cap|most|ceiling|highest|top|allow|cover|exceed|(?:up|can|may|could|than|over|under|as)\b)"
)
_LITERAL = re.compile(
    r"""(?<![\w./@:~-])(?:
      (?P<address>[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+)
    | https?://(?P<link>[\w.-]+(?::\d+)?(?:/[\w./-]*\w)?)
    | (?P<path>(?:~|\.{1,2})?(?:/[\w.-]*\w){2,})
    | [a-z_]\w*(?P<call>\.\w+)(?=\()
    | (?P<setting>[a-z_][\w.-]{0,64}\ ?[=:]\ ?(?:true|false|none|null))\b
    | (?P<option>--[a-z][\w-]*)
    | (?P<step>step\ \d\d?)\b
    )""",
    re.I | re.X,
)
_CODE = re.compile(r"^[ \t]*```[ \t]*(?:|bash|sh|shell|zsh|console)[ \t]*\n(.*?)```|```.*?```|`([^`\n]+)`", re.M | re.S)
_TOLD_TO_RUN = re.compile(r"\b[Rr]un:? ((?:[a-z][\w./-]* ){2,3}--?[a-z].*)")  # an option shows it, with no Markdown
_COMMAND = re.compile(r"\s*(?:[$>] )?(?:sudo )?([a-z][\w./-]*(?: [a-z][\w./-]*){1,2})(?: [^=].*)?")
_OWN_STEPS = re.compile(r"(?im)^\W*(?:step )?1[.:)]\W* \w")
_CHOICE = re.compile(r"(?<!\S)(--[a-z][\w-]*)[ =]([a-z][\w-]*)")


class Source:
    """The sentences of some contexts or of an answer, ready to be searched."""

    def __init__(self, texts: Iterable[str], question: str = "", *, is_answer: bool = False) -> None:
        """An answer may round a number, and still give it. Contexts are taken at their word."""
        texts = list(texts)
        self.text = "\n\n".join(texts)
        self.sentences = list(dict.fromkeys(sentence for text in texts for sentence in read_text(text)))
        self._question = question
        self.is_answer = is_answer

    @cached_property
    def terms(self) -> list[Term]:
        return [term for sentence in self.sentences for term in sentence.terms]

    @cached_property
    def keys(self) -> frozenset[str]:
        return frozenset(term.key for term in self.terms)

    @cached_property
    def quantities(self) -> list[Quantity]:
        return [one for sentence in self.sentences for one in sentence.quantities]

    def has_copy(self, claim: Sentence) -> bool:
        return any(sentence.words == claim.words for sentence in self.sentences)

    def quoting(self, phrase: Sentence) -> list[Sentence]:
        """Returns the sentences that hold the phrase word for word."""
        return [one for one in self.sentences if f" {' '.join(phrase.words)} " in f" {' '.join(one.words)} "]

    def find(self, wanted: Quantity) -> Quantity | None:
        """Returns its quantity that gives the wanted one, and by preference one that is written alike."""
        quantities = sorted(self.quantities, key=lambda one: (one.text != wanted.text, not one.is_like(wanted)))
        return next((one for one in quantities if self.gives(one, wanted)), None)

    def misses(self, wanted: Quantity, *, is_english: bool) -> bool:
        """Tells whether it surely lacks a value. Another language may write it, or its scale, in words."""
        if is_english or self.find(wanted):
            return not self.find(wanted)
        return bool(self.quantities) and not any(differs_in_scale(one, wanted) for one in self.quantities)

    def lost_rate(self, text: str) -> Quantity | None:
        """Returns a rate of its own, such as "5 mg/kg", that a text gives without ever naming the second measure."""
        if not any(one.per for one in self.quantities):
            return None
        named = {measure(word) for word in re.findall(r"\w+", f"{self._question} {text}")} - {""}
        for stated in (one for sentence in read_text(text) for one in sentence.figures if one.unit):
            own = [one for one in self.quantities if self.gives(one, stated)]
            if own and all(one.per and one.per not in named for one in own):
                return own[0]
        return None

    def other_limit(self, claim: Sentence) -> str | None:
        """Describes a limit of its own that the claim turns round, or a highest sum or share that it makes the rule."""
        for stated in claim.figures:
            bounds = {one.bound for one in self.quantities if self.gives(one, stated)}
            is_unlimited = not (stated.bound or _LIMITS.search(f"{self._question} {claim.text}"))
            is_dropped = (
                is_unlimited and bounds == {"upper"} and (stated.value.kind == "money" or "share" in stated.sizes)
            )
            if is_dropped or (bounds, stated.bound) in (({"upper"}, "lower"), ({"lower"}, "upper")):
                return f"{stated.text} is the {'most' if 'upper' in bounds else 'least'}"
        return None

    def gives(self, given: Quantity, wanted: Quantity) -> bool:
        setting = self._setting
        return gives(given, wanted, setting) or (self.is_answer and is_fair_rounding(given, wanted, setting))

    @cached_property
    def _setting(self) -> str:
        return " ".join([self._question, *([] if self.is_answer else _SCALE_NOTE.findall(self.text))])

    def lacks(self, terms: Sequence[Term]) -> list[Term]:
        """Returns the terms that it does not hold."""
        return [term for term in terms if not (self.find(term.quantity) if term.quantity else term.key in self.keys)]

    def respell(self, claim: Sentence) -> Sentence:
        """Writes a claim's values, acronyms and names as this text does, so that no model has to convert them."""
        text = claim.plain
        for wanted in reversed(claim.quantities):
            if (given := self.find(wanted)) and _is_other_spelling(given, wanted):
                text = text[: wanted.value.start] + given.text + text[wanted.end :]
        for old, new in self._other_names(claim):
            text = re.sub(rf"\b{re.escape(old)}\b", new.replace("\\", r"\\"), text)
        return claim if text == claim.plain else replace(claim, text=text)

    def _other_names(self, claim: Sentence) -> Iterable[tuple[str, str]]:
        if claim.keys <= self.keys:
            return
        own, claimed = set(_ACRONYM.findall(self._plain)), set(_ACRONYM.findall(claim.plain))
        yield from ((short, long) for short in sorted(claimed - own) if (long := _spelt_out(short, self._plain)))
        for short in sorted(own):
            if (long := _spelt_out(short, claim.plain)) and long.casefold() not in self._plain.casefold():
                yield long, short

    @cached_property
    def _plain(self) -> str:
        return " ".join(sentence.plain for sentence in self.sentences)

    def about(self, keys: frozenset[str]) -> "Source":
        """Leaves out a table's other rows when the keys name some, since the model mixes up their values."""
        named = [one for one in self.sentences if one.row_name and one.row_name <= keys]
        if not named:
            return self
        narrowed = Source([])
        narrowed.sentences = [one for one in self.sentences if not one.row_name or one in named]
        return narrowed

    def closest(self, text: Sentence) -> Sentence:
        """Returns the sentence that shares the most terms with the text. The source must not be empty."""
        return max(self.sentences, key=lambda sentence: len(sentence.keys & text.keys))

    def evidence(self, keys: frozenset[str]) -> list[Sentence]:
        """Returns a few sentences that between them hold the most of the keys, the best first."""
        chosen: list[Sentence] = []
        wanted = keys & self.keys
        while wanted and len(chosen) < _EVIDENCE_SENTENCES:
            chosen.append(max(self.sentences, key=lambda one: (len(one.keys & wanted), len(one.keys & keys))))
            wanted -= chosen[-1].keys
        return chosen

    def around(self, sentence: Sentence) -> list[Sentence]:
        """Returns a sentence, then the one before it and the two after it."""
        position = self.sentences.index(sentence)
        return [sentence, *self.sentences[:position][-1:], *self.sentences[position + 1 : position + 3]]

    def premise(self, evidence: Sequence[Sentence]) -> str:
        """Joins the evidence in its order. A short source is read whole."""
        lengths = [len(sentence.text.split()) for sentence in self.sentences]
        wanted = [self.sentences.index(sentence) for sentence in evidence] or [0]
        if sum(lengths) <= _READ_WHOLE:
            wanted = list(range(len(lengths)))
        chosen: list[int] = []
        for position in dict.fromkeys(wanted):
            if not chosen or sum(lengths[one] for one in (*chosen, position)) <= _LONGEST_PREMISE:
                chosen.append(position)
        return without_powers(" ".join(self.sentences[position].text for position in sorted(chosen)))


def _is_other_spelling(given: Quantity, wanted: Quantity) -> bool:
    """Tells a mere difference of notation from one of content: "45" and "45 euros", or a year and a date in it."""
    if wanted.is_hedged and wanted.value.scale == given.value.scale > 1:  # "over 1 million" is not over 1.4 million
        return False
    if given.amounts and wanted.amounts:
        digits = {re.sub(r"[^\d.,]", "", one.text) for one in (given, wanted)}
        return len(digits) > 1 or bool(given.sizes) == bool(wanted.sizes)
    kinds = {given.value.kind, wanted.value.kind}
    return "date" not in kinds or (len(kinds) == 1 and len(given.value.key) == len(wanted.value.key))


def _spelt_out(acronym: str, text: str) -> str | None:
    """Returns the words of the text whose initials are the acronym. Two letters match too easily, so need capitals."""
    words = r"[ -](?:(?:of|and|the|for) )?".join(
        rf"{letter}[a-z]{'*' if letter.isdigit() else '+'}" for letter in acronym
    )
    found = re.search(rf"\b{words}\b", text, re.I if len(acronym) > 2 else 0)
    return found[0] if found else None


def other_code(text: str, source: str, question: str, *, is_required: bool = False) -> tuple[str, str] | None:
    """Returns a piece of the text's code that the source lacks, and what the source has in its place.

    Unless the code `is_required`, the source must have such a rival: it may describe a command without quoting it.
    """
    known = _bare(f"{source} {question}")
    for sort, piece in _pieces(text):
        if sort == "step" and _OWN_STEPS.search(text):
            continue
        if not re.search(rf"(?<![\w-]){_pattern(piece)}(?![\w-]|\.\w)" if sort != "call" else _pattern(piece), known):
            rivals = [other for its_sort, other in _pieces(source) if its_sort == sort]
            if rivals or (is_required and sort not in ("command", "step")):
                return piece, rivals[0] if rivals else ""
    return None


def has_command(source: str, line: str) -> bool:
    """Tells whether a line is a command that the source gives too. `other_code` compares their options."""
    command = _COMMAND.fullmatch(line)
    return command is not None and ("command", command[1]) in _pieces(source)


@lru_cache(maxsize=256)
def _pieces(text: str) -> list[tuple[str, str]]:
    """Returns each piece of code after its sort. A command is its first words, and what follows may be the user's."""
    pieces = [(str(found.lastgroup), found[str(found.lastgroup)]) for found in _LITERAL.finditer(text)]
    for line in _lines_of_code(text):
        if command := _COMMAND.fullmatch(line):
            pieces += [
                ("command", command[1]),
                *((option, f"{option} {value}") for option, value in _CHOICE.findall(line)),
            ]
    return pieces


def _lines_of_code(text: str) -> Iterator[str]:
    for block, inline in _CODE.findall(text):
        yield from re.split(r"\n|&&|[;|]", block or inline)
    yield from _TOLD_TO_RUN.findall(text)


def _bare(text: str) -> str:
    return re.sub(r"\s*[=:]\s*|\s+", " ", text.casefold())


def _pattern(piece: str) -> str:
    """Lets a placeholder of the source, such as <name>, stand for any word after the first."""
    first, *rest = map(re.escape, _bare(piece).split())
    return " ".join([first, *(rf"(?:{word}|[<{{\[$]\S+)" for word in rest)])
