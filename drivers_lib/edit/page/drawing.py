"""What parts.html.j2 shows of a variable's bins, and what a project shows in a notebook."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from jinja2 import Environment, PackageLoader
from markupsafe import Markup

from drivers_lib import show
from drivers_lib.data.labels import Labels
from drivers_lib.edit.project import Project
from drivers_lib.edit.sample import BinReview
from drivers_lib.scorecard.evidence import Evidence
from drivers_lib.scorecard.settings import Value
from drivers_lib.scorecard.values import joined

JINJA = Environment(loader=PackageLoader(__package__, ""), autoescape=True)
JINJA.filters["number"] = show.number
MACROS = JINJA.get_template("parts.html.j2").module


def markup(macro: str, *arguments: object) -> Markup:
    """One of the template's parts. Every text in it is escaped."""
    return getattr(MACROS, macro)(*arguments)


class ShownBin(NamedTuple):
    bin: int
    badge: int  # its number on the page
    label: str
    flag: str
    training: dict[str, float]  # its entry in each of Evidence.figures
    validation: dict[str, float]


def shown_bins(
    review: BinReview, labels: Labels, unit: str | None = None, column: pd.Series | None = None
) -> list[ShownBin]:
    """The regular bins, and any other that a row or value is in, named with every category."""
    bins = review.training.bins

    def describe(group: Sequence[Value]) -> str:
        names = [labels.of_value(bins.name, value) for value in group]
        if bins.holds == "text" and not bins.ordered:
            names.sort(key=str.casefold)
        return joined(names)

    filled = np.flatnonzero((review.training.counts + review.validation.counts).any(axis=1))
    numbers = {*range(bins.regular), bins.missing_goes_to, *bins.special_goes_to, *filled.tolist()}
    names, flags = bins.labels(describe, unit, column), review.training.flags()
    training, validation = _figures(review.training), _figures(review.validation)
    return [
        ShownBin(bin, badge, names[bin], flags[bin], training[bin], validation[bin])
        for badge, bin in enumerate(sorted(numbers | {each.bin for each in bins.overrides}), 1)
    ]


def _figures(evidence: Evidence) -> list[dict[str, float]]:
    columns = {name: values.tolist() for name, values in evidence.figures().items()}
    return [{name: columns[name][bin] for name in columns} for bin in range(len(evidence.rows))]


def charted(shown: list[ShownBin]) -> list[ShownBin]:
    """Without the empty bins at the end."""
    last = max(each.badge for each in shown if each.training["count"])
    return [b for b in shown if b.badge <= last or b.validation["count"] or b.training["woe"]]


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
