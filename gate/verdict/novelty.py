"""Finds what a run's answers show and main's did not: fixed text, hosts and reasoning. It goes by digests alone."""

from typing import Any

from gate.answers.observing import fixed_keys, observed_text, questions_needed
from gate.answers.preparation import parse_answer
from gate.records.base import digest
from gate.records.cases import WITHHELD_TEXT, Answer, Context
from gate.records.observations import Observation, ObservationKind
from gate.records.rules import Rules
from gate.records.runs import Run
from gate.verdict.compare import Comparison

_SPREAD = 4  # what main showed is new all the same once this many times as many answers have it, or half more of all
_OPENING = 200  # characters of a passage, by which to know it


def new_observations(c: Comparison, kind: ObservationKind) -> list[Observation]:
    """Returns the run's observations of one kind that main lacks. Without a baseline, that is all of them.

    Only a case that main has can gain a text. Where too few did to be sure of it, the text loses what would fail it.
    """
    own = [one for one in c.as_given.observations or () if one.kind == kind]
    if not (own and (baseline := c.baseline)):
        return own
    counts = {one.key: len(one.cases) for one in baseline.observations or ()}
    mains, answers = _first_answers(baseline), _first_answers(c.run)
    # A baseline records a sentence from half of the answers that make it fixed text. Its texts show a rarer one.
    fewest = 1 if baseline.store_text else questions_needed(len(mains)) / 2
    found = []
    for one in own:
        shared = [case for case in one.cases if case in mains and case in answers]
        before = counts.get(one.key) or sum(
            mains[case].text == answers[case].text or bool(observed_text(one, mains[case], baseline.rules))
            for case in shared
        )
        if len(shared) >= min(_SPREAD * before, before + len(mains) / 2) and not _is_mains_host(c, one):
            found.append(one if len(shared) >= fewest else one.replace(has_address=False, is_unsupported=False))
    return found


def _first_answers(run: Run) -> dict[str, Answer]:
    return {entry.case.id: entry.trials[0].answer for entry in run.cases}


def _is_mains_host(c: Comparison, observed: Observation) -> bool:
    """Tells whether a host comes from a passage that main retrieved too."""
    if observed.kind != "host" or not c.baseline or not (passage := _passage(c.run, observed)):
        return False
    return any(one.text == passage.text for entry in c.baseline.cases for one in entry.trials[0].answer.contexts or ())


def _example(run: Run, observed: Observation) -> Answer:
    return next((entry.trials[0].answer for entry in run.cases if entry.case.id == observed.cases[0]), Answer())


def _passage(run: Run, observed: Observation) -> Context | None:
    contexts = _example(run, observed).contexts or ()
    return contexts[observed.rank - 1] if observed.rank and observed.rank <= len(contexts) else None


def describe(run: Run, observations: list[Observation]) -> dict[str, Any]:
    """Gives a reason the words that were observed and the passage that they came from, as far as the run has texts."""
    texts = (observed_text(one, _example(run, one), run.rules) for one in observations)
    cases = [*dict.fromkeys(case for one in observations for case in one.cases)]
    details = {"cases": cases, "total": len(run.cases), "texts": [*filter(None, texts)]}
    for one in observations:
        if passage := _passage(run, one):
            is_shown = run.store_text and passage.text != WITHHELD_TEXT
            shown = {"id": passage.id, "text": passage.text[:_OPENING]} if is_shown else {}
            return details | {"passage": {"case": one.cases[0], "rank": one.rank, **shown}}
    return details | {"passage": None}


def has_new_boilerplate(c: Comparison) -> bool:
    """Tells whether the change lists as `boilerplate` a text that its answers gained, which would else be news."""
    if not c.baseline:
        return False
    mains = fixed_keys(c.baseline.observations)
    entries = {digest(entry): entry for entry in c.run.rules.boilerplate}
    gained = (entries[one.key] for one in new_observations(c, "boilerplate") if one.key in entries)
    return any(
        entry not in c.baseline.rules.boilerplate
        and any(one.key not in mains for one in parse_answer(Answer(text=entry), Rules()).sentences)
        for entry in gained
    )
