"""Finds a claim that says the opposite of its source where one of the two leaves its subject unsaid.

"It is not waterproof" shares one word with "The Orrin pump is waterproof", and a bare "Yes" shares none with anything.
"""

import re

from gate.judges.keyless.lexicon import IMPLIED_NEGATIONS, PERMISSIONS
from gate.judges.keyless.misplaced_values import table_says
from gate.judges.keyless.source import Source
from gate.judges.keyless.terms import Sentence, Term, opposites, read_sentence

_COVERED = 0.6  # of a claim's or a question's terms
_ASKS_LEAVE = re.compile(r"\b(?:can|could|may|allowed|permitted|possible)\b", re.I)
_QUALIFIED = re.compile(r"\b(?:if|unless|except|only|until|before|after|without|when|more than|over|under)\b", re.I)
_NEEDS = re.compile(r"\b(?:needs?|needed|requires?|required|must|necessary|mandatory)\b", re.I)
# They are opposites only as a reply: a shop that opens at nine also closes at five.
_CONTRARIES = {"open": "closed", "included": "excluded", "available": "unavailable", "supported": "unsupported"}
_HAS_PRONOUN = re.compile(r"\b(?:it|they|he|she)\b", re.I)


def find_denial_by_pronoun(claim: Sentence, source: Source, name: str) -> str | None:
    """Describes a term that is negated on one side only, in the sentence that best fits the claim and its subject."""
    meant = claim.keys | claim.implied

    def fit(sentence: Sentence) -> tuple[int, int]:
        return len(claim.keys & (sentence.keys | sentence.implied)), len(meant & (sentence.keys | sentence.implied))

    for term in claim.terms:
        mentions = [
            (sentence, other) for sentence in source.sentences for other in sentence.terms if other.key == term.key
        ]
        best = max((fit(sentence) for sentence, _ in mentions), default=(0, 0))
        closest = [(sentence, other) for sentence, other in mentions if fit(sentence) == best]
        if best[0] < max(0.8 * len(claim.keys), 1) or best[1] < 2:
            continue
        if all(
            _has_pronoun(claim, sentence) and _is_reversed(term, claim, other, sentence) for sentence, other in closest
        ):
            return f'"{term.text}" ' + (
                f"is negated, but not in {name}" if term.negated else f"is negated only in {name}"
            )
    return None


def _has_pronoun(*sentences: Sentence) -> bool:
    return any(sentence.implied or _HAS_PRONOUN.search(sentence.text) for sentence in sentences)


def _is_reversed(term: Term, claim: Sentence, other: Term, sentence: Sentence) -> bool:
    affirmed = (other, sentence) if term.negated else (term, claim)
    return term.negated != other.negated and not _may_deny(*affirmed)


def _may_deny(term: Term, sentence: Sentence) -> bool:
    """Tells whether a term's clause has a denial somewhere, or a word that can stand for one."""
    clause = (other for other in sentence.terms if other.clause == term.clause)
    return any(other.negated or _stands_for_not(other) for other in clause)


def _stands_for_not(term: Term) -> bool:
    return term.text.casefold() in IMPLIED_NEGATIONS and (term.before, term.text) != ("for", "free")


def find_other_reply(says_yes: bool, question: Sentence, source: Source) -> str | None:
    """Describes why the source does not bear out a bare yes or no, if it plainly does not."""

    def covered(sentence: Sentence) -> int:
        return len(question.keys & (sentence.keys | sentence.implied))

    if (ticked := table_says(question.keys, source)) is not None:
        return None if ticked == says_yes else "the table in the contexts says otherwise"
    most = max(map(covered, source.sentences), default=0)
    if not most:
        return "the contexts do not speak of what was asked" if says_yes else None
    closest = [sentence for sentence in source.sentences if covered(sentence) == most]
    if question.denies or any(_reply(question, sentence) is not (not says_yes) for sentence in closest):
        return None
    return f"the contexts say otherwise: {closest[0].text}"


def _reply(question: Sentence, sentence: Sentence) -> bool | None:
    """Reads a sentence as a yes or a no to a closed question, or as neither."""
    unsaid = [term for term in question.terms if term.key not in sentence.keys | sentence.implied]
    if len(unsaid) > max((1 - _COVERED) * len(question.keys), 1) or sentence.cells or sentence.text.endswith("?"):
        return None
    if _QUALIFIED.search(sentence.text) and not _QUALIFIED.search(question.text):
        return None
    clause = _clause_on(question, sentence)
    if any(_is_contrary(term, other) for term in unsaid for other in clause.terms):
        return any(other.negated for other in clause.terms)
    if clause.denies:
        is_free = any(term.text.casefold() in IMPLIED_NEGATIONS for term in unsaid)  # "free", and "no charge"
        return None if is_free or any(term.kind != "word" and term.kind != "name" for term in unsaid) else False
    if any(map(_stands_for_not, clause.beyond(question))):
        return None
    gives_leave = _ASKS_LEAVE.search(question.text) and PERMISSIONS & set(sentence.text.casefold().strip(".").split())
    if _NEEDS.search(sentence.text) and all(_NEEDS.fullmatch(term.text) for term in unsaid):
        return True
    return True if not unsaid or (gives_leave and all(term.kind == "word" for term in unsaid)) else None


def _is_contrary(asked: Term, said: Term) -> bool:
    return said.key in opposites(asked.key) or _CONTRARIES.get(asked.text.casefold()) == said.text.casefold()


def _clause_on(question: Sentence, sentence: Sentence) -> Sentence:
    """Returns the side of a "but" that a question is about: the one with most of its terms, counting "it"."""
    sides = [read_sentence(side) for side in re.split(r";|\b(?:but|although|though|while|whereas)\b", sentence.text)]
    if len(sides) > 1 and _HAS_PRONOUN.search(sides[-1].text) and (sides[-1].keys - sides[0].keys) & question.keys:
        return sides[-1]
    return max(sides, key=lambda side: len(side.keys & question.keys))
