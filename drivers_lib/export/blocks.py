"""A notebook's cells and outputs, each as a piece of the page."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from latex2mathml.converter import convert
from markupsafe import Markup
from nbconvert.filters.markdown_mistune import IPythonRenderer, MarkdownWithMath
from nbformat import NotebookNode
from pygments import highlight
from pygments.formatters.html import HtmlFormatter
from pygments.lexers.python import PythonLexer

from drivers_lib.core.records import MIME, Shown

PICTURE = Markup('<img alt="A figure" src="data:{};base64,{}">')


@dataclass(eq=False)
class PageBlock:
    html: str
    record: Shown | None = None

    @property
    def kind(self) -> str:
        return self.record["kind"] if self.record else ""


def page_blocks(notebook: NotebookNode, show_code: bool) -> Iterator[PageBlock]:
    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            yield PageBlock(_markdown(cell.source, cell.get("attachments")))
        elif cell.cell_type == "code":
            if show_code and cell.source:
                yield PageBlock(_source(cell))
            for output in cell.outputs:
                data = {"text/plain": output.text} if "text" in output else output.get("data", {})
                if html := _richest(data):
                    yield PageBlock(str(html), data.get(MIME))
        elif not cell.metadata.get("raw_mimetype"):
            yield PageBlock(cell.source)


def code_styles() -> Markup:
    return Markup(HtmlFormatter().get_style_defs(".highlight"))


def _source(cell: NotebookNode) -> str:
    tags = set(cell.metadata.get("tags", []))
    if tags & {"skip-execution", "remove-input", "injected-parameters"}:
        return ""
    code = highlight(cell.source, PythonLexer(), HtmlFormatter())
    if "hide-input" in tags:
        return f"<details><summary>Show the code</summary>{code}</details>"
    return code


def _richest(data: dict[str, str]) -> str:
    if "text/html" in data:
        ours = data["text/html"].startswith('<div class="drivers ')
        return data["text/html"] if ours else _scrolling(data["text/html"])
    if "text/markdown" in data:
        return _markdown(data["text/markdown"])
    if "image/svg+xml" in data:
        return _scrolling(data["image/svg+xml"])
    for kind in ("image/png", "image/jpeg"):
        if kind in data:
            return _scrolling(PICTURE.format(kind, data[kind]))
    if "text/plain" in data:
        return Markup('<pre class="output">{}</pre>').format(data["text/plain"])
    return ""


def _scrolling(html: str) -> str:
    return f'<div class="scroll">{html}</div>'


class _Renderer(IPythonRenderer):
    """Markdown with its formulas as MathML, which browsers draw without a script."""

    def inline_math(self, body: str) -> str:
        return convert(body)

    def block_math(self, body: str) -> str:
        return f'<div class="formula">{convert(body, display="block")}</div>'

    def latex_environment(self, name: str, body: str) -> str:
        return self.block_math(rf"\begin{{{name}}}{body}\end{{{name}}}")


def _markdown(source: str, attachments: NotebookNode | None = None) -> str:
    renderer = _Renderer(escape=False, exclude_anchor_links=True, attachments=attachments or {})
    html = MarkdownWithMath(renderer=renderer).render(source)
    return re.sub("<table>.*?</table>", lambda table: _scrolling(table[0]), html, flags=re.DOTALL)
