"""Whatever a release offered to programs, workflows and templates is still there. More may be added."""

import json
import re
from pathlib import Path

import pytest

import gate
from gate.spec import load_spec
from tests.release import interface
from tests.support.serving import serving

SOURCE = Path(__file__).parents[2]


def lost(promised, offered):
    return sorted(set(promised) - set(offered))


@pytest.fixture
def change(checkout, monkeypatch):
    """Gives a function that gates the change that the release described, with a comment template if given one."""
    checkout("file")
    monkeypatch.setenv("APP_STATE", "mixed")

    def run(template=None):
        if template:
            Path("own.md.j2").write_text(template)
            Path("file.yml").write_text(Path("file.yml").read_text() + "comment_template: own.md.j2\n")
        return gate.run("file.yml")

    return run


def test_commands_and_flags(promised):
    assert lost(promised["commands"], interface.commands()) == []


def test_spec_keys(promised):
    assert lost(promised["spec"], interface.spec_keys()) == []


def test_action_inputs_and_outputs(promised):
    assert lost(promised["actions"], interface.action_keys(SOURCE)) == []


def test_python_names_and_the_keys_of_result_json(promised, release, change):
    assert lost(promised["python"], interface.python_names(change())) == []
    before, after = (json.loads((folder / "result.json").read_text()) for folder in (release, Path(".ragate/out")))
    assert lost(interface.json_keys(before), interface.json_keys(after)) == []


def test_routes(promised, checkout):
    checkout("database")
    with serving(load_spec(Path("database.yml"))) as client:
        assert lost(promised["routes"], interface.routes(client)) == []


def test_template_blocks_and_filters(promised, change):
    blocks = [f"{{% block {name} %}}\n\nblock {name}\n\n{{% endblock %}}" for name in promised["blocks"] - {"extra"}]
    filters = [f'{{% if "{name}" is filter %}}\n\nfilter {name}\n\n{{% endif %}}' for name in promised["filters"]]
    extra = ["{% block extra %}\n\nblock extra\n\n", *filters, "{% endblock %}"]
    printed = change("".join(['{% extends "comment/comment.md.j2" %}', *blocks, *extra])).report.splitlines()
    assert lost([f"block {name}" for name in promised["blocks"]], printed) == []
    assert lost([f"filter {name}" for name in promised["filters"]], printed) == []


def test_template_variables_and_their_attributes(promised, change):
    paths = sorted(promised["variables"])
    states = dict(zip(paths, change(interface.probe(paths)).report.split(), strict=True))
    assert [path for path, state in states.items() if state == "lost"] == []
    # A list or an optional part may be empty for this change, but the probe must not go blind.
    unseen = [path for path, state in states.items() if state == "empty"]
    assert len(unseen) < len(paths) / 10, unseen


def test_the_template_in_the_releases_manual_still_renders(release, change):
    report = change((release / "comment.md.j2").read_text()).report
    assert re.search(r"\d+ cases to look at\. See \[the runbook\]\(https://example.org/runbook\)", report)
