"""How a file became a study, for the report's data section."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from drivers_lib.data.codebook import Codebook
from drivers_lib.data.codes import holds, names_nobody
from drivers_lib.data.names import fold
from drivers_lib.data.source import Source
from drivers_lib.data.table import Loaded, texts_where_missing


class LeftOut(StrEnum):
    FILTER = "Outside the filter"
    OUTCOME = "No outcome"
    WEIGHT = "A weight of zero"


@dataclass(frozen=True)
class Account:
    file: str
    form: str
    notes: list[str]
    footers: list[int]  # the rows under the table that hold totals or notes
    remarks: dict[str, list[str]]  # the start of a sentence, and the columns that end it
    rows_read: int
    rows_left_out: dict[LeftOut, int]
    conditions: dict[str, str]  # the filter, in words, by column
    columns_left_out: dict[str, str]  # with words that follow "it"
    codes_met: dict[str, list]  # the missing codes that occur, by column


def codes_met(
    source: Source, table: Loaded, inside: np.ndarray, book: Codebook, columns: list[str]
) -> dict[str, list]:
    """The codes that occur in the rows inside the filter."""
    met, worded = {}, []
    for name in (name for name in columns if book[name].missing or table.met[name]):
        column = table.frame.loc[inside, name]
        met[name] = table.met[name] if column.hasnans else []
        if not inside.all() and not all(map(names_nobody, met[name])):
            worded.append(name)
        met[name] = met[name] + [c for c in book[name].missing if holds(column, [c]).any()]
    # Words became NaN as the whole file was read, so only its cells can say whose they were.
    for name, texts in texts_where_missing(source, table.frame.loc[inside, worded]).items():
        others = [code for code in table.met[name] if not names_nobody(code)]
        foreign = [code for code in others if fold(code) not in map(fold, texts)]
        met[name] = [code for code in met[name] if code not in foreign]
    return {name: found for name, found in met.items() if found}


def words_of_others(
    table: Loaded, inside: np.ndarray, account: Account, columns: list[str]
) -> dict[str, set[str]]:
    """The categories and worded codes that occur only outside the filter."""
    words = {}
    for name in columns:
        column, own = table.frame[name], account.codes_met.get(name, [])
        everyones = table.met[name]
        if column.dtype != float:
            everyones, own = [*everyones, *column.cat.categories], [*own, *column[inside].unique()]
        words[name] = set(map(fold, everyones)) - set(map(fold, own))
    return words


def remarks_on(table: Loaded, columns: list[str]) -> dict[str, list[str]]:
    remarks: dict[str, list[str]] = {}
    for name in columns:
        for remark in table.parsed[name].remarks:
            remarks.setdefault(remark, []).append(name)
    return remarks
