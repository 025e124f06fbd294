import numpy as np
import pandas as pd
import pytest

from drivers_lib import DriversError
from drivers_lib.core.models import fit_weighted, stock_model

RNG = np.random.default_rng(0)
X = pd.DataFrame(
    {
        "x": np.where(RNG.random(400) < 0.1, np.nan, RNG.normal(1e4, 1e3, 400)),
        "kind": pd.Categorical(RNG.choice(["a", "b", None], 400)),
    }
)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("binary", [False, True])
@pytest.mark.parametrize("name", ["plain", "boosting", "mlp", "svm"])
def test_models_follow_the_weighted_rows_and_repeat(name, binary):
    name = {"plain": "logistic" if binary else "linear"}.get(name, name)
    truth = ((X.kind == "b") | X.x.isna()).to_numpy(float)
    misleading = np.arange(400) % 2 == 0
    y, weights = np.where(misleading, 1 - truth, truth), np.where(misleading, 0.01, 2)
    unseen = pd.DataFrame({"x": [1e4], "kind": ["new"]})

    def predictions(rows):
        model = fit_weighted(stock_model(name, X, binary=binary), X, y, weights)
        return model.predict_proba(rows)[:, 1] if binary else model.predict(rows)

    first = predictions(pd.concat([X, unseen]))
    assert np.mean((first[:-1] > 0.5) == truth) > 0.95 and np.isfinite(first[-1])
    np.testing.assert_allclose(predictions(X), first[:-1])


def test_a_model_that_does_not_suit_the_target_is_refused():
    with pytest.raises(DriversError, match="set model to linear"):
        stock_model("logistic", X, binary=False)
