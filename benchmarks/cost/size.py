"""Time and memory, from no work at all to 10,000 cases."""

import statistics
import time
from dataclasses import dataclass

from benchmarks.cost.bench import CASES, Bench, bare_copy, judged_by, table
from benchmarks.cost.endpoint import endpoint, watching
from benchmarks.cost.processes import Took
from gate.storage.runfile import read_run
from gate.verdict import decide

_SIZES = (1_000, 10_000)
_UNJUDGED = 5_000


@dataclass(frozen=True)
class _Scaled:
    first: Took
    compared: Took
    verdict_seconds: float


def startup(bench: Bench) -> str:
    project = bench.project({}, cases=1)
    seconds = statistics.median(project.ragate("--help").seconds for _ in range(9))
    return table("Start-up", ["ragate"], {"`ragate --help`, median of 9": [f"{seconds:.2f} s"]})


def keyless(bench: Bench) -> str:
    bench.project({}, cases=1).ragate("run")  # the model's download is not timed
    took = bench.project({}).ragate("run")
    rows = {
        "Wall time": [f"{took.seconds:.1f} s"],
        "Processor time": [f"{took.processor_seconds:.1f} s"],
        "Peak memory": [f"{took.megabytes:.0f} MB"],
    }
    return table(f"The keyless judge, {CASES} cases", ["ragate"], rows)


def unjudged(bench: Bench) -> str:
    """No judge hides ragate's own work here."""
    spec = {"metrics": ["exact_match", "token_f1"]}
    recorded = bench.project(spec, cases=_UNJUDGED)
    recorded.ragate("baseline", "update")
    took = bare_copy(recorded, bench.project(spec, cases=_UNJUDGED, changed_every=10)).ragate("run", "--accept")
    rows = {"Processor time": [f"{took.processor_seconds:.1f} s"], "Peak memory": [f"{took.megabytes:.0f} MB"]}
    return table(f"{_UNJUDGED:,} cases with exact_match and token_f1, a tenth changed", ["ragate"], rows)


def scale(bench: Bench) -> str:
    """The endpoint answers at once here, so that its latency does not hide ragate's own growth."""
    small, large = runs = [_scaled(bench, cases) for cases in _SIZES]
    rows = {
        **_per_case("First run", small.first, large.first),
        **_per_case("Against a baseline, a tenth changed", small.compared, large.compared),
        "The verdict alone": [f"{run.verdict_seconds:.1f} s" for run in runs],
    }
    return table("Scale", [f"{cases:,} cases" for cases in _SIZES], rows)


def _per_case(name: str, small: Took, large: Took) -> dict[str, list[str]]:
    sized = list(zip((small, large), _SIZES, strict=True))
    return {
        f"{name}: time a case": [f"{1000 * took.seconds / cases:.1f} ms" for took, cases in sized],
        f"{name}: processor time a case": [f"{1000 * took.processor_seconds / cases:.1f} ms" for took, cases in sized],
        f"{name}: peak memory": [f"{took.megabytes:.0f} MB" for took, _ in sized],
    }


def _scaled(bench: Bench, cases: int) -> _Scaled:
    with endpoint(latency=0) as server, watching(server):
        recorded = bench.project(judged_by(server), cases=cases)
        first = recorded.ragate("baseline", "update")
        project = bare_copy(recorded, bench.project(judged_by(server), cases=cases, changed_every=10))
        compared = project.ragate("run", "--accept")
    run, baseline = read_run(project.output("run.json")), read_run(recorded.output("run.json"))
    started = time.perf_counter()
    decide(run, baseline)
    return _Scaled(first, compared, time.perf_counter() - started)
