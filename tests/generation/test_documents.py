import pytest

from gate.answers.quotes import quote_test
from gate.errors import RagateError
from gate.generation.corpus import Document, find_documents, read_corpus
from gate.generation.passages import split_passages
from tests.support.pdf import pdf_of

FACT = "The café on the north pier serves soup until the last ferry has left the harbour for the night."
FORMS = {
    "a.md": f"---\ntitle: Guide\n---\nimport T from 't'\n\n- [Home](/)\n\n## Food {{#food}}\n\n:::tip\n{FACT}\n:::\n",
    "mkdocs.md": f"---\n# Ours\ntitle: Guide\n---\nHome | The old harbour | Ferry times | Write to us\n\n## Food\n\n"
    f'!!! tip "Soup"\n\n    {FACT}\n\nNext: [Dogs](dogs.md), and where they may be walked\n',
    "sphinx.rst": f"Guide\n=====\n\nFood\n----\n\n.. only::\n   :class: new\n\n   {FACT}\n",
    "menu.txt": f"Guide\n=====\n\nFood\n\nHome > The old harbour > Where to eat > Cafes\n\n{FACT}\n",
    "b.html": f'<h1>Guide</h1><h2>Food</h2><p>{FACT}</p><div class="js-cookie-bar">We use cookies on this site.</div>',
    "a.txt": f"Guide\n=====\n\nFood\n\n{FACT}\n",
    "a.rst": f"Guide\n=====\n\n.. toctree::\n\n   other\n\n.. include:: b.txt\n\nFood\n----\n\n.. note:: {FACT}\n",
    "a.html": "<title>Guide</title><nav>A menu that leads to all the other pages of this guide</nav><h2>Food"
    '<a class="headerlink">¶</a></h2><script>var x</script><div>'
    + FACT.replace("é", "&eacute;").replace("soup", "<b>soup</b>")
    + "</div><footer>Small print that is repeated at the foot of every page</footer>",
}


def save(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())


def passages(folder):
    return [each for each in split_passages(read_corpus(["."], folder, "PATH").documents) if each.is_askable]


@pytest.mark.parametrize("name", FORMS)
@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-16", "\r\n"), ("cp1252", "\r\n")])
def test_each_format_gives_its_headings_and_content_and_nothing_else(tmp_path, name, encoding, newline):
    save(tmp_path, {name: FORMS[name].replace("\n", newline).encode(encoding)})

    assert [(each.headings, each.text) for each in passages(tmp_path)] == [(("Guide", "Food"), FACT)]
    assert quote_test(FACT)(read_corpus([name], tmp_path, "PATH").documents[0].letters)


def test_a_pdf_loses_its_running_header_and_page_numbers(tmp_path):
    first, second = "Tickets for the night ferry are sold at the kiosk beside the", "old customs house."
    pages = [["Harbour guide", "Tickets", first, second, "Page 1"], ["Harbour guide", "Dogs", first.upper(), "Page 2"]]
    save(tmp_path, {"a.pdf": pdf_of(pages)})

    assert [(each.headings, each.text) for each in passages(tmp_path)] == [
        (("Tickets",), f"{first} {second}"),
        (("Dogs",), first.upper()),
    ]


@pytest.mark.parametrize(
    ("patterns", "found"),
    [
        (["."], ["README.md", "docs/a.md", "docs/old/b.HTML", "docs/x[1].txt"]),
        (["docs", "!docs/old"], ["docs/a.md", "docs/x[1].txt"]),
        (["**/*.md"], ["README.md", "docs/a.md"]),
        (["docs\\**\\*"], ["docs/a.md", "docs/old/b.HTML", "docs/x[1].txt"]),
        (["docs/x[1].txt", "docs/*.csv"], ["docs/prices.csv", "docs/x[1].txt"]),
    ],
)
def test_patterns_find_documents_and_not_a_project_s_other_files(tmp_path, patterns, found):
    others = ["LICENSE.md", "requirements.txt", "app.py", "node_modules/x/a.md", ".venv/a.md", "docs/prices.csv"]
    save(tmp_path, dict.fromkeys(["README.md", "docs/a.md", "docs/old/b.HTML", "docs/x[1].txt", *others], "Text"))

    assert [path.relative_to(tmp_path).as_posix() for path in find_documents(patterns, tmp_path)] == found


def test_what_cannot_be_read_is_named_and_left_out(tmp_path):
    save(tmp_path, {"a.md": FACT, "cut.pdf": b"%PDF-1.4", "scan.pdf": pdf_of([[]]), "w.docx": b"PK"})
    corpus = read_corpus([".", "dcos"], tmp_path, "PATH")

    assert [document.name for document in corpus.documents] == ["a.md"]
    for said in ('"dcos" matches no file', ".docx files are not read", "cut.pdf: cannot be read", "scan.pdf: holds no"):
        assert said in " ".join([*corpus.notes, *corpus.page_notes])


def test_no_document_at_all_is_an_error(tmp_path):
    with pytest.raises(RagateError, match='PATH: "dcos" matches no file; name a folder'):
        read_corpus(["dcos"], tmp_path, "PATH")


def test_plain_text_tells_an_indented_listing_from_an_indented_paragraph():
    text = "Fuel\n\n    pump.rate = litres(102)\n\n    The pump (diesel only) stands behind the boathouse."

    assert [block.kind for block in Document("a.txt", ".txt", text).blocks()] == ["heading", "code", "prose"]


def test_no_paragraph_of_a_pdf_is_joined_across_a_line_of_its_contents():
    first, last = "The pump stands behind the boathouse and it", "Berths are let by the night at the office."
    blocks = Document("a.pdf", ".pdf", f"{first}\nCranes . . . . . . . 12\n{last}").blocks()

    assert [block.text for block in blocks if block.kind == "prose"] == [first, last]


@pytest.mark.parametrize(
    ("encoding", "text"), [("windows-1251", "Паром ходит"), ("shift_jis", "港のフェリー"), ("iso-8859-1", "Où ça")]
)
@pytest.mark.parametrize("is_saved_again", [False, True])
def test_a_page_is_read_in_the_encoding_that_it_names(tmp_path, encoding, text, is_saved_again):
    page = f'<meta charset="{encoding}"><p>{text}</p>'
    save(tmp_path, {"a.html": page.encode("utf-8" if is_saved_again else encoding)})
    corpus = read_corpus(["."], tmp_path, "PATH")

    assert [block.text for block in corpus.documents[0].blocks()] == [text]
    assert bool(corpus.page_notes) != is_saved_again


def test_a_table_without_a_header_keeps_its_rows_together():
    page = "<table><tr><td>Soup</td><td>4 crowns</td></tr><tr><td>Tea</td><td>2 crowns</td></tr></table>"

    assert [block.text for block in Document("a.html", ".html", page).blocks()] == ["Soup | 4 crowns\nTea | 2 crowns"]
