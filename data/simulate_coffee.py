"""Write coffee.csv.gz: a simulated brand study, with a grid of images for four coffee chains."""

from pathlib import Path

import numpy as np
import pandas as pd

ROWS = 500
IMAGES = {
    "Great coffee": 1.1,
    "Good value": 0.7,
    "Friendly staff": 0.5,
    "Quick service": 0.4,
    "A place to linger": 0.3,
    "Everywhere I go": 0.0,  # it marks the best-liked chain, but moves nobody
}
# Each chain's own appeal, and the share who tick each image for it.
CHAINS = {
    "Brewline": (0.0, [0.35, 0.55, 0.45, 0.60, 0.25, 0.30]),
    "Copper Cup": (0.6, [0.60, 0.35, 0.50, 0.45, 0.50, 0.85]),
    "Daybreak": (-0.2, [0.25, 0.60, 0.35, 0.55, 0.15, 0.25]),
    "Kiln": (0.0, [0.65, 0.15, 0.45, 0.25, 0.55, 0.10]),
}
rng = np.random.default_rng(0)

survey, questions = {"id": np.arange(1, ROWS + 1)}, {"id": "Respondent"}
for code, (chain, (appeal, shares)) in enumerate(CHAINS.items(), 1):
    fondness = 0.12 * rng.normal(size=(ROWS, 1)) * np.sign(list(IMAGES.values()))
    ticks = rng.random((ROWS, len(IMAGES))) < shares + fondness
    liking = 5 + appeal + ticks @ list(IMAGES.values()) + 1.1 * rng.normal(size=ROWS)
    survey[f"Q1_{code}"] = np.clip(np.rint(liking), 1, 10).astype(int)
    questions[f"Q1_{code}"] = f"Overall liking - {chain}"
    for item, image in enumerate(IMAGES, 1):
        survey[f"Q2_{item}_{code}"] = ticks[:, item - 1].astype(int)
        questions[f"Q2_{item}_{code}"] = f"{image} - {chain}"

# As survey platforms export it, with the questions under the names.
table = pd.concat([pd.DataFrame([questions]), pd.DataFrame(survey)])
packing = {"method": "gzip", "mtime": 0}
table.to_csv(Path(__file__).with_name("coffee.csv.gz"), index=False, compression=packing)
