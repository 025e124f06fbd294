"""`derive`: new columns from old ones, by four recipes. None of them runs code."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from drivers_lib.core.errors import DriversError, listing
from drivers_lib.data import filters
from drivers_lib.data.codebook import Codebook, Entry, Kind, Origin
from drivers_lib.data.codes import as_list, numbers_among
from drivers_lib.data.dates import span_of
from drivers_lib.data.names import find_column, fold, match_columns
from drivers_lib.data.numerals import plain

Recipe = Mapping[str, Any]
Result = tuple[pd.Series, Entry]
FORMS = "{from: age, bands: [30, 50]}, {from: Q3, map: {1: Low}}, {mean: [Q1, Q2]} or {from: dose, log: true}"  # fmt: skip  # noqa: E501
KEYS = [{"from", "bands"}, {"from", "map"}, {"from", "map", "else"}, {"mean"}, {"from", "log"}]


def ingredients(name: str, recipe: Recipe, columns: list[str]) -> list[str]:
    """The columns that a recipe reads: the file's, or ones made before it."""
    if not isinstance(recipe, Mapping) or set(recipe) not in KEYS or recipe.get("log") is False:
        raise DriversError(f"derive: {name!r} must be such as {FORMS}.")
    earlier = columns[: columns.index(name)]
    try:
        if "from" in recipe:
            return [find_column(str(recipe["from"]), earlier)]
        found = [k for each in as_list(recipe["mean"]) for k in match_columns(str(each), earlier)]
        if not found:
            raise DriversError("List the columns to take the mean of.")
    except DriversError as error:
        raise DriversError(f"derive: {name!r}: {error}") from None
    return list(dict.fromkeys(found))


def derived(entry: Entry, recipe: Recipe, parts: pd.DataFrame, book: Codebook) -> Result:
    """`entry` has what the params say of the new column, and `parts` its ingredients."""
    makers: dict[str, Callable[..., Result]] = {"bands": _bands, "map": _map, "log": _log}
    try:
        if "mean" in recipe:
            return _mean(entry, parts, book)
        (how,), column = set(recipe) & set(makers), parts.iloc[:, 0]
        return makers[how](entry, column, book[str(column.name)], recipe)
    except DriversError as error:
        raise DriversError(f"derive: {entry.name!r}: {error}") from None


def _numbers(column: pd.Series, origin: Entry) -> np.ndarray:
    if column.dtype != float:
        raise DriversError(f"{origin.name!r} holds no numbers. Use map to give its values some.")
    return column.to_numpy()


def _bands(entry: Entry, column: pd.Series, origin: Entry, recipe: Recipe) -> Result:
    """Each cut starts a band."""
    typed = as_list(recipe["bands"])
    cuts: list
    values: pd.Series
    if column.dtype != float and origin.kind is Kind.DATE:
        values, cuts = column.astype("datetime64[us]"), [span_of(cut)[0] for cut in typed]
        first, inner, last = "Before {}", "{} to before {}", "From {}"
    else:
        values, cuts = pd.Series(_numbers(column, origin)), numbers_among(typed)
        first, inner, last = "Under {}", "{} to under {}", "{} or more"
    if not cuts or len(cuts) < len(typed) or any(not a < b for a, b in pairwise(cuts)):
        raise DriversError("bands must list the values at which bands start, in rising order.")
    names = [inner.format(plain(low), plain(high)) for low, high in pairwise(cuts)]
    if values.dtype == float and not (values.dropna() % 1).any() and not any(c % 1 for c in cuts):
        names = [_whole_band(low, high - 1) for low, high in pairwise(cuts)]
    names = [first.format(plain(cuts[0])), *names, last.format(plain(cuts[-1]))]
    band = 1.0 + pd.Index(cuts).searchsorted(values.fillna(cuts[0]), side="right")
    facts = {"kind": Kind.ORDERED, "values": dict(enumerate(names, 1))}
    made = pd.Series(np.where(values.isna(), np.nan, band), column.index)
    return made, entry.told(Origin.PARAMS, **facts, recipe=f"Bands of {origin.title}")


def _whole_band(low: float, high: float) -> str:
    return plain(low) if low == high else f"{plain(low)} to {plain(high)}"


def _map(entry: Entry, column: pd.Series, origin: Entry, recipe: Recipe) -> Result:
    """Old values, or their labels, to new ones; or each new value with a list of its old ones."""
    if not isinstance(recipe["map"], Mapping):
        raise DriversError("map must be such as {1: Low, 2: Low, 3: High}.")
    pairs = [
        (new, old) if isinstance(new, list) else (old, new) for old, new in recipe["map"].items()
    ]
    targets = [*(new for _, new in pairs), *([recipe["else"]] if "else" in recipe else [])]
    chosen = np.full(len(column), len(pairs))
    for place, (old, _) in enumerate(pairs):
        chosen[filters.among(column, as_list(old), origin)] = place
    strays = column[(chosen == len(pairs)) & column.notna()].drop_duplicates().sort_values()
    if len(strays) and "else" not in recipe:
        raise DriversError(
            f"map leaves out {listing(map(origin.value_label, strays), most=6)} of "
            f"{origin.name!r}. Add them, or add else: with a value, or null for no answer."
        )
    chosen[(chosen == len(pairs)) & column.isna()] = -1
    known = [new for new in targets if new is not None]
    if all(isinstance(new, int | float) for new in known):
        made = pd.Series(np.array([*targets, None], dtype=float)[chosen], column.index)
    else:
        names = list(dict.fromkeys(map(plain, known)))  # in the order typed
        codes = np.array(
            [-1 if new is None else names.index(plain(new)) for new in [*targets, None]]
        )
        made = pd.Series(pd.Categorical.from_codes(codes[chosen], pd.Index(names)), column.index)
    return made, entry.told(Origin.PARAMS, recipe=f"A recode of {origin.title}")


def _log(entry: Entry, column: pd.Series, origin: Entry, recipe: Recipe) -> Result:
    if (low := _numbers(column, origin) <= 0).any():
        raise DriversError(
            f"{origin.name!r} holds {plain(column[low].iloc[0])} in row {column.index[low][0]}, "
            "which has no logarithm. Add it to missing_codes, or use bands."
        )
    facts = {"kind": Kind.NUMBER, "recipe": f"The natural logarithm of {origin.title}"}
    direction = origin.direction * origin.is_stated("direction")
    return pd.Series(np.log(column)), entry.told(Origin.PARAMS, **facts, direction=direction)


def _mean(entry: Entry, parts: pd.DataFrame, book: Codebook) -> Result:
    """Of the items that each row answered. Ratings are first put on one scale, one way round."""
    items = [book[name] for name in parts.columns]
    answers = pd.DataFrame({i.name: i.turned(_numbers(parts[i.name], i)) for i in items})
    answers.index = parts.index
    recipe = f"The mean of {listing((item.name for item in items), most=12)}"
    if not all(item.ends for item in items):
        return parts.mean(axis=1), entry.told(Origin.PARAMS, kind=Kind.NUMBER, recipe=recipe)
    low, high = ends = max((item.ends for item in items), key=[i.ends for i in items].count)
    for item in (item for item in items if item.ends != ends):
        place = (answers[item.name] - item.ends[0]) / np.ptp(item.ends)
        answers[item.name] = low + place * (high - low)
    if entry.against is None:  # else the rows that a model was fitted on have settled it
        entry = replace(entry, against=tuple(_against_the_rest(answers, items)))
    against = [i.name for i in items if fold(i.name) in map(fold, entry.against or ())]
    answers[against] = low + high - answers[against]
    if turned := [i.name for i in items if i.is_backward != (i.name in against)]:
        recipe += f", with {listing(turned, most=12)} reversed"
    firm = any(item.is_stated("direction") for item in items)
    facts = {"kind": Kind.RATING, "ends": ends, "direction": int(firm), "recipe": recipe}
    is_worded = all("more" in item.origins for item in items)
    entry = entry.told(Origin.PARAMS, **facts).told(Origin.WORDING, more=int(is_worded))
    return answers.mean(axis=1), entry


def _against_the_rest(answers: pd.DataFrame, items: list[Entry]) -> list[str]:
    """The items, such as "I often think of leaving", that fall as the theme rises."""
    correlations = answers.head(50_000).corr().fillna(0)
    theme = np.linalg.eigh(correlations)[1][:, -1]
    # The theme runs the way of the items whose direction is stated, or else of most items.
    votes = np.array([1 + len(items) * item.is_stated("direction") for item in items])
    theme *= np.sign(votes @ np.sign(theme) or theme[0])
    support = (
        (correlations.to_numpy() - np.eye(len(items))) @ np.sign(theme) / max(len(items) - 1, 1)
    )
    clear = support < -3 / np.sqrt(np.maximum(answers.count().to_numpy(), 1))
    return [
        i.name for i, no in zip(items, clear, strict=True) if no and not i.is_stated("direction")
    ]
