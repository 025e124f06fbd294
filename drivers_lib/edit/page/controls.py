"""The page's few kinds of control. Each runs an action, and shows a refusal beside itself."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Any, Generic, TypeVar

import ipywidgets as widgets
from markupsafe import Markup

from drivers_lib.core.errors import DriversError

Item = TypeVar("Item")


@cache
def _blank(kind: type) -> Any:
    return kind()


def make(kind: Any, classes: str = "", **options: Any) -> Any:
    """A widget that editor.css styles. Layouts and styles of their own would triple the page."""
    if "style" in kind.class_traits():
        options["style"] = _blank(kind.style.klass)
    names = [f"dl-{name}" for name in classes.split()]
    return kind(layout=_blank(widgets.Layout), _dom_classes=names, **options)


def mark(widget: Any, name: str, holds: object = True) -> Any:
    (widget.add_class if holds else widget.remove_class)(f"dl-{name}")
    return widget


def box(classes: str, *children: Any) -> Any:
    return make(widgets.Box, classes, children=children)


def html(classes: str = "", value: str = "") -> Any:
    return make(widgets.HTML, classes, value=value)


def heading(words: str) -> Any:
    return html("heading", Markup("<h3>{}</h3>").format(words))


def show(widget: Any, visible: object) -> None:
    mark(widget, "gone", not visible)


def set_options(dropdown: Any, options: Sequence[tuple[str, Any]], value: Any) -> None:
    """Choose `value` if it is among the options, or else the first."""
    if tuple(dropdown.options) != tuple(options):
        dropdown.options = options
    values = [option for _, option in options]
    dropdown.index = values.index(value) if value in values else 0 if values else None


class Pool(Generic[Item]):
    """Rows that are made once and filled again, since making widgets is what takes time."""

    def __init__(self, new_row: Callable[[int], Item], classes: str) -> None:
        self.new_row, self.box = new_row, box(classes)
        self.items: list[Any] = []

    def take(self, count: int) -> list[Item]:
        self.items += [self.new_row(place) for place in range(len(self.items), count)]
        if len(self.box.children) < len(self.items):
            self.box.children = [item.box for item in self.items]
        for place, item in enumerate(self.items):
            show(item.box, place < count)
        return self.items[:count]


class Controls:
    """Makes controls whose actions end in `redraw`, or else in a message in `problem`."""

    def __init__(self, redraw: Callable[[], None]) -> None:
        self.redraw, self.lock = redraw, threading.RLock()
        self.busy = False
        self.complaint = self.problem()
        self.editing: list[widgets.Widget] = []  # those that a read-only page turns off

    def disable(self, disabled: bool) -> None:
        for widget in self.editing:
            widget.disabled = disabled

    def problem(self) -> Any:
        return html("problem")

    def run(self, action: Callable[[], object], problem: Any, *, redraw: bool = False) -> None:
        """A refused text stays in its field, to be mended. With `redraw`, the field goes back."""
        with self.turn() as nested:
            if nested:  # a redraw sets values too, and those are not entries
                return
            self.complaint.value, self.complaint = "", problem
            try:
                action()
            except (DriversError, OSError) as error:
                problem.value = Markup('<p role="alert">{}</p>').format(error)
                if isinstance(error, DriversError) and not redraw:
                    return
            self.redraw()

    @contextmanager
    def turn(self) -> Iterator[bool]:
        """Have the widgets to oneself. Yields whether this thread had them already."""
        with self.lock:
            nested, self.busy = self.busy, True
            try:
                yield nested
            finally:
                self.busy = nested

    def button(
        self, words: str, tip: str, action: Callable, problem: Any, classes: str = ""
    ) -> Any:
        self.editing.append(self.free_button(words, tip, action, problem, classes))
        return self.editing[-1]

    def free_button(
        self, words: str, tip: str, action: Callable, problem: Any, classes: str = ""
    ) -> Any:
        """One that works on a read-only page too."""
        button = make(widgets.Button, classes, description=words, tooltip=tip)
        button.on_click(lambda _: self.run(action, problem, redraw=True))
        return button

    def text(self, label: str, action: Callable, problem: Any, **options: Any) -> Any:
        field = make(widgets.Text, description=label, continuous_update=False, **options)
        field.observe(lambda change: self.run(lambda: action(change.new), problem), "value")
        self.editing.append(field)
        return field

    def dropdown(self, label: str, action: Callable, problem: Any, **options: Any) -> Any:
        return self._chooser(make(widgets.Dropdown, description=label, **options), action, problem)

    def checkbox(self, label: str, action: Callable, problem: Any, **options: Any) -> Any:
        field = make(widgets.Checkbox, description=label, indent=False, **options)
        return self._chooser(field, action, problem)

    def _chooser(self, field: Any, action: Callable, problem: Any) -> Any:
        def chosen(change: Any) -> None:
            self.run(lambda: action(change.new), problem, redraw=True)

        field.observe(chosen, "value")
        self.editing.append(field)
        return field
