"""The page's few kinds of control. Each runs an action, and shows a refusal beside itself."""

import threading
from collections.abc import Callable, Sequence
from typing import Any, Generic, TypeVar

import ipywidgets as widgets
from markupsafe import Markup

from drivers_lib.core.errors import DriversError

Item = TypeVar("Item")


def styled(widget: Any, classes: str) -> Any:
    for name in classes.split():
        widget.add_class(f"dl-{name}")
    return widget


def box(classes: str, *children: Any) -> Any:
    return styled(widgets.Box(children), classes)


def html(classes: str = "", value: str = "") -> Any:
    return styled(widgets.HTML(value), classes)


def heading(words: str) -> Any:
    return html("heading", Markup("<h3>{}</h3>").format(words))


def show(widget: Any, visible: object) -> None:
    widget.layout.display = None if visible else "none"


def set_options(dropdown: Any, options: Sequence[tuple[str, Any]], value: Any) -> None:
    """Choose `value` if it is among the options, or else the first."""
    if tuple(dropdown.options) != tuple(options):
        dropdown.options = options
    values = [option for _, option in options]
    dropdown.index = values.index(value) if value in values else 0 if values else None


class Pool(Generic[Item]):
    """Rows that are made once and filled again, since making widgets is what takes time."""

    def __init__(self, make: Callable[[int], Item], classes: str) -> None:
        self.make, self.box = make, box(classes)
        self.items: list[Any] = []

    def take(self, count: int) -> list[Item]:
        self.items += [self.make(place) for place in range(len(self.items), count)]
        if len(self.box.children) < len(self.items):
            self.box.children = [item.box for item in self.items]
        for place, item in enumerate(self.items):
            show(item.box, place < count)
        return self.items[:count]


class Controls:
    """Makes controls whose actions end in `redraw`, or else in a message in `problem`."""

    def __init__(self, redraw: Callable[[], None]) -> None:
        self.redraw, self.lock = redraw, threading.RLock()
        self.busy = False  # a redraw sets values too, and those are not entries
        self.complaint = self.problem()

    def problem(self) -> Any:
        return html("problem")

    def run(self, action: Callable[[], object], problem: Any, *, redraw: bool = False) -> None:
        """A refused text stays in its field, to be mended. With `redraw`, the field goes back."""
        with self.lock:
            if self.busy:
                return
            self.busy = True
            try:
                self.complaint.value, self.complaint = "", problem
                try:
                    action()
                    redraw = True
                except DriversError as error:
                    problem.value = Markup('<p role="alert">{}</p>').format(error)
                except OSError as error:
                    problem.value = Markup('<p role="alert">{}</p>').format(f"File error: {error}")
                    redraw = True
                if redraw:
                    self.redraw()
            finally:
                self.busy = False

    def button(
        self, words: str, tip: str, action: Callable, problem: Any, classes: str = ""
    ) -> Any:
        button = styled(widgets.Button(description=words, tooltip=tip), classes)
        button.on_click(lambda _: self.run(action, problem, redraw=True))
        return button

    def text(self, label: str, action: Callable, problem: Any, **options: Any) -> Any:
        field = widgets.Text(description=label, continuous_update=False, **options)
        field.observe(lambda change: self.run(lambda: action(change.new), problem), "value")
        return field

    def dropdown(self, label: str, action: Callable, problem: Any, **options: Any) -> Any:
        return self._chooser(widgets.Dropdown(description=label, **options), action, problem)

    def checkbox(self, label: str, action: Callable, problem: Any, **options: Any) -> Any:
        field = widgets.Checkbox(description=label, indent=False, **options)
        return self._chooser(field, action, problem)

    def _chooser(self, field: Any, action: Callable, problem: Any) -> Any:
        def chosen(change: Any) -> None:
            self.run(lambda: action(change.new), problem, redraw=True)

        field.observe(chosen, "value")
        return field
