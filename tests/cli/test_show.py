import re
import shutil

from gate.records.cases import Context
from gate.report.cases import passage_changes
from tests.support.project import APP, good, misretrieved


def flat(output):
    return " ".join(output.split())


def changed(number):
    contexts = [{"id": "canteen", "text": "Lunch starts early."}]
    return {"answer": f"Barge{number} does carry sand.", "contexts": contexts}


def test_a_case_is_shown_beside_mains(project, llm):
    project.use_llm(llm)
    (project.folder / "app.py").write_text(APP.replace("(question):", "(question, history=()):"))
    project.cases[2]["history"] = [{"role": "user", "content": "Tell me of barges."}]
    project.ragate("baseline", "update")
    project.spoil([2], changed)
    partial = flat(project.ragate("run", "--only", "c2"))
    shown = flat(project.ragate("show", "c\u200b2"))
    for output in (partial, shown):
        for line in (
            "c2 broke",
            "user Tell me of barges. question Which cargo does barge2 carry?",
            "main Barge2 does carry cargo2. now Barge2 does carry sand.",
            "[-cargo2.-] {+sand.+}",
            "lost doc2 (was #1, relevant) Barge2 does carry cargo2.",
            "gained #1 canteen Lunch starts early.",
            "groundedness 1.00 → 0.00",
            'Not supported: "Barge2 does carry sand." (The contexts hold 0% of its words.)',
        ):
            assert line in output
    assert project.asked() == []
    assert "sand" not in project.ragate("show", "c2", "last")
    assert "c5" in project.ragate("show", "c5")


def test_a_run_from_elsewhere_meets_the_recorded_baseline(project):
    assert "run `ragate run` first" in project.ragate("show", "c1", exits=2)
    project.ragate("baseline", "update")
    project.spoil([1], misretrieved)
    project.ragate("run", "--out", "artifact")
    shutil.rmtree(project.folder / ".ragate")
    assert "main Barge1 does carry cargo1. now Lunch starts early." in flat(project.ragate("show", "c1", "artifact"))
    assert "ragate run --only c1" in flat(project.ragate("show", "c1"))
    assert 'did you mean "c11"' in project.ragate("show", "c111", exits=2)


def test_a_private_case_shows_its_scores_and_no_text(project):
    project.spec["store_text"] = False
    project.ragate("baseline", "update")
    project.spoil([1], misretrieved)
    for output in (project.ragate("run", "--only", "c1"), project.ragate("show", "c1")):
        assert "mrr 1.00 → 0.00" in flat(output)
        assert not any(word in output for word in ("Lunch", "cargo1", "canteen", "digest:"))


def test_a_text_is_never_read_as_markup_or_a_command(project):
    project.ragate("baseline", "update")
    project.replies[0] = good(0) | {"answer": "Barge0 does carry [red]x[/blue] \x1b[2J\n::error::boom ##[group]"}
    project.ragate("run", "--only", "c0")
    output = project.ragate("show", "c0")
    assert "[red]x[/blue]" in output
    assert not any(sign in output for sign in ("\x1b", "::error::", "##["))


def test_a_passage_is_known_by_its_text_and_then_by_its_id():
    old = [Context(id="a", text="One."), Context(id="b", text="Two."), Context(id="c", text="Three."), Context(text="")]
    new = [Context(id="z", text=" Two."), Context(id="c", text="Four."), Context(text="Five.")]
    fates = [(one.fate, one.old_rank, one.rank) for one in passage_changes(old, new, readable=True)]
    assert fates == [("lost", 1, None), ("lost", 4, None), ("kept", 2, 1), ("edited", 3, 2), ("gained", None, 3)]


def test_a_whole_run_says_one_event_once_and_names_the_next_commands(project):
    project.spec["metrics"] = ["mrr", "ndcg", "recall_at_k"]
    first = project.run()["run"]["id"]
    project.spoil(range(8), misretrieved)
    output = project.ragate("run", "--baseline", "last", exits=1)
    assert len([line for line in output.splitlines() if line.rstrip().endswith("fail")]) == 1
    assert flat(output).count("1.00 → 0.33") == 2
    assert flat(output).endswith(f"Next: ragate show c0 Next: ragate run --baseline {first} --only worse")


def test_missing_facts_and_faulty_citations_are_named(project):
    project.spec["metrics"] = ["fact_recall", "citation_validity"]
    project.cases[0]["facts"] = ["It sails on Mondays."]
    project.replies[0]["answer"] = "Barge0 does carry cargo0 [7]."
    output = flat(project.ragate("run", "--only", "c0"))
    assert 'Does not state the fact: "It sails on Mondays."' in output
    assert re.search("citation [^.]*7", output)


def test_an_answer_keeps_its_lines(project):
    project.replies[0] = good(0) | {"answer": "Barge0 does carry:\n- coal\n  - in sacks\n::error::sand"}
    project.ragate("baseline", "update")
    project.replies[0] = good(0) | {"answer": "Barge0 does carry:\n- salt\n  - in sacks\n::error::sand"}
    project.run()
    shown = project.ragate("show", "c0")
    for cargo in ("coal", "salt"):
        assert re.search(rf"does carry: *\n( +)- {cargo} *\n\1  - in sacks *\n", shown)
    assert "[-coal-] {+salt+}" in shown
    assert "::error" not in shown


def test_the_answer_that_breaks_a_rule_is_the_one_shown(project):
    project.spec["gate"] = {"trials": 2}
    project.cases[0] |= {"must_pass": True, "contains": "cargo0"}
    project.replies[0] = [good(0), changed(0)]
    project.run(exits=1)
    assert "answer Barge0 does carry sand." in flat(project.ragate("show", "c0"))
