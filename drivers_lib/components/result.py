"""A study's comparison, with the names that a reader sees."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from drivers_lib.components.comparison import CORRELATED, SCALED, UNSCALED, Comparison, compare
from drivers_lib.components.indicators import with_indicators
from drivers_lib.components.selection import Choice
from drivers_lib.core.disclosure import common_values
from drivers_lib.core.errors import DriversError, listing
from drivers_lib.data.names import find_column
from drivers_lib.data.outcomes import outcome_of
from drivers_lib.data.study import Study
from drivers_lib.show.numbers import count

ORDINARY = "ordinary"
NAMES = {UNSCALED: "Unscaled PLS", SCALED: "Scaled PLS", CORRELATED: "CCR", ORDINARY: "OLS"}
MOST_ROWS, LEADING = 25, 10  # an exhibit with more predictors than the first shows the second
MOST_STRATA = 10  # a number with more values than this is stratified by its quartiles


@dataclass(frozen=True)
class Analysis:
    comparison: Comparison
    outcome: str
    predictors: pd.DataFrame  # each one's name, `predictor`, and its `label`

    @property
    def measure(self) -> str:
        return self.comparison.design.measure.name

    @property
    def has_gaps(self) -> bool:
        return bool(np.isnan(self.comparison.design.rows.values).any())

    @property
    def digits(self) -> str:
        """A score's format: the third decimal matters near 1, and where it can decide a contest."""
        others = {method: choice.nested for method, choice in self.finals.items()}
        ccr = others.pop(CORRELATED)
        fine = any(each.score > 0.9 or each.error_against(ccr) < 0.005 for each in others.values())
        return ".3f" if fine else ".2f"

    @property
    def finals(self) -> dict[str, Choice]:
        """Each method's chosen model, and the ordinary one where it exists."""
        finals = {method: found.chosen for method, found in self.comparison.methods.items()}
        return finals | ({ORDINARY: self.comparison.ordinary} if self.comparison.ordinary else {})

    @property
    def units_note(self) -> str:
        if not self.comparison.two_valued:
            return ""
        return (
            "Logistic coefficients are in log odds and PLS's are not, so compare their patterns "
            "rather than their sizes."
        )

    def name(self, method: str, *, within: bool = False) -> str:
        """A method's name; `within` a sentence, it has no capital of its own."""
        logistic = {CORRELATED: "CCR-logistic", ORDINARY: "Logistic regression"}
        name = (NAMES | logistic if self.comparison.two_valued else NAMES)[method]
        return name[0].lower() + name[1:] if within and name[1].islower() else name

    def listed(self, positions: Iterable[int], most: int = 4) -> str:
        return listing(self.predictors["label"][list(positions)], most=most)

    def leading(self, table: pd.DataFrame, strength: Any) -> tuple[pd.DataFrame, str]:
        """The table's strongest rows with their labels, and a note if some were left out."""
        order = np.argsort(-np.round(np.asarray(strength, float), 9), kind="stable")
        rows = self.predictors.loc[table.index].join(table).iloc[order]
        if len(rows) <= MOST_ROWS:
            return rows, ""
        return rows.head(LEADING), f"{LEADING} of {count(len(rows), 'predictor')} are shown."


def places(coefficients: Any) -> str:
    """A format that gives the largest of some standardized coefficients two or three digits."""
    largest = np.abs(np.nan_to_num(coefficients)).max()
    return f",.{4 - np.searchsorted([0.01, 0.1, 10, 100], largest)}f"


def analyse(
    study: Study,
    *,
    target_category: object = None,
    fold: str | None = None,
    stratify: str | None = None,
    **options: Any,
) -> Analysis:
    """`fold` and `stratify` name columns of the study; `options` go to `compare`."""
    X, origins = with_indicators(study.X)
    if not (X.max() > X.min()).any():
        raise DriversError("Every predictor is the same in all rows: check predictors and filter.")
    outcome = outcome_of(study, target_category)
    y, event = outcome.values, f"“{outcome.label}”" if outcome.two_valued else ""
    columns = {**study.kept, **study.X, str(study.target): study.y}
    if fold:
        options["folds"] = columns[find_column(fold, columns)]
    if stratify:
        column = columns[find_column(stratify, columns)]
        many = column.dtype.kind == "f" and column.nunique() > MOST_STRATA
        options["strata"] = pd.qcut(column, 4, duplicates="drop") if many else column
    predictors = _named(study, list(X.columns), origins)
    comparison = compare(X, y, sample_weight=study.weights, **options)
    return Analysis(comparison, event or study.label(study.target), predictors)


def _named(study: Study, names: list[str], origins: list[tuple[str, object]]) -> pd.DataFrame:
    """Each predictor's name and label. A rare category gets a number in place of its name."""
    rows, rare = [], Counter[str]()
    common = {k: common_values(column) for k, column in study.X.select_dtypes("category").items()}
    for name, (column, level) in zip(names, origins, strict=True):
        label = study.label(column)
        if level is None:
            rows.append((name, label))
        elif pd.isna(level):
            rows.append((name, f"{label}: no answer"))
        elif level in common[column].index:
            rows.append((name, f"{label}: {study.value_label(column, level)}"))
        else:
            rare[column] += 1
            value = f"rare category {rare[column]}"
            rows.append((f"{column} = {value}", f"{label}: {value}"))
    return pd.DataFrame(rows, columns=["predictor", "label"])
