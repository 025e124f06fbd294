"""Whether the advice can be trusted, by simulation. It measures no time.

The truth is the analysis of a large population; each study is a fresh sample from it.
"""

import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from drivers_lib import key_drivers, load_study

POPULATION, RESAMPLES = 150_000, 100
# The first driver matters most, but the second has more room, and is the true first priority.
EFFECTS = np.array([0.5, 0.45, 0.25, 0.2, 0.1, 0.1, 0, 0])
LEVELS = np.array([4.1, 3.2, 3.8, 3.5, 3.9, 3.4, 3.6, 3.0])
FALL = np.array([0.25, 0, 0.1, 0, -0.1, 0, 0, 0.2])  # in the last wave


@dataclass(frozen=True)
class Scenario:
    name: str
    respondents: int  # in each wave
    target: str = "rating"
    waves: int = 2
    weighted: bool = False
    missing: float = 0


SCENARIOS = [
    Scenario("Mean", 100),
    Scenario("Mean", 500),
    Scenario("Mean, weights, 15% missing", 300, weighted=True, missing=0.15),
    Scenario("NPS", 300, "recommend"),
    Scenario("NPS, six waves, weights", 300, "recommend", waves=6, weighted=True),
    Scenario("Yes/no", 500, "renews"),
]


def analyse(
    case: Scenario, respondents: int, fall: np.ndarray, rng: np.random.Generator
) -> key_drivers.KeyDrivers:
    wave = np.repeat(np.arange(case.waves) + 1, respondents)
    rows = len(wave)
    X = LEVELS + 0.5 * rng.normal(size=(rows, 1)) + 0.8 * rng.normal(size=(rows, len(LEVELS)))
    X = np.clip(np.round(X - np.outer(wave == case.waves, fall)), 1, 5)
    liking = (X - LEVELS) @ EFFECTS + rng.normal(size=rows)
    X[rng.random(X.shape) < case.missing] = np.nan
    frame = pd.DataFrame(X).add_prefix("q")
    frame = frame.assign(
        rating=np.clip(np.round(3.6 + 0.6 * liking), 1, 5),
        recommend=np.clip(np.round(7.8 + 1.3 * liking), 0, 10),
        renews=1 * (liking > -0.3),
        weight=rng.lognormal(0, 0.5 * case.weighted, rows),
        wave=wave,
    )
    with tempfile.TemporaryDirectory() as folder:
        frame.to_parquet(path := Path(folder, "study.parquet"))
        study = load_study(path, case.target, ["q*"], keep=["wave"], weight="weight")
    resamples = 20 if respondents > 10_000 else RESAMPLES
    return key_drivers.analyse(study, segment="wave", resamples=resamples)


def latest_gap(result: key_drivers.KeyDrivers) -> pd.DataFrame:
    names = result.by_wave.outcome_scores.index
    return result.by_wave.between(names[-1], names[-2])[1]


def covers(table: pd.DataFrame, truth: pd.Series) -> pd.Series:
    return (table["low"] <= truth[table.index]) & (truth[table.index] <= table["high"])


def simulate(case: Scenario, studies: int) -> list[float]:
    rng = np.random.default_rng(0)
    truth = analyse(case, 2 * POPULATION // case.waves, FALL, rng)
    parts, gains = latest_gap(truth)["contribution"], truth.advice.what_if["gain"]
    first, gain_covered, gap_covered, alarms = [], [], [], []
    for _ in range(studies):
        result = analyse(case, case.respondents, FALL, rng)
        first.append(list(result.priorities.index[:1]) == [gains.index[0]])
        gain_covered.append(covers(result.advice.what_if, gains))
        gap_covered.append(covers(latest_gap(result), parts))
        steady = analyse(case, case.respondents, 0 * FALL, rng)
        alarms.append(steady.by_wave.differences["clear"].any())
    by_part = pd.DataFrame(gap_covered).mean()
    covered = pd.DataFrame(gain_covered).mean().mean(), by_part.mean(), by_part.min()
    return [np.mean(first), *covered, np.mean(alarms)]


def main(studies: int = 200) -> None:
    columns = ["True first priority", "Gains covered", "Gap parts covered", "Worst part"]
    print(f"| Study, and respondents a wave | {' | '.join(columns)} | False alarms |")
    print("| --- " * 6 + "|")
    for case in SCENARIOS:
        figures = simulate(case, studies)
        verdict = "" if figures[2] >= 0.9 else " MISSED"
        cells = " | ".join(f"{figure:.0%}" for figure in figures)
        print(f"| {case.name}, {case.respondents} | {cells}{verdict} |", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
