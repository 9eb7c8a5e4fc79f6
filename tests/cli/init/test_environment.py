"""The packages and variables that `ragate init` puts in the workflow."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from gate.secrets import Redactor
from tests.support.git import Clone
from tests.support.starter import ANSWER, PAGE, ragate_step

SETTINGS = """
import os
from pydantic_settings import BaseSettings, SettingsConfigDict
class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="bot_")
    index_name: str
    top_k: int = 4
    max_token: int = 500
    host: str = os.getenv("BOT_HOST")
    api_key: SecretStr = SecretStr("")
URL, REGION = os.environ["SEARCH_URL"], os.getenv("REGION", "north")
os.environ["TOKENIZERS_PARALLELISM"] = os.environ.get("GITHUB_SHA")
"""
EXAMPLE = """
export MODEL="Bob's best" # quoted
REGION=south
SEARCH_API_KEY=k-123
SEARCH_URL=<your url>
# OLD_KEY=
"""


def passed():
    return {name: value for name, value in ragate_step()["env"].items() if name != "XDG_CACHE_HOME"}


def test_the_workflow_passes_what_the_app_reads_and_spares_its_defaults(init):
    init(
        {
            "app.py": f"import store\nfrom langchain_groq import ChatGroq\n{ANSWER}",
            "store.py": "import settings",
            "settings.py": SETTINGS,
            "unrelated.py": "import os\nos.environ['DEPLOY_KEY']",
            ".env.example": EXAMPLE,
            ".env": "PRIVATE_TOKEN=real",
        }
    )
    secrets = ("BOT_API_KEY", "BOT_HOST", "BOT_INDEX_NAME", "GROQ_API_KEY", "SEARCH_API_KEY", "SEARCH_URL")
    assert passed() == {
        "MODEL": "${{ secrets.MODEL || 'Bob''s best' }}",
        **{name: "${{ secrets." + name + " }}" for name in secrets},
    }


def test_only_a_key_that_is_set_now_is_required(init, monkeypatch):
    monkeypatch.setenv("SEARCH_API_KEY", "k-123")
    _, spec = init({"app.py": ANSWER, ".env.sample": "SEARCH_API_KEY=\nOTHER_API_KEY=\n"})
    assert spec.target.requires_env == ("SEARCH_API_KEY",)


@pytest.mark.parametrize(
    ("files", "requirements"),
    [
        ({"pyproject.toml": "[tool.poetry.dependencies]\nflask = '*'"}, "pyproject.toml"),
        ({"pyproject.toml": "[tool.ruff]\nline-length = 99", "Pipfile": "[packages]"}, "Pipfile"),
        ({"requirements/dev.txt": "pytest", "requirements/prod.txt": "flask"}, "requirements/prod.txt"),
    ],
)
def test_the_workflow_installs_from_the_file_that_lists_packages(init, files, requirements):
    init({"app.py": ANSWER, **files})
    assert ragate_step()["with"] == {"requirements": requirements}


@pytest.mark.parametrize(
    ("code", "names"),
    [
        ("from llama_index.core import VectorStoreIndex\nindex.as_query_engine()", {"OPENAI_API_KEY"}),
        ("from llama_index.llms.groq import Groq\nindex.as_query_engine()", {"GROQ_API_KEY"}),
        ("import langchain_google_genai", {"GOOGLE_API_KEY"}),
        ("import openai, os\nos.getenv('OPENAI_KEY')", {"OPENAI_KEY"}),
        ("from langchain_openai import AzureChatOpenAI", {"AZURE_OPENAI_API_KEY", "AZURE_OPENAI_ENDPOINT"}),
        ("from langchain_huggingface import HuggingFaceEndpoint", {"HF_TOKEN"}),
    ],
)
def test_the_workflow_passes_the_key_that_a_client_reads_by_itself(init, code, names):
    init({"app.py": f"{code}\n{ANSWER}"})
    assert set(passed()) == names


def test_the_app_gets_the_python_that_it_is_deployed_on_and_here_its_own_packages(init):
    files = {"requirements.txt": "numpy==1.23.5", "Dockerfile": "FROM python:3.10-slim", "env/pyvenv.cfg": ""}
    _, spec = init({"app.py": ANSWER, "env/bin/python": "", **files})
    assert (passed(), spec.target.interpreter) == ({"UV_PYTHON": "3.10"}, "env/bin/python")


def preparation():
    (job,) = yaml.safe_load(Path(".github/workflows/ragate.yml").read_text())["jobs"].values()
    return job["steps"][2].get("run")


def test_the_databases_that_the_app_uses_are_started_where_it_can_reach_them(init):
    compose = """
services:
  web: {build: ., ports: ["8000:8000"]}
  vectors: {image: "qdrant/qdrant:v1.9", ports: ["6333:6333"]}
  charts: {image: grafana/grafana, ports: ["3000:3000"]}
"""
    init({"app.py": f"import qdrant_client\n{ANSWER}", "compose.yaml": compose}, "--action", "acme/ragate@v1")
    assert preparation() == "docker compose --file compose.yaml up --detach --wait vectors\n"
    assert ragate_step()["uses"] == "acme/ragate/host@v1"


def test_streamlits_secrets_become_its_file(init):
    init({"app.py": f"import streamlit as st\nkey = st.secrets['key']\n{ANSWER}"})
    subprocess.run(["bash", "-ec", preparation()], env=os.environ | {"STREAMLIT_SECRETS": 'key = "a b"'}, check=True)
    assert (Path(".streamlit/secrets.toml").read_text(), set(passed())) == ('key = "a b"\n', {"STREAMLIT_SECRETS"})


INDEXED = {
    "api/requirements.txt": "",
    "api/manuals/a.md": PAGE,
    "api/app.py": f"from store import faiss_file\n{ANSWER}",
    "api/store.py": "faiss_file = 'pages.faiss'",
    "api/tools/ingest.py": "import os, store\nopen(store.faiss_file, 'w').write(str(os.listdir('manuals')))",
}


@pytest.fixture
def commit(monkeypatch, in_an_empty_folder):
    clone = Clone.create(Path("repository").resolve())
    monkeypatch.chdir(clone.path)
    return clone.commit


def test_an_index_that_git_lacks_is_built_first(init, commit):
    commit(INDEXED)
    init({})
    command = preparation().replace("pipx run uv", str(Path(sys.executable).with_name("uv")))
    subprocess.run(["bash", "-ec", command], env=os.environ | {"UV_PYTHON": sys.executable}, check=True)
    assert Path("api/pages.faiss").read_text() == "['a.md']"


@pytest.mark.parametrize(
    "change", [{"api/pages.faiss": ""}, {"api/store.py": "import pinecone\nfaiss_file = ''"}], ids=["tracked", "hosted"]
)
def test_no_other_index_is_touched(init, commit, change):
    commit(INDEXED | change)
    init({})
    assert preparation() is None


def test_a_key_among_streamlits_secrets_is_masked():
    assert Redactor({"STREAMLIT_SECRETS": 'openai_key = "k7Qz01xw93Ab"'})("Bad key k7Qz01xw93Ab") == "Bad key ***"
