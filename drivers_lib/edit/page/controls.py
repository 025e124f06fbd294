"""The page's kinds of control, and how an entry becomes an action and then a redraw."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from threading import RLock
from typing import Generic, TypeVar

from ipywidgets import HTML, Box, Button, Dropdown, Layout, Text, Widget

from drivers_lib.core.errors import DriversError
from drivers_lib.edit.page.drawing import markup
from drivers_lib.edit.project import Project
from drivers_lib.edit.sample import Assessment
from drivers_lib.edit.session import Session
from drivers_lib.scorecard.bins import Bins

Action = Callable[..., object]
Item = TypeVar("Item", bound="Panel")
Kind = TypeVar("Kind", bound=Widget)


@cache
def _blank(kind: type) -> Widget:
    return kind()


def make(kind: type[Kind], classes: str = "", /, **options: object) -> Kind:
    """A widget that editor.css styles. Layouts and styles of their own would triple the page."""
    if "style" in kind.class_traits():
        options["style"] = _blank(kind.style.klass)
    names = [f"dl-{name}" for name in classes.split()]
    return kind(layout=_blank(Layout), _dom_classes=names, **options)


def mark(widget: Kind, name: str, holds: object = True) -> Kind:
    (widget.add_class if holds else widget.remove_class)(f"dl-{name}")
    return widget


def box(classes: str, *children: Widget) -> Box:
    return make(Box, classes, children=children)


def html(classes: str = "", value: str = "") -> HTML:
    return make(HTML, classes, value=value)


def heading(words: str) -> HTML:
    return html("heading", f"<h3>{words}</h3>")


def show(widget: Widget, visible: object) -> None:
    mark(widget, "gone", not visible)


def set_options(dropdown: Dropdown, options: Sequence[tuple[str, object]], value: object) -> None:
    """Choose `value` if it is among the options, or else the first."""
    if tuple(dropdown.options) != tuple(options):
        dropdown.options = options
    values = [option for _, option in options]
    dropdown.index = values.index(value) if value in values else 0


class Context:
    def __init__(self, project: Project, redraw: Callable[[], None]) -> None:
        self.project, self.redraw = project, redraw
        self.name = ""  # the variable on show
        self.notice = ""  # about the last action, for the banner
        self.complaint = html()  # where the last action's refusal is, if it had one
        self.assessment: Assessment | None = None  # the latest; it may lag behind an edit
        self.editing: list[Widget] = []  # those that a read-only page turns off
        self._lock, self._busy = RLock(), False

    @property
    def session(self) -> Session:
        return self.project.session

    def edit(self, edit: Callable[..., Bins], *arguments: object) -> None:
        self.session.put(edit(self.session.bins(self.name), *arguments))

    @contextmanager
    def turn(self) -> Iterator[bool]:
        """Have the widgets to oneself. Yields whether this thread had them already."""
        with self._lock:
            nested, self._busy = self._busy, True
            try:
                yield nested
            finally:
                self._busy = nested


class Panel:
    """Controls whose actions end in a redraw, or else in a message in `problem`, beside them."""

    box: Box

    def __init__(self, context: Context) -> None:
        self.context, self.problem = context, html("problem")

    def run(self, action: Action, *arguments: object, typed: bool = False) -> None:
        """A refused text stays in its field, to be mended. Any other entry goes back."""
        with self.context.turn() as nested:
            if nested:  # a redraw sets values too, and those are not entries
                return
            self.context.complaint.value, self.context.complaint = "", self.problem
            try:
                action(*arguments)
            except (DriversError, OSError) as error:
                self.problem.value = markup("alert", error)
                if isinstance(error, DriversError) and typed:
                    return
            self.context.redraw()

    def button(
        self, words: str, tip: str, action: Action, classes: str = "", *, edits: bool = True
    ) -> Button:
        button = make(Button, classes, description=words, tooltip=tip)
        button.on_click(lambda _: self.run(action))
        if edits:
            self.context.editing.append(button)
        return button

    def field(self, kind: type[Kind], label: str, action: Action, **options: object) -> Kind:
        """`action` takes the new value."""
        if typed := kind is Text:
            options["continuous_update"] = False
        field = make(kind, description=label, **options)
        field.observe(lambda change: self.run(action, change.new, typed=typed), "value")
        self.context.editing.append(field)
        return field


class Pool(Generic[Item]):
    """Rows that are made once and filled again, since making widgets is what takes time."""

    def __init__(self, new_row: Callable[[int], Item], classes: str) -> None:
        self.new_row, self.box = new_row, box(classes)
        self.items: list[Item] = []

    def take(self, count: int) -> list[Item]:
        self.items += [self.new_row(place) for place in range(len(self.items), count)]
        self.box.children = [item.box for item in self.items]
        for place, item in enumerate(self.items):
            show(item.box, place < count)
        return self.items[:count]
