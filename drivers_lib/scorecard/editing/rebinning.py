"""Changing a variable's settings, and finding its bins again."""

import re
from collections.abc import Callable

from drivers_lib.core.errors import DriversError
from drivers_lib.scorecard import values as raw
from drivers_lib.scorecard.bins import Bins, Note
from drivers_lib.scorecard.editing.edits import read_number, revised
from drivers_lib.scorecard.evidence import Evidence
from drivers_lib.scorecard.settings import BinSettings

Find = Callable[[Bins, BinSettings], Evidence]  # a variable's new bins, under these settings
SETTING = "Changed the setting "
PERCENTAGES = ("min_bin_share", "tail_share")
NUMBERS = {  # what each may be, in words
    "max_bins": "a whole number from 1 to 50",
    "fine_bins": "a whole number from 4 to 500",
    "min_bin_share": "a percentage from 0 to 50",
    "tail_share": "a percentage from 0 to under 50",
    "min_bin_count": "a number of 0 or more",
    "min_category_count": "a number of 0 or more",
    "neighbour_p_value": "a number between 0 and 1, or nothing",
}


def as_typed(settings: BinSettings, key: str) -> str:
    """A setting as `with_setting` reads it."""
    value = getattr(settings, key)
    if key == "special_codes":
        return "; ".join(map(raw.as_text, value))
    if key in PERCENTAGES:
        value = round(100 * value, 10)
    return "" if value is None else raw.as_text(value)


def with_setting(find: Find, bins: Bins, key: str, typed: str) -> Bins:
    """Bins for the new setting. Those that are held stay, and are checked against it."""
    try:
        settings = bins.settings.changed(**{key: _read(key, typed.strip(), bins)})
    except DriversError as error:
        raise DriversError(f"Enter {NUMBERS[key]}.") if key in NUMBERS else error from None
    if settings == bins.settings:
        return bins
    if key == "method" and typed not in ("optimal", "manual") and bins.groups is not None:
        raise DriversError("That type needs numbers with the interval treatment.")
    shown = raw.as_text(getattr(settings, key)) if key in PERCENTAGES else as_typed(settings, key)
    earlier = [note for note in bins.notes if note.action.startswith(f"{SETTING}{key} ")]
    reason = earlier[-1].reason if earlier else ""
    note = Note(action=f"{SETTING}{key} to {shown or 'none'}", reason=reason)
    bins = bins.changed(notes=[*(other for other in bins.notes if other not in earlier), note])
    if key == "treatment" or (key == "method" and typed != "manual"):
        reasons = [n.reason for n in bins.notes if not n.action.startswith(SETTING)]
        if bins.locked:
            raise DriversError("That would replace locked bins. Unlock them first.")
        if bins.overrides or any(reasons):
            raise DriversError("That would drop your overrides or reasons. Optimise first.")
        return _found(find, bins, _not_manual(settings))
    if not (settings.manual or is_held(bins)):
        return _found(find, bins, settings)
    kept = _kept(find, bins, settings, key)
    if len(kept.overrides) < len(bins.overrides):
        raise DriversError("That would remove a bin whose WoE you set. Clear the WoE first.")
    return kept


def is_held(bins: Bins) -> bool:
    """Whether the bins hold work that a setting must not replace."""
    return bins.settings.manual or bins.locked or bool(bins.overrides)


def optimised(find: Find, bins: Bins) -> Bins:
    """The optimum under the variable's own settings."""
    notes = [note for note in bins.notes if not note.action.startswith(f"{SETTING}method ")]
    settings = _not_manual(bins.settings).changed(method="optimal")
    return _found(find, bins.changed(notes=notes), settings)


def _read(key: str, typed: str, bins: Bins) -> object:
    if key == "special_codes":
        words = list(filter(None, (word.strip() for word in re.split(r";|,\s", typed))))
        return words if bins.holds == "text" else [read_number(word) for word in words]
    if key in PERCENTAGES:
        return round(read_number(typed.removesuffix("%")) / 100, 12)
    if key in NUMBERS:
        return read_number(typed) if typed else None
    return typed


def _not_manual(settings: BinSettings) -> BinSettings:
    method = "optimal" if settings.method == "manual" else settings.method
    return settings.changed(method=method, cuts=None, groups=None)


def _found(find: Find, bins: Bins, settings: BinSettings) -> Bins:
    """Of the notes, only those on settings still describe the new bins."""
    notes = [note for note in bins.notes if note.action.startswith(SETTING)]
    return find(bins, settings).bins.changed(notes=notes, locked=bins.locked)


def _kept(find: Find, bins: Bins, settings: BinSettings, key: str) -> Bins:
    changes: dict[str, object] = {"settings": settings}
    if key in ("missing", "special_codes"):
        same = {"cuts": bins.cuts} if bins.groups is None else {"groups": bins.groups}
        found = find(bins, settings.changed(**same)).bins
        merged = {special.code: special for special in bins.special}
        changes["special"] = [merged.get(special.code, special) for special in found.special]
        changes["missing_bin"] = found.missing_bin if key == "missing" else bins.missing_bin
    return revised(bins, **changes)
