"""What one evaluation is asked to do, how it reports progress, and how its coroutines are run."""

import asyncio
import re
from collections.abc import Callable, Coroutine, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cached_property
from itertools import chain, islice
from typing import Any, TypeVar

from gate.records.cases import Case, Dataset
from gate.records.runs import Commit, Run
from gate.secrets import MASK, Redactor
from gate.spec import Spec
from gate.storage.change import visibility

Progress = Callable[[str, int, int], None]
"""Is told the phase, the cases done and the cases in all."""


class Tally:
    """Counts the finished cases of one phase."""

    def __init__(self, progress: Progress, phase: str, total: int) -> None:
        self._progress, self._phase, self._total = progress, phase, total
        self._done = 0
        progress(phase, 0, total)

    def add(self) -> None:
        self._done += 1
        self._progress(self._phase, self._done, self._total)


T = TypeVar("T")
_MOST_AT_ONCE = 1_000  # each waiting case holds its requests in memory


async def gather(coroutines: Iterable[Coroutine[Any, Any, T]]) -> list[T]:
    """Runs the coroutines side by side, and returns their results in order. The first failure cancels the rest."""
    results: dict[int, T] = {}
    waiting = enumerate(coroutines)

    async def work(first: tuple[int, Coroutine[Any, Any, T]]) -> None:
        for position, coroutine in chain([first], waiting):
            results[position] = await coroutine

    try:
        async with asyncio.TaskGroup() as group:
            for first in islice(waiting, _MOST_AT_ONCE):
                group.create_task(work(first))
    except ExceptionGroup as failures:
        failure = failures.exceptions[0]
        raise failure from failure.__cause__
    return [results[position] for position in range(len(results))]


def run_to_end(coroutine: Coroutine[Any, Any, T]) -> T:
    """Runs a coroutine on a loop of its own and waits for it. An interrupt cancels it and lets it clean up."""
    results: list[T] = []

    async def main() -> None:
        # The result is not returned, because some Pythons take the `repr` of it, which for a run copies every text.
        results.append(await coroutine)

    if _in_event_loop():
        _run_on_thread(main())
    else:
        with asyncio.Runner(loop_factory=asyncio.new_event_loop) as runner:  # leaves the thread's own loop setting
            runner.run(main())
    return results[0]


def _in_event_loop() -> bool:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return False
    return True


def _run_on_thread(coroutine: Coroutine[Any, Any, None]) -> None:
    """Runs the coroutine on another thread, for a caller whose own already runs a loop, as a notebook's does."""
    loop = asyncio.new_event_loop()
    task = loop.create_task(coroutine)

    def work() -> None:
        with asyncio.Runner(loop_factory=lambda: loop):
            loop.run_until_complete(task)

    with ThreadPoolExecutor(1) as thread:
        try:
            thread.submit(work).result()
        except KeyboardInterrupt:
            with suppress(RuntimeError):  # it has just finished
                loop.call_soon_threadsafe(task.cancel)
            raise


def _ignore(*_: object) -> None:
    pass


@dataclass(frozen=True)
class Job:
    """The spec, the environment and the options of one evaluation. A way in builds it once and passes it down."""

    spec: Spec
    env: Mapping[str, str] = field(repr=False)
    commit: Commit | None = None
    label: str | None = None
    meta: Mapping[str, str] = field(default_factory=dict)
    only: tuple[str, ...] = ()
    """Evaluate only the cases with these ids or tags."""
    limit: int | None = None
    shard: tuple[int, int] | None = None
    """The shard's number, from 1, and how many there are."""
    dataset: Dataset | None = None
    """Evaluate this dataset instead of the spec's."""
    answers: Run | None = None
    """Judge this run's answers instead of calling the app."""
    base_cases: Callable[[], Sequence[Case]] = tuple
    """Reads the dataset as the base commit has it, for a baseline that holds only its hashes."""
    use_cache: bool = True
    accept: bool = False
    all_trials: bool = False
    """Do not stop after a clean first trial, because the run is to become a baseline."""
    records_hashes: bool = False
    """That baseline will hold no texts."""
    allow_fallback: bool = True
    """The keyless judge may stand in for one whose key is missing, if the spec says so."""
    progress: Progress = _ignore
    log: Callable[[str], None] = _ignore
    """Gets each line that the app prints."""
    remark: Callable[[str], None] | None = None
    """Gets what ragate has to say about running the app, if that is not to go to `log` too."""
    warn: Callable[[str], None] = _ignore
    clock: Callable[[], datetime] = lambda: datetime.now(UTC)

    @cached_property
    def store_text(self) -> bool:
        """Whether the files, the log and the reports may hold the user's texts."""
        return visibility(self.env) != "public" if self.spec.store_text is None else self.spec.store_text

    @cached_property
    def redact(self) -> Redactor:
        target_names = self.spec.target.secret_names if self.spec.target else ()
        return Redactor(self.env, [*self.spec.judge.secret_names, *target_names])

    def masked(self, case: Case) -> Case:
        """Returns the case as a run holds it: itself, unless a key or a token stands in it."""
        masked = self.redact.without_words.mask(case)
        if masked is case:
            return case
        checks = masked.checks
        patterns = tuple(one.replace(MASK, re.escape(MASK)) for one in checks.regex) if checks else ()
        return masked.replace(id=case.id, checks=checks and checks.replace(regex=patterns))

    def log_app_output(self, line: str) -> None:
        """Shows a line that the app printed, unless the corpus is private, since the line may quote it."""
        if self.store_text:
            self.log(self.redact(line))

    def log_remark(self, line: str) -> None:
        """Shows a remark on the app, unless the corpus is private, since the remark may quote the app's error."""
        if self.store_text:
            (self.remark or self.log)(self.redact(line))
