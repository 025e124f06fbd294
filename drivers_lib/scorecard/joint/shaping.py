"""From a smooth effect over fine bins to a few bins that keep the trend and the floor."""

from dataclasses import dataclass
from itertools import chain

import numpy as np
from scipy.optimize import isotonic_regression

from drivers_lib.scorecard.bins import Bins
from drivers_lib.scorecard.counts import add_up
from drivers_lib.scorecard.joint.smoother import Effect
from drivers_lib.scorecard.settings import BinSettings, Trend

# Costs are in squared error weighted by p (1 − p), which is about twice a log-likelihood.
TURN = 8.0  # what a peak or a valley must save
EXTRA_BIN = 0.2
LEAST_STEP = np.log(2) / 20  # between neighbouring bins: one point on the usual scale
FLOOR = {"min_bin_share": 0.01, "min_bin_count": 20}  # unless the user sets them
SIGNS = {"ascending": [1], "peak": [1], "descending": [-1], "valley": [-1]}


@dataclass(frozen=True)
class Shape:
    effect: Effect
    homes: np.ndarray  # each fine bin's final bin
    values: np.ndarray  # each final bin's log-odds, which average zero
    missing_bin: int | None = None

    @property
    def by_fine_bin(self) -> np.ndarray:
        return self.values[self.homes]

    @property
    def strength(self) -> float:
        """About the chi-square of what the variable adds, after shrinkage."""
        return float(self.effect.weights @ self.by_fine_bin**2)

    @property
    def counts(self) -> np.ndarray:
        return add_up(self.effect.term.counts, self.homes, len(self.values))

    @property
    def bins(self) -> Bins:
        fine = self.effect.term.bins
        if self.effect.term.given:
            return fine
        homes = self.homes[: fine.regular]
        changes = {"missing_bin": self.missing_bin, "settings": joint_settings(fine.settings)}
        if fine.groups is None:
            return fine.changed(cuts=np.array(fine.cuts)[np.diff(homes) > 0].tolist(), **changes)
        members = [np.flatnonzero(homes == home) for home in np.unique(homes)]
        groups = [list(chain(*(fine.groups[place] for place in each))) for each in members]
        return fine.changed(groups=groups, **changes)


def joint_settings(settings: BinSettings) -> BinSettings:
    unset = FLOOR.keys() - settings.model_fields_set
    return settings.changed(**{key: FLOOR[key] for key in unset})


def shape(effect: Effect, settings: BinSettings, forced: bool) -> Shape:
    term, values, weights = effect.term, effect.values, effect.weights.clip(1e-12)
    if term.given:
        values = values * (effect.coef[0] < 0)  # the wrong sign is held at zero
        return Shape(effect, np.arange(len(values)), values - np.average(values, weights=weights))
    bins, sizes = term.bins, term.counts.sum(axis=1)
    order = np.arange(bins.regular)
    if bins.ordered:
        values[order] = _with_trend(values[order], weights[order], settings.trend)
    else:
        order = np.argsort(values[order].round(12), kind="stable")
    floor = settings.floor(sizes.sum())
    starts = _compress(values[order], weights[order], sizes[order], settings, floor, forced=forced)
    homes = np.arange(len(values)) - bins.regular + len(starts)
    homes[order] = np.searchsorted(starts, np.arange(len(order)), "right") - 1
    means = np.bincount(homes, weights * values) / np.bincount(homes, weights)
    own, missing_bin = np.bincount(homes, term.has_effect) > 0, None
    if settings.missing == "nearest" and sizes[bins.missing] and len(starts):
        missing_bin = int(np.abs(means[: len(starts)] - values[bins.missing]).argmin())
        own[homes[bins.missing]], homes[bins.missing] = False, missing_bin
    mean = np.average(means[homes], weights=weights * own[homes]) if own.any() else 0
    return Shape(effect, homes, np.where(own, means - mean, 0), missing_bin)


def _with_trend(values: np.ndarray, weights: np.ndarray, trend: Trend) -> np.ndarray:
    """The nearest values that rise or fall throughout, or that turn once."""
    if trend == "none" or len(values) < 2:
        return values

    def cost(fitted: np.ndarray) -> float:
        return float(weights @ (fitted - values) ** 2)

    def monotone(sign: int, part: slice = slice(None)) -> np.ndarray:
        return isotonic_regression(values[part], weights=weights[part], increasing=sign > 0).x

    signs = SIGNS.get(trend, [1, -1])
    straight = min(map(monotone, signs), key=cost)
    charge = {"auto": TURN, "peak": 0, "valley": 0}.get(trend, np.inf)
    if cost(straight) <= charge:
        return straight
    turns = (
        np.r_[monotone(sign, slice(place)), monotone(-sign, slice(place, None))]
        for sign in signs
        for place in range(1, len(values))
    )
    turned = min(turns, key=cost)
    return turned if cost(straight) - cost(turned) > charge else straight


def _compress(
    values: np.ndarray,
    weights: np.ndarray,
    sizes: np.ndarray,
    settings: BinSettings,
    floor: float,
    *,
    forced: bool,
) -> list[int]:
    """Where each bin starts, so that the bins' means are nearest to the values."""
    if not len(values):
        return []
    running = np.pad(np.cumsum([sizes, weights, weights * values], axis=1), ((0, 0), (1, 0)))
    size, weight, total = running[:, :, None] - running[:, None, :]  # [end, start]
    allowed = (size >= floor) & (size > 0)
    gains = np.where(allowed, total**2 / weight.clip(1e-12), -np.inf)
    best, links = gains[:, 0], []
    found, most = [0], -np.inf if forced else best[-1]
    for extra in range(1, min(settings.max_bins, len(values))):
        options = gains + best
        links.append(options.argmax(axis=1))
        best = options.max(axis=1)
        if best[-1] - EXTRA_BIN * extra <= most:
            break
        edges = [len(values)]
        for link in reversed(links):
            edges.insert(0, int(link[edges[0]]))
        means = total[edges, [0, *edges[:-1]]] / weight[edges, [0, *edges[:-1]]]
        if np.abs(np.diff(means)).min() >= LEAST_STEP or (forced and extra == 1):
            found, most = [0, *edges[:-1]], best[-1] - EXTRA_BIN * extra
    return found
