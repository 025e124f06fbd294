"""A scatter's labels, placed so that none can be taken for a neighbour's.

A label lies beside its point if no other point is near it, and otherwise at the end of a line.
All lengths are in points, and a box is its left, bottom, right and top.
"""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.transforms import Affine2D

from drivers_lib.show import theme

GAPS = np.array([5, 13, 20, 29, 40, 54, 72, 95])  # between a point and its label
# Beside the point is the easiest place to read, so those directions come first.
ANGLES = np.radians([0, 180, 90, 270, 30, 330, 150, 210, 60, 300, 120, 240])
CLEAR = 15  # a point that is nearer than this to a label might own it
NARROWER = 0.92  # the type that a browser draws, against that which is measured here
DOT, LINE_HEIGHT = 4, 10


def label_points(
    ax: Axes,
    points: np.ndarray,
    labels: Sequence[str],
    stressed: np.ndarray,
    crosshair: tuple[float, float] | None,
) -> None:
    """The stressed points choose first, and then the highest. This fixes the figure's layout."""
    figure = ax.get_figure(root=True)
    assert figure is not None
    if engine := figure.get_layout_engine():
        engine.execute(figure)
    figure.set_layout_engine("none")
    scale = 72 / figure.dpi
    to_points = ax.transData + Affine2D().scale(scale)
    to_data = to_points.inverted().transform
    frame, spots = scale * np.array(ax.bbox.extents), to_points.transform(points)
    known = np.isfinite(spots).all(axis=1)
    written = [scale * np.array(text.get_window_extent().extents) for text in ax.texts]
    taken = np.vstack([_around(spots[known], DOT), *written])
    rules = np.empty((0, 4))
    if crosshair:
        x, y = to_points.transform(crosshair)
        rules = np.array([[x - 1, frame[1], x + 1, frame[3]], [frame[0], y - 1, frame[2], y + 1]])

    for point in (k for k in np.lexsort([-points[:, 1], ~stressed]) if known[k]):
        # A text for each line, since only then does a browser align it in its own type.
        weight = "bold" if stressed[point] else "normal"
        lines = [ax.text(0, 0, line, weight=weight) for line in labels[point].split("\n")]
        width = scale * max(line.get_window_extent().width for line in lines)
        half = np.array([width * NARROWER, LINE_HEIGHT * len(lines)]) / 2
        others = spots[known & (np.arange(len(spots)) != point)]
        box, leader = _best_place(spots[point], half, others, taken, rules, frame)
        centre = (box[:2] + box[2:]) / 2
        side = int(np.sign(np.round(centre[0] - spots[point, 0], 3)))
        x, ha = centre[0] - side * half[0], ("right", "center", "left")[side + 1]
        for order, line in enumerate(lines):
            place = to_data((x, box[3] - (order + 0.5) * LINE_HEIGHT))
            line.set(position=place, ha=ha, va="center_baseline")
        if len(leader):
            ends = to_data([spots[point], leader[-1]]).T
            ax.plot(*ends, color=theme.MUTED, linewidth=0.6, scalex=False, scaley=False)
        taken = np.vstack([taken, box + np.array([-3, -2, 3, 2]), _around(leader, 1.5)])


def _best_place(
    spot: np.ndarray,
    half: np.ndarray,
    others: np.ndarray,
    taken: np.ndarray,
    rules: np.ndarray,
    frame: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """A label's box, and the steps along the line to it, if it needs one."""
    gaps = np.repeat(GAPS, len(ANGLES))
    ways = np.tile(np.c_[np.cos(ANGLES), np.sin(ANGLES)].round(9), (len(GAPS), 1))
    touches = spot + ways * gaps[:, None]
    boxes = _around(touches + np.sign(ways) * half, half)
    steps = spot + ways[:, None] * np.linspace(DOT + 2, gaps - 1, 12).T[:, :, None]
    away = others - np.clip(others, boxes[:, None, :2], boxes[:, None, 2:])
    crowding = np.clip(CLEAR - np.linalg.norm(away, axis=2), 0, None).max(axis=1, initial=0)
    outside = 4 * half.prod() - _overlap(boxes, frame[None])
    crossed = _overlap(_around(steps.reshape(-1, 2), 1), taken).reshape(len(gaps), -1).sum(axis=1)
    passes = np.linalg.norm(steps[:, :, None] - others, axis=3).min(axis=(1, 2), initial=np.inf)
    crossed += 30 * (passes < 2 * DOT)
    beside = gaps == GAPS[0]
    costs = gaps + 5 * (_overlap(boxes, taken) + outside) + 0.2 * _overlap(boxes, rules)
    costs += np.where(beside, 1000 * (crowding > 0), 10 * crossed + crowding**2)
    best = np.argmin(costs.round())
    return boxes[best], steps[best, :0] if beside[best] else steps[best]


def _around(centres: np.ndarray, half: float | np.ndarray) -> np.ndarray:
    return np.hstack([centres - half, centres + half])


def _overlap(boxes: np.ndarray, others: np.ndarray) -> np.ndarray:
    """The area that each of `boxes` shares with `others`."""
    ours, theirs = boxes.T[:, :, None], np.ascontiguousarray(others.T)[:, None]
    sides = np.minimum(ours[2:], theirs[2:]) - np.maximum(ours[:2], theirs[:2])
    return np.maximum(sides, 0).prod(axis=0).sum(axis=1)
