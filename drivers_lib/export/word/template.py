"""The document that a report starts from: the design of the user's template, or a plain one."""

import io
import re
import zipfile
from collections.abc import Iterator

import docx
from docx.document import Document
from docx.opc.constants import RELATIONSHIP_TYPE as Link
from docx.oxml import parse_xml
from docx.oxml.ns import qn
from docx.oxml.xmlchemy import BaseOxmlElement
from docx.shared import Mm
from lxml import etree

from drivers_lib.core.errors import DriversError
from drivers_lib.export.description import Brand
from drivers_lib.export.office.files import rezipped
from drivers_lib.export.office.paints import in_brand_colors
from drivers_lib.export.office.words import legible
from drivers_lib.export.word.styles import W, size

# The parts and the settings that make a template's look. All others may tell of its old text.
DESIGN = (Link.STYLES, Link.NUMBERING, Link.THEME, Link.FONT_TABLE, Link.SETTINGS)
SETTINGS = (
    "embedTrueTypeFonts displayBackgroundShape mirrorMargins defaultTabStop autoHyphenation "
    "evenAndOddHeaders characterSpacingControl compat themeFontLang clrSchemeMapping"
)
REVISIONS = (
    ".//w:del | .//w:moveFrom | .//w:r[w:commentReference] | .//w:commentRangeStart"
    " | .//w:commentRangeEnd | .//w:moveFromRangeStart | .//w:moveFromRangeEnd"
    " | .//w:moveToRangeStart | .//w:moveToRangeEnd | .//*[contains(local-name(), 'PrChange')]"
    " | .//w:sdtPr/w:placeholder | .//w:printerSettings"
)
PLAIN_STYLES = (
    f"<w:styles {W}><w:docDefaults><w:rPrDefault><w:rPr>"
    '<w:rFonts w:asciiTheme="minorHAnsi" w:hAnsiTheme="minorHAnsi" w:cstheme="minorBidi"/>'
    f'<w:color w:val="1F2933"/>{size(10)}<w:lang w:val="en-GB"/></w:rPr></w:rPrDefault>'
    '<w:pPrDefault><w:pPr><w:spacing w:line="269" w:lineRule="auto"/></w:pPr></w:pPrDefault>'
    '</w:docDefaults><w:style w:type="paragraph" w:default="1" w:styleId="Normal">'
    '<w:name w:val="Normal"/><w:qFormat/><w:pPr><w:widowControl/></w:pPr></w:style></w:styles>'
)


def open_document(brand: Brand, title: str) -> Document:
    """With an empty body, and nothing that describes any other document."""
    document = _open_template(brand.word_template) if brand.word_template else _plain(brand)
    if not any(link.reltype == Link.THEME for link in document.part.rels.values()):
        # Charts take their colours from it.
        document.part.relate_to(_plain(brand).part.part_related_by(Link.THEME), Link.THEME)
    _keep_last_page_setup(document)
    _keep_only_the_design(document)
    for margin in margins(document, Link.HEADER) + margins(document, Link.FOOTER):
        _accept_revisions(margin)
        _restate(margin, {"title": title, "author": brand.author, "creator": brand.author})
    return document


def margins(document: Document, kind: str) -> list[BaseOxmlElement]:
    """The document's headers, or its footers."""
    return [
        link.target_part.element for link in document.part.rels.values() if link.reltype == kind
    ]


def _open_template(content: bytes) -> Document:
    try:
        return docx.Document(io.BytesIO(rezipped(content, b"document")))
    except (zipfile.BadZipFile, KeyError, ValueError, etree.XMLSyntaxError) as error:
        raise DriversError("The brand's word_template is not a Word file.") from error


def _plain(brand: Brand) -> Document:
    document = docx.Document()
    document.styles.element[:] = parse_xml(PLAIN_STYLES)
    document.part.numbering_part.element[:] = []
    # Or Word would open it in compatibility mode, as a file of Word 2010.
    document.settings.element.xpath(".//*[@w:name='compatibilityMode']")[0].set(qn("w:val"), "15")
    page = document.sections[0]
    page.page_width, page.page_height, page.footer_distance = Mm(210), Mm(297), Mm(10)
    page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = Mm(20)
    theme = document.part.part_related_by(Link.THEME)
    theme._blob = in_brand_colors(theme.blob, brand)
    return document


def _keep_last_page_setup(document: Document) -> None:
    """A template's first section may be a cover. Its last may inherit the headers of any."""
    body = document.element.body
    references = body.xpath(".//w:sectPr/w:headerReference | .//w:sectPr/w:footerReference")
    latest = {(each.tag, each.get(qn("w:type"))): each for each in references}
    setup = body.get_or_add_sectPr()
    # A header that no page shows would still be in the file.
    shown = {
        "default": True,
        "first": document.sections[-1].different_first_page_header_footer,
        "even": document.settings.odd_and_even_pages_header_footer,
    }
    kept = [each for (_, pages), each in latest.items() if shown.get(pages)]
    setup[:] = [*kept, *(each for each in setup if each not in references)]
    body[:] = [setup]
    _accept_revisions(document.element)
    for background in document.element.xpath("w:background[.//@r:id]"):
        document.element.remove(background)


def _keep_only_the_design(document: Document) -> None:
    main, package = document.part, document.part.package
    for key, link in list(package.rels.items()):
        if link.reltype != Link.OFFICE_DOCUMENT:
            del package.rels[key]
    used = document.element.xpath(".//@r:id")
    for key, link in list(main.rels.items()):
        if link.reltype not in DESIGN and key not in used:
            del main.rels[key]
    settings, kept = document.settings.element, {qn(f"w:{name}") for name in SETTINGS.split()}
    settings[:] = [setting for setting in settings if setting.tag in kept]
    main.part_related_by(Link.SETTINGS).rels.clear()


def _accept_revisions(root: BaseOxmlElement) -> None:
    for each in root.xpath(REVISIONS):
        each.getparent().remove(each)
    etree.strip_tags(root, qn("w:ins"), qn("w:moveTo"))


def _restate(margin: BaseOxmlElement, ours: dict[str, str]) -> None:
    """A field or a bound control still shows the old document's title, client or heading."""
    for shows, texts in [*_fields(margin), *_controls(margin)]:
        if shows not in ("page", "numpages", "sectionpages", "symbol"):
            for place, text in enumerate(texts):
                text.text = "" if place else legible(ours.get(shows, ""))
    for control in margin.xpath(".//w:sdtPr/w:date"):
        control.attrib.clear()


def _fields(margin: BaseOxmlElement) -> Iterator[tuple[str, list[BaseOxmlElement]]]:
    """What each field shows, and the texts of its last result."""
    found = [
        (f.get(qn("w:instr")), list(f.iter(qn("w:t")))) for f in margin.iter(qn("w:fldSimple"))
    ]
    opened: list[tuple[list[str], list[BaseOxmlElement]]] = []
    for each in margin.xpath(".//w:fldChar | .//w:instrText | .//w:t"):
        mark = each.get(qn("w:fldCharType"))
        if mark == "begin":
            opened.append(([], []))
        elif opened and mark == "end":
            instruction, texts = opened.pop()
            found.append(("".join(instruction), texts))
        elif opened and each.tag == qn("w:instrText"):
            opened[-1][0].append(each.text or "")
        elif opened and each.tag == qn("w:t"):
            opened[-1][1].append(each)
    for code, texts in found:
        words = re.findall(r"\w+", code.lower().replace("docproperty", ""))
        yield "".join(words[:1]), texts


def _controls(margin: BaseOxmlElement) -> Iterator[tuple[str, list[BaseOxmlElement]]]:
    """The same for controls that are bound to a property. They are unbound as they are found."""
    for binding in margin.xpath(".//w:sdtPr/*[local-name()='dataBinding']"):
        settings = binding.getparent()
        settings.remove(binding)
        shows = re.findall(r"[a-z]\w+", binding.get(qn("w:xpath"), "").lower())[-1:]
        yield "".join(shows), list(settings.getparent().iter(qn("w:t")))
