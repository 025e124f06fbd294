"""A scorecard with its samples scored: what every section of the report reads."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from drivers_lib.core.disclosure import people_per_row
from drivers_lib.core.errors import DriversError
from drivers_lib.data.codes import codes_by_column
from drivers_lib.data.labels import Labels, gather_labels
from drivers_lib.data.names import fold
from drivers_lib.data.selection import for_another_file, select_rows
from drivers_lib.data.spec import READING, DataSpec
from drivers_lib.scorecard import values as raw
from drivers_lib.scorecard.binner import LeakageWarning, WoEBinner
from drivers_lib.scorecard.bins import Bins
from drivers_lib.scorecard.counts import add_up
from drivers_lib.scorecard.estimator import Scorecard
from drivers_lib.scorecard.later import read_later
from drivers_lib.scorecard.model import Characteristic, Model
from drivers_lib.scorecard.outcomes import as_frequencies
from drivers_lib.scorecard.samples import RANDOM_HOLD_OUT, Sample
from drivers_lib.scorecard.sections.naming import Naming
from drivers_lib.scorecard.setup import Setup, prepare
from drivers_lib.scorecard.validation import Scores

MOST_GRADES = 30


@dataclass(frozen=True)
class Judged:
    """One sample under the scorecard."""

    name: str
    sampled: Scores  # every row, weighted as in the data
    # By variable, (bins, 3): non-targets, targets and unknown. Missing values are always apart.
    counts: dict[str, np.ndarray]
    factors: np.ndarray  # take the two classes to the population's mix, if that was given
    X: pd.DataFrame = field(default_factory=pd.DataFrame)  # empty for a saved model's training
    people: np.ndarray | None = None  # in each row, if not one

    @cached_property
    def everyone(self) -> Scores:
        return self.sampled.reweighted(self.factors)

    @cached_property
    def known(self) -> Scores:
        """The rows with an outcome."""
        return self.everyone.part(~np.isnan(self.sampled.events))

    def bin_sizes(self, variable: str) -> np.ndarray:
        return self.counts[variable] @ np.r_[self.factors, 1]

    def outcomes(self, bins: Bins) -> np.ndarray:
        """Non-targets and targets in the bins as they are scored, with missing values merged."""
        places = np.r_[: bins.missing, bins.missing_goes_to, bins.unseen]
        return add_up(self.counts[bins.name][:, :2], places, len(places))


@dataclass(frozen=True)
class Review:
    model: Model
    naming: Naming
    training: Judged
    others: tuple[Judged, ...]  # held out, or monitored
    main: Judged  # the sample that the detail is about: training, if there is no other
    grades: list[float]  # the scores at which grades start
    origin: str  # where the samples came from, in words
    setup: Setup | None  # None when monitoring
    # The variables that a filter narrows in the monitored rows, but did not in the training rows.
    narrowed: tuple[str, ...] = ()

    @property
    def labels(self) -> Labels:
        return self.naming.labels

    @property
    def card(self) -> Scorecard:
        assert self.setup is not None, "a saved model has no development to show"
        return self.setup.card

    @property
    def binner(self) -> WoEBinner:
        """Fitted, with every candidate's bins."""
        return self.card.binner_

    @property
    def target(self) -> str:
        model = self.model
        return (
            f"“{model.target_label}: {self.labels.of_value(model.target, model.target_category)}”"
        )

    @property
    def where(self) -> str:
        """The main sample, to follow "in"."""
        name = self.main.name
        return f"the {name[0].lower()}{name[1:]} sample" if self.setup else "the new data"

    @property
    def at_random(self) -> bool:
        """Whether the main sample is a random hold-out."""
        return self.main.name == RANDOM_HOLD_OUT

    def label(self, column: str) -> str:
        return self.model.labels.get(column, column)


def review_of(parameters: Mapping[str, Any]) -> Review:
    """From the notebook's parameters: build and judge a scorecard, or judge a saved `model`."""
    return _monitor(parameters) if parameters["model"] else _develop(parameters)


def band_labels(cuts: list[float]) -> list[str]:
    return Bins(name="score", cuts=tuple(cuts)).labels()[: len(cuts) + 1]


def watched(model: Model) -> list[Characteristic]:
    """The variables as stability sees them: a rise in gaps can't hide inside a regular bin."""
    return [variable.with_missing_apart() for variable in model.variables]


def _develop(params: Mapping[str, Any]) -> Review:
    setup = prepare(params)
    rows = setup.training
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", LeakageWarning)  # the report names them
        model = setup.card.fit(rows.X, rows.y, rows.weights).model_
    training, *others = (_judge(model, s, params["weight_kind"]) for s in (rows, *setup.held_out))
    main = others[setup.held_out.index(setup.main)] if setup.main else training
    grades = _grades(params["grades"], training)
    naming = Naming(setup.study.labels, training.X, training.people)
    return Review(model, naming, training, tuple(others), main, grades, setup.split, setup)


def _monitor(params: Mapping[str, Any]) -> Review:
    for key in ("bins", "sample", "later_data", "holdout"):
        if params[key]:
            raise DriversError(f"{key} is for building a scorecard: leave it out with model.")
    model, path = Model.load(Path(params["model"]).expanduser()), Path(params["data"]).expanduser()
    if not model.variables:
        raise DriversError(
            "model: that scorecard has no variables, so there is nothing to monitor."
        )
    keys = ("filter", "missing_codes", "labels", *READING)
    spec = DataSpec(path, **{key: params[key] for key in keys})
    spec = replace(for_another_file(spec, path), refuse_slips=True)  # labels may be training's
    source = spec.open()
    spelled = {fold(column): column for column in source.columns}
    target = params["target"] or spelled.get(fold(model.target))
    columns = [spelled.get(fold(name), name) for name in model.names]
    codes = codes_by_column(params["missing_codes"], source.columns, [*columns, target or ""])
    for variable, column in zip(model.variables, columns, strict=True):
        codes[variable.name] = [*variable.bins.missing_codes, *codes.get(column, [])]
    sample, nested = read_later(
        spec,
        weight=params["weight"],
        is_text={variable.name: variable.bins.holds == "text" for variable in model.variables},
        missing_codes=codes,
        target=target,
        classes=[model.other_category, model.target_category],
    )
    training, new = _saved_training(model), _judge(model, sample, params["weight_kind"])
    chosen = select_rows(spec) if spec.filter else None
    conditions = chosen.conditions if chosen else {}
    labels = chosen.labels if chosen else gather_labels(source, spec.labels)
    rules = [f"{model.labels.get(name, name)} is {rule}" for name, rule in conditions.items()]
    narrowed = tuple(
        v.name
        for v, column in zip(model.variables, columns, strict=True)
        if v.name in nested or (column in conditions and _is_narrower(v, sample.X[v.name]))
    )
    naming = Naming(labels, new.X, new.people, names_all=not conditions)
    origin = (
        f"The scorecard in {Path(params['model']).name} was applied, unchanged, to {source.name}"
        + (f", where {' and '.join(rules)}" if rules else "")
        + (f", weighted by {params['weight']}" if params["weight"] else "")
        + ". The training sample's figures come from the saved model."
    )
    grades = _grades(params["grades"], training)
    return Review(model, naming, training, (new,), new, grades, origin, None, narrowed)


def _is_narrower(variable: Characteristic, column: pd.Series) -> bool:
    """Whether training had categories, or whole bins, that this column lacks."""
    bins = variable.bins
    if bins.groups is not None:
        held = set(map(raw.key, column.dropna().unique()))
        return any(raw.key(value) not in held for group in bins.groups for value in group)
    reached = np.bincount(bins.assign(column), minlength=len(variable.rows)) > 0
    return bool((variable.seen & ~reached)[: bins.regular].any())


def _judge(model: Model, sample: Sample, weight_kind: str) -> Judged:
    weights = None if sample.weights is None else as_frequencies(sample.weights, weight_kind)
    sampling = weight_kind == "sampling"
    scores = Scores.of(model.total(sample.X), sample.events, weights, sampling=sampling)
    outcome = np.nan_to_num(sample.events, nan=2).astype(np.intp)
    counts = {
        v.name: np.bincount(
            3 * v.bins.assign(sample.X[v.name]) + outcome, scores.weights, 3 * len(v.rows)
        ).reshape(-1, 3)
        for v in watched(model)
    }
    people = people_per_row(sample.weights, weight_kind)
    factors = np.ones(2) if sample.later else _factors(model)
    return Judged(sample.name, scores, counts, factors, sample.X, people)


def _saved_training(model: Model) -> Judged:
    values, *classes = np.array(model.training_scores).T
    scores = Scores.of(np.tile(values, 2), np.repeat([0, 1], len(values)), np.concatenate(classes))
    counts = {v.name: np.pad(v.counts, ((0, 0), (0, 1))) for v in watched(model)}
    return Judged("Training", scores.part(scores.weights > 0), counts, _factors(model))


def _factors(model: Model) -> np.ndarray:
    if (rate := model.scaling.population_rate) is None:
        return np.ones(2)
    totals = np.array(model.training_scores)[:, 1:].sum(axis=0)
    return np.array([1 - rate, rate]) * totals.sum() / totals


def _grades(grades: int | list[float], training: Judged) -> list[float]:
    wanted = grades if isinstance(grades, int) else len(set(grades)) + 1
    if not 2 <= wanted <= MOST_GRADES:
        raise DriversError(f"grades must make 2 to {MOST_GRADES} grades, not {wanted}.")
    return training.everyone.cuts(grades) if isinstance(grades, int) else sorted(set(grades))
