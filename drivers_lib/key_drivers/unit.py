"""One team's or branch's result. It holds nobody's row, and nothing of any other unit."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import pandas as pd

from drivers_lib.core.display import Displayed
from drivers_lib.core.outcome import Outcome
from drivers_lib.data.account import Account
from drivers_lib.data.codebook import Codebook, Entry
from drivers_lib.data.codes import as_list
from drivers_lib.data.labels import labels_of
from drivers_lib.data.names import fold
from drivers_lib.data.spec import DataSpec
from drivers_lib.data.study import Study
from drivers_lib.key_drivers.advice import priorities_among
from drivers_lib.key_drivers.metric import Metric
from drivers_lib.key_drivers.tallies import Variable


@dataclass(frozen=True, repr=False)
class Unit(Displayed):
    """A unit against the whole, in the latest wave. Its tables lack what `min_base` hides.

    >>> from drivers_lib import key_drivers
    >>> unit = key_drivers.example_teams()["Warehouse"]
    >>> int(unit.differences.loc["recommend", "verdict"]), unit.gaps.index[0]
    (-1, 'workload')
    """

    _overview = "key_drivers.sections.unit_summary:unit_summary"

    name: str
    study: Study  # with no rows
    outcome: Outcome  # with no values
    variables: list[Variable]
    outcome_size: float
    brand: str  # the one in focus, if any
    latest: str
    min_base: int
    is_sound: bool
    people: int  # 0 if there are too few, and then every table is empty
    scores: pd.DataFrame  # its own, and the whole's as the group "All"
    differences: pd.DataFrame  # from the whole, by variable; `verdict` is 1, 0 or -1
    gaps: pd.DataFrame  # each driver's `contribution` to the outcome's difference, by predictor
    what_if: pd.DataFrame  # every driver's `gain`, best first
    changes: pd.DataFrame  # as `differences`, but from the unit itself in the wave before
    change_gaps: pd.DataFrame

    @property
    def metric(self) -> Metric:
        return self.variables[0].metric

    @property
    def focus(self) -> str:
        """Whom the report is for."""
        return f"{self.name} ({self.brand})" if self.brand else self.name

    @property
    def is_compared(self) -> bool:
        """Whether enough others answered for the whole's score to be shown."""
        return self.study.target in self.differences.index

    @property
    def priorities(self) -> pd.DataFrame:
        """The drivers worth improving, from the unit's own means; best first."""
        return priorities_among(self.what_if)


def described(study: Study, column: str) -> Study:
    """What the study's columns are, without its rows or any word that could name a unit."""
    # A list in the filter may name other units, or their managers or sites.
    rules = (study.spec.filter or {}).items()
    harmless = {fold(k) for k, rule in rules if isinstance(rule, Mapping) or not as_list(rule)[1:]}
    conditions = {
        name: words if fold(name) in harmless else "among those chosen"
        for name, words in study.account.conditions.items()
    }
    book = Codebook({name: _bare(entry) for name, entry in study.codebook.items()})
    for name in (name for name in book if fold(name) == fold(column)):
        book[name] = replace(book[name], values={}, ends=())  # two units are a flag's two ends
    return Study(
        X=pd.DataFrame(),
        y=pd.Series(dtype=float),
        weights=None if study.weights is None else pd.Series(dtype=float),
        kept=pd.DataFrame(),
        target=study.target,
        codebook=book,
        account=Account(study.account.file, "", [], [], {}, 0, {}, conditions, {}, {}),
        others={},
        spec=DataSpec(study.account.file),
    )


def _bare(entry: Entry) -> Entry:
    """With only the labels of a scale's ends."""
    return replace(
        entry, values=labels_of(entry.values, entry.ends), missing=(), special=(), real=()
    )
