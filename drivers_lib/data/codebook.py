"""What each column is. It is settled once, when a study is loaded, and nothing guesses again."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any, Self

import pandas as pd

from drivers_lib.data.labels import Labels, value_label


class Kind(StrEnum):
    RATING = "rating"
    NUMBER = "number"
    FLAG = "flag"
    CATEGORY = "category"
    ORDERED = "ordered category"
    MULTIPLE = "multiple choice"
    DATE = "date"
    ID = "id"
    TEXT = "text"


class Origin(StrEnum):
    """Where a fact came from, the most trusted first."""

    PARAMS = "params"
    SHEET = "codebook"
    FILE = "file"
    WORDING = "wording"  # such as "agree", which says more or less, but not good or bad
    VALUES = "values"
    ASSUMED = "assumed"
    UNCLEAR = "unclear"  # the evidence points both ways


@dataclass(frozen=True)
class Entry:
    """One column. A fact that is not in `origins` is unknown, and has its default."""

    name: str
    kind: Kind = Kind.NUMBER
    label: str = ""
    values: Mapping[Any, str] = field(default_factory=dict)  # the labels of its codes
    missing: tuple = ()  # codes that mean no answer
    special: tuple = ()  # codes that are no amounts, and get a scorecard's bins of their own
    real: tuple = ()  # answers that look like such codes
    ends: tuple = ()  # a rating's lowest and highest step, or a flag's two values
    more: int = 1  # -1 if the low end means yes, or more of what was asked
    direction: int = 0  # 1 if the high end is the good one, and -1 if the low end is
    places: Mapping[float, float] = field(default_factory=dict)  # the steps of renumbered codes
    unit: str = ""
    mark: str | None = None  # the decimal mark of cells with a unit, a comma or thousands
    recipe: str = ""  # how a made column was made, in words
    choice: tuple = ()  # of a flag made from multiple choice: that column, and the choice
    against: tuple | None = None  # of a mean: the items that fall as the rest rise
    short: str = ""  # what a report calls it, if not by its label
    origins: Mapping[str, Origin] = field(default_factory=dict)

    def told(self, origin: Origin, **facts: Any) -> Self:
        """With these facts too. One that is known already stands; labels and codes add up."""
        facts = {fact: value for fact, value in facts.items() if value}
        if not facts:
            return self
        new = {fact: value for fact, value in facts.items() if fact not in self.origins}
        if "values" in facts:
            new["values"] = {**facts["values"], **self.values}
        for fact in {"missing", "special", "real"} & set(facts):
            new[fact] = tuple(dict.fromkeys([*getattr(self, fact), *facts[fact]]))
        return replace(self, **new, origins=dict.fromkeys(facts, origin) | dict(self.origins))

    def pointed(self, direction: int, origin: Origin) -> Self:
        return replace(self, direction=direction, origins={**self.origins, "direction": origin})

    def is_stated(self, fact: str) -> bool:
        """Whether someone said so, in the params, the codebook's sheet or the file."""
        return self.origins.get(fact) in (Origin.PARAMS, Origin.SHEET, Origin.FILE)

    @property
    def title(self) -> str:
        return self.short or self.label or self.name

    @property
    def cell_unit(self) -> str:
        """The unit that new rows must match. One that a sheet names is only words."""
        return "" if self.origins.get("unit") is Origin.SHEET else self.unit

    @property
    def worst(self) -> Any:
        return self.ends[self.direction < 0] if self.ends and self.direction else None

    @property
    def best(self) -> Any:
        return self.ends[self.direction > 0] if self.ends and self.direction else None

    @property
    def is_backward(self) -> bool:
        """Whether it is a scale that is said to run downward, as from 1 = "Very good"."""
        way = self.direction if self.is_stated("direction") else self.more
        return bool(self.ends) and self.kind in (Kind.RATING, Kind.FLAG) and way < 0

    def value_label(self, value: object) -> str:
        return value_label(self.values, value)

    def turned(self, answers: Any) -> Any:
        """The answers on a scale with the same ends, on which high is good, or more."""
        return sum(self.ends) - answers if self.is_backward else answers


class Codebook(dict[str, Entry]):
    """The entries, by their columns' names."""

    @property
    def labels(self) -> Labels:
        titles = {name: entry.title for name, entry in self.items() if entry.title != name}
        return Labels(titles, {name: dict(e.values) for name, e in self.items() if e.values})

    def retitled(self, titles: Mapping[str, str]) -> "Codebook":
        return Codebook(self | {name: replace(self[name], short=t) for name, t in titles.items()})

    def to_frame(self) -> pd.DataFrame:
        """A row for each column. `source` is where its direction came from, or else its kind."""
        return pd.DataFrame(
            {
                "column": entry.name,
                "label": entry.label,
                "kind": str(entry.kind),
                "worst": entry.worst,
                "best": entry.best,
                "unit": entry.unit,
                "source": str(entry.origins.get("direction") or entry.origins["kind"]),
            }
            for entry in self.values()
        )
