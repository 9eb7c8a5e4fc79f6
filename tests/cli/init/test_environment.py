"""The packages and variables that `ragate init` puts in the workflow."""

import pytest

from tests.support.starter import ANSWER, ragate_step

SETTINGS = """
import os
from pydantic_settings import BaseSettings, SettingsConfigDict
class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="bot_")
    index_name: str
    top_k: int = 4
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
    secrets = ("BOT_INDEX_NAME", "GROQ_API_KEY", "SEARCH_API_KEY", "SEARCH_URL")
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
    ],
)
def test_the_workflow_installs_from_the_file_that_lists_packages(init, files, requirements):
    init({"app.py": ANSWER, **files})
    assert ragate_step()["with"] == {"requirements": requirements}
