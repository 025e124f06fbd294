"""Labelling points so that no label covers another label or a point."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from drivers_lib.show import theme

GAPS = np.array([7, 13, 20, 30, 42, 55, 72, 92, 115])  # pixels between a point and its label
# Beside the point is the easiest place to read, so those directions come first.
ANGLES = np.radians([0, 180, 90, 270, 30, 330, 150, 210, 60, 300, 120, 240])


def label_points(ax: Axes, points: np.ndarray, labels: Sequence[str]) -> None:
    """Give each label the nearest free place, highest point first. This fixes the layout."""
    figure = ax.get_figure(root=True)
    assert figure is not None
    figure.draw_without_rendering()
    figure.set_layout_engine("none")
    pixels = ax.transData.transform(points)
    taken = np.hstack([pixels - 4, pixels + 4])  # boxes: left, bottom, right, top
    frame = np.array(ax.get_window_extent().extents)
    gaps = np.repeat(GAPS, len(ANGLES))[:, None]
    directions = np.tile(np.c_[np.cos(ANGLES), np.sin(ANGLES)], (len(GAPS), 1))
    style: dict[str, Any] = {"fontsize": 7.5, "ha": "center", "va": "center"}
    texts = [ax.text(x, y, words, **style) for (x, y), words in zip(points, labels, strict=True)]
    for point in np.argsort(-points[:, 1], kind="stable"):
        label = texts[point]
        half = np.array(label.get_window_extent().size) * 0.52 + 1
        reach = directions / np.abs(directions).max(axis=1, keepdims=True)
        centres = pixels[point] + reach * (gaps + half)
        boxes = np.hstack([centres - half, centres + half])
        outside = (2 * half).prod() - _overlap(boxes, frame[None])[:, 0]
        best = np.argmin(np.round(_overlap(boxes, taken).sum(axis=1) + outside))
        taken = np.vstack([taken, boxes[best]])
        to_data = ax.transData.inverted().transform
        label.set_position(tuple(to_data(centres[best])))
        if gaps[best, 0] > GAPS[0]:
            edge = np.clip(pixels[point], boxes[best, :2], boxes[best, 2:])
            leader = to_data([pixels[point], edge]).T
            ax.plot(*leader, color=theme.MUTED, linewidth=0.5, scalex=False, scaley=False)


def _overlap(boxes: np.ndarray, others: np.ndarray) -> np.ndarray:
    """The area that each of `boxes` shares with each of `others`."""
    lows = np.maximum(boxes[:, None, :2], others[None, :, :2])
    highs = np.minimum(boxes[:, None, 2:], others[None, :, 2:])
    return np.clip(highs - lows, 0, None).prod(axis=2)
