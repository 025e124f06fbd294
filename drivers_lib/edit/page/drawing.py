"""What parts.html.j2 shows of a variable's bins, and what a project shows in a notebook."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from drivers_lib import show
from drivers_lib.data.labels import Labels
from drivers_lib.edit.project import Project
from drivers_lib.edit.sample import BinReview
from drivers_lib.scorecard.evidence import Evidence
from drivers_lib.scorecard.settings import Value

WIDTH, HEIGHT, TOP, BOTTOM = 260, 168, 16, 22
LETTER = 6  # the width of a letter in the charts


@cache
def _macros() -> object:
    jinja = Environment(
        loader=PackageLoader(__package__, ""), autoescape=True, undefined=StrictUndefined
    )
    jinja.filters["number"] = show.number
    return jinja.get_template("parts.html.j2").module


def markup(macro: str, *arguments: object) -> Markup:
    """One of the template's parts. Every text in it is escaped."""
    return getattr(_macros(), macro)(*arguments)


class ShownBin(NamedTuple):
    bin: int
    badge: int  # its number on the page
    label: str
    flag: str
    training: dict[str, float]  # rows, share, targets, rate, woe and iv
    validation: dict[str, float]


def shown_bins(review: BinReview, labels: Labels) -> list[ShownBin]:
    """The regular bins, and any other that a row or value is in, named with every category."""
    bins = review.training.bins

    def describe(group: Sequence[Value]) -> str:
        names = [labels.of_value(bins.name, value) for value in group]
        if bins.holds == "text" and not bins.ordered:
            names.sort(key=str.casefold)
        return ("; " if any("," in name for name in names) else ", ").join(names)

    filled = np.flatnonzero((review.training.counts + review.validation.counts).any(axis=1))
    numbers = {*range(bins.regular), bins.missing_goes_to, *bins.special_goes_to, *filled.tolist()}
    names, flags = bins.labels(describe), review.training.flags()
    training, validation = _figures(review.training), _figures(review.validation)
    return [
        ShownBin(bin, badge, names[bin], flags[bin], training[bin], validation[bin])
        for badge, bin in enumerate(sorted(numbers | {each.bin for each in bins.overrides}), 1)
    ]


def _figures(evidence: Evidence) -> list[dict[str, float]]:
    rows, targets = evidence.counts.sum(axis=1), evidence.counts[:, 1]
    rates = targets / np.where(rows > 0, rows, np.nan)
    table = np.c_[rows, rows / rows.sum(), targets, rates, evidence.woe, evidence.iv_parts]
    names = "rows", "share", "targets", "rate", "woe", "iv"
    return [dict(zip(names, line, strict=True)) for line in table.tolist()]


def brief(label: str) -> str:
    """For a tip or a menu, beside a table that has the whole."""
    return label if len(label) <= 60 else f"{label[:59]}…"


def charts(review: BinReview, shown: list[ShownBin]) -> Markup:
    """Empty bins at the end are left out."""
    rows = review.training.counts.sum()
    last = max(each.badge for each in shown if each.training["rows"])
    shown = [b for b in shown if b.badge <= last or b.validation["rows"] or b.training["woe"]]
    woe, shares, rates = ([b.training[key] for b in shown] for key in ("woe", "share", "rate"))
    both = {"training": rates, "validation": [each.validation["rate"] for each in shown]}
    floor = review.training.bins.settings.floor(rows) / rows
    return (
        _chart("Weight of evidence", shown, {"woe": woe}, ".2f")
        + _chart("Bin sizes", shown, {"size": shares}, ".0%", limit=floor)
        + _chart("Target rate, %", shown, both, ".0%")
    )


def _chart(
    title: str, shown: list[ShownBin], series: dict[str, list[float]], spec: str, limit: float = 0
) -> Markup:
    every = np.nan_to_num(np.r_[0, limit, *series.values()])
    low, high = every.min(), every.max()
    scale = (HEIGHT - TOP - BOTTOM - (14 if low < 0 else 0)) / ((high - low) or 1)
    zero, slot = TOP + high * scale, WIDTH / len(shown)
    width = min(0.8 * slot, 56) / len(series)
    spec = ".1%" if spec == ".0%" and high < 0.1 else spec
    spelled = all(len(each.label) * LETTER < slot for each in shown)
    bars, texts = [], []
    for place, each in enumerate(shown):
        middle = (place + 0.5) * slot
        texts.append((middle, HEIGHT - 6, each.label if spelled else str(each.badge)))
        for offset, (kind, values) in enumerate(series.items()):
            if np.isnan(value := values[place]):
                continue
            left, end = middle + (offset - len(series) / 2) * width, zero - value * scale
            words = show.number(value, spec)
            tip = f"{brief(each.label)}: {words}"
            bars.append(("risky" if value < 0 else kind, left, min(zero, end), max(zero, end), tip))
            words = words.removesuffix("%") if title.endswith("%") else words
            if len(words) * LETTER < slot / len(series):
                texts.append((left + width / 2, end + (11 if value < 0 else -4), words))
    lines = {"axis": zero, "minimum": zero - limit * scale} if limit else {"axis": zero}
    return markup("chart", title, list(series), (WIDTH, HEIGHT), width, bars, texts, lines)


def overview(project: Project) -> show.Table:
    session, rows = project.session, []
    for name in session.chosen():
        review = session.review(name)
        ivs, bins = (review.training.iv, review.validation.iv), session.bins(name)
        rows.append((session.label(name), bins.regular, *ivs, len(bins.notes), bins.locked))
    fields = ["Variable", "Bins", "IV, training", "IV, validation", "Edits", "Locked"]
    frame = pd.DataFrame(rows, columns=fields).sort_values("IV, training", ascending=False)
    columns = {field: (field, ".3f") if field.startswith("IV") else field for field in fields}
    caption = "Variables that may predict {} = {}".format(*session.sample.outcome)
    note = "Some edits are unsaved." if session.unsaved else ""
    return show.Table("variables", frame, caption, columns, note=note)
