import csv
import io

import pytest

from gate.report.text import guarded, render_sheet, unguarded


@pytest.mark.parametrize("text", ["=1+1", "+47 555", "- an item", "@desk", " \n=1+1", "\tx", "＝1", "'=already"])
def test_what_a_spreadsheet_would_run_stays_text_and_reads_back(text):
    assert guarded(text) == f"'{text}"
    assert unguarded(guarded(text)) == text


@pytest.mark.parametrize("text", ["1+1=2", "'tis so", "", "Fähre"])
def test_other_text_is_left_alone(text):
    assert guarded(text) == unguarded(text) == text


def test_numbers_stay_numbers_and_headers_are_guarded_too():
    sheet = render_sheet(["=name", "change"], [['a;=b, "c"\nd', -0.25]])
    rows = csv.reader(io.StringIO(sheet), quoting=csv.QUOTE_NONNUMERIC)
    assert list(rows) == [["'=name", "change"], ['a;=b, "c"\nd', -0.25]]
