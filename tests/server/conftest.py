import pytest

from gate.spec import default_spec, load_spec
from tests.support.inline_app import inline_app  # noqa: F401
from tests.support.serving import serving


@pytest.fixture
def spec(project, llm):
    """A project with an app, whose judge is the loopback LLM."""
    project.use_llm(llm, concurrency=2)
    project.save()
    return load_spec(project.spec_path)


@pytest.fixture
def client(spec):
    with serving(spec, max_body_mb=1) as client:
        yield client


@pytest.fixture(scope="module")
def idle_client(tmp_path_factory):
    """One server for the tests whose requests store nothing and reach no judge."""
    with serving(default_spec(tmp_path_factory.mktemp("idle")), max_body_mb=1) as client:
        yield client
