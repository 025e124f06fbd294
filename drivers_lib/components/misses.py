"""The held-out predictions' errors, in the outcome's own terms."""

import numpy as np
import pandas as pd
from scipy.special import expit
from sklearn.base import is_classifier

from drivers_lib.components.result import METHODS, MethodComparison

COVERAGE = 0.95  # of a prediction's interval
WILD = 5  # a miss of this many of the outcome's standard deviations


def held_out(result: MethodComparison, method: str) -> np.ndarray:
    """The nested predictions, (rounds, n); for two values, the chance of the yes."""
    chosen = result.chosen[method]
    if is_classifier(chosen.model):
        return expit(chosen.nested.predicted)
    predicted = chosen.nested.predicted
    return predicted.clip(0, 1) if result.outcome.two_valued else predicted


def wild_rows(result: MethodComparison) -> dict[object, str]:
    """The rows that some method misses wildly, the worst first, each with its oddest column."""
    if result.outcome.two_valued:
        return {}
    rows, columns = result.plan.rows, [*result.labels, result.outcome.label]
    miss = np.max([np.abs(held_out(result, m) - rows.y).mean(axis=0) for m in METHODS], axis=0)
    sizes = pd.Series(miss)[miss > WILD * rows.y.std()].sort_values(ascending=False)
    values = pd.DataFrame(rows.values)
    distances = (values - values.median()).abs()
    oddness = (distances / distances.mean()).fillna(0).to_numpy()
    return {result.study.X.index[row]: columns[oddness[row].argmax()] for row in sizes.index}


def error_table(result: MethodComparison) -> pd.DataFrame:
    """Each model's `rmse`, `bias` and `rpd`; for two values, the cases that it gets `wrong`."""
    rows, table = result.plan.rows, {}
    for method in result.chosen:
        if result.outcome.two_valued:
            table[method] = {"wrong": np.fliplr(confusion(result, method)).trace()}
        else:
            miss = held_out(result, method) - rows.y
            bias, square = np.average([miss.mean(0), (miss**2).mean(0)], 1, rows.weights)
            variance = result.plan.possible() / rows.weights.sum()
            rpd = np.sqrt(variance / square) if square else np.inf
            table[method] = {"rmse": np.sqrt(square), "bias": bias, "rpd": rpd}
    return pd.DataFrame(table).T.rename_axis("method")


def confusion(result: MethodComparison, method: str) -> np.ndarray:
    """Rows in a round, by what was observed and then by what was predicted, the yes first."""
    rows, called = result.plan.rows, (held_out(result, method) > 0.5).mean(axis=0)
    observed = np.array([rows.y, 1 - rows.y]) * rows.weights / rows.weights.mean()
    return observed @ np.c_[called, 1 - called]


def margin(result: MethodComparison, method: str) -> float:
    """Half an interval's width: a quantile of the misses, raised as in conformal prediction."""
    rows, cases = result.plan.rows, result.cases
    sizes = np.abs(held_out(result, method) - rows.y)
    weights = np.tile(rows.weights, len(sizes))
    level = min(COVERAGE * (cases + 1) / cases, 1)
    return float(np.quantile(sizes.ravel(), level, weights=weights, method="inverted_cdf"))
