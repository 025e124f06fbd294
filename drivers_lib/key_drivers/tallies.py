"""How each group scores on the outcome and the drivers, and which differences are beyond chance."""

from collections import Counter
from dataclasses import dataclass
from itertools import compress

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from scipy.special import stdtr, stdtrit

from drivers_lib.key_drivers.analysis import ALPHA
from drivers_lib.key_drivers.design import Design
from drivers_lib.key_drivers.grouping import Groups
from drivers_lib.key_drivers.metric import Measure, Metric
from drivers_lib.key_drivers.uncertainty import TAILS

SMALL = 30  # so few people may well all give one answer, which shows nothing of their spread


@dataclass(frozen=True)
class Variable:
    name: str
    label: str
    metric: Metric
    column: int  # of the design; the outcome's is -1

    @property
    def row_label(self) -> str:
        """Among other scores, it must say how it differs from them."""
        if self.metric.measure is Measure.NPS:
            return f"{self.label} (NPS)"
        return f"{self.label} (lower is better)" if self.metric.good < 0 else self.label


class _Tally:
    """Sums by group and respondent, since one person's rows vary together."""

    def __init__(self, design: Design, groups: Groups) -> None:
        self.groups, self.rows = groups.members
        self.size, people = len(groups.names), design.population
        keys = self.groups * people + design.respondents[self.rows]
        cells, self.cells = np.unique(keys, return_inverse=True)
        self.cell_groups, self.cell_people = np.divmod(cells, people)
        self.weights = design.weights[self.rows]

    def by_group(self, values: np.ndarray) -> np.ndarray:
        return np.bincount(self.groups, values, self.size)

    def squares(self, values: np.ndarray) -> np.ndarray:
        return np.bincount(self.cell_groups, np.bincount(self.cells, values) ** 2, self.size)

    def measure(self, points: np.ndarray) -> tuple[pd.DataFrame, csr_array]:
        """Each group's score and bases, and the covariances of the scores."""
        given = ~np.isnan(points[self.rows])
        weights, values = self.weights * given, np.nan_to_num(points[self.rows])
        total = self.by_group(weights)
        total[total == 0] = np.nan
        mean, effective = self.by_group(weights * values) / total, total**2 / self.squares(weights)
        people = np.bincount(self.cell_groups, np.bincount(self.cells, given) > 0, self.size)
        residuals = np.nan_to_num(values - mean[self.groups])
        scale = np.nan_to_num(np.sqrt(people / np.maximum(people - 1, 1)) / total)
        pulls = np.bincount(self.cells, weights * residuals * scale[self.groups])
        influence = csr_array(
            (pulls, (self.cell_groups, self.cell_people)), (self.size, self.cell_people.max() + 1)
        )
        covariance = influence @ influence.T
        usual = self.by_group(weights * residuals**2)[-1] / total[-1] / effective
        lacking = np.where(effective < SMALL, np.maximum(usual - covariance.diagonal(), 0), 0)
        table = {"value": mean, "variance": covariance.diagonal() + lacking, "effective": effective}
        table |= {"base": self.by_group(given).astype(int), "people": people}
        return pd.DataFrame(table), covariance


def score(
    design: Design, variables: list[Variable], groups: Groups, min_base: int, *, strict: bool
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The scores that rest on `min_base` people or more, and the differences between them.

    If `strict`, no hidden score can be had by subtracting the others from the whole.
    """
    tally, names, scores, differences = _Tally(design, groups), np.array(groups.names), [], []
    a, b = np.array(groups.pairs, int).reshape(-1, 2).T
    planned = np.array([pair in set(groups.planned) for pair in groups.pairs], bool)
    # In a tracker, the drivers' latest step is the news, and their earlier ones are history.
    news = groups.planned if groups.planned == groups.pairs else groups.planned[:1]
    claims = np.where([pair in news for pair in groups.pairs], "news", "history")
    # Waves and a brand's rivals are the report's subject, so none is hidden for another's sake.
    spare = a[b == groups.whole]
    for variable in variables:
        answers, metric = design.values[:, variable.column], variable.metric
        table, covariance = tally.measure(metric.points(answers))
        value, variance, people, effective = (
            table[["value", "variance", "people", "effective"]].to_numpy().T
        )
        shown = people >= min_base
        if strict and 0 < people[-1] - people[:-1] @ shown[:-1] < min_base and shown[spare].any():
            shown[min(spare[shown[spare]], key=people.__getitem__)] = False
        about = {"variable": variable.name, "label": variable.label, "metric": str(metric.measure)}
        reach = stdtrit(np.maximum(effective - 1, 1), TAILS[1]) * np.sqrt(variance)
        low, high = np.clip([value - reach, value + reach], *metric.limits)
        limits = {"value": value, "low": low, "high": high}
        found = {"group": names, **about, **limits, "base": table["base"], "effective": effective}
        scores.append(pd.DataFrame(found)[shown])
        # Beside the whole, a group's score gives away that of the rest.
        rest = groups.heads(design.respondents, ~np.isnan(answers))[1][a]
        compared = shown[a] & shown[b] & ((b != groups.whole) | (rest >= min_base))
        shared = covariance[a, b] if len(a) else 0
        found = {
            "group": names[a],
            "against": names[b],
            **about,
            "value": value[a],
            "other": value[b],
            "difference": value[a] - value[b],
            "error": np.sqrt(np.maximum(variance[a] + variance[b] - 2 * shared, 0)),
            "freedom": np.maximum(np.minimum(effective[a], effective[b]) - 1, 1),
            "good": metric.good,
            "claim": np.where(planned & (variable.column == -1), "planned", claims),
        }
        differences.append(pd.DataFrame(found)[compared])
    return pd.concat(scores, ignore_index=True), pd.concat(differences, ignore_index=True)


def tested(differences: pd.DataFrame, gaps: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Both tables with one verdict on each difference, for the words, arrows and colours alike.

    A difference is `clear` at a false discovery rate of 5% over the whole table, or if its driver
    accounts for a part of a clear gap in the outcome. In `gaps` that verdict is `differs`, and no
    part is `clear` without it.
    """
    difference, error, freedom = differences[["difference", "error", "freedom"]].to_numpy(float).T
    chances = 2 * stdtr(freedom, -np.abs(difference) / np.maximum(error, 1e-7))
    keys = list(differences[["group", "against", "variable"]].itertuples(index=False, name=None))
    parts = list(gaps[["group", "against", "predictor"]].itertuples(index=False, name=None))
    real = set(compress(keys, _discoveries(chances, differences["claim"])))
    # Wherever there are parts, the outcome's differences are shown, and they come first.
    real_gaps = {key[:2] for key in real if key[2] == keys[0][2]}
    real |= {part for part in compress(parts, gaps["clear"]) if part[:2] in real_gaps}
    clear, differs = (np.array([key in real for key in each], bool) for each in (keys, parts))
    reach = stdtrit(freedom, TAILS[1]) * error
    return differences.drop(columns=["freedom", "claim", "good"]).assign(
        low=difference - reach,
        high=difference + reach,
        clear=clear,
        verdict=(clear * np.sign(difference) * differences["good"]).astype(int),
    ), gaps.assign(clear=gaps["clear"].astype(bool) & differs, differs=differs)


def _discoveries(chances: np.ndarray, claims: pd.Series) -> np.ndarray:
    """Two thirds of the rate are kept for the outcome's planned comparisons, so that many drivers
    do not drown them (Genovese, Roeder and Wasserman, 2006). History gets a quarter of the rest.
    """
    shares, counts = {"planned": 8, "news": 4, "history": 1}, Counter(claims)
    if counts["history"]:
        shares["news"] -= shares["history"]
    parts = np.array([shares[claim] / counts[claim] for claim in claims])
    weighted = chances * parts.sum() / parts
    ranked = np.sort(weighted)
    limit = ranked[ranked <= ALPHA * np.arange(1, len(ranked) + 1)].max(initial=-1)
    return (weighted <= limit) & (chances <= ALPHA)
