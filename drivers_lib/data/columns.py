"""Some columns of a file, in all its rows, each as its entry in the codebook says."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from drivers_lib.core.errors import DriversError
from drivers_lib.data import cells, derive
from drivers_lib.data.bands import bands_in_order
from drivers_lib.data.codebook import Codebook, Entry, Kind, Origin
from drivers_lib.data.codes import (
    as_list,
    as_number,
    columns_of,
    holds,
    without_codes,
    without_unused,
)
from drivers_lib.data.dates import are_dates, as_dates, period_labels, periods
from drivers_lib.data.filters import rules_of
from drivers_lib.data.kinds import by_place, described
from drivers_lib.data.labels import ValueLabels, key, keyed
from drivers_lib.data.names import find_column, fold
from drivers_lib.data.numerals import lookalikes, plain
from drivers_lib.data.source import Source
from drivers_lib.data.spec import PERIOD, DataSpec
from drivers_lib.data.stated import stated_entries
from drivers_lib.data.table import Hints, Loaded, load
from drivers_lib.data.waves import refuse_other_ends

READ_AS: dict[Kind, cells.Kind] = {
    Kind.NUMBER: "number",
    Kind.CATEGORY: "text",
    Kind.MULTIPLE: "text",
    Kind.TEXT: "text",
}


@dataclass(frozen=True)
class Columns:
    frame: pd.DataFrame
    book: Codebook
    table: Loaded  # the file's own columns, with their missing codes still in them
    ingredients: dict[str, list[str]]  # by made column, all those that it comes from


def load_columns(
    spec: DataSpec,
    source: Source,
    *,
    answers: Iterable[str] = (),
    groups: Iterable[str] = (),
    others: Iterable[str] = (),
    known: Codebook | None = None,
    raw: bool = False,
) -> Columns:
    """Read the columns, settle their entries, and make those that the file lacks.

    The words of a scale among `answers` become its numbers, unless they are to stay `raw`.
    `groups` sort rows, as the filter's columns do: in them, 1.1 is not 1.10, and dates are dates.
    The entries that are `known`, from the rows that a model was fitted on, stand as they are.
    """
    columns, answers = spec.columns(source), list(answers)
    rules = rules_of(spec.filter, columns)
    recipes = _recipes(spec, columns, [*answers, *groups, *others, *rules])
    parts = [name for names in recipes.values() for name in names]
    names = list(dict.fromkeys([*answers, *others, *groups, *rules, *parts]))
    book = stated_entries(spec, source, names, [*answers, *parts]) | (known or {})
    codes = [*groups, *(name for name, rule in rules.items() if not isinstance(rule, Mapping))]
    units = {name: entry.cell_unit for name, entry in (known or {}).items()}
    table, book = _read(source, book, [k for k in names if k not in recipes], codes, units)
    frame = without_codes(table.frame, {k: list(e.missing) for k, e in book.items() if e.missing})
    for name, entry in (known or {}).items():
        if name in frame and (theirs := source.value_labels.get(name)) and entry.values:
            frame[name] = _in_known_codes(frame[name], keyed(theirs), entry)
        elif raw and entry.places and _holds_codes(table, entry):
            frame[name] = frame[name].map(entry.places).astype(float)
    book |= described(frame, book, source.scales)
    found = dict(columns_of(frame))
    for name in filter(found.__contains__, dict.fromkeys([*parts, *([] if raw else answers)])):
        found[name], book[name] = as_answers(found[name], book[name])
        if book[name].kind is Kind.RATING and not known:  # brands are checked before stacking
            refuse_other_ends(source, found[name])
        if _needs_numbers(found[name], book[name]):
            table.doubts.setdefault(name, _doubt(source, found[name], book[name]))
    for name in filter(found.__contains__, dict.fromkeys([*groups, *rules, *parts])):
        if _is_dated(found[name], book[name], rules.get(name)):
            found[name], book[name] = _dates(spec, source, found[name], book[name])
    for name, needed in recipes.items():
        made = pd.DataFrame({part: found[part] for part in needed})
        found[name], book[name] = _make(spec, book[name], made, book)
    return Columns(pd.DataFrame(found, copy=False), book, table, _all_ingredients(recipes))


def _recipes(spec: DataSpec, columns: list[str], wanted: list[str]) -> dict[str, list[str]]:
    """The made columns that are needed, each after those it reads, and with their names."""
    found: dict[str, list[str]] = {}
    needed = set(wanted)
    for name, recipe in reversed(list((spec.derive or {}).items())):
        parts = derive.ingredients(name, recipe, columns)
        if name in needed:
            found[name] = parts
            needed.update(parts)
    if spec.date and PERIOD in needed:
        found[PERIOD] = [find_column(spec.date, columns[: columns.index(PERIOD)])]
    return dict(reversed(found.items()))


def _all_ingredients(recipes: dict[str, list[str]]) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for name, parts in recipes.items():
        found[name] = [each for part in parts for each in [part, *found.get(part, [])]]
    return found


def _read(
    source: Source,
    stated: dict[str, Entry],
    names: list[str],
    codes: list[str],
    units: dict[str, str],
) -> tuple[Loaded, Codebook]:
    """The table, and the entries with what reading it showed."""
    kinds: dict[str, cells.Kind] = dict.fromkeys(codes, "code")
    told = (stated[name] for name in names if "kind" in stated[name].origins)
    kinds.update((entry.name, READ_AS[entry.kind]) for entry in told if entry.kind in READ_AS)
    missing = {name: list(stated[name].missing) for name in names if stated[name].missing}
    labels = {name: keyed(stated[name].values) for name in names if stated[name].values}
    special = {name: list(stated[name].special) for name in units}
    hints = Hints(kinds, missing, labels, units, special)
    table, book = load(source, names, hints), Codebook(stated)
    for name, parsed in table.parsed.items():
        entry = (
            stated[name]
            .told(Origin.FILE, values=source.value_labels.get(name))
            .told(Origin.FILE, values=parsed.labels, missing=table.declared.get(name))
        )
        if parsed.unit:  # the cells' own, which a saved model will look for
            origins = {**entry.origins, "unit": Origin.FILE}
            entry = replace(entry, unit=parsed.unit, origins=origins)
        if parsed.remarks:  # which plain numbers get none of
            entry = replace(entry, mark=parsed.mark)
        alike = name in kinds and bool(lookalikes(getattr(parsed.values, "categories", ())))
        book[name] = replace(entry, values=keyed(entry.values, by_spelling=alike))
    return table, book


def _holds_codes(table: Loaded, entry: Entry) -> bool:
    """Whether a scale's cells are numbers. Its words would have been read as steps already."""
    parsed = table.parsed.get(entry.name)
    if parsed is None or table.frame[entry.name].dtype != float:
        return False
    return parsed.words.isdisjoint(map(fold, entry.values.values()))


def _in_known_codes(column: pd.Series, theirs: ValueLabels, entry: Entry) -> pd.Series:
    """Another file may number the same answers otherwise. An answer that is new keeps its words."""
    ours = {fold(label): code for code, label in entry.values.items()}
    if all(ours.get(fold(label), code) == code for code, label in theirs.items()):
        return column

    def recoded(value: object) -> object:
        label = theirs.get(key(value))
        code = value if label is None else ours.get(fold(label), label)
        return code if column.dtype == float and not isinstance(code, str) else plain(code)

    moved = column.astype(object).map({value: recoded(value) for value in column.dropna().unique()})
    is_numbers = column.dtype == float and not any(isinstance(v, str) for v in moved.unique())
    return moved.astype(float) if is_numbers else moved.map(plain, "ignore").astype("category")


def as_answers(column: pd.Series, entry: Entry) -> tuple[pd.Series, Entry]:
    """Without the codes that are no answers, and with a scale's words as its numbers."""
    if entry.special:
        origin = entry.origins["special"]
        entry = replace(entry.told(origin, missing=entry.special), special=())
    if entry.missing and (coded := holds(column, entry.missing)).any():
        column = without_unused(column.mask(coded))
    if column.dtype == float:
        if entry.kind is Kind.RATING and entry.values and not entry.places:
            entry = by_place(entry, set(column.dropna().unique()))
            column = column.map(entry.places).astype(float) if entry.places else column
        return column, entry
    if entry.kind is Kind.ORDERED and not column.cat.ordered:
        return column.cat.reorder_categories(bands_in_order(list(column.cat.categories))), entry
    return (_numbered(column, entry) if _needs_numbers(column, entry) else column), entry


def as_numbers(source: Source, column: pd.Series, entry: Entry) -> pd.Series:
    """Texts that are the labels of numbers, or numbers themselves, as those numbers."""
    if (numbers := _numbered(column, entry)).dtype != float:
        raise DriversError(_doubt(source, column, entry).advice)
    return numbers


def _needs_numbers(column: pd.Series, entry: Entry) -> bool:
    return column.dtype != float and entry.kind in (Kind.RATING, Kind.NUMBER)


def _numbers(column: pd.Series, entry: Entry) -> list[float | None]:
    steps = {fold(text): code for code, text in entry.values.items() if isinstance(code, float)}
    return [steps.get(fold(text), as_number(text)) for text in column.cat.categories]


def _numbered(column: pd.Series, entry: Entry) -> pd.Series:
    """As it was, if some text has no number."""
    if None in (numbers := _numbers(column, entry)):
        return column
    values = np.array([*numbers, np.nan])[column.cat.codes.to_numpy()]
    return pd.Series(values, column.index, name=column.name)


def _doubt(source: Source, column: pd.Series, entry: Entry) -> cells.Doubt:
    pairs = zip(column.cat.categories, _numbers(column, entry), strict=True)
    strays = tuple(text for text, number in pairs if number is None)
    position = int(np.argmax(column == strays[0]))
    advice = (
        f"{source.where(entry.name, column.index[position])} holds {strays[0]!r}, but is a "
        f"{entry.kind}. If that means no answer, add it to missing_codes; otherwise correct it, "
        "number the words in labels, or list the column in categorical."
    )
    return cells.Doubt(position, advice, strays)


def _is_dated(column: pd.Series, entry: Entry, rule: object) -> bool:
    """Numbers may only look like dates, so a filter that gives numbers keeps them numbers."""
    if column.dtype != float or entry.is_stated("kind") or rule is None:
        return entry.kind is Kind.DATE
    typed = as_list(list(rule.values()) if isinstance(rule, Mapping) else rule)
    texts = [plain(value) for value in typed if value is not None and as_number(value) is None]
    return bool(texts) and not entry.values and are_dates(pd.Series(texts, dtype="category"))


def _dates(
    spec: DataSpec, source: Source, column: pd.Series, entry: Entry
) -> tuple[pd.Series, Entry]:
    try:
        dates = as_dates(column, spec.day_first)
    except DriversError as error:
        raise DriversError(f"{source.name}, {error}") from None
    names = keyed(period_labels(column, dates), by_spelling=True)
    return dates, replace(entry, kind=Kind.DATE).told(Origin.VALUES, values=names)


def _make(
    spec: DataSpec, entry: Entry, parts: pd.DataFrame, book: Codebook
) -> tuple[pd.Series, Entry]:
    if spec.date and entry.name == PERIOD:
        column, names, length = periods(parts.iloc[:, 0], spec.period)
        recipe = f"The {length} of {book[parts.columns[0]].title}"
        facts = {"kind": Kind.DATE, "label": length.capitalize(), "values": names, "recipe": recipe}
        entry = entry.told(Origin.PARAMS, **facts)
    else:
        column, entry = derive.derived(entry, (spec.derive or {})[entry.name], parts, book)
    entry = replace(entry, values=keyed(entry.values, by_spelling=entry.kind is Kind.DATE))
    frame = without_codes(column.to_frame(entry.name), {entry.name: list(entry.missing)})
    if entry.kind is Kind.DATE:
        return frame[entry.name], entry
    entry = described(frame, Codebook({entry.name: entry}), frozenset())[entry.name]
    if entry.kind is Kind.RATING:
        return as_answers(frame[entry.name], entry)
    return frame[entry.name], entry
