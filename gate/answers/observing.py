"""Looks across a run's answers for what no single score shows: fixed text, hosts and reasoning.

Fixed text, such as a footer, is found from the data alone, in any language. It is a sentence that recurs across
unrelated questions, each time beside an answer of the case's own.
"""

import math
import re
import struct
from array import array
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache, partial
from hashlib import blake2b
from typing import NamedTuple

from gate.answers.marks import has_verb
from gate.answers.preparation import ParsedText, Sentence, boilerplate_pattern, context_names, parse_answer
from gate.answers.sentences import Segment
from gate.answers.text import bare_words, blank_code, holds_words
from gate.records.base import digest
from gate.records.cases import Answer, Case
from gate.records.observations import Observation, ObservationKind
from gate.records.rules import Rules
from gate.records.runs import Run

_FEWEST_QUESTIONS = 3
_STATEMENT = 5  # words

_HOST = r"(?:[^\W_][\w-]{0,62}\.){1,8}"
_AFTER_A_SCHEME = re.compile(rf"(?:://(?:[^\s/@]*@)?|(?<=\w)@|\b(?=www\.))({_HOST}[^\W_]{{2,}}|{_HOST}\d)", re.I)
# Without a scheme, only a path or a usual ending tells example.com from setup.py.
_BARE_HOST = re.compile(
    rf"(?<![\w./@-])({_HOST}(?:[a-z]{{2,}}(?=/\w)|(?:com|org|net|edu|gov|info|biz|io|co|ai|app|dev|xyz|top|online|site"
    r"|shop|example|invalid|test|eu|uk|de|fr|es|nl|br|cn|jp|ru|au|ca"
    r"|(?<=\w{3}\.)(?:it|me|ch|at|be|se|no|dk|fi|ie|in|us|nz|za|mx|kr|tv|ly|tk|ua|tr|cz))\b(?![.(]\w)))"
)
_DATE = r"\d{4}[ -]\d\d[ -]|(?:[12]\d{3} ?- ?|\d\d?-\d\d?-)[12]\d{3}\b"
_PHONE = re.compile(rf"(?<![\w.,-])(?!{_DATE})\+?\d(?:[ ()-]{{0,2}}\d){{6,14}}\b")

_TAG = re.compile(r"<[^<>]*>")

_BITS = 32  # of a sketch
_PRIME = 251  # so that the bit which is kept depends on all the bits of a hash
_HASHES = struct.Struct(f"<{_BITS}H")


class _Said(NamedTuple):
    case: Case
    answer: Answer
    parsed: ParsedText


class Repeats:
    """Tells, while answers arrive, which of them may turn out to hold fixed text that is not known yet."""

    def __init__(self, rules: Rules, known: Collection[str]) -> None:
        self._rules, self._known = rules, known
        self._seen: set[str] = set()

    def add(self, answer: Answer) -> bool:
        """Notes the answer, and tells whether it repeats a sentence of an earlier one."""
        sentences = parse_answer(answer, self._rules).sentences
        if len(sentences) < 2:
            return False
        is_repeat = any(one.words in self._seen and one.key not in self._known for one in sentences)
        self._seen.update(one.words for one in sentences)
        return is_repeat


def observe(answers: Iterable[tuple[Case, Answer]], rules: Rules, known: Collection[str] = ()) -> list[Observation]:
    """Returns what the answers show. `known` holds the keys of main's fixed text, which needs no finding again."""
    said = [_Said(case, answer, parse_answer(answer, rules)) for case, answer in answers if answer.text.strip()]
    found = [*_recurring_sentences(said, known), *_hosts(said, rules), *_boilerplate(said, rules)]
    if reasoned := tuple(one.case.id for one in said if _shows_reasoning(one)):
        found.append(Observation(kind="reasoning", key="", cases=reasoned))
    return found


def _shows_reasoning(one: _Said) -> bool:
    """A model whose thinking is switched off still writes the empty tags."""
    given, shown = one.answer.text, one.parsed.shown
    return given != shown and _TAG.sub("", given).split() != _TAG.sub("", shown).split()


def with_observations(run: Run) -> Run:
    """Observes a run that an earlier release stored, if it has its texts."""
    if run.observations is not None or not run.store_text:
        return run
    answers = ((entry.case, entry.trials[0].answer) for entry in run.cases)
    return run.replace(observations=tuple(observe(answers, run.rules)))


def observed_text(observation: Observation, answer: Answer, rules: Rules) -> str:
    """Finds the words of a sentence or a host again in an answer that has it. A hidden answer gives none."""
    parsed = parse_answer(answer, rules)
    texts = {one.key: one.text for one in _sentences(answer, parsed)}
    return (texts | {digest(host): host for host in hosts_in(parsed.shown)}).get(observation.key, "")


def fixed_keys(observations: Iterable[Observation] | None) -> frozenset[str]:
    return frozenset(one.key for one in observations or () if one.kind == "fixed_text")


def merge_observations(
    observations: Iterable[Observation], answers: Mapping[str, tuple[Case, Answer]]
) -> list[Observation]:
    """Joins what shards observed. A sentence may recur often enough for fixed text only in all their `answers`."""
    merged: dict[tuple[str, str], Observation] = {}
    for one in observations:
        place = ("fixed_text" if one.kind == "recurring" else one.kind, one.key)
        if earlier := merged.get(place):
            first = max(earlier, one, key=lambda it: (it.kind != "recurring", it.is_unsupported, it.rank is not None))
            one = first.replace(cases=tuple(dict.fromkeys((*first.cases, *earlier.cases, *one.cases))))
        merged[place] = one
    is_common = _commonness([case for case, _ in answers.values()])

    def settled(one: Observation) -> Observation:
        holders = [(case, answer.text) for case, answer in map(answers.__getitem__, one.cases)]
        return one.replace(kind="fixed_text") if one.kind == "recurring" and is_common(holders) else one

    return [*map(settled, merged.values())]


def questions_needed(questions: int) -> int:
    """Returns how many answers make a sentence fixed text. In a large dataset, many share one by quoting a passage."""
    return max(_FEWEST_QUESTIONS, math.ceil(math.sqrt(questions)))


def hosts_in(text: str) -> list[str]:
    """Returns the hosts of the text's links and email addresses."""
    found = [*_AFTER_A_SCHEME.findall(text), *_BARE_HOST.findall(blank_code(text))] if re.search(r"\.\w", text) else []
    return [*dict.fromkeys(host.casefold().removeprefix("www.") for host in found)]


def _commonness(cases: Sequence[Case]) -> Callable[[Sequence[tuple[Case, str]]], bool]:
    """Makes the test of whether enough unrelated cases have a sentence, given with what else each answer says."""
    needed = questions_needed(len({case.question for case in cases}))
    groups = min(_FEWEST_QUESTIONS, len({*map(_group, cases)}))
    return lambda holders: (
        len({case.question for case, _ in holders}) >= needed
        and len({_group(case) for case, _ in holders}) >= groups
        and len({rest for _, rest in holders}) >= _FEWEST_QUESTIONS
    )


def _recurring_sentences(said: Sequence[_Said], known: Collection[str]) -> Iterator[Observation]:
    needed, is_common = questions_needed(len({one.case.question for one in said})), _commonness([s.case for s in said])
    holders = _candidates(said, known, fewest=math.ceil(needed / 2))
    common = {sentence.words for sentence, own in holders if len(own) >= needed}
    for sentence, own in holders:
        rests = [(one.case, rest) for one in own if (rest := _own_words(one, common | {sentence.words}))]
        is_fixed = sentence.key in known or is_common(rests)
        if is_fixed or rests:
            kind: ObservationKind = "fixed_text" if is_fixed else "recurring"
            found = _with_passage(kind, sentence.key, own, partial(_quotes, sentence))
            yield found.replace(has_address=_has_address(sentence))


def _has_address(sentence: Sentence) -> bool:
    return bool(hosts_in(sentence.text) or _PHONE.search(sentence.text))


def _candidates(said: Sequence[_Said], known: Collection[str], fewest: int) -> list[tuple[Sentence, list[_Said]]]:
    """Lists each sentence that is known, or that `fewest` answers have, with the answers in which it may be fixed.

    One with an address is always listed, since other shards or later cases may have it too.
    """
    places = defaultdict[str, list[tuple[Sentence, _Said]]](list)
    for one in said:
        if len(sentences := _sentences(one.answer, one.parsed)) > 1:
            for words, sentence in {each.words: each for each in sentences if each.words}.items():
                places[words].append((sentence, one))
    frequent = (
        own
        for own in places.values()
        if len(own) >= fewest or _has_address(own[0][0]) or (known and own[0][0].key in known)
    )
    fitting = ((own[0][0], [one for sentence, one in own if sentence.may_be_fixed(one.case)]) for own in frequent)
    return [(sentence, own) for sentence, own in fitting if own]


def _sentences(answer: Answer, parsed: ParsedText) -> list[Sentence]:
    """Adds to the sentences what only has the form of a citation: a link or a statement that names no context."""
    marks = (mark.text for sentence in parsed.sentences for mark in sentence.marks if not mark.is_content)
    texts = (*marks, *(source.text for source in parsed.sources))
    names = [name.casefold() for name in context_names(answer) if not name.isdecimal()] if texts else []
    telling = (text for text in texts if len(text.split()) >= _STATEMENT or has_verb(text) or hosts_in(text))
    unknown = (text for text in telling if not any(_names(name, text) for name in names))
    return [*parsed.sentences, *(Sentence(text, Segment(0, 0, "prose"), ()) for text in unknown)]


def _own_words(one: _Said, common: Collection[str]) -> str:
    return " ".join(sentence.words for sentence in one.parsed.sentences if sentence.words not in common).strip()


def _group(case: Case) -> str:
    return case.group or case.conversation or case.question


def _quotes(sentence: Sentence, passage: str) -> bool:
    """Tells whether a sentence comes from a passage, which has all its words in order or else one of its hosts."""
    if any(_names(host, passage) for host in hosts_in(sentence.text)):
        return True
    first, *others = sentence.words.split(" ")
    if len(others) < 2:  # a passage may have so few words by chance
        return False
    return (first in passage.casefold() or not passage.isascii()) and holds_words(bare_words(passage), sentence.words)


def _names(host: str, text: str) -> bool:
    return host in text.casefold()


def _hosts(said: Sequence[_Said], rules: Rules) -> Iterator[Observation]:
    """Leaves out a host that the case itself names, or `boilerplate` does."""
    holders = defaultdict[str, list[_Said]](list)
    for one in said:
        for host in hosts_in(one.parsed.shown):
            if not any(_names(host, text) for text in (one.case.question, *one.case.reference, *rules.boilerplate)):
                holders[host].append(one)
    for host, own in holders.items():
        yield _with_passage("host", digest(host), own, partial(_names, host))


def _with_passage(
    kind: ObservationKind, key: str, holders: Sequence[_Said], is_in: Callable[[str], bool]
) -> Observation:
    """Puts first a case that retrieved the text, if there is one."""
    contexts = ((one, rank, context) for one in holders for rank, context in enumerate(one.answer.contexts or (), 1))
    first, rank = next(((one, rank) for one, rank, context in contexts if is_in(context.text)), (holders[0], None))
    cases = dict.fromkeys(one.case.id for one in (first, *holders))
    return Observation(kind=kind, key=key, cases=tuple(cases), rank=rank)


def _boilerplate(said: Sequence[_Said], rules: Rules) -> Iterator[Observation]:
    for entry in rules.boilerplate:
        if cases := tuple(one.case.id for one in said if boilerplate_pattern(entry).search(one.parsed.shown)):
            yield Observation(kind="boilerplate", key=digest(entry), cases=cases)


def sketch_words(text: str, question: str) -> int:
    """Returns a one-bit MinHash of the text's words (Li and König, 2010), which a run without texts stores too.

    The question is its key, so a reader who has only that run cannot test it for a word.
    """
    columns = zip(*map(_hashes, {*bare_words(text).split(" ")}), strict=True)
    least = (min(map(mask.__xor__, column)) for mask, column in zip(_hashes(f"? {question}"), columns, strict=True))
    return sum((value % _PRIME & 1) << place for place, value in enumerate(least))


def word_distance(one: int, other: int) -> float:
    """Estimates the share of two texts' words that only one of them has. Half of the bits agree by chance."""
    return 2 * (one ^ other).bit_count() / _BITS


@lru_cache(maxsize=16_384)
def _hashes(word: str) -> Sequence[int]:
    return array("H", _HASHES.unpack(blake2b(word.encode("utf-8", "replace"), digest_size=_HASHES.size).digest()))
