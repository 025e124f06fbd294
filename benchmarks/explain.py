"""Local Shapley values against shap: exact, sampled and closed form."""

from collections.abc import Callable

import numpy as np
import shap
from harness import compare, measure
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.linear_model import LinearRegression
from sklearn.neural_network import MLPRegressor

from drivers_lib import explain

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


def sampled(name: str, scale: str, rows: int, predictors: int = 12) -> None:
    """Give shap its default budget, and ours half the rows that shap sent to the model."""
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

    their_rows = rows_sent(by_shap, model.predict)

    def by_us(predict: Callable) -> np.ndarray:
        budget = their_rows // (2 * rows)
        return explain(predict, chosen, background, method="sampled", budget=budget).values.values

    ours, peer = measure(lambda: by_us(model.predict)), measure(lambda: by_shap(model.predict))
    errors = [np.sqrt(np.mean((run.result - truth) ** 2)) for run in (ours, peer)]
    assert max(errors) < 0.1 * truth.std()
    job = (
        f"Sampled explanation, {name}, {rows} rows × {predictors}, {scale}: "
        f"{errors[0] / errors[1]:.2f} of shap's error{' (MISSED)' * int(errors[0] > errors[1])} "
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
