"""Keeping other clients' categories out of a scorecard that shares their settings or bin file."""

from collections.abc import Callable, Mapping
from itertools import chain
from pathlib import Path

from drivers_lib.data.codes import as_list, names_nobody
from drivers_lib.data.names import fold
from drivers_lib.data.study import Study
from drivers_lib.scorecard import values as raw
from drivers_lib.scorecard.binner import WoEBinner
from drivers_lib.scorecard.bins import BinFile, Bins, Note
from drivers_lib.scorecard.settings import Value

IsHeld = Callable[[Value], bool]


class OwnBins(BinFile):
    """One client's part of a bin file."""

    source: Path


def keep_own_categories(binner: WoEBinner, study: Study) -> None:
    """Take other clients' categories out of the settings and the bin file."""
    held = {name: _held_by(study, name) for name in study.X.columns}
    shared, given = {"special_codes": binner.special_codes}, binner.variables or {}
    binner.variables = {k: _own_settings(shared | dict(given.get(k, {})), held[k]) for k in held}
    file, own = binner.bin_file(), []
    if isinstance(binner.bins, str | Path):
        file = OwnBins(**dict(file), source=Path(binner.bins))
    for bins in (bins for bins in file.variables if bins.name in held):
        names = [*chain(*bins.groups or ()), *(special.code for special in bins.special)]
        names += [*bins.missing_codes, *(bins.settings.order or ())]
        shares = study.spec.for_each or not all(map(held[bins.name], names))
        own.append(_own_bins(bins, held[bins.name]) if shares else bins)
    binner.bins = file.changed(variables=own)


def _held_by(study: Study, name: str) -> IsHeld:
    """A batch's settings serve every client, but one report's may name a category yet to come."""
    if not study.spec.for_each:
        return lambda value: fold(value) not in study.others[name]
    values = study.X[name].dropna().unique().tolist()
    keys, numbers = set(map(raw.key, values)), set(raw.numbers_among(values))
    return lambda value: value in numbers if raw.is_number(value) else raw.key(value) in keys


def _own_settings(settings: Mapping[str, object], is_held: IsHeld) -> dict[str, object]:
    own = dict(settings)
    for key in ("special_codes", "missing_codes"):
        if key in own:
            own[key] = [code for code in as_list(own[key]) if names_nobody(code) or is_held(code)]
    if own.get("order"):
        own["order"] = list(filter(is_held, as_list(own["order"])))
    if own.get("groups"):
        groups = (list(filter(is_held, as_list(group))) for group in as_list(own["groups"]))
        own["groups"] = [group for group in groups if group]
    return own


def _own_bins(bins: Bins, is_held: IsHeld) -> Bins:
    """Without the notes too: their words were written with all the clients in view."""
    special = {
        number: each
        for number, each in enumerate(bins.special, bins.regular)
        if names_nobody(each.code) or is_held(each.code)
    }
    groups = bins.groups
    regular = [n for n in range(bins.regular) if groups is None or any(map(is_held, groups[n]))]
    kept = [*regular, *special, bins.missing, bins.unseen]
    place: dict[int | None, int] = {old: new for new, old in enumerate(kept)}
    return bins.changed(
        **_own_settings({"groups": groups, "missing_codes": bins.missing_codes}, is_held),
        special=[each.changed(bin=place.get(each.bin)) for each in special.values()],
        missing_bin=place.get(bins.missing_bin),
        overrides=[o.changed(bin=place[o.bin], reason="") for o in bins.overrides if o.bin in kept],
        notes=[Note(action="Edited with other rows in view")] if bins.notes else [],
        settings=_own_settings(dict(bins.settings), is_held),
    )
