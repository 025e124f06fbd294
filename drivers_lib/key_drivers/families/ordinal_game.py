"""The game whose value is McFadden's R² of an ordered logit, beyond that of the controls.

Subsets are fitted in batches, from large to small. Each starts at the optimum of its parent's
quadratic, and ends on the optimum of its own, so one or two passes over the rows are enough.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from drivers_lib.core.ordinal import Likelihood, null_thresholds
from drivers_lib.core.threads import thread_map
from drivers_lib.key_drivers._kernels.ordinal import newton_step, slopes, solve
from drivers_lib.key_drivers.lattices import Lattice

# A fit stops when a step promises less R² than this; the error is then about its 1.5th power.
CLOSE_ENOUGH = 5e-6
MOST_PASSES = 10_000  # a backstop: many separated levels can take hundreds, mostly halving steps
LARGEST_LOG_ODDS = 600  # keeps the odds finite
CELLS_AT_ONCE = 500_000  # fits × rows: enough to hide Python's overhead
# The strongest players, in or out, split a lattice into equal chunks, unless those would be tiny.
SPLITTERS, FEWEST_FREE = 2, 8
Room = np.ndarray | None  # (2, at least as many as the fits, the likelihood's rows), to work in


@dataclass(frozen=True)
class Fits:
    coef: np.ndarray  # (fits, columns)
    information: np.ndarray  # (fits, columns, columns)
    losses: np.ndarray  # (fits, rows): minus each row's log-likelihood, before the last step
    promise: np.ndarray  # (fits,): what that step takes off each of them

    def final_losses(self) -> np.ndarray:
        return self.losses - self.promise[:, None]


class OrdinalGame:
    """A value is the sample's, then each row's part of it, from which resamples follow.

    X is standardized, with no gaps; its columns beyond `blocks` are the controls. Levels count
    from 0, and none is empty.
    """

    tolerance = 1e-3

    def __init__(
        self, X: np.ndarray, levels: np.ndarray, weights: np.ndarray, blocks: list[np.ndarray]
    ) -> None:
        order = np.argsort(levels, kind="stable")
        self.unsorted, self.weights = np.argsort(order), weights[order] / weights.mean()
        self.cuts, counts = int(levels.max()), np.bincount(levels)
        self.edges = np.cumsum([0, *counts, *counts[1:-1]])
        logit = Likelihood(X[order], levels[order], self.weights)
        # With the rows that fail their cut negated, every loss is log(1 + exp(−its log odds)).
        self.signed = np.ascontiguousarray(logit.design.T * (2 * logit.passed - 1))
        self.signed_weights, self.reach = logit.weights, np.abs(self.signed).max(axis=1)
        columns, rows = self.signed.shape
        self.owners = np.full(columns, -1)
        self.owners[: sum(map(len, blocks))] = np.repeat(range(len(blocks)), list(map(len, blocks)))
        self.batch = max(1, min(CELLS_AT_ONCE // rows, CELLS_AT_ONCE // columns**2))
        self.fit_seconds = 2e-5 + rows * (1.5e-8 + 3e-11 * columns**2) + 3e-8 * columns**2
        self.order_seconds = len(blocks) * self.fit_seconds
        self.exact_seconds = 1.5 * 2**12 * self.fit_seconds

        totals = np.bincount(levels[order], self.weights)
        self.null_coef = np.concatenate([np.zeros(X.shape[1]), null_thresholds(totals)])
        self.null_loss = float(-totals @ np.log(totals / len(X)))
        self.full, bare = (
            self._fit((present | (self.owners < 0))[None], self.null_coef[None], 1e-14)
            for present in (True, False)
        )
        self.bare_losses = bare.final_losses()[0]
        self.total = self._values(self.bare_losses - self.full.final_losses()[0])
        self.r2 = float(1 - self.full.final_losses()[0] @ self.weights / self.null_loss)

    def lattice_seconds(self, players: Sequence[np.ndarray]) -> float:
        return 2.0 ** len(players) * self.fit_seconds

    def lattice_sums(self, lattice: Lattice) -> np.ndarray:
        # A subset's parent adds the first absent player, so the weakest go first.
        holds = np.array([np.isin(self.owners, drivers) for drivers in lattice.players])
        order = np.argsort(holds @ self.full.coef[0] ** 2, kind="stable")
        holds, steps = holds[order], lattice.steps[order]
        players = len(order)
        free = max(players - SPLITTERS, min(players, FEWEST_FREE))

        def chunk(strongest: tuple[bool, ...]) -> np.ndarray:
            sums = np.zeros((players, len(self.weights) + 2))
            # Fresh memory costs more than the sums, and a batch's losses are used up at once.
            room = np.empty((2, min(self.batch, 2**free), self.edges[-1]))

            def descend(present: np.ndarray, larger: Fits, parents: np.ndarray) -> None:
                fits = self._refit(~(~present @ holds), larger, parents, room)
                weights = present.T * lattice.weights[present @ steps]
                sums[:, :-2] -= weights @ fits.losses
                sums[:, -2] += weights @ fits.promise
                sums[:, -1] += weights.sum(axis=1)
                parents, leavers = np.nonzero(np.logical_and.accumulate(present[:, :free], axis=1))
                for start in range(0, len(parents), self.batch):
                    some = slice(start, start + self.batch)
                    children = present[parents[some]] & (np.arange(players) != leavers[some, None])
                    descend(children, fits, parents[some])

            descend(np.array([(True,) * free + strongest]), self.full, np.zeros(1, int))
            return sums

        sums = np.sum(thread_map(chunk, product([True, False], repeat=players - free)), axis=0)
        gains = sums[:, :-2] + sums[:, -2:-1] + sums[:, -1:] * self.bare_losses
        return self._values(gains[np.argsort(order)])

    def gains(self, orders: np.ndarray) -> np.ndarray:
        gains = np.empty((*orders.shape, len(self.weights)))
        for start in range(0, len(orders), self.batch):
            some = orders[start : start + self.batch]
            each = np.arange(len(some))
            used = np.ones((len(some), len(self.owners)), dtype=bool)
            fits, parents = self.full, np.zeros_like(each)
            for leavers in some.T[:0:-1]:
                used &= self.owners != leavers[:, None]
                smaller = self._refit(used, fits, parents)
                gains[start + each, leavers] = smaller.final_losses() - fits.final_losses()
                fits, parents = smaller, each
            gains[start + each, some[:, 0]] = self.bare_losses - fits.final_losses()
        return self._values(gains)

    def _values(self, gains: np.ndarray) -> np.ndarray:
        parts = (gains * (self.weights / self.null_loss)).take(self.unsorted, axis=-1)
        return np.concatenate([parts.sum(axis=-1, keepdims=True), parts], axis=-1)

    def _refit(
        self, used: np.ndarray, larger: Fits, parents: np.ndarray, room: Room = None
    ) -> Fits:
        information = larger.information[parents]
        pull = (information @ larger.coef[parents][..., None])[..., 0]
        return self._fit(used, solve(information, pull, used), CLOSE_ENOUGH, room)

    def _fit(
        self, used: np.ndarray, start: np.ndarray, close_enough: float, room: Room = None
    ) -> Fits:
        """Newton's method on the `used` columns. A step that does harm is halved."""
        (count, columns), rows = used.shape, len(self.weights)
        first, later = np.empty((2, count, self.edges[-1])) if room is None else room[:, :count]
        information = np.empty((count, columns, columns))
        fits = Fits(start.copy(), information, first[:, :rows], np.empty(count))
        best = np.tile(np.append(self.null_coef, self.null_loss), (count, 1))
        active, state = np.arange(count), (fits.coef, fits.information, fits.promise, best)
        for attempt in range(MOST_PASSES):
            # The first pass has every fit, and works in the place that its result goes to.
            coef, odds = fits.coef[active], later[: len(active)] if attempt else first
            losses, derivatives = self._pass(coef, used[active], odds)
            if attempt:
                fits.losses[active] = losses
            totals = losses @ self.weights
            done = newton_step(
                active, used, *derivatives, totals, *state, self.cuts, self.null_loss, close_enough
            )
            if not len(active := active[~done]):
                break
        fits.promise[:] /= rows
        return fits

    def _pass(
        self, coef: np.ndarray, used: np.ndarray, odds: np.ndarray
    ) -> tuple[np.ndarray, tuple[np.ndarray, np.ndarray]]:
        """The rows' losses, which are left in the room `odds`, and the fits' derivatives."""
        rows, excess = len(self.weights), None
        np.matmul(-coef, self.signed, out=odds)
        if (np.abs(coef) @ self.reach).max() > LARGEST_LOG_ODDS:
            excess = np.maximum(odds - LARGEST_LOG_ODDS, 0)
            excess[:, self.edges[1] : self.edges[self.cuts]] += excess[:, rows:]
            np.minimum(odds, LARGEST_LOG_ODDS, out=odds)
        np.exp(odds, out=odds)
        derivatives = slopes(self.signed, self.signed_weights, self.edges, odds, coef, used)
        losses = np.log(odds[:, :rows], out=odds[:, :rows])
        if excess is not None:
            losses += excess[:, :rows]
        return losses, derivatives
