"""The metrics of an answer's citations. Each is on only when the spec names it."""

from statistics import fmean
from typing import NamedTuple

from gate.answers.citations import find_citations
from gate.answers.observing import fixed_keys
from gate.answers.preparation import prepare
from gate.metrics import definition as guards
from gate.metrics.definition import Definition, Evidence, Labelling
from gate.metrics.requests import CitationRequest, GroundingFinding
from gate.records.cases import Case
from gate.records.decisions import Fact
from gate.records.rules import Metric
from gate.records.runs import Run, Score, Trial

_REFUSED = Score(skipped="the answer is a refusal, so it has nothing to cite")
_UNCITED = Score(skipped="the answer cites nothing")


def citation_validity(evidence: Evidence, metric: Metric) -> float | Score:
    cited = evidence.citations.cited
    return fmean(bool(one.ranks) for one in cited) if cited else _UNCITED


def citation_support(evidence: Evidence, metric: Metric) -> float | Score:
    """A sentence that cites only what was not retrieved is unsupported, without the judge being asked."""
    citing = [sentence for sentence in evidence.citations.sentences if sentence.cited]
    if evidence.answer.is_refusal or not citing:
        return _REFUSED if evidence.answer.is_refusal else _UNCITED
    if not any(sentence.ranks for sentence in citing):
        return 0.0
    return sum(claim.holds for claim in evidence.finding(GroundingFinding).citations) / len(citing)


def citation_coverage(evidence: Evidence, metric: Metric) -> float | Score:
    sentences = evidence.citations.sentences
    return fmean(sentence.is_marked for sentence in sentences) if sentences else _REFUSED


class Miscitations(NamedTuple):
    """What is wrong with one answer's citations."""

    unknown: tuple[str, ...] = ()
    """The sources that it cites, and that were not retrieved."""
    unsupported: tuple[str, ...] = ()
    """The sentences whose own sources do not say that."""
    unmarked: tuple[str, ...] = ()
    """The sentences that cite nothing."""

    def faults(self) -> list[Fact]:
        """Lists them as facts, the gravest first."""
        return [
            *(Fact.of("unknown_source", name=name) for name in self.unknown),
            *(Fact.of("wrong_source", sentence=text) for text in self.unsupported),
            *(Fact.of("missing_source", sentence=text) for text in self.unmarked),
        ]


def miscitations(run: Run, case: Case, trial: Trial) -> Miscitations:
    """Looks into the citation metrics that the run has, and that this answer falls short on."""
    short = {name for name in DEFINITIONS if name in trial.scores and trial.scores[name].value not in (None, 1)}
    if not (short and run.store_text):
        return Miscitations()
    finding = run.finding(trial, CitationRequest.kind)
    answer = prepare(trial.answer, run.rules, case=case, fixed=fixed_keys(run.observations))
    found = find_citations(answer)
    judged = finding.citations if isinstance(finding, GroundingFinding) and "citation_support" in short else ()
    return Miscitations(
        tuple(dict.fromkeys(one.name for one in found.cited if not one.ranks and answer.contexts is not None)),
        tuple(claim.text for claim in judged if not claim.holds),
        tuple(one.text for one in found.sentences if not one.is_marked and "citation_coverage" in short),
    )


DEFINITIONS = {
    "citation_validity": Definition(
        description="The share of the answer's citations that name a retrieved context.",
        formula=citation_validity,
        guards=guards.ANSWER_AND_CONTEXTS,
        reads_citations=True,
    ),
    "citation_support": Definition(
        description="The share of cited sentences that their own sources support.",
        formula=citation_support,
        guards=guards.ANSWER_AND_CONTEXTS,
        requests=(CitationRequest,),
        reads_citations=True,
        rests_on=lambda finding: finding.citations,
        labelling=Labelling(judgements=lambda e: e.finding(GroundingFinding).citations, cutoff="citation_support"),
    ),
    "citation_coverage": Definition(
        description="The share of the answer's sentences with a claim that cite a source.",
        formula=citation_coverage,
        guards=(guards.needs_reply, guards.needs_text),
        reads_citations=True,
    ),
}
