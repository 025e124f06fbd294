"""From a variable's counts and settings to its bins."""

from dataclasses import replace

import numpy as np

from drivers_lib.core.disclosure import FEWEST_PEOPLE
from drivers_lib.core.errors import DriversError, listing
from drivers_lib.scorecard import cuts as cutting
from drivers_lib.scorecard import values as raw
from drivers_lib.scorecard.bins import Bins
from drivers_lib.scorecard.counts import Counts, NumberCounts, tally
from drivers_lib.scorecard.evidence import alike_neighbours
from drivers_lib.scorecard.optimal import optimal_starts
from drivers_lib.scorecard.settings import BinSettings, Treatment, Value

# Beside a value that holds nearly all rows, this many others still get a bin.
FEWEST_BESIDE_DOMINANT = 30
FINER = 10  # points on the grid that fine bins are picked from, for each of them


def find_bins(counts: Counts, settings: BinSettings) -> Bins:
    """The bins that the settings ask for."""
    search = settings
    while True:
        bins = _search(counts, search, settings)
        if settings.missing != "nearest" or not counts.missing.any():
            return bins
        bins = _merge_missing(counts, bins)
        # Joining the nearest rate can't break a trend or a floor, but can blur a difference.
        optimal = settings.method == "optimal" and not settings.manual
        if not (optimal and alike_neighbours(tally(counts, bins)[: bins.regular], settings)):
            return bins
        search = settings.changed(max_bins=bins.regular - 1)


def _merge_missing(counts: Counts, bins: Bins) -> Bins:
    regular = tally(counts, bins)[: bins.regular]
    if not len(filled := np.flatnonzero(regular.any(axis=1))):
        return bins
    rates = regular[filled, 1] / regular[filled].sum(axis=1)
    nearest = np.abs(rates - counts.missing[1] / counts.missing.sum()).argmin()
    return bins.changed(missing_bin=int(filled[nearest]))


def _search(counts: Counts, search: BinSettings, asked: BinSettings) -> Bins:
    where = f"{counts.name!r}: "
    # A list for all variables may hold words, which no column of numbers can contain.
    codes = raw.numbers_among(search.special_codes) if counts.holds == "numbers" else None
    special = list(dict.fromkeys(search.special_codes if codes is None else codes))
    rest, _ = counts.set_aside(special)
    floor = search.floor(counts.totals.sum())
    if search.missing == "exclude":
        rest = replace(rest, totals=counts.totals - counts.missing)
    treatment = _treatment(rest, search)
    fields: dict[str, object] = {"ordered": treatment != "nominal"}
    if treatment != "interval":
        if search.cuts is not None:
            raise DriversError(f"{where}cuts need interval treatment; categories take groups.")
        fields["groups"] = _groups(rest, search, floor, ordinal=treatment == "ordinal")
    elif not isinstance(rest, NumberCounts):
        raise DriversError(f"{where}it holds text, so its treatment must be nominal or ordinal.")
    else:
        fields["cuts"] = _cuts(rest, search, floor)
    fields |= {"name": counts.name, "holds": counts.holds, "missing_codes": counts.missing_codes}
    fields |= {"special": [{"code": code} for code in special], "settings": asked}
    return Bins.checked(fields, where)


def _treatment(counts: Counts, settings: BinSettings) -> Treatment:
    """The treatment in force: the one asked for, or what the other settings or the type imply."""
    if settings.treatment != "auto":
        return settings.treatment
    if settings.cuts is not None:
        return "interval"
    if settings.order is not None:
        return "ordinal"
    grouped = settings.groups is not None or _is_tick(counts, settings)
    return "nominal" if grouped and counts.treatment == "interval" else counts.treatment


def _is_tick(counts: Counts, settings: BinSettings) -> bool:
    """One number, as in a box that is 1 or blank, says nothing of what another would mean."""
    if not isinstance(counts, NumberCounts) or settings.manual:
        return False
    rows = counts.everyone
    is_common = rows.total >= max(settings.min_category_count, FEWEST_PEOPLE)
    return bool(is_common and rows.values[0] == rows.values[-1] and np.isfinite(rows.values[0]))


def _cuts(counts: NumberCounts, settings: BinSettings, floor: float) -> list[float]:
    if settings.manual:
        if settings.cuts is None:
            raise DriversError(f"{counts.name!r}: manual bins need cuts.")
        return sorted(settings.cuts)
    rows = counts.everyone
    if not rows.total:
        return []
    if settings.method != "optimal":
        cuts = cutting.regular_cuts(rows, settings)
        # A cut with no rows before it, or none up to the next one, makes an empty bin.
        sizes = counts.between(cuts).sum(axis=1)
        return cuts[(sizes[1:] > 0) & (sizes.cumsum()[:-1] > 0)][: settings.max_bins - 1].tolist()

    def best_of(starts: np.ndarray) -> np.ndarray:
        chosen = _merge(counts.between(starts), counts, settings, floor)
        return starts[np.array(chosen, dtype=np.intp) - 1]

    grid = cutting.quantile_starts(rows, FINER * settings.fine_bins)
    if len(grid) < settings.fine_bins:
        return cutting.written(rows, best_of(grid))
    first = best_of(cutting.fine_starts(counts, grid, settings.fine_bins, floor))
    return cutting.written(rows, best_of(cutting.around(first, grid)))


def _groups(
    counts: Counts, settings: BinSettings, floor: float, *, ordinal: bool
) -> list[list[Value]]:
    """Optimal groups; the methods that only make sense for numbers don't apply here."""
    if settings.groups is not None:
        return [list(group) for group in settings.groups]
    categories, levels = counts.levels()
    if counts.holds == "numbers" and not np.isfinite(categories).all():
        raise DriversError(f"{counts.name!r} holds infinity, so its treatment must be interval.")
    if settings.manual:
        return [[category] for category in categories]
    if not categories:
        return []
    sizes = levels.sum(axis=1)
    if ordinal:
        order = _declared_order(counts, categories, settings)
        starts = np.arange(len(order))
    else:
        rare = sizes < min(settings.min_category_count * (1 - 1e-12), floor)
        rates = levels[:, 1] / sizes
        if rare.any():
            rates[rare] = levels[rare, 1].sum() / sizes[rare].sum()
        order = np.argsort(rates.round(13), kind="stable")
        starts = np.unique(rates[order].round(13), return_index=True)[1]
        settings = settings.changed(trend="ascending")
    if len(starts) > settings.fine_bins:
        before = (sizes[order].cumsum() - sizes[order])[starts]
        step = np.floor(before / sizes.sum() * settings.fine_bins)
        starts = starts[np.unique(step, return_index=True)[1]]
    chosen = _merge(np.add.reduceat(levels[order], starts), counts, settings, floor)
    parts = [part if ordinal else np.sort(part) for part in np.split(order, starts[chosen])]
    return [[categories[place] for place in part] for part in parts]


def _declared_order(counts: Counts, categories: list[Value], settings: BinSettings) -> np.ndarray:
    if settings.order is None:
        return np.arange(len(categories))
    fields = {"name": counts.name, "holds": counts.holds, "groups": [[v] for v in settings.order]}
    ladder = Bins.checked(fields, f"The order of {counts.name!r}: ")
    ranks = ladder.bins_of(categories)
    if lacking := [c for c, rank in zip(categories, ranks, strict=True) if rank == ladder.unseen]:
        raise DriversError(f"The order of {counts.name!r} lacks {listing(map(repr, lacking))}.")
    return np.argsort(ranks, kind="stable")


def _merge(fine: np.ndarray, counts: Counts, settings: BinSettings, floor: float) -> list[int]:
    """The optimum, except that the floor gives way where one value leaves room for no split."""
    sizes = fine.sum(axis=1)
    before, total = sizes.cumsum()[:-1], sizes.sum()
    if (np.minimum(before, total - before) >= floor).any() or sizes.max() < total / 2:
        return optimal_starts(fine, counts.totals, settings, floor, counts.worth)
    dominant = int(sizes.argmax())
    starts = sorted({0, dominant, dominant + 1} - {len(fine)})
    fewest = max(FEWEST_BESIDE_DOMINANT, settings.min_bin_count) * (1 - 1e-12)
    chosen = optimal_starts(
        np.add.reduceat(fine, starts), counts.totals, settings, fewest, counts.worth
    )
    return [starts[place] for place in chosen]
