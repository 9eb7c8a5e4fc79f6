"""Looks up terms and sentences in the text that claims are checked against."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from decimal import Decimal
from functools import cached_property
from itertools import pairwise

from gate.answers.values import Value, read_values, same_value, speaks_of_versions
from gate.judges.keyless.lexicon import APPROXIMATIONS, CARDINALS
from gate.judges.keyless.numbers import amount_of, rounds_to
from gate.judges.keyless.reading import read_text
from gate.judges.keyless.terms import Sentence, Term, plain, read_sentence
from gate.judges.keyless.units import unit_of

_EVIDENCE_SENTENCES = 4
_ACRONYM = re.compile(r"[A-Z]{2,6}s?")
_ENDINGS = frozenset({"n", "an", "ean", "ian", "es", "ish", "ic", "er", "est", "ern", "ment", "ion", "al", "ren"})


class Source:
    """The sentences of some contexts, an answer or a reference, ready to be searched."""

    def __init__(self, texts: Iterable[str]) -> None:
        self.text = "\n\n".join(texts := list(texts))
        self.sentences = list(dict.fromkeys(sentence for text in texts for sentence in read_text(text)))
        self.keys = frozenset(key for term in self.terms for key in (term.key, term.unit) if key)

    @cached_property
    def terms(self) -> list[Term]:
        return [term for sentence in self.sentences for term in sentence.terms]

    @cached_property
    def names(self) -> frozenset[str]:
        """The keys that the source writes as names, and never in lower case."""
        common = {term.key for term in self.terms if term.text.islower()}
        return frozenset(term.key for term in self.terms if term.kind == "name") - common

    @cached_property
    def _values(self) -> list[tuple[Value, str]]:
        texts = (plain(sentence.text) for sentence in self.sentences)
        return [(value, text[value.start : value.end]) for text in texts for value in read_values(text)]

    def respelt(self, sentence: Sentence, question: Sentence) -> Sentence:
        """Reads a sentence with each value that has several readings, such as "05/06/2020", as the source has it."""
        if all(term.key in self.keys and not term.unit for term in sentence.terms if term.kind in ("number", "date")):
            return sentence
        text = written = plain(sentence.text)
        for value in reversed(read_values(text)):
            if (value.kind != "number" or not speaks_of_versions(question.text)) and (other := self._spelling(value)):
                text = text[: value.start] + other + text[value.end :]
        terms = sentence.terms if text == written else read_sentence(text).terms
        return replace(sentence, terms=self._in_its_units([*map(self._as_its_hour, terms)]))

    def _in_its_units(self, terms: list[Term]) -> tuple[Term, ...]:
        """Puts "90 minutes" for "1.5 hours" or "1 hour 30 minutes", if that is how the source has the quantity."""
        end_of_last = len(terms)
        for start, end, quantity in reversed(list(_quantities(terms))):
            known = self._quantities.get(quantity, [])
            if known and end <= end_of_last and not any(one[0].key == terms[start].key for one in known):
                first = known[0][0]._replace(negated=terms[start].negated, bound=terms[start].bound)
                terms[start:end] = [one._replace(clause=terms[start].clause) for one in (first, *known[0][1:])]
                end_of_last = start
        return tuple(terms)

    @cached_property
    def _quantities(self) -> dict[tuple[str, Decimal], list[Sequence[Term]]]:
        found = defaultdict[tuple[str, Decimal], list[Sequence[Term]]](list)
        for sentence in self.sentences:
            for start, end, quantity in _quantities(sentence.terms):
                found[quantity].append(sentence.terms[start:end])
        return found

    def _spelling(self, value: Value) -> str | None:
        if any(other.key == value.key for other, _ in self._values):
            return None
        return next((written for other, written in self._values if same_value(value, other)), None)

    def _as_its_hour(self, term: Term) -> Term:
        """Takes "at nine" and "at 9 am" for one another, unless the source has "9 pm"."""
        alike = [other for other in self.terms if other.hour == term.hour] if term.hour else []
        if not alike or any(other.unit == term.unit for other in alike):
            return term
        return term._replace(key=alike[0].key, unit=alike[0].unit)

    def in_other_unit(self, term: Term) -> Term | None:
        """Returns the source's mention of a number, if it has that number only in other units or currencies."""
        mentions = [other for other in self.terms if other.key == term.key] if term.unit else []
        return mentions[0] if mentions and all(other.unit not in ("", term.unit) for other in mentions) else None

    def in_other_direction(self, term: Term) -> bool:
        """Tells whether it has a bound's number only as the opposite bound: "at most 4" for "at least 4"."""
        mentions = [other for other in self.terms if other.key == term.key] if term.bound else []
        return bool(mentions) and all(
            other.bound == -term.bound and other.negated == term.negated for other in mentions
        )

    def lacks(self, terms: Sequence[Term], sentence: Sentence) -> list[Term]:
        """Returns those of the sentence's `terms` that it holds in no form: plain, rounded, short or derived."""
        absent = [term for term in terms if term.key not in self.keys or self.in_other_unit(term)]
        if not absent:
            return []
        abbreviated = {term.key for short in self._acronyms for term in _spelt_out(short, sentence)}
        return [term for term in absent if term.key not in abbreviated and not self._has_variant(term)]

    def _has_variant(self, term: Term) -> bool:
        if term.kind == "number":
            exact = (other.key for other in self.terms if other.kind == "number")
            return term.before in APPROXIMATIONS and any(rounds_to(number, term.key) for number in exact)
        if _is_acronym(term) and any(_spelt_out(term, sentence) for sentence in self.sentences):
            return True
        return term.key in self._compounds or any(_derived(term.key, key) for key in self._by_start[term.key[:3]])

    @cached_property
    def _by_start(self) -> defaultdict[str, list[str]]:
        keys = defaultdict(list)
        for key in self.keys:
            keys[key[:3]].append(key)
        return keys

    @cached_property
    def _acronyms(self) -> frozenset[Term]:
        return frozenset(term for term in self.terms if _is_acronym(term))

    @cached_property
    def _compounds(self) -> frozenset[str]:
        """The source's neighbouring words joined, as "smartphone" for "smart phone"."""
        return frozenset(first.text.casefold() + second.key for first, second in pairwise(self.terms))

    def closest(self, text: Sentence) -> Sentence:
        """Returns the sentence that shares the most terms with the text. The source must not be empty."""
        return max(self.sentences, key=lambda sentence: len(sentence.keys & text.keys))

    def evidence(self, claim: Sentence) -> list[Sentence]:
        """Returns a few sentences that between them hold the most of the claim's terms, the best first."""
        chosen: list[Sentence] = []
        wanted = claim.keys & self.keys
        while wanted and len(chosen) < _EVIDENCE_SENTENCES:
            chosen.append(max(self.sentences, key=lambda s: (len(s.keys & wanted), len(s.keys & claim.keys))))
            wanted -= chosen[-1].keys
        return chosen

    def premise(self, claim: Sentence) -> str:
        """Joins the evidence in order, with the sentence before the best one, which says who "she" or "it" is."""
        positions = [self.sentences.index(sentence) for sentence in self.evidence(claim)] or [0]
        wanted = {*positions, max(positions[0] - 1, 0)}
        return " ".join(sentence.text for position, sentence in enumerate(self.sentences) if position in wanted)


def _quantities(terms: Sequence[Term]) -> Iterator[tuple[int, int, tuple[str, Decimal]]]:
    """Yields where each number with a unit starts and ends, and its dimension and size. Two in a row also add up."""
    last = None
    for position, (number, word) in enumerate(pairwise(terms)):
        unit = unit_of(word.text) if word.kind == "unit" and number.unit == word.key else None
        if unit is None or (amount := amount_of(number.key)) is None:
            continue
        yield position, position + 2, (unit.dimension, amount * unit.size)
        if last and last[:2] == (position - 2, unit.dimension):
            yield position - 2, position + 2, (unit.dimension, last[2] + amount * unit.size)
        last = position, unit.dimension, amount * unit.size


def _derived(one: str, other: str) -> bool:
    """Tells whether one word is the other with an ending that the stemmer leaves on, as "European" is for "Europe"."""
    shorter, longer = sorted((one, other), key=len)
    return len(shorter) >= 4 and longer.startswith(shorter) and longer[len(shorter) :] in _ENDINGS


def _is_acronym(term: Term) -> bool:
    return bool(_ACRONYM.fullmatch(term.text))


def _spelt_out(acronym: Term, sentence: Sentence) -> Sequence[Term]:
    """Returns the run of terms whose initials are the acronym.

    Two letters match too easily, so they need capitals, or the same word before them.
    """
    letters = acronym.text.removesuffix("s")
    initials = sentence.initials if len(letters) == 2 else sentence.initials.upper()
    if (start := initials.find(letters)) >= 0:
        return sentence.terms[start : start + len(letters)]
    for one, other in pairwise(sentence.terms) if len(letters) == 2 else ():
        is_led_alike = acronym.before in (one.before, str(CARDINALS.get(one.before))) and acronym.before != "the"
        if is_led_alike and other.before == one.text.casefold() and (one.text[0] + other.text[0]).upper() == letters:
            return one, other
    # Small words may count too, as in "single sign-on" and "paid time off".
    words = re.findall(r"[A-Za-z]+", sentence.text) if len(letters) > 2 and letters[0] in initials else []
    start = "".join(word[0] for word in words).upper().find(letters)
    run = words[start : start + len(letters)] if start >= 0 else []
    terms = [term for term in sentence.terms if term.text in run]
    return terms if len(terms) >= max(len(letters) - 1, 2) and terms[0].text == run[0] else ()
