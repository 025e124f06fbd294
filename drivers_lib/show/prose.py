"""Exhibits of words."""

import os
from collections.abc import Callable, Iterable
from dataclasses import KW_ONLY, dataclass

from IPython.display import display
from markupsafe import Markup

from drivers_lib.core.records import BUILDING
from drivers_lib.show.exhibit import Exhibit, Record

Rendered = tuple[Markup, Record | None]


def sentences(*parts: str) -> str:
    """The sentences as one paragraph. Empty ones are skipped."""
    return " ".join(filter(None, parts))


@dataclass
class Title(Exhibit):
    """A report's title."""

    words: str
    subtitle: str = ""

    def render(self) -> Rendered:
        html = Markup('<h1>{}</h1><p class="subtitle">{}</p>').format(self.words, self.subtitle)
        return html, {"kind": "title", "title": self.words, "subtitle": self.subtitle}


class Findings(Exhibit):
    """The answer in one sentence, which the index repeats, and what the reader must also know."""

    def __init__(self, headline: str, points: Iterable[str] = ()) -> None:
        self.headline, self.points = headline, list(filter(None, points))

    def render(self) -> Rendered:
        html = Markup('<div class="findings"><p class="headline">{}</p>{}</div>')
        record: Record = {"kind": "findings", "headline": self.headline, "points": self.points}
        return html.format(self.headline, Bullets(self.points).render()[0]), record


@dataclass
class Heading(Exhibit):
    """The start of a section that only some studies have. Level 2 enters the table of contents."""

    words: str
    level: int = 2

    def render(self) -> Rendered:
        return Markup("<h{0}>{1}</h{0}>").format(self.level, self.words), None


class Text(Exhibit):
    """One paragraph. Empty sentences are skipped."""

    def __init__(self, *parts: str) -> None:
        self.words = sentences(*parts)

    def render(self) -> Rendered:
        return Markup("<p>{}</p>").format(self.words), None


class Caution(Text):
    """A warning to the reader. Straight after the findings or a figure, it shares their slide."""

    def render(self) -> Rendered:
        html = Markup('<p class="caution">{}</p>').format(self.words)
        return html, {"kind": "caution", "words": self.words}


class Answer(Text):
    """An exercise's answer, which folds out."""

    def render(self) -> Rendered:
        html = Markup("<details><summary>Answer</summary><p>{}</p></details>")
        return html.format(self.words), None


class Bullets(Exhibit):
    """A list. Empty points are skipped."""

    def __init__(self, points: Iterable[str]) -> None:
        self.points = list(filter(None, points))

    def render(self) -> Rendered:
        items = Markup().join(Markup("<li>{}</li>").format(point) for point in self.points)
        return Markup("<ul>{}</ul>").format(items) if items else items, None


@dataclass
class Code(Exhibit):
    """Source code, which folds out under its summary."""

    source: str
    summary: str
    _: KW_ONLY
    folded: bool = True

    def render(self) -> Rendered:
        html = Markup("<details{}><summary>{}</summary><pre>{}</pre></details>")
        return html.format("" if self.folded else " open", self.summary, self.source), None


@dataclass
class Attachment(Exhibit):
    """A text file for the build to write beside the report."""

    filename: str
    content: str

    def render(self) -> Rendered:
        return Markup(), {"kind": "attachment", "filename": self.filename, "content": self.content}


@dataclass
class Live(Exhibit):
    """A widget in Jupyter. A build skips it, so put a static figure beside it."""

    make_widget: Callable[[], object]

    def render(self) -> Rendered:
        return Markup(), None

    def send(self, *, styled: bool) -> bool:
        if not os.environ.get(BUILDING):
            display(self.make_widget())
        return False
