"""What leaves the user's machine under the default settings, and that masking a secret moves no score."""

import json
from pathlib import Path

import pytest

from tests.support.cli import ragate
from tests.support.git import Server
from tests.support.project import good

PASSAGE = "Barge3 does carry cargo3."


def on_github(folder, **repository):
    (folder / "event.json").write_text(json.dumps({"repository": repository} if repository else {}))
    return {"GITHUB_ACTIONS": "true", "GITHUB_EVENT_PATH": str(folder / "event.json")}


@pytest.mark.parametrize(
    ("where", "store_text", "is_shown"),
    [
        (lambda folder: {}, None, True),
        (lambda folder: on_github(folder, private=True), None, True),
        (lambda folder: on_github(folder, private=False), None, False),
        (lambda folder: on_github(folder), None, False),
        (lambda folder: on_github(folder, private=False), True, True),
        (lambda folder: on_github(folder, private=True), False, False),
        (lambda folder: {"GITLAB_CI": "true", "CI_PROJECT_VISIBILITY": "private"}, None, True),
        (lambda folder: {"GITLAB_CI": "true", "CI_PROJECT_VISIBILITY": "internal"}, None, False),
    ],
)
def test_texts_are_written_only_where_they_are_known_to_be_private(project, monkeypatch, where, store_text, is_shown):
    del project.spec["target"]
    project.cases = [case | good(number) for number, case in enumerate(project.cases)]
    if store_text is not None:
        project.spec["store_text"] = store_text
    for name, value in where(project.folder).items():
        monkeypatch.setenv(name, value)
    project.ragate("baseline", "update")
    project.run()
    for path in (project.baseline_path, project.out / "run.json", project.out / "result.json"):
        assert (PASSAGE in path.read_text()) == is_shown


@pytest.mark.parametrize(("setting", "is_pushed"), [({}, False), ({"store_text": True}, True)])
def test_a_laptop_pushes_hashes_unless_the_spec_says_otherwise(tmp_path, monkeypatch, setting, is_pushed):
    server = Server.create(tmp_path / "origin")
    clone = server.clone(tmp_path / "clone")
    spec = {"dataset": "cases.json", "metrics": ["token_f1"], "baseline": {"branch": "runs"}, **setting}
    row = {"question": "Which cargo?", "reference": "Salt.", "answer": "Salt.", "contexts": [PASSAGE]}
    clone.push({"ragate.yml": json.dumps(spec), "cases.json": json.dumps([row]), ".gitignore": ".ragate/\n"})
    monkeypatch.chdir(clone.path)
    printed = ragate("baseline", "update")
    assert (PASSAGE in server.git("log", "--patch", "runs")) == is_pushed
    assert ("store_text: true" in printed) != is_pushed
    ragate("run")
    result = json.loads(Path(".ragate/out/result.json").read_text())
    assert (result["metrics"]["token_f1"]["paired"], result["cases"][0]["answer"]) == (1, "Salt.")


def test_a_private_run_hides_a_tag_that_names_a_page_unless_a_limit_names_it(project):
    for case, page in zip(project.cases, ["plans/merger.md", "faq.md"], strict=False):
        case |= {"tags": [page, "easy"], "evidence": [{"text": case["reference"], "source": page}]}
    project.cases[2] |= {"tags": ["plans/closure.pdf"], "metadata": {"origin": "model-generated"}}
    project.spec |= {"store_text": False, "limits": {"token_f1": {"tags": {"faq.md": {"min": 0.5}}}}}
    project.ragate("baseline", "update")
    result = project.run()
    assert [path.name for path in (project.baseline_path, *project.out.iterdir()) if "plans/" in path.read_text()] == []
    assert {"easy", "faq.md"} <= {one["tag"] for one in result["slices"]}


@pytest.mark.parametrize(("name", "value"), [("DB_PASSWORD", "marigold"), ("SEARCH_API_KEY", "k7-Qw41-zz90")])
def test_an_answer_is_scored_before_its_secret_is_masked(project, monkeypatch, name, value):
    project.spec["metrics"] = ["token_f1", "checks"]
    project.cases[0]["checks"] = {"not_contains": [value[:5]]}
    project.replies[0]["answer"] += f" Log in with {value}."
    unmasked = project.run()["cases"][0]

    monkeypatch.setenv(name, value)
    project.ragate("baseline", "update")
    result = project.run()
    assert result["cases"][0]["scores"] == unmasked["scores"]
    assert result["cases"][0]["answer"].endswith("Log in with ***.")
    assert [metric["delta"] for metric in map(result["metrics"].get, project.spec["metrics"])] == [0, 0]
    assert value not in project.baseline_path.read_text()


def test_a_remote_judge_is_not_sent_a_key_that_the_app_let_slip(project, llm, monkeypatch):
    monkeypatch.setenv("SEARCH_API_KEY", "k7-Qw41-zz90")
    project.use_llm(llm)
    project.replies[0]["answer"] += " The key is k7-Qw41-zz90."
    project.run()
    sent = repr(llm.chats)
    assert "The key is ***." in sent and "k7-Qw41-zz90" not in sent


def test_a_key_that_stands_in_a_case_is_checked_and_never_stored(project, monkeypatch):
    monkeypatch.setenv("SEARCH_API_KEY", key := "k7-Qw41-zz90")
    project.spec["metrics"] = ["token_f1", "checks"]
    project.cases[0] |= {"question": f"Does {key} open barge0?", "trace": {"header": key}, "not_contains": key}
    project.cases[1]["regex"] = f"^(?!.*{key})"
    project.ragate("baseline", "update")
    again = project.run()
    assert (again["verdict"], again["loosened"], any(again["dataset"].values())) == ("pass", [], False)

    for reply in project.replies[:2]:
        reply["answer"] += f" Use {key}."
    for index in (1, 2):
        project.ragate("run", "--shard", f"{index}/2", "--out", f"s{index}")
    project.ragate("merge", "s1", "s2")
    assert project.result()["metrics"]["checks"]["mean"] == 0
    project.run("--answers", "baseline")
    files = [project.baseline_path, *project.out.iterdir(), *project.folder.glob("s[12]/*")]
    assert [path.name for path in files if key in path.read_text()] == []
