"""Which column holds each brand's answer to each item, going by the columns' names."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from fnmatch import fnmatchcase

from drivers_lib.core.errors import DriversError, listing
from drivers_lib.data.names import ANY_BRAND, fold
from drivers_lib.data.numerals import plain

Code = str | float
Stack = Mapping[str, Code | Mapping[str, Code]]
ROLES = ("target", "predictors")


class Misfit(DriversError):
    """The brands' columns for one item do not line up."""


@dataclass(frozen=True)
class Pairing:
    """One item of a grid."""

    name: str  # of the stacked column
    template: str  # the columns' name, with {brand} in place of the code
    columns: dict[str, str]  # by brand

    def misfit(self, fault: str, cure: str, notes: Mapping[str, str]) -> Misfit:
        """The error shows each brand's column, with its note."""
        pairs = "; ".join(
            f"{brand} = {column}" + (f" ({notes[brand]})" if brand in notes else "")
            for brand, column in self.columns.items()
        )
        return Misfit(
            f"stack: the columns for {self.name!r} do not line up, since {fault}: {pairs}. {cure}"
        )


def codes_of(stack: Stack) -> tuple[dict[str, str], dict[str, str]]:
    """By brand, its code in the target's name, and its code in the predictors' names."""
    if len(stack) < 2:
        raise DriversError("stack needs at least two brands. For one, name its columns instead.")
    found: dict[str, dict[str, str]] = {role: {} for role in ROLES}
    for brand, typed in stack.items():
        codes = typed if isinstance(typed, Mapping) else dict.fromkeys(ROLES, typed)
        if set(codes) != set(ROLES) or any(code in (None, "") for code in codes.values()):
            raise DriversError(
                f"stack: {brand!r} needs one code, or two as in {{target: A, predictors: 1}}."
            )
        for role in ROLES:
            code = plain(codes[role])
            if twin := next((k for k, own in found[role].items() if fold(own) == fold(code)), None):
                raise DriversError(f"stack: {twin!r} and {brand!r} have the same code, {code!r}.")
            found[role][str(brand)] = code
    return found["target"], found["predictors"]


def paired(pattern: str, codes: Mapping[str, str], columns: list[str]) -> list[Pairing]:
    """The items that a pattern with {brand} matches, in the file's order. There may be none."""
    if pattern.count(ANY_BRAND) > 1:
        raise DriversError(f"{pattern!r} may have {ANY_BRAND} only once.")
    before, after = pattern.split(ANY_BRAND)
    loose = before.endswith(("*", "?", "]")), after.startswith(("*", "?", "["))
    longest_first = sorted(codes.values(), key=len, reverse=True)  # CokeZero is not Coke's
    templates: dict[str, str] = {}
    for column in columns:
        each = (name for code in longest_first for name in _templates(column, code, *loose))
        if template := next((name for name in each if fits(name, pattern)), None):
            templates.setdefault(fold(template), template)
    spellings = _spellings(columns)
    return [_pairing(name, name, codes, spellings) for name in templates.values()]


def fits(name: str, pattern: str) -> bool:
    return fold(name) == fold(pattern) or fnmatchcase(fold(name), fold(pattern))


def paired_by_example(
    names: list[str], codes: Mapping[str, str], columns: list[str]
) -> list[Pairing]:
    """The items of those among the first brand's columns that have its code in their names."""
    (brand, code), *others = codes.items()
    spellings = _spellings(columns)
    places = {name: list(_templates(name, code)) for name in names}
    shapes = {_shape(each[0]) for each in places.values() if len(each) == 1}
    found = []
    for name, every in places.items():
        # Q14_2_2 has the code where Q14_2_1 has it, or where Q14_1_2 has.
        alike = [template for template in every if _shape(template) in shapes] or every
        possible = [
            template
            for template in alike
            if any(fold(template.replace(ANY_BRAND, own)) in spellings for _, own in others)
        ]
        if len(possible) > 1:
            raise DriversError(
                f"stack: {name!r} has the code of {brand}, {code!r}, more than once. Say which is "
                f"the brand's, by writing {listing(map(repr, possible), last='or')}, and "
                f"{ANY_BRAND} in the other names too."
            )
        # A letter of "age" is no code, but a name such as price_a is meant to have its fellows.
        apart = [each for each in alike if not re.search(r"[^\W\d_]{2}", _borders(each, code))]
        found += [_pairing(name, each, codes, spellings) for each in (possible or apart)[-1:]]
    return found


def _borders(template: str, code: str) -> str:
    before, after = template.split(ANY_BRAND)
    return f"{before[-1:]}{code[0]} {code[-1]}{after[:1]}"


def _templates(column: str, code: str, left: bool = True, right: bool = True) -> Iterator[str]:
    """The name with {brand} at each place of the code. Toward a loose side, 1 is no part of 10."""
    start = r"(?<!\d)" if left and code[0].isdigit() else ""
    end = r"(?!\d)" if right and code[-1].isdigit() else ""
    for place in re.finditer(f"(?={start}({re.escape(code)}){end})", column, re.IGNORECASE):
        yield column[: place.start(1)] + ANY_BRAND + column[place.end(1) :]


def _shape(template: str) -> str:
    return re.sub(r"\d+", "0", fold(template))


def _spellings(columns: Iterable[str]) -> dict[str, str]:
    return {fold(name): name for name in columns} | {name: name for name in columns}


def _pairing(
    name: str, template: str, codes: Mapping[str, str], spellings: Mapping[str, str]
) -> Pairing:
    wanted = {brand: template.replace(ANY_BRAND, code) for brand, code in codes.items()}
    held = {k: spellings.get(each) or spellings.get(fold(each)) for k, each in wanted.items()}
    item = Pairing(name, template, {brand: held[brand] or wanted[brand] for brand in codes})
    if lacking := [brand for brand in codes if not held[brand]]:
        raise item.misfit(
            f"there is none for {listing(lacking)}",
            "Check the codes, or leave out the item or the brand.",
            dict.fromkeys(lacking, "not in the file"),
        )
    return item
