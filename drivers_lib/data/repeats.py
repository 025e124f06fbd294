"""Rows that are of one customer or specimen, and so must stay together in every split."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pandas as pd

from drivers_lib.data.codes import columns_of
from drivers_lib.data.columns import load_columns
from drivers_lib.data.kinds import ID_WORDS
from drivers_lib.data.names import find_column, words_of
from drivers_lib.data.source import Source
from drivers_lib.data.spec import DataSpec

AUTO = "auto"
FEWEST_IDS = 20  # fewer values than this name groups, such as branches
MOST_ROWS_EACH = 120  # as do values with more rows than ten years have months
SUBJECTS = {"account", "applicant", "application", "borrower", "client", "cust", "customer", "loan"}
SUBJECTS |= {"member", "patient", "person", "sample", "specimen", "subject", "user"}
NUMBERED = ID_WORDS | {"no", "nr", "num", "number", "key", "ref", "code", "name"}


@dataclass(frozen=True)
class Repeats:
    ids: pd.Series  # for each of a study's rows, a number from 0 that the rows of one case share
    column: str | None  # that says so; none if neighbouring rows share a continuous outcome

    @property
    def explanation(self) -> str:
        sign = f"the same {self.column}" if self.column else "the same outcome, next to each other,"
        return (
            f"Rows with {sign} are taken to be one case, and stay together in every split: "
            f"{len(self.ids):,} rows are {self.ids.nunique():,} cases."
        )


def find_repeats(
    spec: DataSpec,
    source: Source,
    y: pd.Series,
    id_column: str,
    *,
    taken: Collection[str],
    identifiers: Collection[str] = (),
) -> Repeats | None:
    """None if no case has two rows. `auto` tries `identifiers`, and names that are not `taken`."""
    columns = spec.columns(source)
    if id_column == AUTO:
        stated = [name for name, kind in (spec.kinds or {}).items() if kind == "id"]
        identifiers = [*stated, *identifiers]
        named = [name for name in columns if name in stated or _names_a_case(name)]
        names = [k for k in dict.fromkeys([*named, *identifiers]) if k not in taken]
        names = [name for name in names if columns.count(name) == 1]
    else:
        names = [find_column(id_column, columns)]
    frame = load_columns(spec, source, groups=names).frame.loc[y.index] if names else pd.DataFrame()
    if id_column == AUTO:
        names = likely_ids(frame[names], identifiers)
    if names and (ids := numbered(frame[names[0]])).duplicated().any():
        return Repeats(ids, names[0])
    return _replicates(y) if id_column == AUTO else None


def likely_ids(frame: pd.DataFrame, identifiers: Collection[str]) -> list[str]:
    """The widest grouping, which is the safe one, first: a customer's loans have ids too."""
    fewest = max(FEWEST_IDS, len(frame) / MOST_ROWS_EACH)
    names = [
        name
        for name, column in columns_of(frame)
        if name in identifiers or (_names_a_case(name) and not _is_sum_lent(column))
        if column.nunique() >= fewest
    ]
    return sorted(names, key=lambda name: numbered(frame.loc[:, name]).max())


def _is_sum_lent(column: pd.Series) -> bool:
    """Numbers under the bare name loan are amounts, unless they count the loans off."""
    if words_of(str(column.name)) != ["loan"] or column.dtype != float:
        return False
    return bool((column % 1 > 0).any() or column.max() - column.min() > 2 * column.nunique())


def _names_a_case(name: str) -> bool:
    """Such as id, customer or loan_no, but not branch_id or loan_amount."""
    words = set(words_of(name))
    glued = len(words) == 1 and name.casefold().removesuffix("id") in SUBJECTS
    return glued or (bool(words & (SUBJECTS | ID_WORDS)) and words <= SUBJECTS | NUMBERED)


def numbered(column: pd.Series) -> pd.Series:
    """A row with no id is a case of its own."""
    ids = pd.factorize(column)[0]
    ids[ids < 0] = ids.max() + 1 + np.arange((ids < 0).sum())
    return pd.Series(ids, column.index)


def _replicates(y: pd.Series) -> Repeats | None:
    """Runs of one outcome, unless the outcome is a rating, or the file is merely sorted by it."""
    if y.dtype != float or y.nunique() < FEWEST_IDS:
        return None
    runs = (y != y.shift()).cumsum() - 1
    sizes = runs.value_counts()
    is_sorted = y.is_monotonic_increasing or y.is_monotonic_decreasing
    by_chance = float((y.value_counts(normalize=True) ** 2).sum())
    if (is_sorted and sizes.nunique() > 1) or 1 - len(sizes) / len(y) < 0.05 + 2 * by_chance:
        return None
    return Repeats(runs, None)
