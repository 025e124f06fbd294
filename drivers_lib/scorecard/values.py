"""How a raw column is read: as numbers, or as text whose case and extra blanks don't count.

The rules are simple enough that SQL and SAS apply exactly the same ones.
"""

import re
from collections.abc import Iterable, Sequence
from decimal import Decimal
from numbers import Real
from typing import Literal, SupportsFloat, TypeGuard
from unicodedata import normalize

import numpy as np
import pandas as pd

from drivers_lib.core.errors import DriversError
from drivers_lib.scorecard.settings import Value

Holds = Literal["numbers", "text"]
BLANKS = "\t\n\r\xa0"  # each counts as a space
NUMBER = re.compile(r"[+-]?(([0-9]+\.?[0-9]*|\.[0-9]+)(e[+-]?[0-9]+)?|inf|infinity|nan)")


def is_number(value: object) -> TypeGuard[SupportsFloat]:
    return isinstance(value, Real | Decimal) and not isinstance(value, bool)


def as_text(value: object) -> str:
    """A value as people write it: 25, not 25.0."""
    return str(value).removesuffix(".0") if is_number(value) else str(value).strip(" " + BLANKS)


def joined(texts: Sequence[str]) -> str:
    """Categories as one bin's name, which cannot be taken for the missing or the unseen bin."""
    separator = "; " if any("," in text for text in texts) else ", "
    label = separator.join(texts)
    return f"'{label}'" if label in ("Missing", "Unseen") else label


def as_number(value: object) -> float | None:
    if is_number(value) or isinstance(value, bool | np.bool_):
        return float(value)
    return float(text) if NUMBER.fullmatch(text := key(value)) else None


def key(value: object) -> str:
    """What identifies a category. The key of a blank is empty."""
    text = as_text(value)
    folded = text.lower() if text.isascii() and text.isprintable() else "".join(map(_fold, text))
    return re.sub(" +", " ", folded) if "  " in folded else folded


def other_spellings(text: str) -> list[str]:
    """The keys of the same word with its accents stored another way, or with ß as ss."""
    if text.isascii():
        return []
    forms = [normalize("NFC", text), normalize("NFD", text)]
    return [key(spelling) for form in forms for spelling in (form, form.casefold())]


def _fold(letter: str) -> str:
    if letter in BLANKS:
        return " "
    if letter == "ς":  # Greek has two small sigmas and one capital
        return "σ"
    return letter.lower() if letter.lower().upper() == letter and letter != "İ" else letter


def folds(keys: Iterable[str]) -> dict[str, str]:
    """The replacements of letters by which any spelling of these keys becomes the key."""
    letters = sorted(set("".join(keys)))
    pairs = [(letter.upper(), letter) for letter in letters]
    if "σ" in letters:
        pairs.append(("ς", "σ"))
    return {old: new for old, new in pairs if old != new and len(old) == 1 and _fold(old) == new}


def numbers_among(codes: Iterable[Value]) -> list[float]:
    return [n for n in map(as_number, codes) if n is not None and np.isfinite(n)]


def words_among(codes: Iterable[Value]) -> list[str]:
    return [key(code) for code in codes if not numbers_among([code])]


def distinct(column: pd.Series) -> tuple[np.ndarray, list[Value]]:
    """Each row's place (-1 if missing) in a list of the column's values."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        return column.cat.codes.to_numpy(), column.cat.categories.tolist()
    places, values = pd.factorize(column)
    return places, values.tolist()


def what_it_holds(column: pd.Series, missing_codes: Iterable[Value]) -> Holds:
    """Digits stored as text are categories, unless a missing code is what made them text."""
    if column.dtype.kind in "mMc":
        raise DriversError(
            f"{column.name!r} holds {column.dtype} values. Leave it out, or turn it into a number "
            "such as an age in months."
        )
    if column.dtype.kind in "iuf":
        return "numbers"
    values = distinct(column)[1]
    words = {"", *words_among(missing_codes)}
    real = [value for value in values if key(value) not in words]
    coded = any(key(value) for value in values if key(value) in words)
    if coded and column.dtype != "category":
        return "numbers" if all(NUMBER.fullmatch(key(value)) for value in real) else "text"
    return "numbers" if all(map(is_number, real)) else "text"


def read_numbers(column: pd.Series, missing_codes: Iterable[Value]) -> np.ndarray:
    """Floats, with NaN for blanks and for missing codes that are words. Float32 stays float32."""
    if column.dtype.kind in "iufb":
        single = column.dtype.kind == "f" and getattr(column.dtype, "itemsize", None) == 4
        dtype = np.float32 if single else np.float64
        if isinstance(column.dtype, np.dtype):
            return np.asarray(column, dtype=dtype)
        return column.to_numpy(dtype=dtype, na_value=np.nan)
    places, values = distinct(column)
    words = {"", *words_among(missing_codes)}
    numbers = [np.nan if key(value) in words else as_number(value) for value in values]
    if None in numbers:
        raise DriversError(
            f"{column.name!r} should hold numbers, but holds {values[numbers.index(None)]!r}. "
            "If that means no answer, add it to missing_codes."
        )
    return np.array([*numbers, np.nan])[places]


def is_whole(column: pd.Series, missing_codes: Iterable[Value]) -> bool:
    numbers = read_numbers(column, missing_codes)
    return not (numbers > np.floor(numbers)).any()


def thresholds(cuts: Iterable[float], dtype: np.dtype) -> np.ndarray:
    """For each cut, the least value of this type that reaches it, read as the decimal it prints.

    A float32 0.7 is 0.69999999, yet belongs in the bin that starts at 0.7.
    """
    exact = np.array(list(cuts), dtype=float)
    if dtype == np.float64:
        return exact
    near = exact.astype(dtype)
    return np.where(as_decimals(near) < exact, np.nextafter(near, dtype.type(np.inf)), near)


def as_decimals(values: np.ndarray) -> np.ndarray:
    return values if values.dtype == np.float64 else values.astype(str).astype(float)
