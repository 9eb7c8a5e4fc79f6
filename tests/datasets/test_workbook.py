import io
import zipfile
from datetime import date, datetime, time

import pytest

from gate.datasets.sheets import shown
from gate.errors import RagateError

ROWS = [["Question", "Expected Answer"], ["Why?", "So."]]


def rewritten(data, old, new):
    result = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as source, zipfile.ZipFile(result, "w") as target:
        parts = {name: source.read(name) for name in source.namelist()}
        assert any(old in part for part in parts.values())
        for name, part in parts.items():
            target.writestr(name, part.replace(old, new))
    return result.getvalue()


def test_a_sheet_reads_like_its_csv(load, workbook):
    rows = [
        ["Test set"],
        [],
        [None, "Question", "Reference", "Critical"],
        [None, "When?", date(2024, 1, 2), True],
        [],
        [None, "Year?", 1990],
    ]
    csv = "question,reference,critical\nWhen?,2024-01-02,true\nYear?,1990,"
    assert load("a.xlsx", workbook(Notes=[["Read me"]], Cases=rows)).cases == load("a.csv", csv).cases


@pytest.mark.parametrize(
    ("value", "number_format", "text"),
    [
        (7, "000", "007"),
        (1.1, "0.00", "1.10"),
        (0.1 + 0.2, "General", "0.3"),
        (1990.0, "General", "1990"),
        (1e20, "General", "100000000000000000000"),
        (0.15, "0%", "15%"),
        (15, '0"%"', "15%"),
        (-1234.5, '"$"#,##0.00;[Red]("$"#,##0.00)', "-$1,234.50"),
        (1200, "#,##0\\ [$€-407]", "1,200 €"),
        (2.5, "0.0#", "2.5"),
        (12345, "0.00E+00", "12345"),
        (datetime(2024, 1, 2, 9, 30), "", "2024-01-02 09:30"),
        (time(12, 30), "", "12:30"),
        ("a_x000D_\nb_x2019_", "", "a\nb_x2019_"),
    ],
)
def test_a_cell_reads_as_it_shows(value, number_format, text):
    assert shown(value, number_format) == text


def test_a_number_format_reaches_the_case(load, workbook):
    def pad(book):
        book["Cases"]["B2"].number_format = "000"

    assert load("a.xlsx", workbook(pad, Cases=[ROWS[0], ["Who?", 7]])).cases[0].reference == ("007",)


def test_several_sheets_of_questions_are_asked_about(load, workbook):
    data = workbook(Old=ROWS, New=[ROWS[0], ["How?", "So."]])
    with pytest.raises(RagateError, match=r'several sheets .*\("Old", "New"\).*sheet: Old$'):
        load("a.xlsx", data)
    assert load("a.xlsx", data, sheet="new").cases[0].question == "How?"
    with pytest.raises(RagateError, match='no sheet "Next", but "Old", "New"'):
        load("a.xlsx", data, sheet="Next")


def test_a_hidden_sheet_is_passed_over(load, workbook):
    def hide(book):
        book["Old"].sheet_state = "hidden"

    assert load("a.xlsx", workbook(hide, New=[ROWS[0], ["How?"]], Old=ROWS)).cases[0].question == "How?"


def test_a_merged_cell_belongs_to_each_of_its_rows(load, workbook):
    rows = [["question", "tags"], ["A?", "billing"], ["B?"], ["C?"]]
    data = workbook(lambda book: book["Cases"].merge_cells("B2:B3"), Cases=rows)
    assert [case.tags for case in load("a.xlsx", data).cases] == [("billing",), ("billing",), ()]


def test_a_formula_gives_its_saved_value_or_an_error(load, workbook):
    data = workbook(Cases=[ROWS[0], ["Sum?", "=1+1"]])
    with pytest.raises(RagateError, match='row 2: "Expected Answer" is a formula that was never calculated'):
        load("a.xlsx", data)
    assert load("a.xlsx", rewritten(data, b"</f><v />", b"</f><v>2</v>")).cases[0].reference == ("2",)


def test_a_spreadsheet_error_matters_only_in_a_column_that_is_read(load, workbook):
    assert load("a.xlsx", workbook(Cases=[["question", "score"], ["Why?", "#DIV/0!"]])).cases[0].question == "Why?"
    with pytest.raises(RagateError, match="spreadsheet error #N/A"):
        load("a.xlsx", workbook(Cases=[ROWS[0], ["Why?", "#N/A"]]))


def test_a_wrong_stated_size_loses_no_row(load, workbook):
    assert len(load("a.xlsx", rewritten(workbook(Cases=ROWS), b'ref="A1:B2"', b'ref="A1:A1"')).cases) == 1


def test_damage_is_refused(load, workbook):
    data = workbook(Cases=ROWS)
    for damaged in (
        data[:-200],
        rewritten(data, b"</sheetData>", b"<"),
        rewritten(data, b"<worksheet", b'<!DOCTYPE a [<!ENTITY b "c">]><worksheet'),
    ):
        with pytest.raises(RagateError, match="not a whole xlsx workbook"):
            load("a.xlsx", damaged)


@pytest.mark.parametrize(
    ("limit", "value", "message"),
    [
        ("sheets.MAX_UNPACKED_BYTES", 1000, "unpacks to more than"),
        ("rows.MAX_VALUES", 3, "limit of 3 cells"),
    ],
)
def test_expansion_is_limited(load, workbook, monkeypatch, limit, value, message):
    monkeypatch.setattr(f"gate.datasets.{limit}", value)
    with pytest.raises(RagateError, match=message):
        load("a.xlsx", workbook(Cases=ROWS))


def test_one_text_shared_by_many_cells_counts_each_time(load, workbook):
    with pytest.raises(RagateError, match="limit of 150 MB"):
        load("a.xlsx", rewritten(workbook(Cases=[ROWS[0], ["LONG"] * 160]), b"LONG", b"x" * 1_000_000))
