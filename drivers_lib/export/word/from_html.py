"""What has no record, such as markdown or a DataFrame, is read from the page's HTML."""

import re
from base64 import b64decode, b64encode
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from docx.opc.constants import RELATIONSHIP_TYPE
from lxml import etree, html
from lxml.html import HtmlElement
from nbconvert.filters import strip_ansi

from drivers_lib.core.records import ShownColumn
from drivers_lib.export.office.words import legible
from drivers_lib.export.word.body import Body
from drivers_lib.export.word.formulas import equation
from drivers_lib.export.word.styles import in_list
from drivers_lib.export.word.tables import table, text_column
from drivers_lib.export.word.text import (
    BOLD,
    ITALIC,
    character_style,
    listing,
    paragraph,
    run,
)

# In the order in which Word wants a run's properties.
LOOKS = {
    ("code", "kbd", "tt"): character_style("Inline Code"),
    ("a",): character_style("Hyperlink"),
    ("b", "strong"): BOLD,
    ("i", "em"): ITALIC,
    ("s", "del"): "<w:strike/>",
    ("sub",): '<w:vertAlign w:val="subscript"/>',
    ("sup",): '<w:vertAlign w:val="superscript"/>',
}
HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
STYLES = {"blockquote": "Quote", "figcaption": "caption", "summary": "Finding"}
CLASSES = {"finding": "Finding", "note": "Exhibit Note", "caution": "Caution"}
BLOCKS = {"p", "div", "ul", "ol", "li", "pre", "table", "figure", "details", "section", "dl", "dt"}
BLOCKS |= {"dd", "hr", *HEADINGS, *STYLES}
UNSEEN = ("style", "script", "template", "button", "input", "select")
FOLDED_CELLS = "//details[div/@class='highlight']"  # code that the author set aside
SVG = 'xmlns="http://www.w3.org/2000/svg"'
PICTURE = re.compile(r"data:image/([\w+]+);base64,([\w+/=\s]+)")


class _Place(NamedTuple):
    """How the paragraphs inside an element are set."""

    style: str = "Body Text"
    layout: str = ""
    depth: int = 0  # of lists


def add_html(body: Body, source: str) -> None:
    parser = html.HTMLParser(remove_comments=True, remove_pis=True, huge_tree=True)
    source = re.sub(r"(?s)<svg\b.*?</svg>", _as_image, legible(strip_ansi(source)))
    root = html.document_fromstring(f"<body>{source}</body>", parser=parser)
    for each in [*root.iter(*UNSEEN), *root.xpath(FOLDED_CELLS)]:
        each.drop_tree()
    _add_inside(body, root, _Place())


def picture_in(source: str) -> tuple[str, bytes] | None:
    """The kind and the content of the first picture that some HTML holds."""
    found = PICTURE.search(source)
    return (found[1], b64decode(found[2])) if found else None


def _as_image(svg: re.Match[str]) -> str:
    """Read as HTML, a drawing would lose the letter case that its names need."""
    source = svg[0] if "xmlns=" in svg[0] else svg[0].replace("<svg", f"<svg {SVG}", 1)
    try:
        etree.fromstring(source)
    except etree.XMLSyntaxError:
        return "<i>A drawing, which report.html shows</i>"
    return f'<img src="data:image/svg+xml;base64,{b64encode(source.encode()).decode()}">'


def _add_inside(body: Body, parent: HtmlElement, place: _Place) -> None:
    runs = _text(parent.text, "", first=True)
    for child in parent:
        if child.tag in BLOCKS or any(inner.tag in BLOCKS for inner in child.iterdescendants()):
            body.add(paragraph(runs, place.style, place.layout))
            written = len(body.blocks)
            _add_block(body, child, _continued(place) if runs else place)
            place = _continued(place) if runs or any(body.blocks[written:]) else place
            runs = _text(child.tail, "", first=True)
        else:
            runs += _runs(body, child, set())
            runs += _text(child.tail, "", first=not runs)
    body.add(paragraph(runs, place.style, place.layout))


def _continued(place: _Place) -> _Place:
    """Only an item's first paragraph has the bullet."""
    if not place.depth:
        return place
    return _Place(layout=f'<w:ind w:left="{360 * place.depth}"/>', depth=place.depth)


def _add_block(body: Body, block: HtmlElement, place: _Place) -> None:
    if block.tag in HEADINGS:
        body.heading(_words(block), int(block.tag[1]), _runs(body, block, set()))
    elif block.tag == "pre":
        body.add(listing(block.text_content()))
    elif block.tag == "table":
        body.add(*(paragraph(run(_words(each)), "caption") for each in block.findall("caption")))
        body.add(table(_columns(block), body.room))
    elif block.tag in ("ul", "ol"):
        key, style = body.styles.bullets, "List Bullet"
        if block.tag == "ol":
            start = _whole(block, "start")
            key, style = body.styles.new_list(numbered=True, start=start), "List Number"
        for item in block:
            _add_inside(body, item, _Place(style, in_list(key, place.depth), place.depth + 1))
    else:
        style = STYLES.get(block.tag) or CLASSES.get(block.get("class"), place.style)
        _add_inside(body, block, place._replace(style=style))


def _runs(body: Body, element: HtmlElement, within: set[str]) -> str:
    if element.tag == "math":
        return equation(element)
    if element.tag == "br":
        return run("\n")
    if element.tag == "img":
        return _image(body, element.get("src", ""), element.get("alt", ""))
    within = within | {element.tag}
    looks = {look.split()[0]: look for tags, look in LOOKS.items() if within.intersection(tags)}
    look = "".join(looks.values())
    runs = _text(element.text, look)
    for child in element:
        runs += _runs(body, child, within) + _text(child.tail, look)
    if element.tag == "a" and re.match("https?:|mailto:", address := element.get("href", "")):
        key = body.document.part.relate_to(address, RELATIONSHIP_TYPE.HYPERLINK, is_external=True)
        return f'<w:hyperlink r:id="{key}">{runs}</w:hyperlink>'
    return runs


def _image(body: Body, source: str, alt: str) -> str:
    """Only a picture that the notebook holds: nothing is fetched."""
    with suppress(OSError, ValueError):  # it is damaged, and a browser would show its alt text too
        if found := picture_in(source):
            kind, content = found
            add = body.drawings.svg if kind == "svg+xml" else body.drawings.picture
            return add(content, alt or "A figure")
    return run(alt, ITALIC)


def _text(words: str | None, look: str, *, first: bool = False) -> str:
    spaced = re.sub(r"[ \t\r\n]+", " ", words or "")
    return run(spaced.lstrip(" ") if first else spaced, look)


def _words(element: HtmlElement) -> str:
    return " ".join(element.text_content().split())


def _whole(element: HtmlElement, name: str) -> int:
    typed = element.get(name, "")
    return int(typed) if typed.isdecimal() else 1


def _columns(element: HtmlElement) -> list[ShownColumn]:
    """Several rows of headings, as a DataFrame's may be, become one."""
    rows = element.xpath("tr | */tr")
    headings = len(element.xpath("thead/tr") or element.xpath("(tr | */tr)[1][not(td)]"))
    return [
        text_column(" ".join(filter(None, cells[:headings])), cells[headings:])
        for cells in _grid(rows)
    ]


def _grid(rows: list[HtmlElement]) -> Iterator[list[str]]:
    """Each column's texts. A cell that spans others is repeated in them."""
    texts: dict[tuple[int, int], str] = {}
    for down, row in enumerate(rows):
        across = 0
        for cell in row:
            while (down, across) in texts:
                across += 1
            for below in range(down, down + _whole(cell, "rowspan")):
                for beside in range(across, across + _whole(cell, "colspan")):
                    texts[below, beside] = _words(cell)
    for across in range(1 + max((across for _, across in texts), default=-1)):
        yield [texts.get((down, across), "") for down in range(len(rows))]
