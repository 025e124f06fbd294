"""Words in a report. Every argument is plain text, and is shown as typed."""

import os
from collections.abc import Callable, Iterable
from importlib.resources import files

from IPython.display import display
from markupsafe import Markup

from drivers_lib.core.records import BUILDING
from drivers_lib.show.output import emit

STYLES = Markup(files(__package__).joinpath("blocks.css").read_text(encoding="utf-8"))


def title(words: str, subtitle: str = "") -> None:
    """Open a report. Outside a build, this also brings the styles of the other blocks."""
    html = Markup('<style>{}</style><h1>{}</h1><p class="subtitle">{}</p>')
    emit(
        html.format(STYLES, words, subtitle),
        {"kind": "title", "title": words, "subtitle": subtitle},
    )


def findings(headline: str, points: Iterable[str] = ()) -> None:
    """The answer in one sentence, which the index repeats, and what the reader must also know."""
    points = list(filter(None, points))
    html = Markup('<div class="findings"><p class="headline">{}</p>{}</div>')
    emit(
        html.format(headline, _list(points)),
        {"kind": "findings", "headline": headline, "points": points},
    )


def heading(words: str, level: int = 2) -> None:
    """Start a section that only some studies have. Level 2 enters the table of contents."""
    emit(Markup("<h{0}>{1}</h{0}>").format(level, words))


def text(*sentences: str) -> None:
    """One paragraph. Empty sentences are skipped."""
    emit(Markup("<p>{}</p>").format(" ".join(filter(None, sentences))))


def bullets(points: Iterable[str]) -> None:
    emit(_list(filter(None, points)))


def caution(*sentences: str) -> None:
    """A warning to the reader. Straight after the findings or an exhibit, it shares their slide."""
    words = " ".join(filter(None, sentences))
    emit(Markup('<p class="caution">{}</p>').format(words), {"kind": "caution", "words": words})


def answer(*sentences: str) -> None:
    """An exercise's answer, which folds out."""
    html = Markup("<details><summary>Answer</summary><p>{}</p></details>")
    emit(html.format(" ".join(sentences)))


def code(source: str, summary: str, *, folded: bool = True) -> None:
    html = Markup("<details{}><summary>{}</summary><pre>{}</pre></details>")
    emit(html.format("" if folded else " open", summary, source))


def attachment(filename: str, content: str) -> None:
    """Have the build write a text file beside the report."""
    emit(None, {"kind": "attachment", "filename": filename, "content": content})


def live(make_widget: Callable[[], object]) -> None:
    """Show a widget in Jupyter. A build skips it, so put a static figure beside it."""
    if not os.environ.get(BUILDING):
        display(make_widget())


def _list(points: Iterable[str]) -> Markup:
    items = Markup().join(Markup("<li>{}</li>").format(point) for point in points)
    return Markup("<ul>{}</ul>").format(items) if items else items
