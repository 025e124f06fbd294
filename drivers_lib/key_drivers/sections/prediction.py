"""Which model predicts held-out respondents better."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from scipy.stats import gaussian_kde

from drivers_lib import show
from drivers_lib.core.outcome import Family
from drivers_lib.key_drivers.held_out import FOLDS, HeldOut, over_splits
from drivers_lib.key_drivers.result import KeyDrivers
from drivers_lib.key_drivers.sections import wording
from drivers_lib.key_drivers.sections.wording import FIELDS
from drivers_lib.show import theme
from drivers_lib.show.numbers import fixed

NAMES = {"ordinary": "Ordinary least squares", "adjusted": "Adjusted (Shapley) model"}
IN_SENTENCES = {"ordinary": "ordinary regression", "adjusted": "the Shapley model"}


class RankingScore(NamedTuple):
    field: str
    name: str  # with its article
    caption: str
    note: str


RANKING_SCORES = {
    Family.LOGISTIC: RankingScore(
        "auc",
        "an AUC",
        "Area under the ROC curve (AUC)",
        "A logistic analysis has no adjusted model to compare.",
    ),
    Family.ORDINAL: RankingScore(
        "concordance",
        "a concordance",
        "Concordance",
        "Concordance is the chance that the model puts two different answers in the right order.",
    ),
}


@show.section
def prediction(result: KeyDrivers) -> show.Exhibits:
    """Both models' errors on held-out respondents, or a logit's AUC or concordance.

    >>> from drivers_lib import key_drivers
    >>> key_drivers.prediction(key_drivers.example()).tables["held_out"].frame["model"].iloc[0]
    'Ordinary least squares'
    """
    rivals = result.analysis.has_adjusted_model
    yield show.Heading(
        "Which model predicts better" if rivals else "How well the model predicts",
        name="prediction",
    )
    if (held := result.held_out) is None:
        yield show.Text(
            "There are too few respondents to hold some out, so prediction was not tested."
        )
        return
    how = (
        f"The respondents were split {len(held.splits)} times: each time the fit used "
        f"{1 - 1 / FOLDS:.0%} of them, and was scored on the rest."
    )
    if not rivals:
        yield _ranking_table(result, held, how)
        return
    yield _rmse_table(held, how)
    spread = np.ptp(held.resamples["adjusted"] - held.resamples["ordinary"])
    if spread > 1e-9 * held.splits.max().max():
        yield _densities(held.resamples)
        yield _differences(held.resamples)


def _verdict(held: HeldOut) -> str:
    means, first = held.splits.mean(), held.winner or "adjusted"
    second = "adjusted" if first == "ordinary" else "ordinary"
    one, other = IN_SENTENCES[first], IN_SENTENCES[second]
    errors = f"RMSE {means[first]:{_digits(held)}} against {means[second]:{_digits(held)}}"
    verdict = f"predicts better than {other}" if held.winner else f"and {other} tie"
    return f"On held-out respondents, {one} {verdict} ({errors})."


def _digits(held: HeldOut) -> str:
    size = max(held.splits["ordinary"].mean(), 1e-6)
    return fixed(size, 4 if size >= 1 else 3)


def _ranking_table(result: KeyDrivers, held: HeldOut, how: str) -> show.Table:
    score, words = over_splits(held.splits["ordinary"]), RANKING_SCORES[result.outcome.family]
    model = wording.FAMILIES[result.outcome.family].ordinary
    return show.Table(
        "held_out",
        pd.DataFrame([{"model": model, words.field: score.value, "error": score.error}]),
        f"{words.caption} on held-out respondents",
        FIELDS.pick("model", words.field, "error"),
        finding=f"On held-out respondents the model has {words.name} of {score.value:.2f}, "
        "where 0.5 is guessing and 1 is perfect.",
        note=f"{how} {words.note}",
    )


def _rmse_table(held: HeldOut, how: str) -> show.Table:
    scores = map(over_splits, [held.splits["ordinary"], held.splits["adjusted"], held.difference])
    table = pd.DataFrame([(s.value, s.error) for s in scores], columns=["rmse", "error"])
    table.insert(0, "model", [*NAMES.values(), "Adjusted minus ordinary"])
    table["wins"] = [(held.difference > 1e-12).sum(), (held.difference < -1e-12).sum(), np.nan]
    errors = {"rmse": ("RMSE", _digits(held)), "error": ("Standard error", _digits(held))}
    return show.Table(
        "held_out",
        table,
        "Root mean squared error (RMSE) on held-out respondents; lower is better",
        FIELDS.pick("model", errors, "wins"),
        finding=_verdict(held),
        note=f"{how} A difference within two standard errors is a tie.",
        slide=True,
    )


def _densities(scores: pd.DataFrame) -> show.Figure:
    ax, typical = show.axes(height=2.8), scores["ordinary"].mean()
    _curve(ax, scores["adjusted"], theme.PRIMARY, NAMES["adjusted"], shade_from=typical)
    _curve(ax, scores["ordinary"], theme.ACCENT, NAMES["ordinary"])
    _finish(ax, typical, "RMSE on the held-out respondents")
    theme.legend_above(ax)
    return show.Figure(
        ax,
        "Each model's error over resamples of the training data",
        finding="On a typical split, the adjusted model is worse than the average OLS fit in "
        f"{(scores['adjusted'] > typical).mean():.0%} of the resamples (shaded).",
        note=f"The training rows were resampled {len(scores)} times. The dashed line is the mean "
        "for OLS. One split can mislead, and resampling hurts OLS more, so go by the table above.",
    )


def _differences(scores: pd.DataFrame) -> show.Figure:
    ax, differences = show.axes(height=2.5), scores["adjusted"] - scores["ordinary"]
    _curve(ax, differences, theme.PRIMARY, shade_from=0)
    _finish(ax, 0, "RMSE of the adjusted model minus that of OLS")
    return show.Figure(
        ax,
        "The difference in error, resample by resample",
        finding=f"On that split, the adjusted model has the smaller error in "
        f"{(differences < 0).mean():.0%} of the resamples.",
        note="In the shaded part, right of zero, OLS predicts better.",
    )


def _curve(
    ax: Axes, draws: pd.Series, color: str, label: str = "", *, shade_from: float = np.inf
) -> None:
    kernel = gaussian_kde(draws)
    reach = 3 * kernel.factor * draws.std()
    grid = np.linspace(draws.min() - reach, draws.max() + reach, 300)
    density = kernel(grid)
    ax.plot(grid, density, color=color, label=label)
    shaded = list(grid >= shade_from)
    ax.fill_between(grid, density, where=shaded, color=color, alpha=0.25, linewidth=0)


def _finish(ax: Axes, mark: float, label: str) -> None:
    ax.axvline(mark, color=theme.MUTED, linewidth=0.8, linestyle="--")
    ax.set(xlabel=label, yticks=[], ylim=(0, None))
    ax.spines["left"].set_visible(False)
