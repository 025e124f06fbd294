"""The figures printed in "Comparison of two methods: CCR and PLS-Regression", beside ours."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from sklearn.base import clone

from drivers_lib import show
from drivers_lib.components.cross_validation import cross_validate_components
from drivers_lib.components.estimators import CCR, PLS
from drivers_lib.components.sections.tuning import count_table, draw_curves
from drivers_lib.components.selection import select_components
from drivers_lib.core.errors import listing
from drivers_lib.show import theme

FOLDS, ROUNDS = 6, 10
PREDICTORS = ["CYLINDER", "POWER", "SPEED", "WEIGHT", "LENGTH", "WIDTH"]
STANDARD_DEVIATIONS = [527.9, 38.8, 25.2, 230.3, 41.3, 7.7]


@dataclass(frozen=True)
class Printed:
    r2: float
    cv_r2: float
    coefficients: list[float | None]  # standardized; None for a dropped predictor
    cv_sd: float | None = None
    counts: list[int] | None = None  # of the 60 fits that kept each predictor


PRINTED = {
    "Unscaled PLS1": Printed(0.74, 0.70, [0.73, 0, 0, 0.13, 0, 0]),
    "Scaled PLS1": Printed(0.79, 0.74, [0.18, 0.19, 0.16, 0.18, 0.16, 0.13]),
    "CCR1": Printed(0.79, 0.75, [0.18, 0.19, 0.16, 0.18, 0.16, 0.13]),
    "Unscaled PLS3": Printed(0.83, 0.69, [-0.02, 0.43, 0.17, 0.48, -0.05, 0]),
    "Scaled PLS2": Printed(0.81, 0.76, [0.19, 0.31, 0.22, 0.18, 0.08, 0.01]),
    "CCR2": Printed(0.82, 0.75, [0.19, 0.37, 0.20, 0.17, 0.02, 0.05]),
}
# Slides 9 to 11, by number.
STEPPED_DOWN = {
    9: Printed(0.74, 0.69, [0.64, None, None, 0.23, None, None], 0.05, [49, 28, 6, 49, 6, 0]),
    10: Printed(0.84, 0.78, [0.20, 0.58, None, 0.19, None, None], 0.02, [52, 60, 25, 60, 7, 0]),
    11: Printed(0.84, 0.77, [None, 0.45, 0.10, 0.44, None, None], 0.03, [23, 60, 27, 59, 10, 7]),
}


def seventh(
    models: Mapping[str, CCR | PLS], X: pd.DataFrame, y: pd.Series, seed: int
) -> show.Table:
    """Some of slide 7's models, under their names in PRINTED."""
    pairs = [
        _pair(PRINTED[k], model, X, y, seed).add_prefix(f"{k}, ") for k, model in models.items()
    ]
    table = pd.concat(pairs, axis=1).drop("Its SD across rounds")
    return _table(f"slide_7_{list(models)[-1].lower()}", table, f"Slide 7: {listing(models)}")


@show.section
def stepped_down(
    slide: int, model: CCR | PLS, X: pd.DataFrame, y: pd.Series, seed: int
) -> show.Exhibits:
    """One of slides 9 to 11: the curve, the counts, and the model with the slide's predictors."""
    printed, components = STEPPED_DOWN[slide], model.n_components
    found = select_components(clone(model).set_params(n_predictors=None), X, y, FOLDS, ROUNDS, seed)
    curve = found.scores["score"].xs(components, level="n_components").to_frame("Ours")
    name = "CCR" if isinstance(model, CCR) else "Scaled PLS" if model.scale else "Unscaled PLS"
    ax = draw_curves(curve, "Predictors kept", "CV-R²", curve.idxmax().tolist())
    size = np.array(model.n_predictors)
    ax.plot(size, printed.cv_r2, "D", color=theme.ACCENT, label="The slide's choice")
    theme.legend_above(ax)
    yield show.Figure(
        ax,
        f"Slide {slide}: CV-R² of {name}, K = {components}, by the number of predictors",
        note="The ring is our best. The slide's score is on the real prices.",
    )
    counts = found.counts[components]
    yield count_table(f"slide_{slide}_counts", name, counts, FOLDS)
    table = _pair(printed, model, X, y, seed).rename(columns=str.capitalize)
    table["Fits that kept it, slide"] = pd.Series(printed.counts, PREDICTORS)
    table["Fits that kept it, ours"] = counts.sum(axis=1)
    yield _table(f"slide_{slide}", table, f"Slide {slide}: {name} with {size} predictors")


def _pair(
    printed: Printed, model: CCR | PLS, X: pd.DataFrame, y: pd.Series, seed: int
) -> pd.DataFrame:
    cv = cross_validate_components(model, X, y, FOLDS, ROUNDS, seed).iloc[-1]
    model = clone(model).fit(X, y)
    kept = np.where(model.support_, model.standardized_coef_, np.nan)
    rows = [*PREDICTORS, "Training R²", "CV-R² (ours: indicative)", "Its SD across rounds"]
    slide = [*printed.coefficients, printed.r2, printed.cv_r2, printed.cv_sd]
    ours = [*kept, model.score(X, y), cv["score"], cv["sd"]]
    return pd.DataFrame({"slide": slide, "ours": ours}, rows, dtype=float)


def _table(name: str, table: pd.DataFrame, caption: str) -> show.Table:
    formats = {k: (k, ".0f" if k.startswith("Fits") else ".2f") for k in table.columns}
    columns = {"label": "Standardized coefficient or score"} | formats
    return show.Table(name, table.reset_index(names="label"), caption, columns)
