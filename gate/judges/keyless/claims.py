"""Picks out the sentences of an answer that assert something."""

import re
from functools import lru_cache

from gate.answers.preparation import claimed_text
from gate.answers.refusals import without_declines
from gate.answers.sentences import segments
from gate.judges.keyless.reading import read_text
from gate.judges.keyless.terms import Sentence

_SOURCES = r"(?:[\w']+ ){0,3}(?:passage|source|document|doc|context|excerpt|text|information)s?(?: (?:provided|given))?"
_ATTRIBUTION = re.compile(
    rf"(?:^|,? \(?)(?:based on|according to|as \w+ in) {_SOURCES}\)?(?:[,:](?= )|(?=\.?$))"
    rf"|^{_SOURCES} (?:also )?(?:state|say|mention|note|explain|indicate)s? that\b",
    re.I,
)


@lru_cache(maxsize=256)
def read_claims(text: str, question: str = "") -> tuple[Sentence, ...]:
    """Returns a text's claims as terms, each once. A pronoun that opens the text refers to the question."""
    text = claimed_text(text)
    for part in reversed(parts := segments(text)):
        words = text[part.start : part.end]
        is_framing = part.kind == "heading" or words.rstrip("*_ ").endswith((":", "?"))
        is_idle = is_framing and len(parts) > 1 and not any(map(str.isdigit, words))
        text = text[: part.start] + ("" if is_idle else without_declines(words, question)) + text[part.end :]
    sentences = (one for one in read_text(text, question) if not one.is_header)
    return tuple({sentence.text: sentence for sentence in sentences if sentence.terms}.values())


def without_attribution(claim: str) -> str:
    """Removes "according to the documents" from a claim, because no passage says that of itself or would entail it."""
    return _ATTRIBUTION.sub("", claim).strip() or claim
