"""A figure that follows its controls, for the walkthroughs."""

from collections.abc import Callable
from typing import Any

from drivers_lib.show.charts import image_html


def playground(draw: Callable[..., Any], alt: str, **controls: Any) -> Any:
    """Widgets above the figure that `draw` makes from their values, passed by name."""
    import ipywidgets

    picture = ipywidgets.HTML()

    def redraw(_: object = None) -> None:
        values = {name: control.value for name, control in controls.items()}
        picture.value = image_html(draw(**values), alt)

    for name, control in controls.items():
        control.description = control.description or name
        control.observe(redraw, "value")
    redraw()
    row = ipywidgets.HBox(list(controls.values()), layout={"flex_flow": "row wrap"})
    return ipywidgets.VBox([row, picture])
