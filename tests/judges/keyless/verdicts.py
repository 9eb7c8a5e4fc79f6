"""The keyless judge's verdicts on one answer, for tests that try many."""

from gate.judges.keyless.rules import examine_grounding, examine_reference
from gate.metrics.requests import GroundingRequest, ReferenceRequest


def grounded(examiner, question, answer, context):
    return examine_grounding(GroundingRequest(question=question, contexts=(context,), answer=answer), examiner).grounded


def correct(examiner, question, answer, reference):
    request = ReferenceRequest(question=question, references=(reference,), answer=answer)
    return examine_reference(request, examiner).correct


def wrongly_judged(examiner, question, frame, value, same, other):
    """Puts each spelling in the frame, and lists the verdicts that pass one of `other` or fail one of `same`."""
    return [
        (written, verdict)
        for written in (*same, *other)
        for verdict in (
            grounded(examiner, question, frame.format(written), frame.format(value)),
            correct(examiner, question, frame.format(written), value),
        )
        if verdict.holds != (written in same)
    ]
