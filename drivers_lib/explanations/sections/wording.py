"""The words and formats that the sections share."""

from dataclasses import dataclass, field
from typing import Self

import pandas as pd

from drivers_lib import show
from drivers_lib.data.labels import Labels
from drivers_lib.data.numerals import plain
from drivers_lib.explanations.inputs import Output
from drivers_lib.explanations.subject import Subject

FIELDS = show.Fields(
    label="Predictor",
    share=("Share", ".1%"),
    pattern="What a higher value does to the prediction",
    model="Model",
    sample="Rows",
    rows=("Number", ",.0f"),
    auc=("AUC", ".3f"),
    brier=("Brier score", ".3f"),
    r2=("R²", ".3f"),
)
# An axis's name, a format, and a sentence. The outcome's label goes in the braces.
UNITS = {
    Output.CHANCE: ("Chance of {}", ".1%", "the chance of {}; moves are in percentage points (pp)"),
    Output.LOG_ODDS: (
        "Log-odds of {}",
        ".2f",
        "the log-odds of {}: 0 is a chance of 50%, and 1 of 73%",
    ),
    Output.POINTS: ("Score", ",.1f", "scores, in points. A higher score makes {} less likely"),
}


@dataclass(frozen=True)
class Scale:
    """What the predictions measure, and how to write them and the predictors."""

    name: str
    format: str
    meaning: str = ""  # a sentence, where the unit is not the target's own
    labels: Labels = field(default_factory=lambda: Labels({}, {}))

    @classmethod
    def of(cls, subject: Subject) -> Self:
        outcome, labels = subject.outcome, subject.study.labels
        if subject.output is Output.AMOUNT:
            return cls(outcome.label, show.numbers.fixed(2 * outcome.values.std()), "", labels)
        name, spec, meaning = (part.format(f"“{outcome.label}”") for part in UNITS[subject.output])
        return cls(name, spec, f"Predictions are {meaning}.", labels)

    @property
    def percent(self) -> bool:
        return self.format.endswith("%")

    def level(self, value: float) -> str:
        return show.number(value, self.format)

    def change(self, value: float, sign: str = "+") -> str:
        return show.number(value, sign + self.format).replace("%", " pp")

    def axis(self, words: str) -> str:
        return f"{words}, percentage points" if self.percent else words

    def label(self, column: str) -> str:
        return self.labels.columns.get(column, column)

    def value(self, column: str, value: float | str) -> str:
        if pd.isna(value):
            return "missing"
        label = self.labels.of_value(column, value)
        return show.number(value) if isinstance(value, float) and label == plain(value) else label
