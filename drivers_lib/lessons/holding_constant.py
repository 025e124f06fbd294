"""The picture of why one of two correlated predictors cannot be held constant."""

import numpy as np
from matplotlib.axes import Axes

from drivers_lib.show import theme
from drivers_lib.show.numbers import number

POINTS, REACH = 500, 3.2


@theme.applied()
def one_unit_move(correlation: float, seed: int = 0) -> Axes:
    """Simulated A and B with B's move from 0 to 1; beside them, A's density at each end of it."""
    cloud, slices = theme.axes(1, 2, height=3.1)
    spread = np.sqrt(1 - correlation**2)
    b, noise = np.random.default_rng(seed).normal(size=(2, POINTS))
    cloud.scatter(correlation * b + spread * noise, b, 7, theme.MUTED, alpha=0.45, linewidths=0)
    arrow = {"arrowstyle": "-|>", "color": theme.INK, "linewidth": 2, "shrinkA": 0, "shrinkB": 0}
    cloud.annotate("", (0, 1), (0, 0), arrowprops=arrow)
    a = np.linspace(-REACH, REACH, 200)
    for level, color in [(0, theme.PRIMARY), (1, theme.ACCENT)]:
        dashes = "--" if level else "-"
        cloud.axhline(level, color=color, linewidth=1.2, linestyle=dashes)
        density = np.exp(-(((a - correlation * level) / spread) ** 2) / 2) / spread
        slices.plot(a, density / np.sqrt(2 * np.pi), dashes, color=color, label=f"B = {level}")
    for ax in (cloud, slices):
        ax.axvline(0, color=theme.INK, linewidth=0.6, linestyle=":")
        ax.set(xlim=(-REACH, REACH), xlabel="A")
    cloud.set(ylim=(-REACH, REACH), ylabel="B")
    cloud.set_title(f"Correlation {number(correlation, '.2f')}")
    slices.set(ylim=(0, None), ylabel="Density")
    slices.set_title("A, in the two slices")
    slices.legend(loc="upper left")
    return cloud
