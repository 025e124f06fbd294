"""Which variables enter a scorecard, and why each of the others does not."""

from collections.abc import Mapping
from typing import Literal

import numpy as np
import pandas as pd
from pydantic import Field
from scipy.special import ndtr

from drivers_lib.core.documents import Record
from drivers_lib.core.logistic import LogisticFit, fit_logistic
from drivers_lib.core.threads import thread_map
from drivers_lib.scorecard.binner import woe_matrix
from drivers_lib.scorecard.counts import Outcomes, count_column
from drivers_lib.scorecard.evidence import Evidence, weigh
from drivers_lib.scorecard.search import find_bins

FOLDS = 5
FINE_BINS_IN_A_FOLD = 40  # finer cuts fit better, but predict held-out rows no better
# Without it, a variable that separates the classes would have a huge error and look like noise.
TEST_RIDGE = 1.0

Step = Literal["selected", "forced", "excluded", "iv", "correlation", "significance", "sign"]


class Rules(Record):
    min_iv: float = Field(ge=0)
    max_correlation: float = Field(gt=0, le=1)
    max_p_value: float = Field(gt=0, le=1)
    include: tuple[str, ...]
    exclude: tuple[str, ...]
    random_state: int = Field(ge=0)


class Decision(Record):
    variable: str
    iv: float
    selected: bool
    step: Step
    reason: str
    value: float | None = None  # the correlation, p-value or coefficient that decided
    rival: str | None = None  # the variable that it was too close to
    leak: bool = False


class Shortlist:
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
        self.iv = {name: variable.iv for name, variable in candidates.items()}
        ranking = sorted(self.iv, key=lambda name: -round(self.iv[name], 12))
        self.left = sorted(ranking, key=lambda name: name not in rules.include)
        self.log: dict[str, Decision] = {}
        self._screen()
        correlation = self._drop_correlated()
        if rules.max_p_value < 1 and set(self.left) - set(rules.include):
            self._drop_insignificant(rows_repeat=weight_kind == "frequency")
        self.fit = self._drop_wrong_signs()
        for name in self.left:
            if name in rules.include:
                self._note(name, "forced", "Forced in.")
            elif name not in self.log:
                self._note(name, "selected", "Passed every step.")
        self.log = {name: self.log[name] for name in ranking}
        self.variables = [candidates[name] for name in ranking if self.log[name].selected]
        self.correlation = correlation.loc[self.left, self.left].to_numpy()

    def _note(self, name: str, step: Step, reason: str, **details: object) -> None:
        fields = {"variable": name, "iv": self.iv[name], "selected": step in ("selected", "forced")}
        self.log[name] = Decision.checked(fields | {"step": step, "reason": reason} | details)

    def _drop(self, name: str, step: Step, reason: str, **details: object) -> None:
        self._note(name, step, reason, **details)
        self.left.remove(name)

    def _woe(self) -> np.ndarray:
        return woe_matrix([self.candidates[name] for name in self.left], self.frame)

    def _screen(self) -> None:
        for name in list(self.left):
            variable, forced = self.candidates[name], name in self.rules.include
            if name in self.rules.exclude:
                self._drop(name, "excluded", "Forced out.")
            elif np.ptp(variable.woe[variable.counts.any(axis=1)]) < 1e-12:
                step: Step = "forced" if forced else "iv"
                self._drop(name, step, "All rows have the same WoE, so it tells nothing.")
            elif self.iv[name] < self.rules.min_iv and not forced:
                self._drop(name, "iv", f"Its IV is below {self.rules.min_iv:g}.")

    def _drop_correlated(self) -> pd.DataFrame:
        names, woe, weights = list(self.left), self._woe(), self.outcomes.frequencies
        woe -= weights @ woe / weights.sum()
        woe *= np.sqrt(weights)[:, None]
        products = woe.T @ woe
        correlation = products / np.sqrt(np.outer(products.diagonal(), products.diagonal()))
        kept: list[int] = []
        for place, name in enumerate(names):
            closeness = np.abs(correlation[place, kept]).round(12)
            if name in self.rules.include or not (closeness > self.rules.max_correlation).any():
                kept.append(place)
                continue
            nearest = kept[closeness.argmax()]
            value, rival = correlation[place, nearest], names[nearest]
            reason = f"Its WoE correlates {value:.2f} with that of {rival}."
            self._drop(name, "correlation", reason, value=value, rival=rival)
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
            for name, p_value in zip(self.left, p_values, strict=True):
                self._note(name, "selected", "Passed every step.", value=p_value)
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
                reason = "Forced in, but held at zero: its coefficient would have the wrong sign."
                self._drop(name, "forced", reason, value=value)
            else:
                self._drop(name, "sign", "Its coefficient has the wrong sign.", value=value)


def deal(
    frame: pd.DataFrame, outcomes: Outcomes, rng: np.random.Generator, rows_repeat: bool
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Deal people into folds: the row, the fold and the weight of each part.

    Equal rows are dealt together, so neither their order nor their aggregation changes the folds.
    `rows_repeat` says that a weight of 3 means three people, who may fall in three folds.
    """
    content = pd.util.hash_pandas_object(frame, index=False).to_numpy() + outcomes.events
    weights = outcomes.frequencies
    used = np.flatnonzero(weights)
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
