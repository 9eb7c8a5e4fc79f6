import compileall
import gc
import os
import signal
from pathlib import Path

import pytest

os.environ.update(HF_HUB_DISABLE_TELEMETRY="1", ORT_DISABLE_TELEMETRY="1", DO_NOT_TRACK="1")
os.environ["HAYSTACK_TELEMETRY_ENABLED"] = "False"
# The tests already fill every core. Idle threads of numpy would only spin, in each process that a test starts.
os.environ["OPENBLAS_NUM_THREADS"] = "1"

# A shell's background job ignores Ctrl-C, and so would the programs that the tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)

_AMBIENT = (
    "OPENAI_",
    "AZURE_OPENAI_",
    "ANTHROPIC_",
    "GEMINI_",
    "OPENROUTER_",
    "AWS_",
    "LANGSMITH_",
    "LANGCHAIN_",
    "GITHUB_",
    "INPUT_",
    "RUNNER_",
)


def pytest_configure(config):
    """Compiles the source once. Under PYTHONDONTWRITEBYTECODE, every process that a test starts would do it again."""
    if not hasattr(config, "workerinput"):
        compileall.compile_dir(Path(__file__).parents[1] / "gate", quiet=2)
    gc.set_threshold(50_000, 20, 20)  # looking for garbage among the imports only costs time


def pytest_collection_finish():
    gc.freeze()


@pytest.fixture(autouse=True)
def _no_ambient_accounts(monkeypatch):
    """A developer's own keys and a real runner's variables never reach a test."""
    for name in [name for name in os.environ if name.startswith(_AMBIENT)]:
        monkeypatch.delenv(name)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    """`.ci/run` installs every real program, so there a skip means that something is broken."""
    report = yield
    if report.skipped and os.environ.get("RAGATE_TEST_NO_SKIPS"):
        report.outcome = "failed"
        report.longrepr = f"skipped where nothing may be: {report.longrepr[2]}"
    return report


@pytest.fixture
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def project(tmp_path, monkeypatch):
    from tests.support.project import Project

    monkeypatch.chdir(tmp_path)
    return Project(tmp_path)


@pytest.fixture
def llm():
    from tests.support.llm_server import LlmServer

    with LlmServer() as server:
        yield server
