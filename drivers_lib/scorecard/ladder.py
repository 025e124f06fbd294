"""The order in which variables add most to a scorecard, and the best few of them."""

from collections.abc import Collection, Mapping, Sequence

import numpy as np
import pandas as pd
from scipy.special import expit

from drivers_lib.core.metrics import auc
from drivers_lib.scorecard.fitted import Fitted

MOST_ROWS = 30_000


class Ladder:
    """Judges some of a fit's variables by how closely they can give all of its log-odds.

    Left with fewer others, a variable's shape moves towards the one that it has alone. So it gets
    two columns: its own effect, and the mean of the whole log-odds in each of its bins.
    """

    def __init__(self, fitted: Fitted, frame: pd.DataFrame, weights: np.ndarray) -> None:
        rows = np.random.default_rng(0).permutation(len(frame))[:MOST_ROWS]
        self.bins = {name: part.evidence.bins for name, part in fitted.parts.items()}
        codes = {name: bins.assign(frame[name].iloc[rows]) for name, bins in self.bins.items()}
        total = sum((part.log_odds[codes[k]] for k, part in fitted.parts.items()), 0.0 * rows)
        chance = expit(fitted.intercept + total)
        weights = weights[rows] * chance * (1 - chance)
        total -= np.average(total, weights=weights)
        self.tables = {}
        for name, part in fitted.parts.items():
            sizes = np.bincount(codes[name], weights, len(part.log_odds)).clip(1e-12)
            alone = np.bincount(codes[name], weights * total, len(sizes)) / sizes
            own = part.log_odds - np.average(part.log_odds, weights=sizes)
            self.tables[name] = np.c_[own, alone]
        design = self._design(codes)
        self.products, self.targets = (design.T * weights) @ design, (weights * total) @ design
        self.places = {name: [2 * place, 2 * place + 1] for place, name in enumerate(self.bins)}

    def _design(self, codes: Mapping[str, np.ndarray]) -> np.ndarray:
        return np.hstack([table[codes[name]] for name, table in self.tables.items()])

    def _solve(self, names: Sequence[str]) -> tuple[list[int], np.ndarray]:
        places = [place for name in names for place in self.places[name]]
        products = self.products[np.ix_(places, places)]
        products += 1e-9 * np.diag(products.diagonal() + 1)  # a variable's two may be one
        return places, np.linalg.solve(products, self.targets[places])

    def _explained(self, names: Sequence[str]) -> float:
        places, coef = self._solve(names)
        return float(self.targets[places] @ coef)

    def _next(self, chosen: list[str], among: Collection[str]) -> str:
        others = (name for name in self.bins if name in among and name not in chosen)
        return max(others, key=lambda name: self._explained([*chosen, name]))

    def best(self, size: int, forced: Collection[str]) -> list[str]:
        """Chosen one at a time, and then swapped for others while that helps."""
        chosen = list(forced)
        while len(chosen) < size:
            chosen.append(self._next(chosen, self.bins))
        for place in 2 * list(range(len(forced), size)):
            chosen[place] = self._next(chosen[:place] + chosen[place + 1 :], self.bins)
        return chosen

    def ginis(
        self, first: Collection[str], frame: pd.DataFrame, events: np.ndarray, weights: np.ndarray
    ) -> pd.DataFrame:
        """Of these rows and their outcomes, as each variable joins: `first`, then the others."""
        design = self._design({name: bins.assign(frame[name]) for name, bins in self.bins.items()})
        chosen, ginis, coef = list[str](), [], np.zeros(design.shape[1])
        while len(chosen) < len(self.bins):
            chosen.append(self._next(chosen, first if len(chosen) < len(first) else self.bins))
            places, solution = self._solve(chosen)
            coef[places] = solution
            ginis.append(2 * auc(events, (design @ coef).round(9), weights) - 1)
        table = pd.DataFrame({"size": range(1, len(chosen) + 1), "variable": chosen, "gini": ginis})
        return table.assign(added=np.diff(ginis, prepend=0), selected=table["variable"].isin(first))
