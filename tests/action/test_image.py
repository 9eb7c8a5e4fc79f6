"""The real Dockerfile, built with buildah, and started as a runner starts it."""

import os
import subprocess

import pytest

from tests.support.cli import ragate
from tests.support.git import ENV, Clone
from tests.support.image import BASE, RUNNER_USER, Buildah
from tests.support.starter import ragate_step
from tests.support.tools import copy_project, program
from tests.support.workflow import answers, cases, project, spec, wheel

pytestmark = pytest.mark.real

IMAGE = "localhost/ragate:test"
NO_HUB = {"HF_HUB_OFFLINE": "1"}

APP = """
import json, crates
ANSWERS = {row["id"]: row for row in map(json.loads, open("answers.jsonl"))}
def answer(question):
    return ANSWERS["q" + question.split()[-1][:-1]]
"""


@pytest.fixture(scope="module")
def context(tmp_path_factory):
    return copy_project(tmp_path_factory.mktemp("context"))


@pytest.fixture(scope="module")
def buildah(tmp_path_factory, context):
    if os.geteuid() != 0:
        pytest.skip("debootstrap needs root")
    with Buildah(tmp_path_factory.mktemp("image") / "buildah") as tool:
        tool.build(context, IMAGE)
        yield tool


def test_the_image_is_small_and_sets_only_the_variable_that_the_app_never_gets(buildah):
    assert buildah.added_megabytes(IMAGE) <= 950  # half of it is the keyless judge's models
    assert buildah.variables(IMAGE) == {"RAGATE_ROUTES"}


def test_the_image_records_a_baseline_posts_its_comment_and_edits_it(buildah, gitea_team, tmp_path):
    team = gitea_team
    package = wheel(tmp_path, "crates", "1.0")
    files = {
        **project(),
        "ragate.yml": spec(target={"python": "app:answer"}, metrics=["correctness", "answer_correctness"]),
        "app.py": APP,
        "gate.py": "raise SystemExit('the action imported a file of the workspace')",
        "requirements.txt": f"./{package.name}\n",
        package.name: package.read_bytes(),
    }

    def run(trigger):
        return buildah.run(IMAGE, team.runner.prepare(trigger, NO_HUB, requirements="requirements.txt"))

    assert run(team.push(files)).code == 0
    broken = run(team.open_pull("change", {"answers.jsonl": answers(wrong=8)}))
    assert broken.status == (1, "fail")
    (red,) = team.comments(1)
    assert "ragate: fail" in red["body"]

    fixed = run(team.update_pull(1, {"answers.jsonl": answers(), "notes.md": "Mended."}))
    assert fixed.status == (0, "pass"), fixed.log
    (green,) = team.comments(1)
    assert green["id"] == red["id"] and "ragate: pass" in green["body"]
    assert 0 < float(fixed.outputs["overall"]) <= 1
    assert fixed.result["verdict"] == "pass"
    assert {path.lstat().st_uid for path in broken.workspace.parent.rglob("*")} == {RUNNER_USER}


SERVICE = """
import json
from fastapi import FastAPI
from pydantic import BaseModel

app = FastAPI()
ANSWERS = {row["id"]: row for row in map(json.loads, open("replies.txt"))}

class Ask(BaseModel):
    query: str

@app.post("/ask")
def ask(body: Ask):
    return ANSWERS["q" + body.query.split()[-1][:-1]]
"""


def test_a_fastapi_service_goes_from_init_to_a_verdict_with_no_edit(buildah, new_team, monkeypatch):
    team = new_team
    files = {"main.py": SERVICE, "replies.txt": answers(), "cases.jsonl": cases()}
    team.clone.write(files | {"requirements.txt": "fastapi\nuvicorn\n"})
    monkeypatch.chdir(team.clone.path)
    ragate("init")
    inputs = ragate_step()["with"]

    recorded = buildah.run(IMAGE, team.prepare(team.push(), **inputs))
    assert (recorded.code, len(team.baselines())) == (0, 1), recorded.log
    broken = buildah.run(IMAGE, team.prepare(team.pull({"replies.txt": answers(wrong=8)}), **inputs))
    assert broken.status == (1, "fail"), broken.log
    assert "Penguins juggle" in team.comment


def test_watch_skips_in_a_checkout_with_lfs_files(buildah, team):
    files = {".gitattributes": "*.bin filter=lfs\n", "ragate.yml": spec(watch=["*.bin"])}
    pointer = [program("git-lfs"), "clean"]
    files["index.bin"] = subprocess.check_output(pointer, input=b"vectors", cwd=team.clone.path, env=ENV)
    assert team.run(team.push(files)).code == 0
    step = team.prepare(team.pull({"notes.md": "harmless"}))
    checkout = Clone(step.workspace)
    checkout.git("lfs", "install", "--local")  # as actions/checkout does with `lfs: true`
    checkout.write({"index.bin": "vectors"})
    checkout.git("add", "index.bin")
    os.utime(step.workspace / "index.bin")  # git has to run the filter to see that it is the same
    assert "ragate: pass, unchanged" in buildah.run(IMAGE, step).summary


def test_a_hub_that_refuses_fails_no_build_and_the_job_fetches_the_model(buildah, context, new_team):
    base = buildah("from", BASE)
    buildah("config", *(f"--env={name}={value}" for name, value in NO_HUB.items()), base)
    buildah("commit", "--quiet", "--rm", base, "localhost/base:no-hub")
    assert "without the model" in buildah.build(context, "localhost/ragate:bare", "localhost/base:no-hub")
    step = new_team.prepare(new_team.push(project(metrics=["answer_correctness"])), {"HF_HUB_OFFLINE": "0"})
    assert buildah.run("localhost/ragate:bare", step).status == (0, "warn"), step.log  # it has no baseline
    assert list(step.workspace.parent.glob("home/.cache/huggingface/hub/*MiniLM*"))
