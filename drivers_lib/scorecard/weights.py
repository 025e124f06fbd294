"""How much evidence rows hold, when they are weighted, repeated or merely inferred."""

import numpy as np

from drivers_lib.core.inputs import effective_size
from drivers_lib.scorecard.counts import Outcomes

WEIGHT_KINDS = ("frequency", "sampling")


def as_frequencies(
    weights: np.ndarray, weight_kind: str, inferred: np.ndarray | None = None
) -> np.ndarray:
    real = weights if inferred is None else weights[~inferred]
    if weight_kind == "sampling":
        return weights * (effective_size(real) / real.sum())
    return weights / min(1, real[real > 0].mean())


def design_effect(events: np.ndarray, weights: np.ndarray, ids: np.ndarray | None) -> float:
    """How many rows it takes to say as much as one, since a customer's outcomes are alike."""
    if ids is None or len(np.unique(events[known := ~np.isnan(events)])) < 2:
        return 1.0
    errors = weights[known] * (events[known] - np.average(events[known], weights=weights[known]))
    by_customer = np.bincount(ids[known], errors)
    return max(1.0, float(by_customer @ by_customer / (errors @ errors)))


def class_worth(
    events: np.ndarray, weights: np.ndarray, weight_kind: str, inferred: np.ndarray | None
) -> np.ndarray:
    """For each class, how many cases a unit of its weight is as good as.

    A sample that kept all its bads and few of its goods knows more of the bads than their weight.
    """
    real = weights if inferred is None else weights * ~inferred
    size = effective_size if weight_kind == "sampling" else np.sum
    worth = np.array([size(real[rows]) / weights[rows].sum() for rows in (~events, events)])
    return worth if inferred is not None or worth.max() > 2 else np.ones(2)  # one scale may serve


def as_evidence(
    outcomes: Outcomes, ids: np.ndarray | None, inferred: np.ndarray | None
) -> Outcomes:
    """With weights that add up, in each class, to as many independent cases as it is worth."""
    events = outcomes.events
    weights = outcomes.frequencies * outcomes.worth[events.astype(np.uint8)]
    known = events if inferred is None else np.where(inferred, np.nan, events)
    return Outcomes(events, weights / design_effect(known, weights, ids), ids=ids)
