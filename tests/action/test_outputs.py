import pytest

from gate.action.step import add_summary, annotation, set_outputs
from gate.errors import RagateError


def test_an_annotation_stays_on_one_line():
    command = annotation("error", "50% worse\r\n::add-path::x", title="a: b, c", file="evals/x,y.yml", line=7)
    assert command == "::error title=a%3A b%2C c,file=evals/x%2Cy.yml,line=7::50%25 worse%0D%0A::add-path::x"


def test_a_value_with_a_line_break_cannot_set_another_output(tmp_path):
    path = tmp_path / "output"
    path.write_text("earlier=1\n")
    set_outputs({"GITHUB_OUTPUT": str(path)}, {"verdict": "fail", "report": "x\nverdict=pass"})
    earlier, verdict, opening, *value, closing = path.read_text().splitlines()
    assert (earlier, verdict, value) == ("earlier=1", "verdict=fail", ["x", "verdict=pass"])
    assert opening == f"report<<{closing}"


def test_a_summary_is_kept_under_the_size_at_which_it_is_dropped(tmp_path):
    path = tmp_path / "summary"
    add_summary({"GITHUB_STEP_SUMMARY": str(path)}, "€" * 400_000)
    assert 900_000 < path.stat().st_size < 2**20
    assert set(path.read_text(encoding="utf-8")) == {"€", "\n"}


def test_a_file_that_cannot_be_written_is_named(tmp_path):
    with pytest.raises(RagateError, match="GITHUB_OUTPUT: cannot be written"):
        set_outputs({"GITHUB_OUTPUT": str(tmp_path)}, {"verdict": "pass"})
