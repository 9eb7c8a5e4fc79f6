import subprocess

import pytest
from pydantic import ValidationError

from gate.spec.model import BaselineOptions


@pytest.mark.parametrize("block", [{}, {"branch": "a", "file": "b"}, {"dir": ""}])
def test_exactly_one_place_is_named(block):
    with pytest.raises(ValidationError):
        BaselineOptions.model_validate(block)


@pytest.mark.parametrize(
    "name", ["data/ragate", "v1.2", "größe", "a b", "-f", "a..b", "a:b", "a.lock", "a/", "a/.b", "a@{b", "HEAD", "a*"]
)
def test_a_branch_name_is_allowed_if_git_allows_it(name):
    if subprocess.run(["git", "check-ref-format", "--branch", name], capture_output=True).returncode == 0:
        assert BaselineOptions(branch=name).branch == name
    else:
        with pytest.raises(ValidationError, match="git does not allow"):
            BaselineOptions(branch=name)
