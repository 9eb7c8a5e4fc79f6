"""What usually helps: for each way in which a case gets worse, and for each failure group."""

from gate.metrics.summary import FAILING
from gate.records.facts import Fact, causes
from gate.records.outcomes import Advice
from gate.report.sentences.phrases import words

BREACH = "Check that the search filters by the user's rights, and that no cache or fallback goes around the filter."
FOLLOW_UPS = "Only follow-up questions suffer, so check that the search still sees the conversation."

_REMEDIES: dict[type[Fact], str] = {
    causes.NothingRetrieved: "Check that the index is filled, and that no filter or threshold shuts everything out.",
    causes.PassageLost: "Look at what changed in the embeddings, the index, the query or top-k.",
    causes.Loss: "Look at the chunk size, the overlap and top-k, since the passages hold too little of the answer.",
    causes.PassageSlipped: "Look at what orders the passages: the reranker, the embeddings or the hybrid weights.",
    causes.PassageScoresFell: "Look at what orders the passages: the reranker, the embeddings or the hybrid weights.",
    causes.PassagesChanged: "Compare the passages of both sides in the report, then look at the chunking and top-k.",
    causes.PassageEdited: "If the new text is right, update these cases' references. If not, restore the document.",
    causes.QuoteLeft: "If the new text is right, update or remove these cases. If not, restore the document.",
    causes.Declines: "Check that the passages still reach the prompt, and how readily it tells the model to decline.",
    causes.AnswersUnanswerable: "Have the prompt tell the model to decline when the passages lack the answer.",
    causes.UnsupportedClaim: "Look at what changed in the model or its prompt, and hold it to the passages.",
    causes.UnknownSource: "Check that the prompt shows each passage under the name by which it is to be cited.",
    causes.WrongSource: "Check that the passages are numbered in the prompt as the app returns them.",
    causes.MissingSource: "Look at how the prompt asks for sources, and at whatever tidies the answer.",
    causes.CutShort: "Look at the token limit, the stop sequences and whatever trims the answer.",
    causes.LacksFacts: "Look at what the prompt says on length and completeness, and at the token limit.",
    causes.Fault: "Look at what changed in the prompt, the model or its settings.",
    causes.AppFailed: "Mend the app's error first, since a case with no answer counts as the worst score.",
    causes.JudgeFailed: "Scoring failed, not the app. Check the judge's key, quota and address, or your evaluator.",
}
_EMPTY = "The answers are empty, so look at the token limit and at how the model's reply is read."
_PROBLEM_AND_REMEDY = {
    "low_precision": ("Retrieval ranks useless contexts above useful ones", "Try a reranker, or tighter chunks."),
    "low_recall": (
        "Retrieval misses what the answer needs",
        "Try a larger top-k, hybrid search, or better embeddings.",
    ),
    "unfaithful": (
        "Answers make claims that the contexts do not support",
        "Demand stricter grounding in the prompt, or add a verification step.",
    ),
    "irrelevant": (
        "Answers stray from the question",
        "Constrain the prompt to the question, or work on query understanding.",
    ),
    "incorrect": ("Answers differ from the reference", "Check retrieval first, then the generation prompt."),
}


def remedy(fact: Fact | None) -> str:
    """Says what to look at for one explanation or fault. A kind with no remedy of its own gets that of its base."""
    if isinstance(fact, causes.Declines) and fact.empty:
        return _EMPTY
    return next((_REMEDIES[kind] for kind in type(fact).__mro__ if kind in _REMEDIES), "")


@words.register
def _advice(fact: Advice) -> str:
    problem, what_helps = _PROBLEM_AND_REMEDY[fact.group]
    figures = f"{fact.cases} of {fact.scored} cases under {FAILING} on {fact.metric}"
    return f"{problem} ({figures}). {what_helps}"
