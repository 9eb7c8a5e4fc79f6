import pytest

from gate.calibration.cutoffs import set_cutoffs
from gate.errors import RagateError
from gate.spec import load_spec

DATA = "dataset: cases.jsonl  # ours\n"
NEW = "cutoffs: {relevance: 0.3}"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (f"# Top\n{DATA}\n# End\n", f"# Top\n{DATA}\n# End\njudge: {{{NEW}}}\n"),
        (DATA.strip(), f"{DATA}judge: {{{NEW}}}\n"),
        (f"judge: local  # free\n\n{DATA}", f"judge: {{kind: local, {NEW}}}  # free\n\n{DATA}"),
        (f"judge: 'nli'\n{DATA}", f"judge: {{kind: nli, {NEW}}}\n{DATA}"),
        (f"judge:\n{DATA}", f"judge: {{{NEW}}}\n{DATA}"),
        (
            f"judge:\n    kind: local # free\n\n# Data\n{DATA}",
            f"judge:\n    {NEW}\n    kind: local # free\n\n# Data\n{DATA}",
        ),
        (
            f"judge:\n  cutoffs:\n    relevance: 0.75 # ours\n{DATA}",
            f"judge:\n  cutoffs:\n    relevance: 0.3 # ours\n{DATA}",
        ),
        (
            f"judge:\n  cutoffs:\n    correctness: 0.6\n  kind: local\n{DATA}",
            f"judge:\n  cutoffs:\n    relevance: 0.3\n    correctness: 0.6\n  kind: local\n{DATA}",
        ),
        (f"judge: {{kind: local}}\n{DATA}", f"judge: {{{NEW}, kind: local}}\n{DATA}"),
        (f"judge: {{}}\n{DATA}", f"judge: {{{NEW}}}\n{DATA}"),
        ("{dataset: a.csv, judge: local}", f"{{dataset: a.csv, judge: {{kind: local, {NEW}}}}}"),
        (f"---\n{DATA}...\n", f"---\n{DATA}judge: {{{NEW}}}\n...\n"),
        (
            "\ufeff# Fähre 🚢\r\njudge:\r\n  kind: local\r\ndataset: a.csv\r\n",
            f"\ufeff# Fähre 🚢\r\njudge:\r\n  {NEW}\r\n  kind: local\r\ndataset: a.csv\r\n",
        ),
    ],
)
def test_all_else_is_kept_to_the_byte(before, after, tmp_path):
    path = tmp_path / "ragate.yml"
    path.write_bytes(before.encode())
    set_cutoffs(load_spec(path), {"relevance": 0.3})
    assert path.read_bytes().decode() == after
    assert load_spec(path).judge.cutoffs.relevance == 0.3


def test_several_cutoffs_at_once(tmp_path):
    path = tmp_path / "ragate.yml"
    path.write_text(DATA)
    set_cutoffs(load_spec(path), {"relevance": 0.3, "correctness": 0.7})
    assert path.read_text() == DATA + "judge: {cutoffs: {correctness: 0.7, relevance: 0.3}}\n"


@pytest.mark.parametrize("content", [DATA.encode("utf-16"), f"name: &same local\njudge: *same\n{DATA}".encode()])
def test_a_spec_that_cannot_be_edited_safely_is_left_alone_and_the_cutoffs_are_given(content, tmp_path):
    path = tmp_path / "ragate.yml"
    path.write_bytes(content)
    with pytest.raises(RagateError, match=r"add `cutoffs: \{relevance: 0.3\}` under `judge:`"):
        set_cutoffs(load_spec(path), {"relevance": 0.3})
    assert path.read_bytes() == content
