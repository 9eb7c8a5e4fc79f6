"""What the verdict says of a run: its figures, and its facts as codes with data. `gate.report` writes the sentences."""

from typing import Any, Literal, Self

from pydantic import Field
from pydantic_core import to_jsonable_python

from gate.records.base import Record
from gate.records.rules import Limit

Level = Literal["error", "fail", "warn", "note"]
Verdict = Literal["pass", "warn", "fail", "error", "skipped"]
Cause = Literal["retrieval", "generation", "both", "corpus"]

EXIT_CODES: dict[Verdict, int] = {"pass": 0, "warn": 0, "skipped": 0, "fail": 1, "error": 2}


UNCHECKED_RULES = ("access_unchecked", "tools_unchecked")
"""The codes which say that the app crashed on a case with a hard rule."""
_MILDEST_FIRST = ("note", "pass", "skipped", "warn", "fail", "error")


def severity(grade: Verdict | Level) -> int:
    """Ranks a verdict, or the level of a reason. The graver one has the higher number."""
    return _MILDEST_FIRST.index(grade)


class Fact(Record):
    """One thing that the verdict found, such as why a case got worse or how a change loosens the spec."""

    code: str
    """Its name, which picks its sentence. The history stores it, so renaming one needs a migration."""
    data: dict[str, Any] = Field(default_factory=dict)
    """Its details, as JSON values."""
    text: str = ""
    """Its own sentence, which is used in place of the one in `gate.report.sentences`."""

    @classmethod
    def of(cls, code: str, /, **data: Any) -> Self:
        return cls(code=code, data=to_jsonable_python(data))

    def __getitem__(self, key: str) -> Any:
        """Returns one detail, or `None` if the fact lacks it."""
        return self.data.get(key)

    @property
    def fault(self) -> "Fact | None":
        """What is wrong with the answer, where this explains a worse case."""
        return self["fault"] and Fact.model_validate(self["fault"])


class Reason(Fact):
    """A fact that bears on the verdict. Programs know it by its `code` in result.json, which never changes."""

    level: Level = "note"
    metric: str | None = None
    cases: tuple[str, ...] = ()
    """The ids of the cases that it is about."""
    acceptable: bool = True
    """`--accept` or the label may let it through. Its rule decides that."""
    accepted: bool = False
    """It would have failed the gate, and `--accept` or the label made it a warning."""

    @classmethod
    def of(cls, code: str, level: Level = "note", /, **data: Any) -> Self:
        """Makes a reason. `metric`, `cases` and `text` fill those fields, and any other keyword is a detail."""
        own = {"metric": data.pop("metric", None), "cases": tuple(data.pop("cases", ())), "text": data.pop("text", "")}
        return cls(code=code, level=level, data=to_jsonable_python(data), **own)

    @property
    def about(self) -> tuple[str, ...]:
        """The metrics whose status this reason sets."""
        return (self.metric,) if self.metric else tuple(self["sets_status_of"] or ())

    @property
    def is_hard_rule(self) -> bool:
        return self.code in ("access", "forbidden_tools", "must_pass")

    @property
    def inner(self) -> "Reason":
        """The reason for which main's spec fails the run, where this one reports that. Otherwise the reason itself."""
        return Reason.model_validate(self["reason"]) if self["reason"] else self


class RealChange(Record):
    """A metric's change without the moves that wording alone explains. The verdict goes by it."""

    delta: float
    worse: int = 0
    better: int = 0


class MetricResult(Record):
    mean: float | None
    """The mean over every scored case of the run."""
    scored: int = 0
    skipped: int = 0
    errors: int = 0
    unanswered: int = 0
    """Cases with no score because the app crashed or refused. Every figure but `mean` gives them the worst score."""
    counted: float | None = None
    """What `min` and `max` are held against: `mean`, with the unanswered cases counted in."""
    baseline: float | None = None
    """The baseline's mean over the paired cases."""
    current: float | None = None
    """The run's mean over the paired cases."""
    delta: float | None = None
    """`current` minus `baseline`."""
    interval: tuple[float, float] | None = None
    """The 95% interval of `delta`."""
    p: float | None = None
    """The p-value of the drop, adjusted over all the tested metrics."""
    p_better: float | None = None
    improved: bool = False
    paired: int = 0
    worse: int = 0
    """How many paired cases scored worse, by any amount."""
    better: int = 0
    substance: RealChange | None = None
    """It is `None` when every move counted."""
    broken: int = 0
    """How many cases broke, not counting the flaky ones."""
    detectable: float | None = None
    """The smallest drop that this dataset reliably shows."""
    recorded: float | None = None
    """The baseline's mean as its own judge scored it, when the judge has changed since."""
    echoes: str | None = None
    """The metric that the same cases moved, where this one adds nothing to it."""
    at_worst: bool = False
    """Main's mean is the worst there is, so the metric cannot show a drop. Its status is then `skipped`."""
    limit: Limit | None = None
    status: Verdict = "pass"


class CaseChange(Record):
    id: str
    direction: Literal["worse", "better"]
    scores: dict[str, tuple[float | None, float | None]]
    """The score before and after, for each metric that moved."""
    broke: tuple[str, ...] = ()
    """The metrics on which it broke."""
    flaky: bool = False
    """It broke or errored, and a rerun did not."""
    new_error: str | None = None
    cause: Cause | None = None
    explanation: Fact | None = None
    """Why it got worse. A better case has none."""
    unsupported: tuple[str, ...] = ()
    """Claims of the new answer that the judge could not support."""
    trial: int = 0
    """The index of the run's trial that shows the change best, and that the explanation speaks of."""
    baseline_trial: int = 0


class SliceResult(Record):
    tag: str
    cases: int
    metrics: dict[str, MetricResult]


class Sensitivity(Record):
    """The smallest drop that the dataset reliably shows, and what would halve it."""

    metric: str
    drop: float
    cases_to_halve: int | None
    """The size of dataset that would halve the drop, or `None` when `tolerance` is what hides it."""
    trials_to_halve: int | None = None
    """The number of trials that would halve the drop, or `None` when no number would."""


class DatasetChange(Record):
    """The ids of the cases that differ from the baseline's."""

    added: tuple[str, ...] = ()
    removed: tuple[str, ...] = ()
    edited: tuple[str, ...] = ()
    """The question changed. The case is still compared, unless its references were all replaced too."""
    rejudged: tuple[str, ...] = ()
    """What counts as right changed, so the baseline's answer was judged again."""


class Decision(Record):
    verdict: Verdict
    reasons: tuple[Reason, ...] = Field(min_length=1)
    """The gravest reason comes first, and is the headline."""
    cause: Cause | None = None
    cause_evidence: Fact | None = None
    metrics: dict[str, MetricResult] = Field(default_factory=dict)
    overall: MetricResult | None = None
    changes: tuple[CaseChange, ...] = ()
    """The cases that moved, from the worst to the best."""
    slices: tuple[SliceResult, ...] = ()
    sensitivity: Sensitivity | None = None
    dataset: DatasetChange = DatasetChange()
    loosened: tuple[Fact, ...] = ()
    """The ways in which the spec and the dataset demand less than the baseline's did."""
    accepted: bool = False
    """It would have failed, and `--accept` or the label let it through."""
    trials: int = 1
    suggested_floors: dict[str, float] = Field(default_factory=dict)
    """On a first run with no limits: a `min` for each metric that is clear of the noise."""

    @property
    def is_acceptable(self) -> bool:
        """Whether `--accept` or the label would let all of its failures through."""
        return all(reason.acceptable for reason in self.reasons if reason.level == "fail")

    @property
    def checked_nothing(self) -> bool:
        """Whether the run was only scored, with no baseline or limit to hold it against."""
        return self.reasons[0].code == "nothing_checked"
