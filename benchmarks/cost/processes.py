"""Running a program, and what it took."""

import json
import os
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

_ACCOUNTS = ("OPENAI_", "AZURE_", "ANTHROPIC_", "GEMINI_", "OPENROUTER_", "AWS_", "LANGSMITH_", "LANGCHAIN_", "GITHUB_")
_MEGABYTE = 2**20 if sys.platform == "darwin" else 2**10  # in the unit of ru_maxrss

# A child's peak memory starts at its parent's, so a parent that holds nothing does the measuring.
_STOPWATCH = """
import json, os, sys, time
started = time.perf_counter()
child = os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ, file_actions=[(os.POSIX_SPAWN_DUP2, 2, 1)])
_, status, used = os.wait4(child, 0)
seconds = time.perf_counter() - started
print(json.dumps([os.waitstatus_to_exitcode(status), seconds, used.ru_utime + used.ru_stime, used.ru_maxrss]))
"""


@dataclass(frozen=True)
class Took:
    seconds: float
    processor_seconds: float
    megabytes: float
    output: str


def quiet_environment() -> dict[str, str]:
    """No account's key and no telemetry, so nothing but the loopback endpoint is spoken to."""
    kept = {name: value for name, value in os.environ.items() if not name.startswith(_ACCOUNTS)}
    kept.pop("PYTHONDONTWRITEBYTECODE", None)  # installed programs have their bytecode
    return kept | {"RAGAS_DO_NOT_TRACK": "true", "HF_HUB_DISABLE_TELEMETRY": "1", "DO_NOT_TRACK": "1"}


def measure(command: Sequence[str | Path], folder: Path) -> Took:
    """Start-up included. A program that fails ends the benchmark."""
    stopwatch = [sys.executable, "-S", "-c", _STOPWATCH, *command]
    done = subprocess.run(stopwatch, cwd=folder, env=quiet_environment(), capture_output=True, text=True, check=True)
    code, seconds, processor_seconds, peak = json.loads(done.stdout)
    if code:
        raise SystemExit(f"{' '.join(map(str, command))} exited with {code}:\n{done.stderr[-3000:]}")
    return Took(seconds, processor_seconds, peak / _MEGABYTE, done.stderr)
