"""The words and formats that the sections share."""

from dataclasses import dataclass, field
from typing import Self

import numpy as np
import pandas as pd
from scipy.special import expit

from drivers_lib import show
from drivers_lib.data.codebook import Codebook, Entry
from drivers_lib.data.names import words_of
from drivers_lib.data.numerals import FRACTION, plain
from drivers_lib.explanations.inputs import Output
from drivers_lib.explanations.subject import Subject
from drivers_lib.show.amounts import Amounts, amount_format

FIELDS = show.Fields(
    label="Predictor",
    share=("Share", ".1%"),
    pattern="What a higher value does to the prediction",
    way="The prediction",
    case="Case",
    reasons="Main reasons",
    model="Model",
    sample="Rows",
    rows=("Number", ",.0f"),
    auc=("AUC", ".3f"),
    brier=("Brier score", ".3f"),
    r2=("R²", ".3f"),
)
YEARS = frozenset(["year", "yr", "vintage", "built", "born"])
# An axis's name, a format, and a sentence. The outcome's label goes in the braces.
UNITS = {
    Output.CHANCE: ("Chance of {}", ".1%", "the chance of {}"),
    Output.LOG_ODDS: (
        "Log-odds of {}",
        ".2f",
        "the chance of {}. Each move multiplies or divides the odds: × 2 takes a chance of 20% to "
        "33%. The usual prediction is a middling case's, not the average chance",
    ),
    Output.POINTS: ("Score", ",.1f", "scores, in points. A higher score makes {} less likely"),
}


@dataclass(frozen=True, kw_only=True)
class Scale(Amounts):
    """What the predictions measure, and how to write them and the predictors."""

    name: str
    meaning: str = ""  # a sentence, where the unit is not the target's own
    log_odds: bool = False
    codebook: Codebook = field(default_factory=Codebook)
    key = ""  # to a chart of moves

    @classmethod
    def of(cls, subject: Subject) -> Self:
        outcome, book = subject.outcome, subject.study.codebook
        if subject.output is Output.AMOUNT:
            unit = book[subject.study.target].unit
            spec = amount_format(outcome.values.std(), fraction=unit == FRACTION)
            return cls(spec, "" if unit == FRACTION else unit, name=outcome.label, codebook=book)
        name, spec, meaning = (part.format(f"“{outcome.label}”") for part in UNITS[subject.output])
        meaning, log_odds = f"Predictions are {meaning}.", subject.output is Output.LOG_ODDS
        return cls(spec, name=name, meaning=meaning, log_odds=log_odds, codebook=book)

    @property
    def change_unit(self) -> str:
        return "log-odds" if self.log_odds else super().change_unit

    def step(self, change: float, sign: str = "+") -> str:
        """A difference, as short as a drawing needs it."""
        return self.bare(change, sign) + (" pp" if self.in_points else "")

    def for_clients(self, predictions: pd.Series) -> tuple[pd.Series, Amounts]:
        """Predictions as a client reads them, with log-odds as chances."""
        return (predictions.map(expit), Amounts(".1%")) if self.log_odds else (predictions, self)

    def entry(self, column: str) -> Entry:
        return self.codebook.get(column) or Entry(column)

    def label(self, column: str) -> str:
        return self.entry(column).title

    def value(self, column: str, value: float | str) -> str:
        if pd.isna(value):
            return "missing"
        entry = self.entry(column)
        if (label := entry.value_label(value)) != plain(value) or not isinstance(value, float):
            return label
        if entry.choice:
            return "yes" if value else "no"
        if 1000 <= value < 2200 and not YEARS.isdisjoint(words_of(f"{column} {entry.label}")):
            return plain(round(value))
        if entry.unit == FRACTION:
            return f"{show.number(100 * value)}%"
        return Amounts("", entry.unit).level(value)


class Odds(Scale):
    """Log-odds in a client's words: factors in a sentence, and doublings where moves are bars."""

    factor = 1 / np.log(2)
    change_unit = "doublings of the odds"
    key = "A move of 1 doubles or halves the odds; 0.5 multiplies or divides them by 1.41."

    def change(self, change: float, sign: str = "+") -> str:
        way = "odds ×" if change > 0 else "odds ÷"
        return f"{way if sign else 'a factor of'} {np.exp(abs(change)):,.2f}"


def with_rest(steps: pd.Series, most: int) -> pd.Series:
    """The first steps, and the sum of the others if they are several."""
    if len(steps) <= most + 1:
        return steps
    rest = {f"{len(steps) - most} other predictors": steps.iloc[most:].sum()}
    return pd.concat([steps.iloc[:most], pd.Series(rest)])


def client_scale(subject: Subject) -> Scale:
    return Odds.of(subject) if subject.output is Output.LOG_ODDS else Scale.of(subject)
