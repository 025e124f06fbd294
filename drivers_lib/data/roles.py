"""The part that each column named in the settings plays in a study."""

from collections.abc import Iterable
from dataclasses import dataclass

from drivers_lib.core.errors import DriversError
from drivers_lib.data import filters
from drivers_lib.data.codes import as_list
from drivers_lib.data.names import Made, find_column, fold, match_columns
from drivers_lib.data.spec import DataSpec

NO_PREDICTOR = "predictors must name a column that has no other role."


@dataclass(frozen=True)
class Roles:
    target: str | None
    weight: str | None
    kept: dict[str, str]  # the caller's spelling, and the file's
    rules: dict[str, object]  # the filter
    predictors: list[str]
    named: set[str]  # the predictors that no mere pattern chose
    ratings: bool  # whether predictors are read as answers; a scorecard's stay as in the file

    @property
    def modelled(self) -> list[str]:
        return [*self.predictors, *filter(None, [self.target])]


def roles_of(
    spec: DataSpec,
    columns: list[str],
    target: str | None,
    patterns: Iterable[str],
    keep: Iterable[str | None],
    *,
    ratings: bool,
) -> Roles:
    target, weight = (name and find_column(name, columns) for name in (target, spec.weight))
    if target and target == weight:
        raise DriversError(f"{target!r} cannot be both the target and the weight.")
    exact = {name: name for name in columns}  # spares a search for each of many names
    matches = {
        k: [exact[k]] if k in exact else match_columns(k, columns) for k in as_list(patterns)
    }
    chosen = dict.fromkeys(name for found in matches.values() for name in found)
    named = {found[0] for pattern, found in matches.items() if fold(found[0]) == fold(pattern)}
    kept = {name: find_column(name, columns) for name in keep if name}
    if not ratings and (made := [k for k in chosen if isinstance(k, Made) and k not in kept]):
        raise DriversError(
            f"predictors names {made[0]!r}, but a scorecard takes only the file's own columns, "
            "so that production needs no extra step. Its bins do the banding."
        )
    kept |= {name: name for name in spec.times}
    predictors = [name for name in chosen if name not in (target, weight, *kept.values())]
    if not predictors:
        raise DriversError(NO_PREDICTOR)
    rules = filters.rules_of(spec.filter, columns)
    return Roles(target, weight, kept, rules, predictors, named, ratings)
