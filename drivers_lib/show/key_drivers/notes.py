"""What was done in this study, in words."""

import numpy as np

from drivers_lib import show
from drivers_lib.show.key_drivers.results import Results, quoted
from drivers_lib.show.numbers import count

GAP_METHODS = {
    "em": "The gaps were handled by EM under a normal model, which uses every answer and assumes "
    "that whether one is missing does not depend on what it would have been.",
    "pairwise": "Each correlation uses the rows that answered both questions.",
}


def section(results: Results) -> None:
    show.bullets(
        [
            _model(results),
            _structure(results),
            _computation(results),
            _rows(results),
            _intervals(results),
        ]
    )


def _model(results: Results) -> str:
    if results.logistic:
        return (
            f"The model is a logistic regression for “{results.outcome}”, and its fit is McFadden's "
            f"R², here {results.model.r2_:.3f}. That runs lower than a linear model's R² on the same data."
        )
    return (
        f"The model is a linear regression for “{results.outcome}”, with an R² of "
        f"{results.model.r2_:.3f}. The adjusted coefficients β solve βⱼ (Cβ)ⱼ = SVⱼ, where C holds the "
        "drivers' correlations."
    )


def _structure(results: Results) -> str:
    layout, label = results.analysis.layout, results.study.label
    categorical = [label(name) for name in layout.drivers if name in layout.levels]
    sentences = [
        "A group enters as a whole, and its members' shares are Owen values."
        * (results.groups is not None),
        f"In every model, with no share: {quoted(map(label, layout.controls), 12)}."
        * bool(layout.controls),
        f"Categorical, with all levels entering together: {quoted(categorical, 12)}. Such a driver's "
        "beta and correlation are those of its levels scored by their coefficients."
        * bool(categorical),
    ]
    return " ".join(filter(None, sentences))


def _computation(results: Results) -> str:
    if not (orders := results.analysis.split.orders):
        return "The Shapley values are exact: every order of entry counts."
    error = results.drivers["shapley_error"].max() / (results.drivers["shapley"].sum() or 1)
    return (
        f"The Shapley values are estimated from {count(orders, 'order')} of entry. That leaves a "
        f"standard error of at most {100 * error:.2f} percentage points in any share."
    )


def _rows(results: Results) -> str:
    analysis, X = results.analysis, results.study.X
    rows = len(analysis.design.values)
    answered = X.iloc[analysis.design.positions].notna().to_numpy()
    used = f"The analysis uses {count(rows, 'row')} and {count(answered.sum(), 'answer')} to the predictors"
    if rows < len(X):
        return (
            f"{used}. It leaves out {count(len(X) - rows, 'row')} with a gap (listwise deletion)."
        )
    if answered.all():
        return f"{used}, with no gaps."
    filling = " The logistic fits take each gap at its mean given the row's other answers."
    return (
        f"{used}; {1 - np.mean(answered):.1%} are missing, and {answered.all(axis=1).sum():,} of the rows "
        f"are complete. {GAP_METHODS[analysis.settings.missing]}{filling * results.logistic}"
    )


def _intervals(results: Results) -> str:
    design = results.analysis.design
    draws = len(results.bootstrap.drivers.draws)
    kept = ["their weight"] * (results.study.weights is not None)
    kept += ["all their rows"] * (design.people < len(design.values))
    each = f", each with {' and '.join(kept)}" * bool(kept)
    size = f" The effective sample size is {design.effective_size:,.0f}." * bool(kept)
    return (
        f"Intervals and tests come from {draws:,} resamples of the respondents{each}.{size} An interval "
        "above zero does not show that a driver matters, since noise gets a share too."
    )
