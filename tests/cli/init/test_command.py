import json
import re
import shutil
import subprocess
from pathlib import Path

import pandas as pd
import pytest
import yaml

from gate.spec import load_spec, parse_spec
from tests.support.cli import ragate
from tests.support.llm_server import LlmServer

FACTS = {
    "How long is the warranty?": "The warranty is two years long.",
    "How far does the hub reach?": "The hub does reach 40 metres.",
}
CASES = "Question,Expected Answer\n" + "".join(f"{question},{fact}\n" for question, fact in FACTS.items())
LANGCHAIN_APP = f"""
from langchain_classic.chains import create_retrieval_chain
from langchain_classic.chains.combine_documents import create_stuff_documents_chain
from langchain_core.embeddings import DeterministicFakeEmbedding
from langchain_core.prompts import ChatPromptTemplate
from langchain_core.vectorstores import InMemoryVectorStore
from langchain_openai import ChatOpenAI

store = InMemoryVectorStore.from_texts({list(FACTS.values())!r}, DeterministicFakeEmbedding(size=8))
prompt = ChatPromptTemplate.from_messages([("system", "{{context}}"), ("human", "{{input}}")])
writer = create_stuff_documents_chain(ChatOpenAI(model="any"), prompt)
chain = create_retrieval_chain(store.as_retriever(), writer)
"""


pytestmark = pytest.mark.usefixtures("in_an_empty_folder")


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def three_commands(folder):
    for command in ("init", "validate", "run"):
        ragate(command)
    return json.loads((folder / ".ragate/out/result.json").read_text())


def test_a_ragas_export_reaches_a_verdict_in_three_commands(tmp_path):
    rows = [
        {"user_input": question, "retrieved_contexts": [fact, "It's small."], "response": fact, "reference": fact}
        for question, fact in FACTS.items()
    ]
    pd.DataFrame(rows).to_csv(tmp_path / "export.csv")
    result = three_commands(tmp_path)
    assert result["verdict"] == "warn"  # there is no baseline yet
    assert (result["metrics"]["faithfulness"]["mean"], result["metrics"]["correctness"]["scored"]) == (1, 2)
    assert [len(case["contexts"]) for case in result["cases"]] == [2, 2]


def test_a_langchain_app_reaches_a_verdict_in_three_commands(tmp_path, monkeypatch):
    write(tmp_path, {"bot.py": LANGCHAIN_APP, "questions.csv": CASES})
    with LlmServer() as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        monkeypatch.setenv("OPENAI_API_KEY", "not-a-real-key")
        result = three_commands(tmp_path)
    assert result["verdict"] == "warn"
    assert {case["question"]: case["answer"] for case in result["cases"]} == FACTS
    assert result["metrics"]["context_recall"]["mean"] == 1
    assert load_spec("ragate.yml").target.requires_env == ("OPENAI_API_KEY",)


def test_an_app_with_no_dataset_gets_a_case_to_start_from(tmp_path):
    write(tmp_path, {"app.py": "def answer(question): ...", "package.json": "{}", "config.yml": "- a\n- b"})
    assert "Dataset: none found" in ragate("init")
    assert "1 case" in ragate("validate", "--files-only")


def test_nothing_is_overwritten(tmp_path):
    files = {"ragate.yml": "mine", ".github/workflows/ragate.yml": "mine too"}
    write(tmp_path, files)
    assert ragate("init").count("already exists") == 2
    assert {name: (tmp_path / name).read_text() for name in files} == files


def test_guesses_can_be_overruled(tmp_path):
    write(tmp_path, {"cases.csv": CASES, "my: fragen.csv": "Frage,Antwort\nWarum?,Darum."})
    assert "columns: {reference: Antwort}" in ragate("init", "--dataset", "my: fragen.csv", "--target", "a.b:c")
    spec = load_spec("ragate.yml")
    assert (spec.dataset.path, spec.target.python) == ("my: fragen.csv", "a.b:c")


@pytest.mark.parametrize("target", ["app", "app:a b"])
def test_a_bad_target_writes_nothing(tmp_path, target):
    assert "module:name" in ragate("init", "--target", target, exits=2)
    assert not list(tmp_path.iterdir())


def test_the_commented_lines_work_when_taken_in(init):
    init({"bot.py": "def answer(question): os.environ['INDEX_KEY']", "questions.csv": CASES})
    keys = "columns|timeout|requires_env|judge|provider|model|fallback|metrics|limits|faithfulness"
    spec = parse_spec(re.sub(rf"(?m)^( *)# ( *(?:{keys}):)", r"\1\2", Path("ragate.yml").read_text()), "ragate.yml")
    assert (spec.judge.fallback, spec.limits["faithfulness"].min) == ("local", 0.85)
    assert spec.target.requires_env == ("INDEX_KEY",)


@pytest.fixture
def monorepo_workflow(tmp_path):
    subprocess.run(["git", "init", "--quiet", "--initial-branch=trunk"], check=True)
    write(
        tmp_path, {"requirements.txt": "langchain", "apps/help/bot.py": LANGCHAIN_APP, "apps/help/evals/a.csv": CASES}
    )
    ragate("init", "--spec", "apps/help/ragate.yml", "--action", "acme/ragate@v1.2.0")
    return tmp_path / ".github/workflows/ragate-apps-help.yml"


def test_the_workflow_fits_the_repository(monorepo_workflow):
    spec = load_spec("apps/help/ragate.yml")
    assert (spec.name, spec.dataset.path, spec.target.python) == ("apps-help", "evals/a.csv", "bot:chain")
    workflow = yaml.load(monorepo_workflow.read_text(), yaml.BaseLoader)
    assert workflow["on"]["push"] == {"branches": ["trunk"]}
    assert "merge_group" in workflow["on"]
    assert {"labeled", "unlabeled"} < set(workflow["on"]["pull_request"]["types"])
    (job,) = workflow["jobs"].values()
    assert workflow["permissions"] == {}
    assert job["permissions"] == {"actions": "read", "contents": "write", "pull-requests": "write"}
    # A job that is skipped passes a required check, and one that is cancelled can stall it.
    assert "if" not in job and "cancel-in-progress" not in workflow["concurrency"] and job["timeout-minutes"]
    assert "pull_request.head.sha" in workflow["concurrency"]["group"]
    _, cache, gate, upload = job["steps"]
    assert gate == {
        "uses": "acme/ragate@v1.2.0",
        "with": {"spec": "apps/help/ragate.yml", "requirements": "requirements.txt"},
        "env": {"XDG_CACHE_HOME": "${{ runner.temp }}/cache", "OPENAI_API_KEY": "${{ secrets.OPENAI_API_KEY }}"},
    }
    assert all(path.startswith(gate["env"]["XDG_CACHE_HOME"]) for path in cache["with"]["path"].splitlines())
    assert "hashFiles('apps/help/ragate.yml', 'requirements.txt')" in cache["with"]["key"]
    assert upload["with"]["path"] == "apps/help/.ragate/out"


@pytest.mark.real
@pytest.mark.skipif(not shutil.which("actionlint"), reason="actionlint is not installed")
def test_the_workflows_pass_actionlint(monorepo_workflow):
    write(Path(), {".env.example": 'MODEL="Bob\'s }} best"', "empty/page.py": "import streamlit\nstreamlit.secrets"})
    ragate("init", "--spec", "empty/ragate.yml")
    workflows = list(monorepo_workflow.parent.iterdir())
    linted = subprocess.run(["actionlint", *workflows], capture_output=True, text=True, check=False)
    assert (len(workflows), linted.returncode, linted.stdout) == (2, 0, "")
