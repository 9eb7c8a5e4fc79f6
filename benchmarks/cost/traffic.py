"""How a run behaves when little has changed, when the endpoint is tight, and when it fails."""

import json
import random
from collections import Counter

from benchmarks.cost.bench import Bench, Project, bare_copy, judged_by, table
from benchmarks.cost.endpoint import IN_FLIGHT, LATENCY, endpoint, watching
from tests.support.llm_server import BROKEN_JSON, STALL, Call, Reply, error


def changed(bench: Bench) -> str:
    with endpoint() as server:
        recorded = bench.project(judged_by(server))
        recorded.ragate("baseline", "update")
        project = bare_copy(recorded, bench.project(judged_by(server), changed_every=10))
        with watching(server) as traffic:
            took = project.ragate("run", "--accept")
    rows: dict[str, list[object]] = {
        "Chat requests": [traffic.chats],
        "Of them for retrieval": [traffic.kinds["retrieval"]],
        "Embedding requests": [traffic.kinds["embeddings"]],
        "Wall time": [f"{took.seconds:.1f} s"],
    }
    return table("A tenth of the answers changed", ["ragate"], rows)


def throttled(bench: Bench) -> str:
    """The endpoint answers 429, with Retry-After: 1, to each request beyond half the configured concurrency."""
    capacity = IN_FLIGHT // 2
    with endpoint(capacity=capacity) as server, watching(server) as traffic:
        project = bench.project(judged_by(server))
        took = project.ragate("run")
    ideal = traffic.requests * LATENCY / capacity
    errors = sum(metric["errors"] for metric in project.result["metrics"].values())
    rows = {
        "Errored scores": [errors],
        "Requests refused": [project.result["usage"]["requests"] - traffic.requests],
        "Ideal time": [f"{ideal:.1f} s"],
        "Wall time, start-up included": [f"{took.seconds:.1f} s"],
    }
    return table(f"{capacity} requests at once allowed, {IN_FLIGHT} configured", ["ragate"], rows)


def faults(bench: Bench) -> str:
    chance = random.Random(0)
    kinds = [error(429, headers={"Retry-After": "1"}), error(500), Reply(drop=True), STALL, BROKEN_JSON]
    dealt: list[Reply] = []

    def unreliable(call: Call) -> Reply | None:
        if chance.random() >= 0.2:
            return None
        fault = chance.choice(kinds)
        dealt.append(Reply(body=b'{"data": [') if fault is BROKEN_JSON and not call.is_chat else fault)
        return dealt[-1]

    with endpoint() as server:
        clean, faulty = (bench.project(judged_by(server, timeout=3)) for _ in range(2))
        with watching(server):
            clean.ragate("run")
        with watching(server, unreliable) as traffic:
            took = faulty.ragate("run")
    wanted = _scores(clean)
    fates = Counter(
        "same" if score == wanted[key] else "error" if score.get("error") else "other"
        for key, score in _scores(faulty).items()
    )
    rows: dict[str, list[object]] = {
        "Requests that met a fault": [f"{len(dealt)} of {traffic.requests}"],
        "Scores equal to the clean run's": [fates["same"]],
        "Named errors": [fates["error"]],
        "Any other score": [fates["other"]],
        "Wall time, with `timeout: 3`": [f"{took.seconds:.1f} s"],
    }
    return table("429, 500, a dropped connection, a stall or broken JSON", ["ragate"], rows)


def _scores(project: Project) -> dict[tuple[str, str], dict[str, object]]:
    run = json.loads(project.output("run.json").read_text(encoding="utf-8"))
    return {
        (entry["case"]["id"], metric): score
        for entry in run["cases"]
        for metric, score in entry["trials"][0]["scores"].items()
    }
