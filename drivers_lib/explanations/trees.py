"""Exact values of a sum of trees, against any number of background rows."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy.special import beta

from drivers_lib.core.threads import thread_map
from drivers_lib.explanations._kernels import MOST_ON_PATH, Nodes, tree_values
from drivers_lib.explanations.fitted import AnyModel
from drivers_lib.explanations.inputs import Model, mix
from drivers_lib.explanations.players import Players

CHUNKS = 4
TRIALS = 100  # rows on which the trees must give the model's own prediction
CHEAP = 1e10  # steps, which take some seconds
# (b − 1)! a! / (a + b)!: the chance that one of b players is their last, and precedes all of a.
GAINS = np.zeros((MOST_ON_PATH + 1, MOST_ON_PATH + 1))
GAINS[:, 1:] = beta(np.arange(1, MOST_ON_PATH + 2)[:, None], np.arange(1, MOST_ON_PATH + 1))


@dataclass(frozen=True)
class Forest:
    """A model's trees, and a pool's rows as those trees see them."""

    nodes: Nodes
    columns: np.ndarray  # (features, rows)
    owners: np.ndarray  # each feature's player
    players: int
    offset: float  # the prediction, less the sum of the leaves

    @classmethod
    def of(
        cls, fitted: AnyModel, model: Model, pool: pd.DataFrame, players: Players, labelled: bool
    ) -> Self | None:
        """None unless the trees add up to `model`, as they do not behind a link function."""
        if (nodes := fitted.nodes) is None:
            return None

        def features(rows: pd.DataFrame) -> np.ndarray:
            return fitted.last.matrix(fitted.inputs(rows if labelled else rows.to_numpy())).T

        spread = np.linspace(0, len(pool) - 1, TRIALS).astype(int)
        tried = np.unique(np.r_[spread, pool.isna().to_numpy().argmax(axis=0)])
        actual = model(pool.iloc[tried])  # first, so that the model itself refuses bad columns
        columns = np.ascontiguousarray(features(pool), float)
        # A feature comes from one column. So mix two rows that differ in it, by the bits of the
        # players' numbers: the mixtures in which it changes spell its player.
        donors, which = np.unique(_differ(columns, columns[:, :1]).argmax(1), return_inverse=True)
        bits = 1 << np.arange(len(players.names).bit_length())
        sources = (players.of_column[:, None, None] & bits > 0) * donors[:, None]
        mixed = features(mix(pool, sources.reshape(pool.shape[1], -1)))
        own = mixed.reshape(len(which), len(donors), -1)[np.arange(len(which)), which]
        owners = _differ(own, columns[:, :1]) @ bits
        nodes = nodes._replace(value=fitted.sign * nodes.value)
        # As one player, all the features are worth the whole prediction.
        gains, base = cls(nodes, columns, 0 * owners, 1, 0).solve(tried, tried[:1], np.ones(1))
        gaps = actual - base - gains[:, 0]
        if np.ptp(gaps) > fitted.last.precision * np.abs(np.r_[actual, base]).max():
            return None
        forest = cls(nodes, columns, owners, len(players.names), gaps.mean())
        fits = forest.players <= MOST_ON_PATH or np.isfinite(forest.solve([0], [0], np.ones(1))[1])
        return forest if fits else None

    def is_cheap(self, others: int) -> bool:
        """Whether so many background rows are: deep trees meet many distinct masks at each leaf."""
        leaves = np.count_nonzero(self.nodes.feature < 0)
        masks = min(2 ** min(self.players, 30), 4 * leaves / len(self.nodes.roots))
        return bool(leaves * (others + min(others, masks) * min(1000, masks)) <= CHEAP)

    def solve(
        self, rows: np.ndarray | list[int], others: np.ndarray | list[int], shares: np.ndarray
    ) -> tuple[np.ndarray, float]:
        """The values (rows, players), and the base value."""
        columns = self.columns.take(np.r_[rows, others], axis=1)

        def walk(roots: np.ndarray) -> tuple[np.ndarray, float]:
            values = np.zeros((len(rows), self.players))
            base = tree_values(self.nodes, roots, columns, self.owners, shares, GAINS, values)
            return values, base

        chunks = np.array_split(self.nodes.roots, CHUNKS)
        values, bases = zip(*thread_map(walk, chunks), strict=True)
        return np.sum(values, axis=0), self.offset + sum(bases)


def _differ(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return (first != second) & ~(np.isnan(first) & np.isnan(second))
