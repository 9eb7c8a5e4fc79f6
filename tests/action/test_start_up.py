"""The steps that run no app install none and load no model, and the app gets none of the action's own variables."""

import json
import os
import re
import shutil
import subprocess
import sys

from huggingface_hub.constants import HF_HUB_CACHE

from tests.support.workflow import Trigger, answers, app, project, spec

ABSENT = {"requirements": "absent.txt"}  # any attempt to install it is an error
JUDGED = {"metrics": ["exact_match", "answer_relevancy"], "watch": ["answers.jsonl"]}
HEAVY = {"onnxruntime", "tokenizers", "huggingface_hub", "langchain_openai", "openai"}


def heavy_imports(step):
    """Runs the step in a process of its own, and returns the libraries for models that it imported."""
    command = [sys.executable, "-I", "-X", "importtime", "-m", "gate.action"]
    done = subprocess.run(command, cwd=step.workspace, env=step.env, capture_output=True, text=True)
    step.code, step.log = done.returncode, done.stdout
    return HEAVY & set(re.findall(r"\| +(\w+)", done.stderr))


def test_a_watch_skip_a_merge_a_label_and_a_relayed_comment_need_neither_app_nor_model(new_team):
    team = new_team
    assert team.run(team.push(project(**JUDGED))).code == 0
    skip = team.prepare(team.pull({"notes.md": "harmless"}, number=2), **ABSENT)
    assert (heavy_imports(skip), skip.status) == (set(), (0, "pass"))

    opened = team.pull({"answers.jsonl": answers(wrong=8)})
    shard = team.prepare(opened, {"HF_HUB_CACHE": HF_HUB_CACHE}, shard="1/1")
    assert "onnxruntime" in heavy_imports(shard)

    merge = team.prepare(opened, mode="merge", results=str(shard.out), **ABSENT)
    assert (heavy_imports(merge), merge.status) == (set(), (1, "fail"))

    label = team.prepare(team.relabel(opened, "ragate:accept"), **ABSENT)
    for step in (merge, label):
        team.github.add_run(step.run_id, opened.payload["pull_request"])
    team.github.add_artifact(merge.run_id, merge.out)
    assert (heavy_imports(label), label.status) == (set(), (0, "warn"))

    run = {"workflow_run": team.github.runs[merge.run_id]}
    relay = team.prepare(Trigger("workflow_run", "refs/heads/main", "0" * 40, run, None), results="saved", **ABSENT)
    shutil.copytree(merge.out, relay.workspace / "saved")
    assert (heavy_imports(relay), relay.status) == (set(), (0, "fail"))


def test_the_app_gets_no_variable_of_the_image(new_team):
    noting = "import json, os\njson.dump(dict(os.environ), open('seen.json', 'w'))"
    files = {**project(), "ragate.yml": spec(target={"python": "app:answer"}), "app.py": app(noting)}
    step = new_team.run(new_team.push(files), {"RAGATE_ROUTES": os.devnull, "HF_HOME": "models"})
    seen = json.loads((step.workspace / "seen.json").read_text())
    assert {name: seen[name] for name in seen if name.startswith(("HF_", "RAGATE_ROUTES", "UV_"))} == {
        "HF_HOME": "models"
    }
