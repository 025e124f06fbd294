"""A study's key drivers: the fitted model, and every table about it, each computed once."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from drivers_lib.core.disclosure import common_values
from drivers_lib.core.display import Displayed
from drivers_lib.core.outcome import Outcome
from drivers_lib.data.codebook import Kind
from drivers_lib.data.study import Study
from drivers_lib.key_drivers.advice import Advice
from drivers_lib.key_drivers.analysis import Analysis
from drivers_lib.key_drivers.breakdown import Breakdown
from drivers_lib.key_drivers.effects import Effects
from drivers_lib.key_drivers.estimator import ShapleyRegression
from drivers_lib.key_drivers.gaps import FIELDS as GAP_FIELDS
from drivers_lib.key_drivers.grouping import ALL, Groups
from drivers_lib.key_drivers.held_out import HeldOut, hold_out
from drivers_lib.key_drivers.metric import Metric
from drivers_lib.key_drivers.questions import Questions
from drivers_lib.key_drivers.segments import Comparison, compare_segments
from drivers_lib.key_drivers.tallies import Variable
from drivers_lib.key_drivers.uncertainty import Bootstrap, Shares

MEASURES = ["shapley", "johnson", "car", "net_effect", "correlation", "first", "last"]


@dataclass(frozen=True, repr=False)
class KeyDrivers(Displayed):
    """What `analyse` found. Its tables are DataFrames, with the drivers in order of rank.

    >>> from drivers_lib import key_drivers
    >>> result = key_drivers.example()
    >>> result.importance[["share", "low", "high"]].shape
    (11, 3)
    >>> result.priorities.index[0]
    'Q18a'
    """

    _overview = "key_drivers.sections.ranking:result_overview"

    study: Study
    model: ShapleyRegression
    outcome: Outcome
    questions: Questions
    resamples: int | None

    @property
    def analysis(self) -> Analysis:
        return self.model.analysis_

    @property
    def metric(self) -> Metric:
        return self.questions.metric

    @property
    def outcome_size(self) -> float:
        """A typical value of the outcome, which says how many decimals its figures need."""
        return max(abs(self.analysis.moments.mean[-1]), self.analysis.moments.spread[-1])

    @property
    def people(self) -> int:
        return self.analysis.design.people

    @cached_property
    def effects(self) -> Effects:
        return Effects(self.analysis, self.metric, self.resamples)

    @cached_property
    def bootstrap(self) -> Bootstrap:
        self.effects.equations  # noqa: B018, since these come from the same resamples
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
        if self.questions.within:
            table["pooled_share"] = self._pooled_shares()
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
        """How each driver performs, which to improve first, and what that would bring."""
        asked, book = self.questions, self.study.codebook
        rows = asked.in_focus & asked.in_latest
        return Advice(self.effects, book, self.importance, rows, self.is_sound, asked.min_base)

    @property
    def priorities(self) -> pd.DataFrame:
        """The drivers worth improving, best first, each with its `gain` in the outcome's metric."""
        return self.advice.priorities

    @property
    def focus(self) -> str:
        """The name of the brand that the report is for, if it is for one."""
        return self.questions.brands.focus if self.questions.brands else ""

    @property
    def latest(self) -> str:
        """The name of the latest wave, in a tracker."""
        waves = self.questions.waves
        return waves.names[waves.planned[0][0]] if waves else ""

    @cached_property
    def overall(self) -> Breakdown:
        """The scores of all the rows."""
        return self.breakdown(Groups.of_one(self.questions.everyone))

    @cached_property
    def current(self) -> Breakdown:
        """The scores that the advice starts from: those of the `focus`, in the latest wave."""
        rows = self.advice.rows
        return self.overall if rows.all() else self.breakdown(Groups.of_one(rows))

    @cached_property
    def by_wave(self) -> Breakdown | None:
        """Each wave against the one before; with a `focus`, for that brand."""
        return self.breakdown(waves) if (waves := self.questions.waves) else None

    @cached_property
    def by_brand(self) -> Breakdown | None:
        """In the latest wave: the `focus` against each rival, or else each against them all."""
        return self.breakdown(brands) if (brands := self.questions.brands) else None

    @cached_property
    def by_segment(self) -> Breakdown | None:
        """In the latest wave: each segment against the rest; with a `focus`, for that brand."""
        segments = self.questions.segments
        return replace(self.breakdown(segments), explains=False) if segments else None

    def breakdown(self, groups: Groups) -> Breakdown:
        asked = self.questions
        rules = asked.min_base, asked.stated_base is not None, self.is_sound
        return Breakdown(groups, self.variables, self.effects, self.study.codebook, *rules)

    @property
    def scores(self) -> pd.DataFrame:
        """The outcome and each driver: overall as the group "All", then by wave, brand, segment."""
        tables = [self.overall.scores.assign(by="")]
        for each in filter(None, [self.by_wave, self.by_brand, self.by_segment]):
            own = each.scores[each.scores["group"] != ALL]
            tables.append(own.assign(by=self.study.label(each.groups.column)))
        return pd.concat(tables, ignore_index=True)

    @property
    def gaps(self) -> pd.DataFrame:
        """Each driver's contribution to each change between waves, and each gap between brands."""
        tables = [each.gaps for each in (self.by_wave, self.by_brand) if each and len(each.gaps)]
        return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame(columns=GAP_FIELDS)

    @property
    def compared_by(self) -> str | None:
        """The column of `comparison`. Rivals' own shares are no question for one brand."""
        asked = self.questions
        return asked.segment or (asked.brand if asked.brand_in_focus is None else None)

    @cached_property
    def comparison(self) -> Comparison | None:
        """The shares within each segment, or within each brand."""
        if self.compared_by is None:
            return None
        column = self.study.kept[self.compared_by]
        return compare_segments(self.analysis, column, self.resamples, self.questions.min_base)

    @cached_property
    def shift(self) -> Comparison | None:
        """The shares within each wave, or in the earlier half of many and the later half."""
        if (spans := self.questions.spans) is None or self.questions.time == self.compared_by:
            return None
        return compare_segments(self.analysis, spans, self.resamples, self.questions.min_base)

    @cached_property
    def held_out(self) -> HeldOut | None:
        """How well the models predict; None if there are too few respondents to spare any."""
        return hold_out(self.analysis, self._way)

    @cached_property
    def held_out_share(self) -> float:
        """The part of the outcome's variation that the drivers explain in rows not fitted on."""
        if self.effects.linear is self.analysis:
            held = self.held_out
        else:
            held = hold_out(self.effects.linear, self._way, resample=False)
        return np.nan if held is None else held.explained

    @cached_property
    def is_sound(self) -> bool:
        """Whether the data support any advice."""
        return self.analysis.beats_chance() and self.held_out_share > 0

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
        counts = {
            k: common_values(study.once_each(study.X[k]))
            for k in layout.drivers
            if k in layout.levels
        }
        common = {name: each[each >= self.questions.min_base] for name, each in counts.items()}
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

    @cached_property
    def variables(self) -> list[Variable]:
        """What gets a score: the outcome, then the drivers that are numbers, by rank."""
        layout, book = self.analysis.layout, self.study.codebook
        columns = dict(zip(layout.drivers, layout.starts, strict=True))
        found = [
            Variable(self.study.target, self.metric.named(self.outcome.label), self.metric, -1)
        ]
        for name in self.importance.index:
            if name not in layout.levels and book[name].kind is not Kind.CATEGORY:
                metric = Metric.of_driver(book[name], self.questions.ratings)
                found.append(Variable(name, metric.named(book[name].title), metric, columns[name]))
        return found

    @property
    def _way(self) -> int:
        """So that a scale and its reverse are dealt into the same folds."""
        return -self.metric.good if self.metric.backward else self.metric.good

    def _pooled_shares(self) -> pd.Series:
        design = self.analysis.design.without(self.questions.within)
        shares = type(self.analysis)(design, self.analysis.settings).shares
        return pd.Series(shares, design.layout.drivers)

    def _ranked(self, shares: Shares) -> pd.DataFrame:
        table = shares.table().sort_values("rank")
        ahead = shares.ahead().loc[table.index, table.index].to_numpy()
        behind = np.logical_and.accumulate(ahead[:, ::-1], axis=1).sum(axis=1)
        table.insert(0, "label", [self.study.label(name) for name in table.index])
        # Every rank from this one down is clearly behind.
        ahead_from = np.where(behind, len(table) + 1 - behind, np.nan)
        return table.assign(ahead_from=ahead_from, ahead_of=ahead.sum(axis=1))
