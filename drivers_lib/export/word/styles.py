"""The styles and lists that a report uses: the template's where it has them, and else ours."""

import re
from html import escape
from typing import NamedTuple

from docx.document import Document
from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.opc.packuri import PackURI
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls, qn
from docx.oxml.numbering import CT_Numbering
from docx.parts.numbering import NumberingPart

from drivers_lib.core.colors import readable
from drivers_lib.export.description import Brand
from drivers_lib.export.word.text import BOLD, ITALIC, KEEP_WITH_NEXT

W = nsdecls("w")
MUTED = '<w:color w:val="5B6470"/>'
MONOSPACE = '<w:rFonts w:ascii="Consolas" w:hAnsi="Consolas" w:cs="Consolas"/>'
WHOLE, ALIKE = "<w:keepLines/>", "<w:contextualSpacing/>"
RULES = (
    '<w:tblPr><w:tblBorders><w:bottom w:val="single" w:sz="4" w:color="C5CBD3"/>'
    '<w:insideH w:val="single" w:sz="4" w:color="E4E7EB"/></w:tblBorders>'
    '<w:tblCellMar><w:left w:w="90" w:type="dxa"/><w:right w:w="90" w:type="dxa"/></w:tblCellMar>'
    '</w:tblPr><w:tblStylePr w:type="firstRow"><w:tcPr><w:tcBorders>'
    '<w:bottom w:val="single" w:sz="8" w:color="6B7480"/></w:tcBorders></w:tcPr></w:tblStylePr>'
)


class _Style(NamedTuple):
    layout: str = ""
    look: str = ""
    kind: str = "paragraph"
    base: str = "Normal"


def size(points: float) -> str:
    return f'<w:sz w:val="{round(2 * points)}"/>'


def _space(before: int, after: int, *, single: bool = True) -> str:
    line = ' w:line="240" w:lineRule="auto"' if single else ""
    return f'<w:spacing w:before="{20 * before}" w:after="{20 * after}"{line}/>'


def _panel(edge: str, fill: str) -> str:
    bar = f'<w:pBdr><w:left w:val="single" w:sz="24" w:space="8" w:color="{edge}"/></w:pBdr>'
    return f'{bar}<w:shd w:val="clear" w:fill="{fill}"/>{_space(8, 8)}<w:ind w:left="200"/>'


def _ours(main: str) -> dict[str, _Style]:
    """By name. Word's own names, such as "heading 1", are the same in every language."""
    color = f'<w:color w:val="{main}"/>'
    headings = {
        f"heading {level + 1}": _Style(
            f'{KEEP_WITH_NEXT}{WHOLE}{_space(22 - 4 * level, 6)}<w:outlineLvl w:val="{level}"/>',
            BOLD + color + size(points),
        )
        for level, points in enumerate([15, 12.5, 11, 10.5])
    }
    return {
        "Body Text": _Style(_space(0, 7, single=False)),
        **headings,
        "Title": _Style(KEEP_WITH_NEXT + _space(0, 4), BOLD + size(22)),
        "Subtitle": _Style(_space(0, 2), MUTED + size(10.5)),
        "Headline": _Style(KEEP_WITH_NEXT + _space(14, 8), BOLD + size(14)),
        "Key Figure": _Style(_space(0, 8), MUTED),
        "Key Number": _Style(look=BOLD + color + size(26), kind="character"),
        "List Bullet": _Style(_space(0, 4)),
        "List Number": _Style(_space(0, 7)),
        "Caution": _Style(WHOLE + _panel("E69F00", "FDF7EA")),
        "Analyst Comment": _Style(_panel(main, "F4F7FA"), ITALIC),
        "Quote": _Style(_space(0, 7) + '<w:ind w:left="400"/>', MUTED),
        "Finding": _Style(KEEP_WITH_NEXT + WHOLE + _space(12, 0), BOLD),
        "caption": _Style(KEEP_WITH_NEXT + WHOLE + _space(8, 4), MUTED + size(9)),
        "Figure": _Style(_space(0, 4)),
        "Exhibit Note": _Style(WHOLE + _space(4, 10), MUTED + size(8.5)),
        "Report Table": _Style(kind="table"),
        "Table Text": _Style(_space(2, 2), size(9)),
        "Table Number": _Style('<w:jc w:val="right"/>', base="Table Text"),
        "Marked": _Style(look=BOLD + '<w:color w:val="8F3C00"/>', kind="character"),
        "Code": _Style(
            '<w:shd w:val="clear" w:fill="F6F8FA"/>' + _space(4, 8) + ALIKE, MONOSPACE + size(8)
        ),
        "Inline Code": _Style(look=MONOSPACE, kind="character"),
        "Hyperlink": _Style(look=color, kind="character"),
        "TOC Heading": _Style(KEEP_WITH_NEXT + _space(16, 4), BOLD),
        "toc 1": _Style(_space(0, 2), size(9.5)),
        "toc 2": _Style(_space(0, 1) + '<w:ind w:left="280"/>', size(9.5)),
        "footer": _Style(_space(0, 0), MUTED + size(8)),
    }


class Styles:
    """Adds to a document the styles that it lacks, and lists as they are needed."""

    def __init__(self, document: Document, brand: Brand) -> None:
        self.sheet, self.numbering = document.styles.element, _numbering(document)
        self.ids = {(s.name_val or "").casefold(): s.styleId for s in self.sheet.style_lst}
        house = self.sheet.xpath("w:style[w:name/@w:val='List Bullet']//w:numId")
        self.bullets = int(house[0].get(qn("w:val"))) if house else self.new_list(numbered=False)
        for name, style in _ours(readable(brand.palette[0])[1:].upper()).items():
            if name.casefold() not in self.ids:
                self._add(name, style)

    def resolve(self, xml: str) -> str:
        """Puts each style's id in the place of its name."""
        return re.sub(
            r'(<w:(?:p|r|tbl)Style w:val=")([^"]+)',
            lambda found: found[1] + escape(self.ids[found[2].casefold()]),
            xml,
        )

    def new_list(self, *, numbered: bool, start: int = 1) -> int:
        """The id of a list that counts on its own."""
        levels = ""
        for level in range(9):
            form, sign = ("decimal", f"%{level + 1}.") if numbered else ("bullet", "•")
            levels += (
                f'<w:lvl w:ilvl="{level}"><w:start w:val="{start}"/><w:numFmt w:val="{form}"/>'
                f'<w:lvlText w:val="{sign}"/><w:lvlJc w:val="left"/>'
                f'<w:pPr><w:ind w:left="{360 * (level + 1)}" w:hanging="360"/></w:pPr></w:lvl>'
            )
        key = 1 + max(map(int, self.numbering.xpath("*/@w:abstractNumId")), default=0)
        plan = parse_xml(f'<w:abstractNum {W} w:abstractNumId="{key}">{levels}</w:abstractNum>')
        self.numbering.insert_element_before(plan, "w:num", "w:numIdMacAtCleanup")
        return self.numbering.add_num(key).numId

    def _add(self, name: str, style: _Style) -> None:
        key = name.title().replace(" ", "")
        while key in self.ids.values():
            key += "1"
        self.ids[name.casefold()] = key
        parts = f'<w:name w:val="{name}"/>'
        if style.kind == "paragraph" and (base := self.ids.get(style.base.casefold())):
            parts += f'<w:basedOn w:val="{escape(base)}"/>'
        if KEEP_WITH_NEXT in style.layout:  # what Enter gives after a heading
            parts += f'<w:next w:val="{escape(self.ids["body text"])}"/>'
        parts += "<w:qFormat/>"
        parts += f"<w:pPr>{style.layout}</w:pPr>" if style.layout else ""
        parts += f"<w:rPr>{style.look}</w:rPr>" if style.look else ""
        parts += RULES if style.kind == "table" else ""
        opening = f'<w:style {W} w:type="{style.kind}" w:styleId="{key}">'
        self.sheet.append(parse_xml(f"{opening}{parts}</w:style>"))


def in_list(key: int, level: int = 0) -> str:
    """The layout that makes a paragraph an item of that list."""
    return f'<w:numPr><w:ilvl w:val="{min(level, 8)}"/><w:numId w:val="{key}"/></w:numPr>'


def _numbering(document: Document) -> CT_Numbering:
    main = document.part
    if not any(link.reltype == RELATIONSHIP_TYPE.NUMBERING for link in main.rels.values()):
        # python-docx can't make this part itself.
        name, empty = PackURI("/word/numbering.xml"), parse_xml(f"<w:numbering {W}/>")
        part = NumberingPart(name, CONTENT_TYPE.WML_NUMBERING, empty, main.package)
        main.relate_to(part, RELATIONSHIP_TYPE.NUMBERING)
    return main.numbering_part.element
