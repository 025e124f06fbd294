"""The page's widgets, which editor.css styles."""

from collections.abc import Sequence
from functools import cache
from typing import TypeVar

from ipywidgets import HTML, Box, Dropdown, Layout, Widget

from drivers_lib.edit.page.drawing import markup

Kind = TypeVar("Kind", bound=Widget)


@cache
def _blank(kind: type) -> Widget:
    return kind()


def make(kind: type[Kind], classes: str = "", **options: object) -> Kind:
    """Layouts and styles of their own would triple the page."""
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
    return html("heading", markup("heading", words))


def show(widget: Widget, visible: object) -> None:
    mark(widget, "gone", not visible)


def set_options(dropdown: Dropdown, options: Sequence[tuple[str, object]], value: object) -> None:
    """Choose `value` if it is among the options, or else the first."""
    if tuple(dropdown.options) != tuple(options):
        dropdown.options = options
    values = [option for _, option in options]
    dropdown.index = values.index(value) if value in values else 0
