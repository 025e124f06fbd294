"""A study's key drivers: the fitted model, and every table about it, each computed once."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cache, cached_property

import numpy as np
import pandas as pd
from sklearn.base import clone

from drivers_lib.core.bundle import example_data
from drivers_lib.core.disclosure import common_values
from drivers_lib.core.display import Displayed
from drivers_lib.core.errors import DriversError, check_choice
from drivers_lib.core.outcome import Outcome
from drivers_lib.data.names import find_column, match_columns
from drivers_lib.data.outcomes import called_yes, top_box_of, worded
from drivers_lib.data.spec import DataSpec
from drivers_lib.data.study import Study, load_study
from drivers_lib.key_drivers.advice import Advice
from drivers_lib.key_drivers.analysis import Analysis
from drivers_lib.key_drivers.design import ColumnKey
from drivers_lib.key_drivers.estimator import ShapleyRegression
from drivers_lib.key_drivers.held_out import HeldOut, hold_out
from drivers_lib.key_drivers.segments import Comparison
from drivers_lib.key_drivers.stacking import BRAND, PERSON
from drivers_lib.key_drivers.uncertainty import Bootstrap, Shares

MEASURES = ["shapley", "johnson", "car", "net_effect", "correlation", "first", "last"]
# In a battery: a question's number, its stem up to the last separator, and the item.
PARTS = re.compile(r"(?:\S*\d\S*\s+)?(?P<stem>.{25,})(?:\s[-–—]|[:?])\s+(?P<item>\w.*)")
FEWEST_ITEMS = 3


@dataclass(frozen=True, repr=False)
class KeyDrivers(Displayed):
    """What `analyse` found. Its tables are DataFrames, with the drivers in order of rank.

    >>> from drivers_lib import key_drivers
    >>> result = key_drivers.example()
    >>> result.importance[["share", "low", "high"]].shape
    (11, 3)
    >>> result.advice.priorities.index[0]
    'Q18a'
    """

    _overview = "key_drivers.sections.ranking:importance"

    study: Study
    model: ShapleyRegression
    outcome: Outcome
    segment: str | None
    resamples: int | None
    goal: str

    @property
    def analysis(self) -> Analysis:
        return self.model.analysis_

    @cached_property
    def bootstrap(self) -> Bootstrap:
        return self.model.bootstrap(self.resamples)

    @cached_property
    def importance(self) -> pd.DataFrame:
        """Every measure of every driver, with intervals for its share and its rank."""
        analysis, measures = self.analysis, self.model.importance_.drop(columns="share")
        table = self._ranked(self.bootstrap.drivers).join(measures)
        table.insert(0, "predictor", table.index)
        # Noise in many categories gets more than noise in one rating.
        sizes = pd.Series(map(len, analysis.layout.blocks), analysis.layout.drivers)
        noise = {size: analysis.noise_share(size) for size in set(sizes)}
        return table.assign(
            share_error=table["shapley_error"] / (table["shapley"].sum() or 1),
            noise=sizes.map(noise),
            answered=self.study.X.iloc[analysis.design.positions][table.index].notna().mean(),
        )

    @cached_property
    def groups(self) -> pd.DataFrame | None:
        """The groups' shares and ranks, if there are groups."""
        return self._ranked(self.bootstrap.groups) if self.model.groups else None

    @cached_property
    def advice(self) -> Advice:
        """How each driver performs, which to look at first, and what a change would bring."""
        return Advice.of(self.analysis, self.importance, self.goal)

    @cached_property
    def comparison(self) -> Comparison | None:
        """The analysis within each segment, if there is a `segment`."""
        if self.segment is None:
            return None
        return self.model.compare(self.study.kept[self.segment], self.resamples)

    @cached_property
    def held_out(self) -> HeldOut | None:
        """How well the models predict; None if there are too few respondents to spare any."""
        return hold_out(self.analysis)

    @cached_property
    def correlations(self) -> pd.DataFrame:
        """Between the drivers, given the controls. A categorical one has its levels' scores."""
        C, names = self.analysis.linear.C, self.analysis.layout.drivers
        spread = np.sqrt(np.where(np.diag(C) > 1e-9, np.diag(C), np.inf))
        order = self.importance.index
        return pd.DataFrame(C / np.outer(spread, spread), names, names).loc[order, order]

    @cached_property
    def collinearity(self) -> pd.DataFrame:
        """Each driver's variance inflation, and the driver that is closest to it."""
        table = self.importance[["predictor", "label", "correlation", "vif"]]
        others = self.correlations.mask(np.eye(len(table), dtype=bool), 0)
        closest, varies = others.abs().idxmax(), table["vif"].notna()
        closeness = pd.Series({a: others.at[a, b] for a, b in closest.items()})
        return table.assign(
            closest=closest.map(self.study.label).where(varies), closeness=closeness.where(varies)
        )

    @property
    def net_shares(self) -> pd.Series:
        """Each driver's part of R² by ordinary regression, which can be negative."""
        return self.importance["net_effect"] / (self.analysis.linear.explained or 1)

    @property
    def ranks(self) -> pd.DataFrame:
        """Each driver's rank under seven measures of importance."""
        values = self.importance[MEASURES].assign(correlation=self.importance["correlation"].abs())
        return values.round(12).rank(ascending=False, method="min").astype(int)

    @property
    def levels(self) -> pd.DataFrame:
        """What each category adds to the outcome against its driver's first, unless one is rare."""
        analysis, study, layout = self.analysis, self.study, self.analysis.layout
        common = {k: common_values(study.X[k]) for k in layout.drivers if k in layout.levels}
        return pd.DataFrame(
            {
                "label": study.label(name),
                "level": study.value_label(name, level),
                "baseline": study.value_label(name, layout.levels[name][0]),
                "ordinary": analysis.ordinary.coef[column],
                "adjusted": analysis.model.coef[column],
            }
            for column, (name, level) in enumerate(layout.columns[: layout.width])
            if name in common and {level, layout.levels[name][0]} <= set(common[name].index)
        )

    def _ranked(self, shares: Shares) -> pd.DataFrame:
        table = shares.table().sort_values("rank")
        ahead = shares.ahead().loc[table.index, table.index].to_numpy()
        behind = np.logical_and.accumulate(ahead[:, ::-1], axis=1).sum(axis=1)
        table.insert(0, "label", [self.study.label(name) for name in table.index])
        # Every rank from this one down is clearly behind.
        ahead_from = np.where(behind, len(table) + 1 - behind, np.nan)
        return table.assign(ahead_from=ahead_from, ahead_of=ahead.sum(axis=1))


def analyse(
    study: Study,
    model: ShapleyRegression | None = None,
    *,
    top_box: list[float | str] | float | None = None,
    segment: str | None = None,
    respondent: str | None = None,
    resamples: int | None = None,
    goal: str = "auto",
) -> KeyDrivers:
    """Fit a copy of `model`, whose groups, controls and signs may hold patterns of column names.

    `segment` and `respondent` name columns that the study keeps. docs/key-drivers.md has the rest.

    >>> from drivers_lib import example_data, key_drivers, load_study
    >>> study = load_study(example_data("call_centre.csv"), "overall", ["Q2*"], keep=["region"])
    >>> result = key_drivers.analyse(study, top_box=8, segment="region", resamples=50)
    >>> result.outcome.label, len(result.comparison.segments)
    ('overall: 8 or more', 3)
    """
    check_choice("goal", goal, ("auto", "raise", "lower"))
    for column in filter(None, [segment, respondent]):
        if column not in study.kept:
            raise DriversError(f"The study lacks {column!r}: load it with keep=[{column!r}].")
    model = model or ShapleyRegression()
    # The settings may name a column that the filter left nothing of, in one report of a batch.
    gone = [name for name in study.account.columns_left_out if name not in study.kept]
    controls = _matching(model.controls or [], [*study.X, *study.kept], gone, "controls")
    X = study.X.assign(**{name: study.kept[name] for name in controls if name not in study.X})
    drivers = [name for name in X.columns if name not in controls]
    box = None if top_box is None else top_box_of(study, top_box)
    named = model.groups or {}
    groups = {k: _matching(members, drivers, gone, f"groups: {k}") for k, members in named.items()}
    signs = {find_column(k, [*X.columns, *gone]): sign for k, sign in (model.signs or {}).items()}
    model = clone(model).set_params(
        controls=controls,
        groups={str(k): members for k, members in groups.items() if members or not named[k]},
        signs={name: sign for name, sign in signs.items() if name not in gone},
        target_category=box.yes if box else called_yes(study, model.target_category),
    )
    people = study.kept.get(respondent or PERSON)
    model.fit(X, box.values if box else study.y, study.weights, respondent=people)
    outcome = replace(box, family=model.outcome_.family) if box else worded(study, model.outcome_)
    segment = segment or (BRAND if BRAND in study.kept else None)
    return KeyDrivers(_without_stems(study), model, outcome, segment, resamples, goal)


@cache
def example() -> KeyDrivers:
    """A result to try things on: a simulated survey of a call centre's customers.

    >>> from drivers_lib import key_drivers
    >>> key_drivers.example().importance.index[0]
    'Q18a'
    """
    source = DataSpec(example_data("call_centre.csv"), weight="weight", missing_codes=[99])
    study = load_study(source, "overall", ["Q*"], keep=["region"])
    model = ShapleyRegression(groups={"Resolution": ["Q18*"], "Agent": ["Q1[3-6]"]})
    return analyse(study, model, segment="region", resamples=100)


def _matching(
    patterns: Iterable[ColumnKey], columns: list[str], gone: list[str], setting: str
) -> list[str]:
    try:
        names = [name for each in patterns for name in match_columns(str(each), columns + gone)]
    except DriversError as mistake:
        raise DriversError(f"{setting} must name drivers from predictors. {mistake}") from None
    return [name for name in dict.fromkeys(names) if name not in gone]


def _without_stems(study: Study) -> Study:
    """Label a battery's items by their own words, unless another driver would read the same."""
    labels = {name: study.label(name) for name in study.X.columns}
    parts = {name: match for name, label in labels.items() if (match := PARTS.fullmatch(label))}
    stems = Counter(match["stem"] for match in parts.values())
    items = {name: m["item"] for name, m in parts.items() if stems[m["stem"]] >= FEWEST_ITEMS}
    uses = Counter((labels | items).values())
    short = {name: item for name, item in items.items() if uses[item] == 1}
    return replace(study, codebook=study.codebook.retitled(short))
