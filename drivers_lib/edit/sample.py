"""A report's training rows, parted into rows to bin on and to validate on, and what they show."""

import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, lru_cache
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from drivers_lib.core.errors import DriversError
from drivers_lib.core.metrics import auc
from drivers_lib.data.spec import DataSpec
from drivers_lib.data.study import load_study
from drivers_lib.scorecard.binner import LeakageWarning, WoEBinner
from drivers_lib.scorecard.bins import Bins
from drivers_lib.scorecard.counts import Counts, Outcomes, count_column
from drivers_lib.scorecard.estimator import Scorecard
from drivers_lib.scorecard.evidence import Evidence, broken_constraints, weigh
from drivers_lib.scorecard.fitted import Decision, Rules
from drivers_lib.scorecard.fitting import rules_of
from drivers_lib.scorecard.model import Scaling
from drivers_lib.scorecard.rows import Sample
from drivers_lib.scorecard.samples import Samples, split
from drivers_lib.scorecard.search import find_bins
from drivers_lib.scorecard.settings import BinSettings, Value
from drivers_lib.scorecard.setup import set_up
from drivers_lib.scorecard.splits import at_random
from drivers_lib.scorecard.values import Holds, as_text

VALIDATION = 0.25  # of the report's training sample
MOST_PER_CLASS = 20_000  # rows behind the live fit; leaving out others moves only its intercept
Column = tuple[str, Holds, tuple[Value, ...]]  # its name, how it is read, and its missing codes
Names = tuple[str, ...]
SPLITTING = ["indeterminate", "holdout", "out_of_time", "sample", "training_values"]
SPLITTING += ["later_data", "benchmark_score", "protected", "weight_kind", "seed"]
BINNING = [name for name in BinSettings.model_fields if name not in ("cuts", "groups", "order")]
MODELLING = sorted({*Scaling.model_fields, *Rules.model_fields} - {"random_state", "fit_method"})


def kept_columns(params: Mapping[str, Any]) -> list[str | None]:
    return [params.get("sample"), params.get("benchmark_score"), *params.get("protected", ())]


def prepare(params: Mapping[str, Any]) -> tuple[Samples, Scorecard]:
    """The scorecard notebook's steps up to the fit, from its parameters."""

    def among(keys: Iterable[str]) -> dict[str, Any]:
        return {key: params[key] for key in keys if params.get(key) is not None}

    source, keep = DataSpec.from_params(params), kept_columns(params)
    roles: dict[str, Any] = {"keep": keep, "id_column": params.get("id_column")}
    study = load_study(source, params["target"], params["predictors"], ratings=False, **roles)
    samples = split(study, params.get("target_category"), **among(SPLITTING))
    binner = WoEBinner(**among([*BINNING, "variables", "bins"]))
    settings = {"fit_method": params.get("fit"), "random_state": params.get("seed", 0)}
    card = Scorecard(binner, **settings | among(MODELLING))
    return samples, set_up(card, samples)


@dataclass(frozen=True)
class CountedRows:
    """Each column is sorted once, after which any bins are counted without the rows."""

    frame: pd.DataFrame
    outcomes: Outcomes
    counters: dict[Column, Counts] = field(default_factory=dict)

    def column(self, name: str, holds: Holds, codes: tuple[Value, ...]) -> Counts:
        if (name, holds, codes) not in self.counters:
            counts = count_column(self.frame[name], self.outcomes, missing_codes=codes, holds=holds)
            self.counters[name, holds, codes] = counts
        return self.counters[name, holds, codes]

    def counts(self, bins: Bins) -> Counts:
        return self.column(bins.name, bins.holds, bins.missing_codes)

    def weigh(self, bins: Bins) -> Evidence:
        return weigh(self.counts(bins), bins)


@dataclass(frozen=True)
class BinReview:
    training: Evidence
    validation: Evidence  # as observed, with no override
    optimum: float  # the IV of optimal bins under the same constraints
    broken: list[str]
    broken_in_report: list[str]  # only once the validation rows are counted too


@dataclass(frozen=True)
class Assessment:
    gini: float  # on the validation rows
    decisions: dict[str, Decision]  # these two are the report's, from all its training rows
    points: dict[str, np.ndarray]  # of each selected variable's bins, as they are shown


class EditorSample:
    """The report's parameters say what automatic means."""

    def __init__(self, params: Mapping[str, object]) -> None:
        samples, card = prepare(params)
        assert card.binner is not None
        self.binner, self.labels, self.units = card.binner, samples.study.labels, card.units or {}
        self.design, self.whole, self.statuses = card, samples.training, samples.statuses
        rules = rules_of(vars(card), self.binner, self.whole.X.columns)
        self.is_joint = rules.fit_method == "joint"
        parts = at_random(self.whole, VALIDATION, card.random_state, samples.weight_kind)
        self.few = parts[0].part("", _some_of_each_class(parts[0].events, card.random_state))
        if not all(0 < part.events.sum() < len(part.events) for part in parts):
            raise DriversError("One of the target's values has too few rows to validate on.")
        self.training, self.validation = (
            CountedRows(part.X, self.binner.outcomes(part.y, part.weights, len(part.X)))
            for part in parts
        )
        self.names = list(self.training.frame.columns)
        self.classes = parts[0].classes[::-1]  # the target first
        self.outcome = samples.study.target, as_text(self.classes[0])
        self.saved: dict[str, Bins] = {}  # the bin file's, around which the others are fitted
        self.automatic, self._cards = cache(self._automatic), lru_cache(16)(self._fit)
        self.review, self._found = lru_cache(4096)(self._review), lru_cache(4096)(self._search)

    def _automatic(self, name: str) -> Bins:
        """The joint card's own bins, or else those that the settings give on the training part."""
        if self.is_joint:
            given = () if name in self.saved else self.saved.values()
            return self._card(self.whole, given).binner_.evidence_[name].bins
        counts = self.binner.count(self.training.frame[name], self.training.outcomes)
        self.training.counters[name, counts.holds, counts.missing_codes] = counts
        return find_bins(counts, self.binner.settings_for(name))

    def _card(
        self, rows: Sample, given: Iterable[Bins], include: Names = (), exclude: Names = ()
    ) -> Scorecard:
        """Opening the page, giving a reason and Undo all ask for a card that was just fitted."""
        bare = frozenset(bins.changed(notes=(), locked=False) for bins in given)
        return self._cards(rows, bare, include, exclude)

    def _fit(
        self, rows: Sample, given: Iterable[Bins], include: Names, exclude: Names
    ) -> Scorecard:
        card = clone(self.design).set_params(
            binner__bins=[*given], include=include, exclude=exclude
        )
        with warnings.catch_warnings(action="ignore", category=LeakageWarning):
            return card.fit(rows.X, rows.y, rows.weights, groups=rows.ids)

    def find(self, bins: Bins, settings: BinSettings) -> Evidence:
        """New bins for the same variable. Digits that are kept as text can be intervals too."""
        holds = "numbers" if settings.treatment == "interval" else bins.holds
        return self._found((bins.name, holds, bins.missing_codes), settings)

    def _search(self, column: Column, settings: BinSettings) -> Evidence:
        try:
            self.validation.column(*column)
            counts = self.training.column(*column)
        except DriversError:
            raise DriversError("It holds text, so it can be nominal or ordinal.") from None
        return weigh(counts, find_bins(counts, settings))

    def _review(self, bins: Bins) -> BinReview:
        training = self.training.weigh(bins)
        validation = self.validation.weigh(bins.changed(overrides=()))
        both = zip(training.rows, training.counts + validation.counts, strict=True)
        rows = [row.changed(non_targets=good, targets=bad) for row, (good, bad) in both]
        broken = broken_constraints(training)
        in_report = [] if broken else broken_constraints(training.changed(rows=rows))
        free = bins.settings.changed(method="optimal", measure="iv", cuts=None, groups=None)
        return BinReview(training, validation, self.find(bins, free).iv, broken, in_report)

    def assess(
        self, shown: Sequence[Bins], settled: Sequence[Bins], include: Names, exclude: Names
    ) -> Assessment:
        """Fit as the report does; and again on the training part, to score the other."""
        held, model = self.validation, self._card(self.whole, settled, include, exclude).model_
        scores = self._card(self.few, settled, include, exclude).points(held.frame)
        gini = 2 * auc(held.outcomes.events, -scores, held.outcomes.weights) - 1
        each, points = model.points_by_variable(self.whole.X), {}
        fitted = {variable.name: variable for variable in model.variables}
        for bins in (bins for bins in shown if bins.name in fitted):
            # An edit to one variable can move another's cuts. A bin then shows its rows' mean.
            means = each[bins.name].groupby(bins.assign(self.whole.X[bins.name])).mean()
            unseen = fitted[bins.name].points[-1]  # which is what a bin without rows gets
            points[bins.name] = means.reindex(range(bins.unseen + 1), fill_value=unseen).to_numpy()
        return Assessment(gini, {each.variable: each for each in model.selection}, points)


def _some_of_each_class(events: np.ndarray, seed: int) -> np.ndarray:
    order = pd.Series(events).sample(frac=1, random_state=seed)
    return (order.groupby(order).cumcount() < MOST_PER_CLASS).sort_index().to_numpy()
