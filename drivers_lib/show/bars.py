"""Ranked bars as the rows of a table, which wrap and scale as a picture cannot."""

from itertools import cycle

import numpy as np
from markupsafe import Markup

from drivers_lib.core.records import palette
from drivers_lib.show.numbers import number
from drivers_lib.show.spec import Chart

LONGEST_BESIDE = 26  # letters. On a phone, longer labels go above their bars.
# Size, place and colour are inline, so that the bars outlast a viewer that drops style sheets.
BAR = Markup(
    '<div class="bar{side}" style="margin-left:{left:.2f}%;width:{width:.2f}%;background:{color}">'
    '<span style="margin-left:100%">{value}</span></div>'
)
WHISKER = Markup('<div class="whisker" style="margin-left:{:.2f}%;width:{:.2f}%" title="{}"></div>')
ROW = Markup('<tr><th scope="row"><div>{}</div></th><td><div class="track">{}</div></td></tr>')
KEY = Markup('<span><i style="background:{}"></i>{}</span> ')


def bars_html(spec: Chart, caption: str, alt: str) -> Markup:
    values, intervals = spec.data.to_numpy(float, na_value=np.nan), spec.intervals()
    lengths = np.where(np.isfinite(values), values, 0)
    reach = np.r_[0, lengths.ravel(), intervals.ravel()]
    least, scale = np.nanmin(reach), 100 / (np.nanmax(reach) - np.nanmin(reach) or 1)
    words = np.vectorize(number, otypes=[object])(values, spec.format)
    colors = [spec.colors(series) for series in range(values.shape[1])]
    rows = []
    for row, (label, (low, high)) in enumerate(zip(spec.data.index, intervals, strict=True)):
        marks = [
            BAR.format(
                side=" negative" if length < 0 else "",
                left=(min(length, 0) - least) * scale,
                width=abs(length) * scale,
                color=colors[series][row],
                value=words[row, series],
            )
            for series, length in enumerate(lengths[row])
        ]
        if not np.isnan(low):
            ends = f"{number(low, spec.format)} to {number(high, spec.format)}"
            marks.append(WHISKER.format((low - least) * scale, (high - low) * scale, ends))
        rows.append(ROW.format(str(label), Markup(" ").join(marks)))

    # The values lie beyond the bars' ends, so each side keeps room for its longest.
    left, right = (max(map(len, words[side]), default=0) for side in (lengths < 0, lengths >= 0))
    style = f"--zero:{abs(least) * scale:.2f}%;--left:{left}ch;--right:{right}ch"
    longest = max((len(str(label)) for label in spec.data.index), default=0)
    table = Markup(
        '<table class="bars{}" width="100%" style="{}" aria-label="{}">{}<tbody>{}</tbody></table>'
    )
    # Above a bar that starts in mid-row, a label is hard to follow, so those wrap for longer.
    wordy = " wordy" if longest > LONGEST_BESIDE * (2 if left else 1) else ""
    return table.format(wordy, style, alt, _head(spec, caption), Markup().join(rows))


def _head(spec: Chart, caption: str) -> Markup:
    """The key to several series, and what the bars measure, unless the caption says so."""
    key = Markup()
    if spec.data.shape[1] > 1:
        colors = cycle(palette())
        key = Markup().join(KEY.format(next(colors), str(name)) for name in spec.data)
    measure = "" if f" {spec.x_label.lower()}" in f" {caption.lower()}" else spec.x_label
    if not (key or measure or spec.y_label):
        return Markup()
    head = Markup("<thead><tr><th>{}</th><td>{}{}</td></tr></thead>")
    return head.format(spec.y_label, key, measure)
