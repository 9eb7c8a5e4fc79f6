"""Which dataset and documents `ragate init` takes, and when it lets text be stored."""

import json
from pathlib import Path

import pytest

from tests.support.cli import ragate
from tests.support.git import Clone
from tests.support.starter import ANSWER, CASES, PAGE, assert_app_answers


def test_right_answers_are_not_judged_as_the_apps(init):
    row = {"question": "How far?", "answer": "Forty metres.", "context": "It reaches forty metres."}
    _, spec = init({"qa.jsonl": json.dumps(row)})
    assert spec.target.python == "ragate_adapter:answer"

    Path("ragate_adapter.py").write_text(ANSWER)
    assert_app_answers()


def test_an_app_gets_the_test_set_and_not_an_earlier_run_of_it(init):
    run = "question,answer,reference\nHow far does it reach?,Ten metres.,Forty metres.\n"
    said, _ = init({"app.py": ANSWER, "evals/a_run.csv": run, "evals/set.csv": CASES})

    assert "Dataset: evals/set.csv\n  or evals/a_run.csv\n" in said


def test_a_file_whose_columns_must_be_named_is_taken_with_the_line_to_write(init):
    said, spec = init({"app.py": ANSWER, "fragen.csv": "Frage,Antwort\nWie weit reicht es?,Vierzig Meter.\n"})

    assert (spec.dataset.path, "columns: {reference: Antwort}" in said) == ("fragen.csv", True)


@pytest.mark.parametrize(
    ("code", "in_git", "store_text"),
    [
        ("load('manuals')", {"manuals/a.md": PAGE}, True),
        ("DOCS_DIR = os.getenv('DOCS', 'manuals')", {"manuals/a.md": PAGE}, True),
        ("search('https://wiki.example/manuals', index='manuals')['manuals']", {"manuals/a.md": PAGE}, None),
        ("load('manuals')", {".gitignore": "manuals"}, None),
        ("load('manuals')", {}, None),
    ],
    ids=["tracked", "named by a setting", "the app answers from elsewhere", "ignored", "untracked"],
)
def test_text_is_stored_only_if_the_apps_documents_are_in_the_repository(init, monkeypatch, code, in_git, store_text):
    clone = Clone.create(Path("repository").resolve())
    clone.commit(in_git)
    monkeypatch.chdir(clone.path)
    _, spec = init({"app.py": f"{ANSWER}{code}", "manuals/a.md": PAGE, "cases.csv": CASES})

    assert spec.store_text is store_text


@pytest.mark.parametrize(
    ("code", "corpus", "is_sure"),
    [
        ("", "docs", False),
        ("FOLDER = ROOT / 'data' / 'manuals'", "data/manuals", True),
        ("glob('data/manuals/*.md')", "data/manuals", True),
        ("open('faq.txt')", "faq.txt", True),
    ],
)
def test_documents_without_a_dataset_lead_to_generate(init, code, corpus, is_sure):
    pages = ["README.md", "faq.txt", "data/manuals/a.md", "data/old/b.md", *(f"docs/{name}.md" for name in "abc")]
    said, spec = init(dict.fromkeys(pages, PAGE) | {"app.py": f"{ANSWER}{code}"})

    assert (spec.corpus, "Not sure" not in said, "  ragate generate " in said) == ((corpus,), is_sure, True)
    assert "ragate generate" in ragate("validate", exits=2)


def test_generated_cases_bring_their_documents(init):
    Path("kb").mkdir()
    Path("kb/range.md").write_text(PAGE)
    ragate("generate", "kb")
    _, spec = init({"app.py": ANSWER, "docs/a.md": PAGE, "docs/b.md": PAGE})

    assert (spec.dataset.path, spec.corpus) == ("generated.yaml", ("kb",))


def test_documents_that_lie_beside_the_app_lead_to_generated_cases(init):
    said, _ = init(
        {"app.py": ANSWER, "range.md": PAGE, "power.md": "The hub draws four watts, and half of that at night."}
    )

    assert "Not sure that the app answers from these" in said
    assert "2 cases from 2 documents" in ragate("generate")


def test_a_choice_that_has_one_answer_is_written_into_the_spec(init):
    said, spec = init({"app.py": ANSWER, "truth.csv": "id,question\n7,How far?\n7,How long?\n"})
    assert (spec.dataset.columns, "2 cases" in said) == ({"id": None}, True)
