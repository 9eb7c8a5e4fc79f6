"""Writes the samples of the run format that the installed ragate uses, into a folder here that is named after it.

    .venv/bin/python -m tests.release.record_format

The app in `app-N` uses what format N added. A format's folder is never edited once a release has that format.
"""

import os
import shutil
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

from gate.records.runs import RUN_FORMAT
from tests.release.interface import ragate
from tests.support.llm_server import LlmServer

HERE = Path(__file__).resolve().parent
SAMPLES = ("baseline.json", "private.json", ".ragate/ragate.db", ".ragate/out/run.json", ".ragate/out/result.json")


def record():
    """Records main twice in each baseline, and gates a change."""
    with LlmServer() as server:
        os.environ.update(JUDGE_URL=server.url, JUDGE_KEY="scripted-key-1")
        for spec in ("private.yml", "file.yml"):
            for label in ("first", "second"):
                ragate("baseline", "update", "--spec", spec, "--label", label)
    os.environ["APP_STATE"] = "rogue"
    ragate("run", "--spec", "file.yml", "--label", "rogue", exits=1)


def main():
    samples = HERE / f"format-{RUN_FORMAT}"
    samples.mkdir()
    with TemporaryDirectory() as folder, chdir(folder):
        shutil.copytree(HERE / f"app-{RUN_FORMAT}", folder, dirs_exist_ok=True)
        record()
        for name in SAMPLES:
            shutil.copy(name, samples)


if __name__ == "__main__":
    main()
