"""What was done in this study, in words."""

from drivers_lib import show
from drivers_lib.show.key_drivers.results import Results, quoted
from drivers_lib.show.numbers import count

GAP_METHODS = {
    "em": "The gaps were handled by EM under a normal model, which uses every answer. It assumes "
    "that people who skipped a question are like those who gave the same other answers.",
    "pairwise": "Each correlation uses the rows that answered both questions.",
}


def section(results: Results) -> None:
    show.bullets(part(results) for part in (_model, _structure, _computation, _rows, _intervals))


def _model(results: Results) -> str:
    opening = f"The model is a {results.model.family_} regression for “{results.outcome}”"
    if results.logistic:
        return (
            f"{opening}, and its fit is McFadden's R², here {results.model.r2_:.3f}. That tends to "
            "be lower than a linear model's R²."
        )
    return (
        f"{opening}, with an R² of {results.model.r2_:.3f}. The adjusted coefficients are those "
        "whose net effects equal the Shapley values."
    )


def _structure(results: Results) -> str:
    layout, label = results.analysis.layout, results.study.label
    sentences = []
    if results.groups is not None:
        sentences.append("A group enters as a whole, and its members' shares are Owen values.")
    if controls := quoted(map(label, layout.controls), 12):
        sentences.append(f"In every model, with no share: {controls}.")
    if categorical := quoted((label(name) for name in layout.drivers if name in layout.levels), 12):
        sentences.append(
            f"Categorical, with all levels entering together: {categorical}. Such a driver's beta "
            "is that of its levels scored by their coefficients, and its correlation with the "
            "outcome is that of the levels' means."
        )
    return " ".join(sentences)


def _computation(results: Results) -> str:
    if not (orders := results.analysis.split.orders):
        return "The Shapley values are exact: every order of entry counts."
    return (
        f"The Shapley values are estimated from {count(orders, 'order')} of entry. That leaves a "
        f"standard error of at most {100 * results.drivers['share_error'].max():.2g} percentage "
        "points in any share."
    )


def _rows(results: Results) -> str:
    analysis, X = results.analysis, results.study.X
    rows = len(analysis.design.values)
    answered = X.iloc[analysis.design.positions].notna().to_numpy()
    used = f"The analysis uses {count(rows, 'row')} and {count(answered.sum(), 'answer')}"
    if rows < len(X):
        return f"{used}. It leaves out {count(len(X) - rows, 'row')} with a gap (listwise)."
    if answered.all():
        return f"{used}, with no gaps."
    filling = " The logistic fits take each gap at its mean given the row's other drivers."
    return (
        f"{used}; {1 - answered.mean():.1%} are missing, and {answered.all(axis=1).sum():,} of the "
        f"rows are complete. {GAP_METHODS[analysis.settings.missing]}{filling * results.logistic}"
    )


def _intervals(results: Results) -> str:
    design = results.analysis.design
    draws = len(results.bootstrap.drivers.draws)
    kept = ["their weight"] * (results.study.weights is not None)
    kept += ["all their rows"] * (design.people < len(design.values))
    each = f", each with {' and '.join(kept)}" * bool(kept)
    size = f" The effective sample size is {design.effective_size:,.0f}." * bool(kept)
    return (
        f"Intervals and tests come from {draws:,} resamples of the respondents{each}.{size} "
        "An interval above zero does not show that a driver matters, since noise gets a share too."
    )
