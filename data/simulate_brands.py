"""Write brands.csv: a simulated survey in which each person rates three brands side by side."""

from pathlib import Path

import numpy as np
import pandas as pd

ROWS = 300
rng = np.random.default_rng(0)


def rating(latent):
    return np.clip(np.rint(6.5 + 1.6 * latent), 1, 10).astype(int)


days = np.sort(rng.integers(366, size=ROWS))
survey = pd.DataFrame(
    {
        "date": np.datetime64("2024-01-01") + days,
        "region": rng.integers(1, 4, ROWS),
        "age": rng.integers(18, 80, ROWS),
        "shops_around": rng.choice(["Disagree", "Neutral", "Agree"], ROWS),
    }
)
generosity = 0.5 * rng.normal(size=ROWS)
for brand, appeal in {"a": 0.3, "b": 0.0, "c": -0.3}.items():
    price, service, noise = appeal + generosity + 0.8 * rng.normal(size=(3, ROWS))
    survey[f"overall_{brand}"] = rating(0.25 * price + 0.5 * service + 0.5 * noise)
    survey[f"price_{brand}"] = np.where(rng.random(ROWS) < 0.04, 99, rating(price))  # don't know
    survey[f"service_{brand}"] = rating(service)
survey.to_csv(Path(__file__).with_name("brands.csv"), index=False)
