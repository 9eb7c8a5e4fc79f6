"""What is measured, and what the gate demands of it. A run carries both, so it can be decided without its spec."""

from typing import Annotated, Final, Literal

from pydantic import Field

from gate.records.base import Options, Record

Direction = Literal["higher", "lower"]
Stage = Literal["retrieval", "generation"]

AUTO: Final = "auto"
OVERALL = "overall"
ANSWERED = "answered"
ACCESS = "access"
PHRASE_SETTINGS = ("refusals", "boilerplate")
"""The spec's lists of phrases that change how an answer is read."""
DEFAULT_WEIGHTS = {
    "context_precision": 0.20,
    "context_recall": 0.20,
    "faithfulness": 0.25,
    "answer_relevancy": 0.15,
    "answer_correctness": 0.20,
}


class Rubric(Options):
    """A rubric that is kept in a file, or that has grades."""

    file: str | None = Field(default=None, min_length=1)
    """The text file that holds the rubric, by its path from the spec."""
    text: str | None = Field(default=None, min_length=1)
    """The rubric itself, in place of `file`."""
    scale: dict[float, str] | tuple[float, ...] | None = None
    """The grades, each with what earns it, as in {0: rude, 0.5: curt, 1: polite}. A list if the rubric says that."""

    @property
    def levels(self) -> tuple[tuple[float, str], ...]:
        """The grades with their descriptions, the lowest first. A yes/no rubric has none."""
        described = self.scale if isinstance(self.scale, dict) else dict.fromkeys(self.scale or (), "")
        return tuple(sorted(described.items()))


class MetricOptions(Options):
    k: int | None = Field(default=None, ge=1)
    """How many contexts a ranking metric looks at. Default: all that the app returned."""
    rubric: Annotated[str, Field(min_length=1)] | Rubric | None = None
    """Makes this your own metric: what the LLM judge should demand of an answer, or {file, scale}."""
    python: str | None = None
    """Makes this your own metric: `module:function`, run in the app's interpreter."""
    direction: Direction = "higher"
    """Which way is better, for a metric of your own."""

    @property
    def full_rubric(self) -> Rubric:
        """The rubric in its long form, which is empty where there is none."""
        return self.rubric if isinstance(self.rubric, Rubric) else Rubric(text=self.rubric)


class Metric(Record):
    """A metric as a run stores it. What is not stored is in its definition, `gate.metrics.definition_of`."""

    name: str
    options: MetricOptions = MetricOptions()
    direction: Direction = "higher"
    binary: bool = False
    stage: Stage = "generation"
    """The part of the app whose output it looks at."""
    judged: bool = False
    """Its scores depend on who the judge is."""
    percentile: int | None = None
    """Cases are summed up by this percentile instead of the mean."""


class Bounds(Options):
    min: float | None = None
    """Fail when the mean is under this."""
    max: float | None = None
    """Fail when the mean is over this."""


class Limit(Bounds):
    max_drop: float | None = Field(default=None, gt=0)
    """Fail when the mean got worse by this much or more. Default: the larger of 0.25 and 3/n."""
    max_rise: float | None = Field(default=None, ge=0)
    """Fail when a size, count, cost or latency grew over main's by more than this share: 0.5 is half as much again."""
    max_broken: int | None = Field(default=None, ge=0)
    """Fail when more cases than this broke."""
    tags: dict[str, Bounds] = Field(default_factory=dict)
    """Bounds on the mean of the cases that have a tag."""


class GateOptions(Options):
    alpha: float = Field(default=0.05, gt=0, lt=1)
    """The share of harmless changes that the regression test may block."""
    tolerance: float = Field(default=0.02, ge=0, le=1)
    """A drop of this much or less never fails the regression test."""
    max_errors: float = Field(default=0.05, ge=0, le=1)
    """The share of cases that may error on a metric before the verdict is `error`."""
    trials: Annotated[int, Field(ge=1, le=20)] | Literal["auto"] = AUTO
    """How many times the app answers each case. `auto` is once, and again while a case disagrees with main."""

    @property
    def full_trials(self) -> int:
        """The number of answers that every case gets."""
        return 1 if self.trials == AUTO else self.trials


class Rules(Record):
    gate: GateOptions = GateOptions()
    limits: dict[str, Limit] = Field(default_factory=dict)
    weights: dict[str, float] = Field(default_factory=DEFAULT_WEIGHTS.copy)
    named: tuple[str, ...] = ()
    """The metrics that the spec asks for by name. They can block on wording too, as can those that have a limit."""
    refusals: tuple[str, ...] = ()
    """The spec's own phrases for a refusal, with which a baseline's answers are scored again."""
    citation_pattern: str | None = None
    boilerplate: tuple[str, ...] = ()

    @property
    def reading(self) -> tuple[object, ...]:
        """The settings that change how an answer is read, and so its scores."""
        return *(sorted(getattr(self, name)) for name in PHRASE_SETTINGS), self.citation_pattern
