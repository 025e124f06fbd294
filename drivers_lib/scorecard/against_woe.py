"""Where two bins' points run against their rates, since another variable has taken the credit."""

import numpy as np
import pandas as pd

from drivers_lib.scorecard.model import Model

CLEAR_WOE, CLEAR_POINTS = 0.1, 0.05  # in log-odds, between two bins
CLEAR = 1.64  # standard errors


def against_woe(model: Model, frame: pd.DataFrame, weights: np.ndarray) -> pd.DataFrame:
    """Each bin that outscores a clearly `safer` one, and the variable that most explains the gap.

    The clearest come first.
    """
    points, rows = model.points_by_variable(frame), []
    for variable in model.variables if len(model.variables) > 1 else ():
        bins = variable.bins.assign(frame[variable.name])
        sizes = np.bincount(bins, weights, len(variable.rows))  # none if all were declined
        usable = (sizes > 0) & ~variable.thin & ~variable.too_few
        riskier = -np.subtract.outer(variable.woe, variable.woe)
        ahead = np.subtract.outer(variable.points, variable.points) / model.scaling.factor
        against = (riskier > CLEAR_WOE) & (ahead > CLEAR_POINTS) & np.outer(usable, usable)
        variances = (1 / (variable.counts + 0.5)).sum(axis=1)
        z = against * riskier / np.sqrt(np.add.outer(variances, variances))
        for number in np.flatnonzero(z.max(axis=1) > CLEAR):
            safer = z[number].argmax()
            own, other = (weights * (bins == k) @ points / sizes[k] for k in (number, safer))
            if (gaps := other - own).max() > 0:
                rows.append((variable.name, number, safer, z[number, safer], gaps.idxmax()))
    table = pd.DataFrame(rows, columns=["variable", "number", "safer", "z", "rival"])
    return table.sort_values("z", ascending=False, kind="stable")
