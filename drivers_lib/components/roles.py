"""Prime and suppressor predictors, read from CCR's first two components."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import clone

from drivers_lib.components.estimators import ComponentModel
from drivers_lib.core.inputs import Rows, as_frame

SUBSTANTIAL = 0.5  # of the component's largest loading


def predictor_roles(
    model: ComponentModel, X: Rows, y: ArrayLike, weights: np.ndarray | None = None
) -> pd.DataFrame:
    """A fitted model's kept predictors: their loadings, `first` and `second`, and their `role`.

    Loadings are standardized, then divided by the component's largest. A "prime" predictor loads
    substantially on the first component, and the second does not reverse its sign. A "suppressor"
    loads substantially on the second, and is not prime.

    >>> from drivers_lib import CCR, components
    >>> X, y = [[2, 1], [0, -1], [0, 1], [-2, -1]], [1, 1, -1, -1]  # y is x0 less x1
    >>> components.predictor_roles(CCR(2).fit(X, y), X, y)["role"].to_dict()
    {'x0': 'prime', 'x1': 'suppressor'}
    """
    kept = model.fill_gaps(X)[:, model.support_]
    depth = int(np.clip(model.n_components_, 1, 2))
    early = clone(model).set_params(n_components=depth, n_predictors=None).fit(kept, y, weights)
    loadings, new = np.full((2, kept.shape[1]), np.nan), kept - early.mean_
    for k, loading in enumerate(early.loadings_):
        # A predictor close to the first component has a huge second loading that does little,
        # so each is standardized by the part of it that is new.
        effects = loading * np.sqrt(np.average(new**2, axis=0, weights=weights))
        loadings[k] = effects / np.abs(effects).max()
        scores = new @ loading
        shared = np.average(new * scores[:, None], axis=0, weights=weights)
        new = new - np.outer(scores, shared / np.average(scores**2, weights=weights))
    strong = np.abs(loadings) >= SUBSTANTIAL
    prime = strong[0] & (loadings[0] * early.coef_ > 0)
    role = np.where(prime, "prime", np.where(strong[1], "suppressor", ""))
    table = {"first": loadings[0], "second": loadings[1], "role": role}
    return pd.DataFrame(table, index=as_frame(model, X, fitting=False).columns[model.support_])
