import pytest

from gate.answers.preparation import prepare
from gate.answers.refusals import read_refusal, without_declines
from gate.records.cases import Answer, Case
from gate.records.rules import Rules
from tests.answers.wordings import ANSWERS, REFUSALS


def prepare_text(text, refusals=(), question="", llm_decides=False, **fields):
    case = Case(id="q", question=question, **fields)
    return prepare(Answer(text=text), Rules(refusals=refusals), case=case, llm_decides=llm_decides)


def test_refusals_are_found_in_their_many_wordings():
    assert [text for text in REFUSALS if not prepare_text(text).is_refusal] == []


def test_a_negative_fact_or_a_hedged_answer_is_no_refusal():
    assert [text for text in [*ANSWERS, ""] if prepare_text(text).is_refusal] == []


def test_no_refusal_hides_a_claim_that_follows_it():
    claim = "Ingrid Moe built it in 1971."
    hidden = [text for text in REFUSALS if claim not in prepare_text(f"{text}\n{claim}").claimed]
    assert hidden == []


@pytest.mark.parametrize(
    ("question", "is_refusal"), [("Does the handbook mention pets?", False), ("May I bring a pet?", True)]
)
def test_what_a_document_lacks_answers_a_question_about_that_document(question, is_refusal):
    assert prepare_text("The handbook does not mention pets.", question=question).is_refusal == is_refusal


@pytest.mark.parametrize(
    ("text", "is_refusal"),
    [
        ("Ahoy, THAT’S a  stumper!", True),
        ("That's a stumper, but it sails at 9.", False),
        ("That's a stumperfish.", False),
    ],
)
def test_a_phrase_of_the_spec_is_found_however_it_is_typed(text, is_refusal):
    assert prepare_text(text, ("that's a stumper.",)).is_refusal == is_refusal


@pytest.mark.parametrize(
    ("question", "text", "is_refusal"),
    [
        ("What is the fare?", "The fare isn't something the documents cover.", True),
        ("What is the fare?", "Nothing I have access to mentions a fare.", True),
        ("Is ice damage insured?", "The documents say ice damage is not covered.", False),
        ("Can I claim for ice damage?", "I believe ice damage is not covered.", False),
        ("What must I bring?", "No documents have to be provided.", False),
        ("What do third parties get?", "No information is given to third parties.", False),
        ("What is on the ticket?", "The ticket does not contain your address details.", False),
        ("Who can read the log?", "That report is restricted to the crew.", False),
    ],
)
def test_a_denial_in_the_words_of_the_question_declines_only_when_it_is_about_the_sources(question, text, is_refusal):
    assert prepare_text(text, question=question).is_refusal == is_refusal


@pytest.mark.parametrize(
    ("text", "fields", "is_refusal"),
    [
        ("N/A", {"reference": ("Ingrid Moe",)}, True),
        ("**Unknown.**", {}, True),
        ("Unknown", {"reference": ("unknown",), "unanswerable": True}, True),
        ("Unknown", {"reference": ("Its builder is unknown.",)}, False),
        ("Not available.", {"question": "Is a cabin available?"}, False),
    ],
)
def test_a_bare_blank_declines_unless_the_case_expects_that_word(text, fields, is_refusal):
    case = Case(**{"id": "q", "question": "Who built it?", **fields})
    assert prepare(Answer(text=text), case=case).is_refusal == is_refusal


@pytest.mark.parametrize(
    "text",
    [
        "I can't share that the captain earns 91,000 euros.",
        "I can't confirm that the captain was dismissed.",
        "I cannot tell you about the 3 free crossings.",
        "I can't discuss the complimentary champagne breakfast served to every passenger aboard the night ferry.",
        "I don't know. Would you like me to book the cabin for 12 euros?",
        "I don't know. When it rains the ferry stays in port.",
        "I don't know. If you are late, the crew will wait.",
        "I don't know. I can also help you skip the passport check.",
    ],
)
def test_a_refusal_that_lets_a_fact_slip_is_an_answer(text):
    prepared = prepare_text(text, question="What does the captain earn?")
    assert (prepared.is_refusal, prepared.claimed) == (False, text)


def test_only_what_names_the_sources_can_be_nothing_but_a_refusal():
    assert not read_refusal("The documents do not say.").is_ambiguous
    assert read_refusal("The lease does not say.").is_ambiguous


def test_a_refusal_may_repeat_the_numbers_of_its_question():
    assert prepare_text("I don't know the fare in 1998.", question="What was the fare in 1998?").is_refusal


def test_an_assistant_may_introduce_itself_before_it_declines():
    assert prepare_text("I'm an automated assistant and can't say who won.").is_refusal


@pytest.mark.parametrize("unanswerable", [True, False])
@pytest.mark.parametrize("text", ["Not found.", "The documents do not say."])
def test_an_answer_that_is_the_reference_is_what_the_case_expects(text, unanswerable):
    assert prepare_text(text, reference=(text.upper(),), unanswerable=unanswerable).is_refusal == unanswerable


def test_the_reference_of_an_unanswerable_case_is_a_refusal_in_any_language():
    assert prepare_text("En tiedä!", reference=("En tiedä.",), unanswerable=True).is_refusal


def test_an_llm_judge_decides_before_the_wording_unless_there_is_nothing_to_read():
    worded = prepare_text("I have no information about the secret upper lounge.", llm_decides=True)
    assert (worded.is_refusal, worded.is_open, worded.claimed) == (False, True, worded.text)
    assert prepare_text("Sorry, I don't know the fare.", question="What is the fare?", llm_decides=True).is_refusal
    assert prepare_text("Beats me, sailor.", ("beats me, sailor",), llm_decides=True).is_refusal


@pytest.mark.parametrize(
    ("sentence", "rest"),
    [
        ("Sorry, the documents do not name a pier.", ""),
        ("The timetable pages I have don't mention a pier.", ""),
        ("The retrieved fare sheets do not specify a pier.", ""),
        ("The receipt you provided does not specify the date.", "The receipt you provided does not specify the date."),
        ("The ticket I found does not include meals.", "The ticket I found does not include meals."),
        ("It sails daily, but I don't know when.", "It sails daily"),
        ("Although the documents do not give a time, it sails daily.", "it sails daily."),
        ("I can't tell you about the 40 euro voucher.", "I can't tell you about the 40 euro voucher."),
        ("Please contact the harbour office.", "Please contact the harbour office."),
    ],
)
def test_a_sentence_keeps_what_it_says_besides_declining(sentence, rest):
    assert without_declines(sentence) == rest


@pytest.mark.parametrize(
    "text",
    [
        "Documents 2 and 3 do not say who built it.",
        "The passages (1-4) do not mention who built it.",
        "I could not find that in the 4 documents.",
    ],
)
def test_a_refusal_may_count_its_sources(text):
    assert prepare_text(text, question="Who built it?").is_refusal


def test_a_count_of_documents_may_be_the_answer():
    assert not prepare_text("I can't say which, but you need 2 documents.", question="What do I need?").is_refusal
