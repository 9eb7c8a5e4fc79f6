"""How the data branch grows, and what a pull request downloads from it.

    python benchmarks/data_branch.py RUN.json [--sizes 10 1000 10000]

Each recorded run is RUN.json with new latencies and, in a tenth of its cases, a reworded answer and new finding keys.
"""

import argparse
import os
import random
import subprocess
import tempfile
from collections.abc import Iterator, Mapping
from datetime import timedelta
from pathlib import Path

from gate.metrics import summarize
from gate.records.runs import CaseRun, Commit, Run
from gate.spec.model import DEFAULT_BRANCH
from gate.storage.archive import Archive, NoFiles
from gate.storage.baselines import as_baseline
from gate.storage.git import Remote
from gate.storage.repository import Repository
from gate.storage.runfile import dump_run, read_run
from gate.storage.stores import BranchStore

WHOLE_RUNS = 100
"""Older runs are stored without their cases, to keep the benchmark short. A filtered fetch never touches them."""


def git(server: Path, *arguments: str, stdin: bytes = b"") -> str:
    return subprocess.run(["git", *arguments], cwd=server, input=stdin, capture_output=True, check=True).stdout.decode()


def commit_script(branch: str, time: int, files: Mapping[str, bytes]) -> bytes:
    head = f"commit refs/heads/{branch}\ncommitter B <b@example.invalid> {time} +0000\ndata 0\n".encode()
    lines = (b"M 100644 inline %b\ndata %d\n%b\n" % (path.encode(), len(data), data) for path, data in files.items())
    return head + b"".join(lines)


def vary(run: Run, rng: random.Random) -> Run:
    findings = dict(run.findings)

    def vary_case(entry: CaseRun) -> CaseRun:
        trial = entry.trials[0]
        answer = trial.answer.replace(latency=rng.random())
        if rng.random() < 0.1:
            words = answer.text.split()
            answer = answer.replace(text=" ".join(rng.sample(words, len(words))))
            keys = {slot: rng.randbytes(16).hex() for slot in trial.findings}
            findings.update({keys[slot]: run.findings[key] for slot, key in trial.findings.items()})
            trial = trial.replace(findings=keys)
        return entry.replace(trials=(trial.replace(answer=answer),))

    return run.replace(cases=tuple(map(vary_case, run.cases)), findings=findings)


def baselines(sample: Run, commits: list[str]) -> Iterator[Run]:
    rng = random.Random(0)
    previous = None
    for index, sha in enumerate(commits):
        time = sample.created_at + timedelta(hours=index)
        run = sample.replace(id=rng.randbytes(6).hex(), created_at=time, commit=Commit(sha=sha, branch="main"))
        if index < len(commits) - WHOLE_RUNS:
            yield run.replace(cases=(), findings={})
        else:
            yield (previous := as_baseline(vary(run, rng), previous))


def build(server: Path, sample: Run, size: int) -> tuple[list[str], int]:
    """A main whose first `size` commits are recorded and whose last five are not; and the last run's bytes."""
    git(server, "init", "--bare", "--template=")
    git(server, "fast-import", stdin=b"".join(commit_script("main", 10**9 + n, {}) for n in range(size + 5)))
    commits = git(server, "rev-list", "--reverse", "main").split()
    archive, summary = Archive(NoFiles(), sample.name, ""), summarize(sample, "pass")
    script = []
    for run in baselines(sample, commits[:size]):
        row = summary.replace(id=run.id, created_at=run.created_at, commit=run.commit)
        script.append(commit_script(DEFAULT_BRANCH, 10**9, archive.additions(run, row)))
    git(server, "fast-import", stdin=b"".join(script))
    git(server, "repack", "-adf")
    return commits, len(dump_run(run))


def pack_sizes(repository: Path) -> list[int]:
    return [path.stat().st_size for path in repository.rglob("*.pack")]


def download(server: Path, name: str, base: str | None, *, filters: bool = True) -> str:
    """Of a lookup; without a base, of the history."""
    git(server, "config", "uploadpack.allowFilter", str(filters))
    with Repository(None, Remote(server.as_uri(), settings=(("fetch.unpackLimit", "1"),)), os.environ) as repository:
        store = BranchStore(repository, name, "", DEFAULT_BRANCH)
        assert store.find(base) if base else store.history()
        sizes = pack_sizes(repository.mirror.git.folder)
    return f"{sum(sizes) / 1000:,.0f} kB in {len(sizes)}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", type=Path)
    parser.add_argument("--sizes", type=int, nargs="+", default=[10, 100, 1000, 10000])
    arguments = parser.parse_args()
    sample = read_run(arguments.run)
    print(
        "runs | last run | base | ancestor | history | no filters | server   (a download: its size in so many fetches)"
    )
    for size in arguments.sizes:
        with tempfile.TemporaryDirectory() as folder:
            server = Path(folder)
            commits, run_bytes = build(server, sample, size)
            cells = [f"{run_bytes / 1000:,.0f} kB"]
            cells += [download(server, sample.name, base) for base in (commits[size - 1], commits[-1], None)]
            if size <= WHOLE_RUNS:
                cells += [download(server, sample.name, commits[size - 1], filters=False)]
                cells += [f"{sum(pack_sizes(server)) / 1000:,.0f} kB"]
            print(size, *cells, sep=" | ", flush=True)


if __name__ == "__main__":
    main()
