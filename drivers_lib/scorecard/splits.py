"""The ways to part rows into samples: at random, in time, or by a column."""

from dataclasses import replace

import numpy as np
import pandas as pd

from drivers_lib.core.errors import DriversError, listing
from drivers_lib.data.codebook import Kind
from drivers_lib.data.codes import as_list, holds
from drivers_lib.data.dates import span_of
from drivers_lib.data.names import find_column
from drivers_lib.data.selection import select_rows
from drivers_lib.data.spec import PERIOD
from drivers_lib.data.study import Study
from drivers_lib.scorecard.rows import Sample

OUT_OF_TIME = 0.2
MOST_SAMPLES = 36
TRAINING_WORDS = ["train", "training", "dev", "development"]
MOST_PEOPLE = 1e9  # what numpy's hypergeometric draw accepts
MOST_STRATA = 4  # so few different weights describe how a sample was drawn


def at_random(whole: Sample, share: float, seed: int, weight_kind: str) -> list[Sample]:
    """Training and hold-out samples with the same rate of targets. A customer is in only one."""
    rng = np.random.default_rng(seed)
    tally = weight_kind == "frequency" and whole.ids is None and _is_tally(whole)
    units = np.asarray(whole.weights if tally else np.ones(len(whole.X))).astype(np.int64)
    events, customers = whole.events, np.arange(len(units))
    if whole.ids is not None:
        _, first, customers = np.unique(whole.ids, return_index=True, return_inverse=True)
        events, units = events[first], units[first]
    held = np.zeros_like(units)
    # Whichever class is the target, the same rows are held out.
    for rows in (events == events[0], events != events[0]):
        held[rows] = rng.multivariate_hypergeometric(units[rows], round(share * units[rows].sum()))
    units, held = units[customers], held[customers]
    training = replace(whole, weights=(units - held).astype(float)) if tally else whole
    hold_out = replace(whole, weights=held.astype(float) if tally else whole.weights, random=True)
    return [training.part("Training", units > held), hold_out.part("Hold-out", held > 0)]


def _is_tally(sample: Sample) -> bool:
    """Whether the rows are cells of a table of counts, so that it is people who must be dealt.

    Rows that mostly differ stay whole: a row in both samples would flatter the hold-out.
    """
    weights = sample.weights
    if weights is None or (weights % 1).any() or weights.sum() >= MOST_PEOPLE:
        return False
    return bool(np.average(sample.X.duplicated(keep=False), weights=weights) > 0.5)


def kind_of_weights(sample: Sample) -> str:
    """Weights count cases only in a table of counts."""
    if sample.weights is None:
        return "frequency"
    if not _is_tally(sample):
        return "sampling"
    cells_repeat = sample.X.assign(**{" outcome": sample.events}).duplicated().mean() > 0.5
    is_drawn = cells_repeat and len(np.unique(sample.weights)) <= MOST_STRATA
    return "sampling" if is_drawn else "frequency"


def in_time(whole: Sample, study: Study, start: object) -> tuple[Sample, Sample | None, str]:
    """The rows before `start` and from it on; by default, whole periods with a fifth of them."""
    if not (date := study.spec.date):
        raise DriversError("out_of_time needs date, the column that says when each row happened.")
    codes = whole.kept[PERIOD].cat.codes.to_numpy()
    if start:
        name = find_column(date, study.spec.columns(study.spec.open()))
        as_dates = replace(study.spec, kinds={**(study.spec.kinds or {}), name: Kind.DATE})
        days = select_rows(as_dates, [name]).frame.loc[whole.X.index, name]
        late = (days.astype("datetime64[s]") >= span_of(start, study.spec.day_first)[0]).to_numpy()
    else:
        sizes = np.bincount(codes[codes >= 0], minlength=2)
        shares = sizes[::-1].cumsum()[::-1] / max(sizes.sum(), 1)
        late = codes >= np.where(shares % 1 > 0, np.abs(shares - OUT_OF_TIME), np.inf).argmin()
    earlier = whole.part("Training", ~late & (codes >= 0))
    latest = replace(whole, dated=True).part("Out of time", late).after(earlier)
    if all(0 < part.events.sum() < len(part.events) for part in (earlier, latest)):
        first, last = latest.kept[PERIOD].min(), latest.kept[PERIOD].max()
        span = first if first == last else f"{first} to {last}"
        return earlier, latest, f"The latest cases ({span}) were held out whole, as out of time."
    if start:
        first, last = whole.kept[PERIOD].min(), whole.kept[PERIOD].max()
        raise DriversError(
            f"out_of_time is {start}, but the rows before it and those from it on must each have "
            f"both outcomes. The dates run from {first} to {last}."
        )
    return whole, None, "The dates leave no later period with both outcomes to hold out."


def by_column(whole: Sample, study: Study, name: str, training: object) -> list[Sample]:
    """The training rows, a sample for each other value, and one that pools those if several."""
    column = whole.kept[name]
    labels = {v: study.value_label(name, v) for v in sorted(column.dropna().unique().tolist())}
    wanted = TRAINING_WORDS if training is None else as_list(training)
    words = {str(value).casefold() for value in wanted}
    trains = holds(column, [*wanted, *(v for v in labels if labels[v].casefold() in words)])
    if not trains.any():
        raise DriversError(
            f"The column {name!r} holds {listing(labels.values())}: "
            "set training_values to those that mark the training rows."
        )
    others = sorted(column[~trains].dropna().unique().tolist())
    if not 0 < len(others) <= MOST_SAMPLES:
        raise DriversError(
            f"sample: {name!r} must have 1 to {MOST_SAMPLES} values besides training_values, "
            f"but has {len(others):,}."
        )
    names = {
        v: f"{study.label(name)} {text}" if text.isdecimal() else text for v, text in labels.items()
    }
    if len(others) > 1 and not study.spec.date:  # its values then serve as periods
        texts = column.astype(object).map(names).where(~trains)
        periods = pd.Categorical(texts, [names[v] for v in others], ordered=True)
        whole = replace(whole, kept=whole.kept.assign(period=periods))
    held = [whole.part(f"Hold-out ({names[v]})", (column == v).to_numpy()) for v in others]
    if len(held) > 1:
        pooled = replace(whole, pooled=True)
        held.append(pooled.part("Hold-out", ~trains & column.notna().to_numpy()))
    return [whole.part("Training", trains), *held]
