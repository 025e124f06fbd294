"""PLS against R's pls package on the gasoline spectra (Kalivas, 1997)."""

import json

import pandas as pd
import pytest
from numpy.testing import assert_allclose

from drivers_lib import PLS, cross_validate_components


@pytest.mark.parametrize("kind", ["unscaled", "scaled"])
def test_pls_agrees_with_r(reference, kind):
    X = pd.read_csv(reference / "pls" / "gasoline.csv")
    y = X.pop("octane")
    results = json.loads((reference / "pls" / "gasoline_r_pls.json").read_text())[kind]
    scores = cross_validate_components(PLS(5, kind == "scaled"), X, y, folds=len(y))["score"]
    press = (1 - scores) * ((y - y.mean()) ** 2).sum()
    for k in range(1, 6):
        model, expected = PLS(k, kind == "scaled").fit(X, y), results[str(k)]
        assert_allclose(model.coef_, expected["coef"], rtol=0, atol=1e-9)
        ours = [model.intercept_, model.score(X, y), press[k]]
        theirs = [expected["intercept"], expected["r2"], expected["loo_press"]]
        assert_allclose(ours, theirs, rtol=0, atol=1e-9)
