"""From a study and its settings to a fitted model."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
from sklearn.base import clone

from drivers_lib.core.bundle import example_data
from drivers_lib.core.errors import DriversError, check_choice, suggestion
from drivers_lib.core.outcome import Family, Outcome
from drivers_lib.data.codebook import Codebook, Entry, Kind, Origin
from drivers_lib.data.directions import oriented
from drivers_lib.data.filters import several_choices
from drivers_lib.data.names import find_column, fold, match_columns
from drivers_lib.data.outcomes import as_levels, called_yes, top_box_of, worded
from drivers_lib.data.predictors import named_codes
from drivers_lib.data.spec import DataSpec
from drivers_lib.data.study import Study, load_study
from drivers_lib.key_drivers.design import MOST_LEVELS, ColumnKey
from drivers_lib.key_drivers.estimator import ShapleyRegression
from drivers_lib.key_drivers.grouping import check_asked_together, time_column
from drivers_lib.key_drivers.metric import Measure, Metric
from drivers_lib.key_drivers.questions import Questions
from drivers_lib.key_drivers.result import KeyDrivers
from drivers_lib.key_drivers.stacking import BRAND, PERSON

# In a battery: a question's number, its stem up to the last separator, and the item.
PARTS = re.compile(r"(?:\S*\d\S*\s+)?(?P<stem>.{25,})(?:\s[-–—]|[:?])\s+(?P<item>\w.*)")
FEWEST_ITEMS = 3
NUMBERED = re.compile(r"[A-Z]{1,2}\d+[a-z]?(?:_\d+)*[.)] +([^\W\d].*)")


def analyse(
    study: Study,
    model: ShapleyRegression | None = None,
    *,
    top_box: list[float | str] | float | None = None,
    metric: str | None = None,
    goal: str = "auto",
    segment: str | None = None,
    focus: str | None = None,
    pooled: bool = False,
    min_base: int | None = None,
    respondent: str | None = None,
    resamples: int | None = None,
) -> KeyDrivers:
    """Fit a copy of `model`, whose groups, controls and signs may hold patterns of column names.

    `segment` and `respondent` name columns that the study keeps; its `id_column` serves for the
    latter. Brands and waves are controls, unless `pooled`. docs/key-drivers.md has the rest.

    >>> from drivers_lib import example_data, key_drivers, load_study
    >>> study = load_study(example_data("call_centre.csv"), "overall", ["Q2*"], keep=["region"])
    >>> result = key_drivers.analyse(study, top_box=8, segment="region", resamples=50)
    >>> result.outcome.label, len(result.comparison.segments)
    ('overall: 8 or more', 3)
    """
    if not isinstance(study, Study):
        raise DriversError("analyse takes a study: make one with load_study(data, target, names).")
    check_choice("goal", goal, ("auto", "raise", "lower"))
    check_choice("metric", metric, (*map(str, Measure), None))
    for column in filter(None, [segment, respondent]):
        check_kept(study, column)
    if min_base is not None and min_base < 1:
        raise DriversError(f"min_base must be 1 or more, not {min_base}.")
    if model is not None and model.family == Family.ORDINAL and top_box is None:
        study = as_levels(study)
    if segment and study.codebook[str(study.kept[segment].name)].kind is Kind.MULTIPLE:
        raise several_choices("segment", segment)
    time, brand = time_column(study, segment), _brand_column(study, segment, focus)
    model, X = _set_up(study, model or ShapleyRegression())
    if time:
        check_asked_together(study, time)
    within = [] if pooled else [k for k in (brand, time) if k and k not in (model.controls or [])]
    box = None if top_box is None else top_box_of(study, top_box)
    model.set_params(
        controls=[*(model.controls or []), *within],
        target_category=box.yes if box else called_yes(study, model.target_category),
    )
    X = X.assign(**{name: _as_control(study, name) for name in within})
    people = study.kept.get(respondent or PERSON, study.repeats.ids if study.repeats else None)
    model.fit(X, box.values if box else study.y, study.weights, respondent=people)
    if model.analysis_.design.people < (min_base or 0):
        raise DriversError(f"The study has fewer respondents than min_base, which is {min_base}.")
    outcome = replace(box, family=model.outcome_.family) if box else worded(study, model.outcome_)
    book, aim = _aim(study, outcome, goal)
    asked = Measure(metric) if metric else None
    scored = Metric.of_outcome(outcome, study.codebook[study.target], asked, aim)
    book = _without_stems(book, list(study.X.columns))
    book = _without_numbers(book, [study.target, *study.X.columns, *study.kept.columns])
    study = replace(study, people=people, codebook=book)
    outcome = replace(outcome, question=study.label(study.target))
    questions = Questions(
        study,
        model.analysis_.design,
        scored,
        Measure.TOP_BOX if asked is Measure.TOP_BOX else Measure.MEAN,
        segment,
        time,
        brand,
        focus and _focus(study, brand, focus),
        within,
        min_base,
    )
    return KeyDrivers(study, model, outcome, questions, resamples)


@cache
def example() -> KeyDrivers:
    """A result to try things on: a simulated survey of a call centre's customers.

    >>> from drivers_lib import key_drivers
    >>> key_drivers.example().importance.index[0]
    'Q18a'
    """
    source = DataSpec(example_data("call_centre.csv"), weight="weight", missing_codes=[99])
    study = load_study(source, "overall", ["Q*"], keep=["region"])
    model = ShapleyRegression(groups={"Resolution": ["Q18*"], "Agent": ["Q1[3-6]"]})
    return analyse(study, model, segment="region", resamples=100)


def check_kept(study: Study, column: str) -> None:
    if column not in study.kept:
        raise DriversError(f"The study lacks {column!r}: load it with keep=[{column!r}].")


def _set_up(study: Study, model: ShapleyRegression) -> tuple[ShapleyRegression, pd.DataFrame]:
    """A copy whose settings name columns, and the drivers with the controls that it names."""
    # The settings may name a column that the filter left nothing of, in one report of a batch.
    gone = [name for name in study.account.columns_left_out if name not in study.kept]
    controls = _matching(study, model.controls or [], [*study.X, *study.kept], gone, "controls")
    X = study.X.assign(**{k: _kept(study, k) for k in controls if k not in study.X})
    drivers, named = [name for name in X.columns if name not in controls], model.groups or {}
    groups = {k: _matching(study, each, drivers, gone, f"groups: {k}") for k, each in named.items()}
    signs = {find_column(k, [*X.columns, *gone]): sign for k, sign in (model.signs or {}).items()}
    return clone(model).set_params(
        controls=controls,
        groups={str(k): members for k, members in groups.items() if members or not named[k]},
        signs={name: sign for name, sign in signs.items() if name not in gone},
    ), X


def _matching(
    study: Study, patterns: Iterable[ColumnKey], columns: list[str], gone: list[str], setting: str
) -> list[str]:
    """A multiple-choice question stands for its flags."""
    choices = {k: e.choice[0] for k, e in study.codebook.items() if e.choice and k in columns}
    known = list(dict.fromkeys([*columns, *gone, *choices.values()]))
    try:
        names = [name for each in patterns for name in match_columns(str(each), known)]
    except DriversError as mistake:
        raise DriversError(f"{setting} must name drivers from predictors. {mistake}") from None
    names += [flag for flag, question in choices.items() if question in names]
    return [name for name in dict.fromkeys(names) if name in columns]


def _kept(study: Study, name: str) -> pd.Series:
    is_coded = study.codebook[name].kind in (Kind.CATEGORY, Kind.ORDERED)
    return named_codes(study.kept[name]) if is_coded else study.kept[name]


def _as_control(study: Study, name: str) -> pd.Categorical:
    """Rows without a value make one more group."""
    codes = pd.Categorical(study.kept[name]).codes
    if len(np.unique(codes)) > MOST_LEVELS:
        raise DriversError(
            f"{name} has {len(np.unique(codes)):,} values, and the limit is {MOST_LEVELS}: "
            "choose a longer period, filter the rows, or set pooled: true."
        )
    return pd.Categorical(codes)


def _brand_column(study: Study, segment: str | None, focus: str | None) -> str | None:
    """A file that has a row for each brand already names that column as its segment."""
    if BRAND in study.kept:
        return BRAND
    if focus is not None and segment is None:
        raise DriversError(
            "focus names a brand, so it needs stack, or the brands' column as segment."
        )
    is_brand = focus is not None or fold(segment) == "brand"
    return segment if is_brand else None


def _focus(study: Study, brand: str | None, typed: str) -> object:
    values = study.kept[str(brand)].dropna().unique().tolist()
    labels = [study.value_label(str(brand), value) for value in values]
    for value, label in zip(values, labels, strict=True):
        if fold(typed) in (fold(label), fold(value).removesuffix(".0")):
            return value
    raise DriversError(f"focus is {typed!r}, which is no brand here. {suggestion(typed, labels)}")


def _aim(study: Study, outcome: Outcome, goal: str) -> tuple[Codebook, int]:
    """The codebook with its directions final, and 1 if higher values of the outcome are better."""
    book, entry, y = study.codebook, study.codebook[study.target], study.y
    brands = study.kept.get(BRAND)
    side = 1  # -1 if the outcome's yes lies at the low end of its column
    if outcome.two_valued:
        high = y.to_numpy() if y.dtype == float else (y == (entry.ends or [None])[-1]).to_numpy()
        yes = outcome.values == 1
        side = -1 if high[yes].mean() < high[~yes].mean() else 1
    has_sides = y.dtype == float or bool(entry.ends)
    if goal != "auto" and has_sides:
        stated = entry.pointed(side * (1 if goal == "raise" else -1), Origin.PARAMS)
        book = Codebook(book | {study.target: stated})
    if not has_sides:  # a top box of categories is an outcome of its own
        box = replace(entry, kind=Kind.CATEGORY, ends=(0.0, 1.0), origins={"kind": Origin.VALUES})
        if goal != "auto":
            box = box.pointed(1 if goal == "raise" else -1, Origin.PARAMS)
        y = pd.Series(outcome.values, y.index, name=y.name)
        found = oriented(study.X, y, Codebook(book | {study.target: box}), within=brands)
        book, entry = Codebook(found | {study.target: entry}), found[study.target]
    elif book[study.target].direction != entry.direction or _is_open(entry, side):
        book = oriented(study.X, y, book, side if outcome.two_valued else 0, within=brands)
    entry = book[study.target] if has_sides else entry
    if entry.origins.get("direction") is Origin.UNCLEAR:
        raise DriversError(
            f"{study.target!r} falls as the ratings rise, and nothing shows which runs backward. "
            'Give the ratings their ends in scales, such as {"Q*": {worst: 5, best: 1}}, '
            "or set goal to raise or lower."
        )
    return book, side * entry.direction


def _is_open(entry: Entry, side: int) -> bool:
    """Whether the yes that the analyst chose could change what the study took for good."""
    origin = entry.origins.get("direction")
    return origin in (None, Origin.UNCLEAR) or (
        origin is Origin.ASSUMED and side != entry.direction
    )


def _without_numbers(book: Codebook, columns: list[str]) -> Codebook:
    """Label "S3. Region" as "Region", unless another column would read the same."""
    labels = {name: book[name].title for name in columns if name in book}
    short = {name: m[1] for name, label in labels.items() if (m := NUMBERED.fullmatch(label))}
    uses = Counter((labels | short).values())
    return book.retitled({name: words for name, words in short.items() if uses[words] == 1})


def _without_stems(book: Codebook, drivers: list[str]) -> Codebook:
    """Label a battery's items by their own words, unless another driver would read the same."""
    labels = {name: book[name].title for name in drivers}
    parts = {name: match for name, label in labels.items() if (match := PARTS.fullmatch(label))}
    stems = Counter(match["stem"] for match in parts.values())
    items = {name: m["item"] for name, m in parts.items() if stems[m["stem"]] >= FEWEST_ITEMS}
    uses = Counter((labels | items).values())
    return book.retitled({name: item for name, item in items.items() if uses[item] == 1})
