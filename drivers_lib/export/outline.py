"""A report's sections: where each starts, and the names by which params know it."""

import ast
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache

from nbformat import NotebookNode

from drivers_lib.core.bundle import PACKAGE
from drivers_lib.core.records import MIME

SUMMARY, APPENDIX = "summary", "appendix"
BELOW_ALL = 7  # the level of the first screen, which any heading ends
# A block of code or a formula is matched whole, so that a "#" inside it starts nothing.
MARKDOWN = re.compile(
    r"^ {0,3}(?P<fence>```|~~~|\$\$)(?s:.*?)(?P=fence)"
    r"|^ {0,3}(?P<hashes>#{1,6})[ \t]+(?P<words>.*?)(?:[ \t]+#+)?[ \t]*$"
    r"|^(?P<underlined>\w.*)\n(?P<line>=+|-+)[ \t]*$",
    re.MULTILINE,
)


@dataclass(frozen=True)
class SectionStart:
    level: int
    words: str
    name: str = ""

    def is_called(self, typed: str) -> bool:
        return section_key(typed) in {section_key(self.words), section_key(self.name)} - {""}


def section_key(words: str) -> str:
    """Letter case and punctuation don't count: a heading's curly quotes are hard to type."""
    return " ".join(re.findall(r"[^\W_]+", words.casefold()))


def output_start(output: NotebookNode) -> SectionStart | None:
    record = output.get("data", {}).get(MIME, {})
    if record.get("kind") == "heading":
        return SectionStart(record["level"], record["words"], record["name"])
    if record.get("kind") == "appendix":
        return SectionStart(1, record["words"], APPENDIX)
    return None


def markdown_pieces(source: str) -> Iterator[tuple[str, SectionStart | None]]:
    """The source, cut before and after each heading."""
    done = 0
    for found in MARKDOWN.finditer(source):
        if not found["fence"]:
            level = len(found["hashes"] or "") or {"=": 1, "-": 2}[found["line"][0]]
            yield source[done : found.start()], None
            yield found[0], SectionStart(level, found["words"] or found["underlined"] or "")
            done = found.end()
    yield source[done:], None


def possible_sections(notebook: NotebookNode) -> set[str]:
    """The keys of the sections that this notebook or the library shows when data call for them.

    They are read from the calls that make headings, so that no list has to be kept in step.
    """
    sources = (cell.source for cell in notebook.cells if cell.cell_type == "code")
    return _library_sections().union(*map(_headings_in, sources))


@cache
def _library_sections() -> set[str]:
    sources = (path.read_text("utf-8") for path in PACKAGE.glob("*/sections/*.py"))
    return {key for source in sources if "Heading(" in source for key in _headings_in(source)}


def _headings_in(source: str) -> set[str]:
    keys = set()
    with suppress(SyntaxError):  # a cell may hold IPython's own commands
        for call in ast.walk(ast.parse(source)):
            if isinstance(call, ast.Call) and ast.unparse(call.func).lower().endswith("heading"):
                given = [*call.args, *(keyword.value for keyword in call.keywords)]
                keys |= {section_key(text) for each in given for text in _texts(each)}
    return keys


def _texts(argument: ast.expr) -> list[str]:
    if isinstance(argument, ast.IfExp):
        return _texts(argument.body) + _texts(argument.orelse)
    if isinstance(argument, ast.Constant) and isinstance(argument.value, str):
        return [argument.value]
    return []
