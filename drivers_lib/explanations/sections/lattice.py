"""The lattice of a small game: the worth of every coalition, and the gains between them."""

from collections.abc import Callable, Hashable
from fractions import Fraction
from itertools import combinations
from string import ascii_uppercase

from matplotlib.axes import Axes

from drivers_lib import show
from drivers_lib.core.games import Game, joining_weights, players_of
from drivers_lib.explanations.result import ExplainedModel
from drivers_lib.explanations.sections.wording import Scale
from drivers_lib.show import number, theme


def lattice(result: ExplainedModel, row: int, scale: Scale) -> show.Figure:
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
