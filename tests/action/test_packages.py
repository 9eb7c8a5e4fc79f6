import shutil
import subprocess
import zipfile

import pytest

from gate.action.application import install_requirements
from gate.errors import RagateError
from tests.support.git import ENV
from tests.support.github import TOKEN
from tests.support.tools import program
from tests.support.workflow import NETWORK, app, project, spec, wheel

PROJECT = '[project]\nname = "bot"\nversion = "1"\nrequires-python = ">=3.11"\ndependencies = ["{}"]\n'
# It builds without a download, and notes the environment in which it was run.
BACKEND = """
import os, shutil
def build_editable(wheel_directory, config_settings=None, metadata_directory=None):
    open("seen.txt", "w").write(repr(os.environ))
    return os.path.basename(shutil.copy("bot-1-py3-none-any.whl", wheel_directory))
"""
BUILD_SYSTEM = '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n'


@pytest.fixture
def env(tmp_path):
    """uv with no network, and two versions of `crates` to choose from."""
    for version in ("1.0", "2.0"):
        wheel(tmp_path / "index", "crates", version)
    offline = {"UV_OFFLINE": "1", "UV_FIND_LINKS": str(tmp_path / "index"), "UV_PYTHON_DOWNLOADS": "never"}
    return {**ENV, **offline, "UV_CACHE_DIR": str(tmp_path / "cache")}


@pytest.fixture
def repo(tmp_path):
    (tmp_path / "repo/services/bot").mkdir(parents=True)
    return tmp_path / "repo"


@pytest.fixture
def install(tmp_path, env):
    """Installs, and returns the value of an expression in the new environment."""

    def run(path, module="crates", attribute="VERSION", env=env):
        environment = install_requirements(path, tmp_path, env, print)
        code = f"import {module}; print({module}.{attribute})"
        return subprocess.check_output([environment / "bin/python", "-I", "-c", code], text=True).strip()

    return run


def uv(folder, env, *arguments):
    subprocess.run([program("uv"), *arguments], cwd=folder, env=env, check=True)


def test_a_pyproject_without_a_lock_file_gets_none(repo, install):
    (repo / "pyproject.toml").write_text(PROJECT.format("crates"))
    assert install(repo) == "2.0"
    assert sorted(path.name for path in repo.iterdir()) == ["pyproject.toml", "services"]


def test_a_member_of_a_uv_workspace_gets_the_versions_of_the_roots_lock_file(repo, env, install):
    (repo / "pyproject.toml").write_text('[tool.uv.workspace]\nmembers = ["services/*"]\n')
    (repo / "services/bot/pyproject.toml").write_text(PROJECT.format("crates"))
    uv(repo, env, "lock", "--upgrade-package", "crates==1.0")
    assert install(repo / "services/bot/pyproject.toml") == "1.0"
    assert not list(repo.rglob(".venv"))


def test_a_lock_file_that_is_out_of_date_is_an_error(repo, env, install):
    (repo / "pyproject.toml").write_text(PROJECT.format("crates<2"))
    uv(repo, env, "lock")
    (repo / "pyproject.toml").write_text(PROJECT.format("crates>=2"))
    with pytest.raises(RagateError, match=r"pyproject.toml: could not be installed .*uv lock"):
        install(repo / "pyproject.toml")


def test_a_standard_lock_file_is_honoured(repo, env, install):
    (repo / "pyproject.toml").write_text(PROJECT.format("crates"))
    uv(repo, env, "pip", "compile", "-q", "pyproject.toml", "--upgrade-package", "crates==1.0", "-o", "pylock.toml")
    assert install(repo / "pyproject.toml") == "1.0"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_requirements_file_from_windows_in_a_requirements_folder(repo, install, encoding):
    wheel(repo / "vendor", "crates", "0.5")
    (repo / "requirements").mkdir()
    (repo / "requirements/ci.txt").write_bytes("# app\r\n./vendor/crates-0.5-py3-none-any.whl\r\n".encode(encoding))
    assert install(repo / "requirements/ci.txt") == "0.5"


def test_a_package_that_does_not_exist_is_named(repo, install):
    (repo / "requirements.txt").write_text("crates==9\n")
    with pytest.raises(RagateError, match=r"requirements.txt: could not be installed .*crates==9"):
        install(repo / "requirements.txt")


def test_a_version_that_only_a_later_index_has_names_the_variable_that_allows_it(repo, env, install, tmp_path):
    for index, version in (("extra", "1.0"), ("main", "2.0")):
        package = wheel(tmp_path / index / "crates", "crates", version)
        package.with_name("index.html").write_text(f'<a href="{package.name}">{package.name}</a>')
    indexes = f"--index-url {(tmp_path / 'main').as_uri()}\n--extra-index-url {(tmp_path / 'extra').as_uri()}\n"
    (repo / "requirements.txt").write_text(f"{indexes}crates==2.0\n")
    del env["UV_FIND_LINKS"]
    with pytest.raises(RagateError, match="set `UV_INDEX_STRATEGY: unsafe-best-match`"):
        install(repo / "requirements.txt")
    shutil.rmtree(tmp_path / "environment")
    assert install(repo / "requirements.txt", env=env | {"UV_INDEX_STRATEGY": "unsafe-best-match"}) == "2.0"


def test_a_required_version_of_uv_is_fetched_and_installs_the_packages(repo, env, install, tmp_path):
    with zipfile.ZipFile(wheel(tmp_path / "index", "uv", "0.0.7"), "a") as older:
        script = f'#!/bin/sh\necho "$1" >> {tmp_path}/calls\nexec {program("uv")} --no-config "$@"\n'
        older.writestr("uv-0.0.7.data/scripts/uv", script)
    (repo / "pyproject.toml").write_text(PROJECT.format("crates") + '[tool.uv]\nrequired-version = ">=0.0.5, <0.1"\n')
    assert install(repo) == "2.0"
    assert (tmp_path / "calls").read_text().split() == ["venv", "pip"]


@pytest.mark.real
def test_a_workspace_that_requires_an_old_uv_gets_its_locked_versions(repo, install, tmp_path):
    env = {**ENV, **NETWORK, "UV_PYTHON_DOWNLOADS": "never", "HOME": str(tmp_path / "home")}
    root = '[tool.uv]\nrequired-version = "<0.12"\n[tool.uv.workspace]\nmembers = ["services/*"]\n'
    (repo / "pyproject.toml").write_text(root)
    (repo / "services/bot/pyproject.toml").write_text(PROJECT.format("six"))
    uv(repo, env, "tool", "run", "--no-config", "uv<0.12", "lock", "--upgrade-package", "six==1.15.0")
    assert install(repo / "services/bot/pyproject.toml", "six", "__version__", env) == "1.15.0"


def test_an_app_in_a_subfolder_has_its_own_packages_and_none_of_ours(team, env, tmp_path):
    checks = "import bot, crates, importlib.util\nassert crates.VERSION == '1.0'\n"
    files = {
        **project(name="bot", target={"python": "app:answer", "interpreter": ".venv/bin/python"}),
        "app.py": app(checks + "assert not importlib.util.find_spec('pydantic')"),
        "pyproject.toml": PROJECT.format("crates<2") + BUILD_SYSTEM,
        "backend.py": BACKEND,
        "bot-1-py3-none-any.whl": wheel(tmp_path, "bot", "1").read_bytes(),
    }
    trigger = team.pull({f"services/bot/{name}": content for name, content in files.items()})
    variables = env | {"UV_SYSTEM_PYTHON": "1", "GH_TOKEN": TOKEN}
    step = team.run(trigger, variables, spec="services/bot/ragate.yml", requirements="services/bot/pyproject.toml")
    assert step.result["metrics"].get("exact_match", {}).get("mean") == 1, step.log
    seen = (step.workspace / "services/bot/seen.txt").read_text()
    assert "GITHUB_SHA" in seen and TOKEN not in seen and "GITHUB_OUTPUT" not in seen


def test_a_project_that_cannot_be_built_still_gets_its_packages(repo, install):
    (repo / "pyproject.toml").write_text(PROJECT.format("crates<2") + BUILD_SYSTEM)
    assert install(repo / "pyproject.toml") == "1.0"


def test_a_command_finds_the_environments_python_first(team, env):
    script = "import crates, json, sys\n" + app() + "for line in sys.stdin:\n"
    script += "    print(json.dumps({'answer': answer(json.loads(line)['question'])}), flush=True)\n"
    files = {
        "ragate.yml": spec(target={"command": "python app.py", "concurrency": 1}),
        "app.py": script,
        "r.txt": "crates",
    }
    assert team.run(team.pull(files), env, requirements="r.txt").status == (0, "pass")


POETRY = '[tool.poetry]\npackage-mode = false\n[tool.poetry.dependencies]\npython = ">=3.11"\nsix = "{}"\n'
POETRY += '[build-system]\nrequires = ["poetry-core"]\nbuild-backend = "poetry.core.masonry.api"\n'


@pytest.mark.real
@pytest.mark.parametrize(
    ("tool", "filename", "content", "relock"),
    [
        ("poetry", "pyproject.toml", POETRY, ["lock"]),
        ("pdm[locked]", "pyproject.toml", PROJECT.format("six{}"), ["lock", "--update-reuse"]),
        ("pipenv", "Pipfile", '[packages]\nsix = "{}"\n', ["--version"]),
    ],
    ids=["poetry", "pdm", "pipenv"],
)
def test_another_tools_lock_file_is_honoured(repo, install, tmp_path, tool, filename, content, relock):
    quiet = {"UV_PYTHON_DOWNLOADS": "never", "PDM_CHECK_UPDATE": "false", "POETRY_KEYRING_ENABLED": "false"}
    env = {**ENV, **NETWORK, **quiet, "HOME": str(tmp_path / "home"), "LANG": "C.UTF-8"}
    for allowed, arguments in (("==1.15.0", ["lock"]), (">=1.15.0", relock)):
        (repo / filename).write_text(content.format(allowed))
        uv(repo, env, "tool", "run", "--quiet", tool, *arguments)
    assert install(repo / filename, "six", "__version__", env) == "1.15.0"
