"""Choosing between the joint fit and the classic one, and holding either to a size."""

from collections.abc import Mapping
from dataclasses import replace
from typing import get_args

import pandas as pd

from drivers_lib.core.errors import DriversError, check_choice, listing
from drivers_lib.data.codes import as_list
from drivers_lib.scorecard.binner import WoEBinner, check_names
from drivers_lib.scorecard.classic import ClassicFit
from drivers_lib.scorecard.counts import Counts, Outcomes
from drivers_lib.scorecard.evidence import Evidence
from drivers_lib.scorecard.fitted import FitMethod, Fitted, Rules
from drivers_lib.scorecard.joint.choosing import JointFit
from drivers_lib.scorecard.joint.terms import FineTerm
from drivers_lib.scorecard.ladder import Ladder

# The settings that only the classic fit has.
WOE_RULES = ("min_iv", "max_correlation", "max_p_value")
WOE_BINNING = ("method", "measure", "fine_bins", "neighbour_p_value", "tail_share")


def rules_of(settings: Mapping[str, object], binner: WoEBinner, columns: pd.Index) -> Rules:
    stated = {key: settings[key] for key in Rules.model_fields if settings[key] is not None}
    classic = [key for key in WOE_BINNING if getattr(binner, key) is not None]
    classic += [key for key in WOE_RULES if key in stated]
    # With every variable's bins reviewed, the joint fit would have nothing to shape.
    is_reviewed = {*_reviewed(binner), *as_list(stated["exclude"])} >= set(columns)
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


def fit_parts(
    binner: WoEBinner, frame: pd.DataFrame, outcomes: Outcomes, evidence: Outcomes, rules: Rules
) -> tuple[Fitted, Fitted]:
    """The fit, and the one that had no limit of size. The binner is fitted on the way.

    Its classic bins rank the candidates, and describe those that are left out. The others then
    get the scorecard's bins.
    """
    is_joint, reviewed = rules.fit_method == "joint", _reviewed(binner)
    terms: dict[str, FineTerm] = {}

    def add_term(counts: Counts, alone: Evidence) -> None:
        """Bins that a person reviewed, set or asked for in a classic way stand as they are."""
        name, settings = alone.name, alone.bins.settings
        if name in rules.exclude:
            return
        if name in reviewed or settings.manual or settings.model_fields_set & {*WOE_BINNING}:
            terms[name] = FineTerm.of_woe(alone, frame[name])
        else:
            terms[name] = FineTerm.of_counts(counts, alone.bins, frame[name])

    candidates = binner.bin_columns(frame, outcomes, add_term if is_joint else None).evidence_

    def fit(rules: Rules) -> Fitted:
        if is_joint:
            return JointFit(candidates, terms, evidence, rules).fitted(frame)
        return ClassicFit(candidates, frame, evidence, rules, binner.weight_kind).fitted()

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


def _reviewed(binner: WoEBinner) -> set[str]:
    return {bins.name for bins in binner.bin_file().variables}


def _with_earlier_decisions(fitted: Fitted, unlimited: Fitted, best: list[str]) -> Fitted:
    decisions = dict(fitted.decisions)
    reason = f"It would add to the scorecard, but the best {len(best)} leave no room for it."
    for name in (name for name in decisions if name not in best):
        earlier = unlimited.decisions[name].changed(iv=decisions[name].iv)
        surplus = earlier.changed(selected=False, step="size", reason=reason)
        decisions[name] = surplus if earlier.selected else earlier
    return replace(fitted, decisions=decisions)
