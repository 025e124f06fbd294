"""Write staff.csv: a simulated staff survey of six teams, one of them too small for a report."""

from pathlib import Path

import numpy as np
import pandas as pd

AGREE = np.array(
    ["Strongly disagree", "Disagree", "Neither agree nor disagree", "Agree", "Strongly agree"]
)
EFFECTS = {"manager": 0.8, "growth": 0.6, "workload": 0.9, "pay": 0.3, "tools": 0.15, "voice": 0.4}
ITEMS = {"manager": ["listens", "feedback", "trust"], "growth": ["learning", "career"]}
# Each team's size, and where it differs from the usual.
TEAMS = {
    "Customer care": (60, {"pay": -0.7, "manager": 0.3}),
    "Engineering": (70, {"growth": 0.8, "tools": 0.6, "workload": 0.4}),
    "Finance": (15, {"manager": -1.3}),
    "Legal": (6, {}),
    "Sales": (50, {"voice": 0.2}),
    "Warehouse": (45, {"workload": -1.3, "tools": -0.6}),
}
rng = np.random.default_rng(0)


def answers(latent):
    steps = np.rint(2.4 + 0.8 * latent + 0.35 * rng.normal(size=len(latent)))
    return np.where(rng.random(len(latent)) < 0.02, "", AGREE[steps.clip(0, 4).astype(int)])


teams = []
for name, (people, shifts) in TEAMS.items():
    team, mood = {"team": name}, 0.5 * rng.normal(size=people)
    liking = 7.6 + rng.normal(size=people)
    for driver, effect in EFFECTS.items():
        latent = shifts.get(driver, 0) + mood + 0.8 * rng.normal(size=people)
        liking += effect * latent
        columns = [f"{driver}_{item}" for item in ITEMS.get(driver, [])] or [driver]
        team |= {column: answers(latent) for column in columns}
    teams.append(pd.DataFrame(team | {"recommend": np.rint(liking).clip(0, 10).astype(int)}))
pd.concat(teams).to_csv(Path(__file__).with_name("staff.csv"), index=False)
