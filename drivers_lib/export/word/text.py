"""Runs, paragraphs and fields, as Word's XML. Strings are far quicker than python-docx's objects.

Styles are named here, and `styles.Styles.resolve` turns the names into the document's own ids.
"""

import re
from html import escape

from drivers_lib.export.office.words import legible

BOLD, ITALIC = "<w:b/>", "<w:i/>"
KEEP_WITH_NEXT, NEW_PAGE = "<w:keepNext/>", "<w:pageBreakBefore/>"
REOPEN = '<w:t xml:space="preserve">'


def attribute(words: str) -> str:
    return escape(legible(" ".join(words.split())))


def run(words: str, look: str = "") -> str:
    """`look` is the XML of the run's properties."""
    text = escape(legible(words), quote=False)
    if not text.isprintable():
        text = re.sub(r"\r\n?|\n", f"</w:t><w:br/>{REOPEN}", text)
        text = text.replace("\t", f"</w:t><w:tab/>{REOPEN}")
    properties = f"<w:rPr>{look}</w:rPr>" if look else ""
    return f"<w:r>{properties}{REOPEN}{text}</w:t></w:r>" if words else ""


def character_style(name: str) -> str:
    return f'<w:rStyle w:val="{name}"/>'


def paragraph(runs: str, style: str = "Body Text", layout: str = "") -> str:
    """Nothing, if there are no runs. `layout` is the XML of any further properties."""
    return f'<w:p><w:pPr><w:pStyle w:val="{style}"/>{layout}</w:pPr>{runs}</w:p>' if runs else ""


def listing(source: str) -> str:
    """Code or printed text, with its lines and spaces."""
    return "".join(paragraph(run(line or " "), "Code") for line in source.rstrip().splitlines())


def field_start(instruction: str) -> str:
    code = f'<w:r><w:instrText xml:space="preserve"> {instruction} </w:instrText></w:r>'
    return _field_mark("begin") + code + _field_mark("separate")


def field_end() -> str:
    return _field_mark("end")


def field(instruction: str, result: str) -> str:
    return field_start(instruction) + run(result) + field_end()


def _field_mark(kind: str) -> str:
    return f'<w:r><w:fldChar w:fldCharType="{kind}"/></w:r>'
