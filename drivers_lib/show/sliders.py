"""A what-if that the reader works: in the report's page, and as a widget in Jupyter."""

import os
from dataclasses import asdict, dataclass

import numpy as np
from IPython.display import display
from markupsafe import Markup
from scipy.special import expit

from drivers_lib.core.records import BUILDING
from drivers_lib.show.exhibit import Exhibit, Record
from drivers_lib.show.numbers import number

PANEL = Markup(
    '<form class="sliders" autocomplete="off" hidden>'
    "<div><b>Try it</b> Move a slider to see what to expect.</div>"
    '<div class="result"><small>{0}</small> <output>{now}</output> '
    '<small>against {now} now</small> <button type="reset">Reset</button></div>'
    '<div class="controls">{1}</div></form>'
)
CONTROL = Markup(
    '<label><span>{0.label}</span> <input type="range" min="{0.low}" max="{0.high}" step="any" '
    'value="{0.now}"> <output>{now}</output> <small>now {now}</small></label>'
)


@dataclass(frozen=True)
class Slider:
    """One thing that the reader can move, from where it is `now`."""

    label: str
    now: float
    low: float
    high: float
    format: str
    effect: float  # what one unit adds to the shift


@dataclass(frozen=True)
class Response:
    """An ordered logit: people lie at `centres` by `shares`, and their answers count `points`."""

    slope: float
    thresholds: list[float]
    points: list[float]
    centres: list[float]
    shares: list[float]

    def at(self, shift: float) -> float:
        scores = self.slope * (np.array(self.centres) + shift)
        chances = np.diff(expit(np.array(self.thresholds) - scores[:, None]), prepend=0, append=1)
        return float(self.shares @ chances @ self.points)


@dataclass(frozen=True)
class Sliders(Exhibit):
    """The sliders' effects add up to a shift, which moves the result directly or by `response`."""

    label: str
    now: float
    format: str
    sliders: list[Slider]
    response: Response | None = None

    def result(self, values: list[float]) -> float:
        moves = zip(self.sliders, values, strict=True)
        shift = sum(slider.effect * (value - slider.now) for slider, value in moves)
        if self.response is None:
            return self.now + shift
        return self.now + (self.response.at(shift) - self.response.at(0))

    def render(self) -> tuple[Markup, Record]:
        """The controls are hidden until the page's script brings them to life."""
        record: Record = {"kind": "sliders", **asdict(self)}
        if self.response:
            # JSON has no infinity, and null would lose its sign.
            thresholds = np.nan_to_num(self.response.thresholds).tolist()
            record["response"] = asdict(self.response) | {"thresholds": thresholds}
        rows = Markup().join(
            CONTROL.format(each, now=number(each.now, each.format)) for each in self.sliders
        )
        return PANEL.format(self.label, rows, now=number(self.now, self.format)), record

    def send(self, *, styled: bool) -> bool:
        if os.environ.get(BUILDING):
            return super().send(styled=styled)
        display(self.widget())
        return False

    def widget(self) -> object:
        from ipywidgets import FloatSlider, HBox, Label, VBox

        readout, controls = Label(), list[FloatSlider]()

        def update(_: object = None) -> None:
            then = number(self.result([control.value for control in controls]), self.format)
            readout.value = f"{self.label}: {number(self.now, self.format)} now, {then} expected"

        for each in self.sliders:
            limits = {"min": each.low, "max": each.high, "step": (each.high - each.low) / 200}
            controls.append(FloatSlider(each.now, **limits, readout_format=each.format))
            controls[-1].observe(update, "value")
        update()
        labels = (Label(each.label, layout={"width": "24em"}) for each in self.sliders)
        return VBox([readout, *map(HBox, zip(labels, controls, strict=True))])
