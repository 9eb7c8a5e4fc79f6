"""Follows the walk-throughs of docs/development.md in a copy of the source, and uses what they add."""

import json
import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from tests.support.project import good

ROOT = Path(__file__).parents[1]
PAGE = (ROOT / "docs" / "development.md").read_text("utf-8")
STEP = re.compile(r"^\*\*\d\. [^`]*`(?P<path>[\w/.]+)`.*?^```(?P<language>\w+)\n(?P<code>.*?)^```", re.M | re.S)


def patched(text, diff):
    for hunk in diff.split("@@\n"):
        before, after = ("".join(line[1:] for line in hunk.splitlines(True) if line[0] != left) for left in "+-")
        assert text.count(before) == 1, f"the source does not have these lines exactly once:\n{before}"
        text = text.replace(before, after)
    return text


def follow(source):
    """Applies each numbered step to the file that its paragraph names first."""
    for step in STEP.finditer(PAGE):
        path = source / step["path"]
        is_diff = step["language"] == "diff"
        path.write_text(patched(path.read_text("utf-8"), step["code"]) if is_diff else step["code"], "utf-8")


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    source = tmp_path_factory.mktemp("source")
    for folder in ("gate", "templates"):
        shutil.copytree(ROOT / folder, source / folder)
    follow(source)
    (source / "templates").rename(source / "gate" / "templates")
    return source


@pytest.fixture
def ragate(source, project, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(source))

    def ragate(*arguments, exits=0):
        project.save()
        done = subprocess.run([sys.executable, "-m", "gate", *arguments], capture_output=True, text=True)
        assert done.returncode == exits, done.stdout + done.stderr
        return done.stdout + done.stderr

    return ragate


def test_the_metric_is_scored_by_the_keyless_judge_and_shown(project, ragate):
    project.spec["metrics"] = ["directness"]
    project.replies[0] = good(0) | {"answer": f"Thanks, what lovely weather. {good(0)['answer']}"}
    ragate("run")
    assert project.result()["metrics"]["directness"]["mean"] == pytest.approx(11 / 12)
    assert '"Direct"' in (project.out / "report.html").read_text("utf-8")


def test_the_field_reaches_the_llm_judge_and_stays_private(project, ragate, llm):
    project.use_llm(llm)
    project.spec |= {"metrics": ["directness"], "store_text": False}
    project.cases[0]["reader"] = "harbour pilots"
    ragate("run")
    assert project.result()["metrics"]["directness"]["scored"] == len(llm.chats) == 12
    assert [call.texts["audience"] for call in llm.chats if "audience" in call.texts] == ["harbour pilots"]
    stored = (project.out / "run.json").read_text("utf-8")
    assert json.loads(stored)["cases"][0]["case"]["audience"].startswith("digest:")
    assert "harbour pilots" not in stored


def test_the_judge_scores_what_it_can_and_names_what_it_cannot(project, ragate):
    project.spec |= {"judge": "verbatim", "metrics": ["correctness"]}
    project.replies[0] = good(0) | {"answer": "Cargo0."}
    ragate("run")
    assert project.result()["metrics"]["correctness"]["mean"] == pytest.approx(11 / 12)
    project.spec |= {"judge": {"kind": "verbatim"}, "metrics": ["faithfulness"]}
    assert 'the verbatim judge cannot score "faithfulness"' in ragate("run", exits=2)


def test_a_spec_that_does_not_name_the_metric_is_measured_as_before(project, ragate):
    del project.spec["metrics"]
    project.cases, project.replies = project.cases[:1], project.replies[:1]
    project.run()
    before = json.loads((project.out / "run.json").read_bytes())
    ragate("run")
    after = json.loads((project.out / "run.json").read_bytes())
    assert (after["metrics"], after["judge"]) == (before["metrics"], before["judge"])
    assert after["findings"].keys() == before["findings"].keys()


def test_the_page_names_only_files_that_exist():
    named = set(re.findall(r"`((?:gate|templates|tests|benchmarks)/[\w/.-]*)`", PAGE))
    added = {step["path"] for step in STEP.finditer(PAGE)}
    assert {path for path in named - added if not (ROOT / path).exists()} == set()


def test_the_layout_has_every_package_in_the_order_of_the_layers():
    layers = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["tool"]["importlinter"]["contracts"][0][
        "layers"
    ]
    depth = {name: number for number, layer in enumerate(layers) for name in re.findall(r"\w+", layer)}
    table = PAGE.partition("## The layout")[2].partition("\n## ")[0]
    listed = [name for cell in re.findall(r"^\| (`.*?) \|", table, re.M) for name in re.findall(r"\w+", cell)]
    present = {path.name.removesuffix(".py") for path in (ROOT / "gate").iterdir() if path.name[0] != "_"}
    assert set(listed) == present - {"py.typed"}
    assert listed == sorted(listed, key=depth.__getitem__)
