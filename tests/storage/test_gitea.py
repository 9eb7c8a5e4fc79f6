from concurrent.futures import ThreadPoolExecutor

import pytest

from gate.errors import RagateError
from gate.storage.git import Remote
from gate.storage.repository import FetchError
from tests.support.baselines import BRANCH, find, record, run_of
from tests.support.gitea import GiteaTeam, running_gitea
from tests.support.github import REPOSITORY


@pytest.mark.real
def test_the_data_branch_on_a_real_forge(tmp_path):
    with running_gitea() as gitea:
        clone = GiteaTeam(gitea, tmp_path).clone
        runs = [run_of(clone.commit(), minute) for minute in range(8)]
        base = clone.push()
        remote = Remote(f"{gitea.url}/{REPOSITORY}", gitea.bot_token)
        assert find(remote, base) is None

        with ThreadPoolExecutor(8) as pool:
            list(pool.map(lambda run: record(remote, run), runs))
        clone.git("fetch", "--quiet", "origin", BRANCH)
        assert len([path for path in clone.files("FETCH_HEAD") if path.startswith("runs/")]) == 8
        baseline = find(remote, base)
        assert (baseline.run, baseline.distance) == (runs[-1], 1)

        with pytest.raises(FetchError, match="refused the login"):
            find(Remote(remote.url, "an-expired-token"), base)
        gitea.api("PUT", "collaborators/robot", permission="read")
        with pytest.raises(RagateError, match=r"could not be pushed.*contents: write"):
            record(remote, run_of(base, 9))
