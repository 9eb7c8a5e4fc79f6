"""The view of an outcome. The comment, the terminal, the pages, JUnit and result.json only lay it out.

`table` has its part on the metrics, and `cases` its part on single cases. All of it is plain text, which a report
must escape.
"""

import shlex
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

from gate.metrics import as_decided, summarize
from gate.metrics.definition import WITHHELD
from gate.metrics.overriding import best_value, can_override
from gate.metrics.summary import FAILING
from gate.records.base import Record
from gate.records.decisions import Fact, Reason, severity
from gate.records.findings import JudgeIdentity
from gate.records.outcomes import Outcome
from gate.records.rules import ANSWERED, OVERALL
from gate.records.runs import RunSummary, Score
from gate.report import wording
from gate.report.cases import Cases, CaseView
from gate.report.events import Advice, Statement, advice_on_cause, advice_on_groups, statements
from gate.report.history import POSTED, SAMPLE, SCORED
from gate.report.sentences import moved, say, sentence
from gate.report.table import MetricRow, TagRow
from gate.report.text import as_log_text, one_line

_DEFAULT_SPEC = "ragate.yml"
_MOST_PROBLEMS = 3
_MOST_STEPS = 2
_MOST_TO_RERUN = 5
_LONGEST_ID = 200
_OF_ALL_ANSWERS = {"rewritten", "spending_doubled", "max_rise"}
"""These name no case, so any that changed will do as the example."""
_NOTICES = {"no_baseline", "fallback", "judge_changed", "guards_nothing", "not_english", "new_cases_poor"}
"""The notes with these codes say what the verdict rests on, so they are never folded away."""
_TITLES = {
    "warn": "pass with a warning",
    "error": "error, could not evaluate",
    "skipped": "skipped, not evaluated",
    SCORED: "scored, not compared",
    ("pass", "unchanged"): "pass, unchanged",
    ("warn", "shard"): "one shard, no verdict yet",
}
"""By the verdict, or by that and the code of the first reason."""
_CAUSES = {
    "retrieval": "The search got worse.",
    "generation": "The step that writes the answer got worse, not the search.",
    "both": "Both the search and the step that writes the answer got worse.",
    "corpus": "The documents changed.",
}
_ACCEPTED = "This would have failed. It was accepted with the label `ragate:accept` or with `--accept`."
_PARTIAL = "This is a partial run: the cases that `--only` or `--limit` left out count as unchanged."
_STOOD_IN = "The LLM that should judge the answers has no API key here, so the keyless judge stood in. It misses more."


class WordedReason(Record):
    """A reason as result.json and users' templates have it."""

    level: str
    code: str
    text: str
    metric: str | None


class Rerun(NamedTuple):
    """A command that runs some cases again on the reader's machine."""

    command: str
    cases: int
    is_all: bool
    """It leaves out none of the cases that the report points to."""


class View:
    """Everything that a report says of an outcome. Each part is worked out when it is first asked for."""

    def __init__(self, outcome: Outcome) -> None:
        self.outcome, self.name, self.decision = outcome, outcome.name, outcome.decision
        self.run, self.baseline = outcome.run, outcome.baseline
        self.cases = Cases(outcome)

    @staticmethod
    def of(shown: "Outcome | View") -> "View":
        """Lets the reports of one outcome share a view, and so what it has worked out."""
        return shown if isinstance(shown, View) else View(shown)

    # The verdict

    @property
    def verdict(self) -> str:
        """Returns the verdict, or "scored" for an upload that was held against nothing and so passed nothing."""
        return SCORED if self.name == POSTED and self.decision.checked_nothing else self.decision.verdict

    @property
    def title(self) -> str:
        usual = _TITLES.get(self.verdict, self.verdict)
        return (
            "accepted" if self.decision.accepted else _TITLES.get((self.verdict, self.decision.reasons[0].code), usual)
        )

    @property
    def main(self) -> str:
        """Returns the name of the baseline's branch, since not every default branch is called main."""
        commit = self.baseline.run.commit if self.baseline and self.baseline.relation != "given" else None
        return one_line(commit.branch, 20) if commit and commit.branch else "main"

    @property
    def judge(self) -> JudgeIdentity | None:
        """Returns the judge, if any metric of the run asks one."""
        return self.run.judge if self.run and any(metric.judged for metric in self.run.metrics.values()) else None

    @cached_property
    def statements(self) -> list[Statement]:
        """Returns what happened, each event once. The first is the headline."""
        lead, *others = statements(self.decision)
        if self.outcome.is_recorded and self.decision.checked_nothing:
            lead = lead._replace(said=say(Fact.of("first_baseline")))
        return [lead, *others]

    @property
    def reasons(self) -> list[WordedReason]:
        """Returns every reason in words. An event has one for each metric that it moves."""
        reasons = self.decision.reasons
        return [WordedReason(level=one.level, code=one.code, text=sentence(one), metric=one.metric) for one in reasons]

    @property
    def headline(self) -> str:
        return self.statements[0].text

    @cached_property
    def problems(self) -> list[Statement]:
        """Lists the few other failures and warnings to show at once, and a broken hard rule always.

        What fails beside an error follows from it.
        """
        others = [one for one in self.statements[1:] if one.level != "note"]
        hard = [one for one in others if one.reason.inner.is_hard_rule]
        rest = [one for one in others if one not in hard and (self.verdict != "error" or one.level == "error")]
        return [*hard, *rest][: max(_MOST_PROBLEMS, len(hard))]

    @property
    def more_problems(self) -> list[Statement]:
        return [one for one in self.statements[1:] if one.level != "note" and one not in self.problems]

    @property
    def notices(self) -> list[str]:
        """Lists what a reader should know before trusting the verdict."""
        stood_in = self.run is not None and self.run.judge.fallback
        own = {
            _ACCEPTED: self.decision.accepted,
            _PARTIAL: self.run and self.run.subset,
            _STOOD_IN: stood_in,
        }
        stated = self._notes(_NOTICES - {"judge_changed", "not_english"} if stood_in else _NOTICES)
        return [*(text for text, applies in own.items() if applies), *stated]

    @property
    def notes(self) -> list[str]:
        codes = {reason.code for reason in self.decision.reasons}
        return self._notes(codes - _NOTICES - ({"improved"} if "loosened_to_pass" in codes else set()))

    def _notes(self, codes: set[str]) -> list[str]:
        notes = (one for one in self.statements[1:] if one.level == "note" and one.reason.code in codes)
        return [f"{one.text} {one.todo}".rstrip() for one in notes]

    @cached_property
    def loosened(self) -> list[str]:
        return [*map(sentence, self.decision.loosened)]

    @property
    def cause(self) -> str:
        """Says which part of the app is at fault, and what shows it."""
        cause = self.decision.cause
        return f"{_CAUSES[cause]} {sentence(self.decision.cause_evidence)}".strip() if cause else ""

    @property
    def sensitivity(self) -> str:
        """Says what a run that passed could have missed."""
        decision = self.decision
        is_whole_pass = decision.verdict in ("pass", "warn") and not (
            decision.accepted or (self.run and self.run.subset)
        )
        return wording.sensitivity(decision.sensitivity) if decision.sensitivity and is_whole_pass else ""

    @cached_property
    def remedies(self) -> list[Advice]:
        return advice_on_cause(self.outcome)

    @cached_property
    def group_advice(self) -> list[Advice]:
        return [*advice_on_groups(self.outcome)]

    @property
    def what_to_do(self) -> list[str]:
        """Lists the next steps: that for the headline, those for the cause, and those for equally grave problems."""
        if self.decision.accepted:
            return []
        lead = self.statements[0]
        others = (
            one.todo for one in self.problems if severity(one.level) >= min(severity(lead.level), severity("fail"))
        )
        steps = [*dict.fromkeys(filter(None, [lead.todo, *(one.text for one in self.remedies), *others]))]
        if not steps and self.verdict == "fail" and self.cases.worst:
            return ["Read the answers that are listed, and fix what makes them poor."]
        return steps[:_MOST_STEPS]

    @property
    def acceptance(self) -> str:
        """Says whether the label would let a failure through."""
        if self.verdict != "fail":
            return ""
        if self.decision.is_acceptable:
            return "To merge it as it is, have a reviewer add the label `ragate:accept` to the PR."
        return "The check fails until this is fixed, since a hard rule such as this one cannot be waived."

    @cached_property
    def example(self) -> CaseView | None:
        """Returns the case that best shows what the headline says, if any does."""
        lead = self.statements[0].reason
        if self.verdict == "pass":
            return None
        if named := self._named_by(lead):
            return self.cases[named[0]]
        if lead.code in _OF_ALL_ANSWERS:
            return next((case for case in self.cases.values() if case.tools or case.has_other_answer), None)
        if lead.code == "errors":
            return next((self.cases[id_] for id_ in self.errored), None)
        if lead.code == "loosened_to_pass":
            return next((self.cases[id_] for one in self.decision.reasons for id_ in self._named_by(one)), None)
        rests_on_cases = self.decision.cause_evidence or self.cases.breaking_rules or self.cases.past_limit
        return self.cases.worst[0] if rests_on_cases and self.cases.worst else None

    @property
    def hidden_texts(self) -> str:
        """Says why questions or answers are missing, and how to get them."""
        if self.run and not self.run.store_text:
            return (
                "The questions and answers are hidden here to keep them private. `ragate run` shows them on your "
                "machine, unless ragate.yml has `store_text: false`. With `store_text: true` they appear here too."
            )
        if self.outcome.compared and not self.outcome.compared.store_text:
            return (
                f"Only hashes of the answers on {self.main} were stored, so they can be compared but not shown. "
                "With `store_text: true` in ragate.yml, their texts are stored too."
            )
        return ""

    def decision_fields(self) -> dict[str, Any]:
        """Returns the decision with sentences in place of facts, as result.json and users' templates have it."""
        same = ("verdict", "cause", "metrics", "overall", "slices", "sensitivity", "dataset", "accepted", "trials")
        return {
            **{name: getattr(self.decision, name) for name in (*same, "suggested_floors")},
            "reasons": self.reasons,
            "cause_text": sentence(self.decision.cause_evidence),
            "loosened": self.loosened,
        }

    # The figures

    @cached_property
    def rows(self) -> list[MetricRow]:
        """Returns a row for each metric in the spec's order, and then one for `overall`."""
        metrics, own = self.run.metrics if self.run else {}, self._own_baseline_figures
        results = {**self.decision.metrics, OVERALL: self.decision.overall}
        worse, failed = self._with_worse_cases, self.verdict in ("fail", "error") or bool(self.cases.breaking_rules)
        rows = [
            MetricRow(name, result, metrics.get(name), own.get(name), name in worse, name == OVERALL and failed)
            for name, result in results.items()
            if result
        ]
        return [row for row in rows if row.name != OVERALL or row.value is not None]

    @cached_property
    def _with_worse_cases(self) -> set[str]:
        """Names the metrics on which a case got worse by more than the app's own variation."""
        return {name for case in self.cases.worse if case.change for name in case.change.scores}

    @property
    def overall(self) -> MetricRow | None:
        return next((row for row in self.rows if row.name == OVERALL), None)

    @property
    def rows_by_news(self) -> list[MetricRow]:
        """Orders the rows for a reader with little room: the gravest first, and those that repeat another last."""
        return sorted(self.rows, key=lambda row: (-severity(row.status), bool(row.echoes), row.held))

    @property
    def key_rows(self) -> list[MetricRow]:
        """Picks the few rows that sum the table up, unless the headline says that its figures cannot be trusted."""
        if self.verdict == "error" or self.statements[0].reason.code == "loosened_to_pass":
            return []
        news = [
            row for row in self.rows_by_news if row.metric and row.value is not None and not (row.held or row.echoes)
        ]
        overall = [row for row in self.rows if row.metric is None and (row.moved or not news)]
        return news[:2] + overall or [row for row in self.rows if row.value is not None][:1]

    @property
    def expenses(self) -> str:
        """Says which of the app's sizes, times and costs changed much, since no test looks at those."""
        rows = (row for row in self.rows if row.resized and row.status == "pass")
        moves = [
            moved({"metric": row.name, "before": row.result.baseline, "after": row.result.current}) for row in rows
        ]
        return f"For an average question, {wording.listed(moves)}." if moves else ""

    @property
    def _own_baseline_figures(self) -> dict[str, float]:
        if self.baseline is None or self.run is None or self.run.partial:
            return {}
        return next((one.figures or {} for one in self.outcome.trend if one.id == self.baseline.run.id), {})

    @property
    def rescored(self) -> str:
        """Says why the baseline's figures here are not those of its own report, where they are not."""
        rows = [row for row in self.rows if row.recorded]
        if not rows:
            return ""
        row = min(rows, key=lambda row: row.name != OVERALL)
        return (
            "Here the older answers are scored as this run's are, on the cases and metrics that both have. "
            f"So their {row.name} is {row.before} here, and {row.recorded} in their own report."
        )

    @cached_property
    def tags(self) -> list[TagRow]:
        """Returns the figures of each tag, the weakest first."""
        tags = (
            TagRow.of(part, self.run.metrics if self.run else {}, self._with_worse_cases)
            for part in self.decision.slices
        )
        return sorted((tag for tag in tags if tag.rows), key=lambda tag: tag.strength)

    @cached_property
    def unscored(self) -> dict[str, str]:
        """Gives, for each metric that scored no case, the commonest reason."""

        def why(name: str) -> str:
            scores = (case.now.entry.score(name) for case in self.cases.values())
            found = Counter(score.error or score.skipped for score in scores)
            # A withheld answer goes first, because the other cases may only lack the metric's field.
            return max(found, key=lambda text: (text == WITHHELD.skipped, found[text]), default=None) or "not measured"

        return {name: why(name) for name, result in self.decision.metrics.items() if result.mean is None}

    @cached_property
    def errors(self) -> list[tuple[str, list[str]]]:
        """Groups the ids of cases by the error of the app or the judge, the most frequent error first."""
        ids: defaultdict[str, list[str]] = defaultdict(list)
        for case in self.cases.values():
            trials = case.now.entry.trials
            crashes = [trial.answer.error for trial in trials if trial.answer.error]
            unjudged = (score.error for trial in trials for score in trial.scores.values() if score.error)
            for message in dict.fromkeys(crashes or unjudged):
                ids[message].append(case.id)
        return sorted(ids.items(), key=lambda pair: -len(pair[1]))

    @cached_property
    def errored(self) -> dict[str, None]:
        """Holds the ids of the cases that have an error, in the order of `errors`."""
        return dict.fromkeys(id_ for _, ids in self.errors for id_ in ids)

    @cached_property
    def failing(self) -> dict[str, list[str]]:
        """Gives, for each case with a score under 0.5, those metrics."""
        scores = ((id_, self.cases.scores(case)[1]) for id_, case in self.cases.items())
        poor = {id_: [name for name, score in own.items() if score.mark == "poor"] for id_, own in scores}
        return {id_: names for id_, names in poor.items() if names}

    @cached_property
    def failure_groups(self) -> dict[str, Sequence[str]]:
        """Groups the failing cases. Any other metric that fails a case outside the five named groups is a group too."""
        groups: dict[str, Sequence[str]] = {name: ids for name, ids in self.outcome.diagnosis.failures.items() if ids}
        grouped = {id_ for ids in groups.values() for id_ in ids}
        # An unanswered case has the worst score on most metrics, and would make a group of each.
        others = ([ANSWERED] if ANSWERED in own else own for id_, own in self.failing.items() if id_ not in grouped)
        for name in dict.fromkeys(name for names in others for name in names):
            groups[name] = [id_ for id_, names in self.failing.items() if name in names]
        return groups

    @property
    def score_summary(self) -> tuple[str, str]:
        """Sums up a run that has no verdict: how it scored, and on which metrics it is weakest."""
        overall, failing = self.overall, len(self.failing)
        weak = sorted((r for r in self.rows if r.metric and r.grade in ("fair", "poor")), key=lambda r: r.value or 0)
        weakest = ", ".join(f"{row.name} {row.after}" for row in weak[:3])
        share = f"{failing:,} of {wording.count(len(self.cases), 'case')} {'has' if failing == 1 else 'have'}"
        return (
            (f"Overall {overall.after}, {overall.grade}. " if overall and overall.grade else "")
            + f"{share if failing else 'No case has'} a score under {FAILING}.",
            f"Weakest: {weakest}." if weakest else f"Every metric that was scored is at {wording.GOOD} or above.",
        )

    @property
    def trend(self) -> list[RunSummary]:
        """Lists the earlier runs and then this one, each with the figures and the verdict that the history has."""
        if self.run is None:
            return [*self.outcome.trend]
        own = self.outcome.own_point or as_decided(summarize(self.run), self.decision)
        return [*(point for point in self.outcome.trend if point.id != own.id), own]

    # The commands

    @cached_property
    def to_read(self) -> list[str]:
        """Lists the cases that a failure or a warning names, and then the worst and the errored ones."""
        named = (id_ for reason in self.decision.reasons for id_ in self._named_by(reason))
        return [*dict.fromkeys([*named, *self._ranks])]

    @cached_property
    def rerun(self) -> Rerun | None:
        ids = self.to_read
        chosen = [id_ for id_ in ids if len(id_) <= _LONGEST_ID and _can_be_pasted(id_)][:_MOST_TO_RERUN]
        command = self.rerun_command(chosen) if chosen else None
        return Rerun(command, len(chosen), len(chosen) == len(ids)) if command else None

    @cached_property
    def _ranks(self) -> dict[str, int]:
        """Numbers the worst cases that are not flaky, and the errored ones, which lead if the verdict is an error."""
        worst = [case.id for case in self.cases.worst if case.status != "flaky"]
        ids = dict.fromkeys([*self.errored, *worst] if self.verdict == "error" else [*worst, *self.errored])
        return {id_: position for position, id_ in enumerate(ids)}

    def _named_by(self, reason: Reason) -> list[str]:
        """Lists the cases of this run that a failure or a warning is about, the worst first."""
        ids = (id_ for id_ in reason.inner.cases if reason.level != "note" and id_ in self.cases)
        return sorted(ids, key=lambda id_: self._ranks.get(id_, len(self._ranks)))

    def rerun_command(self, ids: Sequence[str]) -> str | None:
        """Writes the command that runs these cases again, against the same baseline."""
        # `--only` splits at commas and trims each part, unless the whole value is an id.
        values = ids if any("," in id_ for id_ in ids) else [",".join(ids)]
        named = [("--baseline", self.baseline.name)] if self.baseline and self.baseline.name else []
        return self._command("run", [*named, *(("--only", value) for value in values)])

    def override_command(self, case: CaseView) -> str | None:
        """Writes the command that gives this run's answer main's scores, if it got worse, and otherwise full ones."""
        wanted, change, scores = self._best_scores, case.change, case.now.trial.scores
        if change and change.direction == "worse" and case.main:
            mains = {name: case.main.trial.scores.get(name, Score()).value for name in change.broke or change.scores}
            wanted = {name: round(value, 2) for name, value in mains.items() if name in wanted and value is not None}
        given = {name: scores[name].value for name in wanted if name in scores}
        pairs = [f"{name}={wanted[name]:g}" for name, value in given.items() if value not in (None, wanted[name])]
        options = [("--run", case.now.run.id), ("--why", "what the judge got wrong")]
        return self._command("override", options, [case.id, *pairs]) if pairs else None

    @cached_property
    def _best_scores(self) -> dict[str, float]:
        metrics = self.run.metrics if self.run else {}
        return {name: best_value(metric) for name, metric in metrics.items() if can_override(metric)}

    def _command(self, verb: str, options: Sequence[tuple[str, str]], arguments: Sequence[str] = ()) -> str | None:
        """Writes a command for a Unix shell, unless the run is the server's or a value cannot be pasted safely."""
        if self.outcome.spec not in (None, _DEFAULT_SPEC):
            options = [("--spec", self.outcome.spec or ""), *options]
        if self.name in (POSTED, SAMPLE) or not all(map(_can_be_pasted, [*arguments, *(one for _, one in options)])):
            return None
        flags = [f"{flag}{'=' if value.startswith('-') else ' '}{shlex.quote(value)}" for flag, value in options]
        words = [*map(shlex.quote, arguments)]
        is_like_flag = any(word.startswith("-") for word in arguments)
        return " ".join(["ragate", verb, *([*flags, "--", *words] if is_like_flag else [*words, *flags])])


def _can_be_pasted(text: str) -> bool:
    """Tells whether the text shows as it is, on one line, and means the same in quotes to every Unix shell.

    In fish a backslash still escapes inside single quotes, where it could end the quotation early.
    """
    return text == as_log_text(one_line(text)) and "\\" not in text
