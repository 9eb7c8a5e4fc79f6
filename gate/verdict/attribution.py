"""Finds why one case got worse, from what happened to its contexts and what the judge found on each side."""

from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property
from itertools import product
from string import punctuation

from gate.answers.quotes import held_share
from gate.metrics import definition_of
from gate.metrics.citations import miscitations
from gate.metrics.definition import needs_reference
from gate.metrics.plain import failed_check
from gate.metrics.requests import GroundingFinding, RetrievalFinding
from gate.metrics.required import FACT_RECALL, missing_facts
from gate.records.cases import Case, Context
from gate.records.decisions import Cause, Fact
from gate.records.rules import ANSWERED
from gate.records.runs import Run, Trial
from gate.verdict.edits import lost_quotes
from gate.verdict.normalize import Passages, plain

_PUNCTUATION = str.maketrans(punctuation, " " * len(punctuation))
_SAY_NOTHING = ("", "yes", "no")
LOSSES = ("nothing_retrieved", "passage_lost", "evidence_lost", "part_of_source_lost", "coverage_fell")
"""The explanations in which what the answer needs was retrieved before, and is not in this run."""
_FEWEST_STEADY_IDS = 5
_ALIKE_UNDER_ONE_ID = 0.5
_ALIKE_WITHOUT_IDS = 0.75
_WORDS_AROUND = 6
_NEARLY_ALL = 0.9
"""The share of a case's evidence with which the contexts count as holding it."""


def _words(text: str) -> str:
    """Returns the text's words with a space at each end, so that a search for "12" does not find "2012"."""
    return f" {' '.join(text.casefold().translate(_PUNCTUATION).split())} "


@dataclass(frozen=True)
class ScoredAnswer:
    """One answer to a case, with the run that holds its findings."""

    run: Run
    case: Case
    trial: Trial

    @cached_property
    def texts(self) -> tuple[str, ...]:
        return tuple(plain(context.text) for context in self.trial.answer.contexts or ())

    @property
    def refused(self) -> bool:
        return self.score(ANSWERED) == 0

    @cached_property
    def unsupported(self) -> tuple[str, ...]:
        found = self.run.finding(self.trial, "grounding")
        claims = found.claims if isinstance(found, GroundingFinding) and not found.refusal else ()
        return tuple(claim.text for claim in claims if not claim.holds)

    @cached_property
    def evidence_share(self) -> float | None:
        """Gives the share of the case's quotes that the contexts hold, whether or not the spec asks for that metric."""
        if self.case.evidence and self.run.store_text:
            return held_share((quote.text for quote in self.case.evidence), self._written)
        return self.score("evidence_recall")

    @cached_property
    def evidence_rank(self) -> int | None:
        """Gives the rank down to which the contexts must be read to hold the case's quotes."""
        if not self.run.store_text or (self.evidence_share or 0) < _NEARLY_ALL:
            return None
        quotes, ranks = [quote.text for quote in self.case.evidence], range(1, len(self._written) + 1)
        return next((rank for rank in ranks if held_share(quotes, self._written[:rank]) >= _NEARLY_ALL), None)

    @property
    def _written(self) -> list[str]:
        return [context.text for context in self.trial.answer.contexts or ()]

    @cached_property
    def missing_facts(self) -> tuple[str, ...]:
        return missing_facts(self.run, self.case.facts, self.trial)

    @cached_property
    def relevant_ranks(self) -> dict[str, int]:
        """Gives the rank at which each of the case's `relevant_ids` was first retrieved."""
        ranked = reversed([*enumerate(self.trial.answer.contexts or (), 1)])
        return {c.id: rank for rank, c in ranked if c.id is not None and c.id in self.case.relevant_ids}

    @cached_property
    def reference_rank(self) -> int | None:
        """Gives the rank of the first context that holds a reference word for word."""
        references = [words for text in self.case.reference if (words := _words(text)).strip() not in _SAY_NOTHING]
        for rank, text in enumerate(self.texts, 1):
            # The first test is only for speed.
            if any(all(word in text for word in words.split()) and words in _words(text) for words in references):
                return rank
        return None

    @cached_property
    def useful_ranks(self) -> list[int]:
        found = self.run.finding(self.trial, "retrieval")
        useful = found.useful if isinstance(found, RetrievalFinding) else ()
        return [rank for rank, judgement in enumerate(useful[: len(self.texts)], 1) if judgement.holds]

    @property
    def answer_rank(self) -> int | None:
        """Gives the rank of the first context that answers the question, by the best evidence that there is."""
        return (
            self.evidence_rank
            or min(self.relevant_ranks.values(), default=None)
            or self.reference_rank
            or min(self.useful_ranks, default=None)
        )

    def score(self, metric: str) -> float | None:
        score = self.trial.scores.get(metric)
        return score.value if score else None


@dataclass(frozen=True)
class Revisions:
    """Tells a passage whose own text was edited from another passage, and from the same text cut in other places."""

    old: Passages
    new: Passages

    @cached_property
    def _ids_name_passages(self) -> bool:
        """Whether each id stands for one passage, and most have kept their text. Other text is then an edit."""
        old, new = self.old.texts_of, self.new.texts_of
        shared = old.keys() & new.keys()
        steady = sum(old[name] == new[name] for name in shared)
        is_one_each = all(len(texts) == 1 for texts in (*old.values(), *new.values()))
        return is_one_each and steady >= _FEWEST_STEADY_IDS and 2 * steady > len(shared)

    def edit(self, before: Context, after: Context) -> Fact | None:
        """Returns the change, if `after` is an edited `before`. Neither text may turn up in the other run."""
        old, new = plain(before.text), plain(after.text)
        if before.id != after.id or not new or old in self.new.ids_of or new in self.old.ids_of:
            return None
        is_named = before.id is not None and self._ids_name_passages
        if not (self.old.run.store_text and self.new.run.store_text):
            return Fact.of("passage_edited") if is_named else None
        was, now = before.text.split(), after.text.split()
        matcher = SequenceMatcher(None, was, now, autojunk=False)
        least = _ALIKE_WITHOUT_IDS if before.id is None else _ALIKE_UNDER_ONE_ID
        edits = [step[1:] for step in matcher.get_opcodes() if step[0] != "equal"]
        if not is_named:
            edits = [span for span in edits if matcher.ratio() >= least and not _is_cut(was, now, *span)]
        if not edits:
            return None
        (old_start, _, new_start, _), (_, old_end, _, new_end) = edits[0], edits[-1]
        old, new = _excerpt(was, old_start, old_end), _excerpt(now, new_start, new_end)
        return Fact.of("passage_edited", id=before.id, before=old, after=new)


def _is_cut(was: list[str], now: list[str], old_start: int, old_end: int, new_start: int, new_end: int) -> bool:
    """Tells whether a difference only moves the place where the chunk starts or ends, perhaps within a word."""
    shorter, longer = sorted((" ".join(was[old_start:old_end]), " ".join(now[new_start:new_end])), key=len)
    if old_start == new_start == 0 and longer.endswith(shorter):
        return True
    return (old_end, new_end) == (len(was), len(now)) and longer.startswith(shorter)


def _excerpt(words: list[str], start: int, end: int) -> str:
    first, last = max(start - _WORDS_AROUND, 0), end + _WORDS_AROUND
    return f"{'…' if first else ''}{' '.join(words[first:last])}{'…' if last < len(words) else ''}"


@dataclass(frozen=True)
class Attribution:
    cause: Cause | None
    explanation: Fact


def attribute(
    old: ScoredAnswer, new: ScoredAnswer, fallen: frozenset[str], revisions: Revisions, *, steady_writer: bool
) -> Attribution:
    """Finds the stage that made a case worse on the `fallen` metrics.

    `steady_writer` says that, in the other cases, the same contexts gave the same answer on both sides.
    """
    if new.trial.answer.error is not None:
        return Attribution(None, Fact.of("app_failed", error=new.trial.answer.error))
    if not fallen:
        return Attribution(None, Fact.of("judge_failed"))
    pages = lost_quotes(new.case.id, new.run, old.run)
    if pages and not (old.texts and old.texts == new.texts):
        return Attribution(
            "corpus", Fact.of("quote_left", pages=tuple(filter(None, pages)) if _readable(old, new) else ())
        )
    cites_matter = any(definition_of(new.run.metrics[name]).reads_citations for name in fallen)
    same_citations = not cites_matter or old.trial.answer.citations == new.trial.answer.citations
    same_answer = old.trial.answer.text == new.trial.answer.text and same_citations
    answer_fell = any(new.run.metrics[name].stage == "generation" for name in fallen)
    if old.trial.answer.contexts is None or new.trial.answer.contexts is None:
        if same_answer:
            return Attribution(None, Fact.of("scored_differently", same="answer"))
        return Attribution(None, Fact.of("answer_got_worse", fault=_fault(old, new, fallen), passages="unknown"))
    if old.texts == new.texts and old.relevant_ranks == new.relevant_ranks:
        if same_answer or not answer_fell:
            return Attribution(None, Fact.of("scored_differently", same="both" if same_answer else "passages"))
        return Attribution("generation", Fact.of("answer_got_worse", fault=_fault(old, new, fallen), passages="same"))
    if edit := _edit(old, new, revisions):
        return Attribution("corpus", edit)
    if loss := _loss(old, new):
        return Attribution("retrieval", loss)
    return _with_other_contexts(old, new, fallen, steady_writer or same_answer or not answer_fell)


def _with_other_contexts(
    old: ScoredAnswer, new: ScoredAnswer, fallen: frozenset[str], writer_cleared: bool
) -> Attribution:
    """Attributes a case whose contexts changed, though nothing that the answer needs is known to be missing."""
    decline, fault = _decline(old, new, fallen), _fault(old, new, fallen)
    more_unsupported = len(new.unsupported) > len(old.unsupported)
    if writer_cleared:
        follows = old.trial.answer.text != new.trial.answer.text or more_unsupported
        changed = decline or Fact.of("passages_changed")
        return Attribution("retrieval", _with_fault(changed, fault) if follows else changed)
    invented = more_unsupported or _support_fell(new, fallen)
    if decline:
        return Attribution("both" if invented else "retrieval", _with_fault(decline, fault))
    if new.answer_rank is not None and (invented or new.refused or set(old.texts) <= set(new.texts)):
        return Attribution("generation", Fact.of("answer_got_worse", fault=fault, passages="hold_the_answer"))
    if invented:
        return Attribution("generation", Fact.of("answer_got_worse", fault=fault, passages="no_worse"))
    return Attribution(None, Fact.of("answer_got_worse", fault=fault, passages="changed"))


def _with_fault(explanation: Fact, fault: Fact) -> Fact:
    return Fact.of(explanation.code, **explanation.data, fault=fault)


def _edit(old: ScoredAnswer, new: ScoredAnswer, revisions: Revisions) -> Fact | None:
    """Looks for an edit to a passage that answered the case, in words that the reference or an answer has."""
    if new.reference_rank or new.evidence_share == 1:
        return None
    before, after = old.trial.answer.contexts or (), new.trial.answer.contexts or ()
    ranks = {old.reference_rank, *old.relevant_ranks.values(), *old.useful_ranks} - {None}
    answering = [context for rank, context in enumerate(before, 1) if rank in ranks or not ranks]
    said = set(_words(" ".join((*old.case.reference, old.trial.answer.text, new.trial.answer.text))).split())
    for was, now in product(answering, after):
        if edit := revisions.edit(was, now):
            changed = set(_words(was.text).split()) ^ set(_words(now.text).split())
            if changed & said or not _readable(old, new):
                return edit
    return None


def _loss(old: ScoredAnswer, new: ScoredAnswer) -> Fact | None:
    """Looks for something that the answer needs, which the old side retrieved and the new side did not."""
    if any(old.texts) and not any(new.texts):
        return Fact.of("nothing_retrieved")
    had, has = old.evidence_share, new.evidence_share
    if had is not None and has is not None:
        if has < had:
            return Fact.of("evidence_lost", before=had, after=has)
        if has >= _NEARLY_ALL:
            return None
    return _loss_by_other_signs(old, new)


def _loss_by_other_signs(old: ScoredAnswer, new: ScoredAnswer) -> Fact | None:
    """Goes by the relevant ids, the reference and the judge, where the case's quotes do not settle it."""
    if missing := sorted(old.relevant_ranks.keys() - new.relevant_ranks.keys()):
        return Fact.of("passage_lost", ids=tuple(missing) if _readable(old, new) else ())
    if old.reference_rank and not new.reference_rank:
        return Fact.of("part_of_source_lost") if new.relevant_ranks else Fact.of("passage_lost")
    if new.reference_rank:
        return None
    before, after = old.score("context_recall"), new.score("context_recall")
    if before is not None and after is not None:
        if after < before and not set(old.texts) <= set(new.texts):
            return Fact.of("coverage_fell", before=before, after=after)
    elif old.useful_ranks and not new.useful_ranks and old.texts[old.useful_ranks[0] - 1] not in new.texts:
        return Fact.of("passage_lost")
    return None


def _decline(old: ScoredAnswer, new: ScoredAnswer, fallen: frozenset[str]) -> Fact | None:
    """Looks for a sign that retrieval got worse in a lesser way than a loss."""
    if old.answer_rank and new.answer_rank and new.answer_rank > old.answer_rank:
        return Fact.of("passage_slipped", rank_before=old.answer_rank, rank_after=new.answer_rank)
    if names := sorted(name for name in fallen if new.run.metrics[name].stage == "retrieval"):
        return Fact.of("passage_scores_fell", metrics=tuple(names))
    return None


def _fault(old: ScoredAnswer, new: ScoredAnswer, fallen: frozenset[str]) -> Fact:
    """Returns the most telling thing that is wrong with the new answer."""
    definitions = [definition_of(new.run.metrics[name]) for name in fallen]
    if fault := _refusal_fault(old, new, fallen):
        return fault
    if FACT_RECALL in fallen:
        return Fact.of("lacks_facts", facts=tuple(fact for fact in new.missing_facts if fact not in old.missing_facts))
    if "checks" in fallen and (check := failed_check(new.run, new.case, new.trial)):
        return check
    if len(new.unsupported) > len(old.unsupported) or (new.unsupported and _support_fell(new, fallen)):
        claim = next((claim for claim in new.unsupported if claim not in old.unsupported), new.unsupported[0])
        return Fact.of("unsupported_claim", claim=claim)
    if any(one.reads_citations for one in definitions) and (miscited := _miscited(old, new)):
        return miscited
    before, after = old.trial.answer.text.strip(), new.trial.answer.text.strip()
    if _readable(old, new) and len(after) < len(before) and before.startswith(after.rstrip(".…")):
        return Fact.of("cut_short", words_before=len(before.split()), words_after=len(after.split()))
    if any(one.binary and needs_reference in one.guards for one in definitions):
        return Fact.of("disagrees_with_reference")
    if names := sorted(name for name in fallen if new.run.metrics[name].stage == "generation"):
        return Fact.of("answer_scores_fell", metrics=tuple(names))
    return Fact.of("answer_changed")


def _refusal_fault(old: ScoredAnswer, new: ScoredAnswer, fallen: frozenset[str]) -> Fact | None:
    """Returns the fault of an answer that declines where the other did not, or the reverse."""
    if new.refused and not old.refused:
        return Fact.of("declines", empty=not new.trial.answer.text.strip())
    if new.case.unanswerable and any(definition_of(new.run.metrics[name]).rewards_refusal for name in fallen):
        return Fact.of("answers_unanswerable")
    return Fact.of("guesses") if old.refused and not new.refused and old.trial.answer.error is None else None


def _miscited(old: ScoredAnswer, new: ScoredAnswer) -> Fact | None:
    """Returns the first fault in the new answer's citations that the old one did not have."""
    was, now = (miscitations(side.run, side.case, side.trial).faults() for side in (old, new))
    return next((fault for fault in now if fault not in was), None)


def _support_fell(new: ScoredAnswer, fallen: frozenset[str]) -> bool:
    return any(definition_of(new.run.metrics[name]).needs_claims for name in fallen)


def _readable(old: ScoredAnswer, new: ScoredAnswer) -> bool:
    return old.run.store_text and new.run.store_text
