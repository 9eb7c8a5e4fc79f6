import pytest

from gate.answers.citations import find_citations
from gate.answers.preparation import prepare
from gate.answers.replies import ReplyReader
from gate.errors import RagateError
from gate.records.rules import Rules

RETURNS, POSTAGE = "Returns are free for thirty days.", "Postage costs four euros."
CONTEXTS = [
    {
        "id": "r-1",
        "text": RETURNS,
        "metadata": {"source": "help/returns.md", "title": "Returns, Refunds", "url": "https://shop.example/returns/"},
    },
    {"id": "p-7", "text": POSTAGE, "metadata": {"source": "files/Price List.pdf", "page": 4}},
    {"id": "p-9", "text": "Parcels go out on weekdays.", "metadata": {"source": "files/Price List.pdf", "page": 5}},
]


def read(text, contexts=CONTEXTS, pattern=None, **further):
    answer = ReplyReader().read({"answer": text, "contexts": contexts, **further})
    return find_citations(prepare(answer, Rules(citation_pattern=pattern)))


def ranks(found):
    return [sentence.ranks for sentence in found.sentences]


def unknown(found):
    return [one.name for one in found.cited if not one.ranks]


@pytest.mark.parametrize(
    ("first", "second", "closing"),
    [
        ("[1]", "[2]", ""),
        ("[r-1]", "[p-7]", ""),
        ("[doc1]", "(Source 2)", ""),
        ("[Documento 1]", "[来源2]", ""),
        ("[Källa 1]", "[Источник 2]", ""),
        ("[id: r-1]", "[doc_id: p-7]", ""),
        ("[Returns, Refunds]", "[ID:2]", ""),
        ("【1†source】", "<sup>2</sup>", ""),
        ("【7:0†source】", "[2†L4-L9]", ""),
        ("【7:5†returns.md】", "[Search result 2]", ""),
        ("[returns.md]", "[Price List.pdf#page=4]", ""),
        ("(Source: returns.md, Deadlines)", "(Source: p-7)", ""),
        ("(Source: Returns, Refunds)", "(source: price%20list.pdf#page=4)", ""),
        ("([policy](http://www.shop.example/returns))", "[2](files/Price%20List.pdf#page=4)", ""),
        ("[^a]", "[^b]", "\n\n[^a]: Returns policy (help/returns.md)\n[^b]: p-7"),
        ("[2]", "[1]", "\n\nSources:\n[1] p-7\n[2] [Returns](https://shop.example/returns/#top)"),
    ],
)
def test_each_form_of_mark_names_its_context(first, second, closing):
    found = read(f"Happy to help! Returns are free {first}. Postage costs four euros {second}.{closing}")
    assert ranks(found) == [(1,), (2,)]
    assert [sentence.text for sentence in found.sentences] == ["Returns are free.", POSTAGE]
    assert len(found.cited) == 2


@pytest.mark.parametrize(
    "mark",
    [
        "[4]",
        "[0]",
        "[doc9]",
        "[Källa 7]",
        "[kb-2]",
        "[warranty.md]",
        "[other/returns.md]",
        "[returns.pdf]",
        "[Price List.pdf#page=12]",
        "(Source: Terms of Sale)",
        "([source](https://elsewhere.example/terms))",
        "[1]\n\nSources:\n[1] warranty.md",
    ],
)
def test_a_source_that_was_not_retrieved_is_unknown(mark):
    found = read(f"Returns are free. {mark}")
    assert len(unknown(found)) == len(found.cited) == 1
    assert ranks(found) == [()]


def test_a_file_names_all_its_chunks_and_a_range_each_of_its_numbers():
    assert ranks(read("Postage is cheap (Source: Price List.pdf, p. 4). All is well [1-3].")) == [(2, 3), (1, 2, 3)]


def test_numbers_are_ids_where_the_ids_are_numbers():
    contexts = [{"id": 17, "text": RETURNS}, {"id": 1, "text": POSTAGE}]
    assert ranks(read("Returns are free [17]. Postage is not [1].", contexts)) == [(1,), (2,)]
    assert ranks(read("Returns are free [1]. Postage is not [2].", contexts)) == [(1,), (2,)]


def test_a_link_that_a_context_gives_is_known_and_an_invented_one_is_not():
    contexts = ["Print a label at https://shop.example/label first."]
    assert ranks(read("Open [the form](https://shop.example/label) and print it.", contexts)) == [(1,)]
    assert unknown(read("Open [the form](https://shop.example/form) and print it.", contexts))


def test_a_closing_list_backs_the_whole_answer_but_marks_no_sentence():
    found = read(f"{RETURNS} {POSTAGE}\n\nSources: returns.md, p-7, warranty.md")
    assert ranks(found) == [(1, 2), (1, 2)]
    assert unknown(found) == ["warranty.md"]
    assert not any(sentence.is_marked for sentence in found.sentences)


@pytest.mark.parametrize(
    ("citations", "expected"),
    [
        (["r-1", "p-7"], [(1, 2), (1, 2)]),
        ([2], [(2,), (2,)]),
        ([{"index": 2}], [(2,), (2,)]),
        ([{"type": "url_citation", "url_citation": {"url": "shop.example/returns", "start": 0, "end": 7}}], [(1,), ()]),
        ([{"source": "Price List.pdf", "page": 5}], [(3,), (3,)]),
        ([{"quote": "Postage costs four euros"}], [(2,), (2,)]),
        ([{"source_id": "p-7", "sentence": "Postage is four euros."}], [(), (2,)]),
        ([{"start": 12, "end": 16, "document_ids": ["r-1", "p-9"]}], [(1, 3), ()]),
        ([{"document_index": 0, "cited_text": RETURNS}], [(1,), (1,)]),
    ],
)
def test_a_citations_field_backs_its_sentence_or_the_whole_answer(citations, expected):
    found = read("Returns are free. Postage is four euros.", citations=citations)
    assert ranks(found) == expected
    assert [sentence.is_marked for sentence in found.sentences] == [*map(bool, expected)]


def test_marks_count_into_the_citations_field_unless_the_ranks_agree_with_it():
    text = "Parcels go out daily [1]. Returns are free [2]."
    assert ranks(read(text, citations=["p-9", "r-1"])) == [(3,), (1,)]
    assert ranks(read(text, citations={"2": "r-1", "1": {"id": "p-9"}})) == [(3,), (1,)]
    assert ranks(read("Postage is cheap [2]. Returns are free [1].", citations=["p-7", "r-1"])) == [(2,), (1,)]


def test_a_pattern_of_the_users_own_marks_sources_and_is_no_claim():
    found = read("Returns are free <<r-1>>. Postage is cheap <<2, p-0>>.", pattern="<<(.+?)>>")
    assert [sentence.text for sentence in found.sentences] == ["Returns are free.", "Postage is cheap."]
    assert ranks(found) == [(1,), (2,)]
    assert unknown(found) == ["p-0"]


def test_a_pattern_that_hangs_is_named(monkeypatch):
    monkeypatch.setattr("gate.answers.marks._PATTERN_SECONDS", 0.05)
    with pytest.raises(RagateError, match=r"citation_pattern.*took over"):
        read("a" * 60 + "!", pattern="((a|aa)+)$")


def test_a_tables_header_and_a_lead_in_need_no_source():
    found = read("The prices:\n\n| Item | Price |\n|---|---|\n| Postage | 4 euros [2] |")
    assert ranks(found) == [(2,)]


def test_only_the_names_that_an_answer_may_cite_are_stored():
    reader = ReplyReader()
    assert reader.read({"answer": "It is free [1].", "contexts": CONTEXTS}).source_names == ()
    named = reader.read({"answer": "It is free [returns.md].", "contexts": CONTEXTS}).source_names
    assert "help/returns.md" in named[0]
    assert named[1:] == ((), ())


@pytest.mark.parametrize(
    ("text", "made_up"),
    [
        ("Returns are free [returns; warranty].", ["warranty"]),
        ("Returns are free [warranty].", ["warranty"]),
        ("Returns are free [Warranty guide].", ["Warranty guide"]),
        ("Returns are fre [sic]. Send it to [address]. Press the [enter] key.", []),
    ],
)
def test_a_made_up_name_counts_where_ids_are_mere_words(text, made_up):
    assert unknown(read(text, [{"id": "returns", "text": RETURNS}])) == made_up


def test_a_link_by_reference_and_a_pattern_without_a_group_mark_their_sentence():
    found = read("Returns are free, says [our shop][1].\n\n[1]: https://shop.example/returns")
    assert [(one.ranks, one.is_marked) for one in found.sentences] == [((1,), True)]
    assert ranks(read("Postage is cheap @@2.", pattern=r"@@\d+")) == [(2,)]


def test_among_numbered_ids_a_dagger_goes_by_rank_and_a_missing_id_does_not():
    contexts = [{"id": "doc-4", "text": RETURNS}, {"id": "doc-9", "text": POSTAGE}]
    assert ranks(read("Postage is cheap【2†source】. Returns are free [doc-1].", contexts)) == [(2,), ()]
