"""The pages about the spec and datasets keep up with the code, and their examples work."""

import re
from pathlib import Path

import pytest
import yaml

from gate.datasets import parse_dataset
from gate.datasets.roles import NAMES
from gate.spec import parse_spec
from gate.spec.model import SpecFile, every_key

DOCS = Path(__file__).parents[2] / "docs"


def examples(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (DOCS / page).read_text(), re.S)


def test_every_key_is_documented_under_its_block():
    parts = re.split(r"^## (.*)\n", (DOCS / "spec.md").read_text(), flags=re.M)
    sections = dict(zip(parts[1::2], parts[2::2], strict=True))
    missing = [
        ".".join(keys)
        for keys in every_key(SpecFile)
        if keys[:-1] != ("dataset", "columns")
        and f"`{keys[-1]}`" not in sections[f"`{keys[0]}`" if len(keys) > 1 else "Top-level keys"]
    ]
    assert missing == []


def test_every_name_of_a_column_is_documented():
    text = (DOCS / "datasets.md").read_text()
    assert [name for name in NAMES if f"`{name}`" not in text] == []


def specs_and_cases():
    """Yields each YAML example that is a spec, a part of one or a list of cases, and so none of a CI system's."""
    for page in ["../README.md", *sorted(page.name for page in DOCS.glob("*.md"))]:
        for number, text in enumerate(examples(page, "yaml")):
            if not re.search(r"uses:|script:|digest:|^on:", text, re.M):
                yield pytest.param(text, id=f"{page}-{number}")


@pytest.mark.parametrize("text", list(specs_and_cases()))
def test_the_specs_and_cases_shown_are_valid(text):
    shown = yaml.safe_load(text)
    if isinstance(shown, list):
        assert parse_dataset(text.encode(), "cases.yml", live=True).cases
    else:
        assert parse_spec(text if "dataset" in shown else f"dataset: cases.csv\n{text}", "ragate.yml")


def test_the_dataset_shown_is_read():
    (text,) = examples("datasets.md", "jsonl")
    first, second = parse_dataset(text.encode(), "cases.jsonl", live=True).cases
    assert (first.critical, second.unanswerable) == (True, True)
