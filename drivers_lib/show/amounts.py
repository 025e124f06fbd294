"""Predictions, their differences and their accuracy, as a client says them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from drivers_lib.show.charts import Chart
from drivers_lib.show.numbers import fixed, number

LONGEST_TITLE = 90  # two lines of a slide
LEADING_SIGNS = ("$", "€", "£", "¥", "₹", "₩", "R$", "US$")


def titled(*wordings: str) -> str:
    """The first that fits a slide's title, since a label may be a whole question; or the last."""
    return next((words for words in wordings if len(words) <= LONGEST_TITLE), wordings[-1])


def amount_format(spread: float, *, fraction: bool) -> str:
    """For an outcome of this spread. A `fraction` holds 0.45, and shows 45%."""
    return fixed(200 * spread).replace("f", "%") if fraction else fixed(2 * spread)


@dataclass(frozen=True)
class Amounts:
    format: str
    unit: str = ""

    @property
    def factor(self) -> float:
        """What a difference is multiplied by, to be shown."""
        return 100 if self.format.endswith("%") else 1

    @property
    def change_format(self) -> str:
        """Of a difference that `factor` has multiplied."""
        return self.format.replace("%", "f")

    @property
    def in_points(self) -> bool:
        """Whether levels are percentages, whose differences are not."""
        return self.unit == "%" or self.format.endswith("%")

    @property
    def change_unit(self) -> str:
        return "percentage points" if self.in_points else self.unit

    def level(self, value: float) -> str:
        return _with_unit(number(value, self.format), self.unit)

    def bare(self, change: float, sign: str = "+") -> str:
        return number(self.factor * change, sign + self.change_format)

    def change(self, change: float, sign: str = "+") -> str:
        return _with_unit(self.bare(change, sign), self.change_unit)

    def axis(self, words: str) -> str:
        """A heading for differences."""
        return f"{words}, {self.change_unit}" if self.change_unit else words


def _with_unit(shown: str, unit: str) -> str:
    if unit in LEADING_SIGNS:
        digits = shown.lstrip("+−")
        return shown.removesuffix(digits) + unit + digits
    return shown + unit if unit in ("", "%") else f"{shown} {unit}"


@dataclass(frozen=True)
class TypicalError:
    """How well a number is predicted: the root mean squared error, in its own unit."""

    amounts: Amounts
    name = "Typical error"
    guess = "Guessing the average"
    note = "The typical error is the usual size of a miss, up or down. Some misses are much larger."

    def value(self, score: float) -> str:
        return self.amounts.change(score, "")

    def claim(self, score: float) -> str:
        """To follow "predicts new cases"."""
        return f"with a typical error of {self.value(score)}"

    def column(self, scores: pd.Series) -> tuple[pd.Series, str, str]:
        """The scores as they are shown, with their heading and format."""
        amounts = self.amounts
        return amounts.factor * scores, amounts.axis(self.name), amounts.change_format


@dataclass(frozen=True)
class HitRate:
    """How well a yes or no is predicted: the share of mixed pairs that are put in order."""

    outcome: str
    name = "Hit rate"
    guess = "Guessing"

    @property
    def note(self) -> str:
        return (
            f"Take two new cases, one with {self.outcome} and one without. The hit rate is how "
            "often the model tells which is which."
        )

    def value(self, score: float) -> str:
        return number(score, ".1%" if score >= 0.99 else ".0%")

    def claim(self, score: float) -> str:
        return f"with a hit rate of {self.value(score)}"

    def column(self, scores: pd.Series) -> tuple[pd.Series, str, str]:
        return scores, self.name, ".1%" if scores.max() >= 0.99 else ".0%"


Accuracy = TypicalError | HitRate


def accuracy_bars(accuracy: Accuracy, scores: pd.Series, chosen: str) -> Chart:
    """`scores` are by name, and all but the `chosen` one are grey."""
    shown, heading, spec = accuracy.column(scores)
    muted = np.asarray(scores.index != chosen)
    return Chart("bar", shown.to_frame(heading), heading, format=spec, muted=muted)
