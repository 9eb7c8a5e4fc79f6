"""A run: the one immutable record of an evaluation. A baseline is a run too."""

from collections.abc import Callable
from operator import is_
from typing import Annotated

from pydantic import AfterValidator, AwareDatetime, Field

from gate.records.base import HASHED, PUBLIC, WITHHELD, Declared, Record
from gate.records.cases import Answer, Case
from gate.records.findings import AnyFinding, Finding, JudgeIdentity, Usage
from gate.records.observations import Observation
from gate.records.rules import ANSWERED, OVERALL, Metric, Rules
from gate.version import VERSION


class Page(Declared):
    name: Annotated[str, HASHED]
    content: Annotated[str, PUBLIC]
    """A hash of its words, by which a page that was moved is known again."""


class QuotePlace(Declared):
    page: Annotated[str | None, HASHED]
    """The page that holds the quote. If none does, the source that the case gives for it."""
    found: Annotated[bool, PUBLIC]


class CorpusState(Record):
    pages: tuple[Page, ...]
    quotes: dict[str, tuple[QuotePlace, ...]]
    """For each case of the whole dataset that has evidence, the place of each quote."""

    @property
    def stale(self) -> dict[str, tuple[str | None, ...]]:
        """Gives the cases with a quote that no page holds, each with the sources of such quotes."""
        missing = {case: [each.page for each in places if not each.found] for case, places in self.quotes.items()}
        return {case: tuple(dict.fromkeys(pages)) for case, pages in missing.items() if pages}

    @property
    def uncovered(self) -> list[str]:
        """Lists the pages that hold no case's quote."""
        quoted = {place.page for places in self.quotes.values() for place in places if place.found}
        return [page.name for page in self.pages if page.name not in quoted]


class Override(Declared):
    """The score that one answer is to have on one metric."""

    id: Annotated[str, PUBLIC]
    """The id that the case had when this was written. It is for people: `digest` finds the answer."""
    metric: Annotated[str, PUBLIC]
    value: Annotated[float, PUBLIC]
    why: Annotated[str, HASHED]
    digest: Annotated[str, PUBLIC]
    """The `answer_digest` of the answer."""

    @property
    def subject(self) -> tuple[str, str]:
        """Tells what is overridden. No two overrides of a run have the same subject."""
        return self.metric, self.digest


RUN_FORMAT = 3
LARGEST_SCORE = 1e100
"""The statistics square scores, which beyond this would overflow."""


class Score(Declared):
    """One metric's result for one answer: a value, the reason for a skip, or an error. Exactly one is set."""

    value: Annotated[float | None, PUBLIC] = None
    skipped: Annotated[str | None, PUBLIC] = None
    error: Annotated[str | None, WITHHELD] = None
    overridden: Annotated[float | None, PUBLIC] = None
    """Beside a value that an override set: the one that the judge gave."""

    @property
    def judged(self) -> float | None:
        """Gives the score as the judge gave it."""
        return self.value if self.overridden is None else self.overridden


_YES_OR_NO: dict[float | None, Score] = {value: Score(value=value) for value in (0.0, 1.0)}


def _shared(scores: dict[str, Score]) -> dict[str, Score]:
    """Keeps one copy of the scores 0 and 1, which are most of a run's."""
    return {
        name: _YES_OR_NO.get(one.value, one) if (one.skipped, one.error, one.overridden) == (None, None, None) else one
        for name, one in scores.items()
    }


class FallbackScores(Declared):
    """What the spec's `fallback` judge made of an answer, on the judged metrics."""

    scores: Annotated[dict[str, Score], HASHED]
    findings: Annotated[dict[str, str], PUBLIC]


class Trial(Declared):
    """One answer to a case, with its scores."""

    answer: Annotated[Answer, HASHED]
    scores: Annotated[dict[str, Score], HASHED, AfterValidator(_shared)]
    findings: Annotated[dict[str, str], PUBLIC] = Field(default_factory=dict)
    """Keys into `Run.findings`, by kind of request ("grounding"), or "custom:" and the name of a user's metric."""
    fallback: Annotated[FallbackScores | None, HASHED] = None
    """Set on a baseline without texts, for a fork whose answers only the fallback judge can score."""
    sketch: Annotated[int | None, PUBLIC] = None
    """32 bits of the words that the judge read, by which to tell how far two answers differ."""


class CaseRun(Declared):
    """A case, with every answer that the app gave to it in one run."""

    case: Annotated[Case, HASHED]
    trials: Annotated[tuple[Trial, ...], HASHED] = Field(min_length=1)
    reruns: Annotated[tuple[Trial, ...], HASHED] = ()
    """Further answers, judged afresh, that confirm or refute a break. They enter no mean."""
    repeats: Annotated[dict[str, tuple[float, ...]], PUBLIC] = Field(default_factory=dict)
    """On a baseline whose app varies: by metric, a few more scores that main's answers to this case have had."""

    @property
    def every_trial(self) -> tuple[Trial, ...]:
        """The trials, and then the reruns."""
        return self.trials + self.reruns

    def with_trials(self, change: Callable[[Trial], Trial]) -> "CaseRun":
        """Applies `change` to every trial and rerun, and returns the entry itself if that changes none."""
        changed = tuple(map(change, self.every_trial))
        if all(map(is_, changed, self.every_trial)):
            return self
        return self.replace(trials=changed[: len(self.trials)], reruns=changed[len(self.trials) :])

    def score(self, metric: str, trials: int | None = None) -> Score:
        """Returns the mean of the first `trials` trials. If none was scored, returns an error before a skip."""
        scores = [trial.scores[metric] for trial in self.trials[:trials] if metric in trial.scores]
        if len(scores) == 1:
            return scores[0]
        if values := [score.value for score in scores if score.value is not None]:
            judged = [value for score in scores if (value := score.judged) is not None]
            mean = sum(values) / len(values)
            return Score(value=mean, overridden=None if judged == values else sum(judged) / len(judged))
        return min(scores, key=lambda score: score.error is None, default=Score(skipped="not measured"))


class Commit(Record):
    sha: str
    branch: str | None = None
    dirty: bool = False
    tree: str | None = None
    """The SHA of its files. It is kept for a pull request's test merge."""


class Shard(Record):
    index: int = Field(ge=1)
    count: int = Field(ge=1)
    dataset: str
    """The `dataset_digest` of all the cases as listed, which every shard of one run shares."""
    rescored: dict[str, Trial] = Field(default_factory=dict)
    """Where it holds no texts: the answers that it scored again beside its baseline, which the merge could not do."""


class RunSummary(Record):
    """A run without its cases: a row of the history, a point of a trend."""

    id: str
    name: str
    created_at: AwareDatetime
    commit: Commit | None = None
    label: str | None = None
    meta: dict[str, str] = Field(default_factory=dict)
    verdict: str | None = None
    cases: int
    overall: float | None = None
    means: dict[str, float] = Field(default_factory=dict)
    """Over the scored cases only, as `overall` is. Pages and tables show `figures` instead."""
    counted: dict[str, float] | None = None
    """The verdict's figures, with `overall` among them. Release 0.1.0 did not store these."""
    checked: bool = True
    """The verdict rests on a baseline or a limit."""
    judge: str
    judge_digest: str
    dataset_digest: str
    partial: bool = False

    @property
    def figures(self) -> dict[str, float] | None:
        """Gives the verdict's figures, in which a crash or a refusal has the worst score, or `None` if they are lost.

        Where none were stored, the means are the same figures as long as every case was answered.
        """
        if self.counted is not None:
            return self.counted
        return self.scored_means if self.means.get(ANSWERED, 1) == 1 else None

    @property
    def scored_means(self) -> dict[str, float]:
        return self.means if self.overall is None else {OVERALL: self.overall, **self.means}

    @property
    def belongs_in_trend(self) -> bool:
        """Whether the means cover every case. If not, an app that crashed on its hard questions would seem to gain."""
        return not self.partial and self.verdict != "error"


class Snapshot(Record):
    """The scores of an earlier baseline, kept so that slow drift can be seen."""

    run_id: str
    created_at: AwareDatetime
    commit: Commit | None = None
    age: int = 0
    """How many baselines have been recorded since."""
    judge_digest: str
    metrics: dict[str, Metric]
    cases: dict[str, str]
    """Each case's id and `case_digest`."""
    scores: dict[str, tuple[float | None, ...]]
    """For each metric, in the order of `cases`."""
    doubts: dict[str, tuple[float | None, ...]] = Field(default_factory=dict)
    """The judge's doubt behind those scores, by which steps too small to count can add up to one that does."""


class Run(Record):
    format: int = RUN_FORMAT
    version: str = VERSION
    id: str
    name: str
    created_at: AwareDatetime
    seconds: float = 0.0
    commit: Commit | None = None
    label: str | None = None
    meta: dict[str, str] = Field(default_factory=dict)
    judge: JudgeIdentity
    fallback_judge: JudgeIdentity | None = None
    """The judge behind each trial's `fallback`."""
    evaluators: dict[str, str] = Field(default_factory=dict)
    """For each `module:function` among the metrics, a hash of its source."""
    metrics: dict[str, Metric]
    rules: Rules = Rules()
    overrides: tuple[Override, ...] = ()
    """Those that the spec had. The scores of the answers that they hold for are theirs."""
    usage: Usage = Usage()
    notes: tuple[str, ...] = ()
    """Warnings from the dataset, the target and the judge."""
    store_text: bool = True
    """When false, every text of the user's is a digest."""
    subset: bool = False
    """`--only` or `--limit` left cases out."""
    ran_app: bool | None = None
    """The answers came from the spec's app, and not from a file. Releases before 0.3.0 did not store this."""
    shard: Shard | None = None
    corpus: CorpusState | None = None
    """The documents, when the spec names them."""
    observations: tuple[Observation, ...] | None = None
    """The fixed text, hosts and reasoning in its answers. Releases before 0.3.0 did not store these."""
    variation: float | None = None
    """On a baseline: the mean share of words in which main's answers to one case differ from each other."""
    trend: tuple[RunSummary, ...] = ()
    """On a baseline: the baselines before it, oldest first."""
    snapshots: tuple[Snapshot, ...] = ()
    """On a baseline: the scores of a few earlier ones."""
    cases: tuple[CaseRun, ...]
    findings: dict[str, AnyFinding] = Field(default_factory=dict)
    """By a hash of the request and the judge's fingerprint, which makes the baseline a cache too."""

    @property
    def partial(self) -> bool:
        return self.subset or self.shard is not None

    def answers(self) -> list[Answer]:
        """Lists the answers of all trials and reruns."""
        return [trial.answer for entry in self.cases for trial in entry.every_trial]

    def finding(self, trial: Trial, slot: str) -> Finding | None:
        return self.findings.get(trial.findings.get(slot, ""))
