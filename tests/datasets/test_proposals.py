"""Each line that a message proposes is pasted into a spec, and must then give the right value."""

import json
import re

import pytest

from gate.datasets import load_dataset
from gate.errors import RagateError
from gate.spec import parse_spec

Q, OTHER, RIGHT, SAID = "When does the lock open?", "Who keeps the lock?", "At nine.", "At ten."


def lines(*rows):
    return "\n".join(map(json.dumps, rows))


def follow(folder, name, live):
    """Loads the file, and applies what an error or a note proposes until nothing more is proposed."""
    block = {"path": name}
    for tries in range(4):
        text = "dataset:\n" + "".join(f"  {key}: {value}\n" for key, value in block.items())
        try:
            dataset = load_dataset(parse_spec(text, "ragate.yml").dataset, folder, live=live)
            said = "\n".join(dataset.notes)
        except RagateError as error:
            dataset, said = None, str(error)
        proposal = re.search(r"(?:this line|these two lines): (.*)", said)
        if proposal is None:
            assert dataset and tries, said
            return dataset
        block |= (line.split(": ", 1) for line in re.split(r" and (?=columns: )", proposal[1]))
    raise AssertionError(f"it keeps proposing: {said}")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", f"Frage,Lösung\n{Q},{RIGHT}\n"),
        ("a.csv", f'"Q: as asked","A, checked"\n{Q},{RIGHT}\n'),
        ("a.csv", f"no,yes\n{Q},{RIGHT}\n"),
        ("a.csv", f"question,solution\n{Q},{RIGHT}\n"),
        ("a.csv", f"question,ground_truth,expected\n{Q},{RIGHT},Never.\n"),
        ("a.csv", f"question,answer,contexts\n{Q},{RIGHT},It opens at nine.\n"),
        ("a.csv", f"question,answer,rating\n{Q},{RIGHT},3\n"),
        ("a.csv", f"id,question,reference\n7,{Q},{RIGHT}\n7,{OTHER},Ada.\n"),
        ("a.csv", f"id,title,question,reference\n7,Locks,{Q},{RIGHT}\n7,Locks,{OTHER},Ada.\n"),
        ("a.csv", f'input,reference\n"{{""args"": [""{Q}""], ""kwargs"": {{}}}}",{RIGHT}\n'),
        ("a.csv", f'question,reference\n{Q},"{{""de"": ""{RIGHT}"", ""checked"": true}}"\n'),
        ("a.jsonl", lines(*({"question": {"en": each}, "reference": {"en": RIGHT}} for each in (Q, OTHER)))),
        ("a.jsonl", lines({"question": Q, "reference": [{"wording": RIGHT, "by": 1}]})),
        ("a.jsonl", lines(*({"task": {"user text": each, "ground_truth": RIGHT}, "n": 1} for each in (Q, OTHER)))),
        ("a.csv", f"question,answer,reference\n{Q},{RIGHT},Lock handbook.pdf p. 3\n"),
        ("a.jsonl", lines({"question": Q, "answer": RIGHT, "references": ["https://example.org/locks"]})),
        ("a.json", json.dumps({"questions": [{"q": each, "a": RIGHT} for each in (Q, OTHER)]})),
        ("a.json", json.dumps({"v": 1, "x": [{"query": Q, "gold": RIGHT}], "y z": [{"query": OTHER, "gold": RIGHT}]})),
        ("a.json", json.dumps({"v": 1, "sets": [{"of": [{"q": each, "a": RIGHT} for each in (Q, OTHER)]}]})),
    ],
)
def test_the_question_and_its_reference_are_read(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    cases = follow(tmp_path, name, live=True).cases

    assert (cases[0].question, cases[0].reference) == (Q, (RIGHT,))
    assert [case.question for case in cases[1:]] == [OTHER] * (OTHER in text)


@pytest.mark.parametrize(
    ("cells", "field", "value"),
    [
        ({"retrieved_contexts": ["It is."], "Bot wrote": SAID}, "text", SAID),
        ({"answer": RIGHT, "response": SAID, "reference": RIGHT}, "text", SAID),
        ({"answer": [{"draft": SAID}], "reference": RIGHT}, "text", SAID),
        ({"answer": SAID, "reference": RIGHT, "passages": ["It is."]}, "contexts", [{"text": "It is."}]),
        ({"relevant_docs": ["a"], "retrieved_docs": ["a"]}, "contexts", [{"id": "a", "text": ""}]),
    ],
)
def test_what_the_app_said_is_read(tmp_path, cells, field, value):
    (tmp_path / "a.jsonl").write_text(lines({"question": Q, **cells}))
    (answer,) = follow(tmp_path, "a.jsonl", live=False).answers.values()

    assert answer.model_dump(mode="json", exclude_defaults=True)[field] == value


def test_a_verdict_on_the_answer_is_not_its_reference(tmp_path):
    (tmp_path / "a.jsonl").write_text(lines({"question": Q, "answer": SAID, "correct_answer": False}))

    assert follow(tmp_path, "a.jsonl", live=False).cases[0].reference == ()


def test_a_sheet_is_chosen(tmp_path, workbook):
    (tmp_path / "a.xlsx").write_bytes(
        workbook(**{'Set #1, "locks"': [["question"], [Q]], "B": [["question"], [OTHER]]})
    )

    assert [case.question for case in follow(tmp_path, "a.xlsx", live=True).cases] == [Q]


def test_a_file_of_qrels_is_chosen(tmp_path):
    (tmp_path / "queries.jsonl").write_text(lines({"_id": "1", "text": Q}))
    (tmp_path / "qrels").mkdir()
    for split in ("dev", "train"):
        (tmp_path / "qrels" / f"{split}.tsv").write_text(f"1\t{split}-doc\t1\n")

    assert follow(tmp_path, "queries.jsonl", live=True).cases[0].relevant_ids == ("dev-doc",)


def test_the_reference_is_not_proposed_as_the_question(load):
    with pytest.raises(RagateError, match=r'add a column named "question"$'):
        load("a.csv", f"id,reference\n1,{RIGHT}\n")


@pytest.mark.parametrize("cells", [("docs/locks.md", "docs/weirs.md"), ("answer", "refuse")])
def test_expected_sources_or_outcomes_are_not_references(tmp_path, cells):
    (tmp_path / "a.csv").write_text(f"question,expected\n{Q},{cells[0]}\n{OTHER},{cells[1]}")

    assert [case.reference for case in follow(tmp_path, "a.csv", live=True).cases] == [(), ()]
