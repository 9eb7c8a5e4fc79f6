"""Checks a cited sentence against its own sources alone, and against the contexts that it passes over."""

from collections.abc import Sequence

from gate.judges.keyless.claims import read_claims
from gate.judges.keyless.embeddings import Embed, cosines
from gate.judges.keyless.source import Source
from gate.judges.keyless.support import read_support
from gate.judges.keyless.terms import Sentence
from gate.judges.keyless.weights import Observation

_TOGETHER = 2  # sentences; a claim whose terms are spread over more is not simply copied
_ELSEWHERE = 0.2  # the share of a claim's terms that another context must have over its sources
_INVENTED = 0.4  # the `invention` from which no nearness in meaning makes up for the missing terms


def read_citation(
    text: str, ranks: Sequence[int], contexts: Sequence[str], question: Sentence, embed: Embed
) -> list[Observation]:
    """Observes each claim of a sentence that cites the contexts at `ranks`, counted from 1.

    Experts' labels follow how near the claim is in meaning to the sentences behind it, and hardly its missing words.
    """
    own = Source(contexts[rank - 1] for rank in ranks)
    others = {rank: Source([context]) for rank, context in enumerate(contexts, 1) if rank not in ranks}
    claims = [own.respelt(claim, question) for claim in read_claims(text, question.text)]
    if not own.keys:
        return [Observation({"nearness": 0.0}, "", "", fault="its source is empty") for _ in claims]
    observations = []
    for claim, seen in zip(claims, read_support(text, claims, own, question, embed), strict=True):
        is_held = not seen.features["terms_missing"] and len(own.evidence(claim)) <= _TOGETHER
        nearness = 1.0 if is_held else cosines(embed, claim.text, [own.premise(claim)])[0]
        invented = seen.if_not if seen.features["invention"] >= _INVENTED else None
        fault = _said_elsewhere(claim, own, others) or seen.fault or invented
        observations.append(seen._replace(features={"nearness": nearness}, fault=fault))
    return observations


def _said_elsewhere(claim: Sentence, own: Source, others: dict[int, Source]) -> str | None:
    """Finds a mark that points at the wrong passage: the one that says this is retrieved too, and is not cited."""
    best = max(others, key=lambda rank: _held(claim, others[rank]), default=None)
    if best is not None and _held(claim, others[best]) - _held(claim, own) >= _ELSEWHERE:
        return f"context {best} says this, and is not cited"
    return None


def _held(claim: Sentence, source: Source) -> float:
    return 1 - len({term.key for term in source.lacks(claim.terms, claim)}) / len(claim.keys)
