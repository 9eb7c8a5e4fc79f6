import json
import re
from pathlib import Path

import pytest
from click.testing import CliRunner

from gate.cli import main
from gate.cli.init.starter import PLACEHOLDER, choose_action
from gate.errors import RagateError
from tests.support.git import ENV, Clone

SHA = "c" * 40


@pytest.fixture
def installed(tmp_path, monkeypatch):
    """Makes it look as if an installer had left this record, and returns the action's name."""
    info = tmp_path / "site/ragate-1.dist-info"
    info.mkdir(parents=True)
    (info / "METADATA").write_text("Name: ragate\nVersion: 1\n")
    monkeypatch.syspath_prepend(info.parent)

    def name(**record):
        (info / "direct_url.json").write_text(json.dumps(record))
        return choose_action(None, ENV)

    return name


@pytest.mark.parametrize(
    ("url", "vcs", "name"),
    [
        ("https://github.com/acme/ragate.git", {"requested_revision": "v1", "commit_id": SHA}, "acme/ragate@v1"),
        ("https://me:secret@github.com/acme/rag.gate", {"commit_id": SHA}, f"acme/rag.gate@{SHA}"),
        ("ssh://git@github.com/acme/ragate.git", {"commit_id": SHA}, f"acme/ragate@{SHA}"),
        ("https://github.com/acme/ragate/archive/refs/tags/v1.2.0.tar.gz", {}, "acme/ragate@v1.2.0"),
        ("https://gitlab.example.com/acme/ragate.git", {"commit_id": SHA}, PLACEHOLDER),
        ("https://example.com/github.com/acme/ragate", {"commit_id": SHA}, PLACEHOLDER),
        ("file:///wheels/ragate-1-py3-none-any.whl", {}, PLACEHOLDER),
    ],
)
def test_the_name_comes_from_the_url_that_was_installed(installed, url, vcs, name):
    assert installed(url=url, vcs_info=vcs) == name


def test_a_clone_gives_its_origin_once_its_commit_is_there(installed, tmp_path):
    clone = Clone.create(tmp_path / "my clone")
    sha = clone.commit({"vendor/notes.md": "a"})
    clone.git("remote", "add", "origin", "git@github.com:acme/ragate.git")
    record = {"url": clone.path.as_uri(), "dir_info": {}}
    assert installed(**record) == PLACEHOLDER
    clone.git("update-ref", "refs/remotes/origin/main", sha)
    assert installed(**record) == f"acme/ragate@{sha}"
    clone.git("tag", "v1.2.0")
    assert installed(**record) == "acme/ragate@v1.2.0"
    assert installed(url=(clone.path / "vendor").as_uri(), dir_info={}) == PLACEHOLDER


@pytest.mark.parametrize("given", ["", "ragate@v0", "acme/ragate", "OWNER/REPO@REF", "acme/ragate@v0\nrun: x"])
def test_a_name_that_is_none_is_refused(given):
    with pytest.raises(RagateError, match="--action"):
        choose_action(given, ENV)


def test_the_placeholder_cannot_resolve_and_init_says_so(installed, tmp_path, monkeypatch):
    assert not re.fullmatch(r"[\w-]+", installed().partition("/")[0])
    monkeypatch.chdir(tmp_path)
    assert f"It cannot run yet: replace the placeholder {PLACEHOLDER}" in CliRunner().invoke(main, ["init"]).output
    assert f"uses: {PLACEHOLDER} #" in Path(".github/workflows/ragate.yml").read_text()
