"""Picks out the sentences of an answer that assert something."""

import re
from functools import lru_cache

from gate.answers.preparation import prepare_text
from gate.answers.sentences import split_sentences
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
    prepared = prepare_text(text, refused=False)
    frames = {part for one in prepared.sentences if one.role == "frame" for part in split_sentences(one.text)}
    sentences = (one for one in read_text(prepared.claimed, question) if not one.is_header and one.text not in frames)
    return tuple({sentence.text: sentence for sentence in sentences if sentence.terms}.values())


def without_attribution(claim: str) -> str:
    """Removes "according to the documents" from a claim, because no passage says that of itself or would entail it."""
    return _ATTRIBUTION.sub("", claim).strip() or claim
