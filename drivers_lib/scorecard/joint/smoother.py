"""One penalised logistic regression on every variable's fine bins.

It maximises the log-likelihood less Σ λ ‖β‖² / 2 over the blocks of coefficients. After each Newton
step, a block's λ becomes its effective number of parameters over ‖β‖² (MacKay, 1992), so the data
decide how smooth each effect is, and shrink one that is only noise to nothing.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.linalg import cholesky, lapack
from scipy.sparse.linalg import LinearOperator, cg
from scipy.special import expit, logit

from drivers_lib.core.threads import thread_map
from drivers_lib.scorecard import _kernels
from drivers_lib.scorecard.counts import Outcomes
from drivers_lib.scorecard.joint.terms import FineTerm

FIRST_RIDGE, LEAST_RIDGE, MOST_RIDGE = 10.0, 0.01, 1e6
FAINT = 0.1  # a coefficient with less information than this share of its λ is solved for alone
LONGEST_MOVE = 2.0  # of a bin's log-odds in one step; Newton's overshoots where the target is rare
MOST_SHORT_STEPS = 12
MOST_COUPLED = 400  # coefficients in the Hessian; beyond that, conjugate gradients mend the step
MOST_PAIRED = 30_000  # rows behind its cross terms; all rows make the gradient
MOST_PAIRINGS = 5e7  # of those rows, times the pairs of variables
FEW_ROWS = 20_000  # below this, threads cost more than they save


@dataclass(eq=False)
class Effect:
    term: FineTerm
    coef: np.ndarray
    ridges: np.ndarray  # by block
    most_ridge: np.ndarray
    weights: np.ndarray  # each bin's sum of p (1 − p)

    @property
    def values(self) -> np.ndarray:
        """What each bin adds to the log-odds of the target."""
        return self.term.basis @ self.coef


class Smoother:
    def __init__(self, outcomes: Outcomes) -> None:
        self.events, self.frequencies = outcomes.events, outcomes.frequencies
        self.intercept = float(logit(np.average(self.events, weights=self.frequencies)))
        self.effects: dict[str, Effect] = {}
        self._shuffled = np.random.default_rng(0).permutation(np.flatnonzero(self.frequencies))

    def some_rows(self, most: float) -> np.ndarray:
        return np.sort(self._shuffled[: int(most)])

    def add(self, term: FineTerm, *, forced: bool) -> None:
        """A forced variable is never shrunk to nothing."""
        coef, ridges = np.zeros(len(term.blocks)), np.full(term.blocks[-1] + 1, FIRST_RIDGE)
        most = np.full(len(ridges), MOST_RIDGE)
        most[0] = FIRST_RIDGE if forced else MOST_RIDGE
        self.effects[term.bins.name] = Effect(term, coef, ridges, most, term.counts.sum(axis=1))

    def run(self, steps: int) -> None:
        """A step that had to be cut short does not count."""
        for _ in range(steps + MOST_SHORT_STEPS):
            steps -= self._step()
            if not steps:
                return

    def log_odds(self, parts: Sequence[tuple[FineTerm, np.ndarray]], start: float) -> np.ndarray:
        total = np.full(len(self.events), start)
        for term, values in parts:
            _kernels.add_effects(term.codes, values, total)
        return total

    def slopes(self, log_odds: np.ndarray | None = None) -> np.ndarray:
        """(rows, 2): the first derivative of the log-likelihood, and minus the second."""
        if log_odds is None:
            log_odds = self.log_odds(
                [(e.term, e.values) for e in self.effects.values()], self.intercept
            )
        chance = expit(log_odds, out=log_odds)
        slopes = np.empty((len(chance), 2))
        slopes[:, 0] = self.frequencies * (self.events - chance)
        slopes[:, 1] = self.frequencies * chance * (1 - chance)
        return slopes

    def sums(self, terms: Sequence[FineTerm], slopes: np.ndarray) -> list[np.ndarray]:
        def of_term(term: FineTerm) -> np.ndarray:
            return _kernels.bin_sums(term.codes, slopes, len(term.basis))

        return thread_map(of_term, terms, light=len(slopes) < 2 * FEW_ROWS)

    def promise(self, terms: Sequence[FineTerm]) -> np.ndarray:
        """For variables outside the fit, twice the log-evidence that each would add, at best."""
        ridges, gains = np.geomspace(1, MOST_RIDGE, 13)[:, None], []
        for term, sums in zip(terms, self.sums(terms, self.slopes()), strict=True):
            score, information = sums[:, 0] @ term.basis, sums[:, 1] @ term.basis**2
            gain = score**2 / (information + ridges) - np.log1p(information / ridges)
            by_block = gain @ (term.blocks[:, None] == np.unique(term.blocks))
            gains.append(by_block.max(axis=0).clip(0).sum())
        return np.array(gains)

    def _step(self) -> bool:
        """Returns whether it was a whole step."""
        effects, slopes = list(self.effects.values()), self.slopes()
        scores, informations, ridges = [[slopes[:, 0].sum()]], [[slopes[:, 1].sum()]], [[1e-9]]
        for each, sums in zip(effects, self.sums([e.term for e in effects], slopes), strict=True):
            each.weights, ridge = sums[:, 1], each.ridges[each.term.blocks]
            scores.append(sums[:, 0] @ each.term.basis - ridge * each.coef)
            informations.append(sums[:, 1] @ each.term.basis**2)
            ridges.append(ridge)
        ends = np.cumsum([len(each) for each in scores])[:-1]
        score, information, ridge = np.hstack(scores), np.hstack(informations), np.hstack(ridges)
        step, variance = self._solve(score, information, ridge, ends, slopes[:, 1])

        steps, parameters = np.split(step, ends)[1:], np.split(1 - ridge * variance, ends)[1:]
        moves = [np.abs(e.term.basis @ s).max() for e, s in zip(effects, steps, strict=True)]
        length = LONGEST_MOVE / max(LONGEST_MOVE, abs(step[0]), *moves)
        self.intercept += length * step[0]
        for each, own_step, own in zip(effects, steps, parameters, strict=True):
            each.coef += length * own_step
            if length == 1:
                norms = np.bincount(each.term.blocks, each.coef**2).clip(1e-30)
                wanted = np.bincount(each.term.blocks, own) / norms
                each.ridges = wanted.clip(LEAST_RIDGE, each.most_ridge)
        return bool(length == 1)

    def _solve(
        self,
        score: np.ndarray,
        information: np.ndarray,
        ridge: np.ndarray,
        ends: np.ndarray,
        weights: np.ndarray,
    ) -> tuple[np.ndarray, np.ndarray]:
        """Newton's step, and each coefficient's variance. `ends` part them by variable."""
        effects, sureness = list(self.effects.values()), information / ridge
        strong = sureness > FAINT
        if is_crowded := strong.sum() > MOST_COUPLED:
            strong = sureness > np.sort(sureness)[-MOST_COUPLED]
        strong[0] = True
        hessian = self._hessian(effects, np.split(strong, ends)[1:], weights)
        hessian[np.diag_indices_from(hessian)] += ridge[strong]
        root = lapack.dtrtri(cholesky(hessian, check_finite=False))[0]  # of the inverse
        variance = 1 / (information + ridge)
        variance[strong] = (root**2).sum(axis=1)

        def divide(vector: np.ndarray) -> np.ndarray:
            result = vector * variance
            result[strong] = root @ (vector[strong] @ root)
            return result

        def multiply(vector: np.ndarray) -> np.ndarray:
            pairs = list(zip(effects, np.split(vector, ends)[1:], strict=True))
            moves = (
                self.log_odds([(e.term, e.term.basis @ v) for e, v in pairs], vector[0]) * weights
            )
            sums = self.sums([e.term for e in effects], np.c_[moves, moves])
            products = (each[:, 0] @ e.term.basis for e, each in zip(effects, sums, strict=True))
            return np.hstack([moves.sum(), *products]) + ridge * vector

        if not is_crowded:
            return divide(score), variance
        exact, near = (
            LinearOperator((len(score),) * 2, f, dtype=float) for f in (multiply, divide)
        )
        return cg(exact, score, rtol=0.05, maxiter=4, M=near)[0], variance

    def _hessian(
        self, effects: list[Effect], strong: list[np.ndarray], weights: np.ndarray
    ) -> np.ndarray:
        """Its upper triangle, for the intercept and then the strong coefficients."""
        used = [(e, e.term.basis[:, s]) for e, s in zip(effects, strong, strict=True) if s.any()]
        rows = self.some_rows(
            np.clip(2 * MOST_PAIRINGS / (len(used) + 1) ** 2, 10 * MOST_COUPLED, MOST_PAIRED)
        )
        codes = np.array([np.zeros(len(rows), np.uint16), *(e.term.codes[rows] for e, _ in used)])
        bases = [np.ones((1, 1)), *(basis for _, basis in used)]
        totals = [weights.sum(keepdims=True), *(effect.weights for effect, _ in used)]
        some = weights[rows] * (weights.sum() / weights[rows].sum())
        starts, places = np.cumsum([(0, 0), *(basis.shape for basis in bases)], axis=0).T.copy()
        entries = np.concatenate([basis.ravel() for basis in bases])
        hessian = np.zeros((places[-1], places[-1]))

        def fill(last: int) -> None:
            table = _kernels.cross_tables(codes[: last + 1], some, starts[: last + 2])
            # A rare bin that the chosen rows miss would take too long a step.
            own = table[starts[last] :]
            np.fill_diagonal(own, np.maximum(own.diagonal(), totals[last]))
            block = _kernels.project(entries, starts[: last + 2], places, table @ bases[last])
            hessian[: len(block), places[last] : len(block)] = block

        thread_map(fill, reversed(range(len(bases))), light=codes.size < 20 * FEW_ROWS)
        return hessian
