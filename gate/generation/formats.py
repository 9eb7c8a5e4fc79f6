"""Reads Markdown, reStructuredText, plain text, HTML and PDF into blocks of text."""

import re
import textwrap
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from functools import cache
from typing import TYPE_CHECKING, Literal, NamedTuple

from gate.errors import RagateError

if TYPE_CHECKING:
    from docutils.nodes import Element
    from markdown_it import MarkdownIt
    from selectolax.lexbor import LexborNode

BlockKind = Literal["heading", "prose", "table", "code", "navigation"]

_MOSTLY = 0.6
_MENU_ITEM = r"[^\s\d|>»›·•]+(?: [^\s\d|>»›·•]+){0,2}"
_MENU = re.compile(rf"{_MENU_ITEM}(?: [|>»›·•] {_MENU_ITEM}){{2,}}(?<![.!?:])")
"""A menu or a trail of breadcrumbs, which may have lost its links: `Home > Help > Returns`."""
_TEMPLATE_CODE = re.compile(r"\{%.{0,500}?%\}|\{\{.{0,500}?\}\}|\{#.{0,500}?#\}|<%.{0,500}?%>", re.S)
"""The tags of Jinja, Liquid, Handlebars and the like. A site's theme is made of them, and no reader sees them."""

_FRONT_MATTER = re.compile(r"\A\s*(---|\+\+\+)[ \t]*\n((?:\s*#[^\n]*+)*\s*[\w-]+\s*[:=].*?)\n\1[ \t]*$", re.S | re.M)
_TITLE = re.compile(r"""^title\s*[:=]\s*["']?(.+?)["']?\s*$""", re.M)
_LINK = re.compile(r"!?\[((?:[^\[\]]|\[[^\[\]]*\])*)\](?:\([^()]*\)|\[[^\[\]]*\])")
_ANCHOR = re.compile(r"\s*\{[^{}]*\}\s*$")
# Lines that only a site's builder reads: MDX's imports, and the fences of admonitions, tabs and includes.
_BUILDER_LINE = re.compile(r"""^(?:import .+ from ["'].*|export .*|(?::::|!!!|\?\?\?|///|===\s|\{[{%*!]).*)$""", re.M)
_OPENS_A_BOX = re.compile(r"\s*(?:!!!|\?\?\?\+?|===) ")
"""MkDocs indents the text of an admonition or a tab, which CommonMark then takes for code."""
_DIRECTIVE = re.compile(r"\s*\.\. +([\w:-]+?):: *(.*)(?:\n +:[\w-]+:.*)*")
_WITHOUT_PROSE = re.compile(
    r"toctree|auto|code|include|raw|test|index|math|graph|plot|python|image|table|highlight|uml"
)
_BLANK_LINE = re.compile(r"\n\s*\n")
_UNDERLINED = re.compile(r"\A(.{1,80})\n[=~-]{3,}[ \t]*$", re.M)
_OF_CODE = re.compile(r"[=(){}\[\]<>_\\$@#/]")
_HEADING_WORDS = 8

_UNSEEN = "script, style, template, noscript, svg, .headerlink, .hash-link"
_FURNITURE = """
    nav, footer, aside:not(main *, article *), header:not(main *, article *), button, select, dialog,
    [role=navigation], [role=banner], [role=contentinfo], [role=search], [role=dialog],
    .sidebar, #sidebar, .breadcrumb, .breadcrumbs, .toc, .navbar, .footer, #footer, .site-footer, .site-header,
    [class*=cookie-]:not(main *, article *, section), #cookie-banner, #cookie-notice, #cookie-consent
"""
_INLINE = re.compile(
    "-text|a|abbr|b|bdi|cite|code|del|em|font|i|img|ins|kbd|label|mark|q|s|samp|small|span|strong|su[bp]|time|tt|u|var|wbr"
)
_HEADING = re.compile(r"h([1-6])")
_LEADER = re.compile(r"(?:\. ?){6}")
"""The dots that lead to a page's number, in a table of contents or an index."""
_MARGIN = 2
"""How many lines at the top and at the foot of a PDF's page may be a running header or footer."""
_FULL_LINE = 0.75
_LONGEST_CELL = 200


class Block(NamedTuple):
    """A heading, a paragraph, a list's item, a table or a piece of code."""

    kind: BlockKind
    text: str
    """As it stands in the file, where the file is meant to be read as text, so that a quote from it is verbatim."""
    level: int = 0
    """A heading's depth, from 1."""


def _paragraph(text: str, linked: int, visible: int) -> Block:
    """Makes a paragraph's block, given how many of its visible characters are in links. A row of links navigates."""
    if sum(map(len, _TEMPLATE_CODE.findall(text))) > len(text) / 2:
        return Block("code", text)
    return Block("navigation" if linked > _MOSTLY * visible or _MENU.fullmatch(text) else "prose", text)


def _read_markdown(text: str) -> Iterator[Block]:
    if front := _FRONT_MATTER.match(text):
        text = text[front.end() :]
        yield from (Block("heading", title, 1) for title in _TITLE.findall(front[2])[:1])
    lines = text.split("\n")
    tokens = _markdown().parse(text)
    for token, following in zip(tokens, [*tokens[1:], None], strict=False):
        source = "\n".join(lines[slice(*token.map)]) if token.map and token.nesting >= 0 else ""
        if token.type == "heading_open" and following:
            title = _ANCHOR.sub("", _LINK.sub(r"\1", following.content))
            yield Block("heading", re.sub(r"[*`]|<[^<>]*>", "", title).strip(), int(token.tag[1]))
        elif token.type == "paragraph_open" and following:
            yield from _markdown_paragraph(source if "\n" in following.content else following.content)
        elif token.type == "table_open":
            yield Block("table", source)
        elif token.type == "code_block" and token.map and _follows_a_box(lines, token.map[0]):
            yield from _read_markdown(textwrap.dedent(source))
        elif token.type in ("fence", "code_block"):
            yield Block("code", source)
        elif token.type == "html_block":
            yield from _read_html(source)


def _follows_a_box(lines: list[str], start: int) -> bool:
    above = (lines[index] for index in reversed(range(start)))
    return bool(_OPENS_A_BOX.match(next((line for line in above if line[:4].strip() and line[0] != "\t"), "")))


def _markdown_paragraph(source: str) -> Iterator[Block]:
    for part in _BUILDER_LINE.split(source):
        if text := part.strip():
            linked = sum(len(link[1]) for link in _LINK.finditer(text))
            yield _paragraph(text, linked, linked + len(_LINK.sub("", text).strip()))


@cache
def _markdown() -> "MarkdownIt":
    """Makes a parser of blocks only, since the text inside them is kept as it is written."""
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark").enable("table").disable(["inline", "text_join"])


def _read_rst(text: str) -> Iterator[Block]:
    from docutils.frontend import get_default_settings
    from docutils.parsers.rst import Parser
    from docutils.utils import new_document

    settings = get_default_settings(Parser)
    # Sphinx's own directives are errors to docutils, and a document must not pull in other files.
    settings.report_level = settings.halt_level = 5
    settings.file_insertion_enabled = settings.raw_enabled = False
    settings.syntax_highlight, settings.line_length_limit = "none", len(text) + 1
    document = new_document("document", settings)
    Parser().parse(text, document)
    return _rst_blocks(document, 0)


def _rst_blocks(parent: "Element", depth: int) -> Iterator[Block]:
    from docutils import nodes

    for node in parent.children:
        if isinstance(node, nodes.title):
            yield Block("heading", node.astext(), depth if isinstance(parent, nodes.section) else depth + 1)
        elif isinstance(node, nodes.paragraph | nodes.term):
            linked = sum(len(link.astext()) for link in node.findall(nodes.reference))
            linked += sum(len(role.astext()) for role in node.findall(nodes.problematic) if ":doc:" in role.astext())
            yield _paragraph(node.rawsource or node.astext(), linked, len(node.astext()))
        elif isinstance(node, nodes.table):
            rows = ([" ".join(cell.astext().split()) for cell in row.children] for row in node.findall(nodes.row))
            yield Block("table", "\n".join(map(" | ".join, rows)))
        elif isinstance(node, nodes.system_message):
            yield from _sphinx_directive(node.children[-1].astext())
        elif isinstance(node, nodes.FixedTextElement) and not isinstance(node, nodes.Invisible):
            yield Block("code", node.astext())
        elif isinstance(node, nodes.Element) and not isinstance(node, nodes.Special | nodes.field_list):
            yield from _rst_blocks(node, depth + isinstance(node, nodes.section))


def _sphinx_directive(source: str) -> Iterator[Block]:
    """Reads the body of a directive that docutils does not know, such as `function`, `versionadded` or `tab`."""
    if (head := _DIRECTIVE.match(source)) and not _WITHOUT_PROSE.search(head[1]):
        yield Block("code", head[2])
        yield from _read_rst(textwrap.dedent(source[head.end() :]))


def _read_plain(text: str) -> Iterator[Block]:
    """Takes blank lines as the ends of paragraphs, and a short line that is no sentence as a heading."""
    for given in filter(str.strip, _BLANK_LINE.split(text)):
        part = given.strip()
        if given.startswith((" ", "\t", ".. ")) and _is_code(part):
            yield Block("code", part)
            continue
        if underlined := _UNDERLINED.match(part):
            yield Block("heading", underlined[1].strip(), 1)
            part = part[underlined.end() :].strip()
        if (block := _paragraph(part, 0, len(part))).kind == "navigation":
            yield block
        elif "\n" not in part and 0 < len(part.split()) <= _HEADING_WORDS and part[-1] not in ".,;:!。":
            yield Block("heading", part.strip("#= "), 2)
        elif part:
            yield block


def _is_code(text: str) -> bool:
    """Tells an indented listing, or a directive, from an indented paragraph."""
    words = text.split()
    return words[0] == ".." or 3 * sum(bool(_OF_CODE.search(word)) for word in words) >= len(words)


def html_text(markup: str) -> str:
    """Returns all that a browser shows of a page, its navigation included."""
    from selectolax.lexbor import LexborHTMLParser

    body = LexborHTMLParser(markup).body
    return "\n\n".join(block.text for block in _blocks(_without(body, _UNSEEN))) if body else ""


def _read_html(markup: str) -> Iterator[Block]:
    """Reads the page's main content."""
    from selectolax.lexbor import LexborHTMLParser

    page = LexborHTMLParser(markup)
    if title := page.css_first("head > title"):
        yield Block("heading", _squeezed(title.text()), 1)
    if page.body:
        _without(page.body, f"{_UNSEEN}, {_FURNITURE}")
        yield from _blocks(page.css_first("main, [role=main]") or page.body)


def _without(root: "LexborNode", selector: str) -> "LexborNode":
    for node in reversed(root.css(selector)):  # a child goes before its parent
        if node.tag != "body" and not node.css_first("main, [role=main]"):
            node.decompose()
    for line_break in root.css("br"):
        line_break.replace_with(" ")
    return root


def _blocks(parent: "LexborNode") -> Iterator[Block]:
    """Walks the tree. Neighbouring texts and inline elements make one paragraph, whatever element holds them."""
    inline: list[LexborNode] = []
    for node in parent.iter(include_text=True):
        tag = node.tag or ""
        if _INLINE.fullmatch(tag):
            inline.append(node)
        elif node.is_element_node:
            yield from _inline_text(inline)
            inline = []
            if heading := _HEADING.fullmatch(tag):
                yield Block("heading", _squeezed(node.text()), int(heading[1]))
            elif tag == "pre":
                yield Block("code", node.text().strip())
            elif tag == "table" and _holds_data(node):
                rows = (" | ".join(_squeezed(cell.text()) for cell in row.iter()) for row in node.css("tr"))
                yield Block("table", "\n".join(rows))
            else:
                yield from _blocks(node)
    yield from _inline_text(inline)


def _holds_data(table: "LexborNode") -> bool:
    """Tells a table of data, which has a header or only short and plain cells, from one that lays a page out."""
    if table.css_first("th"):
        return not table.css_first("td table")
    is_plain = not table.css_first("td :is(table, a[href], h1, h2, h3, ul, pre)")
    return is_plain and len(table.css("tr")) > 1 and all(len(cell.text()) < _LONGEST_CELL for cell in table.css("td"))


def _inline_text(nodes: "list[LexborNode]") -> Iterator[Block]:
    if text := _squeezed("".join(node.text() for node in nodes)):
        links = (link for node in nodes if node.is_element_node for link in node.css("a[href]"))
        yield _paragraph(text, sum(len(_squeezed(link.text())) for link in links), len(text))


def _squeezed(text: str) -> str:
    return " ".join(text.split())


def pdf_text(data: bytes, place: str) -> str:
    """Returns the text of a PDF, with a form feed between its pages."""
    import pypdfium2

    try:
        with closing(pypdfium2.PdfDocument(data)) as pdf:
            pages = [page.get_textpage().get_text_range() for page in pdf]
    except pypdfium2.PdfiumError as error:
        fix = "save it again, without a password"
        raise RagateError(f"cannot be read as a PDF ({error})", place=place, fix=fix) from error
    if not any(map(str.strip, pages)):
        raise RagateError("holds no text", place=place, fix="if it is a scan, run OCR on it")
    # PDFium leaves one of these marks where it has joined a word that was hyphenated at the end of a line.
    return re.sub("[\x02\ufffe\r]", "", "\f".join(pages))


def _read_pdf(text: str) -> Iterator[Block]:
    """Finds paragraphs and headings by the lengths of the lines, and leaves out running headers and page numbers."""
    pages = [[line.strip() for line in page.split("\n") if line.strip()] for page in text.split("\f")]
    margins = Counter(form for lines in pages for form in {*map(_unnumbered, lines[:_MARGIN] + lines[-_MARGIN:])})
    running = {form for form, times in margins.items() if not form or times >= max(2, len(pages) / 3)}
    for lines in pages:
        body = [
            line
            for index, line in enumerate(lines)
            if _MARGIN <= index < len(lines) - _MARGIN or _unnumbered(line) not in running
        ]
        yield from _pdf_blocks(body)


def _unnumbered(line: str) -> str:
    return re.sub(r"[\d\W]+", "", line)


def _pdf_blocks(lines: list[str]) -> Iterator[Block]:
    full = _FULL_LINE * max(map(len, lines), default=0)
    held: list[str] = []
    for line in lines:
        is_short = len(line) < full
        if _LEADER.search(line):
            if held:
                yield Block("prose", " ".join(held))
                held = []
            yield Block("navigation", line)
        elif is_short and not held and line[-1] not in ".,;:。" and not line[0].islower():
            yield Block("heading", line, 2)
        else:
            held.append(line)
            if is_short:
                yield Block("prose", " ".join(held))
                held = []
    if held:
        yield Block("prose", " ".join(held))


READERS: dict[str, Callable[[str], Iterable[Block]]] = {
    **dict.fromkeys((".md", ".markdown", ".mdx"), _read_markdown),
    **dict.fromkeys((".txt", ".text"), _read_plain),
    ".rst": _read_rst,
    **dict.fromkeys((".html", ".htm"), _read_html),
    ".pdf": _read_pdf,
}
