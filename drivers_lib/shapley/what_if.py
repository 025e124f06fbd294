"""Where each driver stands, and the outcome that the model expects if it moved."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from drivers_lib.core.inputs import effective_size
from drivers_lib.shapley.adjusted import expected_signs
from drivers_lib.shapley.analysis import Analysis

LONGEST_RATING_SCALE = 10
FEWEST_IN_BATTERY = 3
FIELDS = ["mean", "mean_error", "lowest", "highest", "rating", "step"]


def standings(analysis: Analysis) -> pd.DataFrame:
    """The numeric drivers that vary: their mean and range, and a `step` that raises the outcome.

    A step is one point on a rating scale, and one standard deviation on any other.
    """
    layout, design = analysis.layout, analysis.design
    signs = expected_signs(analysis.linear, analysis.settings.signs)
    rows = {}
    for driver, name in enumerate(layout.drivers):
        if name in layout.levels or not analysis.varies[driver]:
            continue
        column = layout.blocks[driver][0]
        answered = ~np.isnan(design.values[:, column])
        answers, weights = design.values[answered, column], design.weights[answered]
        rating = not (answers % 1).any() and np.ptp(answers) <= LONGEST_RATING_SCALE
        rows[name] = {
            "mean": np.average(answers, weights=weights),
            "mean_error": answers.std() / np.sqrt(effective_size(weights)),
            "lowest": answers.min(),
            "highest": answers.max(),
            "rating": rating,
            "step": signs[driver] * (1 if rating else analysis.moments.spread[column]),
        }
    return pd.DataFrame(rows.values(), list(rows), FIELDS)


def lower_is_better(table: pd.DataFrame) -> bool:
    """Whether the outcome looks like churn: it falls as a battery of ratings in `standings` rises.

    A battery shares a scale of four points or more, which counts and yes/no items seldom do.
    Answers lean to a scale's good end, so where they lean low, 1 is the best and nothing is amiss.
    """
    scales = table[(table["highest"] - table["lowest"] >= 3) & table["rating"]]
    battery = scales[scales["highest"] == scales["highest"].mode().max()]
    leans_high = (2 * battery["mean"] - battery["lowest"] - battery["highest"]).sum() > 0
    falling = (battery["step"] < 0).sum()
    return bool(leans_high and falling >= FEWEST_IN_BATTERY and falling > len(table) / 2)


def expected_outcome(analysis: Analysis, moves: Mapping[str, float]) -> float:
    """The mean prediction if the answers given moved so far, up to the ends of their range."""
    layout, design = analysis.layout, analysis.design
    scores = analysis.model(analysis.filled)
    for name, move in moves.items():
        column = layout.blocks[layout.drivers.index(name)][0]
        answers = design.values[:, column]
        moved = np.clip(answers + move, np.nanmin(answers), np.nanmax(answers))
        scores = scores + analysis.model.coef[column] * np.nan_to_num(moved - answers)
    return float(np.average(analysis.respond(scores), weights=design.weights))
