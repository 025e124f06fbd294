"""report.html: one file that asks nothing of the network."""

import re

from latex2mathml.converter import convert
from markupsafe import Markup
from nbconvert.filters.markdown_mistune import IPythonRenderer, MarkdownWithMath
from nbformat import NotebookNode
from pygments import highlight
from pygments.formatters.html import HtmlFormatter
from pygments.lexers.python import PythonLexer

from drivers_lib.export.description import ReportDescription
from drivers_lib.export.pages import page


def report_html(notebook: NotebookNode, title: str, about: ReportDescription) -> str:
    body = page(
        "cells", cells=notebook.cells, show_code=about.show_code, markdown=_markdown, python=_python
    )
    sections: list[Markup] = []

    def anchor(heading: re.Match[str]) -> str:
        sections.append(Markup(heading[1]))
        return f'<h2 id="section-{len(sections)}">{heading[1]}</h2>'

    body = re.sub("<h2>(.*?)</h2>", anchor, body)
    # The title leads the page, even where code or words come before it in the notebook.
    opening = re.search(r'<h1>.*?</h1>(<p class="subtitle">.*?</p>)?', body, re.DOTALL)
    heading = Markup(opening[0]) if opening else Markup("<h1>{}</h1>").format(title)
    body = body.replace(heading, "", 1)
    # The contents come after the findings, so that the answer is the first thing read.
    divide = max(0, body.find("<h2 ", max(0, body.find('<div class="findings">'))))
    return page(
        "report",
        title=title,
        heading=heading,
        lead=Markup(body[:divide]),
        body=Markup(body[divide:]),
        sections=sections,
        about=about,
        code_styles=Markup(HtmlFormatter().get_style_defs(".highlight") if about.show_code else ""),
    )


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
    return MarkdownWithMath(renderer=renderer).render(source)


def _python(source: str) -> str:
    return highlight(source, PythonLexer(), HtmlFormatter())
