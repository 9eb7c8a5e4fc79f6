"""Words the standings of three or more runs once, for the terminal and the page."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean, median, quantiles
from typing import Literal

from gate.metrics import definition_of
from gate.records.cases import Answer
from gate.records.decisions import MetricResult
from gate.records.digests import judge_digest
from gate.records.outcomes import Lead, Standings
from gate.records.runs import Run
from gate.report import wording
from gate.report.sentences.phrases import cases, listed
from gate.report.text import one_line

_LONGEST_NAME = 40


@dataclass(frozen=True)
class Figure:
    """One cell of the table. The change and its interval are against the first run."""

    value: str
    change: str = ""
    interval: str = ""
    tone: Literal["better", "worse", ""] = ""


@dataclass(frozen=True)
class StandingsRow:
    name: str
    figures: list[Figure]


def run_names(standings: Standings, typed: Sequence[str]) -> list[str]:
    """Names each run by its label, or as the user did. Two of one name are told apart by their positions."""
    names = [one_line(run.label or own, _LONGEST_NAME) for run, own in zip(standings.runs, typed, strict=True)]
    counts = Counter(names)
    return [f"{name} ({position})" if counts[name] > 1 else name for position, name in enumerate(names, 1)]


def score_rows(standings: Standings) -> list[StandingsRow]:
    """Returns a row for each metric that some run has a figure for, and one for `overall`."""
    names = dict.fromkeys(name for results in standings.results for name in results)
    rows = [
        StandingsRow(name, [_figure(standings, position, name) for position in range(len(standings.runs))])
        for name in names
    ]
    return [row for row in rows if any(figure.value != wording.MISSING for figure in row.figures)]


def _figure(standings: Standings, position: int, name: str) -> Figure:
    result, metric = standings.results[position].get(name, MetricResult(mean=None)), standings.runs[0].metrics.get(name)
    value = wording.score(result.counted if result.current is None else result.current, metric)
    if not position or result.delta is None or not (round(result.delta, 4) or wording.interval(result)):
        return Figure(value)
    ahead = {(lead.ahead, lead.behind) for lead in standings.leads if name in lead.metrics}
    tone: Literal["better", "worse", ""] = (
        "better" if (position, 0) in ahead else "worse" if (0, position) in ahead else ""
    )
    # An interval is kept within a share's range, so it says nothing of seconds or words.
    interval = "" if metric and definition_of(metric).unit else wording.interval(result)
    return Figure(value, wording.change(result.delta, metric), interval, tone)


def expense_rows(standings: Standings) -> list[StandingsRow]:
    """Returns the rows for what each run took: money, time and context."""
    measures: dict[str, Callable[[Run], str]] = {
        "judge's cost": wording.cost,
        "median latency": lambda run: _seconds(run, median),
        "p95 latency": lambda run: _seconds(run, lambda own: quantiles([*own, *own], n=20, method="inclusive")[-1]),
        "passages a case": lambda run: _mean(
            [len(one.contexts) for one in _answers(run) if one.contexts is not None], 1
        ),
        "context words": _words,
    }
    return [StandingsRow(name, [Figure(of(run)) for run in standings.runs]) for name, of in measures.items()]


def _answers(run: Run) -> list[Answer]:
    return [
        trial.answer
        for entry in run.cases
        for trial in entry.trials
        if trial.answer.error is None and not trial.answer.breaches
    ]


def _seconds(run: Run, summed_up: Callable[[list[float]], float]) -> str:
    latencies = [answer.latency for answer in _answers(run) if answer.latency is not None]
    if not latencies:
        return wording.MISSING
    seconds = summed_up(latencies)
    return f"{seconds:.2f} s" if seconds >= 0.1 else f"{seconds * 1000:.0f} ms" if seconds >= 0.001 else "under 1 ms"


def _words(run: Run) -> str:
    retrieved = [answer.contexts for answer in _answers(run) if answer.contexts is not None and run.store_text]
    return _mean([sum(len(context.text.split()) for context in contexts) for contexts in retrieved], 0)


def _mean(values: Sequence[float], decimals: int) -> str:
    return f"{fmean(values):,.{decimals}f}" if values else wording.MISSING


def conclusion(standings: Standings, names: Sequence[str]) -> list[str]:
    """Says which run is best, or that the data cannot tell, and then what that rests on."""
    quoted = [f'"{name}"' for name in names]
    size, contenders = cases(len(standings.runs[0].cases)), standings.contenders

    def told(lead: Lead) -> str:
        return f"{quoted[lead.ahead]} is ahead of {quoted[lead.behind]} on {listed(lead.metrics)}."

    if len(standings.barred) >= len(names) - 1:
        kept = listed([name for run, name in enumerate(quoted) if run not in standings.barred])
        return [f"{kept} is the only run that keeps the hard rules." if kept else "No run keeps the hard rules."]
    if standings.best is not None:
        own = [lead for lead in standings.leads if lead.ahead == standings.best]
        return [f"{quoted[standings.best]} is best, by more than chance on these {size}.", *map(told, own)]
    among = [lead for lead in standings.leads if lead.ahead in contenders and lead.behind in contenders]
    pairs = {(lead.ahead, lead.behind) for lead in among}
    trades = [lead for lead in among if (lead.behind, lead.ahead) in pairs]
    which = listed([quoted[run] for run in contenders]) if len(contenders) < len(names) else "the runs"
    if standings.unlike:
        first = "The data cannot tell which run is best, because they could not all be scored alike."
    elif len(contenders) == 1:
        first = f"The data cannot tell which run is best: {which} leads, but is not clearly ahead of every other."
    elif trades:
        first = f"No run is best: among {which}, a gain on one metric comes with a loss on another."
    elif not standings.differing:
        first = f"The data cannot tell which run is best: they score alike on all {size}."
    else:
        first = f"The data cannot tell which run is best: {size} do not separate {which}."
    beaten = [run for run in range(len(names)) if run not in (*contenders, *standings.barred)]
    one_way = [lead for lead in standings.leads if all((lead.behind, lead.ahead) != _ends(o) for o in standings.leads)]
    behind = [max((o for o in one_way if o.behind == run), key=lambda o: len(o.metrics)) for run in beaten]
    return [first, *map(told, trades), *map(told, behind)]


def _ends(lead: Lead) -> tuple[int, int]:
    return lead.ahead, lead.behind


def caveats(standings: Standings, names: Sequence[str]) -> Iterator[str]:
    """Yields what was not compared, and what the figures count."""
    runs, shared = standings.runs, len(standings.runs[0].cases)
    if shared < max(standings.sizes):
        sizes = listed(
            [f'"{name}" has {size:,}' for name, size in zip(names, standings.sizes, strict=True) if size > shared]
        )
        yield f"The figures are over the {cases(shared)} that all runs have; {sizes}."
    if standings.unlike:
        fix = "That takes the answers' texts, the last run's spec (--spec) and its judge's key."
        yield f"Not every run could be scored as the last was on {listed(standings.unlike)}. {fix}"
    elif len({judge_digest(run.judge) for run in runs}) > 1:
        yield f"The runs had different judges, so they are scored by the last one's ({runs[-1].judge.label})."
    if 0 < len(standings.barred) < len(runs) - 1:
        barred = listed([f'"{names[run]}"' for run in standings.barred])
        yield f"A hard rule is broken by {barred}, which therefore cannot win."
    if standings.unjudged:
        unjudged = listed([f'"{names[run]}"' for run in standings.unjudged])
        yield f"The judge failed on too many answers of {unjudged}, which therefore cannot win."
    if any(result.unanswered for results in standings.results for result in results.values()):
        yield wording.UNANSWERED
