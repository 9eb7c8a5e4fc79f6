import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gate.answers.values import read_values, same_value


@pytest.mark.parametrize(
    ("text", "keys"),
    [
        ("from -5 to +7.50, or minus 3", ["-5", "7.5", "-3"]),
        ("pages 10-12 of COVID-19", ["10", "12", "19"]),
        ("1,2,3 and 4, 500", ["1", "2", "3", "4", "500"]),
        ("1,240,000 or 1.24 million or 1.240.000 or 12,40,000", ["1240000"] * 4),
        ("2,5 and .5 and 308.0", ["2.5", "0.5", "308"]),
        ("$2.5m for 5m of rope", ["2500000 USD", "5"]),
        ("1.200,50 € or EUR 1 200.50 or 1200.5 euros", ["1200.5 EUR"] * 3),
        ("-$40, $40 CAD and £3k", ["-40 USD", "40 CAD", "3000 GBP"]),
        ("plan 3 $40", ["3", "40 USD"]),
        ("9am to 5.30 p.m., noon, 12 am, 7 in the evening", ["09:00", "17:30", "12:00", "00:00", "19:00"]),
        ("5 amps at 17h45", ["5", "17:45"]),
        ("2019-11-23, 23.11.2019, 11/23/19, Nov. 23rd, 2019, 23 November 2019", ["2019-11-23"] * 5),
        ("on the 4th of July, in March 1962", ["-07-04", "1962"]),
        ("v2.10, version 4.0, 1.2.30 and 10.0.0.1", ["2.10", "4", "1.2.30", "10.0.0.1"]),
        ("It needs Ruby 2.30.", ["2.30"]),
        ("价格是500。", ["500"]),
    ],
)
def test_each_value_has_one_key(text, keys):
    assert [value.key for value in read_values(text)] == keys


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("$70", "CAD 70", True),
        ("US$70", "CAD 70", False),
        ("$70", "£70", False),
        ("€1.200", "1200 EUR", True),
        ("6:15", "6:15 pm", True),
        ("06:15", "6:15 pm", False),
        ("6 am", "6 pm", False),
        ("05/06/2020", "5 June 2020", True),
        ("05/06/2020", "May 6, 2020", True),
        ("2020-05-06", "5 June 2020", False),
        ("4.10", "4.1", True),
        ("4.10", "version 4.1", False),
        ("4.30", "version 4.30", True),
        ("4.1", "v4.10", False),
        ("1.5", "15", False),
    ],
)
def test_values_that_can_mean_the_same(one, other, same):
    ((first,), (second,)) = read_values(one), read_values(other)
    assert (same_value(first, second), same_value(second, first)) == (same, same)


PIECES = ["0", "12", "٣", "²", ".", ",", "000", "-", " ", ":", "/", "$", "pm", "May", "v", "k", " million", "ſept"]


@settings(max_examples=300, deadline=None)
@given(st.lists(st.sampled_from(PIECES)).map("".join))
def test_values_never_overlap(text):
    edges = [edge for value in read_values(text) for edge in (value.start, value.end)]
    assert edges == sorted(edges)


@pytest.mark.parametrize("text", ["a $15 T shirt", "Duluth, 55802 MN", "$4 B deck seats"])
def test_capitals_after_a_number_are_not_always_a_scale(text):
    assert [value.scale for value in read_values(text)] == [1]
