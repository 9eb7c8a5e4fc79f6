"""Three or more runs. Two are tested with `ragate run`."""

from tests.support.project import good, invented


def made(project, label, wrong):
    project.spec["metrics"] = ["exact_match"]
    project.spoil(range(12), good)
    project.spoil(wrong, invented)
    project.ragate("run", "--label", label, "--out", label)
    return label


def test_three_runs_give_one_table_and_a_page(project):
    runs = [made(project, "old", range(8)), made(project, "<b>new", []), made(project, "odd", range(9))]
    output = " ".join(project.ragate("compare", *runs, "--out", "side").split())
    for line in (
        "exact_match 0.33 1.00 (+0.67) 0.25 (-0.08) +0.35 to +0.98 -0.27 to +0.10",
        "context words 4 4 4",
        "median latency",
        "judge's cost free free free",
        "The runs differ on 9 cases",
        "c8 exact_match 1.00 1.00 0.00",
        '"<b>new" is best',
    ):
        assert line in output
    page = (project.folder / "side" / "compare.html").read_text()
    assert all(text in page for text in ("&lt;b&gt;new", "+0.35 to +0.98", "Purple elephants juggle8"))
    assert "<b>new" not in page
    assert "nothing to accept" in project.ragate("compare", *runs, "--accept", exits=2)


def test_all_are_scored_by_the_last_runs_references_on_the_cases_that_all_have(project):
    first, second = made(project, "first", []), made(project, "second", [0])
    project.cases[0]["reference"] = invented(0)["answer"]
    project.ragate("run", "--limit", "4", "--out", "third")
    output = " ".join(project.ragate("compare", first, second, "third").split())
    assert "c0 exact_match 0.00 1.00 1.00" in output
    assert "cannot tell" in output
    assert "over the 4 cases that all runs have" in output


def test_a_private_run_keeps_every_text_off_the_page(project):
    runs = [made(project, "a", [1]), made(project, "b", [])]
    project.spec["store_text"] = False
    project.ragate("compare", *runs, made(project, "c", [1]))
    page = (project.out / "compare.html").read_text()
    assert "The runs differ on 1 case" in page
    assert "elephants" not in page


def test_a_run_that_breaks_a_hard_rule_cannot_win(project):
    project.cases[11]["forbidden_ids"] = ["salaries"]
    runs = [made(project, "poor", range(11)), made(project, "fair", range(2))]
    project.spoil(range(12), good)
    project.replies[11]["contexts"].append({"id": "salaries", "text": "The skipper earns plenty."})
    project.ragate("run", "--out", "leaky", exits=1)
    output = " ".join(project.ragate("compare", *runs, "leaky").split())
    assert '"fair" is best' in output
    assert '"leaky" breaks a hard rule on 1 case' in output
    assert output.partition("The runs differ")[2].split("─ ")[-1].startswith("c11 hard rule kept kept broken")
