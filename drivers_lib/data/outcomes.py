"""A study's target as an outcome, in the reader's words."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from drivers_lib.core.errors import DriversError, listing, suggestion
from drivers_lib.core.outcome import Outcome
from drivers_lib.data.codebook import Codebook, Kind
from drivers_lib.data.codes import as_number
from drivers_lib.data.directions import oriented
from drivers_lib.data.labels import key
from drivers_lib.data.names import fold
from drivers_lib.data.numerals import plain
from drivers_lib.data.study import Study
from drivers_lib.data.vocabulary import are_bands

_LEFTOVERS = re.compile(r"(all |any |the )?(others?|rest|not?|none?)\b", re.I)
AS_A_SCALE = (
    "If they are the steps of a scale, number the words in labels, "
    "or list the column's codes in real_codes."
)


def outcome_of(study: Study, target_category: object = None) -> Outcome:
    """A number, or else two values, of which `target_category` is the yes or its label."""
    y = study.y
    labels = {value: study.value_label(study.target, value) for value in y.unique().tolist()}
    if len(labels) != 2 and target_category is None:
        if y.dtype != float or len(labels) == 1:
            raise DriversError(
                f"The target must be a number or have two values, but {study.target!r} holds "
                f"{listing(labels.values())}: check target, filter and missing_codes. " + AS_A_SCALE
            )
        return worded(study, Outcome.of_numbers(y))
    yes = study.target_value(target_category)
    known = set(labels) == {0, 1} if yes is None else key(yes) in map(key, labels)
    outcome = Outcome.of_two(y if known else y.map(labels), yes)  # a refusal then lists the labels
    return worded(study, replace(outcome, yes=y.iloc[outcome.values.argmax()]))


def worded(study: Study, outcome: Outcome) -> Outcome:
    answer = study.value_label(study.target, outcome.yes) if outcome.two_valued else ""
    return replace(outcome, question=study.label(study.target), answer=answer)


def as_levels(study: Study) -> Study:
    """An outcome of several words as the numbers 1, 2 and so on, if their order is known."""
    entry, y = study.codebook[study.target], study.y
    if y.dtype == float or y.nunique() < 3:
        return study
    texts = list(y.cat.categories)
    codes = {fold(label): code for code, label in entry.values.items() if isinstance(code, float)}
    if all(fold(text) in codes for text in texts):
        values = {codes[fold(text)]: text for text in texts}
    elif all(as_number(text) is not None for text in texts):
        values = {float(text): entry.value_label(text) for text in texts}
    elif entry.recipe or y.cat.ordered or are_bands(texts):
        values = {float(place): text for place, text in enumerate(texts, 1)}
    else:
        raise DriversError(
            f"family is ordinal, but nothing orders {listing(texts)}. Number them in labels."
        )
    numbers = pd.Series(np.array(list(values))[y.cat.codes], y.index, name=y.name)
    entry = replace(entry, kind=Kind.ORDERED, values=values, ends=(min(values), max(values)))
    book = Codebook(study.codebook | {entry.name: entry})
    return replace(study, y=numbers, codebook=oriented(study.X, numbers, book))


def called_yes(study: Study, typed: object) -> object:
    """Of two values, the one that was typed, or is labelled "Yes", or that a `map` singles out."""
    values = study.y.unique().tolist()
    if len(values) > 2 and (typed is not None or study.y.dtype != float):
        raise DriversError(
            f"{study.target!r} has {len(values)} values, not two: list those that count as yes in "
            f"top_box, and any that are no answer in missing_codes. {AS_A_SCALE}"
        )
    if len(values) != 2:
        return None
    if typed is not None:
        return _value(study, typed, "target_category")
    found = [v for v in values if fold(study.value_label(study.target, v)) == "yes"]
    rest = (study.spec.derive or {}).get(study.target, {}).get("else")
    if rest in values and _LEFTOVERS.match(str(rest)):
        found += [value for value in values if value != rest]
    return next(iter(found), None)


def top_box_of(study: Study, box: list[float | str] | float) -> Outcome:
    """Yes for the values in a list, or for a number and all above it."""
    y, places = study.y, study.codebook[study.target].places
    if places:  # the settings speak of the file's codes
        steps: dict[object, float] = {key(code): place for code, place in places.items()}
        box = [steps.get(key(v), v) for v in box] if isinstance(box, list) else steps.get(box, box)
    if isinstance(box, list):
        values = [_value(study, entry, "top_box") for entry in box]
        names = [study.value_label(study.target, value) for value in values]
        if any(as_number(name) is not None for name in names):  # a scale may label only its ends
            names = list(map(plain, values))
        inside, answer = y.isin(values), listing(names, last="or")
    elif y.dtype == float:
        inside, answer = y >= box, f"{plain(box)} or more" if y.max() > box else plain(box)
    else:
        raise DriversError(f"{study.target!r} holds categories, so top_box must be a list of them.")
    if inside.nunique() < 2:
        raise DriversError(
            f"top_box must take some rows and leave others, but {study.target!r} holds "
            f"{listing(map(plain, y.drop_duplicates().sort_values()), most=12)}."
        )
    outcome = Outcome.of_two(pd.Series(inside, dtype=float))
    return replace(outcome, question=study.label(study.target), answer=answer)


def _value(study: Study, typed: object, setting: str) -> object:
    """The target's value whose label was typed, or else the number that was."""
    value = study.target_value(typed)
    if value not in (values := study.y.unique().tolist()) and as_number(value) is None:
        labels = [study.value_label(study.target, each) for each in values]
        raise DriversError(f"{setting} names {typed!r}. {suggestion(typed, labels)}")
    return value
