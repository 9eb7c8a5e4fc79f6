"""Works out what form of answer a question calls for, and whether an answer has it."""

import re
from collections.abc import Sequence

from gate.judges.keyless.claims import read_claims
from gate.judges.keyless.terms import BRIEF, Kind, Sentence

_RESTATED = 0.5  # of the question's terms
_FORMS: tuple[tuple[re.Pattern[str], frozenset[Kind]], ...] = (
    (
        re.compile(
            r"\bhow (?:many|much|long|old|far|often|large|big|tall|high|fast|soon)\b"
            r"|\b(?:what|which) (?:percentage|percent|number|age|year|century|decade|time)\b",
            re.I,
        ),
        frozenset({"number"}),
    ),
    (re.compile(r"^(?:\w+ )?when\b[^,]*$|\b(?:what|which) (?:date|day|month)\b", re.I), frozenset({"number", "date"})),
    (re.compile(r"^(?:\w+ )?(?:who|whom|whose|where)\b", re.I), frozenset({"name"})),
)
_CLOSED = re.compile(
    r"(?:^|[,.] )(?:is|are|am|was|were|do|does|did|can|could|may|must|should|will|would|has|have)\b", re.I
)
_YES_OR_NO = re.compile(
    r"[\W_]*(?:(yes|yep|yeah|true|correct)|no|nope|false|incorrect)(?:[\W_]*$|[*_]*\s?[,.!;:—–]| - )", re.I
)


def expects(question: str) -> frozenset[Kind]:
    """Returns the kinds of term that would answer the question, or none when its wording does not say."""
    return next((kinds for pattern, kinds in _FORMS if pattern.search(question)), frozenset())


def has_expected_form(answer: str, claims: Sequence[Sentence], question: Sentence) -> bool:
    """Tells whether the answer opens with the yes or no, number, date or name that is asked for, in a few words."""
    if yes_or_no(answer) is not None and is_closed(question):
        return True
    if not claims or len(claims[0].beyond(question)) > BRIEF:
        return False
    kinds, offered = expects(question.text), claims[0].beyond(question)
    if "name" in kinds and claims[0].is_brief and all(term.text[0].isupper() for term in offered):
        return bool(offered)
    return any(term.kind in kinds for term in offered)


def is_closed(question: Sentence) -> bool:
    """Tells whether yes or no would answer the question."""
    return bool(_CLOSED.search(question.text))


def restates(claim: Sentence, question: Sentence) -> bool:
    return len(claim.keys & question.keys) >= max(_RESTATED * len(question.keys), 1)


def stance(text: str, question: Sentence) -> bool | None:
    """Reads a text as yes or no, whether it says so or restates a closed question with or without a "not"."""
    if (said := yes_or_no(text)) is not None or not is_closed(question):
        return said
    claims = read_claims(text)
    # The first sentence may only name the subject: "The pump is new. It is not waterproof."
    whole = next((claim for claim in claims if question.keys <= claim.keys | claim.implied), None)
    if whole and whole.implied and any(term.negated and term.key in question.keys for term in whole.terms):
        return False
    for claim in claims[:1]:
        if restates(claim, question) or claim.keys <= question.keys:
            return not claim.denies
    return None


def yes_or_no(answer: str) -> bool | None:
    """Returns true or false for an answer that opens with yes or no, and `None` for any other."""
    opening = _YES_OR_NO.match(answer[:40])
    return None if opening is None else opening[1] is not None
