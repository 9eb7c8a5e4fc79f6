import shutil

import pytest

from gate.rendering import environment

TEMPLATE = "init/adapter.py.j2"


@pytest.fixture
def temporary(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    return tmp_path


def test_a_template_is_kept_once_for_each_set_of_options_and_a_users_never(temporary):
    for options in ({}, {}, {"autoescape": True}):
        environment(**options).get_template(TEMPLATE)
    environment().from_string("Ask the search team.")
    assert len(list(temporary.glob("*/*"))) == 2


def test_templates_load_without_a_temporary_folder(temporary):
    opened_before = environment()
    shutil.rmtree(temporary)
    assert [jinja.get_template(TEMPLATE).name for jinja in (opened_before, environment())] == [TEMPLATE] * 2
