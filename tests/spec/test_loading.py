import contextlib
import re
from pathlib import Path

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from gate.datasets import load_dataset
from gate.errors import RagateError
from gate.records.rules import DEFAULT_WEIGHTS, GateOptions, Limit, MetricOptions
from gate.spec import default_spec, load_spec, parse_spec
from gate.spec.model import SpecFile, every_key

SPEC = """\
name: support-bot  # the café's
dataset: evals/cases.jsonl
target:
  python: app.rag:answer
judge: local
metrics: [faithfulness, mrr]
limits:
  faithfulness:
    max_drop: 0.10
store_text: false
"""


def parse(text):
    return parse_spec(text, Path("ragate.yml"))


def test_a_spec(tmp_path):
    (tmp_path / "ragate.yml").write_text(SPEC)
    spec = load_spec(tmp_path / "ragate.yml")
    assert (spec.name, spec.folder, spec.store_text) == ("support-bot", tmp_path.resolve(), False)
    assert (spec.dataset.path, spec.target.python, spec.judge.kind) == ("evals/cases.jsonl", "app.rag:answer", "local")
    assert list(spec.metrics) == ["faithfulness", "mrr"]
    assert spec.rules.limits == {"faithfulness": Limit(max_drop=0.1)}
    assert spec.where("limits", "faithfulness", "max_drop") == "ragate.yml line 9"
    assert spec.where("target", "timeout") == "ragate.yml line 3"
    assert spec.where("baseline") == spec.where() == "ragate.yml"


@pytest.mark.parametrize(
    "data",
    [
        *(SPEC.encode(name) for name in ("utf-8-sig", "utf-16", "cp1252")),
        SPEC.replace("\n", "\r\n").encode(),
        SPEC.replace("\n", "\n\n").encode(),
        SPEC.replace("  ", "\t").encode(),
        SPEC.replace("\n  ", "\n\xa0\xa0").replace(": ", ":\xa0").encode(),
        f"---\n{SPEC}...\n".encode(),
        f"```yaml\n{SPEC}```\n".encode(),
        re.sub(r"\w+:(?=\s)", lambda key: key[0].upper().replace("_", "-"), SPEC).encode(),
        SPEC.replace("local", "Local").replace("[faithfulness, mrr]", "Faithfulness, MRR").encode(),
        SPEC.replace("false", "No").replace("0.10", "'.1'").encode(),
        f"{SPEC}gate:\n  # trials: 3\nwatch:\nbaseline:\n".encode(),
    ],
)
def test_as_people_save_it(tmp_path, data):
    path = tmp_path / "ragate.yml"
    path.write_bytes(data)
    assert load_spec(path).model_dump() == parse_spec(SPEC, path).model_dump()


def test_text_stays_as_typed_and_json_is_typed():
    spec = parse("""
name: 2024
target:
  http: {url: 'http://localhost', headers: {X-Version: 1.10}, body: {q: '{{question}}', k: 5, zip: 007, on: true}}
judge: {model: 4.10, api_version: 2024-10-21}
limits: {mrr: {tags: {no: {min: 1}}}}
""")
    assert (spec.name, spec.judge.model, spec.judge.api_version) == ("2024", "4.10", "2024-10-21")
    assert spec.target.http.headers == {"X-Version": "1.10"}
    assert spec.target.http.body == {"q": "{{question}}", "k": 5, "zip": "007", "on": True}
    assert list(spec.limits["mrr"].tags) == ["no"]


@pytest.mark.parametrize("start", ["dataset:", "dataset:\n cases:"])
def test_inline_cases_keep_their_text(start):
    spec = parse(f"{start}\n  - {{id: 007, question: 1990, reference: [1.10, No, 2024-01-02]}}")
    (case,) = load_dataset(spec.dataset, spec.folder, live=True).cases
    assert (case.id, case.question, case.reference) == ("007", "1990", ("1.10", "No", "2024-01-02"))


def test_an_inline_case_has_the_specs_lines_and_no_unknown_keys():
    spec = parse_spec("dataset:\n  - question: Why?\n  - question: How?\n    refrence: So.", Path("evals/bot.yml"))
    with pytest.raises(RagateError, match=r'evals/bot\.yml line 3: unknown key "refrence".*did you mean "reference"'):
        load_dataset(spec.dataset, spec.folder, live=True)


def test_metrics_limits_and_weights():
    spec = parse("""
metrics:
  - mrr
  - recall_at_k: {k: 5}
  - tone: {rubric: Is polite.}
  - words: {python: 'checks:words', direction: lower}
limits: {overall: {min: 0.7}, tone: {min: 1}, words: {max: 0.4}, latency_p95: {max: 8}, token_f1: }
weights: {tone: 0.5, faithfulness: 0}
""")
    assert spec.metrics["recall_at_k"] == MetricOptions(k=5)
    assert spec.limits["token_f1"] == Limit()
    assert spec.weights == {**DEFAULT_WEIGHTS, "tone": 0.5, "faithfulness": 0}


def test_watch_may_be_one_line():
    assert parse("watch: app/**, prompts/**").watch == ("app/**", "prompts/**")


def test_the_default_spec(tmp_path):
    spec = default_spec(tmp_path)
    assert (spec.dataset, spec.metrics, spec.judge.kind, spec.gate) == (None, None, "local", GateOptions())


def test_a_missing_spec_says_how_to_get_one(tmp_path):
    with pytest.raises(RagateError, match="ragate init"):
        load_spec(tmp_path / "ragate.yml")
    (tmp_path / "ragate.yaml").touch()
    with pytest.raises(RagateError, match=r"did you mean ragate\.yaml"):
        load_spec(tmp_path / "ragate.yml")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("name: a\ndatset: x", 'line 2: unknown key "datset"; did you mean "dataset"?'),
        ("judge:\n  modle: x", 'line 2: unknown key "modle" under `judge`; did you mean "model"?'),
        ("dataset:\n  path: a\n  columns: {qestion: b}", 'line 3: unknown key "qestion" under `dataset.columns`'),
        ("limits: {mrr: {threshold: 1}}", 'did you mean "min"?'),
        ("timeout: 3", "it belongs under `target` or under `judge`"),
        (
            "target:\n  python: a:b\n  store_text: no",
            'line 3: unknown key "store_text" under `target`; it belongs at the top',
        ),
        ("metrics: {mrr: {min: 0.8}}", "it belongs under `limits.NAME`"),
        ("gate: {trials:3}", "put a space after the colon"),
        ("name: a\nName: b", 'line 2: "name" is given twice (first on line 1)'),
        ("metrics:\n- mrr\n- MRR", 'line 3: "mrr" is given twice (first on line 2)'),
        (
            "metrics:\n- mrr\n- faithfullness",
            'line 3: there is no metric "faithfullness"; did you mean "faithfulness"?',
        ),
        ("metrics: [contextual_relevancy]", 'did you mean "retrieval_relevance"?'),
        ("metrics: [overall]", "name it under `limits` only"),
        (
            "metrics: {tone: {rubric: x}}\nlimits: {tonne: {min: 1}}",
            'line 2: there is no metric "tonne"; did you mean "tone"?',
        ),
        ("metrics: {'<b>': {rubric: x}}", "name is not plain"),
        ("metrics: {mine: {python: checks}}", "must be module:function"),
        ("metrics: {faithfulness: {k: 3}}", "takes no `k`"),
        ("metrics: {mrr: 0.8}", "write limits: {mrr: {min: 0.8}}"),
        ("limits:\n  overall:\n    min: 85", 'line 3: `min` is 85, but "overall" runs from 0 to 1; write 0.85 for 85%'),
        ("limits: {mrr: {max_drop: 10}}", "write 0.1 for 10%"),
        ("limits: {mrr: {tags: {a: {min: -1}}}}", "runs from 0 to 1"),
        ("limits: {mrr: {min: 85%}}", "`limits.mrr.min` must be a number; write 0.85"),
        ("limits: {mrr: {min: 0,85}}", "decimal point"),
        ("limits: {mrr: {min: yes}}", "must be a number"),
        ("limits: {mrr: {min: nan}}", "must be a number"),
        ("limits: {mrr: 0.8}", "write {min: 0.8}"),
        ("limits: {mrr: {min: 0.9, max: 0.1}}", "`min` is over `max`"),
        ("limits: {latency_p95: {max_drop: 1}}", "give it a `max`"),
        ("weights: {latency_p50: 1}", "better when lower"),
        ("weights: {mrr: -1}", "`weights.mrr` must be 0 or more"),
        ("gate: {alpha: 5}", "`gate.alpha` must be under 1; write 0.05 for 5%"),
        ("gate: {trials: 1.5}", "must be a whole number"),
        ("store_text: maybe", "must be true or false"),
        ("target: app:answer", "target: {python: app.rag:answer}"),
        ("target:\n  python: a:b\n  timeout: 60s", "line 3: `target.timeout` must be a number; write 60"),
        ("target: {python: 'a:b', recorded: c}", "line 1: `target` has both python and recorded"),
        (
            "target:\n  http:\n    url: http://localhost\n    method: put",
            "line 4: `target.http.method` must be `GET` or `POST`",
        ),
        ("judge: {base_url: x}", "`judge` needs `model`"),
        ("judge:\n  model: x\n  kind: nli", "line 2: `judge.model` does not go with"),
        ("judge:\n  model: x\n  guidance:\n    grounding: [a]", "line 4: `judge.guidance.grounding` must be a text"),
        ("baseline:\n  branch: a b", 'line 2: `baseline.branch` is "a b", which git does not allow'),
        ("dataset: {sheet: a}", "exactly one of `path` and `cases`"),
        ("dataset: [a.csv, b.csv]", 'write `dataset: {path: ["a.csv", "b.csv"]}`'),
        ("dataset: {file: a.csv}", 'did you mean "path"?'),
        ("dataset: {path: a, columns: {Frage: question}}", "the role comes first: {question: Frage}"),
        ("dataset: {path: a, columns: {ground_truth: b}}", 'did you mean "reference"?'),
        ("dataset: a.csv\n  columns: {question: b}", "move the value after `dataset:`"),
        ("judge: {model: a, temperature: 0}", "under `judge.parameters`"),
        ("judge: {model: a, vendor: b}", "use one of model,"),
        ("metrics: [regex]", "give each case its own"),
        ("metrics: {eu: {contains: EU}}", "give each case its own"),
        ("metrics: ['evals:short']", 'short: {python: "evals:short"}'),
        ("metrics: {short: {function: 'evals:short'}}", 'did you mean "python"?'),
        ("metrics: {tone: Is polite.}", '{rubric: "..."}'),
        ("metrics: {mrr: {threshold: 0.8}}", 'write "min" under `limits.NAME`'),
        ("metrics:\n  cites:\n    rubric: Names rule #4 first.", "line 3: `metrics.cites.rubric` ends at the #"),
        ("watch:\n  - **/*.py", "starts with * in quotes"),
        ("# nothing", "is empty"),
        ("- a", "is not a mapping"),
        ("name: a\n---\nname: b", "line 3: a second YAML document"),
    ],
)
def test_errors_give_the_line_the_key_and_the_fix(text, message):
    with pytest.raises(RagateError, match=re.escape(message)):
        parse(text)


@pytest.mark.parametrize("name", ["../a", "a/b", "a b", "a-->", "a--b", ".a", "a.", "NUL", "x" * 65, "a\n", ""])
def test_a_name_is_safe_in_a_path_and_a_marker(name):
    with pytest.raises(RagateError, match="not safe as a file name"):
        parse(yaml.safe_dump({"name": name}))


@pytest.mark.parametrize(
    "entry", ["api_key: sk-12ab", "api_key_env: sk-12ab", "api_key:sk-12ab", "headers: sk-12ab", "timeout: sk-12ab"]
)
def test_a_pasted_key_is_never_echoed(entry):
    with pytest.raises(RagateError) as caught:
        parse(f"judge: {{model: x, {entry}}}")
    assert "12ab" not in str(caught.value)


JARGON = re.compile(
    r"pydantic|Input should|Value error|valid (?:dictionary|string|integer)|Options\b|instance|does not fit"
)
NEEDED = {"target": {"python": "a:b"}, "judge": {"model": "m"}, "dataset": {"path": "a"}, "http": {"url": "http://a"}}


@pytest.mark.parametrize("value", ["text", "", -1, 1e30, True, None, [], [[None]], {}, {"a": {"b": None}}], ids=repr)
def test_no_key_of_any_part_answers_a_wrong_value_with_jargon(value):
    for keys in every_key(SpecFile):
        document = value
        for parent, key in reversed(list(zip(("", *keys), keys, strict=False))):
            document = {**NEEDED.get(parent, {}), key.replace("NAME", "mrr"): document}
        try:
            parse(yaml.safe_dump(document))
        except RagateError as error:
            assert re.match(r"ragate\.yml line \d+: ", str(error)), keys
            assert not JARGON.search(str(error)), keys


words = st.sampled_from(sorted({keys[-1] for keys in every_key(SpecFile)} | {"mrr", "overall"}))
values = st.recursive(
    st.none() | st.floats() | words,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(words, inner, max_size=2),
    max_leaves=4,
)


@settings(derandomize=True, deadline=None, database=None)
@given(st.dictionaries(st.sampled_from(list(SpecFile.model_fields)), values, max_size=2))
def test_any_document_is_read_or_refused(document):
    with contextlib.suppress(RagateError):
        assert parse(yaml.safe_dump(document)).rules
