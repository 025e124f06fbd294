"""Where a bin's points run against its own rate, since another variable has taken the credit."""

import numpy as np
import pandas as pd

from drivers_lib.scorecard.model import Model

CLEAR_WOE, CLEAR_POINTS = 0.1, 0.05  # in log-odds, from the variable's mean


def against_woe(model: Model, frame: pd.DataFrame, weights: np.ndarray) -> pd.DataFrame:
    """A row for each such bin, with the variable whose points most explain its WoE."""
    points, rows = model.points_by_variable(frame), []
    means = weights @ points / weights.sum()
    for variable in model.variables if len(model.variables) > 1 else ():
        own = (variable.points - means[variable.name]) / model.scaling.factor
        is_clear = (np.abs(variable.woe) > CLEAR_WOE) & (np.abs(own) > CLEAR_POINTS)
        against = is_clear & (own * variable.woe < 0) & variable.seen & ~variable.thin
        for number in np.flatnonzero(against):
            inside = weights * (variable.bins.assign(frame[variable.name]) == number)
            if inside.any():  # or else it holds declined applicants alone
                woe, others = variable.woe[number], inside @ points / inside.sum() - means
                rows.append((variable.name, number, woe, (others * woe).idxmax()))
    return pd.DataFrame(rows, columns=["variable", "number", "woe", "rival"])
