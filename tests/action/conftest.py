import shutil
from functools import cache

import pytest

from tests.support.gitea import GiteaTeam, running_gitea
from tests.support.github import FakeGitHub
from tests.support.team import Team
from tests.support.workflow import project


@pytest.fixture
def github():
    with FakeGitHub() as fake:
        yield fake


@pytest.fixture
def new_team(tmp_path, github):
    """Its repository is empty."""
    return Team.create(tmp_path, github)


@pytest.fixture(scope="session")
def _settled(tmp_path_factory):
    """Makes a repository whose main branch has a baseline, once for each spec."""

    @cache
    def settle(*watch):
        folder = tmp_path_factory.mktemp("settled")
        with FakeGitHub() as github:
            team = Team.create(folder, github)
            assert team.run(team.push(project(watch=list(watch) or None))).code == 0
        return folder

    return settle


def _copy(settled, folder, github):
    for name in ("server", "clone"):
        shutil.copytree(settled / name, folder / name)
    return Team(folder, github)


@pytest.fixture
def team(tmp_path, github, _settled):
    """Its main branch has a spec, right answers and a baseline."""
    return _copy(_settled(), tmp_path, github)


@pytest.fixture
def watching(tmp_path, github, _settled):
    """As `team`, with a spec that watches the answers."""
    return _copy(_settled("answers.jsonl"), tmp_path, github)


@pytest.fixture
def gitea_team(tmp_path):
    with running_gitea() as gitea:
        yield GiteaTeam(gitea, tmp_path)
