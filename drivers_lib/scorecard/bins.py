"""One variable's bins: the rule that puts any raw value into exactly one of them.

Bins are numbered: the regular ones, then one per special code, then missing, then unseen.
"""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Self

import numpy as np
import pandas as pd
from pydantic import model_validator

from drivers_lib.core.disclosure import FEWEST_PEOPLE
from drivers_lib.core.documents import Document, Record
from drivers_lib.core.errors import DriversError, listing
from drivers_lib.data.numerals import FRACTION
from drivers_lib.scorecard import _kernels
from drivers_lib.scorecard import values as raw
from drivers_lib.scorecard.settings import BinSettings, Value

# Databases and Parquet files store such answers as booleans.
BOOLEAN_WORDS = (("yes", "no"), ("y", "n"), ("t", "f"))


class Special(Record):
    code: Value
    bin: int | None = None  # the regular bin that it was merged into


class Override(Record):
    bin: int
    woe: float
    reason: str = ""


class Note(Record):
    action: str
    reason: str = ""


class Bins(Record):
    """Intervals [low, high) between `cuts`, or else `groups` of categories."""

    name: str
    holds: raw.Holds = "numbers"
    ordered: bool = True  # False for nominal categories, which have no trend
    cuts: tuple[float, ...] = ()
    groups: tuple[tuple[Value, ...], ...] | None = None
    special: tuple[Special, ...] = ()
    missing_codes: tuple[Value, ...] = ()
    missing_bin: int | None = None  # the regular bin that missing values were merged into
    overrides: tuple[Override, ...] = ()
    notes: tuple[Note, ...] = ()
    locked: bool = False
    settings: BinSettings = BinSettings(method="manual")

    @model_validator(mode="after")
    def _check(self) -> Self:
        if any(low >= high for low, high in pairwise(self.cuts)):
            raise ValueError("cuts must rise, and none may repeat")
        if (self.groups is None and self.holds == "text") or (self.cuts and self.groups):
            raise ValueError("categories need groups, and take no cuts")
        if not all(self.groups or ()):
            raise ValueError("a group is empty")
        merged = [self.missing_bin, *(special.bin for special in self.special)]
        if any(bin is not None and not 0 <= bin < self.regular for bin in merged):
            raise ValueError("missing or special values are merged into a bin that does not exist")
        if any(not 0 <= override.bin <= self.unseen for override in self.overrides):
            raise ValueError("an override names a bin that does not exist")
        seen = set()
        for value, _ in self._listed():
            identity = raw.key(value) if self.holds == "text" else raw.as_number(value)
            if self.holds == "numbers" and not raw.numbers_among([value]):
                raise ValueError(f"{value!r} is not a number")
            if identity in seen:
                raise ValueError(f"{raw.as_text(value)!r} is in more than one bin")
            seen.add(identity)
        return self

    @property
    def regular(self) -> int:
        """The number of regular bins."""
        return len(self.cuts) + 1 if self.groups is None else len(self.groups)

    @property
    def missing(self) -> int:
        """The number of the bin for missing values, which is empty if they were merged."""
        return self.regular + len(self.special)

    @property
    def personal(self) -> int:
        """The bins below this number describe their people. A numeric special code does not."""
        return self.regular if self.groups is None else self.missing

    @property
    def unseen(self) -> int:
        return self.missing + 1

    @property
    def missing_goes_to(self) -> int:
        return self.missing if self.missing_bin is None else self.missing_bin

    @property
    def special_goes_to(self) -> list[int]:
        places = enumerate(self.special, self.regular)
        return [own if special.bin is None else special.bin for own, special in places]

    @property
    def otherwise(self) -> int:
        """The bin of a value that is below no cut, or in no group."""
        return self.regular - 1 if self.groups is None else self.unseen

    @property
    def reachable(self) -> set[int]:
        """The bins that a value can fall in."""
        return {*range(self.regular), *self.special_goes_to, self.missing_goes_to, self.otherwise}

    def labels(
        self,
        describe: Callable[[Sequence[Value]], str] | None = None,
        unit: str | None = None,
        column: pd.Series | None = None,
    ) -> list[str]:
        """Each bin's name. Without arguments, as model.json has it.

        For a reader, `describe` words the categories, `unit` gives percentages their sign, and a
        `column` of whole numbers turns [2, 3) into 2.
        """
        if self.groups is not None:
            labels = list(map(describe or _group_label, self.groups))
        else:
            labels = self._intervals(unit, column) if self.cuts else ["Any value"]
        for special in self.special:
            code = describe([special.code]) if describe else raw.as_text(special.code)
            labels.append(f"Special: {code}")
            if special.bin is not None:
                labels[special.bin] += f", or {code}"
        if self.missing_bin is not None:
            labels[self.missing_bin] += ", or missing"
        return [*labels, "Missing", "Unseen"]

    def _intervals(self, unit: str | None, column: pd.Series | None) -> list[str]:
        cuts = [_written(cut, unit) for cut in self.cuts]
        inner = [f"[{low}, {high})" for low, high in pairwise(cuts)]
        singles = np.flatnonzero((np.diff(self.cuts) == 1) & (np.mod(self.cuts[:-1], 1) == 0))
        if len(singles) and column is not None and raw.is_whole(column, self.missing_codes):
            for place in singles:
                inner[place] = cuts[place]
        return [f"< {cuts[0]}", *inner, f"≥ {cuts[-1]}"]

    def _listed(self) -> list[tuple[Value, int]]:
        grouped = [(value, bin) for bin, group in enumerate(self.groups or ()) for value in group]
        codes = [special.code for special in self.special]
        return [*grouped, *zip(codes, self.special_goes_to, strict=True)]

    def bin_by_number(self) -> dict[float, int]:
        """For a variable of numbers: the bins of those that are matched exactly, before any cut."""
        codes = dict.fromkeys(raw.numbers_among(self.missing_codes), self.missing_goes_to)
        return {float(value): bin for value, bin in self._listed()} | codes

    def bin_by_key(self) -> dict[str, int]:
        """The bin of every known text, including what a database makes of '01' or 'yes'."""
        if self.holds == "numbers":
            return dict.fromkeys(["", *raw.words_among(self.missing_codes)], self.missing_goes_to)
        exact = self._exact_keys()
        spellings = {
            spelling: min(bins)
            for number, bins in _bins_of_numbers(exact).items()
            if len(bins) == 1
            for spelling in (raw.as_text(number), str(number))
        }
        spellings |= {s: bin for text, bin in exact.items() for s in raw.other_spellings(text)}
        for yes, no in BOOLEAN_WORDS:
            if yes in exact and no in exact:
                spellings |= {"true": exact[yes], "false": exact[no]}
        return exact | {text: bin for text, bin in spellings.items() if text not in exact}

    def _exact_keys(self) -> dict[str, int]:
        blanks = dict.fromkeys(["", *map(raw.key, self.missing_codes)], self.missing_goes_to)
        return {raw.key(value): bin for value, bin in self._listed()} | blanks

    def assign(self, column: pd.Series) -> np.ndarray:
        """The number of each row's bin."""
        return self.look_up(column, np.arange(self.unseen + 1.0)).astype(np.int32)

    def thin(self, column: pd.Series, people: np.ndarray | None) -> np.ndarray:
        """Flags the bins of values that hold someone, but too few people to be counted."""
        numbers = np.arange(self.unseen + 1)
        sizes = np.bincount(self.assign(column), people, len(numbers))
        return (numbers < self.personal) & (sizes > 0) & (sizes < FEWEST_PEOPLE)

    def look_up(
        self, column: pd.Series, per_bin: np.ndarray, out: np.ndarray | None = None
    ) -> np.ndarray:
        """For each row, its bin's entry in `per_bin`."""
        out = np.empty(len(column)) if out is None else out
        if self.groups is not None:
            if self.holds == "text":
                places, values = raw.distinct(column)
            else:
                places, levels = pd.factorize(raw.read_numbers(column, self.missing_codes))
                values = raw.as_decimals(levels).tolist()
            entries = per_bin[[*self.bins_of(values), self.missing_goes_to]]
            return entries.take(places, out=out, mode="wrap")
        numbers = raw.read_numbers(column, self.missing_codes)
        exact = self.bin_by_number()
        readable = np.ascontiguousarray(numbers, dtype=float).view()
        readable.flags.writeable = False  # as pandas 3 has it, so that one signature is compiled
        _kernels.look_up(
            readable,
            raw.thresholds(self.cuts, numbers.dtype).astype(float),
            np.array(list(exact), dtype=numbers.dtype).astype(float),
            per_bin[[*range(self.regular), *exact.values(), self.missing_goes_to]],
            out,
        )
        return out

    def bins_of(self, categories: Sequence[Value]) -> list[int]:
        """The bin of each category, for a variable that has groups."""
        if self.holds == "numbers":
            by_number: dict[Value, int] = dict(self.bin_by_number().items())
            return [by_number.get(number, self.unseen) for number in categories]
        if numbers := [float(value) for value in categories if raw.is_number(value)]:
            candidates = _bins_of_numbers(self._exact_keys())
            if unclear := [number for number in numbers if len(candidates.get(number, ())) > 1]:
                raise DriversError(
                    f"{self.name!r} holds the number {raw.as_text(unclear[0])}, which could be any "
                    "of several categories in the model. Read that column as text."
                )
        by_key = self.bin_by_key()
        return [by_key.get(raw.key(value), self.unseen) for value in categories]


class BinFile(Document):
    """Reviewed bins, to be used exactly as they are."""

    FORMAT = "drivers-lib bins"

    target: str | None = None
    target_category: str | None = None
    variables: tuple[Bins, ...]

    @model_validator(mode="after")
    def _check(self) -> Self:
        if len({bins.name for bins in self.variables}) < len(self.variables):
            raise ValueError("a variable is listed twice")
        return self

    def mismatch(self, target: str | None, category: str) -> str:
        """How the file's outcome differs from this one, if it does."""
        if self.target and target and raw.key(self.target) != raw.key(target):
            return f"target {self.target!r}, not {target!r}. Run drivers edit, or remove bins."
        # An overridden WoE would have the wrong sign for the other category.
        if self.target_category is not None and raw.key(self.target_category) != raw.key(category):
            return f"target_category {self.target_category!r}, not {category!r}."
        return ""


def _written(number: float, unit: str | None) -> str:
    if unit == FRACTION:
        return f"{100 * number:.12g}%"
    return raw.as_text(number) + ("%" if unit == "%" else "")


def _group_label(group: Sequence[Value]) -> str:
    texts = [raw.as_text(value) for value in group]
    return raw.joined(texts) if len(texts) <= 12 else listing(texts, most=10)


def _bins_of_numbers(bin_by_key: dict[str, int]) -> dict[float, set[int]]:
    """For each number that some category would be read as, the bins of those categories."""
    found: dict[float, set[int]] = {}
    for text, bin in bin_by_key.items():
        number = {"true": 1.0, "false": 0.0}.get(text, raw.as_number(text))
        if number is not None and abs(number) < 2**53:
            found.setdefault(number, set()).add(bin)
    return found
