"""Answers a reference request: is the answer correct, and which claims does it share with each reference?"""

from gate.judges.keyless.claims import read_claims
from gate.judges.keyless.examiner import Examiner, most_confident
from gate.judges.keyless.terms import Sentence, read_sentence
from gate.metrics.requests.reference import Overlap, ReferenceFinding, ReferenceRequest


def examine_reference(request: ReferenceRequest, examiner: Examiner) -> ReferenceFinding:
    question = read_sentence(request.question)
    verdicts = (examiner.agreement(reference, request.answer, question) for reference in request.references)
    return ReferenceFinding(
        refusal=False,
        correct=most_confident(verdicts, "there is no reference"),
        overlaps=tuple(_overlap(reference, request.answer, question, examiner) for reference in request.references),
    )


def _overlap(reference: str, answer: str, question: Sentence, examiner: Examiner) -> Overlap:
    """Sorts the claims of an answer and a reference by where they appear.

    A claim of the answer is its own unless it gives one of the shared statements, or a part of the reference.
    """

    def gives(statement: str, text: str) -> bool:
        return examiner.agreement(statement, text, question).holds

    statements = [statement.text for statement in read_claims(reference)]
    if not statements:
        return Overlap()
    both = [statement for statement in statements if gives(statement, answer)]
    claims = [claim.text for claim in read_claims(answer)]
    return Overlap(
        both=tuple(both),
        answer_only=tuple(
            claim
            for claim in claims
            if not (both and (gives(claim, reference) or any(gives(statement, claim) for statement in both)))
        ),
        reference_only=tuple(statement for statement in statements if statement not in both),
    )
