"""The game whose value is McFadden's R² of a logistic fit, beyond that of the controls.

Subsets are fitted in batches, from large to small. Each starts at the optimum of its parent's
quadratic, and ends on the optimum of its own, so one or two passes over the rows are enough.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numba import njit

from drivers_lib.core.logistic import FAINT_RIDGE
from drivers_lib.shapley.lattices import Lattice

# A fit stops when a step promises less R² than this; the error is then about its 1.5th power.
CLOSE_ENOUGH = 5e-6
MOST_STEPS = 200
CELLS_AT_ONCE = 128_000  # fits × rows: enough to hide Python's overhead, and still in the cache


@dataclass(frozen=True)
class Fits:
    coef: np.ndarray  # (fits, columns)
    information: np.ndarray  # (fits, columns, columns)
    losses: np.ndarray  # (fits, rows): minus each row's log-likelihood, before the last step
    promise: np.ndarray  # (fits,): what that step takes off each of them

    def final_losses(self) -> np.ndarray:
        return self.losses - self.promise[:, None]


class LogisticGame:
    """A value is the sample's, then each row's part of it, from which resamples follow.

    X is standardized, with no gaps; its columns beyond `blocks` are the controls.
    """

    tolerance = 1e-3

    def __init__(
        self, X: np.ndarray, events: np.ndarray, weights: np.ndarray, blocks: list[np.ndarray]
    ) -> None:
        rows, columns = len(X), X.shape[1] + 1
        # With the non-events' rows negated, every row's loss is log(1 + exp(−its log odds)).
        self.signed = np.ascontiguousarray(np.c_[X, np.ones(rows)].T * (2 * events - 1))
        self.weights = weights / weights.mean()
        self.owners = np.full(columns, -1)
        self.owners[: sum(map(len, blocks))] = np.repeat(range(len(blocks)), list(map(len, blocks)))
        self.batch = max(1, min(CELLS_AT_ONCE // rows, 4 * CELLS_AT_ONCE // columns**2))
        self.fit_seconds = 2e-5 + rows * (1.5e-8 + 3e-11 * columns**2) + 3e-8 * columns**2
        self.order_seconds = len(blocks) * self.fit_seconds
        self.exact_seconds = 1.5 * 2**12 * self.fit_seconds

        rate = np.average(events, weights=weights)
        self.null_coef = np.eye(columns)[-1] * np.log(rate / (1 - rate))
        self.null_loss = -rows * (rate * np.log(rate) + (1 - rate) * np.log(1 - rate))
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
        sums, totals = np.zeros((len(order), len(self.weights))), np.zeros(len(order))

        def descend(present: np.ndarray, fits: Fits) -> None:
            weights = present.T * lattice.weights[present @ steps]
            sums[:] -= weights @ fits.losses - (weights @ fits.promise)[:, None]
            totals[:] += weights.sum(axis=1)
            parents, leavers = np.nonzero(np.logical_and.accumulate(present, axis=1))
            for start in range(0, len(parents), self.batch):
                some = slice(start, start + self.batch)
                children = present[parents[some]] & (np.arange(len(order)) != leavers[some, None])
                descend(children, self._refit(~(~children @ holds), fits, parents[some]))

        descend(np.ones((1, len(order)), dtype=bool), self.full)
        return self._values((sums + np.outer(totals, self.bare_losses))[np.argsort(order)])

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
        parts = gains * (self.weights / self.null_loss)
        return np.concatenate([parts.sum(axis=-1, keepdims=True), parts], axis=-1)

    def _refit(self, used: np.ndarray, larger: Fits, parents: np.ndarray) -> Fits:
        information = larger.information[parents]
        pull = (information @ larger.coef[parents][..., None])[..., 0]
        return self._fit(used, _solve(information, pull, used), CLOSE_ENOUGH)

    def _fit(self, used: np.ndarray, start: np.ndarray, close_enough: float) -> Fits:
        """Newton's method on the `used` columns. A step that does harm is halved."""
        count, columns = used.shape
        coef, best_coef = start.copy(), np.tile(self.null_coef, (count, 1))
        best = np.full(count, self.null_loss)
        shapes = (count, columns, columns), (count, len(self.weights)), count
        fits = Fits(coef, *map(np.empty, shapes))
        active = np.arange(count)
        for _ in range(MOST_STEPS):
            now, mask = coef[active], used[active]
            odds = -now @ self.signed
            np.exp(np.minimum(odds, 600, out=odds), out=odds)
            gradient, information = _slopes(self.signed, self.weights, odds, mask)
            losses = np.log(np.add(odds, 1, out=odds), out=odds)
            loss = losses @ self.weights + FAINT_RIDGE / 2 * (now[:, :-1] ** 2).sum(axis=1)
            information += FAINT_RIDGE * np.eye(columns)
            gradient[:, :-1] -= FAINT_RIDGE * now[:, :-1]
            step = _solve(information, gradient, mask)
            promise = (gradient * step).sum(axis=1) / 2
            harm = loss > best[active] + 1e-12 * self.null_loss
            done = ~harm & (promise < close_enough * self.null_loss)
            best[active[~harm]], best_coef[active[~harm]] = loss[~harm], now[~harm]
            coef[active] = np.where(harm[:, None], (now + best_coef[active]) / 2, now + step)
            fits.information[active], fits.losses[active] = information, losses
            fits.promise[active] = promise * done / len(self.weights)
            if not len(active := active[~done]):
                break
        return fits


def _solve(matrices: np.ndarray, vectors: np.ndarray, used: np.ndarray) -> np.ndarray:
    """Solve each system on its used columns, with zero for the others."""
    reduced = np.where(used[:, :, None] & used[:, None], matrices, np.eye(used.shape[1]))
    return np.linalg.solve(reduced, (vectors * used)[..., None])[..., 0]


@njit(cache=True, nogil=True, fastmath={"reassoc", "contract"}, error_model="numpy")
def _slopes(
    signed: np.ndarray, weights: np.ndarray, odds: np.ndarray, used: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each fit's gradient and information, given the odds against each row's own outcome."""
    (fits, columns), rows = used.shape, len(weights)
    gradient, information = np.zeros((fits, columns)), np.zeros((fits, columns, columns))
    misses, curvature, bent = np.empty(rows), np.empty(rows), np.empty(rows)
    for fit in range(fits):
        for row in range(rows):
            hit = 1 / (1 + odds[fit, row])
            misses[row] = weights[row] * odds[fit, row] * hit
            curvature[row] = misses[row] * hit
        for a in range(columns):
            if not used[fit, a]:
                continue
            total = 0.0
            for row in range(rows):
                total += misses[row] * signed[a, row]
                bent[row] = curvature[row] * signed[a, row]
            gradient[fit, a] = total
            for b in range(a + 1):
                if used[fit, b]:
                    total = 0.0
                    for row in range(rows):
                        total += bent[row] * signed[b, row]
                    information[fit, a, b] = information[fit, b, a] = total
    return gradient, information
