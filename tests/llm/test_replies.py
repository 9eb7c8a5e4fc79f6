import json

import pytest
from pydantic import BaseModel

from gate.judges.llm.prompts import write_prompt
from gate.llm.prompts import NotJsonError, SchemaMismatchError, read_reply
from gate.metrics.requests import GroundingRequest


class Verdict(BaseModel):
    reason: str
    meets_rubric: bool


MEANT = {"reason": "It holds <think> and </think> and ``` and {.", "meets_rubric": True}
FINAL, DRAFT = json.dumps(MEANT), '{"reason": "draft", "meets_rubric": false}'


@pytest.mark.parametrize(
    "text",
    [
        FINAL,
        f"\ufeff\n {FINAL}\n",
        f"<think>{DRAFT}</think>{FINAL}",
        f'<think>Perhaps {{"reason": "unfinished</think>\n{FINAL}',
        f"Weighing {DRAFT} first.</think>\n\n{FINAL}",
        f"```json\n{FINAL}\n```",
        f"<think>Hmm {{braces}}.</think>\nHere it is:\n```\n{FINAL}\n```\nHope that {{helps}}.",
        f"{FINAL}<think>{DRAFT}</think>",
        json.dumps(MEANT | {"confidence": 0.9}),
        json.dumps(MEANT | {"meets_rubric": "true"}),
    ],
)
def test_the_final_object_is_found_and_its_strings_are_untouched(text):
    assert read_reply(text, Verdict) == Verdict(**MEANT)


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (r"""{"reason": "It says \'noon\'.", "meets_rubric": false}""", "It says 'noon'."),
        ("{'reason': 'It isn't there.', 'meets_rubric': False}", "It isn't there."),
        ('{"reason": "It says "noon" twice.", "meets_rubric": false}', 'It says "noon" twice.'),
        ('Sure:\n```json\n{reason: "Late.", // a remark\n meets_rubric: false,}\n```', "Late."),
        ('<reasoning>Well.</reasoning>{"reason": "Late." "meets_rubric": false', "Late."),
        ("{“reason”: “Late.”, “meets_rubric”: false}", "Late."),
        ('{"reason": "Fine.", "meets_rubric": true}\nOr rather:\n{"reason": "Late.", "meets_rubric": false}', "Late."),
    ],
)
def test_a_damaged_reply_is_read(text, reason):
    assert read_reply(text, Verdict) == Verdict(reason=reason, meets_rubric=False)


def test_a_list_that_breaks_off_is_not_closed():
    class Numbers(BaseModel):
        stated: list[int]

    with pytest.raises(NotJsonError):
        read_reply('{"stated": [1, 2', Numbers)


def test_a_raw_line_break_in_a_string_is_accepted():
    assert read_reply('{"reason": "a\nb", "meets_rubric": false}', Verdict).reason == "a\nb"


@pytest.mark.parametrize(
    "text",
    ["", "Yes.", FINAL[:-9], f"<think>{DRAFT}", f"{DRAFT}</think>", f'{{"parts": [{DRAFT}, ', "[" * 100_000],
    ids=range(7),
)
def test_a_draft_or_a_fragment_is_never_taken_for_the_reply(text):
    with pytest.raises(NotJsonError):
        read_reply(text, Verdict)


@pytest.mark.parametrize(
    "text", ['{"reason": "r"}', '{"reason": "r", "meets_rubric": null}', '{"reason": "r", "meets_rubric": "partly"}']
)
def test_a_missing_verdict_is_named(text):
    with pytest.raises(SchemaMismatchError, match="meets_rubric"):
        read_reply(text, Verdict)


def test_a_key_with_two_values_is_not_read_as_its_last():
    assert not read_reply('{"reason": "r", "meets_rubric": false, "meets_rubric": false}', Verdict).meets_rubric
    with pytest.raises(SchemaMismatchError, match="meets_rubric: it is given twice"):
        read_reply('{"reason": "r", "meets_rubric": false, "meets_rubric": true}', Verdict)


def grounding(**fields):
    request = GroundingRequest(question="When?", contexts=("At nine.",), answer="It leaves at nine. It is free.")
    text = json.dumps({"refusal": False, "relevant": True} | fields)
    return request.read(read_reply(text, write_prompt(request, "").reply).model_dump())


@pytest.mark.parametrize(
    ("unsupported", "supported", "holds"),
    [
        ([{"number": "s2", "reason": "No fare."}], ["[s1]"], [True, False]),
        ([{"number": "2", "reason": None}], [1, 1], [True, False]),
        ([{"number": 2, "reason": "No fare."}], [1, 2], [True, False]),
        ([{"number": 2, "reason": ""}], [1, 2], [True, True]),
    ],
)
def test_numbers_and_reasons_as_models_write_them_without_a_schema(unsupported, supported, holds):
    assert [claim.holds for claim in grounding(unsupported=unsupported, supported=supported).claims] == holds


@pytest.mark.parametrize("supported", [[True, True], ["context_1"], ["s3"]])
def test_what_is_no_sentences_number_is_not_taken_for_one(supported):
    with pytest.raises(SchemaMismatchError, match="supported"):
        grounding(unsupported=[], supported=supported)
