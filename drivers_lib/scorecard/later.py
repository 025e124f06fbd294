"""Reading a file that a scorecard was not built on, as its training rows were read."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from drivers_lib.core.errors import DriversError
from drivers_lib.data import checks
from drivers_lib.data.codebook import Codebook, Entry, Kind, Origin
from drivers_lib.data.columns import load_columns
from drivers_lib.data.names import find_column, fold
from drivers_lib.data.repeats import find_repeats
from drivers_lib.data.selection import for_another_file, select_rows
from drivers_lib.data.spec import PERIOD, DataSpec
from drivers_lib.data.study import Study
from drivers_lib.scorecard.rows import Sample, named_periods
from drivers_lib.scorecard.statuses import Statuses

NESTED = 0.9


def as_trained(name: str, *, is_text: bool, **facts: object) -> Entry:
    """How a scorecard's predictor is to be read in new rows."""
    kind = Kind.CATEGORY if is_text else Kind.NUMBER
    return Entry(name).told(Origin.PARAMS, kind=kind, **facts)


def read_later(
    spec: DataSpec,
    predictors: Iterable[Entry],
    *,
    missing_codes: Mapping[str, list],
    target: str | None,
    statuses: Statuses | None,
    keep: Sequence[str] = (),
    id_column: str | None = None,
) -> tuple[Sample, list[str]]:
    """The predictors, as numbers or as text, and any outcomes and weights.

    Unlike a study, it keeps a column that has gone empty and rows with no outcome yet. It also
    names the predictors that are nested with a column of the filter, as branches are in regions.
    """
    source, weight, entries = spec.open(), spec.weight, {e.name: e for e in predictors}
    is_text = {name: entry.kind is not Kind.NUMBER for name, entry in entries.items()}
    wanted, columns = [*entries, *filter(None, [target, weight])], spec.columns(source)
    keep = [*keep, *([PERIOD] if spec.date else [])]
    try:
        found = {
            name: find_column(name, columns) for name in [*wanted, *keep, *(spec.filter or {})]
        }
    except DriversError as error:
        raise DriversError(f"{source.name}: {error}") from None
    known = Codebook({found[name]: replace(e, name=found[name]) for name, e in entries.items()})
    codes = {k: missing_codes[k] for k in missing_codes if fold(k) in set(map(fold, columns))}
    whole, names = replace(spec, filter=None, missing_codes=codes), [found[k] for k in wanted]
    groups = [found[name] for name in keep]
    loaded = load_columns(whole, source, answers=names, groups=groups, known=known, raw=True)
    loaded.table.refuse_doubts(names)
    frame = loaded.frame
    nested = []
    if spec.filter:
        chosen = select_rows(spec)
        splits = [column.set_axis(frame.index) for _, column in chosen.frame.items()]
        splits = [column for column in splits if column[chosen.inside].nunique() < column.nunique()]
        texts = filter(is_text.get, is_text)
        nested = [name for name in texts if any(_nested(frame[found[name]], s) for s in splits)]
        frame = frame[chosen.inside]
    if weight:
        checks.check_weights(source, frame[found[weight]])
        frame = frame[frame[found[weight]] > 0]
    X = pd.DataFrame({name: frame[found[name]] for name in entries})
    y = frame[found[target]] if target else pd.Series(np.nan, frame.index)
    weights = frame[found[weight]].to_numpy() if weight else None
    events = statuses.events(y, source.name) if statuses else np.full(len(y), np.nan)
    kept = frame[groups].set_axis(list(map(str, keep)), axis=1)
    if spec.date:
        kept = kept.assign(period=named_periods(kept[PERIOD], loaded.book[PERIOD]))
    taken, ids = list(found.values()), None
    if id_column and (repeats := find_repeats(spec, source, y, id_column, taken=taken)):
        ids = repeats.ids.to_numpy()
    return Sample("New data", X, y, events, weights, kept, ids, later=True), nested


def read_like(
    study: Study, path: str | Path, statuses: Statuses | None, keep: Sequence[str | None] = ()
) -> Sample:
    """Another file's rows, read as the study's were. Without `statuses`, they have no outcome."""
    spec = for_another_file(study.spec, path)
    if spec.date and not spec.period:
        spec = replace(spec, period=study.codebook[PERIOD].label.lower())
    present = set(map(fold, spec.open().columns))
    if not statuses and fold(spec.weight) not in present:
        spec = replace(spec, weight=None)
    predictors = [
        as_trained(
            e.name,
            is_text=study.X[e.name].dtype != float,
            values=e.values,
            missing=e.missing,
            special=e.special,
            unit=e.cell_unit,
        )
        for e in (study.codebook[name] for name in study.X.columns)
    ]
    target, codes = study.target if statuses else None, study.missing_codes
    names = list(filter(None, keep))
    customer = study.repeats.column if study.repeats and statuses else None
    if fold(customer) not in present:
        customer = None
    rows, _ = read_later(
        spec, predictors, missing_codes=codes, target=target, statuses=statuses, keep=names,
        id_column=customer,
    )  # fmt: skip
    return rows


def _nested(one: pd.Series, other: pd.Series) -> bool:
    """Whether one column all but fixes the other, as a postcode does a state, slips and all.

    It does if two rows that agree in it nearly always agree in the other, beyond chance.
    """
    both = pd.DataFrame({"one": one, "other": other}).dropna()
    groups = (both.groupby(by, observed=True).size() for by in ("one", "other", ["one", "other"]))
    in_one, in_other, in_both = (float(sizes @ (sizes - 1.0)) for sizes in groups)
    pairs = len(both) * (len(both) - 1.0)
    if not (0 < in_one < pairs and 0 < in_other < pairs):
        return False
    chance = in_one * in_other / pairs
    return in_both - chance > NESTED * (min(in_one, in_other) - chance)
