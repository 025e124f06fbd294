"""The sets of rows that a scorecard is built on and judged on."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path

import numpy as np
import pandas as pd

from drivers_lib.core.display import Displayed
from drivers_lib.core.errors import DriversError
from drivers_lib.core.outcome import Outcome
from drivers_lib.data import derive
from drivers_lib.data.account import LeftOut
from drivers_lib.data.codes import as_list, without_codes
from drivers_lib.data.names import find_column
from drivers_lib.data.spec import PERIOD
from drivers_lib.data.study import Study
from drivers_lib.scorecard import splits
from drivers_lib.scorecard.later import read_like
from drivers_lib.scorecard.rows import Sample, named_periods
from drivers_lib.scorecard.statuses import Statuses

HOLDOUT = 0.3
EARLIER_HOLDOUT = 0.2  # of the rows before those that are out of time


@dataclass(frozen=True, repr=False)
class Samples(Displayed):
    _overview = "scorecard.sections.samples:overview"

    study: Study
    training: Sample
    held_out: tuple[Sample, ...]  # later ones come last; none if `holdout` is 0
    target_category: object  # as the data have it
    weight_kind: str
    origin: str  # how the samples were made, in words
    statuses: Statuses | None = None  # if the target has more than two values
    unused: tuple[tuple[str, int], ...] = ()  # the study's rows that are in no sample, by reason
    benchmark_score: str | None = None
    protected: tuple[str, ...] = ()

    @property
    def main(self) -> Sample | None:
        """The held-out sample that gets the detail: the latest, or else the largest."""
        return max(self.held_out, key=lambda s: (s.later, s.dated, len(s.X)), default=None)

    @property
    def apart(self) -> list[Sample]:
        """The samples, without the one that only pools others."""
        return [each for each in (self.training, *self.held_out) if not each.pooled]

    @property
    def undecided(self) -> dict[str, float]:
        """By period, the share of the rows that are indeterminate."""
        study = self.study
        if not (self.statuses and study.spec.date):
            return {}
        is_open = pd.Series(np.isnan(self.statuses.events(study.y, "")), study.y.index)
        periods = named_periods(study.kept[PERIOD], study.codebook[PERIOD])
        return {
            str(k): share for k, share in is_open.groupby(periods, observed=True).mean().items()
        }

    @property
    def waterfall(self) -> pd.DataFrame:
        """Every row of the file: those taken out at each step, and then those in each sample."""
        account = self.study.account
        steps = [(str(why), rows) for why, rows in account.rows_left_out.items()]
        first, rows = f"Rows in {account.file}", account.rows_read
        if self.study.spec.for_each:  # not even the size of other clients' data is this one's
            steps = [step for step in steps if step[0] != LeftOut.FILTER]
            first = "Rows for this report"
            rows -= account.rows_left_out.get(LeftOut.FILTER, 0)
        table = [(first, "file", rows), *((why, "out", n) for why, n in [*steps, *self.unused])]
        own = [each for each in self.apart if not each.later]
        shared = sum(len(each.X) for each in own) - len(set().union(*(s.X.index for s in own)))
        if shared:
            table.append(("Rows of counts that are in two samples", "twice", shared))
        table += [(each.name, "sample", len(each.X)) for each in own]
        return pd.DataFrame(table, columns=["step", "kind", "rows"])


def split(
    study: Study,
    target_category: object = None,
    *,
    indeterminate: object = None,
    holdout: float | None = None,
    out_of_time: object = None,
    sample: str | None = None,
    training_values: object = None,
    later_data: str | Path | None = None,
    benchmark_score: str | None = None,
    protected: Sequence[str] = (),
    weight_kind: str | None = None,
    seed: int = 0,
) -> Samples:
    """A study's rows as `training` and `held_out` samples, each with its X, y and weights.

    `sample`, `benchmark_score` and `protected` name columns that the study keeps.
    docs/scorecard.md has the rest.

    >>> from drivers_lib import scorecard
    >>> study = scorecard.example().samples.study
    >>> scorecard.split(study, "bad", holdout=0.2).training.X.shape
    (800, 5)
    """
    if not study.target:
        raise DriversError("target is required, unless model names a scorecard to monitor.")
    if not 0 <= (holdout or 0) <= 0.9:
        raise DriversError(f"holdout must be a share from 0 to 0.9, not {holdout:g}.")
    if sample and (holdout or out_of_time):
        raise DriversError(f"Set sample or {'holdout' if holdout else 'out_of_time'}, not both.")
    for name in filter(None, [sample, benchmark_score, *protected]):
        if name not in study.kept:
            raise DriversError(f"The study lacks {name!r}: load it with keep=[{name!r}].")
    study = _without_ingredients(study, protected)
    whole, statuses = _outcomes(study, target_category, indeterminate)
    codes = {name: _no_answer(study, name) for name in filter(None, [benchmark_score, *protected])}
    whole = replace(whole, kept=without_codes(whole.kept, codes))
    weight_kind = weight_kind or splits.kind_of_weights(whole)
    unused = {"Indeterminate": len(study.X) - len(whole.X)}
    earlier, latest, origin = whole, None, []
    if out_of_time or (study.spec.date and holdout is None and not (sample or later_data)):
        earlier, latest, words = splits.in_time(whole, study, out_of_time)
        origin.append(words)
    if latest:
        unused["No date"] = len(whole.X) - len(earlier.X) - len(latest.X)
    if holdout is None:
        holdout = EARLIER_HOLDOUT if latest else 0 if sample or later_data else HOLDOUT
    parts = [earlier]
    if sample:
        parts = splits.by_column(whole, study, sample, training_values)
        origin.append(f"The column {study.label(sample)} says which sample each row is in.")
        unused[f"No {study.label(sample)}"] = int(whole.kept[sample].isna().sum())
    elif holdout:
        parts = splits.at_random(earlier, holdout, seed, weight_kind)
        whose = "earlier cases" if latest else "cases"
        origin.append(f"A random {holdout:.0%} of each outcome's {whose} was held out.")
        origin.append(study.repeats.explanation if study.repeats else "")
    elif not latest:
        origin.append(f"All of {study.account.file} was used for training.")
    parts += filter(None, [latest])
    if later_data:
        known = statuses or Statuses(good=(whole.classes[0],), bad=(whole.classes[1],))
        later = read_like(study, later_data, known, keep=[benchmark_score, *protected])
        later = replace(later, kept=without_codes(later.kept, codes)).after(*parts)
        parts.append(later.part("Later", ~np.isnan(later.events)))
        origin.append(f"The later sample is the rows of {Path(later_data).name} with an outcome.")
    for part in [parts[0], parts[-1]] if parts[-1].pooled else parts:
        if not 0 < part.events.sum() < len(part.events):
            raise DriversError(
                f"The sample {part.name!r} lacks one of the target's two values. "
                "Check holdout, out_of_time, sample and later_data."
            )
    return Samples(
        study,
        parts[0],
        tuple(parts[1:]),
        whole.classes[1],
        weight_kind,
        " ".join(filter(None, origin)),
        statuses,
        tuple((why, rows) for why, rows in unused.items() if rows),
        benchmark_score,
        tuple(protected),
    )


def _no_answer(study: Study, name: str) -> list:
    """A code that serves for all the predictors is no score, and no age, in this column either."""
    settings = study.spec.missing_codes, study.spec.special_codes
    shared = [as_list(codes) for codes in settings if codes and not isinstance(codes, Mapping)]
    own = study.codebook[find_column(name, list(study.codebook))].special
    return list(chain(own, *shared))


def _without_ingredients(study: Study, protected: Sequence[str]) -> Study:
    """If bands of age are protected, so is age."""
    recipes = {k: recipe for k, recipe in (study.spec.derive or {}).items() if k in protected}
    columns = study.spec.columns(study.spec.open()) if recipes else []
    parts = [k for name in recipes for k in derive.ingredients(name, recipes[name], columns)]
    barred = {str(name): "is protected" for name in parts if name in study.X}
    if not barred:
        return study
    account = replace(study.account, columns_left_out=study.account.columns_left_out | barred)
    return replace(study, X=study.X.drop(columns=list(barred)), account=account)


def _outcomes(study: Study, bad: object, indeterminate: object) -> tuple[Sample, Statuses | None]:
    """The rows that are good or bad, with a y of two values."""
    y, statuses = study.y, None
    if isinstance(bad, list | tuple) or indeterminate not in (None, [], ()):
        statuses = Statuses.of(study, 1 if bad is None else bad, indeterminate)
        events = statuses.events(y, study.account.file)
        y = pd.Series(events, y.index, name=y.name).map(dict(enumerate(statuses.classes)))
    elif y.nunique() > 2:
        raise DriversError(
            f"The target must have two values, but holds {y.nunique():,}. List the bad ones, as in "
            f"target_category: [{'Charged Off' if bad is None else bad}], and those that are "
            "neither good nor bad in indeterminate."
        )
    else:
        events = Outcome.of_two(y, study.target_value(bad)).values
    weights = None if study.weights is None else study.weights.to_numpy()
    ids = study.repeats.ids.to_numpy() if study.repeats else None
    kept = study.kept
    if study.spec.date:
        kept = kept.assign(period=named_periods(kept[PERIOD], study.codebook[PERIOD]))
    whole = Sample("Training", study.X, y, events, weights, kept, ids)
    return whole.part("Training", ~np.isnan(events)) if statuses else whole, statuses
