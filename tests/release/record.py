"""Has a release write its samples and describe its interface, into a folder here that is named after its version.

Install the release with its `serve` extra, and run this file with that environment's Python:

    RELEASE_VENV/bin/python tests/release/record.py RELEASE_CHECKOUT

A release's folder is never edited afterwards.
"""

import json
import os
import re
import shutil
import subprocess
import sys
from contextlib import chdir, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx2
import interface
from interface import ragate

import gate

HERE = Path(__file__).resolve().parent
STORES = {"file": "baseline.json", "private": "baseline.json", "folder": "baselines", "database": ".ragate/ragate.db"}


def git(*arguments):
    author = ("-c", "user.name=Test", "-c", "user.email=test@example.invalid")
    return subprocess.run(["git", *author, *arguments], check=True, stdout=subprocess.PIPE).stdout


def create_repository(scratch):
    shutil.copytree(HERE / "app", scratch / "app", ignore=shutil.ignore_patterns("__pycache__"))
    with chdir(scratch / "app"):
        Path(".gitignore").write_text(".ragate/\n__pycache__/\n")
        git("init", "--quiet", "--initial-branch=main")
        git("add", "--all")
        git("commit", "--quiet", "--message", "Add the app")
    git("clone", "--quiet", "--bare", scratch / "app", scratch / "origin")


def record_stores(scratch, samples):
    """Records main twice in each store, so that a baseline has a trend and a snapshot too."""
    for store in (*STORES, "branch"):
        git("clone", "--quiet", scratch / "origin", scratch / store)
        with chdir(scratch / store):
            command = ["run"] if store == "database" else ["baseline", "update"]
            for label in ("first", "second"):
                ragate(*command, "--spec", f"{store}.yml", "--label", label, "--meta", "index=v1")
    for store, name in STORES.items():
        (samples / store / name).parent.mkdir(parents=True)
        (shutil.copytree if store == "folder" else shutil.copy)(scratch / store / name, samples / store / name)
    (samples / "repository.fast-export").write_bytes(git("-C", scratch / "origin", "fast-export", "--all"))


def record_interface(source, samples):
    """Gates a change that fills most of a report, in the current folder, and describes what that gave."""
    os.environ["APP_STATE"] = "mixed"
    result = gate.run("file.yml")
    for name in ("result.json", "run.json"):
        shutil.copy(Path(".ragate/out") / name, samples)
    with serving() as client:
        parts = {
            "commands": interface.commands(),
            "spec": interface.spec_keys(),
            "actions": interface.action_keys(source),
            "python": interface.python_names(result),
            "routes": interface.routes(client),
            **template_interface(source, samples),
        }
        manifest = {name: sorted(set(lines)) for name, lines in parts.items()}
    (samples / "interface.json").write_text(json.dumps(manifest, indent=1) + "\n")


@contextmanager
def serving():
    command = [sys.executable, "-u", "-m", "gate", "serve", "--spec", "file.yml", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = re.search(r"http://\S+", server.stdout.readline())[0]
            with httpx2.Client(base_url=address, timeout=300, trust_env=False) as client:
                yield client
        finally:
            server.terminate()


def template_interface(source, samples):
    """Saves the manual's example template, and returns the manual's names that a template can really read."""
    manual = (source / "docs/reports.md").read_text()
    (samples / "comment.md.j2").write_text(re.search(r"```jinja\n(.*?)```", manual, re.S)[1])
    names = interface.template_names(manual, json.loads((samples / "result.json").read_text()))
    Path("probe.md.j2").write_text(interface.probe(names["variables"]))
    Path("probe.yml").write_text(Path("file.yml").read_text() + "comment_template: probe.md.j2\n")
    states = zip(names["variables"], gate.run("probe.yml").report.split(), strict=True)
    return names | {"variables": [path for path, state in states if state == "found"]}


def main(source):
    samples = HERE / gate.__version__
    samples.mkdir()
    with TemporaryDirectory() as folder:
        create_repository(Path(folder))
        record_stores(Path(folder), samples)
        with chdir(Path(folder) / "file"):
            record_interface(source, samples)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
