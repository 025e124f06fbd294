"""Choosing between the joint fit and the classic one, and holding either to a size."""

from collections.abc import Mapping
from dataclasses import replace
from typing import get_args

import pandas as pd

from drivers_lib.core.errors import DriversError, check_choice, listing
from drivers_lib.core.threads import serial_blas, thread_map
from drivers_lib.data.codes import as_list
from drivers_lib.scorecard.binner import WoEBinner, check_names
from drivers_lib.scorecard.counts import Outcomes
from drivers_lib.scorecard.fitted import FitMethod, Fitted, Rules
from drivers_lib.scorecard.joint.choosing import fit_jointly
from drivers_lib.scorecard.joint.terms import FineTerm
from drivers_lib.scorecard.ladder import Ladder
from drivers_lib.scorecard.selection import Shortlist

# The settings that only the classic fit has.
WOE_RULES = ("min_iv", "max_correlation", "max_p_value")
WOE_BINNING = ("method", "measure", "fine_bins", "neighbour_p_value", "tail_share")


def rules_of(settings: Mapping[str, object], binner: WoEBinner, columns: pd.Index) -> Rules:
    stated = {key: settings[key] for key in Rules.model_fields if settings[key] is not None}
    classic = [key for key in WOE_BINNING if getattr(binner, key) is not None]
    classic += [key for key in WOE_RULES if key in stated]
    # With every variable's bins reviewed, the joint fit would have nothing to shape.
    is_reviewed = {*binner.given_bins(), *as_list(stated["exclude"])} >= set(columns)
    method = str(stated.setdefault("fit_method", "woe" if classic or is_reviewed else "joint"))
    check_choice("fit_method", method, get_args(FitMethod))
    if classic and method == "joint":
        raise DriversError(f"The joint fit has no {listing(classic, last='or')}: set fit to woe.")
    rules = Rules.checked(stated)
    check_names("include", rules.include, columns)
    check_names("exclude", rules.exclude, columns)
    if both := [name for name in rules.include if name in rules.exclude]:
        raise DriversError(f"Both include and exclude name {listing(map(repr, both))}.")
    if len(set(rules.include)) > (rules.max_variables or len(columns)):
        raise DriversError("include names more variables than max_variables allows.")
    return rules


@serial_blas()
def fit_parts(
    binner: WoEBinner, frame: pd.DataFrame, outcomes: Outcomes, evidence: Outcomes, rules: Rules
) -> tuple[Fitted, Fitted]:
    """The fit, and the one that had no limit of size. The binner takes on the first one's bins."""
    candidates = binner.evidence_
    names = [name for name in candidates if name not in rules.exclude]
    terms = _terms(binner, frame, outcomes, names) if rules.fit_method == "joint" else None

    def fit(rules: Rules) -> Fitted:
        if terms is None:
            return Shortlist(candidates, frame, evidence, rules, binner.weight_kind).fitted()
        return fit_jointly(candidates, terms, frame, evidence, rules)

    fitted = unlimited = fit(rules)
    if rules.max_variables and len(unlimited.parts) > rules.max_variables:
        ladder = Ladder(unlimited, frame, evidence.frequencies)
        best = ladder.best(rules.max_variables, dict.fromkeys(rules.include))
        fitted = fit(rules.changed(exclude=[name for name in candidates if name not in best]))
        fitted = _with_earlier_decisions(fitted, unlimited, best)
    for name, part in fitted.parts.items():
        if part.coefficient is None:  # the constraints are on its points, which keep them
            binner.evidence_[name], binner.iv_[name] = part.evidence, part.evidence.iv
            binner.breaches_.pop(name, None)
    return fitted, unlimited


def _terms(
    binner: WoEBinner, frame: pd.DataFrame, outcomes: Outcomes, names: list[str]
) -> dict[str, FineTerm]:
    """Bins that a person reviewed, set or asked for in a classic way stand as they are."""
    reviewed = binner.given_bins()

    def term(column: pd.Series) -> FineTerm:
        alone = binner.evidence_[str(column.name)]
        settings = alone.bins.settings
        if alone.name in reviewed or settings.manual or settings.model_fields_set & {*WOE_BINNING}:
            return FineTerm.of_woe(alone, column)
        return FineTerm.of_counts(binner.count(column, outcomes), alone.bins, column)

    return dict(zip(names, thread_map(term, [frame[name] for name in names]), strict=True))


def _with_earlier_decisions(fitted: Fitted, unlimited: Fitted, best: list[str]) -> Fitted:
    decisions = dict(fitted.decisions)
    reason = f"It would add to the scorecard, but the best {len(best)} leave no room for it."
    for name in (name for name in decisions if name not in best):
        earlier = unlimited.decisions[name].changed(iv=decisions[name].iv)
        surplus = earlier.changed(selected=False, step="size", reason=reason)
        decisions[name] = surplus if earlier.selected else earlier
    return replace(fitted, decisions=decisions)
