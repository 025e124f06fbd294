"""Manual edits. Each takes a variable's bins and returns new ones, or says why it can't."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np

from drivers_lib.core.errors import DriversError
from drivers_lib.scorecard import cuts as cutting
from drivers_lib.scorecard import measures
from drivers_lib.scorecard import values as raw
from drivers_lib.scorecard.bins import Bins, Note, Override
from drivers_lib.scorecard.counts import Counts, NumberCounts, add_up
from drivers_lib.scorecard.settings import Value

STEPS = 100  # a cut is nudged by about one row in this many
LARGEST_WOE = 20
Renumber = Callable[[int], int]  # where each bin went, for the values that were merged into it


def read_number(typed: str | float) -> float:
    text = str(typed).strip().replace("−", "-")
    if not (numbers := raw.numbers_among([text])):
        raise DriversError(f"{text[:30]!r} is not a number. Write one like 1500 or 2.5.")
    return numbers[0] + 0.0


def add_cut(bins: Bins, typed: str | float) -> Bins:
    cut = read_number(typed)
    if cut in bins.cuts:
        raise DriversError(f"There is a cut at {raw.as_text(cut)} already.")
    bin = int(np.searchsorted(bins.cuts, cut))
    action = f"Split {bins.labels()[bin]} at {raw.as_text(cut)}"
    return _by_hand(bins, action, lambda old: old + (old > bin), cuts=sorted([*bins.cuts, cut]))


def move_cut(bins: Bins, place: int, typed: str | float) -> Bins:
    if not str(typed).strip():
        raise DriversError("A cut needs a value. To remove it, merge the two bins.")
    cut, (low, old, high) = read_number(typed), _edges(bins)[place : place + 3]
    if cut == old:
        return bins
    if not low < cut < high:
        side, limit = ("above", low) if cut <= low else ("below", high)
        raise DriversError(f"This cut must stay {side} its neighbour, {raw.as_text(limit)}.")
    # Several moves of one cut are one edit.
    start, end, last = "Moved the cut at ", f" to {raw.as_text(old)}", bins.notes[-1:]
    action, reason = start + raw.as_text(old), ""
    if last and last[0].action.startswith(start) and last[0].action.endswith(end):
        action, reason = last[0].action.removesuffix(end), last[0].reason
        bins = bins.changed(notes=bins.notes[:-1])
    cuts = [*bins.cuts[:place], cut, *bins.cuts[place + 1 :]]
    return _by_hand(bins, f"{action} to {raw.as_text(cut)}", cuts=cuts, reason=reason)


def nudge_cut(bins: Bins, counts: Counts, place: int, *, up: bool) -> Bins:
    """Move a cut past the next value, or the next hundredth of the rows."""
    assert isinstance(counts, NumberCounts)
    low, cut, high = _edges(bins)[place : place + 3]
    steps = _cuts_inside(counts, *((cut, high) if up else (low, cut)))
    if not steps:
        raise DriversError("That would leave a bin empty. Merge the two bins instead.")
    return move_cut(bins, place, steps[0 if up else -1])


def split(bins: Bins, counts: Counts, bin: int) -> Bins:
    """Split a bin where that gains most, keeping to the least size where it can."""
    counts, _ = counts.set_aside([special.code for special in bins.special])
    if bins.groups is None:
        assert isinstance(counts, NumberCounts)
        low, high = _edges(bins)[bin : bin + 2]
        cuts = _cuts_inside(counts, low, high)
        parts = counts.between([low, *cuts, high])[1:-1]
        return add_cut(bins, cuts[_best(parts, bins, counts) - 1])
    group = bins.groups[bin]
    singles = Bins(name=bins.name, holds=bins.holds, groups=tuple((value,) for value in group))
    categories, levels = counts.levels()
    parts = add_up(levels, singles.bins_of(categories), singles.unseen + 1)[: len(group)]
    rates = parts[:, 1] / np.maximum(parts.sum(axis=1), 1e-300)
    order = np.arange(len(group)) if bins.ordered else np.argsort(rates, kind="stable")
    pieces = np.split(order, [_best(parts[order], bins, counts)])
    halves = [[group[place] for place in sorted(piece)] for piece in pieces]
    groups = [*bins.groups[:bin], *halves, *bins.groups[bin + 1 :]]
    action = f"Split {bins.labels()[bin]} in two"
    return _by_hand(bins, action, lambda old: old + (old > bin), groups=groups)


def merge(bins: Bins, bin: int) -> Bins:
    """Merge a bin with the next."""
    if bin >= bins.regular - 1:
        raise DriversError("There is no next bin to merge with.")
    labels, old = bins.labels(), bins.groups
    action = f"Merged {labels[bin]} with {labels[bin + 1]}"
    cuts = [*bins.cuts[:bin], *bins.cuts[bin + 1 :]]
    groups = old and [*old[:bin], old[bin] + old[bin + 1], *old[bin + 2 :]]
    return _by_hand(bins, action, lambda place: place - (place > bin), cuts=cuts, groups=groups)


def move(bins: Bins, value: Value | None, to: int | None) -> Bins:
    """Move a category, a special code or (None) the missing values to a bin, or (None) apart."""
    what = "missing values" if value is None else raw.as_text(value)
    where = "a bin of its own" if to is None else bins.labels()[to]
    action = f"Moved {what} to {where}"
    if value is None:
        _check_moves(bins.missing_bin, to)
        moved = _by_hand(bins, action, missing_bin=to)
        return moved.changed(settings=moved.settings.changed(missing="separate"))
    if special := next((s for s in bins.special if s.code == value), None):
        _check_moves(special.bin, to)
        codes = [s.changed(bin=to) if s is special else s for s in bins.special]
        return _by_hand(bins, action, special=codes)
    groups = [list(group) for group in bins.groups or ()]
    home = bins.bins_of([value])[0]
    alone = home < bins.regular and len(groups[home]) == 1
    _check_moves(None if alone and to is None else home, to)
    groups = [[v for v in group if raw.key(v) != raw.key(value)] for group in groups] + [[]]
    groups[-1 if to is None else to].append(value)

    def renumber(old: int) -> int:
        if not alone or to is None:
            return old
        follows = to if old == home else old  # what was merged into an emptied bin goes along
        return follows - (follows > home)

    return _by_hand(bins, action, renumber, groups=[group for group in groups if group])


def override(bins: Bins, bin: int, typed: str | float) -> Bins:
    """Set a bin's WoE. A blank goes back to the observed one."""
    old = next((override for override in bins.overrides if override.bin == bin), None)
    overrides = [override for override in bins.overrides if override is not old]
    notes = [note for note in bins.notes if not old or note.action != _note(bins, old).action]
    if str(typed).strip():
        if abs(woe := read_number(typed)) > LARGEST_WOE:
            raise DriversError(f"A WoE must lie between −{LARGEST_WOE} and {LARGEST_WOE}.")
        overrides.append(Override(bin=bin, woe=woe, reason=old.reason if old else ""))
        notes.append(_note(bins, overrides[-1]))
    return bins.changed(overrides=overrides, notes=notes)


def give_reason(bins: Bins, place: int, reason: str) -> Bins:
    """Say why one of the noted edits was made."""
    notes = list(bins.notes)
    note = notes[place] = notes[place].changed(reason=reason.strip())
    overrides = [
        o.changed(reason=note.reason) if note.action == _note(bins, o).action else o
        for o in bins.overrides
    ]
    return bins.changed(notes=notes, overrides=overrides)


def _note(bins: Bins, override: Override) -> Note:
    action = f"Set the WoE of {bins.labels()[override.bin]} to {raw.as_text(override.woe)}"
    return Note(action=action, reason=override.reason)


def _check_moves(home: int | None, to: int | None) -> None:
    if home == to:
        raise DriversError("It is there already.")


def _edges(bins: Bins) -> list[float]:
    return [-np.inf, *bins.cuts, np.inf]


def _cuts_inside(counts: NumberCounts, low: float, high: float) -> list[float]:
    """Cuts in order, each with rows between it and both limits."""
    rows = counts.everyone
    first, last = rows.values.searchsorted(raw.thresholds([low, high], rows.values.dtype))
    if first == last:
        return []
    inside = rows.values[first:last]
    picks = np.r_[inside[:: max(1, len(rows.values) // STEPS)], inside[-1:]]
    starts = cutting.usable(rows, picks[picks > inside[0]])
    return [cut for cut in cutting.written(rows, starts) if low < cut < high]


def _best(parts: np.ndarray, bins: Bins, counts: Counts) -> int:
    """The part that starts the second half of the best split."""
    left = parts.cumsum(axis=0)[:-1]
    right = (parts.sum(axis=0) - left).clip(0)
    smaller = np.minimum(left.sum(axis=1), right.sum(axis=1))
    if not (smaller > 1e-9).any():
        raise DriversError("This bin holds only one value, so it can't be split.")
    large = smaller >= bins.settings.floor(counts.totals.sum())
    places = np.flatnonzero(large if large.any() else smaller > 1e-9)
    good, bad = np.array([left[places], right[places]]).T
    gains = measures.gain(bins.settings.measure, good, bad, counts.totals).sum(axis=1)
    return int(places[gains.argmax()]) + 1


def _by_hand(
    bins: Bins, action: str, renumber: Renumber = lambda b: b, reason: str = "", **changes: object
) -> Bins:
    followed = {
        "missing_bin": None if bins.missing_bin is None else renumber(bins.missing_bin),
        "special": [s if s.bin is None else s.changed(bin=renumber(s.bin)) for s in bins.special],
        "settings": bins.settings.changed(method="manual", cuts=None, groups=None),
    }
    notes = [*bins.notes, Note(action=action, reason=reason)]
    return revised(bins, notes=notes, **followed | changes)


def revised(old: Bins, **changes: object) -> Bins:
    """An override lasts as long as its bin keeps its contents. The notes say what holds now."""
    new = old.changed(overrides=(), **changes)
    before, after = _contents(old), _contents(new)
    kept = [
        o.changed(bin=after.index(before[o.bin])) for o in old.overrides if before[o.bin] in after
    ]
    stale = {_note(old, override).action for override in old.overrides}
    others = [note for note in new.notes if note.action not in stale]
    return new.changed(overrides=kept, notes=[*(_note(new, each) for each in kept), *others])


def _contents(bins: Bins) -> list[object]:
    regular = pairwise(_edges(bins)) if bins.groups is None else map(frozenset, bins.groups)
    return [*regular, *([special.code] for special in bins.special), "missing", "unseen"]
