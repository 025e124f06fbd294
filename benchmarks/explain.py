"""Local Shapley values against shap: trees, exact, sampled and closed form."""

from collections.abc import Callable
from dataclasses import replace

import lightgbm
import numpy as np
import shap
import xgboost
from harness import compare, measure
from sklearn.ensemble import HistGradientBoostingRegressor, RandomForestRegressor
from sklearn.linear_model import LinearRegression
from sklearn.neural_network import MLPRegressor

from drivers_lib import example_data, explain, read_table

BACKGROUND = 100
SCALES = {
    "five-point ratings": lambda z: np.digitize(z, [-1.2, -0.4, 0.4, 1.2]) + 1.0,
    "yes/no": lambda z: (z > 0) * 1.0,
    "continuous": lambda z: z,
    "ratings with gaps": lambda z: np.where(np.sin(99 * z) > 0.9, np.nan, z.round()),
}


def survey(scale: str, predictors: int, rows: int = 2000) -> tuple[np.ndarray, np.ndarray]:
    """Mildly correlated predictors, and an outcome in which they interact."""
    rng = np.random.default_rng(0)
    z = 0.9 * rng.normal(size=(rows, predictors)) + 0.45 * rng.normal(size=(rows, 1))
    signal = z @ rng.uniform(0, 1, predictors) + z[:, 0] * z[:, 1] + 2 * z[:, 2:5].min(axis=1)
    return SCALES[scale](z), signal + rng.normal(size=rows)


def exact(scale: str, rows: int, target: float, predictors: int = 12) -> None:
    X, y = survey(scale, predictors)
    predict = HistGradientBoostingRegressor(random_state=0).fit(X, y).predict
    background, chosen = X[:BACKGROUND], X[-rows:]
    explainer = shap.ExactExplainer(predict, background)
    explainer(background[:1] + np.eye(predictors)[:1], silent=True)  # compiles shap's loops
    ours = measure(lambda: explain(predict, chosen, background, method="exact").values)
    peer = measure(lambda: explainer(chosen, silent=True).values)
    np.testing.assert_allclose(ours.result, peer.result, atol=1e-9, rtol=0)
    job = f"Exact explanation, {rows} rows × {predictors}, {scale}"
    compare(job, ours, "shap exact", peer, target=target)


def trees(library: str, rows: int, others: int | None, target: float, timed: int = 0) -> None:
    """On Adult, with the time to read the model. shap's time for `timed` rows is scaled up."""
    table = read_table(example_data("adult.csv.gz"))
    y = (table.pop("income") == ">50K").to_numpy(float)
    X = table.apply(lambda k: k if k.dtype == float else k.cat.codes).to_numpy(float)
    model = {
        "LightGBM": lightgbm.LGBMClassifier(verbose=-1),
        "XGBoost": xgboost.XGBClassifier(),
        "random forest": RandomForestRegressor(max_depth=8, max_features=4, random_state=0),
    }[library].fit(X, y)
    background, chosen = X[:others], X[-rows:]
    masker = shap.maskers.Independent(background, max_samples=len(background))

    def by_shap(some: np.ndarray) -> np.ndarray:
        explainer = shap.TreeExplainer(model, masker, feature_perturbation="interventional")
        return explainer.shap_values(some, check_additivity=False)

    ours = measure(lambda: explain(model, chosen, background).values.to_numpy())
    peer = measure(lambda: by_shap(chosen[: timed or rows]))
    if timed:
        once = measure(lambda: by_shap(chosen[:1])).seconds
        each = (peer.seconds - once) / (timed - 1)
        peer = replace(peer, seconds=once + each * (rows - 1))
    # shap rounds thresholds, and so sends a few rows the wrong way.
    assert np.median(abs(ours.result[: len(peer.result)] - peer.result)) < 1e-5
    job = f"Tree explanation, {library}, {rows:,} rows against {len(background):,}"
    compare(
        job, ours, "shap interventional" + (", scaled up" if timed else ""), peer, target=target
    )


def sampled(name: str, scale: str, rows: int, predictors: int = 12) -> None:
    """Give shap its default budget, and ours the least that leaves no larger an error."""
    X, y = survey(scale, predictors)
    network = MLPRegressor(hidden_layer_sizes=(25, 25), learning_rate_init=0.01, tol=0.02)
    model = network if name == "MLP" else HistGradientBoostingRegressor()
    model.set_params(random_state=0).fit(X, y)
    background, chosen = X[:BACKGROUND], X[-rows:]
    reference = "exact" if predictors <= 12 else "sampled"
    truth = explain(
        model.predict, chosen, background, method=reference, budget=400_000, random_state=1
    ).values.to_numpy()

    def by_shap(predict: Callable) -> np.ndarray:
        return shap.PermutationExplainer(predict, background, seed=0)(chosen, silent=True).values

    def by_us(predict: Callable) -> np.ndarray:
        return explain(predict, chosen, background, method="sampled", budget=budget).values.values

    def error(values: np.ndarray) -> float:
        return np.sqrt(np.mean((values - truth) ** 2))

    their_rows, their_error = rows_sent(by_shap, model.predict), error(by_shap(model.predict))
    budget = their_rows // (16 * rows)
    while error(by_us(model.predict)) > their_error:
        budget += budget // 4
    ours, peer = measure(lambda: by_us(model.predict)), measure(lambda: by_shap(model.predict))
    errors = [error(run.result) for run in (ours, peer)]
    assert max(errors) < 0.1 * truth.std()
    job = (
        f"Sampled explanation, {name}, {rows} rows × {predictors}, {scale}: "
        f"{errors[0] / errors[1]:.2f} of shap's error "
        f"from {rows_sent(by_us, model.predict) / their_rows:.2f} of its predictions"
    )
    compare(job, ours, "shap permutation", peer)


def rows_sent(job: Callable, predict: Callable) -> int:
    sizes = []
    job(lambda X: sizes.append(len(X)) or predict(X))
    return sum(sizes)


def linear(rows: int, predictors: int) -> None:
    X, y = survey("continuous", predictors, rows)
    model, background = LinearRegression().fit(X, y), X[:BACKGROUND]
    ours = measure(lambda: explain(model.predict, X, background).values)
    peer = measure(lambda: shap.LinearExplainer(model, background)(X).values)
    np.testing.assert_allclose(ours.result, peer.result, atol=1e-9, rtol=0)
    compare(f"Linear explanation, {rows:,} rows × {predictors}", ours, "shap linear", peer)


def main() -> None:
    for library in ("LightGBM", "XGBoost", "random forest"):
        trees(library, 200, 100, 5)
        trees(library, 5000, 100, 50)
        trees(library, 1000, None, 1000, timed=10)
    exact("five-point ratings", 2, 2.5)
    exact("yes/no", 2, 10)
    exact("yes/no", 20, 10)
    exact("continuous", 2, 1)
    exact("ratings with gaps", 2, 2)
    sampled("boosting", "continuous", 4)
    sampled("MLP", "five-point ratings", 10)
    sampled("MLP", "continuous", 5, predictors=40)
    linear(100_000, 20)


if __name__ == "__main__":
    main()
