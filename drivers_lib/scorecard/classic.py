"""The classic fit: a logistic regression on the WoE of the variables that pass some tests."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from scipy.special import ndtr

from drivers_lib.core.logistic import LogisticFit, fit_logistic
from drivers_lib.core.threads import thread_map
from drivers_lib.scorecard.binner import woe_matrix
from drivers_lib.scorecard.counts import Outcomes, count_column
from drivers_lib.scorecard.evidence import Evidence, weigh
from drivers_lib.scorecard.fitted import Fitted, Log, Part, Rules, Step, inflation
from drivers_lib.scorecard.search import find_bins

FOLDS = 5
FINE_BINS_IN_A_FOLD = 40  # finer cuts fit better, but predict held-out rows no better
# Without it, a variable that separates the classes would have a huge error and look like noise.
TEST_RIDGE = 1.0


class ClassicFit:
    """Drops variables step by step: by request, IV, correlation, significance and sign.

    Those `left` have a coefficient in `fit`: all that stay, but forced ones whose sign was wrong.
    """

    def __init__(
        self,
        candidates: Mapping[str, Evidence],
        frame: pd.DataFrame,
        outcomes: Outcomes,
        rules: Rules,
        weight_kind: str,
    ) -> None:
        self.candidates, self.frame, self.outcomes, self.rules = candidates, frame, outcomes, rules
        self.log = Log(candidates, rules)
        self.left, self.p_values = self.log.open(), dict[str, float]()
        self._screen()
        self.correlation = self._drop_correlated()
        if rules.max_p_value < 1 and set(self.left) - set(rules.include):
            self._drop_insignificant(rows_repeat=weight_kind == "frequency")
        self.fit = self._drop_wrong_signs()

    def fitted(self) -> Fitted:
        errors, parts = np.sqrt(self.fit.covariance.diagonal()), {}
        vifs = inflation(self.correlation.loc[self.left, self.left].to_numpy())
        for name, coef, error, vif in zip(self.left, self.fit.coef, errors[1:], vifs, strict=True):
            variable = self.candidates[name]
            parts[name] = Part(variable, coef * variable.woe, coef, error, vif)
            self.log.keep(name, "Passed every step.", value=self.p_values.get(name), iv=variable.iv)
        return self.log.fitted(parts, self.fit.intercept, errors[0])

    def _drop(self, name: str, step: Step, reason: str, **details: object) -> None:
        self.log.note(name, step, reason, **details)
        self.left.remove(name)

    def _woe(self) -> np.ndarray:
        return woe_matrix([self.candidates[name] for name in self.left], self.frame)

    def _screen(self) -> None:
        for name in list(self.left):
            variable = self.candidates[name]
            if np.ptp(variable.woe[variable.counts.any(axis=1)]) < 1e-12:
                self.log.flat(name)
                self.left.remove(name)
            elif variable.iv < self.rules.min_iv and name not in self.rules.include:
                self._drop(name, "iv", f"Its IV is below {self.rules.min_iv:g}.")

    def _drop_correlated(self) -> pd.DataFrame:
        names, woe, weights = list(self.left), self._woe(), self.outcomes.frequencies
        woe -= weights @ woe / weights.sum()
        woe *= np.sqrt(weights)[:, None]
        products = woe.T @ woe
        correlation = products / np.sqrt(np.outer(products.diagonal(), products.diagonal()))
        closeness, limit = np.abs(correlation).round(12), self.rules.max_correlation
        words = "Its WoE correlates {:.2f} with that of {}."
        copies = self.log.copies(names, correlation, closeness, limit, words)
        self.left = [name for name in names if name not in copies]
        return pd.DataFrame(correlation, index=names, columns=names)

    def _drop_insignificant(self, rows_repeat: bool) -> None:
        """Backward elimination, by one-sided Wald tests on out-of-fold WoE.

        The limit tightens as variables leave (Benjamini and Hochberg's rule), so a long list of
        noise lets few through, while a list of mostly useful variables keeps its weak ones.
        """
        names = list(self.left)
        rng = np.random.default_rng(self.rules.random_state)
        rows, fold, weights = deal(self.frame[names], self.outcomes, rng, rows_repeat)
        events = self.outcomes.events[rows]
        jobs = [(self.candidates[name], self.frame[name]) for name in names]
        columns = thread_map(
            lambda job: out_of_fold_woe(job[0], job[1].iloc[rows], events, weights, fold), jobs
        )
        woe = dict(zip(names, columns, strict=True))
        while self.left:
            design = np.array([woe[name] for name in self.left]).T
            fit = fit_logistic(design, events.astype(float), weights, ridge=TEST_RIDGE)
            if not self._eliminate(fit.coef, fit.covariance[1:, 1:], len(names)):
                return

    def _eliminate(self, coef: np.ndarray, covariance: np.ndarray, entered: int) -> bool:
        """Drop the worst variables in turn, updating the others from the fit's quadratic."""
        dropped = False
        while self.left:
            # WoE is high where the target is rare, so a useful variable's coefficient is negative.
            error = np.sqrt(covariance.diagonal())
            p_values = ndtr(np.divide(coef, error, out=np.full(len(coef), np.inf), where=error > 0))
            tested = np.where(np.isin(self.left, self.rules.include), 0, p_values)
            worst = int(tested.argmax())
            limit = self.rules.max_p_value * len(self.left) / entered
            if tested[worst] <= limit:
                break
            reason = (
                "Out of fold, it adds nothing beyond chance "
                f"(p = {tested[worst]:.3f}; the limit was {limit:.3f})."
            )
            self._drop(self.left[worst], "significance", reason, value=tested[worst])
            slopes = covariance[worst] / (covariance[worst, worst] or 1)
            keep = np.arange(len(coef)) != worst
            coef = (coef - slopes * coef[worst])[keep]
            covariance = (covariance - np.outer(slopes, covariance[worst]))[np.ix_(keep, keep)]
            dropped = True
        if not dropped:
            self.p_values = dict(zip(self.left, p_values, strict=True))
        return dropped

    def _drop_wrong_signs(self) -> LogisticFit:
        events, weights = self.outcomes.events.astype(float), self.outcomes.frequencies
        while True:
            fit = fit_logistic(self._woe(), events, weights)
            wrong = [(c, name) for c, name in zip(fit.coef, self.left, strict=True) if c >= 0]
            if not wrong:
                return fit
            value, name = max(wrong, key=lambda pair: (pair[1] not in self.rules.include, pair[0]))
            if name in self.rules.include:
                self.log.keep(name, "", value=value, iv=self.candidates[name].iv, held=True)
                self.left.remove(name)
            else:
                self._drop(name, "sign", "Its coefficient has the wrong sign.", value=value)


def deal(
    frame: pd.DataFrame, outcomes: Outcomes, rng: np.random.Generator, rows_repeat: bool
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Deal people into folds: the row, the fold and the weight of each part.

    Equal rows are dealt together, so neither their order nor their aggregation changes the folds.
    `rows_repeat` says that a weight of 3 means three people, who may fall in three folds.
    """
    weights = outcomes.frequencies
    used = np.flatnonzero(weights)
    if (ids := outcomes.ids) is not None:
        return used, rng.integers(FOLDS, size=ids.max() + 1)[ids[used]], weights[used]
    content = pd.util.hash_pandas_object(frame, index=False).to_numpy() + outcomes.events
    _, first, kind = np.unique(content[used], return_index=True, return_inverse=True)
    people = np.maximum(weights[used].round(), 1) if rows_repeat else None
    sizes = np.bincount(kind, people).astype(np.int64)
    dealt = rng.multinomial(sizes, np.full(FOLDS, 1 / FOLDS))
    kinds, fold = np.nonzero(dealt)
    each = np.bincount(kind, weights[used]) / sizes
    return used[first[kinds]], fold, dealt[kinds, fold] * each[kinds]


def out_of_fold_woe(
    variable: Evidence, column: pd.Series, events: np.ndarray, weights: np.ndarray, fold: np.ndarray
) -> np.ndarray:
    """Each row's WoE from the other folds, with bins found anew unless a person chose them."""
    bins = variable.bins
    if bins.holds == "text" and column.dtype != "category":
        column = column.astype("category")
    settings = bins.settings.changed(fine_bins=min(bins.settings.fine_bins, FINE_BINS_IN_A_FOLD))
    chosen = bins.overrides or settings.manual
    woe = np.zeros(len(column))
    for held_out in (fold == number for number in range(FOLDS)):
        if held_out.all():
            continue
        outcomes = Outcomes(events[~held_out], weights[~held_out])
        codes = bins.missing_codes
        counts = count_column(column[~held_out], outcomes, missing_codes=codes, holds=bins.holds)
        refitted = weigh(counts, bins if chosen else find_bins(counts, settings))
        woe[held_out] = refitted.bins.look_up(column[held_out], refitted.woe)
    return woe
