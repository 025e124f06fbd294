import numpy as np
import pandas as pd
import pytest

from drivers_lib import describe_data
from drivers_lib.show import exhibit


@pytest.fixture
def saved(tmp_path):
    """Write text, bytes or a DataFrame to a file, and give its path."""

    def save(content, name="data.csv"):
        if isinstance(content, pd.DataFrame):
            content = content.to_csv(index=False)
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return save


@pytest.fixture
def ratings():
    """Simulate a survey in which four drivers and `overall` share one scale."""

    def simulate(low=1, high=5, rows=400, seed=0, lean=0.6):
        random = np.random.default_rng(seed)
        latent = 0.7 * random.normal(size=(rows, 1)) + 0.7 * random.normal(size=(rows, 5))
        steps = low + (high - low) * (lean + latent / 4)
        return pd.DataFrame(steps.round().clip(low, high), columns=[*"abcd", "overall"])

    return simulate


@pytest.fixture
def shown(monkeypatch):
    def show(study):
        bundles = []
        monkeypatch.setattr(exhibit, "display", lambda bundle, raw: bundles.append(bundle))
        describe_data(study).show()
        return bundles

    return show
