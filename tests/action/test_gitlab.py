"""The scripts of the GitLab example, run as a GitLab runner would run them."""

import os
import subprocess
import sysconfig
from xml.etree import ElementTree

import pytest
import yaml

from tests.support.git import ENV, Server
from tests.support.tools import ROOT
from tests.support.workflow import answers, project


@pytest.mark.real
def test_main_records_and_a_merge_request_fails_until_it_has_the_label(tmp_path):
    jobs = yaml.safe_load((ROOT / "examples/ci/gitlab-ci.yml").read_text())
    server = Server.create(tmp_path / "server/acme/bot.git")
    clone = server.clone(tmp_path / "clone")
    (tmp_path / "gitconfig").write_text(f'[url "{tmp_path}/server/"]\ninsteadOf = https://git.example/\n')
    variables = {
        "PATH": os.pathsep.join([sysconfig.get_path("scripts"), ENV["PATH"]]),
        "GIT_CONFIG_GLOBAL": str(tmp_path / "gitconfig"),
        "GIT_ALLOW_PROTOCOL": "file",
        "CI_DEFAULT_BRANCH": "main",
        "CI_PROJECT_PATH": "acme/bot",
        "CI_SERVER_FQDN": "git.example",
        "RAGATE_PUSH_TOKEN": "word",
    }

    def run(job, sha, folder, labels=""):
        checkout = server.checkout(tmp_path / folder, sha)
        checkout.git("fetch", "--quiet", "--unshallow", "origin", sha)
        env = ENV | variables | {"CI_MERGE_REQUEST_LABELS": labels}
        code, _ = (
            subprocess.run(["sh", "-ec", "\n".join(jobs[job].get(part, []))], cwd=checkout.path, env=env).returncode
            for part in ("script", "after_script")
        )
        assert "oauth2" not in (checkout.path / ".git/config").read_text()
        return code

    assert run("baseline", clone.push(project(baseline={"branch": "ragate-baselines"})), "main") == 0
    head = clone.open_pull_request(1, {"answers.jsonl": answers(wrong=6)}).head
    assert run("check", head, "red") == 1
    assert ElementTree.parse(tmp_path / "red" / jobs[".ragate"]["artifacts"]["reports"]["junit"]).findall(".//failure")
    assert run("check", head, "accepted", "docs,ragate:accept") == 0
