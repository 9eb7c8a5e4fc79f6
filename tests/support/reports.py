"""Outcomes for the reports' tests, and a comment as GitHub's renderer sees it."""

import re
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from html.parser import HTMLParser

import cmarkgfm
from cmarkgfm.cmark import Options
from hypothesis import strategies as st

from gate.metrics import diagnose
from gate.records.cases import Answer, Case, Context
from gate.records.decisions import (
    CaseChange,
    DatasetChange,
    Decision,
    Fact,
    MetricResult,
    Reason,
    Sensitivity,
    SliceResult,
)
from gate.records.findings import JudgeIdentity, Usage
from gate.records.outcomes import Advice, Baseline, Diagnosis, Outcome
from gate.records.rules import Limit, Metric
from gate.records.runs import CaseRun, Commit, Run, RunSummary, Score, Trial
from gate.verdict import decide

NOW = datetime(2026, 3, 10, 12, tzinfo=UTC)
KEYLESS = JudgeIdentity(kind="local", label="keyless", fingerprints={}, deterministic=True)
LLM = JudgeIdentity(kind="llm", label="some-model", fingerprints={}, deterministic=False)
FELL = MetricResult(
    mean=0.6, scored=3, baseline=0.9, current=0.6, delta=-0.3, interval=(-0.45, -0.15), p=0.004, status="fail"
)
SKIPPED = Reason.of("no_secrets", from_fork=True, problem="KEY is not set")
UNCHANGED = Reason.of("unchanged", seconds=timedelta(days=2).total_seconds())
BAD_INPUT = Reason.of("input", "error", message="The spec is empty.")


def entry(id_: str, answer: str | Answer = "An answer.", **scores: float | Score) -> CaseRun:
    given = Answer(text=answer, contexts=(Context(id="p1", text="A passage."),)) if isinstance(answer, str) else answer
    scored = {name: score if isinstance(score, Score) else Score(value=score) for name, score in scores.items()}
    case = Case(id=id_, question=f"Question {id_}?", reference=(f"Reference {id_}.",))
    return CaseRun(case=case, trials=(Trial(answer=given, scores=scored),))


def run_of(*entries: CaseRun, **fields: object) -> Run:
    metrics = {name: Metric(name=name) for name in entries[0].trials[0].scores}
    run = Run(id="run1", name="default", created_at=NOW, seconds=12.3, judge=KEYLESS, metrics=metrics, cases=entries)
    return run.replace(**fields)


def point(overall: float, means: dict[str, float] | None = None, judge: str = "j") -> RunSummary:
    fixed = {"id": "r", "name": "default", "created_at": NOW, "cases": 3, "judge": "keyless", "dataset_digest": "d"}
    return RunSummary(overall=overall, means=means or {}, judge_digest=judge, **fixed)


def outcome_of(run, compared, recorded=None, accept=False, **found):
    recorded = recorded or compared
    return Outcome(
        name=run.name,
        decision=decide(run, compared, recorded, accept=accept),
        run=run,
        baseline=recorded and Baseline(run=recorded, source="branch ragate-baselines", **found),
        compared=compared,
        diagnosis=diagnose(run),
    )


def unevaluated(reason: Reason, name: str = "default") -> Outcome:
    return Outcome(name=name, decision=decide(None, known=[reason]))


def crowded(text: Callable[[str], str] = str, cases: int = 4, rows: int = 2) -> Outcome:
    """A failure that fills every section, with `text(label)` in each place that holds a string."""
    ids = tuple(text(f"case{number}") for number in range(cases))
    names = tuple(text(f"metric{number}") for number in range(rows))
    several = tuple(text(f"sentence{number}") for number in range(rows))
    limit = Limit(min=0.85, max_broken=2)
    results = dict.fromkeys(names, FELL.replace(limit=limit, recorded=0.8, errors=1, mean=0.7))
    metrics = {name: Metric(name=name, judged=True) for name in names}
    errors = {name: Score(error=text("judge error")) for name in names[:2]}

    def side(label: str, value: float) -> Run:
        scores = {name: Score(value=value) for name in names[:2]} | {text("unused"): Score(skipped=text("why"))}
        trial = Trial(answer=Answer(text=text(label)), scores=scores)
        case = Case(id="", question=text("question"), reference=(text("reference"),), critical=True)
        entries = [CaseRun(case=case.replace(id=id_), trials=(trial,)) for id_ in ids[:-1]]
        failed = Trial(answer=Answer(error=text("app error")), scores=errors)
        judge = LLM.replace(label=text("judge"), details={name: text("detail") for name in names})
        return run_of(
            *entries,
            CaseRun(case=case.replace(id=ids[-1]), trials=(failed,)),
            id=text("run"),
            version=text("version"),
            metrics=metrics,
            judge=judge,
            notes=several,
            usage=Usage(requests=9, cost_usd=0.25),
            commit=Commit(sha=text("sha"), branch=text("branch")),
        )

    change = CaseChange(
        id="",
        direction="worse",
        scores=dict.fromkeys(names, (1.0, 0.0)),
        broke=names[:1],
        cause="generation",
        explanation=Fact(code="stored", text=text("explanation")),
        unsupported=several,
    )
    decision = Decision(
        verdict="fail",
        reasons=tuple(
            Reason(level=level, code="any", text=text(f"{level}{number}"), metric=name)
            for level in ("fail", "warn", "note")
            for number, name in enumerate(names)
        ),
        cause="both",
        cause_evidence=Fact(code="stored", text=text("cause")),
        metrics=results | {text("unused"): MetricResult(mean=None, skipped=cases, status="skipped")},
        overall=FELL,
        changes=tuple(change.replace(id=id_, direction=("worse", "better")[i % 2]) for i, id_ in enumerate(ids)),
        slices=tuple(SliceResult(tag=tag, cases=2, metrics={names[0]: FELL}) for tag in several),
        sensitivity=Sensitivity(metric=names[0], drop=0.1, cases_to_halve=400),
        dataset=DatasetChange(added=ids, removed=ids, edited=ids, rejudged=ids),
        loosened=tuple(Fact(code="stored", text=one) for one in several),
        suggested_floors={"faithfulness": 0.8},
    )
    before = side("before", 1.0).replace(created_at=NOW - timedelta(days=2))
    advice = tuple(
        Advice(group="unfaithful", metric=one, cases=cases, scored=cases, mean=0.2, examples=ids) for one in several
    )
    return Outcome(
        name=text("name"),
        decision=decision,
        run=side("after", 0.0),
        baseline=Baseline(run=before, source=text("source"), relation="base"),
        compared=before,
        diagnosis=Diagnosis(failures=dict.fromkeys(several, ids), advice=advice),
        trend=tuple(point(value, dict.fromkeys(names, value)) for value in (0.5, 0.9)),
    )


class Rendered(HTMLParser):
    """Raw HTML is let through, so that whatever was not escaped shows up among the tags."""

    # What GitHub makes links, mentions, pictures and formulas of, after rendering and outside code.
    _LIVE = re.compile(r"@\w|#\d|(?i:gh-\d)|:[\w+-]+:|://|(?i:www\.)|\$.+\$")

    def __init__(self, markdown: str) -> None:
        super().__init__()
        self.tags: list[str] = []
        self.links: list[str | None] = []
        self._texts: list[str] = []
        self._outside_code: list[str] = []
        self._in_code = False
        self.feed(cmarkgfm.github_flavored_markdown_to_html(markdown, options=Options.CMARK_OPT_UNSAFE))
        self.close()

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._note(tag)
        self.links += [value for name, value in attrs if name in ("href", "src")]

    def handle_endtag(self, tag: str) -> None:
        self._note(f"/{tag}")

    def handle_comment(self, data: str) -> None:
        self.tags.append("!--")

    def _note(self, tag: str) -> None:
        if tag in ("code", "/code"):
            self._in_code = tag == "code"
        elif tag not in ("span", "/span"):
            self.tags.append(tag)

    def handle_data(self, data: str) -> None:
        self._texts.append(data)
        if not self._in_code:
            self._outside_code.append(data)

    @property
    def text(self) -> str:
        return " ".join("".join(self._texts).replace("\u200b", "").split())

    @property
    def live(self) -> list[str]:
        return [found for text in self._outside_code for found in self._LIVE.findall(text)]


MARKUP = (
    *"\\`*_~|[]()<>!#@$:&-+=.1a \n\r\t\x00\x1b\u2028\u202e\"'",
    *("@octocat", "@org/team", "#12", "GH-12", "owner/repo#3", "a@b.org", "deadbeef12", ":tada:", ":+1:", "[^1]"),
    *("https://example.org", "www.example.org", "mailto:a@b.org", "![x](y)", "[x](y)", "[x]: y", "[!WARNING]", "[ ]"),
    *("<img src=x>", "</details>", "</code>", "<!--", "-->", "]]>", "&#64;", "&lt;", "```", "~~~", "$$", "$x$", "`a`"),
    *("---", "1. ", "- ", "# ", "> ", "    ", "**", "{{ 7 }}", "::error::", "##[error]", "[red]", "\x1b[2J", "é", "中"),
)
hostile = st.lists(st.sampled_from(MARKUP), min_size=1, max_size=8).map("".join) | st.text(min_size=1, max_size=20)
