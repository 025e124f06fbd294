"""Write call_centre.csv, a simulated survey of 400 callers. No real person answered it.

Three hidden traits of a call (the agent, the outcome and the access) lie behind the ratings, so
the ratings overlap as real ones do. Q20 and Q22 truly lower satisfaction. Q14 and Q18c nearly
repeat other questions and add nothing of their own. The seed is one of those for which least
squares gives both the wrong sign, which is the fault that the example is there to show.
"""

from pathlib import Path

import numpy as np
import pandas as pd

CALLERS, SEED, DONT_KNOW = 400, 147, 99
# A region's share of the sample, its share of the customers, and how much access matters there.
REGIONS = {"North": (0.36, 0.25, 0.5), "South": (0.32, 0.45, 0.5), "West": (0.32, 0.30, 2.6)}


def simulate(rng: np.random.Generator) -> pd.DataFrame:
    def noise(size: float) -> np.ndarray:
        return rng.normal(0, size, CALLERS)

    def rating(level: np.ndarray, mean: float) -> np.ndarray:
        return np.clip(np.round(mean + 1.6 * level), 1, 10).astype(int)

    sampled, customers, impatience = np.array(list(REGIONS.values())).T
    region = rng.choice(len(REGIONS), CALLERS, p=sampled)
    mood = noise(0.7)
    agent, outcome, access = (mood + noise(0.7) for _ in range(3))
    listened, solved = agent + noise(0.5), outcome + noise(0.5)
    knew, explained = (agent + outcome) / 2 + noise(0.55), (agent + outcome) / 2 + noise(0.55)
    menu, reached = access + noise(0.7), access + noise(0.55)
    transfers = rng.poisson(np.exp(-0.4 - 0.45 * outcome))
    on_hold = np.round(np.exp(1.3 - 0.35 * access + noise(0.4))).astype(int)
    satisfaction = (
        0.24 * listened
        + 0.36 * solved
        + 0.12 * knew
        + 0.08 * explained
        + impatience[region] * (0.13 * reached - 0.03 * (on_hold - 4))
        - 0.12 * (transfers - 0.7)
        + noise(0.7)
    )
    survey = pd.DataFrame(
        {
            "id": np.arange(1, CALLERS + 1),
            "region": np.array(list(REGIONS))[region],
            "weight": np.round((customers / sampled)[region] * np.exp(noise(0.15)), 3),
            "overall": rating(0.85 * satisfaction, 7.0),
            "Q11": rating(menu, 5.9),
            "Q12": rating(reached, 6.1),
            "Q13": rating(listened, 7.6),
            "Q14": rating(0.9 * listened + noise(0.3), 8.0),
            "Q15": rating(knew, 7.3),
            "Q16": rating(explained, 7.1),
            "Q18a": rating(solved, 6.4),
            "Q18b": rating(outcome + noise(0.7), 6.8),
            "Q18c": rating(0.9 * solved + noise(0.35), 6.6),
            "Q20": transfers,
            "Q22": on_hold,
        }
    )
    for question, share in {"Q11": 0.06, "Q15": 0.03, "Q16": 0.02, "Q18b": 0.12}.items():
        survey.loc[rng.random(CALLERS) < share, question] = DONT_KNOW
    return survey


if __name__ == "__main__":
    survey = simulate(np.random.default_rng(SEED))
    survey.to_csv(Path(__file__).with_name("call_centre.csv"), index=False, lineterminator="\n")
