import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gate.answers.replies import ReplyReader
from gate.answers.shapes import STREAM
from gate.errors import CaseError
from gate.targets.transport import read_events


@pytest.mark.parametrize(
    ("stream", "expected"),
    [
        ('data: It is \n\ndata: 42\n\ndata: "net"', 'It is 42"net"'),
        ('data: "two\\n"\n\ndata: "lines"\n\n', "two\nlines"),
        ("data: two\ndata: lines\n\n", "two\nlines"),
        (": hello\nretry: 5\nid: 1\nevent: status\ndata: Searching\n\nevent: token\ndata: Yes\n\n", "Yes"),
        ('event: status\ndata: {"text": "Searching"}\n\ndata: {"text": "Yes"}\n\n', "Yes"),
        ("event: token\ndata: Ye\n\nevent: token\ndata: s\n\nevent: answer\ndata: Yes.\n\n", "Yes."),
        ('data: {"choices": [{"delta": {"content": "Yes"}}]}\n\ndata: {"choices": []}\n\ndata: [DONE]\n\n', "Yes"),
        ('data: Ye\n\nevent: done\ndata: {"answer": "Yes"}\n\ndata: more\n\n', "Yes"),
        ('event: data\ndata: {"answer": "Yes"}\n\nevent: end\n\n', "Yes"),
        ("event: answer\ndata: In \n\nevent: answer\ndata: 1.10\n\n", "In 1.10"),
        ('event: context\ndata: {"text": "A chunk."}\n\nevent: token\ndata: {"text": "Yes"}\n\n', "Yes"),
        ('event: tool_result\ndata: {"content": "3 hits"}\n\ndata: {"content": "Yes"}\n\n', "Yes"),
    ],
)
def test_the_answer_of_a_stream(stream, expected):
    assert ReplyReader().read({STREAM: read_events([stream.encode()])}).text == expected


def test_an_error_event_voids_what_came_before():
    with pytest.raises(CaseError, match="overloaded"):
        ReplyReader().read({STREAM: read_events([b"data: Half\n\nevent: error\ndata: overloaded\n\n"])})


@settings(max_examples=40, derandomize=True, deadline=None, database=None)
@given(st.lists(st.text("a é€😀\u2028\ufeff\n\r:")), st.sampled_from(["\n", "\r\n", "\r"]), st.integers(1, 9))
def test_events_are_the_same_however_the_bytes_arrive(tokens, line_end, size):
    pieces = [{"token": token} for token in tokens]
    raw = "".join(f"data: {json.dumps(piece, ensure_ascii=False)}{line_end * 2}" for piece in pieces).encode()
    assert read_events(raw[start : start + size] for start in range(0, len(raw), size)) == pieces
