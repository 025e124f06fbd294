"""Write hotels.csv.gz: a simulated tracker of hotel guests, whose check-in worsens at the end."""

from pathlib import Path

import numpy as np
import pandas as pd

ROWS = 3600
STEPS = np.array(["Very poor", "Poor", "Fair", "Good", "Very good"])
# Each question's usual level, and its effect on the recommendation.
QUESTIONS = {
    "Check-in": (3.9, 0.7),
    "Room cleanliness": (4.3, 0.6),
    "Quality of sleep": (3.7, 0.8),
    "Breakfast": (3.5, 0.3),
    "Staff": (4.2, 0.5),
    "Wi-Fi": (3.3, 0.1),
}
rng = np.random.default_rng(0)

days = np.datetime64("2025-01-01") + np.sort(rng.integers(546, size=ROWS))
stay = rng.choice(["Business", "Leisure"], ROWS, p=[0.4, 0.6])
levels, effects = np.array(list(QUESTIONS.values())).T
ratings = levels + 0.5 * rng.normal(size=(ROWS, 1)) + 0.8 * rng.normal(size=(ROWS, len(levels)))
ratings[:, 0] -= 0.7 * (days >= np.datetime64("2026-04-01"))
ratings[:, 5] -= 0.5 * (stay == "Business")
ratings = np.clip(np.rint(ratings), 1, 5).astype(int)
liking = 8.4 + (ratings - levels) @ effects + 1.2 * rng.normal(size=ROWS)

survey = pd.DataFrame(STEPS[ratings - 1], columns=list(QUESTIONS))
survey.loc[rng.random(ROWS) < 0.2, "Breakfast"] = "Did not use"
survey.insert(0, "Recommend", np.clip(np.rint(liking), 0, 10).astype(int))
survey.insert(0, "Stay", stay)
survey.insert(0, "Checkout", pd.to_datetime(days).strftime("%d/%m/%Y"))
packing = {"method": "gzip", "mtime": 0}
survey.to_csv(Path(__file__).with_name("hotels.csv.gz"), index=False, compression=packing)
