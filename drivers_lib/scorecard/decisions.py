"""What using a scorecard would change: against the score in use, and for protected groups."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from scipy.optimize import isotonic_regression
from scipy.special import chdtri, rel_entr
from scipy.stats import hypergeom

from drivers_lib.core.disclosure import common_values
from drivers_lib.core.errors import DriversError
from drivers_lib.core.estimate import Estimate
from drivers_lib.core.metrics import auc
from drivers_lib.data.labels import Labels
from drivers_lib.scorecard import metrics
from drivers_lib.scorecard.bins import Bins
from drivers_lib.scorecard.counts import natural
from drivers_lib.scorecard.cuts import shortest_between
from drivers_lib.scorecard.judged import Judged
from drivers_lib.scorecard.metrics import Scores, as_fields
from drivers_lib.scorecard.model import Model

MOST_GROUPS = 12  # numbers with more values than this are put in quarters
FEWEST_FOR_REFERENCE = 30  # a smaller group is the most accepted one too easily
FOUR_FIFTHS = 0.8
FALSE_FLAGS = 0.05  # how often equal groups may get any, over all of them and all cut-offs


@dataclass(frozen=True)
class Incumbent:
    """The score in use, and the scorecard, on the rows that have both and an outcome."""

    column: str
    ours: Scores
    theirs: Scores
    settled: tuple[Scores, Scores]  # the same two, on the rows behind the cut-off table
    is_turned: bool  # its high values are the risky ones
    is_reordered: bool  # its grades go by their training rates, and not by their names
    acceptances: Sequence[float]

    @classmethod
    def of(
        cls, column: str, training: Judged, main: Judged, settled: Judged, shares: Sequence[float]
    ) -> Self:
        ranks, is_reordered = _ranks(column, training, [main, settled])

        def both(sample: Judged, sign: int = 1) -> tuple[Scores, Scores]:
            values = sample.kept[column][~np.isnan(sample.sampled.events)]
            values = values.astype(object).map(ranks).astype(float) if ranks else values
            ours = sample.known.part(values.notna().to_numpy())
            return ours, replace(ours, values=sign * values.dropna().to_numpy(float))

        ours, theirs = both(main)
        if not ours.has_both_outcomes:
            raise DriversError(f"benchmark_score: the test rows with a {column!r} lack an outcome.")
        sign = -1 if metrics.auc(theirs).value < 0.5 else 1
        return cls(column, *both(main, sign), both(settled, sign), sign < 0, is_reordered, shares)

    @cached_property
    def gain(self) -> Estimate:
        """The scorecard's Gini less the other's, by DeLong's paired test."""
        area = metrics.auc_gain(self.theirs, self.ours.values)
        return Estimate.normal(2 * area.value, 2 * area.error)

    @cached_property
    def ginis(self) -> pd.DataFrame:
        old = {"score": "In use"} | as_fields("gini", metrics.gini(self.theirs))
        new = {"score": "Scorecard"} | as_fields("gini", metrics.gini(self.ours))
        return pd.DataFrame([old, new | as_fields("gain", self.gain)])

    @cached_property
    def swaps(self) -> pd.DataFrame:
        """At equal acceptance, those whom only one score accepts."""
        ours, theirs = self.settled
        rows, weights, events = [], ours.weights, ours.events
        for share in self.acceptances if ours.has_both_outcomes else ():
            new, old = _accepted(ours, share), _accepted(theirs, share)
            parts = {"new": new, "old": old, "in": (new - old).clip(0), "out": (old - new).clip(0)}
            row = {"accepted": share, "swapped": weights @ parts["in"]}
            for name, part in parts.items():
                row[f"rate_{name}"] = (weights * events) @ part / (weights @ part or np.nan)
            rows.append(row | {"targets_saved": (weights * events) @ (old - new)})
        return pd.DataFrame(rows)


def _ranks(column: str, training: Judged, tests: list[Judged]) -> tuple[dict, bool]:
    """A number for each value of a score that is text, and whether their rates ordered them."""
    if all(sample.kept[column].dtype == float for sample in tests):
        return {}, False
    texts = list({text for sample in (training, *tests) for text in sample.kept[column].dropna()})
    numbers = pd.to_numeric(pd.Series(texts, texts, dtype=object), errors="coerce")
    if not numbers.hasnans:
        return numbers.to_dict(), False
    if numbers.notna().mean() > 0.5:
        raise DriversError(
            f"benchmark_score holds {min(numbers.index[numbers.isna()])!r} among numbers. "
            f"If that means no score, add it to missing_codes for {column!r}."
        )
    texts.sort(key=lambda text: natural(str(text)))
    order = _order_of_risk(texts, training.kept[column], training.known)
    return {text: rank for rank, text in enumerate(order or texts)}, bool(order)


def _order_of_risk(names: list[str], grades: pd.Series, training: Scores) -> list[str]:
    """Grades by their rates, if the order of their `names` clearly misleads, as in A, AA, B."""
    rows = pd.DataFrame({"size": training.weights, "targets": training.weights * training.events})
    sums = rows.groupby(grades.astype(object).to_numpy()).sum().reindex(names).dropna()
    if len(sums) < 3:
        return []
    rates = sums["targets"] / sums["size"]
    sizes = sums["size"] * training.size / training.weights.sum()
    fits = (isotonic_regression(rates, weights=sizes, increasing=up).x for up in (True, False))
    # The deviance, since Pearson's statistic explodes at one bad case in a tiny grade.
    misfit = min(2 * sizes @ (rel_entr(rates, f) + rel_entr(1 - rates, 1 - f)) for f in fits)
    return rates.sort_values().index.tolist() if misfit > chdtri(len(sums) - 2, 0.01) else []


def _accepted(scores: Scores, share: float) -> np.ndarray:
    """How much of each row is among the top share. Those tied at the edge are shared out."""
    places = np.unique(-scores.values, return_inverse=True)[1]
    sizes = np.bincount(places, scores.weights)
    return ((share * sizes.sum() - sizes.cumsum() + sizes) / sizes).clip(0, 1)[places].round(12)


def _fisher(shares: pd.Series, sizes: pd.Series) -> float:
    """Fisher's exact chance of the first of two groups having so low a share, at their sizes."""
    hits, whole = (shares * sizes).round().to_numpy(int), sizes.round().to_numpy(int)
    return float(hypergeom.cdf(hits[0], whole.sum(), hits.sum(), whole[0]))


@dataclass(frozen=True)
class Fairness:
    """Screens for unequal treatment. They are no legal finding."""

    model: Model
    training: Judged
    sample: Judged
    settled: Judged  # the rows whose outcomes have had time to come in
    columns: Sequence[str]
    cutoffs: Sequence[float]
    labels: Labels

    def _groups(self, column: str, sample: Judged) -> dict[str, np.ndarray]:
        """Flags on each group's rows. A group of a few people is not shown."""
        values, everyone = sample.kept[column], self.sample.kept[column]
        if everyone.dtype == float and everyone.nunique() > MOST_GROUPS:
            spans = everyone.quantile([0.2, 0.3, 0.45, 0.55, 0.7, 0.8]).to_numpy().reshape(3, 2)
            cuts = {shortest_between(low, high) if low < high else high for low, high in spans}
            bins = Bins(name=column, cuts=tuple(sorted(cuts)))
            names = dict(enumerate(bins.labels()[: bins.regular]))
            values = pd.Series(bins.assign(values)).where(values.notna().to_numpy())
        else:
            names = {v: self.labels.of_value(column, v) for v in values.dropna().unique()}
        common = common_values(values, sample.people).index
        return {names[value]: (values == value).to_numpy() for value in common}

    @cached_property
    def groups(self) -> pd.DataFrame:
        """Each group's mean score, predicted and observed rates, and Gini."""
        rows = []
        for column in self.columns:
            for name, inside in self._groups(column, self.settled).items():
                scores = self.settled.everyone.part(inside)
                row = {"column": column, "group": name, "rows": inside.sum()}
                tested = metrics.calibration(scores, self.model.scaling, []).iloc[0]
                row |= {"mean_score": scores.mean, **tested[["predicted", "rate", "p_value"]]}
                if scores.has_both_outcomes:
                    row |= as_fields("gini", metrics.gini(scores))
                rows.append(row)
        fields = "column group rows mean_score predicted rate p_value gini gini_low gini_high"
        return pd.DataFrame(rows, columns=fields.split())

    @cached_property
    def acceptance(self) -> pd.DataFrame:
        """At each cut-off, each group's acceptance, and its ratio to the most accepted group's."""
        rows, people = [], self.sample.people
        if people is None:
            people = np.ones(len(self.sample.X))
        for column in self.columns:
            groups = self._groups(column, self.sample)
            parts = {name: self.sample.everyone.part(inside) for name, inside in groups.items()}
            sizes = pd.Series({name: part.size for name, part in parts.items()}, dtype=float)
            least = min(FEWEST_FOR_REFERENCE, sizes.max())
            for cutoff in self.cutoffs if parts else ():
                shares = pd.Series(
                    {k: np.average(p.values >= cutoff, weights=p.weights) for k, p in parts.items()}
                )
                top = str(shares[sizes >= least].idxmax())
                ratios = shares / (shares[top] or np.nan)
                for name in parts:
                    chance = _fisher(shares[[name, top]], sizes[[name, top]])
                    row = column, name, people[groups[name]].sum(), top, sizes[name] < least
                    rows.append((*row, cutoff, shares[name], ratios[name], chance))
        fields = "column group cases reference small cutoff accepted ratio p_value"
        table = pd.DataFrame(rows, columns=fields.split())
        tests = max((table["group"] != table["reference"]).sum(), 1)
        is_clear = table["p_value"] < FALSE_FLAGS / tests
        return table.assign(flagged=is_clear & (table["ratio"] < FOUR_FIFTHS))

    @cached_property
    def proxies(self) -> pd.DataFrame:
        """The AUC with which each variable's bins tell a group from the rest, at most."""
        rows, samples = [], (self.training, self.sample)
        for column in self.columns:
            learnt, judged = (self._groups(column, sample) for sample in samples)
            for variable in self.model.variables:
                before, after = (variable.bins.assign(s.X[variable.name]) for s in samples)
                weights, areas = self.training.everyone.weights, {}
                sizes = np.bincount(before, weights, len(variable.rows)).clip(1e-9)
                for name in (name for name in judged if name in learnt and not judged[name].all()):
                    shares = np.bincount(before, weights * learnt[name], len(sizes)) / sizes
                    areas[name] = auc(judged[name], shares[after], self.sample.everyone.weights)
                if areas:
                    best = max(areas, key=areas.__getitem__)
                    rows.append((column, variable.name, variable.label, best, areas[best]))
        table = pd.DataFrame(rows, columns=["column", "variable", "label", "group", "auc"])
        return table.sort_values("auc", ascending=False, kind="stable")
