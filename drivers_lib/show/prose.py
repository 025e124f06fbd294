"""Exhibits of words."""

import os
from collections.abc import Callable, Iterable
from dataclasses import KW_ONLY, asdict, dataclass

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
    """A report's title. Slides repeat its `base`, with any filter, and its `question`."""

    words: str
    subtitle: str = ""
    base: str = ""
    question: str = ""

    def render(self) -> Rendered:
        html = Markup('<h1>{}</h1><p class="subtitle">{}</p>').format(self.words, self.subtitle)
        record: Record = {"kind": "title", "title": self.words, "subtitle": self.subtitle}
        return html, record | {"base": self.base, "question": self.question}


@dataclass(frozen=True)
class Level:
    """The one figure that a director looks for: "7.2", "out of 10", "Overall satisfaction"."""

    value: str
    unit: str
    label: str


@dataclass(frozen=True)
class Action:
    """A thing to do, what it is worth, and that figure's likely range."""

    words: str
    worth: str = ""
    range: str = ""

    def html(self) -> Markup:
        likely = f"likely {self.range}" if self.range else ""
        item = Markup("<li><span>{}</span> <b>{}</b> <small>{}</small></li>")
        return item.format(self.words, self.worth, likely)


class Findings(Exhibit):
    """The answer in a sentence, which the index repeats, and what the reader must also know."""

    def __init__(
        self,
        headline: str,
        points: Iterable[str] = (),
        *,
        level: Level | None = None,
        actions: Iterable[Action] = (),
    ) -> None:
        self.headline, self.points = headline, list(filter(None, points))
        self.level, self.actions = level, list(actions)

    def render(self) -> Rendered:
        level = self.level and asdict(self.level)
        actions = list(map(asdict, self.actions))
        parts = [Markup('<p class="headline">{}</p>').format(self.headline)]
        if level:
            figure = Markup('<p class="level"><b>{value}</b> {unit} <small>{label}</small></p>')
            parts.append(figure.format(**level))
        if actions:
            items = Markup().join(action.html() for action in self.actions)
            parts.append(Markup('<ol class="actions">{}</ol>').format(items))
        parts.append(Bullets(self.points).render()[0])
        record: Record = {"kind": "findings", "headline": self.headline, "points": self.points}
        html = Markup('<div class="findings">{}</div>').format(Markup().join(parts))
        return html, record | {"level": level, "actions": actions}


@dataclass
class Heading(Exhibit):
    """The start of a section. Level 2 enters the table of contents.

    Params know the section by its `name`, since its words may be a finding, and change.
    """

    words: str
    level: int = 2
    name: str = ""

    def render(self) -> Rendered:
        html = Markup("<h{0}>{1}</h{0}>").format(self.level, self.words)
        return html, {"kind": "heading", **asdict(self)}


@dataclass
class Appendix(Exhibit):
    """The end of the findings. What follows is for an analyst or a validator."""

    words: str = "Technical appendix"

    def render(self) -> Rendered:
        html = Markup('<h1 class="appendix">{}</h1>').format(self.words)
        return html, {"kind": "appendix", "words": self.words}


class Text(Exhibit):
    """One paragraph. Empty sentences are skipped."""

    kind, html = "text", Markup("<p>{}</p>")

    def __init__(self, *parts: str) -> None:
        self.words = sentences(*parts)

    def render(self) -> Rendered:
        return self.html.format(self.words), {"kind": self.kind, "words": self.words}


class Caution(Text):
    """A warning to the reader. Straight after the findings or a figure, it shares their slide."""

    kind, html = "caution", Markup('<p class="caution">{}</p>')


class Answer(Text):
    """An exercise's answer, which folds out."""

    kind, html = "answer", Markup("<details><summary>Answer</summary><p>{}</p></details>")


class Bullets(Exhibit):
    """A list. Empty points are skipped."""

    def __init__(self, points: Iterable[str]) -> None:
        self.points = list(filter(None, points))

    def render(self) -> Rendered:
        items = Markup().join(Markup("<li>{}</li>").format(point) for point in self.points)
        html = Markup("<ul>{}</ul>").format(items) if items else items
        return html, {"kind": "bullets", "points": self.points}


@dataclass
class Code(Exhibit):
    """Source code, which folds out under its summary."""

    source: str
    summary: str
    _: KW_ONLY
    folded: bool = True

    def render(self) -> Rendered:
        html = Markup("<details{}><summary>{}</summary><pre>{}</pre></details>")
        record: Record = {"kind": "code", "source": self.source, "summary": self.summary}
        return html.format("" if self.folded else " open", self.summary, self.source), record


@dataclass
class Attachment(Exhibit):
    """A text file for the build to write beside the report."""

    filename: str
    content: str

    def render(self) -> Rendered:
        return Markup(), {"kind": "attachment", **asdict(self)}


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
