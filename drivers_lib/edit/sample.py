"""A report's training rows, parted into rows to bin on and to validate on, and what they show."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, lru_cache
from typing import Any

import numpy as np
import pandas as pd

from drivers_lib.core.errors import DriversError
from drivers_lib.core.metrics import auc
from drivers_lib.data.spec import DataSpec
from drivers_lib.data.study import load_study
from drivers_lib.scorecard.binner import WoEBinner, woe_matrix
from drivers_lib.scorecard.bins import Bins
from drivers_lib.scorecard.counts import Counts, Outcomes, count_column
from drivers_lib.scorecard.estimator import Scorecard
from drivers_lib.scorecard.evidence import Evidence, broken_constraints, weigh
from drivers_lib.scorecard.model import Scaling
from drivers_lib.scorecard.samples import Samples, split, split_at_random
from drivers_lib.scorecard.search import find_bins
from drivers_lib.scorecard.selection import Decision, Rules, Shortlist
from drivers_lib.scorecard.settings import BinSettings, Value
from drivers_lib.scorecard.setup import set_up
from drivers_lib.scorecard.values import Holds, as_text

VALIDATION = 0.25  # of the report's training sample
MOST_PER_CLASS = 20_000  # rows behind the live fit; leaving out others moves only its intercept
Column = tuple[str, Holds, tuple[Value, ...]]  # its name, how it is read, and its missing codes
SPLITTING = ("holdout", "sample", "training_values", "later_data", "weight_kind", "seed")
BINNING = [name for name in BinSettings.model_fields if name not in ("cuts", "groups", "order")]
MODELLING = [name for name in Scaling.model_fields | Rules.model_fields if name != "random_state"]


def prepare(params: Mapping[str, Any]) -> tuple[Samples, Scorecard]:
    """The scorecard notebook's steps up to the fit, from its parameters."""

    def among(keys: Iterable[str]) -> dict[str, Any]:
        return {key: params[key] for key in keys if params.get(key) is not None}

    source, keep = DataSpec.from_params(params), [params.get("sample")]
    study = load_study(source, params["target"], params["predictors"], keep=keep, ratings=False)
    samples = split(study, params.get("target_category"), **among(SPLITTING))
    binner = WoEBinner(**among([*BINNING, "variables", "bins", "weight_kind"]))
    card = Scorecard(binner, random_state=params.get("seed", 0), **among(MODELLING))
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
    decisions: dict[str, Decision]


class EditorSample:
    """The report's parameters say what automatic means."""

    def __init__(self, params: Mapping[str, object]) -> None:
        samples, card = prepare(params)
        assert card.binner is not None
        self.binner, self.labels = card.binner, samples.study.labels
        self.rules = Rules.among(vars(card))
        parts = split_at_random(
            samples.training, VALIDATION, card.random_state, samples.weight_kind
        )
        if not all(0 < part.events.sum() < len(part.events) for part in parts):
            raise DriversError("One of the target's values has too few rows to validate on.")
        self.training, self.validation = (
            CountedRows(part.X, self.binner.outcomes(part.y, part.weights, len(part.X)))
            for part in parts
        )
        self.names = list(self.training.frame.columns)
        self.classes = parts[0].classes[::-1]  # the target first
        self.outcome = samples.study.target, as_text(self.classes[0])
        self.automatic = cache(self._automatic)
        self.review, self._found = lru_cache(4096)(self._review), lru_cache(4096)(self._search)

    def _automatic(self, name: str) -> Bins:
        """The bins that the report's settings give, on the training part."""
        counts = self.binner.count(self.training.frame[name], self.training.outcomes)
        self.training.counters[name, counts.holds, counts.missing_codes] = counts
        return find_bins(counts, self.binner.settings_for(name))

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

    def assess(self, variables: Sequence[Bins], rules: Rules) -> Assessment:
        """Select and fit as the report does, on the training part, and score the other."""
        evidence = {bins.name: self.training.weigh(bins) for bins in variables}
        rng, events = np.random.default_rng(rules.random_state), self.training.outcomes.events
        classes = [rng.permutation(np.flatnonzero(flags)) for flags in (events, ~events)]
        rows = np.sort(np.concatenate([rows[:MOST_PER_CLASS] for rows in classes]))
        outcomes = Outcomes(events[rows], self.training.outcomes.frequencies[rows])
        frame, held = self.training.frame.iloc[rows], self.validation
        selection = Shortlist(evidence, frame, outcomes, rules, self.binner.weight_kind)
        woe = woe_matrix([evidence[name] for name in selection.left], held.frame)
        gini = 2 * auc(held.outcomes.events, woe @ selection.fit.coef, held.outcomes.weights) - 1
        return Assessment(gini, selection.log)
