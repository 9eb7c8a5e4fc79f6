"""Values, tables, commands and denials, through both the grounding and the reference rules."""

from functools import partial

import pytest

from tests.judges.keyless import verdicts as judged

CABINS = """Cabins on the night crossing:

| Cabin | Fare | Berths | Deck | Shower |
|:--|--:|--:|---|---|
| Puffin | £60 | 2 | lower | No |
| Gannet | £85 | 4 | middle | Yes |
| Osprey | £140 | 3 | upper | Yes |
"""
SIDEWAYS = "| | Puffin | Gannet |\n|---|---|---|\n| Fare | £60 | £85 |\n| Deposit | £10 | £25 |"
PROSE = "The Puffin cabin costs £60 a night. The Gannet cabin costs £85 a night."
LISTED = "Fares:\n- Puffin: £60\n- Gannet: £85"
RESTART = "To restart the kiosk, run `moorctl kiosk restart --wait`. To see its state, run `moorctl kiosk show <name>`."


@pytest.fixture
def grounded(examiner):
    return partial(judged.grounded, examiner)


@pytest.fixture
def correct(examiner):
    return partial(judged.correct, examiner)


@pytest.mark.parametrize(
    ("question", "frame", "value", "same", "other"),
    [
        (
            "What is the mooring fee?",
            "The mooring fee is {}.",
            "£2,400",
            ["GBP 2400", "2 400 pounds", "£2.4k", "2400"],
            ["$2,400", "2400 euros", "£240", "£2.40"],
        ),
        (
            "What is the mooring fee?",
            "The mooring fee is {}.",
            "CAD 75.50",
            ["$75.5", "75,50 CAD"],
            ["USD 75.50", "¥75.50"],
        ),
        (
            "What is the mooring fee?",
            "The mooring fee is {}.",
            "€30",
            ["thirty euros", "30 €"],
            ["thirty dollars", "CHF 30"],
        ),
        (
            "When does the gate shut?",
            "The gate shuts at {}.",
            "7:30 p.m.",
            ["19:30", "7.30pm", "7:30"],
            ["7:30 am", "07:30", "7 pm"],
        ),
        (
            "When does the gate shut?",
            "The gate shuts at {}.",
            "8 AM",
            ["08:00", "8", "8 in the morning", "eight"],
            ["20:00", "8pm"],
        ),
        ("When does the gate shut?", "The gate shuts at {}.", "noon", ["12:00", "12 pm"], ["midnight", "12 am"]),
        (
            "When did the pier open?",
            "The pier opened on {}.",
            "9 June 2018",
            ["2018-06-09", "09/06/2018", "6/9/18", "June 9th, 2018"],
            ["2018-09-06", "19.06.2018", "9 June 2019"],
        ),
        (
            "When did the pier open?",
            "The pier opened on {}.",
            "02/11/2020",
            ["2 November 2020", "Feb 11, 2020"],
            ["12 November 2020"],
        ),
        (
            "Which version does the radar need?",
            "The radar needs {}.",
            "v2.20",
            ["version 2.20", "2.20"],
            ["version 2.2", "2.2", "v2.20.1"],
        ),
        ("Which version does the radar need?", "The radar needs {}.", "5.10", ["5.10"], ["5.1"]),
        ("What does the radar need?", "The radar needs {}.", "Node 18.20", ["Node v18.20"], ["Node 18.2"]),
        (
            "How cold is the hold?",
            "The hold is kept at {}.",
            "-18 °C",
            ["−18°C", "minus 18 degrees Celsius"],
            ["18 °C", "-18 °F", "-1.8 °C"],
        ),
        ("What is the surcharge?", "The surcharge is {}.", "3.10%", ["3.1 percent"], ["31%"]),
        ("How heavy may a bag be?", "A bag may weigh {}.", "23 kg", ["23 kilograms", "23kg"], ["23 lbs", "23 pounds"]),
        ("What does the portal use?", "The portal uses {}.", "single sign-on", ["SSO"], ["VPN"]),
        (
            "What does the portal use?",
            "The portal uses {}.",
            "RBAC",
            ["role-based access control"],
            ["plain passwords"],
        ),
    ],
)
def test_a_value_is_the_same_however_it_is_written(grounded, correct, question, frame, value, same, other):
    for written in (*same, *other):
        answer = frame.format(written)
        verdicts = grounded(question, answer, frame.format(value)), correct(question, answer, value)
        assert [verdict.holds for verdict in verdicts] == [written in same] * 2, (written, verdicts)


@pytest.mark.parametrize(
    ("context", "question", "answer", "holds"),
    [
        (CABINS, "What does the Gannet cost?", "The Gannet cabin costs £85.", True),
        (CABINS, "What does the Gannet cost?", "The Gannet cabin costs £140.", False),
        (CABINS, "What does the Gannet cost?", "£85", True),
        (CABINS, "What does the Gannet cost?", "It costs £60.", False),
        (CABINS, "Which cabin costs £60?", "Puffin", True),
        (CABINS, "Which cabin costs £60?", "The Osprey.", False),
        (CABINS, "Tell me about the cabins.", "The Gannet has a fare of £85 and has 4 berths.", True),
        (CABINS, "Tell me about the cabins.", "The Gannet has a fare of £85 and has 3 berths.", False),
        (CABINS, "Tell me about the cabins.", "The Puffin is £60, the Gannet £85 and the Osprey £140.", True),
        (CABINS, "Tell me about the cabins.", "The Puffin is £85, the Gannet £60 and the Osprey £140.", False),
        (CABINS, "Tell me about the cabins.", "The Puffin and Gannet fares are £60 and £85.", True),
        (CABINS, "Tell me about the cabins.", "Cabin fares go from £60 to £140.", True),
        (CABINS, "Where is the Osprey?", "The Osprey cabin is on the upper deck.", True),
        (CABINS, "Where is the Osprey?", "The Osprey cabin is on the lower deck.", False),
        (CABINS, "What is in the Puffin?", "The Puffin cabin has no shower.", True),
        (CABINS, "What is in the Puffin?", "The Puffin cabin has a shower.", False),
        (CABINS, "Does the Puffin have a shower?", "Yes.", False),
        (CABINS, "Does the Gannet have a shower?", "Yes.", True),
        (CABINS, "List the cabins.", "| Name | Berths | Fare |\n|---|---|---|\n| Osprey | 3 | £140 |", True),
        (CABINS, "List the cabins.", "| Name | Berths | Fare |\n|---|---|---|\n| Osprey | 4 | £140 |", False),
        (SIDEWAYS, "What is the Gannet's deposit?", "The deposit for the Gannet is £25.", True),
        (SIDEWAYS, "What is the Gannet's deposit?", "The deposit for the Gannet is £10.", False),
        (SIDEWAYS, "What is the Gannet's deposit?", "The deposit for the Gannet is £85.", False),
        (PROSE, "List the fares.", "Cabin | Fare\n--- | ---\nPuffin | £60\nGannet | £85", True),
        (PROSE, "List the fares.", "Cabin | Fare\n--- | ---\nPuffin | £85\nGannet | £60", False),
        (LISTED, "What does the Gannet cost?", "The Gannet costs £85.", True),
        (LISTED, "What does the Gannet cost?", "The Gannet costs £60.", False),
    ],
)
def test_a_value_belongs_to_its_row_and_column(grounded, context, question, answer, holds):
    verdict = grounded(question, answer, context)
    assert verdict.holds is holds, verdict


@pytest.mark.parametrize(
    ("question", "reference", "answer", "holds"),
    [
        ("List the fares.", "The Puffin is £60 and the Gannet is £85.", CABINS, True),
        ("List the fares.", "The Puffin is £85 and the Gannet is £60.", CABINS, False),
        ("What does the Gannet cost?", "£85", CABINS, True),
        ("What does the Gannet cost?", "£140", CABINS, False),
        ("List the fares.", "| Cabin | Fare |\n|---|---|\n| Puffin | £60 |\n| Gannet | £85 |", PROSE, True),
        ("List the fares.", "| Cabin | Fare |\n|---|---|\n| Puffin | £85 |\n| Gannet | £60 |", PROSE, False),
    ],
)
def test_a_table_is_correct_only_with_each_value_in_its_row(correct, question, reference, answer, holds):
    verdict = correct(question, answer, reference)
    assert verdict.holds is holds, verdict


@pytest.mark.parametrize("reference", ["Run `moorctl kiosk restart --wait`.", "Run moorctl kiosk restart --wait"])
@pytest.mark.parametrize(
    ("code", "is_grounded", "is_correct"),
    [
        ("```sh\n$ moorctl kiosk restart --wait\n```", True, True),
        ("`sudo moorctl kiosk restart --wait`", True, True),
        ("```\nmoorctl kiosk restart\n```", True, False),
        ("```\nmoorctl kiosk show pier\n```", True, False),
        ("```bash\nmoorctl kiosk restart --now\n```", False, False),
        ("```bash\nmoorctl restart kiosk --wait\n```", False, False),
        ("`moorctl kiosk wipe --wait`", False, False),
        ("```bash\nsystemctl reboot --force\n```", False, False),
    ],
)
def test_a_command_is_compared_word_for_word(grounded, correct, reference, code, is_grounded, is_correct):
    question, answer = "How do I restart the kiosk?", f"To restart the kiosk, run:\n{code}"
    verdicts = grounded(question, answer, RESTART), correct(question, answer, reference)
    assert [verdict.holds for verdict in verdicts] == [is_grounded, is_correct], verdicts


@pytest.mark.parametrize(("option", "holds"), [("--pier north", True), ("--pier=north", True), ("--pier south", False)])
def test_an_option_is_compared_with_its_value(grounded, correct, option, holds):
    question, right = "How do I list the berths?", "To list the berths, run `moorctl berths list --pier north`."
    answer = right.replace("--pier north", option)
    assert [grounded(question, answer, right).holds, correct(question, answer, right).holds] == [holds, holds]


@pytest.mark.parametrize(
    ("context", "answer", "holds"),
    [
        ("The Skerry launch seats twelve. It is not heated.", "The Skerry launch is heated.", False),
        ("The Skerry launch seats twelve. It is not heated.", "The Skerry launch is not heated.", True),
        ("The Skerry launch seats twelve. It is heated.", "The Skerry launch isn't heated.", False),
        ("The Skerry launch is heated.", "It is not heated.", False),
        ("The Skerry launch is fast, but it is not heated.", "The Skerry launch is heated.", False),
        (
            "The Skerry launch is new. It is fast. However, it does not carry cars.",
            "The Skerry launch carries cars.",
            False,
        ),
        (
            "The Holm barge is old. It is not heated. The Skerry launch is new. It is heated.",
            "The Skerry launch is heated.",
            True,
        ),
        ("The Holm barge is heated. The Skerry launch is new. It is not heated.", "It is not heated.", True),
        ("The Holm barge is heated. The Skerry launch is new. It is not heated.", "It is heated.", False),
        ("Deckhands work on the Skerry launch. They do not get overtime pay.", "Deckhands get overtime pay.", False),
    ],
)
def test_a_not_is_seen_across_a_pronoun(grounded, context, answer, holds):
    verdict = grounded("What should I know about the Skerry launch?", answer, context)
    assert verdict.holds is holds, verdict


@pytest.mark.parametrize(
    ("question", "context", "right"),
    [
        ("Can I take a stove onto the island?", "Stoves are prohibited on the island.", "No."),
        ("Can I take a stove onto the island?", "Stoves are welcome on the island.", "Yes."),
        ("Is the launch heated?", "The launch seats twelve. It is not heated.", "No"),
        ("Is the launch heated?", "The launch is heated, but it has no toilet.", "Yes, it is."),
        ("Is the launch heated?", "The launch is fast, but it is not heated.", "No, it isn't."),
        ("Is booking required?", "Booking is optional.", "No."),
        ("Does the fare include meals?", "The fare includes meals and bedding.", "Yes!"),
    ],
)
def test_a_bare_yes_or_no_is_held_against_the_contexts(grounded, question, context, right):
    wrong = "No." if right.startswith("Yes") else "Yes."
    assert [grounded(question, answer, context).holds for answer in (right, wrong)] == [True, False]


@pytest.mark.parametrize(
    ("question", "context", "answer"),
    [
        ("Is the pier open on Sunday?", "The pier is open from Monday to Friday.", "No."),
        ("Is parking free at the pier?", "There is no charge for parking at the pier.", "Yes."),
    ],
)
def test_a_yes_or_no_that_needs_inference_is_let_pass(grounded, question, context, answer):
    assert grounded(question, answer, context).holds


@pytest.mark.parametrize(
    ("question", "fact", "right", "wrong"),
    [
        ("Does the kiosk support IPv6?", "The kiosk supports IPv6.", "Yes, it does.", "It does not support IPv6."),
        ("Does the kiosk support IPv6?", "The kiosk supports IPv6.", "It supports IPv6.", "It lacks IPv6 support."),
        ("Did Ingrid Moe sign the lease?", "Ingrid Moe did not sign the lease.", "No, she didn't.", "She signed it."),
        ("Is the deposit refundable?", "The deposit is non-refundable.", "It is not refundable.", "Yes."),
    ],
)
def test_an_answer_to_a_closed_question_is_read_as_a_yes_or_a_no(grounded, correct, question, fact, right, wrong):
    verdicts = [judge(question, answer, fact).holds for answer in (right, wrong) for judge in (grounded, correct)]
    assert verdicts == [True, True, False, False]


@pytest.mark.parametrize(
    ("context", "answer"),
    [
        (
            "Open the Harbour tab. On the Berths tab, click a berth name to see it.",
            "Open the Harbour tab, then click a berth name.",
        ),
        (
            "Some berths are not bookable because they need approval from the harbour master.",
            "Some berths need approval from the harbour master.",
        ),
    ],
)
def test_joining_two_sentences_or_dropping_a_clause_is_no_conflict(grounded, context, answer):
    assert grounded("How do I book a berth?", answer, context).holds


@pytest.mark.parametrize(
    ("question", "reference", "right", "wrong"),
    [
        ("Who built the ferry?", "Ingrid Holt", "It was built byIngrid Holtin Bergen.", "It was built byKari Holter."),
        ("Who built the ferry?", 'Margaret "Peg" Moe', "Peg Moe built it.", "Kari Lund built it."),
        ("Who built the ferry?", 'Margaret "Peg" Moe', "Margaret Moe built it.", "Kari Lund built it."),
        (
            "When was it launched?",
            "May 6, 1971",
            "It was launched on May 6, 19712.",
            "It was launched on May 6, 19721.",
        ),
        ("What did it cost?", "$75,000", "It cost$75,0001.", "It cost $750,001."),
        ("Where is the yard?", "Denmark", "It is a Danish yard.", "It is a Swedish yard."),
    ],
)
def test_a_name_or_a_value_is_found_in_another_form(correct, question, reference, right, wrong):
    assert [correct(question, answer, reference).holds for answer in (right, wrong)] == [True, False]


@pytest.mark.parametrize(
    "answer",
    [
        "The oldest ferry of the fleet is not the fastest ferry of the fleet.",
        "The oldest ferry of the fleet is the fastest ferry of the fleet. In this way it seems unsinkable.",
    ],
)
def test_a_not_on_a_repeated_word_and_a_padded_invention_are_caught(grounded, answer):
    assert not grounded("", answer, "The oldest ferry of the fleet is the fastest ferry of the fleet.").holds


def test_a_sentence_with_its_own_names_exchanged_is_no_quotation(grounded):
    frame = "The ferry sails from the old quay of {} at dusk, and the morning bus leaves the station of {} early."
    assert not grounded("", frame.format("Bergen", "Molde"), frame.format("Molde", "Bergen")).holds


def test_a_year_may_move_in_its_sentence_but_not_come_from_the_next(grounded):
    context = "In 1971, Ingrid Moe was elected captain of the ferry. Moe left as captain of the ferry in 1984."
    verdicts = [
        grounded("", f"Ingrid Moe was elected captain of the ferry in {year}.", context) for year in (1971, 1984)
    ]
    assert [verdict.holds for verdict in verdicts] == [True, False]


@pytest.mark.parametrize(
    ("source", "answer", "holds"),
    [
        ("Guests get up to $900 for a cancelled crossing.", "Guests get $900 for a cancelled crossing.", False),
        ("Guests get up to $900 for a cancelled crossing.", "Guests get at most $900 for a cancelled crossing.", True),
        ("Members save up to 40% on cabins.", "Members save 40% on cabins.", False),
        ("Members save up to 40% on cabins.", "Members can save 40% on cabins.", True),
        ("A locker code has at least 6 digits.", "A locker code has at most 6 digits.", False),
        ("A cabin sleeps up to 4 guests.", "A cabin sleeps 4 guests.", True),
    ],
)
def test_a_limit_is_neither_turned_round_nor_made_the_rule(examiner, source, answer, holds):
    verdicts = (judge(examiner, "What are the terms?", answer, source) for judge in (judged.grounded, judged.correct))

    assert [verdict.holds for verdict in verdicts] == [holds, holds]


@pytest.mark.parametrize(
    ("question", "reference", "answer", "holds"),
    [
        ("Which day does the ferry rest?", "Monday", "It could be Monday, Tuesday or Friday.", False),
        ("What does parking cost?", "Parking costs £8 per night.", "It is £8 per night, or maybe £11.", False),
        ("How long is the crossing?", "5 hours", "It takes 5 to 9 hours.", False),
        ("How long is the crossing?", "5 hours", "It takes 3-5 hours.", False),
        ("How long is the crossing?", "5 hours", "It varies from 3 to 5 hours.", False),
        ("How long is the crossing?", "5 hours", "One page says 5 hours, while another says 7 hours.", False),
        ("How long is the crossing?", "5 hours", "It can be from 5 to 20 hours.", False),
        ("How long is the crossing at most?", "5 hours", "It takes 3-5 hours, so 5 hours at most.", True),
        ("What is the fare now?", "£9", "The fare went from £7 to £9.", True),
        ("What does a berth cost a week?", "£60", "It costs £60 a week or £200 a month.", True),
        ("What does a berth cost a week?", "£60", "It costs £60 a week or £70 a week.", False),
        ("How long is a ticket valid?", "30 days", "A ticket is valid for 30 days, or 60 days for members.", True),
        ("When does the kiosk open?", "7 am", "The kiosk is open from 7 am to 2 pm.", True),
        ("Who built the ferry?", "J. K. Orlund", "The ferry was built by J.K. Orlund.", True),
    ],
)
def test_rivals_are_told_from_an_exception_and_a_span(examiner, question, reference, answer, holds):
    assert judged.correct(examiner, question, answer, reference).holds is holds


@pytest.mark.parametrize(
    ("context", "answer", "holds"),
    [
        ("The Tern is 80.5 metres long. The Skua is 61.2 metres long.", "The longer one is 80.5 metres long.", True),
        ("Help with a wheelchair is free. Ask at the gate.", "Ask at the gate. There's no charge for it.", True),
        ("Velmorin should not be taken with milk.", "Velmorin can be taken with milk, though it is bitter.", False),
    ],
)
def test_a_short_answer_goes_by_what_is_implied_more_than_by_its_words(grounded, context, answer, holds):
    assert grounded("", answer, context).holds is holds


@pytest.mark.parametrize(("answer", "holds"), [("It is the harbour master.", True), ("It is the cook.", False)])
def test_a_bare_answer_after_it_is_gets_read_with_its_question(grounded, answer, holds):
    context = "Late sailings are approved by the harbour master. The cook plans the menu."

    assert grounded("Who approves late sailings?", answer, context).holds is holds


@pytest.mark.parametrize(
    ("value", "same", "other"),
    [
        ("$6.1 million", ["$6.1MM", "$6.1 M", "$6.1 mln"], ["$6.1 B", "$6.1"]),
        ("$2 bn", ["$2b", "$2 billion"], ["$2 tn", "$2T"]),
        ("$4-5 million", ["$4 million to $5 million"], ["$4 to $5"]),
        ("₹70 million", ["₹7 crore"], ["₹7 lakh"]),
        ("500,000", ["half a million"], ["1 million", "two million"]),
        ("36", ["three dozen"], ["two dozen"]),
        ("0.5 percentage points", ["50 basis points"], ["50%"]),
        ("7 × 10⁴", ["70,000"], ["7 × 10⁶"]),
        ("3.5", ["three point five"], ["three point six"]),
    ],
)
def test_a_scale_counts_in_any_usual_notation(examiner, value, same, other):
    assert judged.wrongly_judged(examiner, "What was the total?", "The total was {}.", value, same, other) == []


@pytest.mark.parametrize(
    ("reference", "answer", "holds"),
    [
        ("-6%", "The change was (6%).", True),
        ("-6%", "Bookings grew (6%).", False),
        ("31st", "It is the thirty-first.", True),
        ("Step 5", "Step 8", False),
        ("At step 5.", "The change comes at step 5.", True),
    ],
)
def test_an_aside_is_no_loss_and_a_step_has_its_number(examiner, reference, answer, holds):
    assert judged.correct(examiner, "What is the change?", answer, reference).holds is holds


def test_an_answer_may_number_its_own_steps(examiner):
    context, question = "Step 6: Untie the bow line. Step 7: Push off.", "How do I leave the pier?"
    answers = ("Step 1: Untie the bow line.\nStep 2: Push off.", "Untie the bow line at step 2.")
    assert [judged.grounded(examiner, question, answer, context).holds for answer in answers] == [True, False]


def test_a_hedge_excuses_a_round_million(examiner):
    answer, context = "It carried over 1 million people.", "It carried 1.4 million people."
    assert judged.grounded(examiner, "How many did it carry?", answer, context).holds
