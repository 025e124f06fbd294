import numpy as np
import pandas as pd
import pytest


@pytest.fixture(scope="session")
def cars(root):
    table = pd.read_csv(root / "data" / "cars.csv", index_col="MODEL")
    return table.drop(columns="PRICE"), table["PRICE"]


@pytest.fixture(scope="session")
def simulate():
    """Correlated predictors in very different units, an outcome, and weights."""

    def make(rows, predictors, seed=0):
        rng = np.random.default_rng(seed)
        Z = rng.normal(size=(rows, predictors)) + rng.normal(size=(rows, 1))
        y = Z[:, :3] @ [1, 0.6, -0.5][:predictors] + rng.normal(size=rows)
        X = (Z + rng.normal(size=predictors)) * 10 ** rng.uniform(-1, 1, predictors)
        return X, y + 5, rng.uniform(0.3, 3, rows)

    return make
