"""Shapley values against one background row at a time.

The background game is an average of such games, and in each of them a predictor on which the two
rows agree is a dummy. So a pair that differs in d predictors needs 2^d predictions, not 2^p.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from math import prod

import numpy as np
import pandas as pd

from drivers_lib.core.games import solve_tables
from drivers_lib.explanations.inputs import Model, batches, blend, first_places, mix, value_codes


@dataclass(frozen=True)
class Pairs:
    """Pairs of the pool's rows, each differing in the same number of predictors."""

    rows: np.ndarray  # (k,), the rows to explain
    others: np.ndarray  # (k,), their background rows
    players: np.ndarray  # (k, d), the columns in which they differ

    def __getitem__(self, part: slice) -> "Pairs":
        return Pairs(self.rows[part], self.others[part], self.players[part])


class Mixer:
    """Predicts mixtures of two rows of a pool, and solves their games."""

    def __init__(
        self, model: Model, pool: pd.DataFrame, predictions: np.ndarray, owners: np.ndarray
    ) -> None:
        """`owners` has each column's player."""
        self.model, self.pool, self.predictions, self.owners = model, pool, predictions, owners
        self.codes, self.width = value_codes(pool), int(owners.max()) + 1
        if self.width < len(owners):
            groups = (pd.MultiIndex.from_arrays(self.codes[owners == k]) for k in range(self.width))
            self.codes = value_codes(pd.DataFrame([each.factorize()[0] for each in groups]).T)
        # Where one integer can name every possible mixture, repeats are predicted only once.
        firsts = self.codes == np.arange(len(pool))
        levels = firsts.sum(axis=1).tolist()
        self.digits = None
        if prod(levels) < 2**63:
            ranks = np.take_along_axis(firsts.cumsum(axis=1) - 1, self.codes, axis=1)
            self.digits = ranks * np.cumprod([1, *levels[:-1]])[:, None]

    def distinct(self, rows: slice) -> tuple[np.ndarray, np.ndarray]:
        """The distinct ones among some rows, and which of those each row is."""
        _, first, which = np.unique(
            self.codes[:, rows], axis=1, return_index=True, return_inverse=True
        )
        return first + (rows.start or 0), which.ravel()

    def pairs(self, rows: np.ndarray, others: np.ndarray) -> Iterator[Pairs]:
        """Every pair that differs at all, in batches."""
        for part in batches(len(rows) * len(others), self.width):
            row, other = np.divmod(np.arange(part.start, part.stop), len(others))
            row, other = rows[row], others[other]
            differs = (self.codes[:, row] != self.codes[:, other]).T
            sizes = differs.sum(axis=1)
            for size in np.unique(sizes[sizes > 0]):
                same = sizes == size
                yield Pairs(row[same], other[same], np.nonzero(differs[same])[1].reshape(-1, size))

    def exact(self, pairs: Pairs) -> np.ndarray:
        """Values (k, d), from every coalition."""
        count, size = pairs.players.shape
        values = np.empty((count, size))
        inner = np.arange(1, 2**size - 1, dtype=np.int32)
        bits = 1 << np.arange(size, dtype=np.int32)[:, None]
        for part in batches(count, 2**size * self.width):
            some = pairs[part]
            table = [
                self._predict(some, (inner[piece] & bits != 0)[None])
                for piece in batches(len(inner), self.width)
            ]
            ends = self.predictions[[some.others, some.rows], None]
            values[part] = solve_tables(np.hstack([ends[0], *table, ends[1]]))
        return values

    def sampled(
        self, pairs: Pairs, orders: int, rng: np.random.Generator
    ) -> tuple[np.ndarray, np.ndarray]:
        """Values (k, d) and their variances, from random orders of each pair's own."""
        count, size = pairs.players.shape
        values, variances = np.empty((2, count, size))
        cells = 2 * size * self.width
        for part in batches(count, orders * cells):
            walks = [
                self._walk(pairs[part], piece.stop - piece.start, rng)
                for piece in batches(orders, cells)
            ]
            draws = np.concatenate(walks, axis=1)
            values[part], variances[part] = draws.mean(axis=1), draws.var(axis=1, ddof=1) / orders
        return values, variances

    def _walk(self, pairs: Pairs, orders: int, rng: np.random.Generator) -> np.ndarray:
        """Gains (k, orders, d), averaged over an order and its reverse.

        The reverse cancels the noise from every interaction of two predictors.
        """
        count, size = pairs.players.shape
        places = rng.permuted(np.tile(np.arange(size), (count, orders, 1)), axis=2)
        both = np.stack([places, size - 1 - places], axis=2)  # (k, orders, 2, d)
        joined = np.moveaxis(both, 3, 1)[..., None] < np.arange(1, size)
        path = np.empty((count, orders, 2, size + 1))
        path[..., 0], path[..., -1] = self.predictions[[pairs.others, pairs.rows], None, None]
        inner = self._predict(pairs, joined.reshape(count, size, -1))
        path[..., 1:-1] = inner.reshape(count, orders, 2, -1)
        return np.take_along_axis(np.diff(path), both, axis=3).mean(axis=2)

    def _predict(self, pairs: Pairs, joined: np.ndarray) -> np.ndarray:
        """Predictions (k, m) for the coalitions whose members `joined` (k or 1, d, m) flags."""
        count = len(pairs.rows)
        own = np.zeros((self.width, count, joined.shape[2]), dtype=bool)
        own[pairs.players, np.arange(count)[:, None]] = joined
        if self.digits is None:
            mixed = blend(self.pool, own[self.owners], pairs.rows, pairs.others)
            return self.model(mixed).reshape(count, -1)
        start = self.digits[:, pairs.others]
        keys = np.einsum("jk,jkm->km", self.digits[:, pairs.rows] - start, own)
        which = pd.factorize((keys + start.sum(axis=0)[:, None]).ravel())[0]
        pair, coalition = np.divmod(first_places(which), joined.shape[2])
        sources = np.where(own[:, pair, coalition], pairs.rows[pair], pairs.others[pair])
        return self.model(mix(self.pool, sources[self.owners]))[which].reshape(count, -1)
