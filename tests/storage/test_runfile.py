"""Run files as editors, shells and git leave them."""

import asyncio
import json

import pytest

from gate.errors import RagateError
from gate.pipeline import compare
from gate.records.outcomes import Baseline
from gate.storage.runfile import dump_run, parse_run
from tests.support.baselines import run_of

RUN = run_of("a" * 40)


def edited(edit):
    content = json.loads(dump_run(RUN))
    edit(content, content["cases"][0]["trials"][0]["scores"])
    return parse_run(json.dumps(content).encode(), "run.json")


@pytest.mark.parametrize(
    ("edit", "flaw"),
    [
        (lambda run, _: run["cases"].extend(run["cases"]), 'the case "q1" 2 times'),
        (lambda run, _: run["cases"].clear(), "no cases"),
        (lambda run, _: run["commit"].update(sha="../up"), "not a git hash"),
        (lambda run, _: run["metrics"]["exact_match"].update(name="mrr"), "another name"),
        (lambda run, _: run["cases"][0]["case"].update(checks={"regex": ["("]}), "regex"),
        (lambda run, _: run.update(shard={"index": 3, "count": 2, "dataset": ""}), "shard 3 of 2"),
        (lambda _, scores: scores.clear(), "no valid score for exact_match"),
        (lambda _, scores: scores["exact_match"].clear(), "no valid score"),
        (lambda _, scores: scores["exact_match"].update(error="and a value"), "no valid score"),
        (lambda _, scores: scores["exact_match"].update(value=1e308), "no valid score"),
    ],
)
def test_a_run_that_makes_no_sense_is_damaged(edit, flaw):
    with pytest.raises(RagateError, match=f"run.json: is damaged: .*{flaw}"):
        edited(edit)


def test_whatever_is_read_can_be_written_again():
    finding = {"kind": "custom", "value": 1}
    run = edited(lambda run, _: run.update(label="half \ud83d, whole \U0001f600", findings={'a"b': finding}))
    assert run.label == "half \ufffd, whole \U0001f600"
    assert parse_run(dump_run(run), "again") == run


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"])
def test_a_file_that_a_windows_shell_saved(encoding):
    assert parse_run(dump_run(RUN).decode().encode(encoding), "run.json") == RUN


def test_a_nul_in_an_answer_is_kept():
    run = run_of(None, answer="caf\u00e9\x00")
    assert parse_run(dump_run(run), "run.json") == run


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (dump_run(RUN)[:-9], "not valid JSON at line"),
        (dump_run(run_of(None, answer="caf\u00e9")).decode().encode("cp1252"), "not JSON text"),
        (b"[" * 100_000, "not JSON text"),
        (b"version https://git-lfs.github.com/spec/v1\n", "Git LFS pointer"),
    ],
    ids=["cut short", "code page", "nested", "pointer"],
)
def test_a_file_that_is_not_json_is_refused_with_the_cause(data, cause):
    with pytest.raises(RagateError, match=f"run.json: is damaged: .*{cause}"):
        parse_run(data, "run.json")


def test_a_metric_of_another_version_is_named():
    run = parse_run(dump_run(RUN).replace(b"exact_match", b"novelty"), "run.json")
    with pytest.raises(RagateError, match='"novelty", which this ragate does not know'):
        asyncio.run(compare(run, Baseline(run=RUN, source="old.json")))
