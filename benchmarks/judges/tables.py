"""Each part of the benchmark, as the lines of a Markdown table."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

from benchmarks.judges import data
from benchmarks.judges.agreement import Figures, cross_validate, cutoff_learner, judge_learner, judge_row, summarise
from benchmarks.judges.baselines import Scorer, simple_scorers
from benchmarks.judges.moved_marks import from_corpus, from_labelled
from benchmarks.judges.planted import plant
from benchmarks.judges.situations import judge_situations
from gate.answers.preparation import claimed_text
from gate.judges.keyless.examiner import Examiner
from gate.judges.keyless.grounding import examine_grounding
from gate.metrics.requests.grounding import GroundingRequest

CLAIM_METRICS = ("groundedness", "context_recall")


@dataclass(frozen=True)
class Bench:
    folder: Path
    judges: Mapping[str, Examiner]
    share: float
    """Of the data: entailment is slow."""
    with_simple: bool = True
    """Whether to measure the simple scorers too. They embed whole texts, which takes most of the time."""

    def scorers(self, metric: str) -> dict[str, Scorer]:
        return simple_scorers(metric, self.keyless.embed) if self.with_simple else {}

    @property
    def keyless(self) -> Examiner:
        return self.judges["keyless"]

    @property
    def metrics(self) -> Sequence[str]:
        """Beside an entailment model, only those that it can change."""
        return CLAIM_METRICS if len(self.judges) > 1 else list(data.SOURCES)

    def rows(self, name: str) -> list[data.Row]:
        return data.sample(data.load_rows(self.folder, name), self.share)

    def sources(self, metric: str) -> dict[str, list[data.Row]]:
        """The rows that a metric's weights are fitted to, by source."""
        made = [data.SAME_ARTICLE] if metric == "retrieval_relevance" else []
        return {name: self.rows(name) for name in (data.SOURCES[metric], *made)}


def agreement(bench: Bench) -> Iterator[str]:
    yield from _header("Source", "Rows", "Scorer", "Balanced accuracy", "95% interval", "Kappa", "AUC", "Sealed third")
    for metric in bench.metrics:
        sources = bench.sources(metric)
        for source, rows in sources.items():
            for name, scorer in bench.scorers(metric).items():
                yield _figures(source, rows, name, cross_validate(cutoff_learner(scorer, rows), rows))
            others = [row for name, more in sources.items() if name != source for row in more]
            for name, examiner in bench.judges.items():
                yield _figures(source, rows, name, cross_validate(judge_learner(metric, rows, examiner, others), rows))
    for metric, source in (("groundedness", data.HELD_OUT), ("retrieval_relevance", data.SAME_PAGE)):
        if metric in bench.metrics:
            yield from _held_out(bench, metric, source)


def _held_out(bench: Bench, metric: str, source: str) -> Iterator[str]:
    """The judges as they ship, and the simple scorers with cut-offs from the source that the judges were fitted to."""
    rows = data.load_rows(bench.folder, source)
    fitted_to = data.load_rows(bench.folder, data.SOURCES[metric])
    for name, scorer in bench.scorers(metric).items():
        trained = cutoff_learner(scorer, [*rows, *fitted_to])(fitted_to)
        yield _figures(source, rows, name, summarise(rows, [list(map(trained, rows))]))
    for name, examiner in bench.judges.items():
        verdicts = [judge_row(metric, row, examiner) for row in rows]
        yield _figures(source, rows, name, summarise(rows, [verdicts]))


def planted(bench: Bench) -> Iterator[str]:
    """On the sealed articles: the rules were written with the others in view."""
    corpus = data.load_corpus(bench.folder).sealed()
    outcomes: dict[str, list[list[bool]]] = defaultdict(list)
    for one in plant(corpus, per_kind=round(200 * bench.share)):
        request = GroundingRequest(question="", contexts=one.contexts, answer=claimed_text(one.answer))
        passed = [examine_grounding(request, examiner).grounded.holds for examiner in bench.judges.values()]
        outcomes[one.kind].append([holds == one.faithful for holds in passed])
    yield from _shares("Planted", outcomes, bench)


def situations(bench: Bench) -> Iterator[str]:
    corpus = data.load_corpus(bench.folder).sealed()
    questions = corpus.questions[:: round(1 / bench.share)]
    by_judge = [judge_situations(corpus, questions, examiner) for examiner in bench.judges.values()]
    outcomes = {
        name: [list(case) for case in zip(*(one[name] for one in by_judge), strict=True)] for name in by_judge[0]
    }
    yield from _shares("Situation", dict(sorted(outcomes.items())), bench)


def marks(bench: Bench) -> Iterator[str]:
    labelled = bench.rows(data.SOURCES["citation_support"])
    corpus = data.load_corpus(bench.folder).sealed()
    outcomes: dict[str, list[list[bool]]] = defaultdict(list)
    for one in (*from_corpus(corpus, round(2 / bench.share)), *from_labelled(labelled)):
        found = (examine_grounding(one.request, examiner).citations[0] for examiner in bench.judges.values())
        outcomes[one.kind].append([claim.holds == one.supported for claim in found])
    yield from _shares("Answer", outcomes, bench)


def _shares(title: str, outcomes: Mapping[str, list[list[bool]]], bench: Bench) -> Iterator[str]:
    yield from _header(title, "Cases", *(f"Right, {name}" for name in bench.judges))
    for name, cases in outcomes.items():
        yield _line(name, len(cases), *(f"{fmean(column):.0%}" for column in zip(*cases, strict=True)))


def _figures(source: str, rows: Sequence[data.Row], scorer: str, figures: Figures) -> str:
    interval = f"{figures.interval.low:.2f} to {figures.interval.high:.2f}"
    rest = (f"{figures.kappa:.2f}", f"{figures.auc:.2f}", f"{figures.sealed:.3f}")
    return _line(source, len(rows), scorer, f"{figures.accuracy:.3f}", interval, *rest)


def _header(*titles: str) -> tuple[str, str]:
    return _line(*titles), _line(*["---"] * len(titles))


def _line(*cells: object) -> str:
    return f"| {' | '.join(map(str, cells))} |"
