"""Which model predicts held-out respondents better."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from drivers_lib import show
from drivers_lib.shapley.held_out import FOLDS, HeldOut, split_error
from drivers_lib.show import theme
from drivers_lib.show.key_drivers.results import Results

NAMES = {"ordinary": "Ordinary least squares", "adjusted": "Adjusted (Shapley) model"}
IN_SENTENCES = {"ordinary": "ordinary regression", "adjusted": "the Shapley model"}


def section(results: Results) -> None:
    show.heading(
        "How well the model predicts" if results.logistic else "Which model predicts better"
    )
    if (held := results.held_out) is None:
        show.text("There are too few respondents to hold some out, so prediction was not tested.")
        return
    how = (
        f"The respondents were split {len(held.splits)} times: each time the fit used "
        f"{1 - 1 / FOLDS:.0%} of them, and was scored on the rest."
    )
    if results.logistic:
        _auc_table(results, held, how)
        return
    _rmse_table(results, held, how)
    if (
        np.ptp(held.resamples["adjusted"] - held.resamples["ordinary"])
        > 1e-9 * held.splits.max().max()
    ):
        _densities(held.resamples)
        _differences(held.resamples)


def finding(results: Results, *, figures: bool = True) -> str:
    if (held := results.held_out) is None:
        return ""
    means = held.splits.mean()
    if results.logistic:
        return (
            f"On held-out respondents the model has an AUC of {means['ordinary']:.2f}, "
            "where 0.5 is guessing and 1 is perfect."
        )
    first, second = (
        ("ordinary", "adjusted") if held.winner == "ordinary" else ("adjusted", "ordinary")
    )
    one, other = IN_SENTENCES[first], IN_SENTENCES[second]
    errors = f"RMSE {means[first]:{_digits(held)}} against {means[second]:{_digits(held)}}"
    verdict = f"predicts better than {other}" if held.winner else f"and {other} tie"
    return f"On held-out respondents, {one} {verdict}{f' ({errors})' * figures}."


def _digits(held: HeldOut) -> str:
    size = max(held.splits["ordinary"].mean(), 1e-6)
    return f",.{max(0, 3 - int(np.log10(size)))}f"


def _auc_table(results: Results, held: HeldOut, how: str) -> None:
    scores = held.splits["ordinary"]
    show.table(
        "held_out",
        pd.DataFrame(
            [{"model": "Logistic regression", "auc": scores.mean(), "error": split_error(scores)}]
        ),
        "Area under the ROC curve (AUC) on held-out respondents",
        {"model": "Model", "auc": ("AUC", ".3f"), "error": ("Standard error", ".3f")},
        finding=finding(results),
        note=f"{how} A logistic analysis has no adjusted model to compare.",
        slide=True,
    )


def _rmse_table(results: Results, held: HeldOut, how: str) -> None:
    scores = held.splits.assign(difference=held.difference)
    table = pd.DataFrame(
        {
            "model": NAMES | {"difference": "Adjusted minus ordinary"},
            "rmse": scores.mean(),
            "error": scores.apply(split_error),
            "wins": {
                "ordinary": (held.difference > 1e-12).sum(),
                "adjusted": (held.difference < -1e-12).sum(),
            },
        }
    )
    show.table(
        "held_out",
        table.loc[scores.columns],
        "Root mean squared error (RMSE) on held-out respondents; lower is better",
        {
            "model": "Model",
            "rmse": ("RMSE", _digits(held)),
            "error": ("Standard error", _digits(held)),
            "wins": ("Splits won", ".0f"),
        },
        finding=finding(results),
        note=f"{how} A difference within two standard errors is a tie.",
        slide=True,
    )


def _densities(scores: pd.DataFrame) -> None:
    ax, typical = show.axes(height=2.8), scores["ordinary"].mean()
    _curve(ax, scores["adjusted"], theme.PRIMARY, NAMES["adjusted"], shade_from=typical)
    _curve(ax, scores["ordinary"], theme.ACCENT, NAMES["ordinary"])
    _finish(ax, typical, "RMSE on the held-out respondents")
    theme.legend_above(ax)
    show.figure(
        ax,
        "Each model's error over resamples of the training data",
        finding="On a typical split, the adjusted model is worse than the average OLS fit in "
        f"{(scores['adjusted'] > typical).mean():.0%} of the resamples (shaded).",
        note=f"The training rows were resampled {len(scores)} times. The dashed line is the mean "
        "for OLS. One split can mislead, and resampling hurts OLS more, so go by the table above.",
    )


def _differences(scores: pd.DataFrame) -> None:
    ax, differences = show.axes(height=2.5), scores["adjusted"] - scores["ordinary"]
    _curve(ax, differences, theme.PRIMARY, shade_from=0)
    _finish(ax, 0, "RMSE of the adjusted model minus that of OLS")
    show.figure(
        ax,
        "The difference in error, resample by resample",
        finding=f"On that split, the adjusted model has the smaller error in "
        f"{(differences < 0).mean():.0%} of the resamples.",
        note="In the shaded part, right of zero, OLS predicts better.",
    )


def _curve(
    ax: Axes, draws: pd.Series, color: str, label: str = "", *, shade_from: float = np.inf
) -> None:
    """A kernel density, with Scott's bandwidth."""
    width = max(draws.std(), 1e-12) * len(draws) ** -0.2
    grid = np.linspace(draws.min() - 3 * width, draws.max() + 3 * width, 300)
    density = np.exp(-(((grid[:, None] - draws.to_numpy()) / width) ** 2) / 2).mean(axis=1) / width
    ax.plot(grid, density, color=color, label=label)
    ax.fill_between(
        grid, density, where=list(grid >= shade_from), color=color, alpha=0.25, linewidth=0
    )


def _finish(ax: Axes, mark: float, label: str) -> None:
    ax.axvline(mark, color=theme.MUTED, linewidth=0.8, linestyle="--")
    ax.set(xlabel=label, yticks=[], ylim=(0, None))
    ax.spines["left"].set_visible(False)
