"""Finds a value that a claim gives to the wrong owner, such as the price from another row of a table.

The source does hold such a value, so no overlap shows the fault. Both texts are therefore read as facts: a value, and
the terms that it is about. A claim is wrong when another fact fits what it is about better than any with its value.
"""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from gate.judges.keyless.source import Source
from gate.judges.keyless.terms import Sentence, Term


class OwnedValue(NamedTuple):
    """A value in a text, with the words that say what it is the value of."""

    value: Term
    about: tuple[frozenset[str], ...]
    """The keys that say whose value it is: those nearest to it, then ever more."""
    sentence: Sentence
    column: int | None = None


def find_misplaced_value(claim: Sentence, question: Sentence, source: Source, name: str) -> str | None:
    """Describes the first value of the claim that the source gives to something else."""
    if fault := _other_tick(claim, question, source, name):
        return fault
    if claim.is_brief and not claim.cells:  # "$40" or "The Grove plan" is about what was asked
        claim = Sentence(claim.text, (*question.terms, *claim.beyond(question)), claim.implied)
    facts = [fact for sentence in source.sentences if sentence.keys & claim.keys for fact in _facts(sentence)]
    for said in _facts(claim):
        homes = [fact for fact in facts if fact.value.key == said.value.key]
        if not (said.value.is_figure or said.column is not None or any(home.column is not None for home in homes)):
            continue  # in prose, only figures have owners
        rivals = (fact for fact in facts if fact.value.key not in said.about[0])
        for rival in rivals if homes else ():
            if all(_could_replace(rival, home, said) and _fits_better(rival, home, said) for home in homes):
                return f'"{said.value.text}" stands where "{rival.value.text}" does in {name}'
    return None


def _could_replace(rival: OwnedValue, home: OwnedValue, said: OwnedValue) -> bool:
    """Tells whether two facts of the source are of one sort, as two prices or two cells of a column are."""
    if rival.sentence is home.sentence and rival.about == home.about:
        return False  # such as the two ends of a range
    in_table = rival.column is not None and home.column is not None
    if in_table and rival.column == home.column:
        return rival.value.is_figure == said.value.is_figure and not _is_given(rival, said)
    if _sort(rival.value) != _sort(said.value) or (
        not said.value.is_figure and rival.value.before != home.value.before
    ):
        return False
    return (in_table and said.value.is_figure) or said.column is not None or _are_parallel(rival, home)


def _is_given(rival: OwnedValue, said: OwnedValue) -> bool:
    """Tells whether the claim has some other word of the rival's cell."""
    cell = rival.sentence.cells[rival.column or 0]
    return any(term.key in said.about[0] for term in cell.terms if term.kind != "unit")


def _sort(term: Term) -> tuple[str, str, bool]:
    return term.kind if term.kind != "word" else "name", term.unit, term.is_year


def _are_parallel(one: OwnedValue, other: OwnedValue) -> bool:
    """Tells whether two figures are put in the same words but for their owners, as the items of a price list are."""
    first, second = (fact.about[0] - {fact.value.key} for fact in (one, other))
    owners = (first - second, second - first)
    return one.value.is_figure and one.value.before == other.value.before and all(len(own) == 1 for own in owners)


def _fits_better(rival: OwnedValue, home: OwnedValue, said: OwnedValue) -> bool:
    """Tells whether the rival shares all with the claim that the home does, and more. Nearer terms decide first."""
    for about in said.about:
        with_rival, with_home = (about & _owner(fact) - {said.value.key, said.value.unit} for fact in (rival, home))
        if with_rival != with_home:
            return with_rival > with_home
    # "The Heron" is the row "Heron", and not "Heron Pro".
    return _names_row(said, rival) and home.column is not None and not _names_row(said, home)


def _names_row(said: OwnedValue, fact: OwnedValue) -> bool:
    label = _keys(fact.sentence.cells[0].terms) if fact.sentence.cells else frozenset()
    return bool(label) and label <= frozenset().union(*said.about)


def _owner(fact: OwnedValue) -> frozenset[str]:
    return fact.about[0] | fact.sentence.implied if fact.column is None else fact.about[1]


@lru_cache(maxsize=4096)
def _facts(sentence: Sentence) -> tuple[OwnedValue, ...]:
    return tuple(_cell_facts(sentence) if sentence.cells else _prose_facts(sentence))


def _cell_facts(row: Sentence) -> Iterator[OwnedValue]:
    label = _keys(row.cells[0].terms)
    for column, cell in enumerate(row.cells[1:], 1):
        own = _keys(cell.terms)
        for term in cell.terms:
            yield OwnedValue(term, (label | own, label | own | cell.heading), row, column)


def _prose_facts(sentence: Sentence) -> Iterator[OwnedValue]:
    """Yields each term with its stretch of the sentence, which is cut at the end of each clause with a figure."""
    stretches: list[list[Term]] = [[]]
    for _, terms in groupby(sentence.terms, lambda term: term.clause):
        if any(term.is_figure for term in stretches[-1]):
            stretches.append([])
        stretches[-1] += terms
    for stretch in stretches:
        about = (_keys(stretch), sentence.keys - _figures(sentence.terms), sentence.implied)
        yield from (OwnedValue(term, about, sentence) for term in stretch)


def _keys(terms: Sequence[Term]) -> frozenset[str]:
    return frozenset(term.key for term in terms)


def _figures(terms: Sequence[Term]) -> frozenset[str]:
    return frozenset(term.key for term in terms if term.is_figure)


def _other_tick(claim: Sentence, question: Sentence, source: Source, name: str) -> str | None:
    """Finds a claim that says yes where its cell of the source's table says no, or the reverse."""
    meant = claim.keys | claim.implied | (question.keys if claim.is_brief else frozenset())
    for about, says in _ticks(claim) if claim.cells else [(meant, not claim.denies)]:
        if table_says(about, source) is (not says):
            return f"the table in {name} says {'no' if says else 'yes'} to this"
    return None


def table_says(about: frozenset[str], source: Source) -> bool | None:
    """Returns the yes or no in the cells whose row and column are both named in `about`, if those agree."""
    found = {tick for row in source.sentences for keys, tick in _ticks(row) if keys and keys <= about}
    return found.pop() if len(found) == 1 else None


def _ticks(row: Sentence) -> list[tuple[frozenset[str], bool]]:
    return [(_keys(row.cells[0].terms) | cell.heading, cell.says) for cell in row.cells[1:] if cell.says is not None]
