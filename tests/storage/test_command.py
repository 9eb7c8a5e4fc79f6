import os
import signal
import subprocess

import pytest

from gate.signals import exit_code, interruptible
from gate.storage.git import Git, GitError, environment
from tests.support.git import ENV


def git_with(folder, script, secrets=()):
    """Returns a git whose command `it` runs this shell script."""
    return Git(folder, (), environment(ENV, (("alias.it", f"!{script}"),)), secrets)


@pytest.mark.parametrize(("number", "code"), [(signal.SIGINT, 130), (signal.SIGTERM, 143)])
def test_a_signal_that_arrives_while_git_starts_ends_git(tmp_path, monkeypatch, number, code):
    started = []

    class Signalled(subprocess.Popen):
        def __init__(self, *arguments, **options):
            super().__init__(*arguments, **options)
            started.append(self)
            signal.raise_signal(number)

    monkeypatch.setattr(subprocess, "Popen", Signalled)
    with pytest.raises(KeyboardInterrupt) as stop, interruptible():
        git_with(tmp_path, "sleep 60").run("it")
    (process,) = started
    try:
        assert (process.wait(10), exit_code(stop.value)) == (-signal.SIGKILL, code)
    finally:
        if process.returncode is None:
            os.killpg(process.pid, signal.SIGKILL)


def test_a_long_complaint_is_cut_in_the_message_and_kept_whole_as_data(tmp_path):
    git = git_with(tmp_path, "{ seq 500; echo 'remote: hunter2 is refused'; } >&2; false", ("hunter2",))
    with pytest.raises(GitError) as failure:
        git.run("it")
    assert len(failure.value.problem) == 600
    assert failure.value.stderr.endswith("500 *** is refused")


def test_a_silent_failure_names_its_status(tmp_path):
    with pytest.raises(GitError, match="git it ended with status 3") as failure:
        git_with(tmp_path, "exit 3").run("it")
    assert failure.value.stderr == ""
