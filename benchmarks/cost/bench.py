"""What every measurement shares: the words of the workload, a scratch folder, and the two tools."""

import json
import subprocess
import sys
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from benchmarks.cost.endpoint import IN_FLIGHT
from benchmarks.cost.processes import Took, measure
from benchmarks.cost.workload import make_rows, write_rows
from tests.support.llm_server import LlmServer

CASES = 100
RAGAS = ("ragas==0.4.3", "langchain-community==0.4.1")
REPOSITORY = Path(__file__).parents[2]


@dataclass(frozen=True)
class Project:
    """A user's folder with a spec and the workload."""

    folder: Path
    program: Path

    def ragate(self, *arguments: str) -> Took:
        return measure([self.program, *arguments], self.folder)

    @property
    def result(self) -> dict[str, Any]:
        return dict(json.loads(self.output("result.json").read_text(encoding="utf-8")))

    def output(self, name: str) -> Path:
        return self.folder / ".ragate" / "out" / name


@dataclass(frozen=True)
class Bench:
    words: list[str]
    scratch: Path
    given_ragate: Path | None
    given_ragas: Path | None

    @cached_property
    def ragate(self) -> Path:
        """An environment that holds the plain install and nothing else."""
        return self.given_ragate or self._install("ragate", [self._wheel()])

    @cached_property
    def ragas(self) -> Path:
        return self.given_ragas or self._install("ragas", RAGAS)

    def project(self, spec: dict[str, Any], *, cases: int = CASES, changed_every: int = 0) -> Project:
        folder = Path(tempfile.mkdtemp(dir=self.scratch))
        write_rows(folder / "cases.jsonl", make_rows(self.words, cases, changed_every=changed_every))
        (folder / "ragate.yml").write_text(json.dumps({"dataset": "cases.jsonl"} | spec), encoding="utf-8")
        return Project(folder, self.ragate / "bin" / "ragate")

    def _wheel(self) -> Path:
        """Built by way of a source archive, so that no stale file of the checkout's build folder gets in."""
        _uv("build", "--out-dir", self.scratch / "dist", REPOSITORY)
        return next((self.scratch / "dist").glob("*.whl"))

    def _install(self, name: str, requirements: Sequence[str | Path]) -> Path:
        environment = self.scratch / name
        _uv("venv", "--python", sys.executable, environment)
        _uv("pip", "install", "--compile-bytecode", "--python", environment, *requirements)
        return environment


def _uv(*arguments: str | Path) -> None:
    subprocess.run([sys.executable, "-m", "uv", "--quiet", *arguments], check=True)


def judged_by(server: LlmServer, **options: Any) -> dict[str, Any]:
    return {"judge": server.judge(concurrency=IN_FLIGHT, **options)}


def bare_copy(recorded: Project, project: Project) -> Project:
    """`project` as a fresh runner has it: with the recorded baseline, and no cache."""
    name = "default.baseline.json"
    (project.folder / name).write_bytes((recorded.folder / name).read_bytes())
    return project


def table(title: str, columns: Sequence[str], rows: Mapping[str, Sequence[object]]) -> str:
    """Returns a Markdown table."""
    lines = [
        [title, *columns],
        ["---", *["--:"] * len(columns)],
        *([name, *map(str, row)] for name, row in rows.items()),
    ]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)
