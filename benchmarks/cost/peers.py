"""ragate and ragas on the same cases and the same endpoint, one after the other."""

from dataclasses import dataclass
from pathlib import Path
from stat import S_ISREG

from benchmarks.cost.bench import CASES, Bench, bare_copy, judged_by, table
from benchmarks.cost.endpoint import IN_FLIGHT, LATENCY, TOKENS_A_SECOND, Traffic, endpoint, reply_to_ragas, watching
from benchmarks.cost.processes import Took, measure
from gate.metrics import ON_BY_DEFAULT
from tests.support.llm_server import EMBEDDING_MODEL, MODEL, LlmServer


@dataclass(frozen=True)
class _Tool:
    metrics: float
    first: Took
    traffic: Traffic
    again: Took
    traffic_again: Traffic


def peers(bench: Bench) -> str:
    with endpoint() as server:
        theirs, ours = _ragas(bench, server), _ragate(bench, server)
    both = (theirs, ours)
    rows = {
        "Metrics scored a case": [f"{tool.metrics:g}" for tool in both],
        "Chat requests a case": [f"{tool.traffic.chats / CASES:g}" for tool in both],
        "Embedding requests a case": [f"{tool.traffic.kinds['embeddings'] / CASES:g}" for tool in both],
        "Prompt characters a case, schemas included": [f"{tool.traffic.characters / CASES:,.0f}" for tool in both],
        "Output tokens a case": [f"{tool.traffic.output_tokens / CASES:,.0f}" for tool in both],
        "Token limits a case, which count toward a rate limit": [
            f"{tool.traffic.limits / CASES:,.0f}" for tool in both
        ],
        "Wall time": _compared(theirs.first.seconds, ours.first.seconds),
        "Processor time": _compared(theirs.first.processor_seconds, ours.first.processor_seconds),
        "Peak memory": [f"{tool.first.megabytes:.0f} MB" for tool in both],
        "Nothing changed: requests": [tool.traffic_again.requests for tool in both],
        "Nothing changed: wall time": _compared(theirs.again.seconds, ours.again.seconds),
        "Nothing changed: processor time": _compared(theirs.again.processor_seconds, ours.again.processor_seconds),
    }
    return table(f"{CASES} cases", ["ragas", "ragate"], rows)


def writing(bench: Bench) -> str:
    """The endpoint also takes time for each token that it writes, as a hosted model does."""
    with endpoint() as server:
        server.token_delay = 1 / TOKENS_A_SECOND
        with watching(server, reply_to_ragas) as their_traffic:
            theirs = measure(_ragas_command(bench, server), bench.project({}).folder)
        with watching(server) as our_traffic:
            ours = bench.project(judged_by(server)).ragate("run")
    both = (their_traffic, our_traffic)
    rows = {
        "Output tokens a case": [f"{traffic.output_tokens / CASES:,.0f}" for traffic in both],
        f"The endpoint's own time, at {IN_FLIGHT} requests in flight": _compared(*map(_endpoint_seconds, both)),
        "Wall time": _compared(theirs.seconds, ours.seconds),
    }
    return table(f"{CASES} cases, at {TOKENS_A_SECOND} output tokens a second", ["ragas", "ragate"], rows)


def _endpoint_seconds(traffic: Traffic) -> float:
    return (traffic.requests * LATENCY + traffic.output_tokens / TOKENS_A_SECOND) / IN_FLIGHT


def installed(bench: Bench) -> str:
    """Each environment with its bytecode. The keyless judge's model is a download of its own, and is not counted."""
    files = [[path.lstat() for path in environment.rglob("*")] for environment in (bench.ragas, bench.ragate)]
    on_disk = [sum(file.st_blocks for file in each) * 512 / 2**20 for each in files]
    contents = [sum(file.st_size for file in each if S_ISREG(file.st_mode)) / 2**20 for each in files]
    rows = {
        "On disk, as `du` counts": [f"{size:.0f} MB" for size in on_disk],
        "The files' own sizes": [f"{size:.0f} MB" for size in contents],
    }
    return table("Installed", ["ragas", "ragate"], rows)


def _compared(theirs: float, ours: float) -> list[str]:
    return [f"{theirs:.1f} s", f"{ours:.1f} s ({theirs / ours:.1f} times as fast)"]


def _ragate(bench: Bench, server: LlmServer) -> _Tool:
    project = bench.project(judged_by(server))
    with watching(server) as traffic:
        first = project.ragate("run")
    scored = sum(project.result["metrics"][name]["scored"] for name in ON_BY_DEFAULT)
    project.ragate("baseline", "update")
    with watching(server) as traffic_again:
        again = bare_copy(project, bench.project(judged_by(server))).ragate("run")
    return _Tool(scored / CASES, first, traffic, again, traffic_again)


def _ragas(bench: Bench, server: LlmServer) -> _Tool:
    """Its timed run has no cache, which is its default. A second run fills one for the third."""
    folder, command = bench.project({}).folder, _ragas_command(bench, server)
    with watching(server, reply_to_ragas) as traffic:
        first = measure(command, folder)
    with watching(server, reply_to_ragas):
        measure([*command, "cache"], folder)
    with watching(server, reply_to_ragas) as traffic_again:
        again = measure([*command, "cache"], folder)
    return _Tool(float(first.output.split()[-1]), first, traffic, again, traffic_again)


def _ragas_command(bench: Bench, server: LlmServer) -> list[str | Path]:
    python, script = bench.ragas / "bin" / "python", Path(__file__).with_name("ragas_run.py")
    return [python, "-I", script, "cases.jsonl", server.url, MODEL, EMBEDDING_MODEL, str(IN_FLIGHT)]
