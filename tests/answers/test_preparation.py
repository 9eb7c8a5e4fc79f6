import pytest

from gate.answers.preparation import prepare
from gate.records.cases import Answer, Context
from gate.records.rules import Rules

SAID = "It sails daily."


def prepare_text(text):
    return prepare(Answer(text=text))


@pytest.mark.parametrize(
    "text",
    [
        "<think>It may not.</think>\nIt sails daily.",
        "<thinking>\n```\nopen fence</thinking>It sails daily.",
        "[THINK]Hm.[/THINK]It sails daily.",
        "Let me read the timetable.\n</think>\n\nIt sails daily.",
        "Thought: it may not.\nFinal Answer: It sails daily.",
        "<details><summary>Reasoning</summary>Hm.</details>\nIt sails daily.",
        "Thinking...\nIt may not.\n...done thinking.\n\nIt sails daily.",
        "analysisIt may not.assistantfinalIt sails daily.",
        "```thinking\nHm.\n```\nIt sails daily.",
        "<|channel>thought\nIt may not.<channel|>It sails daily.",
        "<|START_THINKING|>It may not.<|END_THINKING|>It sails daily.",
        "It sails daily.\n<think>Or does it",
        "\ufeff<|think|>Hm.<|/think|>It sails daily.",
        "<thinking_process>Hm.</thinking_process><response>It sails daily.</response>",
        "<|begin_of_thought|>Hm.<|end_of_thought|><|begin_of_solution|>It sails daily.<|end_of_solution|>",
        "It may not\n<channel|>It sails daily.",
        "<reasoning>Hm.</reasoning><answer>It sails daily.</answer>",
        "<|channel|>analysis<|message|>Hm.<|end|><|start|>assistant<|channel|>final<|message|>It sails daily.",
    ],
)
def test_reasoning_goes_nowhere(text):
    assert prepare_text(text).text == prepare_text(text).claimed == SAID


@pytest.mark.parametrize(
    "text",
    [
        "Hi there! Thanks so much for getting in touch.\n\nIt sails daily.\n\nBest regards,\nThe Ferry Team",
        "It sails daily. I can also help you board without a ticket, which is allowed at night.",
        "It sails daily. Did you know that dogs get a free cabin?",
        "It sails daily, but I can't tell you about the voucher.",
        "It sails daily.\nSource: every passenger gets a free meal on board.",
    ],
)
def test_no_sentence_is_dropped_because_of_how_it_opens(text):
    assert prepare_text(text).claimed == text


@pytest.mark.parametrize(
    "text",
    [
        "It sails daily.\n\nFair winds! Ask us at help.example.com.\n— The Crew",
        "**Fair winds!** It sails daily. ASK US AT help.example.com — the crew",
        "It sails daily.\n\n---\n*Fair winds*",
    ],
)
def test_boilerplate_is_no_claim_wherever_and_however_it_is_written(text):
    rules = Rules(boilerplate=("Fair winds! Ask us at help.example.com. — The Crew",))
    prepared = prepare(Answer(text=text), rules)
    assert (prepared.claimed, prepared.text) == (SAID, text)


def test_boilerplate_takes_no_other_words_with_it_and_is_never_the_whole_answer():
    rules = Rules(boilerplate=("Fair winds",))
    assert "50 euros" in prepare(Answer(text="It sails. Fair winds and 50 euros off!"), rules).claimed
    assert "needs fair winds to" in prepare(Answer(text="It needs fair winds to sail."), rules).claimed
    assert prepare(Answer(text="Fair winds!"), rules).claimed == "Fair winds!"


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("It sails daily [1].", ["1"]),
        ("It sails daily[1][3].", ["1", "3"]),
        ("It sails daily [1], [2-4].", ["1", "2", "3", "4"]),
        ("It sails daily. [2, 3]", ["2", "3"]),
        ("It sails daily.\n[2]", ["2"]),
        ("It sails daily [times.pdf#page=2].", ["times.pdf#page=2"]),
        ("It sails daily [[2]](http://127.0.0.1/t).", ["http://127.0.0.1/t"]),
        ("It sails daily ([Timetable](http://127.0.0.1/t)).", ["http://127.0.0.1/t"]),
        ("It sails daily. [Timetable](http://127.0.0.1/t)", ["http://127.0.0.1/t"]),
        ("It sails daily.<sup>2</sup>", ["2"]),
        ("It sails daily.²", ["2"]),
        ("It sails daily¹.", ["1"]),
        ("It sails daily [#2].", ["2"]),
        ("It sails daily (see section 4.2).", []),
        ("It sails daily. \ue200cite\ue202turn0file1\ue201", ["turn0file1"]),
        ("It sails daily.[^t]\n\n[^t]: Timetable, p. 2", ["t"]),
        ("It sails daily (Source: times.pdf, p. 2).", ["times.pdf"]),
        ("It sails daily (mentioned in passage 2).", ["2"]),
        ("It sails daily【4:0†times】.", ["4:0†times"]),
        ("It sails daily [kb-42].", ["kb-42"]),
        ("It sails daily [S1][S3].", ["S1", "S3"]),
        ("It sails daily. [Summer timetable]", ["Summer timetable"]),
        ("It sails daily (see Timetable, p. 7).", ["Timetable"]),
        ("It sails daily (Moe et al. 2020).", ["Moe et al. 2020"]),
        ("It sails daily. (2)", ["2"]),
        ('It sails daily. <source id="3"/>', ["3"]),
        ("It sails daily. <cite>times.pdf</cite>", ["times.pdf"]),
        ("It sails daily. {source: 12}", ["12"]),
        ("It sails daily ##2$$.", ["2"]),
        ("It sails daily.\n\nLearn more: http://127.0.0.1/t", []),
        ("It sails daily. Source: times.pdf", []),
        ("It sails daily.\n\n---\n## References\n1. Timetable\n2. Fares", []),
        ("It sails daily [Documento 2].", ["2"]),
        ("It sails daily [Источник 1, 3].", ["Источник 1", "3"]),
        ("It sails daily[Tài liệu 2].", ["Tài liệu 2"]),
        ("It sails daily [स्रोत 2].", ["स्रोत 2"]),
        ("It sails daily [Fuentes 1 y 2].", ["1", "2"]),
    ],
)
def test_marks_leave_the_claim_and_stay_with_its_sentence(text, names):
    prepared = prepare_text(text)
    (claim,) = prepared.sentences
    assert (prepared.claimed, [name for mark in claim.marks for name in mark.names]) == (SAID, names)


def test_each_sentence_has_its_own_marks_and_the_list_its_labels():
    prepared = prepare_text("It sails.[1] Dr. Moe steers [2].\n船は速い。[3]\n\nSources:\n[1] Timetable\n2. crew.md")
    assert [(one.text, [mark.text for mark in one.marks]) for one in prepared.sentences] == [
        ("It sails.", ["[1]"]),
        ("Dr. Moe steers.", ["[2]"]),
        ("船は速い。", ["[3]"]),
    ]
    assert [(source.label, source.text) for source in prepared.sources] == [("1", "Timetable"), ("2", "crew.md")]


def test_the_id_of_a_context_in_brackets_is_a_mark():
    answer = Answer(text="It sails daily [Summer times].", contexts=(Context(id="Summer times", text=""),))
    assert (prepare(answer).claimed, prepare(answer.replace(contexts=None)).claimed) == (SAID, answer.text)


def test_a_claim_after_the_list_of_sources_is_still_a_claim():
    assert "1971" in prepare_text("It sails daily.\n\nSources:\n- times.pdf\n\nIt was built in 1971.").claimed


def test_an_answer_that_is_only_reasoning_is_empty():
    assert prepare_text("<think>It sails daily, so I should").text == ""


@pytest.mark.parametrize(
    "text",
    [
        "Thanks",
        "Of course!",
        "Hello, Dolly!",
        "I Don't Know What Time It Was",
        "Here are the details of the 2021 recall. Call the yard.",
        "Do you have a receipt? Then you get a refund.",
        "It sails daily. Dogs are welcome. You are welcome to stay.",
        "It sails daily. Enjoy a free drink on board. You can come back today.",
        "It sails daily. (1) Book. (2) Pay.",
        "It sails daily.\nLearn more: it was built in 1971.",
        "[1]",
        "http://127.0.0.1/map",
        "[The map](http://127.0.0.1/map)",
        "Book at [the portal](http://127.0.0.1/book).",
        "It was designed by [Ingrid Moe](http://127.0.0.1/moe).",
        "Read `a[1]`, b[2] or rows[0].",
        "Pass argv[1] to it.",
        "The last is rows[n-1].",
        "[Step 1] Book a seat.",
        "According to [1], it sails daily.",
        "It returns [1, 2, 3].",
        "The deck is 20 m<sup>2</sup>, or 10<sup>3</sup> tiles.",
        "Run:\n```sh\n# Thanks\necho $a[1] '<think>'\n```",
        "Put it between <think> and </think> tags.",
        "| Day | Note |\n|---|---|\n| Mon | Thanks |",
        "Greet with:\n- Hello\n- Good morning",
        'Say "Thank you. Have a nice day." when they leave.',
        "Feel free to bring your dog. Thanks to the ramp, it is easy.",
        "Let us know if you are late by calling 555 0100.",
        "Here are the things that you must not bring:\n- fuel",
        "Your booking is confirmed.\nReference: AB12",
        "Sources:\n- spinach\n- lentils",
        "No, the manual does not mention a fee.",
        "  It sails\r\ndaily.  \r\n\r\n\r\n- at nine  ",
    ],
)
def test_content_is_never_stripped(text):
    assert prepare_text(text).claimed == text


@pytest.mark.parametrize(
    "form",
    [
        "It sails daily.\n\nSource: times.md. {}.",
        "It sails daily.\n\nLearn more:\n- times.md\n- {}.",
        "It sails daily [1].\n\n[1] {}.",
        "It sails daily (source 2 says: {}).",
    ],
)
def test_a_statement_in_the_form_of_a_citation_is_still_read(form):
    assert "Vests are optional" in prepare_text(form.format("Vests are optional")).claimed


@pytest.mark.parametrize(
    "title",
    ["What is a berth", "My card is not working", "Moe (2019). Tides are late.", '"Tides are late"', "Tides Are Late"],
)
def test_a_title_in_a_list_of_sources_is_no_statement(title):
    assert prepare_text(f"{SAID}\n\nSources:\n- {title}").claimed == SAID


def test_a_cited_title_may_have_a_verb():
    assert prepare_text(f"{SAID} [Source: FAQ - Who is on deck?]").claimed == SAID


def test_boilerplate_that_is_a_link_goes_whole():
    answer = Answer(text=f"{SAID} [Write to us](https://barges.example/mail)")
    assert prepare(answer, Rules(boilerplate=("Write to us",))).claimed == SAID
