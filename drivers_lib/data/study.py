"""The rows and columns of one study: chosen, checked, and accounted for."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from drivers_lib.core.display import Displayed
from drivers_lib.core.errors import DriversError, listing
from drivers_lib.data import checks, filters, kinds
from drivers_lib.data.account import Account, LeftOut, codes_met, remarks_on, words_of_others
from drivers_lib.data.codes import (
    as_list,
    codes_by_column,
    numbers_among,
    without_codes,
    without_unused,
)
from drivers_lib.data.labels import Labels
from drivers_lib.data.names import find_column, find_columns, fold, match_columns
from drivers_lib.data.selection import code_kinds, load_labelled, rules_by_column
from drivers_lib.data.source import Source
from drivers_lib.data.spec import DataSpec
from drivers_lib.data.suspects import erased_answers, suspect_codes


@dataclass(frozen=True, repr=False)
class Study(Displayed):
    """Columns are float64 or category, with NaN for gaps; the index is the row in the file."""

    _overview = "about_data:describe_data"

    X: pd.DataFrame
    y: pd.Series  # all NaN without a target
    weights: pd.Series | None
    kept: pd.DataFrame
    target: str  # the column's name in the file; empty without one
    missing_codes: dict[str, list]  # as applied, with those that the file declares
    labels: Labels
    account: Account
    others: dict[str, set[str]]  # by predictor, the folded words of only the rows filtered out
    spec: DataSpec  # as typed, so it may name rows outside the filter

    def label(self, column: str) -> str:
        return self.labels.columns.get(column, column)

    def target_value(self, typed: object) -> object:
        """The target's value whose label was typed, or else what was typed."""
        values = self.y.unique().tolist()
        meant = (v for v in values if fold(self.value_label(self.target, v)) == fold(typed))
        return typed if typed is None or typed in values else next(meant, typed)

    def value_label(self, column: str, value: object) -> str:
        return self.labels.of_value(column, value)


@dataclass(frozen=True)
class _Roles:
    target: str | None
    weight: str | None
    kept: dict[str, str]  # the caller's spelling, and the file's
    rules: dict[str, object]  # the filter
    predictors: list[str]
    named: set[str]  # the predictors that no mere pattern chose
    text: list[str]

    @property
    def modelled(self) -> list[str]:
        return [*self.predictors, *filter(None, [self.target])]

    @property
    def loaded(self) -> list[str]:
        return [*self.modelled, *filter(None, [self.weight]), *self.kept.values(), *self.rules]


def load_study(
    data: DataSpec | str | Path,
    target: str | None,
    predictors: Iterable[str],
    *,
    keep: Iterable[str | None] = (),
    ratings: bool = True,
    **settings: Any,
) -> Study:
    """Load the columns that a study uses, and the rows that pass the filter and have an outcome.

    `data` is a DataSpec, or a path with a DataSpec's `settings`. `keep` names columns with another
    role, such as a segment; like the target and the weight, they are never predictors.
    `ratings=False` skips the search for don't-know codes, and admits infinite predictors.

    >>> from drivers_lib import example_data, load_study
    >>> study = load_study(example_data("call_centre.csv"), "overall", ["Q2*"], weight="weight")
    >>> list(study.X), study.y.name
    (['Q20', 'Q22'], 'overall')
    """
    spec = replace(data, **settings) if isinstance(data, DataSpec) else DataSpec(data, **settings)
    source = spec.open()
    roles = _roles(source, spec, target, predictors, keep)
    if not roles.predictors:
        raise DriversError("predictors must name a column that has no other role.")
    shared = not isinstance(spec.missing_codes, Mapping)
    real = codes_by_column(spec.real_codes, source.columns, roles.modelled)
    codes = codes_by_column(spec.missing_codes, source.columns, roles.modelled)
    if shared:
        codes = {name: _without(listed, real.get(name, [])) for name, listed in codes.items()}
    forced = code_kinds(roles.rules, roles.kept.values())
    forced.update((name, "text") for name in roles.text)
    table, named = load_labelled(source, roles.loaded, forced, codes, spec.labels)
    table.refuse_doubts([*roles.modelled, *([roles.weight] if roles.weight else [])])
    whole = without_codes(table.frame, codes)
    vouched = {name for name in real if real[name] and isinstance(spec.real_codes, Mapping)}
    whole = kinds.with_named_codes(whole, roles.modelled, named, source.scales | vouched)
    inside = filters.filtered(source.name, whole, roles.rules, named)
    frame, rows_left_out = _chosen_rows(source.name, whole, inside, roles)
    left_out = _unfit_predictors(source.name, whole, frame, roles, ratings=ratings)
    roles = replace(roles, predictors=[name for name in roles.predictors if name not in left_out])
    # Codes are judged on the whole file, in which a scale shows best.
    if ratings:
        suspects = suspect_codes(whole[roles.modelled], roles.target, named, real)
        checks.refuse_suspects(source.name, frame, suspects)
    if shared and codes:
        erased = erased_answers(table.frame, {name: codes[name] for name in roles.modelled})
        checks.refuse_erasing(source.name, table.frame, erased, codes)
    outcome = [roles.target] if roles.target else []
    checks.refuse_infinite(source.name, frame[roles.modelled if ratings else outcome])
    account = Account(
        source.name,
        source.form,
        source.notes,
        source.footers,
        remarks_on(table, frame[roles.modelled]),
        len(whole),
        rows_left_out,
        filters.conditions(frame, roles.rules, named),
        {name: "has another role" for name in roles.kept.values() if name in roles.named}
        | left_out,
        codes_met(source, table, inside, codes, roles.modelled),
    )
    by_value = any(not isinstance(rule, Mapping) for rule in roles.rules.values())
    applied = {
        name: list(dict.fromkeys([*table.declared.get(name, []), *codes.get(name, [])]))
        for name in roles.modelled
    }
    return Study(
        X=frame[roles.predictors],
        y=frame[roles.target] if roles.target else pd.Series(np.nan, frame.index),
        weights=frame[roles.weight] if roles.weight else None,
        kept=frame[list(roles.kept.values())].set_axis(list(roles.kept), axis=1),
        target=roles.target or "",
        missing_codes={name: listed for name, listed in applied.items() if listed},
        labels=_distinct(named.within(frame), roles.modelled),
        account=account,
        others=words_of_others(table, inside, account, roles.predictors) if by_value else {},
        spec=spec,
    )


def _roles(
    source: Source,
    spec: DataSpec,
    target: str | None,
    patterns: Iterable[str],
    keep: Iterable[str | None],
) -> _Roles:
    columns, exact = source.columns, set(source.columns)
    target, weight = (name and find_column(name, columns) for name in (target, spec.weight))
    if target and target == weight:
        raise DriversError(f"{target!r} cannot be both the target and the weight.")
    kept = {name: find_column(name, columns) for name in keep if name}
    matches = {k: [k] if k in exact else match_columns(k, columns) for k in as_list(patterns)}
    chosen = dict.fromkeys(name for found in matches.values() for name in found)
    return _Roles(
        target,
        weight,
        kept,
        rules_by_column(spec.filter, columns),
        [name for name in chosen if name not in (target, weight, *kept.values())],
        {found[0] for pattern, found in matches.items() if fold(found[0]) == fold(pattern)},
        find_columns(spec.text, columns),
    )


def _without(codes: list, real: list) -> list:
    return [code for code in codes if code not in real and code not in numbers_among(real)]


def _chosen_rows(
    file: str, frame: pd.DataFrame, kept: np.ndarray, roles: _Roles
) -> tuple[pd.DataFrame, dict[LeftOut, int]]:
    """The rows to analyse, and how many others there are for each reason."""
    remaining = {LeftOut.FILTER: kept.sum()}
    if roles.target:
        kept = kept & frame[roles.target].notna().to_numpy()
        if not kept.any():
            raise DriversError(
                f"{file}, column {roles.target!r} has no outcome in the chosen rows. "
                "Check target, filter and missing_codes."
            )
        remaining[LeftOut.OUTCOME] = kept.sum()
    if roles.weight:
        checks.check_weights(file, frame.loc[kept, roles.weight])
        kept = kept & (frame[roles.weight] > 0).to_numpy()
        remaining[LeftOut.WEIGHT] = kept.sum()
    steps = zip(remaining.items(), [len(frame), *remaining.values()], strict=False)
    lost = {reason: int(before - after) for (reason, after), before in steps if before > after}
    if lost:
        frame = pd.DataFrame({k: without_unused(column) for k, column in frame[kept].items()})
    return frame, lost


def _unfit_predictors(
    file: str, whole: pd.DataFrame, chosen: pd.DataFrame, roles: _Roles, *, ratings: bool
) -> dict[str, str]:
    """The predictors to leave out, with the reason. An unfit one that was named is refused."""
    left_out = {}
    for name in roles.predictors:
        named, answers = name in roles.named, chosen[name].dropna()
        if name in roles.rules and answers.nunique() == 1 and len(roles.predictors) > 1:
            left_out[name] = "has one value under the filter"
        elif reason := None if name in roles.text else kinds.unfit(whole[name], ratings=ratings):
            if named:
                checks.refuse_unfit(file, answers, reason)
            left_out[name] = reason
        elif answers.empty:
            left_out[name] = "has no answers in the chosen rows"
        elif not named and (reason := kinds.bookkeeping(whole[name])):
            left_out[name] = reason
    if len(left_out) == len(roles.predictors):
        reasons = listing(f"{name!r} {reason}" for name, reason in left_out.items())
        raise DriversError(f"predictors matches no usable column of {file}: {reasons}.")
    return left_out


def _distinct(labels: Labels, columns: list[str]) -> Labels:
    """Columns that share a label, as in a battery of questions, are told apart by their names."""
    uses = Counter(labels.columns.get(name, name) for name in columns)
    shared = {k: f"{text} ({k})" for k, text in labels.columns.items() if uses[text] > 1}
    return replace(labels, columns=labels.columns | shared)
