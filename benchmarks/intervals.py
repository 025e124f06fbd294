"""How often the 95% intervals cover the truth, by simulation. It measures no time.

The truth is the analysis of a large population; each study is a fresh sample from it.
"""

import sys
from dataclasses import dataclass

import numpy as np

from drivers_lib import ShapleyRegression
from drivers_lib.key_drivers.segments import higher_than

POPULATION, RESAMPLES, FLOOR = 200_000, 200, 0.9
# Two strong drivers, middling ones, one that only echoes the halo, and one of pure noise.
EFFECTS = np.array([0.5, 0.35, 0.2, 0.2, 0.1, -0.15, 0, 0])
HALO = np.array([0.9, 0.7, 0.9, 0.5, 0.8, -0.4, 0.8, 0])
CUTS = {"logistic": [0.3], "ordinal": [-2, -1.3, -0.4, 0.7]}


@dataclass(frozen=True)
class Scenario:
    name: str
    respondents: int
    weighted: bool = False
    gaps: float = 0
    brands: int = 1
    family: str = "linear"
    grouped: bool = False
    copies: int = 1  # of the eight drivers


SCENARIOS = [
    Scenario("Small sample", 100),
    Scenario("Large sample", 1500),
    Scenario("Weights and groups", 400, weighted=True, grouped=True),
    Scenario("20% gaps", 300, gaps=0.2),
    Scenario("Three brands stacked", 150, brands=3),
    Scenario("24 drivers", 400, copies=3),
    Scenario("Yes/no, small sample", 200, family="logistic"),
    Scenario("Yes/no, weights and gaps", 800, weighted=True, gaps=0.2, family="logistic"),
    Scenario("Ordinal, weights and gaps", 400, weighted=True, gaps=0.2, family="ordinal"),
]


def fit(case: Scenario, respondents: int, rng: np.random.Generator) -> ShapleyRegression:
    person = np.repeat(np.arange(respondents), case.brands)
    halo, effects = np.tile(HALO, case.copies), np.tile(EFFECTS, case.copies) / case.copies

    def noise(columns: int) -> np.ndarray:
        """Half of it belongs to the respondent, and half to the row."""
        own, shared = (rng.normal(size=(size, columns)) for size in (len(person), respondents))
        return (own + shared[person]) / np.sqrt(2)

    X = np.clip(np.round(3.6 + 0.8 * (noise(1) * halo + noise(len(halo)))), 1, 5)
    y = (X - 3.6) @ effects + 0.8 * noise(1)[:, 0]
    X[rng.random(X.shape) < case.gaps] = np.nan
    weights = rng.lognormal(0, 0.5 * case.weighted, respondents)[person]
    model = ShapleyRegression(
        {"a": [0, 2, 4], "b": [1, 6]} if case.grouped else None, family=case.family
    )
    return model.fit(
        X,
        np.digitize(y, CUTS[case.family]) if case.family in CUTS else y,
        weights,
        respondent=person,
    )


def simulate(case: Scenario, studies: int) -> tuple[np.ndarray, float, float]:
    """The coverage of each share and of the ranks, and how often like segments seem to differ."""
    rng = np.random.default_rng(0)
    truth = fit(case, POPULATION, rng).analysis_.shares
    truth[HALO[np.arange(len(truth)) % len(HALO)] == 0] = 0
    true_ranks = 1 + np.argsort(np.argsort(-truth))
    samples = [
        fit(case, case.respondents, rng).bootstrap(RESAMPLES).drivers for _ in range(studies)
    ]
    tables = [shares.table() for shares in samples]
    shares = np.mean([(t["low"] <= truth) & (truth <= t["high"]) for t in tables], axis=0)
    ranks = [(t["best_rank"] <= true_ranks) & (true_ranks <= t["worst_rank"]) for t in tables]
    alarms = [higher_than(samples[k : k + 2]).any() for k in range(studies - 1)]
    return shares, float(np.mean(ranks)), float(np.mean(alarms))


def main(studies: int = 200) -> None:
    print("| Study | Shares covered | Worst driver | Ranks covered | False segment differences |")
    print("| --- | --- | --- | --- | --- |")
    for case in SCENARIOS:
        shares, ranks, alarms = simulate(case, studies)
        verdict = "" if min(shares.mean(), ranks) >= FLOOR else " MISSED"
        print(
            f"| {case.name}, n = {case.respondents:,} | {shares.mean():.1%}{verdict} "
            f"| {shares.min():.0%} | {ranks:.1%} | {alarms:.0%} |",
            flush=True,
        )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
