"""How well the score ranks outcomes: in plain words, and with every measure."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from drivers_lib import show
from drivers_lib.scorecard.result import Validation
from drivers_lib.scorecard.scored import GRID
from drivers_lib.scorecard.sections import calibration, cutoffs
from drivers_lib.scorecard.sections.wording import (
    FIELDS,
    base_line,
    capital,
    terms,
    where,
    who,
    with_intervals,
)
from drivers_lib.show import charts, number, theme

FIFTHS = ["Lowest-scoring fifth", "Second", "Middle", "Fourth", "Highest-scoring fifth"]
TESTS = {"Hold-out": "a random hold-out", "Out of time": "out-of-time cases", "Later": "later data"}


@show.section
def performance(result: Validation) -> show.Exhibits:
    """AUC, Gini, KS, gains and the Jeffreys test, as far as there are variables and outcomes.

    >>> from drivers_lib import scorecard
    >>> list(scorecard.performance(scorecard.example()).tables)
    ['performance', 'gains', 'calibration']
    """
    if result.can_rank:
        yield from _discrimination(result)
    if result.model.variables and len(result.main.known.values):
        yield from calibration.in_full(result)


def _discrimination(result: Validation) -> show.Exhibits:
    bads, goods = terms(result).bads, terms(result).goods
    yield show.Heading("How well it ranks", name="ranking")
    yield show.Text(
        f"AUC is the chance that one of the {goods} outscores one of the {bads}: 0.5 is a coin",
        "toss, and 1 is perfect. Gini rescales it to run from 0 to 1. KS is the widest gap between",
        f"the shares of {bads} and of {goods} that fall below any one score.",
    )
    yield from measures(result)
    yield _distributions(result)
    yield from _gains(result)
    if result.choices.empty:  # or else the findings have the table
        yield from cutoffs.without_advice(result)


def fifths_finding(result: Validation) -> str:
    share, bads = result.fifths[0], terms(result).bads
    return f"The lowest-scoring fifth of {who(result)} cases holds {share:.0%} of the {bads}."


def fifths_chart(result: Validation) -> show.Figure:
    bads = terms(result).bads
    shares = pd.DataFrame({f"Share of the {bads}": result.fifths}, FIFTHS)
    return show.Figure(
        show.Chart("bar", shares, format=".0%", muted=np.arange(len(FIFTHS)) > 0),
        f"Share of the {bads} in each fifth of the {who(result)} cases, by score",
        finding=fifths_finding(result),
        note="Scores drawn by lot would put 20% in each fifth.",
        base=base_line(result),
        slide=True,
    )


@theme.plotting()
def plot_roc(result: Validation, ax: Axes | None = None) -> Axes:
    """The ROC curves of the training sample and of the main one.

    >>> from drivers_lib import scorecard
    >>> scorecard.plot_roc(scorecard.example()).get_ylabel()
    'Bads below the cut-off'
    """
    return charts.draw(_roc(result), ax)


def ranking_finding(result: Validation) -> str:
    before, after = result.training.gini, result.main.gini
    if not result.others:
        return f"Gini is {before.value:.2f} on the training rows, which flatter it."
    finding = f"Gini is {number(after.value, '.2f')} in {where(result)}"
    if not result.narrowed:
        finding += f", against {before.value:.2f} in training"
    if result.can_shift and result.has_weakened:
        finding += ": a clear fall"
    return f"{finding}."


def baseline(result: Validation) -> str:
    """The Gini that later cases are held to, and where it comes from."""
    gini = number(result.expected_gini.value, ".2f")
    if tested := result.first_test:
        return f"{gini} in its first test, on {TESTS.get(tested.sample, 'held-out cases')}"
    return f"{gini} that training gave reason to expect"


def expectation(result: Validation) -> str:
    if result.first_test:
        return f"It was {baseline(result)}."
    return f"Training gave reason to expect {number(result.expected_gini.value, '.2f')}."


def measures(result: Validation) -> show.Exhibits:
    yield show.Table(
        "performance",
        with_intervals(result.performance, auc=".3f", gini=".3f", ks=".3f"),
        "Power to rank, by sample",
        FIELDS.pick("sample", "auc", "auc_interval", "gini", "gini_interval", "ks", "ks_interval"),
        finding=ranking_finding(result),
        note="Training figures are optimistic, since the bins and points were fitted to those "
        "rows. The intervals are DeLong's for AUC and Gini, and normal for KS.",
        slide=True,
    )
    caught, words = np.interp(0.2, GRID, result.roc[result.main.name]), terms(result)
    finding = f"Rejecting 20% of {words.goods} would stop {caught:.0%} of {words.bads}."
    caption = f"ROC curve in {where(result)}"
    yield show.Figure(_roc(result), caption, finding=finding, base=base_line(result), slide=True)


def _roc(result: Validation) -> show.Chart:
    words = terms(result)
    axes = (f"{capital(each)} below the cut-off" for each in (words.goods, words.bads))
    return _beside_chance(result.roc, *axes)


def _beside_chance(curves: pd.DataFrame, x_label: str, y_label: str) -> show.Chart:
    return show.Chart("line", curves.assign(Chance=GRID), x_label, y_label, ".0%", ".0%")


def _distributions(result: Validation) -> show.Figure:
    scores, words = result.main.known, terms(result)
    locator = MaxNLocator(14, integer=True)
    edges = list(locator.tick_values(scores.values.min(), scores.values.max() + 1))
    others, targets = (scores.part(scores.events == outcome) for outcome in (0, 1))
    shares = {
        name: part.in_bands(edges[1:-1], part.weights) / part.weights.sum()
        for name, part in {capital(words.goods): others, capital(words.bads): targets}.items()
    }
    bands = pd.DataFrame(shares, [number(edge, ".0f") for edge in edges[:-1]])
    axis = f"Score at the start of each band of {edges[1] - edges[0]:g}"
    return show.Figure(
        show.Chart("column", bands, axis, "Share of the class", format=".0%"),
        f"Scores by outcome in {where(result)}",
        finding=f"{capital(words.bads)} score {number(targets.mean, '.0f')} on average, "
        f"and {words.goods} {number(others.mean, '.0f')}.",
    )


def _gains(result: Validation) -> show.Exhibits:
    curve, words = result.gains_curve.to_frame("Scorecard"), terms(result)
    spec = _beside_chance(curve, "Cases, from the lowest score up", f"{capital(words.bads)} found")
    yield show.Figure(spec, "Cumulative gains", finding=fifths_finding(result))
    columns = words.fields.pick("band", "count", "targets", "rate", {"lift": ("Lift", ".2f")})
    columns["cumulative_share"] = ("Cases so far", ".1%")
    columns["cumulative_targets"] = (f"{capital(words.bads)} so far", ".1%")
    note = "The bands hold about equal shares of the training sample. Lift is the band's "
    note += f"{words.rate} over the whole sample's."
    caption = f"Gains by score band in {where(result)}"
    yield show.Table("gains", result.gains, caption, columns, note=note)
