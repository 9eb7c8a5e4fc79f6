"""Finds the app's fixed text once the first answers are in, and has each new sentence of it judged once."""

from collections.abc import Mapping, Sequence

from gate.answers.observing import Repeats, fixed_keys, observe, observed_text, with_observations
from gate.metrics.asking import context_texts
from gate.metrics.requests import GroundingFinding, GroundingRequest
from gate.pipeline.job import gather
from gate.pipeline.score import Scorer
from gate.records.cases import Answer, Case
from gate.records.observations import Observation
from gate.records.rules import Rules
from gate.records.runs import Run


class FixedTextFinder:
    """Keeps the scorer's fixed text up to date. Until the first round ends, that is main's."""

    def __init__(self, scorer: Scorer, rules: Rules, baseline: Run | None) -> None:
        self._scorer, self._rules = scorer, rules
        recorded = (baseline.observations if baseline else None) or ()
        self._judged = {one.key: one for one in recorded if one.kind == "fixed_text"}
        self._known = scorer.fixed_text = fixed_keys(with_observations(baseline).observations if baseline else ())
        self._repeats = Repeats(rules, self._known)
        self.observations: tuple[Observation, ...] | None = None

    def must_wait(self, answer: Answer) -> bool:
        """Tells whether the answer may hold new fixed text, so that judging it now could be paid for in vain."""
        return self.observations is None and self._repeats.add(answer)

    async def find(self, cases: Sequence[Case], answers: Mapping[str, Answer]) -> set[str]:
        """Observes the first round's answers, and returns the ids of those that have fixed text which main lacks."""
        if self.observations is not None:
            return set()
        by_id = {case.id: case for case in cases}
        found = observe(((case, answers[case.id]) for case in cases), self._rules, self._known)
        judged = (self._judge(one, by_id[one.cases[0]], answers[one.cases[0]]) for one in found)
        self.observations = tuple(await gather(judged))
        self._scorer.fixed_text = self._known | (new := fixed_keys(found) - self._known)
        return {case for one in found if one.key in new for case in one.cases}

    async def _judge(self, observed: Observation, case: Case, answer: Answer) -> Observation:
        """With no judge or no evidence, a sentence is unsupported if it has a figure and stands in no passage."""
        if observed.kind != "fixed_text":
            return observed
        if known := self._judged.get(observed.key):
            return observed.replace(is_unsupported=known.is_unsupported)
        text = observed_text(observed, answer, self._rules)
        if text.rstrip("*_").endswith(":"):  # a lead-in, whose claim is what follows it
            return observed
        evidence = context_texts(answer) or case.reference
        request = GroundingRequest(question=case.question, contexts=evidence, answer=text, is_fixed_text=True)
        if evidence and isinstance(finding := await self._scorer.ask_aside(request), GroundingFinding):
            return observed.replace(is_unsupported=not all(claim.holds for claim in finding.claims))
        return observed.replace(is_unsupported=observed.rank is None and any(map(str.isdigit, text)))
