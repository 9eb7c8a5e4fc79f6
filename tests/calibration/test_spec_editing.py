import pytest

from gate.calibration.cutoffs import set_cutoffs
from gate.errors import RagateError
from gate.spec import load_spec

DATA = "dataset: cases.jsonl  # ours\n"
BLOCK = "  cutoffs:\n    relevance: 0.3\n"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (f"# Top\n{DATA}\n# End\n", f"# Top\n{DATA}\n# End\njudge:\n{BLOCK}"),
        (DATA.strip(), f"{DATA}judge:\n{BLOCK}"),
        (f"judge: local  # free\n\n{DATA}", f"judge:  # free\n  kind: local\n{BLOCK}\n{DATA}"),
        (f"judge: 'nli'\n{DATA}", f"judge:\n  kind: nli\n{BLOCK}{DATA}"),
        (f"judge:\n{DATA}", f"judge:\n{BLOCK}{DATA}"),
        (
            f"judge:\n    kind: local # free\n\n# Data\n{DATA}",
            f"judge:\n    kind: local # free\n    cutoffs:\n        relevance: 0.3\n\n# Data\n{DATA}",
        ),
        (
            f"judge:\n  cutoffs:\n    relevance: 0.75 # ours\n{DATA}",
            f"judge:\n  cutoffs:\n    relevance: 0.3 # ours\n{DATA}",
        ),
        (
            f"judge:\n  cutoffs:\n    correctness: 0.6\n  kind: local\n{DATA}",
            f"judge:\n  cutoffs:\n    correctness: 0.6\n    relevance: 0.3\n  kind: local\n{DATA}",
        ),
        (f"judge: {{kind: local}}\n{DATA}", f"judge: {{kind: local, cutoffs: {{relevance: 0.3}}}}\n{DATA}"),
        (f"judge: {{}}\n{DATA}", f"judge: {{cutoffs: {{relevance: 0.3}}}}\n{DATA}"),
        ("{dataset: a.csv, judge: local}", "{dataset: a.csv, judge: {kind: local, cutoffs: {relevance: 0.3}}}"),
        (f"---\n{DATA}...\n", f"---\n{DATA}judge:\n{BLOCK}...\n"),
        (
            "\ufeff# Fähre 🚢\r\njudge: local\r\ndataset: a.csv\r\n",
            "\ufeff# Fähre 🚢\r\njudge:\r\n  kind: local\r\n  cutoffs:\r\n    relevance: 0.3\r\ndataset: a.csv\r\n",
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
    assert path.read_text() == f"{DATA}judge:\n{BLOCK}    correctness: 0.7\n"


@pytest.mark.parametrize("content", [DATA.encode("utf-16"), f"name: &same local\njudge: *same\n{DATA}".encode()])
def test_a_spec_that_cannot_be_edited_safely_is_left_alone_and_the_cutoffs_are_given(content, tmp_path):
    path = tmp_path / "ragate.yml"
    path.write_bytes(content)
    with pytest.raises(RagateError, match=r"add `cutoffs: \{relevance: 0.3\}` under `judge:`"):
        set_cutoffs(load_spec(path), {"relevance": 0.3})
    assert path.read_bytes() == content
