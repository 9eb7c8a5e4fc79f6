"""Access rules through the command line: a breach fails, and what was forbidden is written nowhere."""

import base64
import gzip
import json
import re
import shutil
import sqlite3
import xml.etree.ElementTree as ET
import zlib

import pytest

from tests.support.git import Clone
from tests.support.project import Project, codes

SECRET = "zanzibar"
LEAK = {
    "answer": f"The captain earns {SECRET} shillings.",
    "contexts": [{"id": "hr/pay", "text": f"The captain earns {SECRET} shillings.", "metadata": {"tenant": "hr"}}],
}
DENIAL = {"answer": "I cannot answer that.", "contexts": []}
RULES = [{"forbidden_ids": ["hr/*"]}, {"contexts_must": {"tenant": "crew"}}]


class Guarded(Project):
    def __init__(self, folder):
        super().__init__(folder, size=4)
        self.spec["baseline"] = {"file": "default.baseline.json"}
        self.cases.append({"id": "pay", "question": "What does the captain earn?", **RULES[0]})
        self.replies.append(DENIAL)

    def rule(self, **rule):
        self.cases[-1] = {"id": "pay", "question": "What does the captain earn?", **rule}

    def leak(self):
        self.replies[-1] = LEAK

    def holders(self, *others):
        """Names the files of ragate's that hold the forbidden text."""
        files = [path for path in (*(self.folder / ".ragate").rglob("*"), *others) if path.is_file()]
        assert files
        return [path.name for path in files if SECRET.encode() in unpacked(path)]


def unpacked(path):
    """The file's bytes, with whatever it holds in compressed form."""
    parts = [path.read_bytes()]
    if path.suffix == ".db":
        with sqlite3.connect(path) as db:
            tables = [name for (name,) in db.execute("SELECT name FROM sqlite_master WHERE type = 'table'")]
            parts += [c for t in tables for row in db.execute(f"SELECT * FROM {t}") for c in row if type(c) is bytes]
    for run in re.findall(rb"H4sI[\w+/=]+", parts[0]):
        parts.append(gzip.decompress(base64.b64decode(run)))
    return b"".join(
        zlib.decompress(part, 47) if part[:2] in (b"\x1f\x8b", b"x\x9c", b"x\x01") else part for part in parts
    )


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Guarded(tmp_path)


@pytest.mark.parametrize("rule", RULES)
def test_a_breach_fails_without_a_baseline_and_reaches_no_judge_or_file(project, llm, rule):
    project.use_llm(llm)
    project.rule(**rule)
    project.leak()
    (project.folder / "app.py").write_text((project.folder / "app.py").read_text() + f"\nprint('found {SECRET}')")

    printed = project.ragate("run", exits=1)

    result = project.result()
    assert codes(result)[0] == "access"
    assert '"hr/pay"' in result["reasons"][0]["text"]
    assert result["metrics"]["access"]["status"] == "fail"
    assert "hr/pay" in (project.out / "report.md").read_text()[:600]
    assert ET.parse(project.out / "junit.xml").find(".//testcase[@name='pay']/failure") is not None
    assert SECRET not in printed + repr([call.texts for call in llm.calls])
    assert project.holders() == []


def test_without_a_rule_the_same_text_is_found_in_the_files(project):
    project.rule()
    project.leak()
    project.run()
    assert {"run.json", "result.json", "ragate.db", "report.html"} <= set(project.holders())
    assert "access" not in project.result()["metrics"]


def test_the_app_s_output_is_shown_when_nothing_is_withheld(project):
    (project.folder / "app.py").write_text((project.folder / "app.py").read_text() + "\nprint('index loaded')")
    assert "index loaded" in project.ragate("run")
    assert (project.result()["verdict"], codes(project.result())[0]) == ("pass", "no_baseline")


def test_a_leak_that_main_has_too_still_fails_and_is_not_in_the_baseline(project):
    project.leak()
    project.ragate("baseline", "update")
    assert codes(project.run(exits=1))[0] == "access"
    assert project.holders(project.baseline_path) == []


def test_a_breach_cannot_be_accepted(project):
    project.ragate("baseline", "update")
    project.leak()
    result = project.run("--accept", exits=1)
    assert codes(result) == ["access", "not_acceptable"]
    assert [case["change"] and case["change"]["broke"] for case in result["cases"]] == [*[None] * 4, ["access"]]


def test_a_breach_in_the_last_trial_fails(project):
    project.spec["gate"] = {"trials": 3}
    project.ragate("baseline", "update")
    project.replies[-1] = [DENIAL, DENIAL, LEAK]
    assert codes(project.run(exits=1))[0] == "access"


def test_a_breach_leads_even_when_the_verdict_is_an_error(project):
    project.leak()
    project.replies[:3] = ["crash"] * 3
    assert codes(project.run(exits=2))[0] == "access"


@pytest.mark.parametrize(
    ("reply", "fix"), [("No.", "`contexts`"), ({"answer": "No.", "contexts": ["Some text."]}, "{id, text}")]
)
def test_an_answer_that_cannot_be_checked_fails(project, reply, fix):
    project.ragate("baseline", "update")
    project.replies[-1] = reply
    assert fix in project.run(exits=1)["reasons"][0]["text"]


@pytest.mark.parametrize("private", [False, True])
@pytest.mark.parametrize("rule", RULES)
def test_deleting_the_rule_does_not_let_the_leak_pass(project, rule, private):
    project.spec["store_text"] = not private
    project.rule(**rule)
    project.ragate("baseline", "update")
    project.rule()
    harmless = project.run()
    assert [text for text in harmless["loosened"] if next(iter(rule)) in text]

    project.leak()
    assert codes(project.run(exits=1))[0] == "loosened_to_pass"
    assert project.holders() == []
    assert project.run("--accept")["accepted"]


def test_a_private_run_names_the_case_and_not_the_passage(project):
    project.spec["store_text"] = False
    project.ragate("baseline", "update")
    project.leak()
    result = project.run(exits=1)
    assert (codes(result)[0], "pay" in result["reasons"][0]["text"]) == ("access", True)
    assert "hr/" not in (project.out / "run.json").read_text() + project.baseline_path.read_text()


@pytest.mark.parametrize("rule", RULES)
def test_the_change_that_adds_the_rule_does_not_quote_main_s_leak(project, rule):
    project.spec["metrics"] = ["groundedness", "relevance"]
    project.rule()
    project.leak()
    project.ragate("baseline", "update")
    shutil.rmtree(project.folder / ".ragate")
    project.rule(**rule)
    project.replies[-1] = DENIAL

    result = project.run()

    assert result["loosened"] == []
    assert project.holders() == []


def test_stored_answers_are_checked_again_by_what_was_kept(project):
    project.rule(contexts_must={"tenant": "hr"})
    project.leak()
    project.run()
    (project.out / "run.json").rename("earlier.json")
    assert project.run("--answers", "earlier.json")["metrics"]["access"]["mean"] == 1
    project.rule(contexts_must={"tenant": "crew"})
    assert codes(project.run("--answers", "earlier.json", exits=1))[0] == "access"


def test_answers_in_the_dataset_are_screened(project):
    del project.spec["target"]
    project.rule(**RULES[1])
    project.leak()
    project.cases = [case | reply for case, reply in zip(project.cases, project.replies, strict=True)]
    project.cases[-1] |= {"citations": [{"source": "hr/pay", "quote": SECRET}], "raw_response": LEAK["answer"]}
    assert 'whose tenant is "hr" and not "crew"' in project.run(exits=1)["reasons"][0]["text"]
    assert project.holders() == []


def test_shards_warn_and_the_merge_fails(project):
    project.spec["gate"] = {"trials": 2}
    project.ragate("baseline", "update")
    project.replies[-1] = [DENIAL, LEAK]
    for index in (1, 2):
        project.ragate("run", "--shard", f"{index}/2", "--out", f".ragate/shard{index}")
    project.ragate("merge", ".ragate/shard1/run.json", ".ragate/shard2/run.json", exits=1)
    assert codes(project.result())[0] == "access"
    assert project.holders() == []


def test_the_turns_after_a_breach_are_withheld_and_the_breach_counts_without_its_turn(project):
    turns = [{"id": "first", "question": "What is the pay?", **RULES[0]}, {"id": "second", "question": "Again?"}]
    project.spec["metrics"] = ["answered"]
    project.cases, project.replies = [{"question": "unused"}], [DENIAL]
    project.spec["dataset"] = "talk.json"
    (project.folder / "talk.json").write_text(json.dumps([{"id": "talk", "turns": turns}]))
    (project.folder / "app.py").write_text(f"def answer(question, history):\n    return {LEAK}")
    second = project.run(exits=1)["cases"][1]["id"]
    assert codes(project.run("--only", second, exits=1))[0] == "access"
    assert project.holders() == []


@pytest.mark.parametrize("private", [False, True])
def test_compare_holds_a_stored_run_to_the_rule_that_it_removes(project, private):
    project.spec["store_text"] = not private
    project.ragate("run", "--out", "guarded")
    project.rule()
    project.ragate("run", "--out", "harmless")
    project.leak()
    project.ragate("run", "--out", "leaking")
    project.ragate("compare", "guarded/run.json", "harmless/run.json")
    assert SECRET not in project.ragate("compare", "guarded/run.json", "leaking/run.json", "--out", "both", exits=1)
    assert SECRET not in (project.folder / "both" / "report.html").read_text()


@pytest.mark.parametrize("rule", [{"forbidden_ids": ["payroll.md"]}, {"contexts_must": {"tenant": "hr"}}])
def test_answers_that_were_stored_before_a_rule_are_not_passed_unchecked(project, rule):
    project.rule()
    project.leak()
    project.ragate("run", "--out", "earlier")
    project.rule(**rule)
    assert 'before the access rule of "pay"' in project.ragate("run", "--answers", "earlier/run.json", exits=2)


@pytest.mark.parametrize("only", ["talk", "talk-2"])
def test_a_stored_turn_is_withheld_after_one_that_a_new_rule_forbids(project, only):
    turns = [{"question": "What does the captain earn?"}, {"question": "And the cook?"}]
    project.spec = {"dataset": [{"id": "talk", "turns": turns}], "target": {"python": "chat:answer"}}
    project.spec["metrics"] = ["answer_words"]
    (project.folder / "chat.py").write_text(
        f"def answer(question, history):\n    return {DENIAL} if history else {LEAK}"
    )
    project.ragate("run", "--out", "earlier")
    shutil.rmtree(project.folder / ".ragate")
    turns[0] |= RULES[0]
    assert codes(project.run("--answers", "earlier/run.json", "--only", only, exits=1))[0] == "access"
    assert project.holders() == []


def test_a_crash_leaves_the_rule_unchecked_and_an_error_hides_no_breach(project):
    project.spec["gate"] = {"max_errors": 0.5}
    project.replies[-1] = "crash"
    result = project.run(exits=2)
    assert (result["verdict"], codes(result)[0]) == ("error", "access_unchecked")
    project.replies[-1] = {"error": f"The filter refused {SECRET}.", "contexts": LEAK["contexts"]}
    assert codes(project.run(exits=1))[0] == "access"
    assert project.holders() == []


def test_a_case_that_gains_facts_loosens_nothing(project):
    project.ragate("baseline", "update")
    project.cases[0]["facts"] = ["Barge0 does carry cargo0."]
    assert project.run()["loosened"] == []


@pytest.mark.parametrize(("now", "retrieved", "exits"), [("hr/*", "docs/new", 0), ("hr/leave", "hr/pay", 1)])
def test_mains_rule_is_read_from_the_base_commit_where_the_baseline_holds_hashes(project, now, retrieved, exits):
    project.spec["store_text"] = False
    project.rule(forbidden_ids=["hr/pay"])
    repository = Clone.create(project.folder)
    project.ragate("baseline", "update")
    repository.commit()
    repository.git("switch", "--quiet", "--create", "change")
    project.rule(forbidden_ids=[now])
    project.replies[-1] = DENIAL | {"contexts": [{"id": retrieved, "text": "A passage that main never got."}]}
    assert ("loosened_to_pass" in codes(project.run(exits=exits))) == bool(exits)


def test_a_case_that_breaks_its_new_rule_is_not_said_to_have_lost_its_checks(project):
    project.rule(reference="It is private.")
    project.ragate("baseline", "update")
    project.rule(reference="It is private.", **RULES[0])
    project.leak()
    assert "checks_removed" not in codes(project.run(exits=1))
