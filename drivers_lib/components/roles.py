"""Prime and suppressor predictors, read from CCR's first two components."""

from typing import Any

import numpy as np
import pandas as pd

from drivers_lib.components.estimators import ComponentModel

SUBSTANTIAL = 0.5  # of the component's largest loading


def predictor_roles(
    model: ComponentModel, X: Any, weights: np.ndarray | None = None
) -> pd.DataFrame:
    """The kept predictors' loadings, `first` and `second`, and their `role`.

    Loadings are standardized, then divided by the component's largest.

    A "prime" predictor loads substantially on the first component, and the model keeps that sign.
    A "suppressor" loads substantially on the second, and on the first either little or against
    its coefficient. Rows are indexed by the predictors' positions.
    """
    loadings = np.full((2, len(model.coef_)), np.nan)
    centred = model.fill_gaps(X) - model.mean_
    for k, loading in enumerate(model.loadings_[:2]):
        # A predictor close to the first component has a huge second loading that does little,
        # so each is measured on the part of the predictor that is new.
        effects = loading * np.sqrt(np.average(centred**2, axis=0, weights=weights))
        loadings[k] = effects / np.abs(effects).max()
        scores = centred @ loading
        shared = np.average(centred * scores[:, None], axis=0, weights=weights)
        centred = centred - np.outer(scores, shared / np.average(scores**2, weights=weights))
    strong = np.abs(loadings) >= SUBSTANTIAL
    prime = strong[0] & (loadings[0] * model.coef_ > 0)
    role = np.where(prime, "prime", np.where(strong[1], "suppressor", ""))
    table = {"first": loadings[0], "second": loadings[1], "role": role}
    return pd.DataFrame(table)[model.support_]
