import numpy as np
import pandas as pd
import pytest


@pytest.fixture(scope="session")
def loans():
    """Simulated applicants, with gaps, a code, ties and noise. 1 is a default."""
    rng = np.random.default_rng(0)
    rows = 3000
    X = pd.DataFrame(
        {
            "age": rng.integers(18, 80, rows).astype(float),
            "ratio": rng.random(rows).round(2),
            "home": rng.choice(["own", "rent", "family", "other"], rows),
            "noise": rng.normal(size=rows),
        }
    )
    risk = -0.04 * (X["age"] - 30) + 2 * X["ratio"] + (X["home"] == "rent") - 1.5
    y = pd.Series(rng.random(rows) < 1 / (1 + np.exp(-risk)), name="default").astype(int)
    X.loc[rng.random(rows) < 0.03 + 0.1 * y, "ratio"] = np.nan
    X.loc[rng.random(rows) < 0.03, "age"] = 999
    return X, y


@pytest.fixture(scope="session")
def counted():
    """Builds X and y from {value: (non-targets, targets)}."""

    def build(counts):
        values = [value for value, pair in counts.items() for _ in range(sum(pair))]
        y = np.concatenate([np.repeat([0, 1], pair) for pair in counts.values()])
        return pd.DataFrame({"x": values}), y

    return build
