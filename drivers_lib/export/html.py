"""report.html: one file that asks nothing of the network."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from markupsafe import Markup
from nbformat import NotebookNode

from drivers_lib.core.colors import readable
from drivers_lib.export.blocks import PageBlock, code_styles, page_blocks
from drivers_lib.export.controls import SCRIPT, SCRIPT_HASH, with_controls
from drivers_lib.export.description import ReportDescription
from drivers_lib.export.pages import page

PANEL = "#f4f5f7"  # the darkest background in blocks.css
HEADING = re.compile("<h2>(.*?)</h2>")


@dataclass
class _Part:
    """The findings or the appendix, with the anchor and words of each section."""

    html: Markup
    sections: list[tuple[str, Markup]]


def report_html(notebook: NotebookNode, title: str, about: ReportDescription) -> str:
    blocks = [with_controls(each) for each in said_once(page_blocks(notebook, about.show_code))]
    heading = _take_title(blocks) or Markup("<h1>{}</h1>").format(title)
    end = next((k for k, each in enumerate(blocks) if each.kind == "appendix"), len(blocks))
    answer = _answer(blocks[:end]) if not about.show_code else []
    findings = _part(blocks[len(answer) : end], 1)
    return page(
        "report",
        title=title,
        heading=heading,
        answer=_by_sentence(_joined(answer)),
        findings=findings,
        appendix=_part(blocks[end:], len(findings.sections) + 1),
        about=about,
        accent=readable(about.brand.palette[0], PANEL),
        code_styles=code_styles() if about.show_code else "",
        script=SCRIPT,
        script_hash=SCRIPT_HASH,
    )


def said_once(blocks: Iterator[PageBlock]) -> Iterator[PageBlock]:
    """An exhibit drops its finding if its section's heading, or the headline, has said it."""
    said = ""
    for block in blocks:
        if headings := re.findall(r'<(?:h[23]|p class="headline")>(.*?)</', block.html, re.DOTALL):
            said = _words(headings[-1])
        finding = re.search('<p class="finding">(.*?)</p>', block.html, re.DOTALL)
        if finding and _words(finding[1]) in said:
            block.html = block.html.replace(finding[0], "", 1)
        yield block


def _words(html: str) -> str:
    return f" {' '.join(word.strip('.') for word in Markup(html).striptags().lower().split())} "


def _take_title(blocks: list[PageBlock]) -> Markup | None:
    """The title leads the page, even where code or words come before it in the notebook."""
    for block in blocks:
        if found := re.search(r'<h1>.*?</h1>(<p class="subtitle">.*?</p>)?', block.html, re.DOTALL):
            block.html = block.html.replace(found[0], "", 1)
            if block.kind == "title":
                blocks.remove(block)
            return Markup(found[0])
    return None


def _answer(blocks: list[PageBlock]) -> list[PageBlock]:
    """The first screen: findings that open the report, and what follows them up to one figure."""
    if not blocks or blocks[0].kind != "findings":
        return []
    for place, block in enumerate(blocks):
        if block.kind == "table" or HEADING.search(block.html):
            return blocks[:place]
        if block.kind == "figure":
            return blocks[: place + 1]
    return blocks


def _by_sentence(html: Markup) -> Markup:
    """A headline's lines break between its sentences, where they can."""

    def spans(headline: re.Match[str]) -> str:
        sentences = re.split(r"(?<=\.) (?=[A-Z“])(?![^“]*”)", headline[0])  # not within a label
        return " ".join(f"<span>{sentence}</span>" for sentence in sentences)

    return Markup(re.sub('(?<=<p class="headline">)[^<]+', spans, str(html)))


def _part(blocks: list[PageBlock], first: int) -> _Part:
    sections: list[tuple[str, Markup]] = []

    def anchor(heading: re.Match[str]) -> str:
        sections.append((f"section-{first + len(sections)}", Markup(heading[1])))
        return f'<h2 id="{sections[-1][0]}">{heading[1]}</h2>'

    return _Part(Markup(HEADING.sub(anchor, str(_joined(blocks)))), sections)


def _joined(blocks: list[PageBlock]) -> Markup:
    return Markup("\n".join(block.html for block in blocks))
