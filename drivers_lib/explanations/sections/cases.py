"""The cases, one by one: each one's steps, and the lattice of its game."""

from collections.abc import Callable, Hashable
from fractions import Fraction
from itertools import combinations
from string import ascii_uppercase

import pandas as pd
from matplotlib.axes import Axes

from drivers_lib import show
from drivers_lib.core.errors import listing
from drivers_lib.core.games import Game, joining_weights, players_of
from drivers_lib.explanations.background import Explanation
from drivers_lib.explanations.result import ExplainedModel
from drivers_lib.explanations.sections.figures import waterfall
from drivers_lib.explanations.sections.wording import FIELDS, Scale
from drivers_lib.show import number, theme

MOST_COLUMNS = 6


@show.section
def single_predictions(result: ExplainedModel) -> show.Exhibits:
    """Each case's waterfall, its lattice if that is small, and a table of every contribution.

    >>> from drivers_lib import explanations
    >>> len(explanations.single_predictions(explanations.example()).figures)
    6
    """
    scale, local = Scale.of(result.subject), result.local
    yield show.Text(
        f"Each chart starts from the base value, {scale.level(local.base_value)}, which is what "
        "the model predicts when it knows nothing about the case. Each predictor then moves the "
        "prediction up or down, and the steps add up to the prediction exactly.",
        "None of the cases that were listed belongs to this report."
        if result.made_up and result.asked
        else "",
        "The three cases are made-up profiles, not people. They take each predictor's typical "
        "value among the lowest, the middle and the highest fifth of predictions."
        if result.made_up
        else "",
    )
    mark = " (made up)" if result.made_up else ""
    categories = result.subject.study.X.select_dtypes("category")
    for row, (name, case) in enumerate(local.X.iterrows()):
        error = scale.change(local.errors.iloc[row].max(), "")
        yield show.Figure(
            waterfall(local, row, scale),
            f"{name}{mark}: from the base value to the prediction",
            finding=story(local, row, scale),
            note="" if error == scale.change(0) else f"No step's sampling error is above {error}.",
        )
        if unseen := listing(
            f"“{scale.label(x)}: {scale.value(x, case[x])}”"
            for x in categories.columns
            if pd.notna(case[x]) and case[x] not in categories[x].cat.categories
        ):
            yield show.Caution(
                f"No row with an outcome has {unseen}, so the data cannot back that step."
            )
        if result.games:
            yield _lattice(result, row, scale)
    table = pd.concat([local.values.T, local.errors.T.add_suffix(", standard error")], axis=1)
    shown = {name: (name, f"+{scale.format}") for name in local.X.index[:MOST_COLUMNS]}
    yield show.Table(
        "contributions",
        result.importance[["predictor", "label"]].join(table, on="predictor"),
        f"Every predictor's contribution{', in percentage points' if scale.percent else ''}",
        FIELDS.pick("label", shown),
        note="The other cases are in results.json." if len(shown) < len(local.X) else "",
    )


def story(local: Explanation, row: int, scale: Scale) -> str:
    values = local.values.iloc[row]
    steps = listing(
        f"“{scale.label(column)}” ({scale.change(values[column])})"
        for column in values.abs().nlargest(2).index
        if scale.change(values[column]) != scale.change(0)
    )
    words = f"{values.name}: the prediction is {scale.level(local.predictions.iloc[row])}"
    return f"{words}, moved most by {steps}." if steps else f"{words}."


def _lattice(result: ExplainedModel, row: int, scale: Scale) -> show.Figure:
    letters = dict(zip(result.local.X.columns, ascii_uppercase, strict=False))
    game, values = result.games[row], result.local.values.iloc[row]
    largest = str(values.abs().idxmax())
    key = "; ".join(f"{letter} is “{scale.label(x)}”" for x, letter in letters.items())
    return show.Figure(
        draw_lattice(game, highlight=largest, name=lambda x: letters[str(x)], value=scale.level),
        f"{values.name}: the prediction from every set of predictors",
        note=f"{key}. The marked lines show the change when {letters[largest]} joins. "
        "Their weighted sum is its contribution.",
    )


def draw_lattice(
    game: Game,
    *,
    highlight: Hashable = None,
    name: Callable[[Hashable], str] = str,
    value: Callable[[float], str] = number,
) -> Axes:
    """For `show.figure`. A level's edges share a weight; those of `highlight` show its gains.

    >>> from drivers_lib import coalitions, explanations
    >>> ax = explanations.draw_lattice({S: len(S) for S in coalitions("ab")}, highlight="a")
    """
    players = players_of(game)
    ax = theme.axes(height=0.6 + 1.05 * len(players))
    places = {}
    for size in range(len(players) + 1):
        level = list(combinations(players, size))
        for position, members in enumerate(level):
            place = places[frozenset(members)] = ((position + 0.5) / len(level), -size)
            words = f"{', '.join(map(name, members)) or 'none'}\n{value(game[frozenset(members)])}"
            box = {"boxstyle": "round,pad=0.4", "facecolor": "white", "edgecolor": theme.MUTED}
            ax.text(*place, words, ha="center", va="center", bbox=box, zorder=3)
    for coalition, (x, y) in places.items():
        for player in (player for player in players if player not in coalition):
            joined, marked = coalition | {player}, player == highlight
            to_x, to_y = places[joined]
            color, width = (theme.ACCENT, 1.8) if marked else (theme.MUTED, 0.6)
            ax.plot([x, to_x], [y, to_y], color=color, linewidth=width, zorder=1 + marked)
            if marked:
                gain = game[joined] - game[coalition]
                words = (f"+{value(gain)}" if gain > 0 else value(gain)).replace("%", " pp")
                box = {"boxstyle": "square,pad=0.15", "facecolor": "white", "edgecolor": "none"}
                middle = (0.58 * x + 0.42 * to_x, y - 0.42)
                ax.text(*middle, words, color=color, ha="center", va="center", bbox=box, zorder=3)
    for size, weight in enumerate(joining_weights(len(players))[:-1]):
        words = f"weight {Fraction(weight).limit_denominator(1000)}"
        ax.text(1.13, -size - 0.5, words, color=theme.MUTED, ha="right", va="center")
    ax.set(xlim=(-0.01, 1.14), ylim=(-len(players) - 0.3, 0.3))
    ax.set_axis_off()
    return ax
