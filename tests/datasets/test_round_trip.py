"""Any table of cases, saved in any format, reads back as it was."""

import csv
import io
import json

import openpyxl
import pyarrow
import pyarrow.parquet
import pytest
import yaml
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from gate.datasets import append_cases, parse_dataset
from gate.records.cases import Case, Checks

# Separators, quotes, markup and scripts that each format treats in its own way.
PIECES = [
    *",;|\t\n\"'\\#:-=[]{}*&!%@?<> ",
    "a",
    "Zoë",
    "門",
    "سؤال",
    "🙂",
    "\u2028",
    "007",
    "1.10",
    "No",
    "null",
    "Total",
]
texts = st.lists(st.sampled_from(PIECES), max_size=5).map(lambda pieces: f"{''.join(pieces)}x".strip())
# In a sheet, a cell that starts with [ is a list.
cells = texts.filter(lambda text: not text.startswith("[")) | st.sampled_from(["007", "1.10", "No", "2031-04-01"])
lists = st.lists(texts, max_size=3, unique=True)
turns = st.lists(st.fixed_dictionaries({"role": st.sampled_from(["user", "assistant"]), "content": texts}), max_size=2)
rows = st.fixed_dictionaries(
    {
        "question": cells,
        "reference": lists,
        "history": turns,
        "tags": lists,
        "relevant_ids": lists,
        "contains": lists,
        "group": st.none() | cells,
        "critical": st.booleans(),
        "answer": cells,
        "contexts": lists,
    }
)
tables = st.lists(rows, min_size=1, max_size=3).map(lambda rows: [{"id": f"c{n}", **row} for n, row in enumerate(rows)])


def grid(table):
    def cell(value):
        return value if isinstance(value, str | None) else json.dumps(value, ensure_ascii=False)

    return [list(table[0]), *([cell(row[name]) for name in table[0]] for row in table)]


def delimited(table, encoding="utf-8", **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(grid(table))
    return text.getvalue().encode(encoding)


def workbook(table):
    book, data = openpyxl.Workbook(), io.BytesIO()
    for line in grid(table):
        book.active.append(line)
    for cell in (cell for line in book.active for cell in line if cell.data_type == "f"):
        cell.data_type = "s"
    book.save(data)
    return data.getvalue()


def parquet(table):
    data = io.BytesIO()
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(table), data)
    return data.getvalue()


WRITERS = {
    "a.jsonl": lambda table: "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in table).encode(),
    "list.json": lambda table: json.dumps(table, indent=1).encode(),
    "keyed.json": lambda table: json.dumps({"name": "locks", "cases": table}).encode(),
    "by-id.json": lambda table: json.dumps({row["id"]: row for row in table}).encode(),
    "columns.json": lambda table: json.dumps({name: [row[name] for row in table] for name in table[0]}).encode(),
    "a.yaml": lambda table: yaml.safe_dump(table, allow_unicode=True).encode(),
    "a.csv": delimited,
    "semicolons.csv": lambda table: delimited(table, "utf-8-sig", delimiter=";"),
    "a.tsv": lambda table: delimited(table, "utf-16", delimiter="\t"),
    "a.xlsx": workbook,
    "a.parquet": parquet,
}


def expected(row):
    fields = {name: value for name, value in row.items() if name in Case.model_fields}
    return Case(**fields, checks=Checks(contains=row["contains"]) if row["contains"] else None)


seeded = settings(phases=[Phase.generate], derandomize=True, deadline=None, database=None, max_examples=25)


@pytest.mark.parametrize("name", WRITERS)
@seeded
@given(table=tables)
def test_a_saved_table_reads_back(name, table):
    dataset = parse_dataset(WRITERS[name](table), name, live=False)

    assert [case.replace(metadata={}) for case in dataset.cases] == [*map(expected, table)]
    said = [(answer.text, [context.text for context in answer.contexts]) for answer in dataset.answers.values()]
    assert said == [(row["answer"], row["contexts"]) for row in table]


@pytest.mark.parametrize("name", ["a.jsonl", "a.json", "a.yaml", "a.csv", "a.tsv"])
@seeded
@given(table=tables)
def test_cases_that_are_added_one_by_one_read_back(tmp_path_factory, name, table):
    path = tmp_path_factory.mktemp("added") / name
    for row in table:
        append_cases(path, [{key: row[key] for key in ("id", "question", "reference", "history", "tags")}])

    read = parse_dataset(path.read_bytes(), name, live=True).cases
    assert [(case.question, case.reference, case.history, case.tags) for case in read] == [
        (case.question, case.reference, case.history, case.tags) for case in map(expected, table)
    ]
