"""What every deployment target is written from."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from hashlib import sha256
from typing import TYPE_CHECKING, Self, TypeVar

import numpy as np

from drivers_lib.core.errors import DriversError
from drivers_lib.data.numerals import FRACTION
from drivers_lib.scorecard import values as raw
from drivers_lib.scorecard.bins import Bins
from drivers_lib.scorecard.evidence import Evidence
from drivers_lib.scorecard.reasons import Lookup, baseline_words, lookups

if TYPE_CHECKING:
    from drivers_lib.scorecard.model import Model

Key = TypeVar("Key")
# A table's name as users type it: parts joined by dots, each bare or in any dialect's quotes.
PART = re.compile(
    r"""\s* (?: (?P<quoted> "(?:[^"]|"")+" | `(?:[^`]|``)+` | \[(?:[^\]]|\]\])+\] )
              | (?P<bare> [^.]*? ) )
        \s* \.""",
    re.VERBOSE,
)


@dataclass(frozen=True)
class ExportPart:
    """One variable: its bins, a number for each, and how its cells are written."""

    bins: Bins
    entries: Sequence[float]
    unit: str = ""  # a sign that the cells may show, such as % or kg
    decimal_mark: str | None = None  # of cells that are not plain numbers

    @classmethod
    def of(cls, variable: Evidence, bins: Bins, entries: np.ndarray) -> Self:
        unit = getattr(variable, "unit", None)  # a binner knows none
        sign = "" if unit in (None, FRACTION) else raw.key(unit)
        return cls(bins, entries.tolist(), sign, getattr(variable, "decimal_mark", None))

    @property
    def keys(self) -> dict[str, int]:
        """The bin of each tidied text that has one."""
        not_a_number = {"nan": self.bins.missing_goes_to} if self.bins.holds == "numbers" else {}
        return self.bins.bin_by_key() | not_a_number

    @property
    def is_plain_number(self) -> bool:
        """Whether training met no word, unit or separator among its numbers."""
        wordless = self.bins.holds == "numbers" and len(self.bins.bin_by_key()) == 1
        return wordless and not (self.signs or self.thousands)

    @property
    def signs(self) -> list[str]:
        """A cell that holds one of these, or is `grouped`, needs the `rewrites`."""
        return [sign for sign in (self.unit, "," if self.decimal_mark == "," else "") if sign]

    @property
    def thousands(self) -> str:
        """Their separator. No percentage has one, and 83,7% must not pass for 837."""
        return "" if self.unit == "%" else {".": ",", ",": ".", None: ""}[self.decimal_mark]

    @property
    def grouped(self) -> str:
        """A pattern for text in thousands, such as 1.470. A numeric column's 1.470 is no text."""
        group, point = f"[{self.thousands}]", f"[{self.decimal_mark}]"
        return rf"-?[1-9]\d?\d?({group}\d\d\d?)*{group}\d\d\d({point}\d*)?"

    @property
    def folds(self) -> dict[str, str]:
        """The replacements of letters that tidy a cell."""
        return raw.folds([*self.keys, self.unit])

    @property
    def rewrites(self) -> list[tuple[str, str]]:
        """The replacements that make a bare number of a tidied cell."""
        plural = [f"{self.unit}s"] if self.unit.isalpha() else []
        dropped = [(text, "") for text in [*plural, self.unit, " ", self.thousands] if text]
        return [*dropped, (",", ".")] if self.decimal_mark == "," else dropped


@dataclass(frozen=True)
class Export:
    """With a `total`, the parts' numbers are added to `base` under that name.

    Without, each is a column. With `detail`, the code gives all that `Model.score` does.
    """

    parts: Sequence[ExportPart]
    total: str | None = None
    base: float = 0
    source: "Model | None" = None
    tables: Sequence[Lookup] = ()  # one for each part
    detail: bool = False

    @classmethod
    def of_woe(cls, variables: Iterable[Evidence]) -> Self:
        return cls([ExportPart.of(variable, variable.bins, variable.woe) for variable in variables])

    @classmethod
    def of_model(cls, model: "Model", total: str) -> Self:
        tables = lookups(model)
        parts = [
            ExportPart.of(v, t.bins, t.points) for v, t in zip(model.variables, tables, strict=True)
        ]
        return cls(parts, total, model.base_points, model, tables)

    @property
    def model(self) -> "Model":
        if self.source is None:
            raise DriversError("detail is for a scorecard's points, not for weights of evidence.")
        return self.source

    def detailed(self, detail: bool) -> Self:
        return replace(self, detail=detail, source=self.model) if detail else self

    def header(self) -> list[str]:
        """Which model this is, in lines that are safe in any language's comments."""
        if self.source is None:
            return ["Each variable's weight of evidence, written by drivers-lib."]
        model, scaling = self.model, self.model.scaling
        target = f"{harmless(model.target)} = {harmless(str(model.target_category))}"
        lines = [
            f"Scorecard for {target}, written by drivers-lib. Variables: {len(self.parts)}.",
            f"SHA-256 of model.json: {sha256(model.to_json().encode()).hexdigest()}",
            f"A score of {scaling.base_score:g} means odds of {scaling.base_odds:g} to 1 against "
            f"it, and {scaling.pdo:g} points more double them.",
        ]
        if self.detail:
            lines += [f"Reasons are the largest shortfalls from {baseline_words(model)}:"]
            lines += [f"  {harmless(t.bins.name)}: {t.reason.baseline:g}" for t in self.tables]
        return lines

    def woe_names(self) -> list[str]:
        """woe_NAME, or woe_woe_NAME where a variable already has one of those names."""
        names = [part.bins.name for part in self.parts]
        taken = {name.casefold() for name in names}
        while taken.intersection(name.casefold() for name in names):
            names = [f"woe_{name}" for name in names]
        return names

    def column(self, name: str) -> str:
        """What an output of the detailed form is called: never as a column of the training data."""
        taken = {column.casefold() for column in (*self.model.columns, self.model.target)}
        while name.casefold() in taken or name == self.total:
            name = f"new_{name}"
        return name


def harmless(text: str) -> str:
    return re.sub(r"[^\w .-]", "?", text)[:60]


def by_entry(entries: Mapping[Key, int], values: Sequence[float]) -> dict[float, list[Key]]:
    """For each value, the categories or numbers whose bins have it."""
    groups: dict[float, list[Key]] = {}
    for key, bin in entries.items():
        groups.setdefault(values[bin], []).append(key)
    return groups


def split_table_name(name: str) -> list[tuple[str, bool]]:
    """Each part and whether it was quoted. One in the middle may be empty, as in dwh..loans."""
    parts = [
        (quoted[1:-1].replace(quoted[-1] * 2, quoted[-1]), True) if quoted else (bare, False)
        for quoted, bare in PART.findall(f"{name}.")
    ]
    if not (parts[0][0] and parts[-1][0]):
        raise DriversError(f"{name!r} is not a table's name, such as risk.applicants.")
    return parts
