"""The section on what a person decided about the bins, and on the constraints that they break."""

import re
from pathlib import Path

import pandas as pd

from drivers_lib import show
from drivers_lib.core.errors import listing
from drivers_lib.scorecard.bins import BinFile
from drivers_lib.scorecard.evidence import broken_constraints
from drivers_lib.scorecard.result import Review
from drivers_lib.scorecard.values import as_text
from drivers_lib.show.numbers import number


def edit_log(review: Review) -> pd.DataFrame:
    """What a person decided about the bins, from a bin file or the params."""
    rows = []
    for name, evidence in review.binner.evidence_.items():
        bins, labels = evidence.bins, review.naming.bins(evidence.bins)
        hidden = [as_text(value) for value in review.naming.hidden(bins)]
        edits = [(_without(hidden, note.action), note.reason) for note in bins.notes]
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


def _without(hidden: list[str], action: str) -> str:
    named = (re.search(rf"(?<![\w.]){re.escape(text)}(?![\w.])", action) for text in hidden)
    return "An edit that concerns a rare category" if any(named) else action


def breach_log(review: Review) -> pd.DataFrame:
    rows = [
        (name, review.label(name), name in review.model.names, breach)
        for name, evidence in review.binner.evidence_.items()
        if name in review.binner.breaches_
        for breach in broken_constraints(evidence, review.naming.bins(evidence.bins))
    ]
    return pd.DataFrame(rows, columns=["variable", "label", "selected", "breach"])


def section(review: Review) -> None:
    edited, broken = edit_log(review), breach_log(review)
    path = review.setup.bin_file if review.setup else None
    if not (path or len(edited) or len(broken)):
        return
    show.heading("Manual edits and constraints")
    show.text(
        _bin_file(review, path) if path else "",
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
