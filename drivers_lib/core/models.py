"""Stock scikit-learn models by name: seeded pipelines for DataFrames with categories and gaps."""

import warnings

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.compose import ColumnTransformer, TransformedTargetRegressor
from sklearn.impute import SimpleImputer
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import OneHotEncoder, OrdinalEncoder, StandardScaler

from drivers_lib.core.errors import DriversError, check_choice
from drivers_lib.core.inputs import Rows

MODELS = {
    "linear": "linear regression",
    "logistic": "logistic regression",
    "boosting": "gradient boosting",
    "mlp": "neural network",
    "svm": "support vector machine",
}
MOST_CATEGORIES = 50  # the rarest are pooled beyond this
LANDMARKS = 200  # rows that stand for all in the SVM's kernel, so that its cost is linear
NETWORK_STEPS, NETWORK_BATCH = 600, 256
NETWORK_PENALTY = 20.0  # on the squared weights, against the loss summed over all rows


def stock_model(name: str, X: pd.DataFrame, *, binary: bool, seed: int = 0) -> Pipeline:
    """An unfitted model, sized for the training data X. A binary one has `predict_proba`."""
    check_choice("model", name, MODELS)
    if name == ("linear" if binary else "logistic"):
        kind, other = ("two values", "logistic") if binary else ("more than two values", "linear")
        raise DriversError(f"The target has {kind}: set model to {other}, not {name}.")
    numeric = np.array([pd.api.types.is_numeric_dtype(dtype) for dtype in X.dtypes])
    numbers, categories = np.flatnonzero(numeric), np.flatnonzero(~numeric)
    if name == "boosting":
        return _boosting(numbers, categories, len(X), binary, seed)
    filled = SimpleImputer(add_indicator=True, keep_empty_features=True)
    dummies = OneHotEncoder(
        handle_unknown="infrequent_if_exist", max_categories=MOST_CATEGORIES, sparse_output=False
    )
    encoder = ColumnTransformer(
        [
            ("numbers", make_pipeline(filled, StandardScaler()), numbers),
            ("categories", dummies, categories),
        ]
    )
    if name == "mlp":
        return make_pipeline(encoder, _network(len(X), binary, seed))
    if name == "svm":
        return make_pipeline(encoder, *_support_vectors(X.shape, binary, seed))
    from sklearn.linear_model import LinearRegression, LogisticRegression

    return make_pipeline(
        encoder, LogisticRegression(max_iter=1000) if binary else LinearRegression()
    )


def fit_weighted(
    model: BaseEstimator, X: Rows, y: ArrayLike, weights: ArrayLike | None = None
) -> BaseEstimator:
    """Fit an estimator or a pipeline, whose last step gets the weights as they are."""
    last, route = model, ""
    while isinstance(last, Pipeline):
        name, last = last.steps[-1]
        route += f"{name}__"
    options = {} if weights is None else {f"{route}sample_weight": np.asarray(weights, float)}
    with warnings.catch_warnings():
        # The network is meant to stop after a fixed number of steps.
        warnings.filterwarnings("ignore", "Stochastic Optimizer: Maximum iterations")
        return model.fit(X, y, **options)


def _boosting(
    numbers: np.ndarray, categories: np.ndarray, rows: int, binary: bool, seed: int
) -> Pipeline:
    from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor

    codes = OrdinalEncoder(
        handle_unknown="use_encoded_value", unknown_value=np.nan, max_categories=MOST_CATEGORIES
    )
    encoder = ColumnTransformer(
        [("categories", codes, categories), ("numbers", "passthrough", numbers)]
    )
    trees = (HistGradientBoostingClassifier if binary else HistGradientBoostingRegressor)(
        categorical_features=list(range(len(categories))) or None,
        max_leaf_nodes=int(np.clip(rows // 250, 4, 31)),  # large trees overfit a survey
        min_samples_leaf=int(np.clip(rows // 10, 2, 20)),
        early_stopping=False,
        random_state=seed,
    )
    return make_pipeline(encoder, trees)


def _network(rows: int, binary: bool, seed: int) -> BaseEstimator:
    from sklearn.neural_network import MLPClassifier, MLPRegressor

    batch = min(rows, NETWORK_BATCH)
    network = (MLPClassifier if binary else MLPRegressor)(
        hidden_layer_sizes=(25, 25),
        alpha=NETWORK_PENALTY * batch / max(rows, 1000),
        batch_size=batch,
        learning_rate_init=0.01,
        max_iter=max(5, NETWORK_STEPS * batch // rows),
        random_state=seed,
    )
    return network if binary else TransformedTargetRegressor(network, transformer=StandardScaler())


def _support_vectors(shape: tuple[int, int], binary: bool, seed: int) -> list[BaseEstimator]:
    from sklearn.calibration import CalibratedClassifierCV
    from sklearn.kernel_approximation import Nystroem
    from sklearn.svm import LinearSVC, LinearSVR

    rows, predictors = shape
    kernel = Nystroem(gamma=0.25 / predictors, n_components=min(rows, LANDMARKS), random_state=seed)
    if binary:
        return [kernel, CalibratedClassifierCV(LinearSVC(dual=False), cv=3, ensemble=False)]
    machine = LinearSVR(epsilon=0.1, loss="squared_epsilon_insensitive", dual=False)
    return [kernel, TransformedTargetRegressor(machine, transformer=StandardScaler())]
