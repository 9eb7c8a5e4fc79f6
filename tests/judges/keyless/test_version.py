import json

import pytest

from gate.judges.keyless.judge import RULES_VERSION
from tests.judges.keyless.golden import GOLDEN, RAISE_THE_VERSION, changed, observe, rewrite


def test_the_judge_finds_what_it_found_when_its_rules_got_their_version():
    kept, observed = json.loads(GOLDEN.read_bytes()), observe()
    assert kept["version"] == RULES_VERSION, "RULES_VERSION has changed. Run `make golden`, and read the diff."
    names = changed(kept["observed"], observed)
    assert {name: observed[name] for name in names} == {name: kept["observed"][name] for name in names}, (
        RAISE_THE_VERSION
    )
    assert kept["observed"].keys() == observed.keys(), "examples.yml has changed. Run `make golden`."


def test_a_last_digit_is_no_change_but_a_confidence_a_verdict_or_a_claim_is():
    claim = {"holds": True, "confidence": 0.7}
    kept = {name: [claim] for name in ("digit", "confidence", "verdict", "claims")}
    observed = {
        "digit": [claim | {"confidence": 0.7001}],
        "confidence": [claim | {"confidence": 0.71}],
        "verdict": [claim | {"holds": False}],
        "claims": [claim, claim],
    }
    assert changed(kept, observed) == ["confidence", "verdict", "claims"]


def test_changed_findings_are_written_only_under_a_higher_version(tmp_path):
    path = tmp_path / "golden.json"
    path.write_text(json.dumps({"version": RULES_VERSION - 1, "observed": {"old": 1}}))
    rewrite(path, {"old": 2})
    rewrite(path, {"old": 2, "added": 3})
    with pytest.raises(SystemExit, match="raise RULES_VERSION"):
        rewrite(path, {"old": 4})
    assert json.loads(path.read_bytes()) == {"version": RULES_VERSION, "observed": {"old": 2, "added": 3}}
