"""What a column is, beyond numbers or categories: an identifier, a date, free text, a code."""

import re
from collections import Counter

import numpy as np
import pandas as pd

from drivers_lib.data.labels import Labels
from drivers_lib.data.numerals import plain
from drivers_lib.data.vocabulary import is_scale, means_no_answer

MOST_LEVELS = 50  # of a categorical driver among ratings
_DATE = (
    r"(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d\d(\d\d)?"
    r"|\d\d?[ -][^\W\d]{3,9}\.?[ -]\d{2,4}"
    r"|\d\d?(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)\d\d(\d\d)?"
    r"|[^\W\d]{3,9}\.? \d\d?, \d{4})([ T:]\d.*)?|\d\d?:\d\d:\d\d.*"
)
_ID_WORDS = frozenset(
    ["id", "uid", "uuid", "respid", "respnum", "respondent", "caseid", "serial", "record"]
)


def words_of(name: str) -> list[str]:
    """The words in a name such as loan_id or ResponseId."""
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold())


def unfit(column: pd.Series, *, ratings: bool) -> str | None:
    """Why a column cannot be a predictor, in words that follow "it"."""
    answers = int(column.count())
    if not answers:
        return "is empty"
    if column.dtype == float:
        return None
    levels = column.cat.categories.to_series().head(200).astype(str)
    if levels.str.fullmatch(_DATE).mean() > 0.9:
        return "holds dates"
    distinct = len(column.cat.categories)
    if (distinct == answers >= 10) or (distinct > 20 and distinct > answers / 2):
        wordy = levels.str.count(" ").mean() > 2
        return "is free text" if wordy else "is an identifier, or text that seldom repeats"
    if ratings and distinct > MOST_LEVELS:
        return f"has more than {MOST_LEVELS} categories"
    return None


def bookkeeping(column: pd.Series) -> str | None:
    """Why numbers are no predictor unless they are asked for by name."""
    if _is_row_number(column):
        return "is an identifier"
    if column.dtype == float and column.min() >= 19000101 and column.max() < 21000101:
        typed = column.dropna().head(1000).map(plain)
        days = pd.to_datetime(typed, format="%Y%m%d", errors="coerce")
        return "holds dates" if days.notna().all() else None
    return None


def _is_row_number(column: pd.Series) -> bool:
    """Whole numbers that never repeat, and are named as identifiers or just count the rows."""
    if column.dtype != float or len(column) < 10 or not column.head(1000).is_unique:
        return False
    values = column.to_numpy()
    if not (values == np.round(values)).all() or not column.is_unique:
        return False
    words = words_of(str(column.name))
    named = not _ID_WORDS.isdisjoint(words) or words[-1:] in (["no"], ["nr"], ["number"])
    return named or (len(values) > 30 and values[0] in (0, 1) and (np.diff(values) == 1).all())


def with_named_codes(
    frame: pd.DataFrame, columns: list[str], labels: Labels, scales: frozenset[str]
) -> pd.DataFrame:
    """Make categories of labelled numbers that name things, such as regions.

    A rating shows itself by its declared measure, unlabelled steps, the words of a scale, or
    labels that other questions share. The categories stay codes, so that a saved model fits the
    file that it came from.
    """
    uses = Counter(tuple(named.items()) for named in labels.values.values())
    frame = frame.copy(deep=False)
    for name in columns:
        named = labels.values.get(name, {})
        alone = uses[tuple(named.items())] == 1
        if named and alone and name not in scales and _names_things(frame[name], named):
            frame[name] = frame[name].astype("category").cat.rename_categories(plain)
    return frame


def _names_things(column: pd.Series, named: dict[float | str, str]) -> bool:
    values = column.dropna().unique().tolist()
    if column.dtype != float or not all(value in named for value in values):
        return False
    texts = [named[value] for value in values if not means_no_answer(named[value])]
    return len(texts) > 2 and not is_scale(named.values())
