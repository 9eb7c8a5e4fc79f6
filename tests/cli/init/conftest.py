from pathlib import Path

import pytest

from gate.llm import PROVIDERS
from gate.spec import load_spec
from tests.support.cli import ragate


@pytest.fixture
def init(in_an_empty_folder, monkeypatch):
    """Writes the files and runs `ragate init`. Returns what it printed, and the spec."""
    for provider in PROVIDERS.values():
        monkeypatch.delenv(provider.key_variable or "-", raising=False)

    def run(files, *arguments):
        for name, text in files.items():
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).write_text(text)
        return ragate("init", *arguments), load_spec("ragate.yml")

    return run
