"""The rows' classes and weights, prepared once for all variables."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from drivers_lib.core.errors import DriversError, check_choice
from drivers_lib.core.inputs import as_outcome, as_weights, effective_size
from drivers_lib.core.outcome import Outcome


def as_frequencies(weights: np.ndarray, weight_kind: str) -> np.ndarray:
    if weight_kind == "sampling":
        return weights * (effective_size(weights) / weights.sum())
    return weights / min(1, weights[weights > 0].mean())


@dataclass(frozen=True)
class Outcomes:
    events: np.ndarray  # True for the target category
    weights: np.ndarray | None  # frequencies; None if every row counts once
    target_rows: np.ndarray
    yes: object  # the target category as y has it, if these were read from a y

    @classmethod
    def of(cls, events: np.ndarray, weights: np.ndarray | None = None, yes: object = True) -> Self:
        """From prepared arrays, such as a part of another's rows."""
        if weights is not None and weights.min() > 1 - 1e-12 and weights.max() < 1 + 1e-12:
            weights = None
        return cls(events, weights, np.flatnonzero(events), yes)

    @classmethod
    def read(
        cls,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        *,
        rows: int,
        target_category: object = None,
        weight_kind: str = "frequency",
    ) -> Self:
        """From a user's y and weights. Sampling weights are scaled to sum to the effective size."""
        check_choice("weight_kind", weight_kind, ["frequency", "sampling"])
        column = as_outcome(y, rows)
        if column.dtype.kind == "f" and column.nunique() > 2 and (column % 1 > 0).any():
            raise DriversError("The target is continuous, but must have two values.")
        outcome = Outcome.of_two(column, target_category)
        events = outcome.values
        if gaps := np.isnan(events).sum():
            raise DriversError(f"The target is missing (NaN) in {gaps:,} rows: leave them out.")
        if sample_weight is None:
            return cls.of(events == 1, None, outcome.yes)
        weights = as_weights(sample_weight, rows)
        if not (weights @ events and weights @ (1 - events)):
            raise DriversError("Only one class of the target has any weight.")
        return cls.of(events == 1, as_frequencies(weights, weight_kind), outcome.yes)

    @property
    def frequencies(self) -> np.ndarray:
        return np.ones(len(self.events)) if self.weights is None else self.weights

    def count(self, places: np.ndarray, size: int) -> np.ndarray:
        """(size, 2): the non-targets and targets at each place."""
        cells = 2 * places.astype(np.intp) + self.events
        return np.bincount(cells, self.weights, 2 * size).reshape(size, 2).astype(float)
