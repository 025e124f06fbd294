"""The weight-of-evidence transformer."""

import warnings
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from drivers_lib.core.errors import DriversError, check_choice, listing, suggestion
from drivers_lib.core.inputs import Rows, as_outcome, as_weights
from drivers_lib.core.outcome import Outcome
from drivers_lib.core.threads import thread_map
from drivers_lib.scorecard import values as raw
from drivers_lib.scorecard.base import BinnedEstimator
from drivers_lib.scorecard.bins import BinFile, Bins
from drivers_lib.scorecard.counts import Counts, Outcomes, count_column
from drivers_lib.scorecard.deploy.export import Export
from drivers_lib.scorecard.evidence import Evidence, broken_constraints, leaks, weigh
from drivers_lib.scorecard.search import find_bins
from drivers_lib.scorecard.settings import BinSettings, Value
from drivers_lib.scorecard.weights import WEIGHT_KINDS, as_frequencies, class_worth

MissingCodes = Sequence[Value] | Mapping[str, Sequence[Value]] | None
OnBinned = Callable[[Counts, Evidence], None]


class LeakageWarning(UserWarning):
    """A predictor all but gives the outcome away."""


@dataclass(eq=False, repr=False)
class WoEBinner(BinnedEstimator, OneToOneFeatureMixin, TransformerMixin, BaseEstimator):
    """Bin each variable, and replace its values by their bin's weight of evidence.

    docs/binning.md has the value of each setting that is left as None.

    Parameters
    ----------
    max_bins, min_bin_share, min_bin_count : the most bins, and the least size of each.
    trend : "auto", "monotonic", "ascending", "descending", "peak", "valley" or "none".
    treatment : "interval", "ordinal", "nominal", or "auto": by the column's type.
    method : "optimal", "equal_width", "equal_height", "winsorized" (by `tail_share`) or "manual".
    measure : what optimal bins maximise: "iv", "gini", "entropy" or "chi_square".
    fine_bins : about how many pieces the search starts from.
    min_category_count : nominal categories with fewer rows are pooled first.
    missing : "separate" (a bin of their own), "nearest" (join the closest rate) or "exclude".
    special_codes, missing_codes : values with a bin each; values (or by column) that are missing.
    neighbour_p_value : the level at which neighbouring bins must differ.
    variables : a name, and the settings that differ for it, or its `cuts`, `groups` or `order`.
    bins : a bin file, whose bins are used exactly as they are.
    target_category : the value of y that is the bad outcome; needless for 0 and 1.
    weight_kind : "frequency", or "sampling": scaled to sum to the effective sample size.

    Attributes
    ----------
    iv_, evidence_ : by variable, its information value; its bins, counts and WoE.
    breaches_, leaks_ : the constraints that each variable breaks; those that all but give y away.

    >>> import pandas as pd
    >>> from drivers_lib import WoEBinner
    >>> X = pd.DataFrame({"age": [20, 20, 20, 50, 50, 50]})
    >>> WoEBinner().fit(X, [1, 1, 0, 1, 0, 0]).table("age")["bin"].tolist()
    ['< 40', '≥ 40']
    """

    _overview = "scorecard.sections.candidates:overview"

    max_bins: int = 10
    min_bin_share: float | None = None
    trend: str = "auto"
    _: KW_ONLY
    min_bin_count: float | None = None
    treatment: str = "auto"
    method: str | None = None
    measure: str | None = None
    fine_bins: int | None = None
    min_category_count: float = 10
    missing: str = "separate"
    special_codes: Sequence[Value] = ()
    neighbour_p_value: float | None = None
    tail_share: float | None = None
    variables: Mapping[str, Mapping[str, object] | BinSettings] | None = None
    bins: str | Path | BinFile | Sequence[Bins] | None = None
    target_category: object = None
    missing_codes: MissingCodes = None
    weight_kind: str = "frequency"

    def fit(self, X: Rows, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        frame = self._read(X, fitting=True)
        return self.bin_columns(frame, self.outcomes(y, sample_weight, len(frame)))

    def bin_columns(
        self, frame: pd.DataFrame, outcomes: Outcomes, then: OnBinned | None = None
    ) -> Self:
        """`then` gets each column's counter, which is slow to make and too large to keep."""
        self.target_, self.target_category_ = outcomes.name, outcomes.yes
        check_names("variables", self.variables or (), frame.columns)
        if isinstance(self.missing_codes, Mapping):
            named = [name for name in self.missing_codes if name != self.target_]
            check_names("missing_codes", named, frame.columns)
        file, category = self.bin_file(), raw.as_text(outcomes.yes)
        if problem := file.mismatch(self.target_, category):
            raise DriversError(f"The bins were made for the {problem}")
        given = {bins.name: bins for bins in file.variables}

        def fit_one(column: pd.Series) -> tuple[Evidence, bool]:
            if bins := given.get(str(column.name)):
                codes = list(dict.fromkeys([*bins.missing_codes, *self._codes(bins.name)]))
                bins = bins.changed(missing_codes=codes)
                counts = count_column(column, outcomes, missing_codes=codes, holds=bins.holds)
            else:
                counts = self.count(column, outcomes)
                bins = find_bins(counts, self.settings_for(counts.name))
            evidence = weigh(counts, bins)
            if then:
                then(counts, evidence)
            return evidence, leaks(counts, evidence)

        fitted = thread_map(fit_one, [frame[name] for name in frame.columns])
        self.evidence_ = {evidence.name: evidence for evidence, _ in fitted}
        self.iv_ = pd.Series({name: e.iv for name, e in self.evidence_.items()}, name="iv")
        self.breaches_ = {e.name: broken for e, _ in fitted if (broken := broken_constraints(e))}
        self.leaks_ = [evidence.name for evidence, leaking in fitted if leaking]
        if self.leaks_:
            message = f"Possible leakage: the outcome is all but given by {listing(self.leaks_)}."
            warnings.warn(message, LeakageWarning, stacklevel=3)
        return self

    def outcomes(
        self,
        y: ArrayLike,
        sample_weight: ArrayLike | None,
        rows: int,
        inferred: np.ndarray | None = None,
    ) -> Outcomes:
        """The rows' classes and weights, as `fit` reads them."""
        check_choice("weight_kind", self.weight_kind, WEIGHT_KINDS)
        column = as_outcome(y, rows)
        if column.dtype.kind == "f" and column.nunique() > 2 and (column % 1 > 0).any():
            raise DriversError("The target is continuous, but must have two values.")
        outcome = Outcome.of_two(column, self.target_category)
        events = outcome.values
        if gaps := np.isnan(events).sum():
            raise DriversError(f"The target is missing (NaN) in {gaps:,} rows: leave them out.")
        name = None if (name := getattr(y, "name", None)) is None else str(name)
        if sample_weight is None:
            return Outcomes(events == 1, None, name=name, yes=outcome.yes)
        weights = as_weights(sample_weight, rows)
        if not (weights @ events and weights @ (1 - events)):
            raise DriversError("Only one class of the target has any weight.")
        weights = as_frequencies(weights, self.weight_kind, inferred)
        outcomes = Outcomes(events == 1, weights, name=name, yes=outcome.yes)
        outcomes.worth = class_worth(outcomes.events, weights, self.weight_kind, inferred)
        return outcomes

    def count(self, column: pd.Series, outcomes: Outcomes) -> Counts:
        """A column's counter, as `fit` makes it."""
        name = str(column.name)
        settings = self.settings_for(name)
        numbers = settings.treatment == "interval" or settings.cuts is not None
        holds: raw.Holds | None = "numbers" if numbers else None
        return count_column(column, outcomes, missing_codes=self._codes(name), holds=holds)

    def settings_for(self, name: str) -> BinSettings:
        own = (self.variables or {}).get(name, {})
        if isinstance(own, BinSettings):
            return own
        stated = {key: vars(self).get(key) for key in BinSettings.model_fields}
        shared = {key: value for key, value in stated.items() if value is not None}
        return BinSettings.checked(shared | dict(own), f"Settings of {name!r}: " if own else "")

    def _codes(self, name: str) -> list[Value]:
        codes = self.missing_codes
        codes = codes.get(name) if isinstance(codes, Mapping) else codes
        listed = np.array([] if codes is None else codes, dtype=object, ndmin=1)
        return [float(c) if raw.is_number(c) else str(c) for c in listed if not pd.isna(c)]

    def bin_file(self) -> BinFile:
        """`bins`, in whichever form they were given."""
        if isinstance(self.bins, str | Path):
            return BinFile.load(self.bins)
        if isinstance(self.bins, BinFile):
            return self.bins
        return BinFile.checked({"variables": self.bins or ()}, "bins: ")

    def transform(self, X: Rows) -> pd.DataFrame | np.ndarray:
        """Each value's WoE: a DataFrame for a DataFrame, or else an array."""
        frame = self._read(X, fitting=False)
        woe = woe_matrix(list(self.evidence_.values()), frame)
        if isinstance(X, pd.DataFrame):
            return pd.DataFrame(woe, index=X.index, columns=frame.columns, copy=False)
        return woe

    def table(self, name: str) -> pd.DataFrame:
        """A variable's bins: count, share, non_targets, targets, rate, woe, iv and flag."""
        check_is_fitted(self)
        check_names("table", [name], self.evidence_)
        return self.evidence_[name].table()

    def save_bins(self, path: str | Path) -> None:
        """Write the bin file that `WoEBinner(bins=path)` reads."""
        check_is_fitted(self)
        variables = tuple(evidence.bins for evidence in self.evidence_.values())
        category = raw.as_text(self.target_category_)
        BinFile(target=self.target_, target_category=category, variables=variables).save(path)

    def _export(self, woe: bool, name: str | None) -> Export:
        check_is_fitted(self)
        return Export.of_woe(self.evidence_.values())


def check_names(setting: str, names: Iterable[str], known: Collection[str] | pd.Index) -> None:
    for name in names:
        if name not in known:
            raise DriversError(f"{setting}: {name!r} is not a predictor. {suggestion(name, known)}")


def woe_matrix(variables: Sequence[Evidence], frame: pd.DataFrame) -> np.ndarray:
    """(rows, variables), with each column contiguous."""
    woe = np.empty((len(variables), len(frame)))
    jobs = [(v, frame[v.name], out) for v, out in zip(variables, woe, strict=True)]
    thread_map(lambda job: job[0].bins.look_up(job[1], job[0].woe, job[2]), jobs)
    return woe.T
