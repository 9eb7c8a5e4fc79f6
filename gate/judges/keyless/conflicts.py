"""Finds where a claim follows its source closely, and then says something else.

Word overlap cannot see these: one word differs, and it may well stand elsewhere in the source. So each term is
looked up by its neighbours. If they surround a rival in the source (another number, another name, the same word
negated) better than they surround the term itself, the claim conflicts with the source.
"""

import heapq
import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from gate.judges.keyless.denials import find_denial_by_pronoun
from gate.judges.keyless.lexicon import APPROXIMATIONS, IMPLIED_NEGATIONS
from gate.judges.keyless.literals import other_literal
from gate.judges.keyless.misplaced_values import find_misplaced_value
from gate.judges.keyless.numbers import rounds_to
from gate.judges.keyless.source import Source
from gate.judges.keyless.terms import Sentence, Term, is_respelling, opposites

_SENTENCES = 8  # those of the source that share the most with the claim
_REACH = 4  # terms on each side
_ENOUGH = 3.0  # neighbours in common, of which an adjacent one counts double
_MARGIN = 1.0
_CLOSE = 0.6  # of a term's neighbours, in the rival's sentence
_RETOLD = 0.75  # of a claim's terms, in one sentence
_HERE, _THERE = "is negated, but not in {}", "is negated only in {}"


class Mention(NamedTuple):
    """A term at its position in a sentence."""

    sentence: Sentence
    position: int

    @property
    def term(self) -> Term:
        return self.sentence.terms[self.position]

    def beside(self, step: int) -> set[str | None]:
        """Returns the next key on one side, and the first past the rest of a name. `None` is the sentence's edge."""
        terms = self.sentence.terms[self.position :: step][1:]
        in_name = self.term.text[0].isupper()
        past = next((term.key for term in terms if not (in_name and term.text[0].isupper())), None)
        return {terms[0].key if terms else None, past}

    def around(self, reach: int = _REACH) -> tuple[Term, ...]:
        return self.sentence.terms[max(self.position - reach, 0) : self.position + reach + 1]

    def fit(self, other: "Mention") -> float:
        """Scores how alike the two terms' surroundings are."""
        shared = {term.key for term in self.around()} & {term.key for term in other.around()}
        same_lead = self.term.before == other.term.before
        return len(shared - {self.term.key, other.term.key}) + self.sides_shared(other) + 0.5 * same_lead

    def sides_shared(self, other: "Mention") -> int:
        return sum(bool(self.beside(step) & other.beside(step)) for step in (-1, 1))

    def follows(self, other: "Mention") -> float:
        """Returns the share of this term's neighbours that the other's sentence holds."""
        neighbours = {term.key for term in self.around()} - {self.term.key}
        return len(neighbours & other.sentence.keys) / len(neighbours) if neighbours else 0.0


def find_conflict(claim: Sentence, question: Sentence, source: Source, name: str) -> str | None:
    """Describes the claim's first conflict with the source, which the description calls `name`."""
    return (
        _in_place(claim, source, name)
        or _other_bound(claim, source, name)
        or _other_literal(claim, question, source, name)
        or find_misplaced_value(claim, question, source, name)
        or find_denial_by_pronoun(claim, source, name)
    )


def _other_bound(claim: Sentence, source: Source, name: str) -> str | None:
    term = next(filter(source.in_other_direction, claim.terms), None)
    return term and f'"{term.text}" is {"an upper" if term.bound > 0 else "a lower"} limit in {name}'


def _other_literal(claim: Sentence, question: Sentence, source: Source, name: str) -> str | None:
    found = other_literal(claim.text, source.text, question.text)
    return found and f'"{found[0]}" is "{found[1]}" in {name}'


def _in_place(claim: Sentence, source: Source, name: str) -> str | None:
    if claim.cells:  # a row's neighbours are other columns, in any order
        return None
    prose = (sentence for sentence in source.sentences if not (sentence.cells or sentence.is_header))
    related = heapq.nlargest(_SENTENCES, prose, key=lambda sentence: len(sentence.keys & claim.keys))
    mentions = [mention for sentence in related for mention in _mentions(sentence)]
    for mention in _mentions(claim):
        if rival := _swapped(mention, mentions, source):
            return f'"{mention.term.text}" stands where "{rival.term.text}" does in {name}'
        if rival := _flipped(mention, mentions):
            return f'"{mention.term.text}" {(_HERE if mention.term.negated else _THERE).format(name)}'
    if not related or len(related[0].keys & claim.keys) < 2 or not _keeps_to(claim, related[0]):
        return None
    return (
        _borrowed_fact(claim, related[0], mentions, name)
        or _unmatched_denial(claim, related[0], mentions, name)
        or _extra_denial(claim, related[0], name)
    )


def _extra_denial(claim: Sentence, original: Sentence, name: str) -> str | None:
    """Finds a claim that retells a whole sentence with one "not" more or fewer, wherever that stands."""
    if not _keeps_to(original, claim) or _is_other_case(claim, original):
        return None
    for one, other, where in ((claim, original, _HERE), (original, claim, _THERE)):
        negated = [term for term in one.terms if term.negated]
        implied = [term for term in other.beyond(one) if term.text.casefold() in IMPLIED_NEGATIONS]
        shared = Counter(term.clause for term in one.terms if term.key in other.keys)
        kept = sum(term.key in other.keys or shared[term.clause] >= 2 for term in negated)
        if kept > sum(term.negated for term in other.terms) + len(implied):
            return f'"{negated[-1].text}" {where.format(name)}'
    return None


def _borrowed_fact(claim: Sentence, original: Sentence, mentions: list[Mention], name: str) -> str | None:
    """Finds a claim that retells one sentence, but swaps one of its facts for a like one that belongs elsewhere."""
    dropped = original.beyond(claim)
    for mention in _mentions(claim):
        if mention.term.key in original.keys:
            continue
        rival = next(
            (term for term in dropped if _fact_kind(term) and _fact_kind(term) == _fact_kind(mention.term)), None
        )
        allies = [other for other in mentions if other.term.key == mention.term.key]
        # A copy with one fact changed is supported only by a sentence that is as near to it.
        is_copy = claim.keys - original.keys == {mention.term.key}
        homes = [ally for ally in allies if not is_copy or len(claim.keys - ally.sentence.keys) < 2]
        if rival and allies and max(map(mention.fit, homes), default=0) < _ENOUGH:
            return f'"{mention.term.text}" is "{rival.text}" in the matching sentence of {name}'
    return None


def _fact_kind(term: Term) -> str | None:
    if term.is_figure:
        return "year" if term.is_year else "amount"
    return "date" if term.kind == "date" else None


def _unmatched_denial(claim: Sentence, original: Sentence, mentions: list[Mention], name: str) -> str | None:
    """Finds a claim that retells a stretch of one sentence, where only one of the two has a "not"."""
    shared = [position for position, term in enumerate(original.terms) if term.key in claim.keys]
    opens_reworded = claim.terms[0].key not in original.keys
    stretch = original.terms[max(shared[0] - opens_reworded, 0) : shared[-1] + 1]
    if len(stretch) > len(claim.terms) + 2:
        return None
    # A clause that the claim leaves out takes its "not" with it.
    clauses = Counter(original.terms[position].clause for position in shared)
    stretch = tuple(
        term for term in stretch if term.key in claim.keys or clauses[term.clause] >= min(2, max(clauses.values()))
    )
    # A denial is the claim's own only in a clause that the sentence has too, and if no other sentence makes it.
    elsewhere = {one.term.key for one in mentions if one.term.negated} - original.keys
    retold = {term.clause for term in claim.terms if term.key in original.keys}
    own = [one.term for one in _mentions(claim) if one.term.clause in retold and not _says_both(one)]
    sides = ([term for term in own if term.key not in elsewhere], original.terms, _HERE), (stretch, claim.terms, _THERE)
    for one, other, where in sides:
        negated = [term for term in one if term.negated]
        if len(negated) > _denials(other):
            return f'"{negated[-1].text}" {where.format(name)}'
    return None


def _mentions(sentence: Sentence) -> Iterator[Mention]:
    return (Mention(sentence, position) for position in range(len(sentence.terms)))


def _swapped(mention: Mention, mentions: list[Mention], source: Source) -> Mention | None:
    if mention.term.kind == "word" and not opposites(mention.term.key) and not mention.term.text[0].isupper():
        return None
    rivals = [
        other for other in mentions if _are_rivals(mention.term, other.term, source) and _takes_place(mention, other)
    ]
    allies = [other for other in mentions if other.term.key == mention.term.key]
    if any(mention.sentence.keys <= ally.sentence.keys for ally in allies):
        # One sentence holds the whole claim, so a rival counts only in a sentence that holds all the rest of it.
        rivals = [other for other in rivals if mention.sentence.keys - {mention.term.key} <= other.sentence.keys]
    return None if any(_vouches(ally, mention) for ally in allies) else _best_rival(mention, rivals, allies)


def _vouches(ally: Mention, mention: Mention) -> bool:
    """Tells whether the source puts the term just as the claim does, so that a rival in a like sentence is no matter.

    The claim may hold that whole sentence, or both may be the term's entry in a list of definitions.
    """
    quoted, claimed = (" ".join(term.key for term in one.sentence.terms) for one in (ally, mention))
    is_quoted = len(ally.sentence.keys) >= _ENOUGH and f" {quoted} " in f" {claimed} "
    is_entry = all(one.sentence.text.startswith(f"{one.term.text}:") for one in (ally, mention))
    has_facts = any(term.kind != "word" for term in mention.sentence.terms[1:])
    return (
        (is_quoted and mention.fit(ally) >= _ENOUGH) or (is_entry and not has_facts) or _has_same_figures(mention, ally)
    )


def _has_same_figures(mention: Mention, ally: Mention) -> bool:
    """Tells whether a name has the same figures in its clause on both sides, in whatever order the words stand."""
    own, other = (
        {term.key for term in one.sentence.terms if term.is_figure and term.clause == one.term.clause}
        for one in (mention, ally)
    )
    shares_clause = sum(term.clause == ally.term.clause for term in ally.sentence.terms) <= _REACH + 1
    return mention.term.kind == "name" and bool(own) and own == other and shares_clause


def _are_rivals(term: Term, other: Term, source: Source) -> bool:
    return term.key != other.key and _are_of_a_kind(term, other, source) and not is_respelling(term, other)


def _are_of_a_kind(term: Term, other: Term, source: Source) -> bool:
    if other.key in opposites(term.key):
        return term.negated == other.negated
    if term.kind == other.kind == "number":
        return not (term.before in APPROXIMATIONS and rounds_to(other.key, term.key))
    if term.kind in ("unit", "date"):
        return term.kind == other.kind
    if not (other.text[0].isupper() and term.text[0].isupper() and {term.kind, other.kind} <= {"word", "name"}):
        return False
    # A sentence's first word has a capital anyway, so it counts only if the source shows the rival to be a name.
    is_name = (
        term.kind == "name" or term.key in source.names or (other.key in source.names and other.before == term.before)
    )
    return is_name and not _may_abbreviate(term, other)


def _takes_place(mention: Mention, other: Mention) -> bool:
    """Tells whether the rival is in the very slot, and is no other item of the same list or half of the same name."""
    follows = mention.follows(other)
    if follows < _CLOSE or _count(other.term, mention.around()) >= _count(other.term, other.around()):
        return False
    if _count(mention.term, other.around(2)) >= _count(mention.term, mention.around(2)):
        return False
    sides = mention.sides_shared(other)
    return sides == 2 or (sides == 1 and follows == 1 and mention.term.before == other.term.before)


def _may_abbreviate(one: Term, other: Term) -> bool:
    """Tells whether one term may be short for the other, as "FL" is for "Florida" and "UK" for "Kingdom"."""
    short, long = sorted((one.text, other.text), key=len)
    return short.isupper() and not long.isupper() and len(short) <= 3 and long[0] in short


def _count(term: Term, among: tuple[Term, ...]) -> int:
    return sum(other.key == term.key for other in among)


def _flipped(mention: Mention, mentions: list[Mention]) -> Mention | None:
    same = [other for other in mentions if other.term.key == mention.term.key]
    flipped = [other for other in same if _denies(mention, other) or _denies(other, mention)]
    if _says_both(mention):
        return None
    close = [
        other
        for other in flipped
        if mention.follows(other) >= _CLOSE
        and _retells(mention, other.sentence)
        and not _is_other_case(mention.sentence, other.sentence)
    ]
    return _best_rival(mention, close, [other for other in same if other not in flipped])


def _is_other_case(claim: Sentence, original: Sentence) -> bool:
    """Tells whether a "not" only moved between a condition and its result: "if not late, free", "if late, not free"."""
    are_conditions = all(re.search(r"\b(?:if|unless)\b", one.text, re.I) for one in (claim, original))
    return are_conditions and _denials(claim.terms) == _denials(original.terms)


def _says_both(mention: Mention) -> bool:
    return len({term.negated for term in mention.sentence.terms if term.key == mention.term.key}) == 2


def _retells(mention: Mention, original: Sentence) -> bool:
    """Tells whether the claim, or the term's own clause, keeps so close to a sentence that one "not" reverses it."""
    claim = mention.sentence
    clause = {term.key for term in claim.terms if term.clause == mention.term.clause}
    return _keeps_to(claim, original) or (len(clause) >= 3 and clause <= original.keys)


def _keeps_to(claim: Sentence, original: Sentence) -> bool:
    return len(claim.keys - original.keys) <= max((1 - _RETOLD) * len(claim.keys), 1)


def _denies(mention: Mention, other: Mention) -> bool:
    """Tells whether the first is negated, and nothing near the other could be the same denial in other words."""
    return mention.term.negated and not other.term.negated and _denials(other.around()) < _denials(mention.around())


def _denials(terms: tuple[Term, ...]) -> int:
    return sum(term.negated or term.text.casefold() in IMPLIED_NEGATIONS for term in terms)


def _best_rival(mention: Mention, rivals: list[Mention], allies: list[Mention]) -> Mention | None:
    """Returns the rival that fits the place well, and clearly better than any mention of the term itself (an ally)."""
    rival = max(rivals, key=mention.fit, default=None)
    if rival is None:
        return None
    enough = min(_ENOUGH, max(len(mention.sentence.keys) - 1, 2))
    return rival if mention.fit(rival) >= max(enough, max(map(mention.fit, allies), default=0) + _MARGIN) else None
