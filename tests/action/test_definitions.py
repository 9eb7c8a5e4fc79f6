"""The files that tell GitHub what the action is, and every workflow that we show to users."""

import re
import subprocess
import tomllib
from dataclasses import asdict

import pytest
import yaml
from packaging.requirements import Requirement

from gate.action.step import MODES, Inputs
from gate.cli.init.starter import PLACEHOLDER, Starter
from tests.support.git import ENV, Clone, Server
from tests.support.tools import ROOT, program

DOCKER, HOST = (yaml.safe_load((ROOT / name).read_text()) for name in ("action.yml", "host/action.yml"))


def workflows() -> dict[str, str]:
    """Workflow files, and the blocks of Markdown pages that hold one, by a name that tells where each stands."""
    found = {}
    pages = [
        ROOT / "README.md",
        *(path for name in (".github", "docs", "examples") for path in (ROOT / name).rglob("*")),
    ]
    for path in (path for path in pages if path.suffix in (".md", ".yml", ".yaml")):
        text = path.read_text("utf-8")
        blocks = re.findall(r"^```ya?ml\n(.*?)^```", text, re.MULTILINE | re.DOTALL) if path.suffix == ".md" else [text]
        for index, block in enumerate(block for block in blocks if re.search(r"^jobs:", block, re.MULTILINE)):
            found["-".join([*path.relative_to(ROOT).with_suffix("").parts, str(index)]).lstrip(".")] = block
    return found


def test_both_actions_have_the_inputs_and_defaults_that_the_code_has():
    declared = {name.replace("-", "_"): details["default"] for name, details in DOCKER["inputs"].items()}
    assert declared == asdict(Inputs(github_token="${{ github.token }}"))
    assert HOST["inputs"] == DOCKER["inputs"]


def test_the_composite_action_passes_on_every_input_and_output():
    step = HOST["runs"]["steps"][-1]
    assert step["env"] == {f"INPUT_{n.upper().replace('-', '_')}": f"${{{{ inputs.{n} }}}}" for n in DOCKER["inputs"]}
    assert HOST["outputs"] == {
        name: {**details, "value": f"${{{{ steps.{step['id']}.outputs.{name} }}}}"}
        for name, details in DOCKER["outputs"].items()
    }


def test_the_docs_have_every_input_output_and_mode():
    page = (ROOT / "docs/ci.md").read_text("utf-8")
    assert [name for name in (*DOCKER["inputs"], *DOCKER["outputs"], *MODES) if f"| `{name}` |" not in page] == []


def test_the_workflows_give_the_action_only_inputs_that_it_has():
    jobs = [job for text in workflows().values() for job in yaml.safe_load(text)["jobs"].values()]
    ours = [step for job in jobs for step in job["steps"] if step.get("uses", "").startswith("owner.invalid/")]
    assert {step["uses"] for step in ours} == {"owner.invalid/ragate@v0", "owner.invalid/ragate/host@v0"}
    assert {name for step in ours for name in step.get("with", {})} <= set(DOCKER["inputs"])


def test_no_page_or_example_names_an_action_that_a_stranger_could_own():
    files = [
        ROOT / "README.md",
        *ROOT.glob("docs/*.md"),
        *ROOT.glob("examples/**/*.md"),
        *ROOT.glob("examples/**/*.yml"),
    ]
    owners = {owner for path in files for owner in re.findall(r"uses: *([^/\s]+)/", path.read_text("utf-8"))}
    assert owners - {"actions", "azure"} == {PLACEHOLDER.partition("/")[0]}


def test_the_page_shows_the_workflow_that_init_writes(tmp_path):
    starter = Starter(tmp_path / "ragate.yml", tmp_path, requirements=tmp_path / "requirements.txt")
    assert yaml.safe_load(workflows()["docs-ci-0"]) == yaml.safe_load(starter.workflow_text())


def test_a_releases_tags_name_the_published_image_and_the_branch_builds_its_own(tmp_path):
    server, clone = Server.create(tmp_path / "server"), Clone.create(tmp_path / "clone")
    clone.git("remote", "add", "origin", server.url)
    clone.push({"action.yml": (ROOT / "action.yml").read_text()})
    for tag in ("v1.0.0", "v1.1.0"):
        clone.git("switch", "--quiet", "main")
        release = [ROOT / ".github/release.sh", tag, f"registry.invalid/acme/ragate:{tag}"]
        subprocess.run(release, cwd=clone.path, env=ENV, check=True)
    images = [
        yaml.safe_load(server.git("show", f"{ref}:action.yml"))["runs"]["image"] for ref in ("v1.0.0", "v1", "main")
    ]
    assert images == [*(f"docker://registry.invalid/acme/ragate:{tag}" for tag in ("v1.0.0", "v1.1.0")), "Dockerfile"]


def test_the_pins_satisfy_the_project():
    lines = [line for line in (ROOT / "action-requirements.txt").read_text().splitlines() if not line.startswith("#")]
    assert all(re.fullmatch(r"[\w-]+==[\w.]+( ; .*)?", line) for line in lines)
    pins = [(pin.name, next(iter(pin.specifier)).version) for pin in map(Requirement, lines)]
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    for needed in map(Requirement, [*project["project"]["dependencies"], *project["build-system"]["requires"], "uv"]):
        versions = [version for name, version in pins if name == needed.name.lower()]
        assert versions and all(version in needed.specifier for version in versions), f"{needed}: run .github/pin.sh"


@pytest.mark.real
def test_the_linters_accept_every_workflow(tmp_path):
    folder = tmp_path / ".github/workflows"
    folder.mkdir(parents=True)
    for name, text in workflows().items():
        (folder / f"{name}.yml").write_text(text, "utf-8")
    files = sorted(folder.iterdir())
    assert {"github-workflows-ci-0", "docs-ci-0"} <= {path.stem for path in files}
    subprocess.run([program("actionlint"), f"-shellcheck={program('shellcheck')}", *files], check=True)
    zizmor = [program("zizmor"), "--offline", "--strict-collection", "--config", ROOT / ".github/zizmor.yml"]
    subprocess.run([*zizmor, *files, ROOT / "action.yml", ROOT / "host/action.yml"], check=True)
    subprocess.run([program("shellcheck"), *ROOT.glob("*/install.sh"), *ROOT.glob(".github/*.sh")], check=True)


@pytest.mark.real
def test_the_definitions_fit_their_schemas():
    check = [program("check-jsonschema"), "--builtin-schema"]
    subprocess.run([*check, "vendor.github-actions", ROOT / "action.yml", ROOT / "host/action.yml"], check=True)
    subprocess.run([*check, "vendor.gitlab-ci", ROOT / "examples/ci/gitlab-ci.yml"], check=True)
