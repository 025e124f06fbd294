"""A study's predictors in the form that a model takes, and those that no model should."""

from dataclasses import replace

import pandas as pd

from drivers_lib.data.choices import choices_in, flags
from drivers_lib.data.codebook import Entry, Kind, Origin
from drivers_lib.data.kinds import MOST_LEVELS
from drivers_lib.data.names import Made
from drivers_lib.data.numerals import plain

# In words that follow "it".
UNFIT = {Kind.DATE: "holds dates", Kind.TEXT: "is free text", Kind.ID: "is an identifier"}


def unfit(column: pd.Series, entry: Entry, *, ratings: bool) -> str | None:
    """Why a column is no predictor, in words that follow "it"."""
    if not column.count():
        return "is empty"
    if entry.kind is Kind.ID and column.dtype != float:
        return "is an identifier, or text that seldom repeats"
    if entry.kind is Kind.CATEGORY and ratings and not entry.is_stated("kind"):
        many = column.dtype != float and len(column.cat.categories) > MOST_LEVELS
        return f"has more than {MOST_LEVELS} categories" if many else None
    return UNFIT.get(entry.kind)


def named_codes(column: pd.Series) -> pd.Series:
    """Numbers that name things become categories. They stay codes, so a saved model fits the file.

    Two codes need no such care: as a number they make the same model.
    """
    if column.dtype != float or column.nunique() < 3:
        return column
    return column.astype("category").cat.rename_categories(plain)


def shaped(column: pd.Series, entry: Entry, *, ratings: bool) -> list[tuple[pd.Series, Entry]]:
    """The column, or for multiple choice its flags. A scorecard's stay as the file has them."""
    if entry.kind is Kind.CATEGORY or (ratings and entry.kind is Kind.ORDERED):
        column = named_codes(column)
    elif ratings and entry.kind is Kind.FLAG and column.dtype != float and entry.ends:
        no, yes = entry.ends
        column = (column == yes).astype(float).where(column.notna())
        entry = replace(entry, ends=(0.0, 1.0), values={0.0: no, 1.0: yes})
    elif ratings and entry.kind is Kind.MULTIPLE and column.dtype != float:
        ticked = flags(column, choices_in(column, sure=True) or [])
        return [(flag, _choice(entry, choice)) for choice, flag in ticked.items()]
    return [(column, entry)]


def _choice(question: Entry, choice: str) -> Entry:
    return Entry(Made(f"{question.name}={choice}")).told(
        Origin.VALUES,
        kind=Kind.FLAG,
        label=f"{question.title}: {question.value_label(choice)}",
        ends=(0.0, 1.0),
        more=1,
        choice=(question.name, choice),
        missing=question.missing,
        recipe=f"A choice of {question.name}",
    )
