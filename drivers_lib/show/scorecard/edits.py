"""The section on what a person decided about the bins, and on the constraints that they break."""

from pathlib import Path

import pandas as pd

from drivers_lib import show
from drivers_lib.core.errors import listing
from drivers_lib.scorecard.bins import BinFile
from drivers_lib.scorecard.values import as_text
from drivers_lib.show.numbers import number
from drivers_lib.show.scorecard import variables
from drivers_lib.show.scorecard.review import Review


def edit_log(review: Review) -> pd.DataFrame:
    """What a person decided about the bins, from a bin file or the params."""
    rows = []
    for name, evidence in review.binner.evidence_.items():
        bins, labels = evidence.bins, variables.bin_labels(evidence.bins, review.labels)
        edits = [(note.action, note.reason) for note in bins.notes]
        if bins.settings.manual and not edits:
            edits.append(("Bins set manually", ""))
        edits += [
            (f"Set the WoE of {labels[o.bin]} to {number(o.woe, 'g')}", o.reason)
            for o in bins.overrides
            if not any(
                action.endswith(f" {as_text(o.woe)}") and why == o.reason for action, why in edits
            )
        ]
        rows += [(name, review.label(name), edit, why or "None given") for edit, why in edits]
    return pd.DataFrame(rows, columns=["variable", "label", "edit", "reason"])


def breach_log(review: Review) -> pd.DataFrame:
    rows = [
        (name, review.label(name), name in review.model.names, breach)
        for name, breaches in review.binner.breaches_.items()
        for breach in breaches
    ]
    return pd.DataFrame(rows, columns=["variable", "label", "selected", "breach"])


def section(review: Review) -> None:
    edited, broken, path = edit_log(review), breach_log(review), review.binner.bins
    if not (path or len(edited) or len(broken)):
        return
    show.heading("Manual edits and constraints")
    show.text(
        _bin_file(review, Path(str(path))) if path else "",
        "No bin was edited." * edited.empty,
        "No constraint is broken." * broken.empty,
    )
    if len(edited):
        columns = {"label": "Variable", "edit": "Edit", "reason": "Reason"}
        show.table("manual_edits", edited, "Manual edits, in the order made", columns)
    if len(broken):
        columns = {"label": "Variable", "selected": "In the scorecard", "breach": "What is broken"}
        note = "These bins are used as they are. An optimal bin is small only where one value "
        note += "holds so many rows that no other split is possible."
        show.table("broken_constraints", broken, "Broken constraints", columns, note=note)


def _bin_file(review: Review, path: Path) -> str:
    given, candidates = [bins.name for bins in BinFile.load(path).variables], review.model.columns
    automatic = listing(review.label(name) for name in candidates if name not in given)
    unused = listing(name for name in given if name not in candidates)
    return (
        f"The bins in {path.name} are used exactly, with WoE from the training rows unless it is "
        "overridden."
        + (automatic and f" Not in that file, and so binned by the settings: {automatic}.")
        + (unused and f" In that file, but not among the predictors: {unused}.")
    )
