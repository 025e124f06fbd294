"""The rows and columns of one study: chosen, checked, and accounted for."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from drivers_lib.core.disclosure import FEWEST_PEOPLE
from drivers_lib.core.display import Displayed
from drivers_lib.core.errors import DriversError, listing
from drivers_lib.data import checks, filters
from drivers_lib.data.account import Account, LeftOut, codes_met, remarks_on, words_of_others
from drivers_lib.data.codebook import Codebook, Entry, Kind
from drivers_lib.data.codes import columns_of, without_unused
from drivers_lib.data.columns import Columns, load_columns
from drivers_lib.data.directions import oriented
from drivers_lib.data.labels import Labels, labels_of
from drivers_lib.data.names import find_column, fold
from drivers_lib.data.predictors import UNFIT, named_codes, shaped, unfit
from drivers_lib.data.repeats import AUTO, Repeats, find_repeats
from drivers_lib.data.roles import NO_PREDICTOR, Roles, roles_of
from drivers_lib.data.source import Source
from drivers_lib.data.spec import DataSpec, Files

Rows = TypeVar("Rows", pd.Series, pd.DataFrame)


@dataclass(frozen=True, repr=False)
class Study(Displayed):
    """Columns are float64 or category, with NaN for gaps; the index is the row in the file."""

    _overview = "about_data:describe_data"

    X: pd.DataFrame
    y: pd.Series  # all NaN without a target
    weights: pd.Series | None
    kept: pd.DataFrame  # with `wave` and `period`, where the spec makes them
    target: str  # the column's name in the file; empty without one
    codebook: Codebook
    account: Account
    others: dict[str, set[str]]  # by predictor, the folded words of only the rows filtered out
    spec: DataSpec  # as typed, so it may name rows outside the filter
    people: pd.Series | None = None  # whose row each is, where a person has several
    repeats: Repeats | None = None  # if `id_column` was given, and some rows are of one case
    ratings: bool = True  # whether answers may have been recoded

    @cached_property
    def labels(self) -> Labels:
        return self.codebook.labels

    @property
    def missing_codes(self) -> dict[str, list]:
        """As applied, with those that the file declares."""
        return {name: list(entry.missing) for name, entry in self.codebook.items() if entry.missing}

    def label(self, column: str) -> str:
        return self.labels.columns.get(column, column)

    def once_each(self, column: pd.Series) -> pd.Series:
        return _once_each(column, self.people)

    def target_value(self, typed: object) -> object:
        """The target's value whose label was typed, or else what was typed."""
        values = self.y.unique().tolist()
        meant = (v for v in values if fold(self.value_label(self.target, v)) == fold(typed))
        return typed if typed is None or typed in values else next(meant, typed)

    def value_label(self, column: str, value: object) -> str:
        return self.labels.of_value(column, value)


@dataclass(frozen=True)
class Stacking:
    """Of a source that has several rows for each row of its file, such as one for each brand."""

    known: Codebook  # what is said of the columns that it made
    groups: pd.Series
    people: pd.Series


def load_study(
    data: DataSpec | Files,
    target: str | None,
    predictors: Iterable[str],
    *,
    keep: Iterable[str | None] = (),
    ratings: bool = True,
    id_column: str | None = None,
    **settings: Any,
) -> Study:
    """Load the columns that a study uses, and the rows that pass the filter and have an outcome.

    `data` is a DataSpec, or a path or DataFrame with a DataSpec's `settings`. `keep` names columns
    with another role, such as a segment; like the target and the weight, they are no predictors.
    `ratings=False` is for scorecards: the columns stay as the file has them, codes and all.
    `id_column` says which rows are of one customer or specimen; "auto" looks for signs of that.

    >>> from drivers_lib import example_data, load_study
    >>> study = load_study(example_data("call_centre.csv"), "overall", ["Q2*"], weight="weight")
    >>> list(study.X), study.y.name
    (['Q20', 'Q22'], 'overall')
    """
    spec = DataSpec.of(data, **settings)
    source = spec.open()
    roles = roles_of(spec, spec.columns(source), target, predictors, keep, ratings=ratings)
    study = study_of(spec, source, roles)
    return _with_repeats(study, source, roles, id_column) if id_column else study


def _with_repeats(study: Study, source: Source, roles: Roles, id_column: str) -> Study:
    left_out = study.account.columns_left_out
    repeats = find_repeats(
        study.spec,
        source,
        study.y,
        id_column,
        identifiers=[name for name, why in left_out.items() if why.startswith(UNFIT[Kind.ID])],
        taken=[study.target, roles.weight or "", *roles.named, *roles.kept.values(), *roles.rules],
    )
    name = repeats.column if repeats else None
    if id_column != AUTO:
        name = find_column(id_column, study.spec.columns(source))
    if name not in study.X:
        return replace(study, repeats=repeats)
    if study.X.shape[1] == 1:
        raise DriversError(NO_PREDICTOR)
    account = replace(study.account, columns_left_out=left_out | {str(name): UNFIT[Kind.ID]})
    codebook = Codebook({k: entry for k, entry in study.codebook.items() if k != name})
    X = study.X.drop(columns=name)
    return replace(study, X=X, codebook=codebook, account=account, repeats=repeats)


def study_of(
    spec: DataSpec, source: Source, roles: Roles, *, stacking: Stacking | None = None
) -> Study:
    target, weight = ([name] if name else [] for name in (roles.target, roles.weight))
    people = stacking.people if stacking else None
    found = load_columns(
        spec, source, answers=roles.modelled, groups=roles.kept.values(), others=weight,
        known=stacking.known if stacking else None, raw=not roles.ratings,
    )  # fmt: skip
    parts = [part for name in roles.modelled for part in found.ingredients.get(name, [])]
    found.table.refuse_doubts([*roles.modelled, *parts, *weight])
    whole, book = found.frame, found.book
    inside = filters.filtered(source.name, whole, roles.rules, book)
    frame, rows_left_out = _chosen_rows(source, whole, inside, roles)
    left_out = _unfit_predictors(source, found, frame, roles)
    roles = replace(roles, predictors=[name for name in roles.predictors if name not in left_out])
    checks.check_answers(spec, source, found, frame, roles)
    X: dict[str, pd.Series] = {}
    for name in roles.predictors:
        for column, entry in shaped(whole[name], book[name], ratings=roles.ratings):
            # A choice that only others made, or a few people, is not this report's to name.
            if not entry.choice or _once_each(column[frame.index], people).sum() >= FEWEST_PEOPLE:
                X[entry.name], book[entry.name] = column, entry
    if not X:
        raise DriversError(f"In {source.name}, too few people made any choice of the predictors.")
    y = pd.Series(np.nan, frame.index)
    if roles.target:
        outcome, y = whole[roles.target], frame[roles.target]
        book[roles.target] = _as_outcome(outcome, book[roles.target])
        if book[roles.target].kind is Kind.CATEGORY:
            y = without_unused(named_codes(outcome).loc[frame.index])
        if roles.ratings:  # on the whole file, so that every report of a batch reads a scale alike
            within = stacking.groups if stacking else None
            items = {k: whole[k] for k in parts if book[k].kind is Kind.RATING} | X
            book = oriented(pd.DataFrame(items, copy=False), outcome, book, within=within)
    if rows_left_out:
        X = {k: without_unused(each) for k, each in columns_of(pd.DataFrame(X).loc[frame.index])}
    read = [name for name in dict.fromkeys([*roles.modelled, *parts]) if name in found.table.parsed]
    account = Account(
        source.name,
        source.form,
        source.notes,
        source.footers,
        remarks_on(found.table, read),
        len(whole),
        rows_left_out,
        filters.conditions(_once_each(frame[list(roles.rules)], people), roles.rules, book),
        {name: "has another role" for name in roles.kept.values() if name in roles.named}
        | left_out,
        codes_met(source, found.table, inside, book, read),
    )
    by_value = any(not isinstance(rule, Mapping) for rule in roles.rules.values())
    worded = [name for name in roles.predictors if name in read] if by_value else []
    in_use = [*target, *X, *parts, *weight, *roles.kept.values(), *roles.rules]
    return Study(
        X=pd.DataFrame({str(k): each for k, each in X.items()}, copy=False),  # as plain text
        y=y.rename(str(roles.target)) if roles.target else y,
        weights=frame[roles.weight] if roles.weight else None,
        kept=frame[list(roles.kept.values())].set_axis(list(map(str, roles.kept)), axis=1),
        target=str(roles.target or ""),
        codebook=_distinct(Codebook({k: _own(book[k], frame, roles) for k in in_use}), list(X)),
        account=account,
        others=words_of_others(found.table, inside, account, worded),
        spec=spec,
        ratings=roles.ratings,
    )


def _once_each(rows: Rows, people: pd.Series | None) -> Rows:
    """A value is rare by the people who have it, however many rows each of them has."""
    if people is None:
        return rows
    pairs = pd.DataFrame(rows).join(people.rename("(person)"))
    return rows.loc[~pairs.duplicated()]


def _chosen_rows(
    source: Source, frame: pd.DataFrame, kept: np.ndarray, roles: Roles
) -> tuple[pd.DataFrame, dict[LeftOut, int]]:
    """The rows to analyse, and how many others there are for each reason."""
    remaining = {LeftOut.FILTER: kept.sum()}
    if roles.target:
        kept = kept & frame[roles.target].notna().to_numpy()
        if not kept.any():
            raise DriversError(
                f"{source.name}, column {roles.target!r} has no outcome in the chosen rows. "
                "Check target, filter and missing_codes."
            )
        remaining[LeftOut.OUTCOME] = kept.sum()
    if roles.weight:
        checks.check_weights(source, frame.loc[kept, roles.weight])
        kept = kept & (frame[roles.weight] > 0).to_numpy()
        remaining[LeftOut.WEIGHT] = kept.sum()
    steps = zip(remaining.items(), [len(frame), *remaining.values()], strict=False)
    lost = {reason: int(before - after) for (reason, after), before in steps if before > after}
    if lost:
        frame = pd.DataFrame({k: without_unused(column) for k, column in frame[kept].items()})
    return frame, lost


def _unfit_predictors(
    source: Source, found: Columns, chosen: pd.DataFrame, roles: Roles
) -> dict[str, str]:
    """The predictors to leave out, with the reason. Unfit text that was named is refused."""
    left_out = {}
    for name in roles.predictors:
        named, column = name in roles.named, found.frame[name]
        reason = unfit(column, found.book[name], ratings=roles.ratings)
        if name in roles.rules and chosen[name].nunique() == 1 and len(roles.predictors) > 1:
            left_out[name] = "has one value under the filter"
        elif reason and not named:
            left_out[name] = reason
        elif reason and (column.dtype != float or not column.count()):
            checks.refuse_unfit(source, chosen[name].dropna(), reason)
        elif not chosen[name].count():
            left_out[name] = "has no answers in the chosen rows"
        elif not named and name in found.ingredients.get(roles.target or "", []):
            left_out[name] = "goes into the outcome"
    if len(left_out) == len(roles.predictors):
        reasons = listing(f"{name!r} {reason}" for name, reason in left_out.items())
        raise DriversError(f"predictors matches no usable column of {source.name}: {reasons}.")
    return left_out


def _as_outcome(column: pd.Series, entry: Entry) -> Entry:
    """Any two values, such as Stayed and Left, can be the ends of an outcome."""
    if entry.ends or entry.kind is Kind.NUMBER or column.nunique() != 2:
        return entry
    return replace(entry, ends=tuple(column.dropna().drop_duplicates().sort_values()))


def _own(entry: Entry, chosen: pd.DataFrame, roles: Roles) -> Entry:
    """Without the labels of other rows' values, unless they are just the steps of a scale."""
    is_scale = entry.kind in (Kind.RATING, Kind.FLAG) and entry.name not in roles.rules
    if is_scale or not entry.values:
        return entry
    held = chosen[entry.name].dropna().unique().tolist()
    return replace(entry, values=labels_of(entry.values, held))


def _distinct(book: Codebook, columns: list[str]) -> Codebook:
    """Columns that share a label, as in a battery of questions, are told apart by their names."""
    uses = Counter(book[name].title for name in columns)
    shared = (book[name] for name in columns if book[name].label and uses[book[name].title] > 1)
    return book.retitled({entry.name: f"{entry.label} ({entry.name})" for entry in shared})
