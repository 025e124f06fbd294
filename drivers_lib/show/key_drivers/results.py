"""A study's fitted model, and the results that several sections share, each computed once."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from sklearn.base import clone

from drivers_lib.core.errors import DriversError, check_choice, listing, suggestion
from drivers_lib.data.codes import as_number
from drivers_lib.data.names import find_column, fold, match_columns
from drivers_lib.data.study import Study
from drivers_lib.shapley.analysis import Analysis
from drivers_lib.shapley.held_out import HeldOut, hold_out
from drivers_lib.shapley.regression import ShapleyRegression
from drivers_lib.shapley.segments import Comparison
from drivers_lib.shapley.uncertainty import Bootstrap, Shares, noise_share
from drivers_lib.shapley.what_if import lower_is_better, standings
from drivers_lib.show.key_drivers.batteries import without_stems
from drivers_lib.show.key_drivers.stacking import BRAND, PERSON
from drivers_lib.show.numbers import number
from drivers_lib.show.outcomes import AS_A_SCALE

MOST_ROWS = 40  # in any table but the main one
MOST_BARS = 30


@dataclass(frozen=True)
class Results:
    study: Study
    model: ShapleyRegression
    outcome: str  # in words
    segment: str | None
    resamples: int | None
    goal: str

    @property
    def analysis(self) -> Analysis:
        return self.model.analysis_

    @property
    def logistic(self) -> bool:
        return self.analysis.settings.logistic

    @property
    def yes_no(self) -> bool:
        return self.model.target_category_ is not None

    @cached_property
    def bootstrap(self) -> Bootstrap:
        return self.model.bootstrap(self.resamples)

    @cached_property
    def noise(self) -> float:
        return noise_share(self.analysis)

    @cached_property
    def drivers(self) -> pd.DataFrame:
        """Every measure of every driver, by rank."""
        table = self._ranked(self.bootstrap.drivers).join(
            self.model.importance_.drop(columns="share")
        )
        table.insert(0, "predictor", table.index)
        used = self.study.X.iloc[self.analysis.design.positions]
        return table.assign(
            share_error=table["shapley_error"] / (table["shapley"].sum() or 1),
            noise=pd.Series(self._noise_limits(), self.analysis.layout.drivers),
            answered=used[table.index].notna().mean(),
        )

    @cached_property
    def groups(self) -> pd.DataFrame | None:
        return self._ranked(self.bootstrap.groups) if self.model.groups else None

    @cached_property
    def direction(self) -> int:
        """1 if the aim is a higher outcome, and -1 if a lower one."""
        if self.goal == "auto":
            return -1 if lower_is_better(standings(self.analysis)) else 1
        return 1 if self.goal == "raise" else -1

    @cached_property
    def standings(self) -> pd.DataFrame:
        """The numeric drivers, by rank, each with a `step` toward the goal."""
        table = self.drivers.join(standings(self.analysis), how="inner")
        return table.assign(step=self.direction * table["step"])

    @cached_property
    def comparison(self) -> Comparison | None:
        if self.segment is None:
            return None
        return self.model.compare(self.study.kept[self.segment], self.resamples)

    @cached_property
    def held_out(self) -> HeldOut | None:
        return hold_out(self.analysis)

    def _noise_limits(self) -> list[float]:
        """Noise in many categories gets more than noise in one rating."""
        sizes = map(len, self.analysis.layout.blocks)
        return [self.noise if size == 1 else noise_share(self.analysis, size) for size in sizes]

    def _ranked(self, shares: Shares) -> pd.DataFrame:
        table = shares.table().sort_values("rank")
        ahead = shares.ahead().loc[table.index, table.index].to_numpy()
        behind = np.logical_and.accumulate(ahead[:, ::-1], axis=1).sum(axis=1)
        table.insert(0, "label", [self.study.label(name) for name in table.index])
        # Every rank from this one down is clearly behind.
        ahead_from = np.where(behind, len(table) + 1 - behind, np.nan)
        return table.assign(ahead_from=ahead_from, ahead_of=ahead.sum(axis=1))


def fit_study(
    study: Study,
    model: ShapleyRegression,
    *,
    top_box: list | float | None = None,
    segment: str | None = None,
    respondent: str | None = None,
    resamples: int | None = None,
    goal: str = "auto",
) -> Results:
    """Fit a copy of `model`, whose groups, controls and signs may hold patterns of column names."""
    check_choice("goal", goal, ("auto", "raise", "lower"))
    controls = _matching(model.controls or [], [*study.X, *study.kept], "controls")
    X = study.X.assign(**{name: study.kept[name] for name in controls if name not in study.X})
    drivers = [name for name in X if name not in controls]
    model = clone(model).set_params(
        controls=controls,
        groups={
            str(group): _matching(members, drivers, f"groups: {group}")
            for group, members in (model.groups or {}).items()
        },
        signs={find_column(name, X): sign for name, sign in (model.signs or {}).items()},
        target_category=_category(study, model.target_category) if top_box is None else 1,
    )
    y, outcome = (
        (study.y, study.label(study.target)) if top_box is None else _top_box(study, top_box)
    )
    model.fit(X, y, study.weights, respondent=study.kept.get(respondent or PERSON))
    if top_box is None and model.target_category_ is not None:
        outcome = _answer(outcome, study.value_label(study.target, model.target_category_))
    segment = segment or (BRAND if BRAND in study.kept else None)
    return Results(without_stems(study), model, outcome, segment, resamples, goal)


def quoted(labels: Iterable[str], most: int = 4) -> str:
    """Labels may be whole questions, so a sentence sets them off."""
    return listing((f"“{label}”" for label in labels), most=most)


def shortened(label: str) -> str:
    """One line. The middle goes, since the questions of a battery differ at their ends."""
    return label if len(label) <= 46 else f"{label[:15].rstrip()} … {label[-28:].lstrip()}"


def first_few(drivers: int) -> str:
    """The start of a sentence about the top of the ranking."""
    return "The first driver holds" if drivers == 1 else f"The first {drivers} drivers hold"


def leading_note(shown: int, drivers: int) -> str:
    return f"The {shown} leading drivers of {drivers} are shown. " if shown < drivers else ""


def _matching(patterns: Iterable[str], columns: list[str], setting: str) -> list[str]:
    try:
        return list(dict.fromkeys(n for each in patterns for n in match_columns(each, columns)))
    except DriversError as mistake:
        raise DriversError(f"{setting} must name drivers from predictors. {mistake}") from None


def _value(study: Study, typed: object, setting: str) -> object:
    """The target's value whose label was typed, or else the number that was."""
    value = study.target_value(typed)
    if value not in list(values := study.y.unique()) and as_number(value) is None:
        labels = [study.value_label(study.target, each) for each in values]
        raise DriversError(f"{setting} names {typed!r}. {suggestion(typed, labels)}")
    return value


def _category(study: Study, typed: object) -> object:
    """The "yes" of a two-valued target: what was typed, or else the value that is called so."""
    if (values := study.y.nunique()) == 2:
        if typed is not None:
            return _value(study, typed, "target_category")
        said = (v for v in study.y.unique() if fold(study.value_label(study.target, v)) == "yes")
        return next(said, None)
    if values > 2 and (typed is not None or study.y.dtype != float):
        raise DriversError(
            f"{study.target!r} has {values} values, not two: list those that count as yes in "
            f"top_box, and any that are no answer in missing_codes. {AS_A_SCALE}"
        )
    return None


def _top_box(study: Study, box: list | float) -> tuple[pd.Series, str]:
    y = study.y
    if isinstance(box, list):
        values = [_value(study, entry, "top_box") for entry in box]
        names = [study.value_label(study.target, value) for value in values]
        # A scale may label only its ends.
        worded = all(as_number(name) is None for name in names)
        inside, words = y.isin(values), listing(names if worded else map(number, values), last="or")
    elif y.dtype == float:
        inside, words = y >= box, number(box) + " or more" * bool(y.max() > box)
    else:
        raise DriversError(f"{study.target!r} holds categories, so top_box must be a list of them.")
    if inside.nunique() < 2:
        raise DriversError(
            f"top_box must take some rows and leave others, but {study.target!r} holds "
            f"{listing(map(number, y.drop_duplicates().sort_values()), most=12)}."
        )
    return inside.astype(float), _answer(study.label(study.target), words)


def _answer(question: str, answer: str) -> str:
    return f"{question}{'' if question.endswith(('?', ':')) else ':'} {answer}"
