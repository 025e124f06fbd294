"""The section on what a person decided about the bins, and on the constraints that they break."""

import re

import pandas as pd

from drivers_lib import show
from drivers_lib.core.errors import listing
from drivers_lib.scorecard.evidence import broken_constraints
from drivers_lib.scorecard.result import Validation
from drivers_lib.scorecard.sections.wording import FIELDS, bin_names
from drivers_lib.scorecard.values import as_text


def edit_log(result: Validation) -> pd.DataFrame:
    """What a person decided about the bins, from a bin file or the params."""
    rows = []
    for name, evidence in result.binner.evidence_.items():
        bins, labels = evidence.bins, bin_names(result, evidence.bins)
        hidden = [as_text(value) for value in result.hidden(bins)]
        edits = [(_without(hidden, note.action), note.reason) for note in bins.notes]
        if bins.settings.manual and not edits:
            edits.append(("Bins set manually", ""))
        edits += [
            (f"Set the WoE of {labels[o.bin]} to {show.number(o.woe, 'g')}", o.reason)
            for o in bins.overrides
            if not any(
                action.endswith(f" {as_text(o.woe)}") and why == o.reason for action, why in edits
            )
        ]
        rows += [(name, result.label(name), edit, why or "None given") for edit, why in edits]
    return pd.DataFrame(rows, columns=["variable", "label", "edit", "reason"])


def _without(hidden: list[str], action: str) -> str:
    named = (re.search(rf"(?<![\w.]){re.escape(text)}(?![\w.])", action) for text in hidden)
    return "An edit that concerns a rare category" if any(named) else action


def breach_log(result: Validation) -> pd.DataFrame:
    rows = [
        (name, result.label(name), name in result.model.names, breach)
        for name, evidence in result.binner.evidence_.items()
        if name in result.binner.breaches_
        for breach in broken_constraints(evidence, bin_names(result, evidence.bins))
    ]
    return pd.DataFrame(rows, columns=["variable", "label", "selected", "breach"])


def manual_edits(result: Validation) -> show.Exhibits:
    edited, broken = edit_log(result), breach_log(result)
    if not (result.bin_file or len(edited) or len(broken)):
        return
    yield show.Heading("Manual edits and constraints", name="edits")
    yield show.Text(
        _bin_file(result, *result.bin_file) if result.bin_file else "",
        "No bin was edited." if edited.empty else "",
        "No constraint is broken." if broken.empty else "",
    )
    if len(edited):
        columns = FIELDS.pick("label", {"edit": "Edit"}, "reason")
        yield show.Table("manual_edits", edited, "Manual edits, in the order made", columns)
    if len(broken):
        columns = FIELDS.pick("label", "selected", {"breach": "What is broken"})
        note = "These bins are used as they are. An optimal bin is small only where one value "
        note += "holds so many rows that no other split is possible."
        yield show.Table("broken_constraints", broken, "Broken constraints", columns, note=note)


def _bin_file(result: Validation, file: str, given: list[str]) -> str:
    automatic = listing(result.label(name) for name in result.model.columns if name not in given)
    unused = listing(name for name in given if name not in result.model.columns)
    return show.sentences(
        f"The bins in {file} are used exactly, with WoE from the training rows unless it is",
        "overridden.",
        automatic and f"Not in that file, and so binned by the settings: {automatic}.",
        unused and f"In that file, but not among the predictors: {unused}.",
    )
