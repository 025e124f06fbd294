"""The sets of rows that a scorecard is built on and judged on."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from drivers_lib.core.errors import DriversError, listing
from drivers_lib.data.codes import as_list, holds
from drivers_lib.data.study import Study

RANDOM_HOLD_OUT = "Hold-out"
MOST_SAMPLES = 12
TRAINING_WORDS = ["train", "training", "dev", "development"]
MOST_PEOPLE = 1e9  # what numpy's hypergeometric draw accepts


@dataclass(frozen=True, eq=False)
class Sample:
    name: str
    X: pd.DataFrame
    y: pd.Series  # as in the file
    events: np.ndarray  # 1 for the target category, 0 for the other, NaN where unknown
    weights: np.ndarray | None
    later: bool = False  # from a file other than the training rows'

    def part(self, name: str, rows: np.ndarray) -> Self:
        """The rows that a boolean array flags."""
        weights = None if self.weights is None else self.weights[rows]
        X, y, events = self.X[rows], self.y[rows], self.events[rows]
        return replace(self, name=name, X=X, y=y, events=events, weights=weights)


def split_at_random(whole: Sample, share: float, seed: int, *, frequencies: bool) -> list[Sample]:
    """Training and hold-out samples with the same rate of targets."""
    rng = np.random.default_rng(seed)
    tally = frequencies and _is_tally(whole)
    units = np.asarray(whole.weights if tally else np.ones(len(whole.X))).astype(np.int64)
    held = np.zeros_like(units)
    # Whichever class is the target, the same rows are held out.
    for rows in (whole.events == whole.events[0], whole.events != whole.events[0]):
        held[rows] = rng.multivariate_hypergeometric(units[rows], round(share * units[rows].sum()))
    return [
        replace(whole, weights=taken.astype(float) if tally else whole.weights).part(
            name, taken > 0
        )
        for name, taken in (("Training", units - held), (RANDOM_HOLD_OUT, held))
    ]


def _is_tally(sample: Sample) -> bool:
    """Whether the rows are cells of a table of counts, so that it is people who must be dealt.

    Rows that mostly differ stay whole: a row in both samples would flatter the hold-out.
    """
    weights = sample.weights
    if weights is None or (weights % 1).any() or weights.sum() >= MOST_PEOPLE:
        return False
    return bool(np.average(sample.X.duplicated(keep=False), weights=weights) > 0.5)


def split_by_column(whole: Sample, study: Study, name: str, training: Any) -> list[Sample]:
    """The training rows, then a sample for each other value of the column."""
    column = study.kept[name]
    labels = {v: study.value_label(name, v) for v in sorted(column.dropna().unique().tolist())}
    wanted = TRAINING_WORDS if training is None else as_list(training)
    words = {str(value).casefold() for value in wanted}
    trains = holds(column, [*wanted, *(v for v in labels if labels[v].casefold() in words)])
    if not trains.any():
        raise DriversError(
            f"The column {name!r} holds {listing(labels.values())}: "
            "set training_values to those that mark the training rows."
        )
    others = sorted(column[~trains].dropna().unique().tolist())
    if not 0 < len(others) <= MOST_SAMPLES:
        raise DriversError(
            f"sample: {name!r} must have 1 to {MOST_SAMPLES} values besides training_values, "
            f"but has {len(others):,}."
        )
    names = {
        v: f"{study.label(name)} {text}" if text.isdecimal() else text for v, text in labels.items()
    }
    held = [whole.part(f"Hold-out ({names[v]})", (column == v).to_numpy()) for v in others]
    return [whole.part("Training", trains), *held]
