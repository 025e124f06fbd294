"""Numbers as people and spreadsheets write them: 1.234,5 or (1,200) or 45 % or $5."""

import re
from collections.abc import Iterable
from datetime import datetime
from decimal import Decimal
from functools import lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

# These mean "no value" among numbers only: among words, NA may be Namibia.
NO_NUMBER = ("na", "n/a", "n.a.", "nan", "null", "<na>", ".", "\\n")
FORMULA_ERRORS = (
    *("#N/A", "#N/V", "#NV", "#DIV/0!", "#VALUE!", "#WERT!", "#REF!", "#NAME?", "#NUM!", "#NULL!"),
    *("#SPILL!", "#CALC!"),
)
PERIOD = "year|yr|month|week|day|hour|hr|minute|min|second|sec"
# A thousand and more, or a fraction?
EITHER = r"^[-+]?[1-9]\d{0,2}[.,]\d{3}$"
CODE = r"^\d+([.,]\d+)?$"
# The unit of a workbook's column that is formatted as percent: it holds 0.45, and shows 45%.
FRACTION = "fraction"

_UNIT = r"[%$€£¥₹₩₽₺₪]|R\$|US\$|USD|EUR|GBP|CHF|zł|kr\.?"
_MEASURE = f"{PERIOD}|kg|mg|lb|oz|km/h|km|cm|mm|mile|m²|m2|sq ?ft|ml|kWh|kW|hp|mph|°C|°F|GB|MB"
_SAME_UNIT = {
    **{"yr": "year", "hr": "hour", "min": "minute", "sec": "second", "m2": "m²", "sqft": "sq ft"},
    **{"USD": "$", "US$": "$", "EUR": "€", "GBP": "£", "kr.": "kr"},
}
_GAP = "[ '’\u00a0\u202f\u2009]"
_NUMERAL = {
    mark: (
        rf"^[-+]?((\d+|[1-9]\d{{0,2}}(({group}\d\d)*{group}\d{{3}}|({group}\d{{3}})+"
        rf"|({_GAP}\d{{3}})+))({point}\d*)?|{point}\d+)([eE][-+]?\d+)?$|^[-+]?(?i:inf|infinity)$"
    )
    for mark, point, group in [(".", r"\.", ","), (",", ",", r"\.")]
}
_REWRITES = (
    ("[−–]", "-"),
    (rf"^([-+(]?)\s*(?:{_UNIT})[\s{chr(160)}]*", r"\1"),
    (rf"[\s{chr(160)}{chr(0x202F)}]*(?:{_UNIT}|(?:{_MEASURE})s?)(\)?)$", r"\1"),
    (r"^\(([^-+]+)\)$", r"-\1"),
    (r"^([^-+]*\d)-$", r"-\1"),
)
_ROUGHLY = re.compile(
    rf"[-+−(]?({_UNIT})?\s*[-+−]?[.,]?\d[\d.,'’\s]*(e[-+]?\d+)?({_UNIT})?[-)]?", re.I
)
_ALIKE = str.maketrans("3456789", "1" * 7)  # few numerals differ but in such digits; m2 is a unit
_MEASURED = re.compile(rf"[-+−]?\d[\d.,'’\s]*({_MEASURE})s?")


def matching(texts: pa.Array, pattern: str) -> np.ndarray:
    found = pc.match_substring_regex(texts, pattern).fill_null(False)
    return found.to_numpy(zero_copy_only=False)


def is_empty(texts: pa.Array) -> np.ndarray:
    return among(texts, ("", *FORMULA_ERRORS))


def among(texts: pa.Array, choices: tuple[str, ...]) -> np.ndarray:
    return pc.is_in(texts, pa.array(choices, texts.type)).to_numpy(zero_copy_only=False)


@lru_cache(4096)
def looks_numeric(cell: str) -> bool:
    """A quick judgement of one cell, for finding a table's shape."""
    return bool(_ROUGHLY.fullmatch(cell.strip()))


def is_measured(cell: str) -> bool:
    return bool(_MEASURED.fullmatch(cell))


def bare(texts: pa.Array) -> pa.Array:
    """Without units, percent and currency signs, and with any minus in front."""
    if matching(texts, r"[^-+\d.,]|-$").any():
        for pattern, replacement in _REWRITES:
            texts = pc.replace_substring_regex(texts, pattern, replacement)
    return texts


def units(texts: pa.Array) -> pa.Array:
    """Each text's unit, percent or currency sign, or null."""
    return pc.struct_field(pc.extract_regex(texts, f"(?P<unit>{_UNIT}|{_MEASURE})"), "unit")


def same_unit(one: str, other: str) -> bool:
    return _SAME_UNIT.get(one, one) == _SAME_UNIT.get(other, other)


def shifted(values: np.ndarray, places: int) -> np.ndarray:
    """With the decimal point moved right, in a spreadsheet's 15 digits. 0.07 * 100 is not 7."""
    distinct, codes = np.unique(values, return_inverse=True)
    moved = [float(Decimal(f"{value:.15g}").scaleb(places)) for value in distinct.tolist()]
    return np.array(moved)[codes]


def readable(numerals: pa.Array) -> dict[str, np.ndarray]:
    """For each decimal mark, which of the bare numerals it makes sense of."""
    return {mark: matching(numerals, pattern) for mark, pattern in _NUMERAL.items()}


def proven_marks(fits: dict[str, np.ndarray]) -> list[str]:
    """The decimal marks without which some numeral cannot be read."""
    return [mark for mark, other in (".,", ",.") if (fits[mark] & ~fits[other]).any()]


def marks_in(sample: Iterable[str]) -> set[str]:
    """The decimal marks that a sample of cells from columns of numbers proves."""
    shapes = set("\0".join(sample).translate(_ALIKE).split("\0"))
    return set(proven_marks(readable(bare(pa.array(shapes, pa.string())))))


def to_floats(numerals: pa.Array, mark: str) -> np.ndarray:
    """The values of bare numerals that are all readable with this decimal mark."""
    digits = pc.replace_substring_regex(numerals, f"{_GAP}|[{',' if mark == '.' else '.'}]", "")
    return pc.replace_substring(digits, ",", ".").cast(pa.float64()).to_numpy()


def lookalikes(texts: Iterable[str]) -> dict[float, list[str]]:
    """Codes that differ as text but not as numbers: 1.1 and 1.10, or 01 and 1. 1.0 is just 1."""
    spellings: dict[float, set[str]] = {}
    for text in filter(re.compile(CODE).match, texts):
        number = float(text.replace(",", "."))
        spellings.setdefault(number, set()).add(re.sub(r"[.,]0+$", "", text))
    return {number: sorted(found) for number, found in spellings.items() if len(found) > 1}


def natural_order(text: str) -> list[tuple[int, str]]:
    """A sorting key that puts 2 before 10."""
    parts = re.split(r"(\d+)", text)
    return [(len(part) * part.isdecimal(), part) for part in parts]


def plain(value: object) -> str:
    """A value as it would be typed: 3, not 3.0, and a date without its midnight."""
    if isinstance(value, datetime):
        return str(value).removesuffix(" 00:00:00")
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)
