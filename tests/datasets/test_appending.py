import json

import pytest

from gate.datasets import DatasetOptions, append_cases, file_to_extend, parse_dataset
from gate.errors import RagateError

NEW = {"question": 'Is "order #12" late: yes, or no?', "reference": "007\nNo."}
FILES = {
    "a.jsonl": '{"query": "Why?",   "expected": "So."}',
    "crlf.jsonl": '\ufeff{"question": "Why?", "answer": "So."}\r\n',
    "langsmith.jsonl": '{"inputs": {"frage": "Why?"}, "outputs": {"antwort": "So."}}\n',
    "a.json": '[\n  {"question": "Why?", "reference": ["So."]}\n]\n',
    "keyed.json": '{"version": 1, "cases": [{"question": "Why?", "reference": "So."}]}',
    "a.yml": "# Ours.\n- question: Why?  # often asked\n  reference: |\n    So.\n\n# The end.\n",
    "keyed.yml": "cases:\n  - question: Why?\n    reference: [So.]\nowner: support",
    "flow.yml": "[{question: 'Why?', reference: So.}]\n",
    "a.csv": "\ufeffOur cases\r\nNr;Question;Expected Answer\r\n1;Why?;So.",
    "more.json": '{"cases": [{"question": "Why?", "reference": "So."} // ]\n], "tags": ["x"]}',
    "alias.yml": "so: &so So.\ncases:\n- question: Why?\n  reference: *so\n",
    "langsmith.csv": "input_question,output_answer\nWhy?,So.\n",
    "a.tsv": "question\tanswer\nWhy?\tSo.\n",
}


def read(path):
    return [(case.question, case.reference) for case in parse_dataset(path.read_bytes(), path.name, live=True).cases]


@pytest.mark.parametrize("name", FILES)
def test_a_file_gains_the_case_and_keeps_its_bytes(tmp_path, name):
    path = tmp_path / name
    path.write_bytes(FILES[name].encode())
    append_cases(path, [NEW])
    assert read(path) == [("Why?", ("So.",)), (NEW["question"], (NEW["reference"],))]
    remaining = iter(path.read_bytes())
    assert all(byte in remaining for byte in FILES[name].encode())
    assert (b"\r\n" in FILES[name].encode()) == (path.read_bytes().count(b"\n") == path.read_bytes().count(b"\r\n"))


@pytest.mark.parametrize("name", ["a.jsonl", "a.json", "a.yml", "a.csv", "a.tsv"])
@pytest.mark.parametrize("exists", [True, False])
def test_a_new_or_empty_file(tmp_path, name, exists):
    path = tmp_path / name
    if exists:
        path.touch()
    append_cases(path, [NEW], "Generated.\n\nReview these.")
    append_cases(path, [{"question": "=1+1?", "reference": ["2", "two"]}], "Not again.")
    assert read(path) == [(NEW["question"], (NEW["reference"],)), ("=1+1?", ("2", "two"))]
    assert path.read_text().startswith("# Generated.\n#\n# Review these.\n- q") == (name == "a.yml")
    assert "\n=" not in path.read_text()


@pytest.mark.parametrize(
    ("name", "data", "reason"),
    [
        ("a.csv", b"question\nWhy?\n", 'no column "reference"'),
        ("a.json", b'{"question": ["Why?"], "reference": ["So."]}', "would not read back"),
        ("a.xlsx", b"PK", "only JSONL"),
    ],
)
def test_a_file_that_cannot_take_the_case_is_left_alone(tmp_path, name, data, reason):
    (tmp_path / name).write_bytes(data)
    with pytest.raises(RagateError, match=f"{reason}.*--out added.jsonl"):
        append_cases(tmp_path / name, [NEW])
    assert (tmp_path / name).read_bytes() == data


def test_the_default_file_is_the_first_that_can_be_written(tmp_path):
    assert file_to_extend(DatasetOptions(path=["a.xlsx", "none/*.csv", "b.yml"]), tmp_path) == tmp_path / "b.yml"
    assert file_to_extend(DatasetOptions(cases=["Why?"]), tmp_path) is None


def test_a_text_of_several_lines_is_a_block_in_yaml_and_can_be_followed(tmp_path):
    path, quote = tmp_path / "cases.yaml", "The lock opens\n  at nine: ring # twice."
    for question in ("When?", "And then?"):
        append_cases(path, [{"question": question, "evidence": [{"text": quote}]}])

    assert path.read_text().count("text: |-\n      The lock opens\n") == 2
    assert [case.evidence[0].text for case in parse_dataset(path.read_bytes(), path.name, live=True).cases] == [
        quote
    ] * 2


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_a_sheet_keeps_the_encoding_in_which_excel_saved_it(tmp_path, encoding):
    path, text = tmp_path / "a.csv", "question,reference\r\nWie spät?,Früh.\r\n"
    path.write_bytes(text.encode(encoding))
    append_cases(path, [{"question": "Café?"}])
    assert path.read_bytes() == f"{text}Café?,\r\n".encode(encoding)
    if encoding == "cp1252":
        with pytest.raises(RagateError, match="save it as UTF-8"):
            append_cases(path, [{"question": "Łódź?"}])


@pytest.mark.parametrize("text", ["", "User Input,Ground Truth\n"])
def test_a_sheet_without_cases_takes_fields_that_its_first_case_lacks(tmp_path, text):
    (path := tmp_path / "a.csv").write_text(text)
    append_cases(path, [{"question": "Why?"}])
    append_cases(path, [NEW])
    assert read(path) == [("Why?", ()), (NEW["question"], (NEW["reference"],))]


@pytest.mark.parametrize(
    "row",
    [
        lambda asked, said: {"inputs": {"question": asked}, "expectations": {"expected_response": said}},
        lambda asked, said: {"input": {"question": asked}, "expectedOutput": said},
        lambda asked, said: {"messages": [{"role": "user", "content": asked}, {"role": "assistant", "content": said}]},
    ],
)
@pytest.mark.parametrize(
    "dump",
    [lambda rows: json.dumps(rows, indent=4) + "\n", lambda rows: "".join(json.dumps(row) + "\n" for row in rows)],
)
def test_another_tools_file_stays_as_that_tool_writes_it(tmp_path, row, dump):
    rows = [row("Why?", "So."), row("How?", "Thus.")]
    (path := tmp_path / "a.json").write_text(dump(rows))
    append_cases(path, [NEW])
    assert path.read_text() == dump([*rows, row(*NEW.values())])
