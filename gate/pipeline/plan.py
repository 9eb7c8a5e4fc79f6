"""Settles and checks a job's cases and metrics, and what they need of the app's answers."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import TypeVar

from gate.datasets import lacks_answers, load_dataset, mark_unanswerable
from gate.errors import NoSuchFileError, RagateError, private_errors
from gate.metrics import ALWAYS_ON, ON_BY_DEFAULT, ON_WITH_FIELD, define, definition_of
from gate.metrics import definition as guards
from gate.metrics.catalog import needs_answer, reads_no_text
from gate.metrics.required import FACT_RECALL, RANKING
from gate.pipeline.job import Job
from gate.pipeline.lookup import choose_cases
from gate.pipeline.unused import unused_rules
from gate.records.cases import Answer, Case, Dataset
from gate.records.digests import dataset_digest, same_question
from gate.records.rules import ACCESS, OVERALL, Metric, MetricOptions
from gate.records.runs import CorpusState, Override, Run, Shard
from gate.spec import Spec
from gate.spec.metrics import idle_settings
from gate.spec.overrides import load_overrides
from gate.verdict import follow_ids

T = TypeVar("T")


def has_contexts(answer: Answer) -> bool:
    return answer.contexts is not None


def has_context_ids(answer: Answer) -> bool:
    return any(context.id is not None for context in answer.contexts or ())


@dataclass(frozen=True)
class Expectations:
    """What the answers of one run are expected to hold."""

    contexts: RagateError | None = None
    """The error to raise if no answer has contexts. It is `None` when they are not needed."""
    context_ids: RagateError | None = None
    """The same, for the contexts' ids."""
    retrieving: frozenset[str] = frozenset()
    """The cases for which the baseline's app said what it retrieved."""

    def settle(self, case: Case, answer: Answer) -> Answer:
        """Counts lost contexts as retrieving nothing. A skipped case would leave the mean and hide the loss."""
        return answer.replace(contexts=()) if case.id in self.retrieving and _lacks_contexts(answer) else answer

    def doubts(self, answer: Answer) -> bool:
        """Tells whether the answer lacks something, so that `check` must see the others before it is judged."""
        return bool((self.contexts and _lacks_contexts(answer)) or (self.context_ids and _lacks_ids(answer)))

    def check(self, answers: Sequence[Answer]) -> None:
        """Raises if something that is needed is in none of the answers."""
        if self.contexts and any(map(_lacks_contexts, answers)) and not any(map(has_contexts, answers)):
            raise self.contexts
        if self.context_ids and any(map(_lacks_ids, answers)) and not any(map(has_context_ids, answers)):
            raise self.context_ids


def _lacks_contexts(answer: Answer) -> bool:
    return answer.error is None and not answer.breaches and not has_contexts(answer)


def _lacks_ids(answer: Answer) -> bool:
    if answer.breaches:
        return False
    return any(context.text.strip() for context in answer.contexts or ()) and not has_context_ids(answer)


# What a guard looks for in a case, and the column that holds it.
_COLUMNS: dict[guards.Guard, tuple[Callable[[Case], object], str]] = {
    guards.needs_reference: (lambda case: case.reference, "`reference`"),
    guards.needs_relevant_ids: (lambda case: case.relevant_ids, "`relevant_ids`"),
    guards.needs_evidence: (lambda case: case.evidence, "`evidence`"),
    guards.needs_facts: (lambda case: case.facts, "`facts`"),
    guards.needs_expected_tools: (lambda case: case.expected_tools, "`expected_tools`"),
    guards.needs_access_rules: (lambda case: case.has_access_rules, "`forbidden_ids` or `contexts_must`"),
    guards.needs_real_question: (lambda case: not case.by_rule, "a question that was not made by rule"),
    guards.needs_checks: (lambda case: case.checks, "`contains`, `not_contains` or `regex`"),
}


@dataclass(frozen=True)
class Plan:
    """The cases that a job evaluates, out of its whole dataset, and the metrics that score them."""

    dataset: Dataset
    cases: tuple[Case, ...]
    masked: dict[str, Case]
    """The dataset's cases as a run holds them, by id. The app and the scorer get those of `cases`."""
    metrics: dict[str, Metric]
    subset: bool
    shard: Shard | None
    notes: tuple[str, ...]
    """What the user should know of the dataset, and of settings that do nothing on it."""
    corpus: CorpusState | None = None
    overrides: tuple[Override, ...] = ()


def make_plan(job: Job) -> Plan:
    """Loads the dataset, and chooses the cases and the metrics. Bad input is refused here, before anything is paid."""
    dataset = mark_unanswerable(job.dataset or _load(job.spec), job.spec.refusals)
    if job.dataset is None:
        (job.remark or job.log)(job.redact(dataset.reading))
    chosen = choose_cases(dataset.cases, job.only, job.spec)[: job.limit]
    subset = len(chosen) < len(dataset.cases)
    shard, masked = None, {case.id: job.masked(case) for case in dataset.cases}
    if job.shard:
        index, count = job.shard
        listed = dataset_digest((masked[case.id] for case in chosen), as_listed=True)
        shard = Shard(index=index, count=count, dataset=listed)
        dealt = whole_conversations(chosen, lambda case: case)[index - 1 :: count]
        chosen = [case for turns in dealt for case in turns]
    metrics = _choose_metrics(job.spec, dataset)
    notes = (
        *job.spec.notes,
        *dataset.notes,
        *idle_settings(job.spec, metrics, len(dataset.cases)),
        *unused_rules(dataset, metrics, has_evaluators=job.spec.has_evaluators),
    )
    corpus, remarks = _look_in_corpus(job, dataset.cases)
    with private_errors("cannot be read as overrides"):
        overrides = () if job.dataset else load_overrides(job.spec)
    return Plan(dataset, tuple(chosen), masked, metrics, subset, shard, (*notes, *remarks), corpus, overrides)


def _look_in_corpus(job: Job, cases: Sequence[Case]) -> tuple[CorpusState | None, tuple[str, ...]]:
    spec = job.spec
    if not spec.corpus:
        return None, ()
    from gate.generation.corpus import locate_evidence, read_corpus  # it takes 80 ms, and few specs need it

    with private_errors("names no document that can be read"):
        corpus = read_corpus(spec.corpus, spec.folder, spec.where("corpus"))
    # A run's notes are stored and published even without texts, so only the log names a page.
    for note in corpus.page_notes:
        job.log_remark(note)
    counted = (
        f"Of the documents, {len(corpus.page_notes):,} could not be read or had to be decoded by a guess. "
        "`ragate validate` on your machine names them."
    )
    return locate_evidence(cases, corpus.documents), (*corpus.notes, *[counted] * bool(corpus.page_notes))


def _load(spec: Spec) -> Dataset:
    if spec.dataset is None:
        raise RagateError("names no dataset", place=spec.where(), fix="add a line such as `dataset: cases.jsonl`")
    try:
        with private_errors("cannot be read as a dataset"):
            is_live = spec.target is not None
            return load_dataset(spec.dataset, spec.folder, live=is_live, keep_outputs=spec.has_evaluators)
    except NoSuchFileError as error:
        if not (spec.corpus and spec.dataset.paths == (error.place,)):
            raise
        fix = f"write it from the documents with `ragate generate`, or {error.fix}"
        raise NoSuchFileError(error.problem, place=error.place, fix=fix) from error


def _named(spec: Spec) -> dict[str, str]:
    """Lists the metrics that the spec names, each with the key under which it does."""
    limited = {name: "limits" for name in spec.limits if name != OVERALL}
    return {**limited, **dict.fromkeys(spec.metrics or (), "metrics")}


def _choose_metrics(spec: Spec, dataset: Dataset) -> dict[str, Metric]:
    """Chooses the metrics by the whole dataset, so that every shard and subset has the same metrics."""
    named, options = _named(spec), spec.metrics or {}
    metrics: dict[str, Metric] = {}
    always = (ACCESS,) if _records_only_retrieval(spec) else (*_for_must_pass(dataset.cases, spec), *ALWAYS_ON)
    defaults = (*ON_BY_DEFAULT, *ON_WITH_FIELD, *(RANKING if dataset.retrieval_only else ()))
    for name in (*(defaults if spec.metrics is None else spec.metrics), *named, *always):
        metric = define(name, options.get(name, MetricOptions()))
        missing = _missing_column(metric, dataset.cases) or _missing_output(metric, dataset)
        if missing is None:
            metrics[name] = metric
        elif name in named:
            raise RagateError(
                f'"{name}" needs {missing}, which no case has',
                place=spec.where(named[name], name),
                fix="add it to the dataset, or remove the metric",
            )
    if OVERALL in spec.limits and not any(spec.weights.get(name) for name in metrics):
        raise RagateError(
            f'"{OVERALL}" has a limit, but none of the metrics has a weight in it',
            place=spec.where("limits", OVERALL),
            fix=f"add one of {', '.join(spec.weights)} to `metrics`, or set `weights`",
        )
    return metrics


def _for_must_pass(cases: Sequence[Case], spec: Spec) -> list[str]:
    """Names the judged metrics that the `must_pass` cases are held to, and refuses one that nothing could fail."""
    held = [case for case in cases if case.must_pass]
    for turns in whole_conversations(held, lambda case: case):
        if not any(
            one.reference or one.unanswerable or one.facts or one.checks or one.has_access_rules for one in turns
        ):
            raise RagateError(
                f'the case "{turns[-1].id}" is `must_pass`, but nothing says when it passes',
                place=spec.where("dataset"),
                fix="give it a `reference`, `facts`, or a check such as `contains`",
            )
    needs_correctness = any(case.reference or case.unanswerable for case in held)
    return [*["correctness"] * needs_correctness, *[FACT_RECALL] * any(case.facts for case in held)]


def _records_only_retrieval(spec: Spec) -> bool:
    """Tells whether the spec asks only about retrieval, of a recording that holds no answers to check besides."""
    if not (spec.metrics and spec.target and spec.target.recorded):
        return False
    if any(needs_answer(define(name, spec.metrics.get(name, MetricOptions()))) for name in _named(spec)):
        return False
    return lacks_answers(spec.folder / spec.target.recorded, spec.target.paths)


def _missing_column(metric: Metric, cases: Sequence[Case]) -> str | None:
    if metric.name == "correctness" and any(case.must_pass and case.unanswerable for case in cases):
        return None
    needs = (_COLUMNS[guard] for guard in definition_of(metric).guards if guard in _COLUMNS)
    return next((column for value, column in needs if not any(map(value, cases))), None)


def _missing_output(metric: Metric, dataset: Dataset) -> str | None:
    """Names what a metric needs and a dataset of recorded retrieval lacks."""
    if not dataset.retrieval_only:
        return None
    if needs_answer(metric):
        return "`answer`"
    has_texts = any(context.text for answer in dataset.answers.values() for context in answer.contexts or ())
    return (
        None
        if has_texts or metric.options.python or metric.name == ACCESS or reads_no_text(metric)
        else "the texts of `contexts`"
    )


def expectations(spec: Spec, plan: Plan, baseline: Run | None, *, recording: bool = False) -> Expectations:
    """Demands contexts and their ids only if the spec names a metric that needs them, or main returned them.

    A run that is `recording` a baseline is not held to what the old one returned, or main could never move on.
    """
    asked = {case.id: plan.masked[case.id] for case in plan.cases}
    before = {
        entry.case.id: entry.trials[0].answer
        for entry in (follow_ids(baseline, [*asked.values()]).cases if baseline else ())
        if entry.case.id in asked and same_question(asked[entry.case.id], entry.case)
    }
    retrieving = frozenset(case for case, answer in before.items() if has_contexts(answer))

    def demand(guard: guards.Guard, had: bool, thing: str, remedy: str) -> RagateError | None:
        needing = [name for name, metric in plan.metrics.items() if guard in definition_of(metric).guards]
        for name, key in _named(spec).items():
            if name in needing:
                problem = f'"{name}" needs {thing}, and no answer has any'
                return RagateError(problem, place=spec.where(key, name), fix=f"{remedy}, or remove the metric")
        if needing and had and not recording:
            problem = f"the baseline's answers had {thing}, and none has any now"
            fix = f"{remedy}, or list under `metrics` only those that need none"
            return RagateError(problem, place=spec.where("target"), fix=fix)
        return None

    contexts = demand(guards.needs_contexts, bool(retrieving), "contexts", "return `contexts` beside `answer`")
    had_ids = any(map(has_context_ids, before.values()))
    ids = demand(guards.needs_context_ids, had_ids, "context ids", "give each context as {id, text}")
    return Expectations(contexts, ids, retrieving if contexts else frozenset())


def whole_conversations(items: Iterable[T], case_of: Callable[[T], Case]) -> list[list[T]]:
    """Groups the turns of each conversation, and leaves every other case alone. Shards are dealt such groups."""
    runs = groupby(items, key=lambda item: case_of(item).conversation or (case_of(item).id,))
    return [list(turns) for _, turns in runs]
