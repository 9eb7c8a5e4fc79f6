"""Small projects for `ragate init`, and checks of what it wrote."""

from pathlib import Path

import yaml

from tests.support.cli import ragate

ANSWER = "def answer(question):\n    return {'answer': 'Forty metres.', 'contexts': ['It reaches forty metres.']}\n"
CASES = "question,reference\nHow far does it reach?,Forty metres.\n"
PAGE = "# Range\n\nThe hub reaches forty metres indoors, and twice as far in the open.\n"


def assert_app_answers():
    """Checks that the spec reaches an app which answers "Forty metres.", as the reference does."""
    Path("ragate.yml").write_text(Path("ragate.yml").read_text() + "metrics: [exact_match]\n")
    assert ragate("validate").count("Forty metres.") >= 2


def ragate_step(workflow=".github/workflows/ragate.yml"):
    (job,) = yaml.safe_load(Path(workflow).read_text())["jobs"].values()
    return job["steps"][-2]
