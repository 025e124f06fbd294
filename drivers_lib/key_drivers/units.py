"""Teams or branches, each against the whole and on its driver weights, so that none needs a fit."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
import pandas as pd

from drivers_lib.core.bundle import example_data
from drivers_lib.core.disclosure import FEWEST_IN_UNIT
from drivers_lib.core.display import Displayed
from drivers_lib.core.errors import DriversError, suggestion
from drivers_lib.data.numerals import plain
from drivers_lib.data.study import load_study
from drivers_lib.key_drivers.fitting import analyse, check_kept
from drivers_lib.key_drivers.grouping import ALL, Groups, coded
from drivers_lib.key_drivers.result import KeyDrivers
from drivers_lib.key_drivers.tallies import tested
from drivers_lib.key_drivers.unit import Unit, described
from drivers_lib.key_drivers.unit_advice import Adviser


@dataclass(frozen=True, repr=False, eq=False)
class Benchmark(Displayed, Mapping[str, Unit]):
    """Each unit's result, by its name. Unlike a `Unit`, it is for the analyst's eyes only.

    >>> from drivers_lib import key_drivers
    >>> list(key_drivers.example_teams())[:2]
    ['Customer care', 'Engineering']
    """

    _overview = "key_drivers.sections.unit_summary:benchmark_overview"

    # By the column's value as text. Under None is the result of a value that has no usable rows.
    by_value: dict[str | None, Unit]
    by_name: dict[str, Unit]

    def __getitem__(self, name: str) -> Unit:
        if name not in self.by_name:
            raise KeyError(f"There is no unit {name!r}. {suggestion(name, self.by_name)}")
        return self.by_name[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.by_name)

    def __len__(self) -> int:
        return len(self.by_name)


def benchmark(result: KeyDrivers, column: str) -> Benchmark:
    """Compare each value of a column that the study keeps with the whole: see docs/teams.md.

    No figure rests on fewer people than the `min_base` given to `analyse`, or else 10.

    >>> from drivers_lib import key_drivers
    >>> north = key_drivers.benchmark(key_drivers.example(), "region")["North"]
    >>> north.scores["group"].unique().tolist(), north.priorities.index[0]
    (['North', 'All'], 'Q18a')
    """
    asked, rows = result.questions, result.advice.rows
    min_base = asked.stated_base or FEWEST_IN_UNIT
    check_kept(result.study, column)
    if column == asked.time or (result.focus and column == asked.brand):
        raise DriversError(
            f"benchmark compares teams or branches, but {column!r} holds the waves or the brands. "
            "Without for_each and benchmark, one report compares those."
        )
    codes, names = coded(result.study, column, asked.design.positions)
    now = _Tables(result, Groups.against_the_whole(column, codes, names, rows), min_base)
    since = _Tables(result, _with_the_wave_before(result, column, codes, names), min_base)
    adviser, values = Adviser(result, min_base), result.study.kept[column]
    earlier = asked.waves.names[asked.waves.planned[0][1]] if asked.waves else ""
    differences, gaps = now.compared(ALL)  # with no rows
    blank = Unit(
        name="",
        study=described(result.study, column),
        outcome=replace(result.outcome, values=np.empty(0)),
        variables=result.variables,
        outcome_size=result.outcome_size,
        brand=result.focus,
        latest=result.latest,
        min_base=min_base,
        is_sound=result.is_sound,
        people=0,
        scores=now.scores[ALL][:0],
        differences=differences,
        gaps=gaps,
        what_if=result.advice.what_if[:0],
        changes=differences,
        change_gaps=gaps,
    )
    found: dict[str | None, Unit] = {None: blank}
    for code, members in _by(pd.DataFrame({"code": codes}).query("code >= 0"), "code").items():
        name, places = names[int(code)], members.index.to_numpy()
        value, own = plain(values.iloc[asked.design.positions[places[0]]]), places[rows[places]]
        people = len(np.unique(asked.design.respondents[own]))
        if people < min_base:
            found[value] = replace(blank, name=name)
            continue
        (differences, gaps), whole = now.compared(name), now.scores[ALL]
        waves = {"group": result.latest, "against": earlier}
        changes, change_gaps = (table.assign(**waves) for table in since.compared(str(code)))
        found[value] = replace(
            blank,
            name=name,
            people=people,
            # Beside a unit's score, the whole's gives away that of the rest.
            scores=pd.concat(
                [now.scores[name], whole[whole["variable"].isin(differences["variable"])]],
                ignore_index=True,
            ),
            differences=differences,
            gaps=gaps,
            what_if=adviser.what_if(own),
            changes=changes,
            change_gaps=change_gaps,
        )
    return Benchmark(found, {unit.name: unit for key, unit in found.items() if key is not None})


@cache
def example_teams() -> Benchmark:
    """Units to try things on: the teams of a simulated staff survey.

    >>> from drivers_lib import key_drivers
    >>> key_drivers.example_teams()["Warehouse"].people
    45
    """
    drivers = ["manager_*", "growth_*", "workload", "pay", "tools", "voice"]
    study = load_study(example_data("staff.csv"), "recommend", drivers, keep=["team"])
    return benchmark(analyse(study, resamples=50), "team")


class _Tables:
    """All the groups' scores and gaps, from one pass over the rows, and dealt out by group."""

    def __init__(self, result: KeyDrivers, groups: Groups, min_base: int) -> None:
        # Being strict would hide one unit's scores because another is small.
        found = replace(result.breakdown(groups), min_base=min_base, strict=False)
        self.scores = {ALL: found.scores[:0]} | _by(found.scores, "group")
        self._untested = [{ALL: table[:0]} | _by(table, "group") for table in found.untested]

    def compared(self, group: str) -> tuple[pd.DataFrame, pd.DataFrame]:
        """Its differences and gaps, tested on their own, so that other groups sway no verdict."""
        differences, gaps = tested(*(each.get(group, each[ALL]) for each in self._untested))
        return (
            differences.set_index("variable", drop=False).rename_axis(None),
            gaps.set_index("predictor", drop=False).rename_axis(None),
        )


def _with_the_wave_before(
    result: KeyDrivers, column: str, codes: np.ndarray, names: list[str]
) -> Groups:
    """Each unit in the latest wave, named by its code, against itself in the wave before."""
    if (waves := result.questions.waves) is None:
        return Groups.of_one(result.advice.rows)
    (latest, before), units = waves.planned[0], len(names) - 1
    both = np.where((codes >= 0) & (waves.codes == before), codes + units, codes)
    scope = waves.scope & np.isin(waves.codes, [latest, before])
    pairs = [(unit, unit + units) for unit in range(units)]
    return Groups(column, both, [*map(str, range(2 * units)), ALL], scope, pairs, pairs)


def _by(table: pd.DataFrame, field: str) -> dict[str, pd.DataFrame]:
    return {str(key): part for key, part in table.groupby(field)}
