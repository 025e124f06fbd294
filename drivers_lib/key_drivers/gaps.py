"""Why two groups' scores differ: each driver's part of the gap, and what is left over.

A driver contributes its adjusted coefficient times the difference in its means. For a metric other
than the mean, the total is converted and shared pro rata.
"""

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from scipy.special import stdtrit

from drivers_lib.data.codebook import Codebook
from drivers_lib.key_drivers.effects import BINS, Effects, Resample
from drivers_lib.key_drivers.grouping import Groups
from drivers_lib.key_drivers.uncertainty import TAILS, real_differences

UNEXPLAINED = "Not explained by these drivers"
FIELDS = ["group", "against", "predictor", "label", "contribution", "low", "high", "clear", "gap"]


def explain_gaps(
    effects: Effects, groups: Groups, book: Codebook, min_base: int, pairs: list[tuple[int, int]]
) -> pd.DataFrame:
    """For each pair, a row for each driver and one for the rest, which add up to the gap."""
    if not pairs:
        return pd.DataFrame(columns=FIELDS)
    design, layout, size = effects.design, effects.design.layout, len(groups.names)
    members, rows = groups.members
    answers = np.column_stack(
        [design.values[:, : layout.width], effects.metric.points(design.outcome)]
    )
    given, answers = 1.0 * ~np.isnan(answers), np.nan_to_num(answers)
    belongs = csr_array((np.ones(len(rows)), (members, rows)), (size, len(answers)))
    a, b = np.array(pairs).T
    heads = [groups.heads(design.respondents, given[:, column] > 0) for column in layout.starts]
    bases, outside = np.stack(heads, axis=-1)
    rest = np.where((b == groups.whole)[:, None], outside[a], np.inf)
    known = np.minimum(np.minimum(bases[a], bases[b]), rest) >= min_base

    def parts(sample: Resample) -> np.ndarray:
        weighted = belongs * sample.weights
        means = (weighted @ answers) / (weighted @ given)
        apart = means[a] - means[b]
        shifts = np.add.reduceat(apart[:, :-1] * sample.coef[: layout.width], layout.starts, axis=1)
        shifts = np.where(known, shifts, 0)
        total = shifts.sum(axis=1)
        total[np.abs(total) < 1e-9] = 1e-9
        spread = np.bincount(members * BINS + sample.bins[rows], sample.weights[rows], size * BINS)
        spread = spread.reshape(size, BINS)[b]
        rate = sample.change(total, spread / spread.sum(axis=1, keepdims=True)) / total
        explained = shifts * rate[:, None]
        return np.column_stack([explained, apart[:, -1] - explained.sum(axis=1)])

    values, errors = effects.estimate(parts)
    effective = (belongs @ design.weights) ** 2 / np.maximum(belongs @ design.weights**2, 1e-300)
    names = [*layout.drivers, UNEXPLAINED]
    labels = [*(book[name].title for name in layout.drivers), UNEXPLAINED]
    tables = []
    for place, (one, other) in enumerate(pairs):
        value, error, fewer = values[place], errors[place], min(effective[one], effective[other])
        freedom = max(fewer - 1, 1)
        reach = stdtrit(freedom, TAILS[1]) * error * np.sqrt(fewer / freedom)
        clear = real_differences(value, np.nan_to_num(error, nan=np.inf), freedom)
        clear &= [*effects.matters.values(), True]
        pair = {"group": groups.names[one], "against": groups.names[other]}
        table = pd.DataFrame({**pair, "predictor": names, "label": labels, "contribution": value})
        table = table.assign(low=value - reach, high=value + reach, clear=clear, gap=value.sum())
        drivers = table[:-1][known[place]].sort_values("contribution", key=abs, ascending=False)
        tables += [drivers, table[-1:]] if len(drivers) else []
    return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame(columns=FIELDS)
