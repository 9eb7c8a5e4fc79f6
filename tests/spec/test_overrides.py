import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from gate.errors import RagateError
from gate.metrics import define
from gate.metrics.overriding import answer_digest
from gate.records.cases import Answer, Case, Context
from gate.records.privacy import hide
from gate.records.rules import MetricOptions
from gate.records.runs import Override
from gate.spec import default_spec, overrides
from gate.spec.overrides import OverrideEntry, load_overrides, overrides_file, save_overrides

DIGEST = "12345678-0000000000000001"
ENTRY = f"- id: 007\n  metric: faithfulness\n  value: 0.5\n  why: Half of it is there.\n  digest: {DIGEST}\n"
READ = Override(id="007", metric="faithfulness", value=0.5, why="Half of it is there.", digest=DIGEST)
OTHER = Override(id="no", metric="correctness", value=1, why="- it says: “yes” #1\n\n  ```", digest=DIGEST)


@pytest.fixture
def spec(tmp_path):
    return default_spec(tmp_path)


@pytest.mark.parametrize(
    "content",
    [
        ENTRY.replace("\n", "\r\n").encode("utf-16"),
        ENTRY.replace("0.5", "0,5").replace("metric: f", "Metric: F").encode(),
        f"{ENTRY}---\n{ENTRY}-\n".encode(),
        "".join(f"  {line}\n" for line in ENTRY.splitlines()).encode(),
        f"[{READ.model_dump_json()}]".encode(),
    ],
)
def test_a_file_as_people_save_it_is_read_and_extended(spec, content):
    overrides_file(spec).write_bytes(content)
    assert load_overrides(spec) == (READ,)
    save_overrides(spec, [OverrideEntry(OTHER)])
    assert load_overrides(spec) == (READ, OTHER)


def test_a_new_word_on_an_answer_replaces_the_old_and_keeps_the_comments(spec):
    overrides_file(spec).write_text(f"# Ask the docs team.\n{ENTRY}# Checked in May.\n")
    save_overrides(spec, [OverrideEntry(OTHER)])
    save_overrides(spec, [OverrideEntry(READ.replace(value=1.0))])
    assert load_overrides(spec) == (OTHER, READ.replace(value=1.0))
    assert overrides_file(spec).read_text().startswith("# Ask the docs team.\n# Checked in May.\n")


@pytest.mark.parametrize(
    ("content", "line", "message"),
    [
        (ENTRY.replace("0.5", "5"), 3, "write a number from 0 to 1"),
        (ENTRY.replace("faithfulness", "mrr"), 2, "no judge scores mrr"),
        (ENTRY.replace("value", "valeu"), 3, 'did you mean "value"'),
        (ENTRY.replace("Half of it is there.", ""), 1, "has no `why`"),
        (ENTRY.replace("0001", "1"), 5, "not one that ragate wrote"),
        (ENTRY + ENTRY.replace("0.5", "1"), 6, "another faithfulness than default.overrides.yml line 1"),
        ("c3: wrong\n", 1, '"c3" is no key'),
    ],
)
def test_a_fault_is_named_with_its_line_and_the_file_is_left_alone(spec, content, line, message):
    overrides_file(spec).write_text(content)
    for use in (load_overrides, lambda spec: save_overrides(spec, [OverrideEntry(OTHER)])):
        with pytest.raises(RagateError, match=message) as caught:
            use(spec)
        assert caught.value.line == line
    assert overrides_file(spec).read_text() == content


def test_the_digests_that_users_commit_never_change():
    case = Case(id="a", question="When?", reference=("At nine.",))
    answer = Answer(text="At 9.", contexts=(Context(id="d", text="It opens at nine."),), latency=0.3)
    metrics = [define(name, MetricOptions()) for name in ("correctness", "faithfulness", "context_recall")]
    for sides in ((case, answer), (hide(case), hide(answer))):
        assert [answer_digest(metric, *sides) for metric in metrics] == [
            "e9f3cb5e-c225447917b960e7",
            "e9f3cb5e-565d490c770a3b08",
            "e9f3cb5e-5cfe6d6f469d4183",
        ]


def test_writers_at_once_lose_no_override(spec, monkeypatch):
    write = overrides.write_atomically
    # Every writer would have read the file by the time that the first one saves it.
    monkeypatch.setattr(overrides, "write_atomically", lambda *arguments: (time.sleep(0.05), write(*arguments)))
    entries = [OverrideEntry(READ.replace(id=name, digest=name + READ.digest[1:])) for name in "abc"]
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda entry: save_overrides(spec, [entry]), entries))
    assert sorted(one.id for one in load_overrides(spec)) == ["a", "b", "c"]
