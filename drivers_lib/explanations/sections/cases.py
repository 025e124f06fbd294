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
from drivers_lib.explanations.result import ExplainedModel
from drivers_lib.explanations.sections.figures import waterfall
from drivers_lib.explanations.sections.wording import FIELDS, Scale
from drivers_lib.show import number, theme

MOST_COLUMNS = 6
USUAL = "The usual prediction"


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
        "The three cases are made-up profiles, not people. They take each predictor's typical "
        "value among the lowest, the middle and the highest fifth of predictions."
        if result.made_up
        else "",
    )
    mark = " (made up)" if result.made_up else ""
    for row, name in enumerate(local.X.index):
        error = scale.step(local.errors.iloc[row].max(), "")
        yield show.Figure(
            waterfall(local, row, scale),
            f"{name}{mark}: from the base value to the prediction",
            finding=story(result, row, scale),
            note="" if error == scale.step(0) else f"No step's sampling error is above {error}.",
        )
        yield from unseen(result, row, scale)
        if result.games:
            yield _lattice(result, row, scale)
    table = pd.concat([local.values.T, local.errors.T.add_suffix(", standard error")], axis=1)
    shown = {}
    for name in local.X.index[:MOST_COLUMNS]:
        # A fraction's own format would print percentage points as percent.
        field = f"{name}, percentage points" if scale.factor > 1 else name
        table[field], shown[field] = scale.factor * table[name], (name, f"+{scale.change_format}")
    yield show.Table(
        "contributions",
        result.importance[["predictor", "label"]].join(table, on="predictor"),
        scale.axis("Every predictor's contribution"),
        FIELDS.pick("label", shown),
        note="The other cases are in results.json." if len(shown) < len(local.X) else "",
    )


def story(result: ExplainedModel, row: int, scale: Scale) -> str:
    """A case's prediction against the usual one, and its main reasons."""
    levels, amounts = scale.for_clients(with_usual(result))
    own, usual = amounts.level(levels.iloc[row]), amounts.level(levels.iloc[-1])
    words = f"{levels.index[row]}: the prediction is {own}, against the usual {usual}"
    why = main_reasons(result, row, scale)
    return f"{words}. It is moved most by {why}." if why else f"{words}."


def with_usual(result: ExplainedModel) -> pd.Series:
    """The cases' predictions, and last the base value."""
    return pd.concat([result.local.predictions, pd.Series({USUAL: result.local.base_value})])


def visible_reasons(result: ExplainedModel, row: int, scale: Scale) -> pd.Series:
    """Those that do not round to nothing."""
    reasons = result.reasons(row)
    return reasons[reasons.map(scale.bare) != scale.bare(0)]


def main_reasons(result: ExplainedModel, row: int, scale: Scale) -> str:
    return listing(
        f"“{answer(result, row, str(column), scale)}” ({scale.change(step)})"
        for column, step in visible_reasons(result, row, scale).head(2).items()
    )


def answer(result: ExplainedModel, row: int, column: str, scale: Scale) -> str:
    label, value = scale.label(column), scale.value(column, result.local.X[column].iloc[row])
    return f"{label}{'' if label.endswith(('?', ':')) else ':'} {value}"


def unseen(result: ExplainedModel, row: int, scale: Scale) -> show.Exhibits:
    """A caution, if the case has a category that the study lacks."""
    case, categories = result.local.X.iloc[row], result.subject.study.X.select_dtypes("category")
    if answers := listing(
        f"“{answer(result, row, x, scale)}”"
        for x in categories.columns
        if pd.notna(case[x]) and case[x] not in categories[x].cat.categories
    ):
        yield show.Caution(
            f"No row with an outcome has {answers}, so the data cannot back that step."
        )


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


@theme.applied()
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
