"""Checks whether an answer agrees with a reference, be that a bare "308" or a few sentences."""

import re

from gate.answers.sentences import split_sentences
from gate.answers.values import MONTHS
from gate.judges.keyless.claims import read_claims
from gate.judges.keyless.commands import other_command
from gate.judges.keyless.conflicts import find_conflict
from gate.judges.keyless.embeddings import Embed, synonym_scores
from gate.judges.keyless.lexicon import APPROXIMATIONS
from gate.judges.keyless.numbers import rounds_to
from gate.judges.keyless.questions import expects, stance, yes_or_no
from gate.judges.keyless.source import Source
from gate.judges.keyless.terms import Sentence, Term, is_respelling, quote, read_sentence
from gate.judges.keyless.weights import Observation

_ASIDE = re.compile(r"\([^()]*\)")
_NICKNAMED = re.compile(r"(?P<given>(?:[A-Z][\w.]* ){1,2})[\"“'‘](?P<nickname>[A-Z]\w+)[\"”'’] (?=[A-Z])")
_MOSTLY = 0.75  # of a short answer's own terms


def read_agreement(reference: str, answer: str, question: Sentence, embed: Embed) -> Observation:
    """Measures how much of the reference the answer holds, and looks for a plain contradiction.

    Only what the reference adds to the question counts, so that an answer which echoes the question earns nothing.
    """
    expected = _read_whole(_by_one_name(reference, answer))
    if _turns_on_stance(reference, answer, question):
        right = stance(reference, question)
        return _all_or_nothing(stance(answer, question) == right, _yes_no(right))
    if not expected.terms:
        words, text = (" ".join(re.findall(r"\w+|[^\w\s.,!?]", one.casefold())) for one in (reference, answer))
        return _all_or_nothing(f" {words} " in f" {text} ", reference)
    said = Source([answer])
    expected = said.respelt(expected, question)
    wanted = expected.beyond(question) or list(expected.terms)
    missing = [term for term in said.lacks(wanted, expected) if not _nearly_said(term, said)]
    if _is_prose(expected):
        reworded = synonym_scores(embed, missing, said.terms)
        found = max(1 - (len(missing) - sum(reworded.values())) / len(wanted), _condensed(expected, answer, question))
        together = found
    else:
        found = 1 - len(missing) / len(wanted)
        respelt = {term.key for term in wanted if term not in missing} - said.keys
        together = len(said.closest(expected).keys & expected.keys | respelt) / len(expected.keys) if said.keys else 0.0
    features = {"reference_found": found, "found_together": together}
    return Observation(
        features,
        if_holds=f"the answer has the reference's {quote([term for term in wanted if term not in missing])}",
        if_not=f"the answer lacks the reference's {quote(missing or wanted)}",
        fault=_other_stance(reference, answer, question)
        or other_command(reference, answer, question.text)
        or _other_figure(expected, missing, said, question)
        or _contradiction(reference, said, wanted[0], question),
    )


def share_found(statement: Sentence, text: Source, question: Sentence) -> float:
    """Returns the share that the text holds of what the statement adds to the question."""
    statement = text.respelt(statement, question)
    wanted = statement.beyond(question) or list(statement.terms)
    return 1 - len(text.lacks(wanted, statement)) / len(wanted) if wanted else 0.0


def _by_one_name(reference: str, answer: str) -> str:
    """Reads 'Margaret "Peg" Moe' as "Peg Moe" if the answer says so, and else as "Margaret Moe"."""
    return _NICKNAMED.sub(
        lambda name: f"{name['nickname']} " if name["nickname"] in answer else name["given"], reference
    )


def _read_whole(reference: str) -> Sentence:
    """Reads a reference as one sentence, without the gloss of a short one such as "Mercury (planet)"."""
    whole = read_sentence(" ".join(split_sentences(reference)))
    bare = read_sentence(_ASIDE.sub("", whole.text))
    return bare if bare.terms and bare.is_brief else whole


def _is_prose(text: Sentence) -> bool:
    return len(text.text.split()) >= 6


def _turns_on_stance(reference: str, answer: str, question: Sentence) -> bool:
    """Tells whether one of the two only affirms or denies the question, which leaves nothing else to compare."""
    if stance(reference, question) is None:
        return False
    is_bare = (yes_or_no(text) is not None and not read_sentence(text).terms for text in (reference, answer))
    only_restates = not read_sentence(reference).beyond(question) and " or " not in question.text
    return any(is_bare) or (only_restates and stance(answer, question) is not None)


def _yes_no(said: bool | None) -> str:
    return "yes" if said else "no"


def _all_or_nothing(agrees: bool, expected: str) -> Observation:
    """Gives full or no agreement, for a reference that has no term to look for, such as "Yes" or "The Who"."""
    features = {"reference_found": float(agrees), "found_together": float(agrees)}
    return Observation(features, f'the answer says "{expected}"', f'the answer does not say "{expected}"')


def _nearly_said(term: Term, said: Source) -> bool:
    """Tells whether the answer has the term misspelt, run into what follows, or rounded with a word that says so."""
    if term.is_year:  # with a footnote's digit
        return any(other.text[:-1] == term.text and other.before in ("in", "since", *MONTHS) for other in said.terms)
    if term.kind == "number":
        rough = (other for other in said.terms if other.kind == "number" and other.before in APPROXIMATIONS)
        return any(rounds_to(term.key, other.key) for other in rough)
    return any(is_respelling(term, other) for other in said.terms)


def _condensed(expected: Sentence, answer: str, question: Sentence) -> float:
    """Gives credit to an answer such as "25 days", which says less than a long reference but nothing else."""
    offered = {term.key: term for claim in read_claims(answer) for term in claim.beyond(question)}
    shared = [term for key, term in offered.items() if key in expected.keys]
    kinds = expects(question.text)
    has_point = any(term.kind in kinds for term in shared) if kinds else len(shared) >= 2
    share = len(shared) / len(offered) if has_point else 0.0
    return share if share >= _MOSTLY else 0.0


def _other_stance(reference: str, answer: str, question: Sentence) -> str | None:
    expected, taken = stance(reference, question), stance(answer, question)
    is_outright = yes_or_no(reference) is not None or yes_or_no(answer) is not None
    if is_outright and None not in (expected, taken) and expected != taken:
        return f"the answer says {_yes_no(taken)}, and the reference {_yes_no(expected)}"
    return None


def _contradiction(reference: str, said: Source, point: Term, question: Sentence) -> str | None:
    """Describes where the answer contradicts the reference, if it does.

    The reference is looked up in the answer and not the reverse, since an answer may add the child's fare to the
    adult's.
    """
    statements = [said.respelt(statement, question) for statement in read_claims(reference, question.text)]
    for statement in statements:
        if conflict := find_conflict(statement, question, said, "the answer"):
            return f"the reference's {conflict}"
    is_positive = not any(term.negated for sentence in (*statements, question) for term in sentence.terms)
    return f'the answer negates "{point.text}"' if is_positive and _only_denies(point, said.sentences) else None


def _only_denies(wanted: Term, sentences: list[Sentence]) -> bool:
    """Tells whether each mention of the term follows a "not", at once or after the verb, as in "did not carry 308"."""
    denied = [
        any(near.negated for near in sentence.terms[max(position - 1, 0) : position + 1])
        for sentence in sentences
        for position, term in enumerate(sentence.terms)
        if term.key == wanted.key
    ]
    return bool(denied) and all(denied)


def _other_figure(expected: Sentence, missing: list[Term], said: Source, question: Sentence) -> str | None:
    """Reports that the reference's first number is missing, if it was asked for or the answer has another."""
    is_asked = "number" in expects(question.text)
    numbers = [term for term in expected.beyond(question) if term.is_figure or (is_asked and term.kind == "number")]
    if not numbers or numbers[0] not in missing:
        return None
    if other := said.in_other_unit(numbers[0]):
        return f"the answer has {other.text} in another unit or currency than the reference"
    for term in said.terms:
        if term.is_figure and term.is_year == numbers[0].is_year and term.key not in expected.keys | question.keys:
            return f"the answer has {term.text} where the reference has {numbers[0].text}"
    if is_asked and all(number in missing for number in numbers):
        return f"the answer lacks the reference's number {numbers[0].text}"
    return None
