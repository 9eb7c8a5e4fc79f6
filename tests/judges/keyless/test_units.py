import pytest

from tests.judges.keyless.verdicts import grounded, wrongly_judged


@pytest.mark.parametrize(
    ("value", "same", "other"),
    [
        ("90 minutes", ["1.5 hours", "1 hour 30 minutes", "an hour and a half"], ["90 ms", "1 hour", "1.5 days"]),
        ("24 months", ["2 years", "two years"], ["24 weeks", "3 years"]),
        ("2 kg", ["2,000 g", "2 kilos"], ["2 tonnes", "2 lb", "200 g"]),
        ("5 lb", ["5 pounds"], ["5 kg"]),
        ("0.5 mg", ["500 µg", "half a milligram"], ["0.5 µg", "500 mg"]),
        ("500 MB", ["500 megabytes", "0.5 GB"], ["500 gigabytes"]),
        ("8 kg", ["8 kg (17.6 lb)", "18 pounds"], ["12 lb", "8 lb"]),
        ("100 miles", ["160 km", "161 kilometres"], ["100 km", "170 km"]),
        ("190 °C", ["375 °F", "190 °C (374 °F)"], ["190 °F", "350 °F"]),
        ("10 to 20 °C", ["10–20 °C (50–68 °F)"], ["10–20 °F", "40–68 °F"]),
        ("6 months", ["half a year", "a half-year"], ["half a month"]),
        ("38 °C", ["100.4 °F"], ["99 °F", "102 °F"]),
        ("two 250 mg tablets", ["two tablets of 250 mg"], ["2,250 mg"]),
        ("5 mg/kg", ["5 mg per kilogram", "5 mg for each kg of weight"], ["5 mg", "5 mg/lb", "5 mg per day"]),
        ("30 miles per gallon", ["30 mpg"], ["30 miles"]),
        ("12 V", ["12 volts"], ["12 A", "12 kV"]),
        ("3 kW", ["3000 W"], ["3 kWh", "3 MW"]),
        ("30 km/h", ["30 kph", "30 kilometres per hour"], ["30 mph"]),
        ("1/2 cup", ["0.5 cup", "½ cup", "half a cup"], ["2 cups", "1/2 teaspoon"]),
        ("$0.50", ["50 cents", "50¢"], ["50p", "5 cents"]),
        ("€1,250", ["EUR 1250"], ["1,250 zloty", "₱1,250", "THB 1,250"]),
        ("$3.5 million", ["three and a half million dollars"], ["two and a half million dollars"]),
        ("$20 per month", ["$20/mo", "$20 monthly"], ["$20 a week", "$20 annually"]),
        ("at most 4", ["up to 4", "no more than four"], ["at least 4", "more than 4"]),
        ("4.0.0-rc1", ["v4.0.0-rc.1"], ["4.0.0-beta1", "4.0.0"]),
    ],
)
def test_a_quantity_is_the_same_in_any_unit_of_its_kind(examiner, value, same, other):
    frame = "The limit at the yard is {}."
    assert wrongly_judged(examiner, "What is the limit at the yard?", frame, value, same, other) == []


def test_a_wrong_conversion_beside_the_right_value_is_not_grounded(examiner):
    verdict = grounded(examiner, "What may a bag weigh?", "A bag may weigh 8 kg (12 lb).", "A bag may weigh 8 kg.")
    assert not verdict.holds
    assert '"12 lb" is not in the contexts' in verdict.reason


def test_a_conversion_of_a_figure_whose_unit_the_contexts_leave_out_is_no_fault(examiner):
    context = "In July the harbour reaches 79 degrees."
    answer = "In July the harbour reaches 79 °F ({} °C)."
    verdicts = [grounded(examiner, "How warm is July?", answer.format(celsius), context) for celsius in (26, 36)]
    assert ["is not in the contexts" in verdict.reason for verdict in verdicts] == [False, True]


def test_a_rate_may_name_its_measure_in_another_sentence(examiner):
    answer = "These doses are per kg of body weight. The dose is 15 mg."
    assert "is per" not in grounded(examiner, "What is the dose?", answer, "The dose is 15 mg/kg.").reason
