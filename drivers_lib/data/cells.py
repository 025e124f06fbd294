"""A column's cells become numbers or categories. Each distinct text is judged once."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from drivers_lib.core.errors import listing
from drivers_lib.data import numerals
from drivers_lib.data.names import fold
from drivers_lib.data.numerals import matching

Kind = Literal["auto", "number", "text"]

SAMPLE = 200  # cells that are enough to rule a reading out
# Beyond this, texts are identifiers or prose, in which letter case may matter.
MOST_CATEGORIES = 10_000
EXACT = 2**53  # floats hold every whole number below this
_OPEN_BAND = r"^[<>≤≥]=? ?\d|\d ?\+$|\d (or|and) (more|over|above|less|fewer|under)$"
_ANCHOR = re.compile(r"(?P<a>\d\d?) ?[-–=:(] ?(?P<b>[^\W\d][^)]*)\)?|(?P<d>\D+?) ?\((?P<c>\d\d?)\)")
_PADDED_RATING = r"^(0\d|10|9[789])$"


@dataclass(frozen=True)
class Doubt:
    """Why a column that seems to hold numbers cannot be read as numbers."""

    position: int  # of the first cell concerned
    advice: str  # follows the cell's place and content in a message
    words: tuple[str, ...] = ()  # the texts that are in the way


@dataclass(frozen=True)
class Parsed:
    values: np.ndarray | pd.Categorical  # categories where there is a doubt
    doubt: Doubt | None = None
    mark: str | None = None  # the decimal mark, where it mattered
    remarks: tuple[str, ...] = ()  # each is completed by the names of the columns concerned
    labels: dict[float, str] = field(default_factory=dict)


def parse(
    cells: pa.ChunkedArray, kind: Kind, decimal: str | None, words: Mapping[str, float]
) -> Parsed:
    """Read one column. `words` gives the number, or NaN, that a folded text stands for."""
    if pa.types.is_dictionary(cells.type) and cells.type.ordered and kind != "number":
        return Parsed(cells.to_pandas().array.rename_categories(numerals.plain))
    if kind != "text" and (values := _plain_numbers(cells, decimal)) is not None:
        return Parsed(values, mark="." if _has_fraction(values[:SAMPLE]) else None)
    encoded = as_text(cells).cast(pa.large_string()).combine_chunks().dictionary_encode()
    texts = _trimmed(encoded.dictionary)
    codes = encoded.indices.fill_null(len(texts)).to_numpy()
    counts = np.bincount(codes, minlength=len(texts) + 1)[:-1]
    parsed = None if kind == "text" else _numbers(texts, counts, kind, decimal, words)
    if isinstance(parsed, Parsed):
        return replace(parsed, values=np.append(parsed.values, np.nan)[codes])
    doubt = parsed and replace(parsed, position=int(np.argmax(codes == parsed.position)))
    return Parsed(_categories(texts, counts, codes), doubt)


def as_text(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    """Cells of any type as they would be typed, with null for an empty one."""
    if pa.types.is_floating(cells.type) or pa.types.is_nested(cells.type):
        typed = [None if v is None or v != v else numerals.plain(v) for v in cells.to_pylist()]
        return pa.chunked_array([typed], pa.string())
    if pa.types.is_timestamp(cells.type):
        return pc.replace_substring_regex(cells.cast(pa.string()), r"( 00:00:00)?(\.0+)?$", "")
    return cells.cast(pa.string())


def _plain_numbers(cells: pa.ChunkedArray, decimal: str | None) -> np.ndarray | None:
    """The quick way, for typed numbers and for text that can be nothing else."""
    is_text = pa.types.is_string(cells.type) or pa.types.is_large_string(cells.type)
    try:
        cells[:SAMPLE].cast(pa.float64())  # a failing cast is slow, so fail early
        values = cells.cast(pa.float64()).to_numpy()
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError):
        return None
    if not is_text:
        return values
    if _has_fraction(values[:SAMPLE]) or _has_fraction(values):
        proof = matching(cells[:SAMPLE], r"^-?0\.|\.(\d\d?|\d{4,})$").any()
        return values if proof or (decimal == "." and not np.nanmax(values) >= 100) else None
    if np.fmax.reduce(np.abs(values), initial=0) >= EXACT:
        return None
    # Whole numbers that take more characters than digits may be 007, or 1.000 for a thousand.
    characters = pc.sum(pc.binary_length(cells)).as_py() or 0
    return values if characters == _characters(values) else None


def _has_fraction(values: np.ndarray) -> bool:
    return bool((np.floor(values) < values).any())


def _characters(whole: np.ndarray) -> int:
    """How many characters it takes to write these numbers plainly."""
    sizes, power = np.abs(whole), 10
    total = np.count_nonzero(sizes >= 0) + np.count_nonzero(whole < 0)
    while longer := np.count_nonzero(sizes >= power):
        total, power = total + longer, power * 10
    return int(total)


def _trimmed(texts: pa.Array) -> pa.Array:
    # A space after the separator hides a cell's quotes from the parser.
    if pc.any(pc.starts_with(texts, ' "')).as_py():
        texts = pc.replace_substring_regex(texts, r'^ "(.*)"\s*$', r"\1")
    return pc.utf8_trim_whitespace(texts)


def _is_empty(texts: pa.Array) -> np.ndarray:
    return matching(texts, f"^$|{numerals.FORMULA_ERROR}")


def _numbers(
    texts: pa.Array, counts: np.ndarray, kind: Kind, decimal: str | None, words: Mapping[str, float]
) -> Parsed | Doubt | None:
    """The number for each distinct text, or None for a column of categories."""
    first = texts[:SAMPLE].to_pylist()
    if kind == "auto" and len(texts) > SAMPLE and not any(map(numerals.looks_numeric, first)):
        return None
    bare = numerals.bare(texts)
    fits = numerals.readable(bare)
    numeric = fits["."] | fits[","]
    if kind == "auto" and _are_codes(texts.filter(numeric)):
        return None
    others = np.flatnonzero(~numeric & ~_is_empty(texts))
    others = dict(zip(others.tolist(), texts.take(others).to_pylist(), strict=True))
    known, labels = _known_words(others, words, anchors=bool(numeric.any()))
    strays = [position for position in others if position not in known]
    numbered = [position for position, value in known.items() if not np.isnan(value)]
    if kind == "auto" and others:
        sure = np.append(np.flatnonzero(numeric), numbered).astype(int)
        if not _mostly_numbers(texts, counts, sure, strays):
            return None
    if strays:
        return _stray_doubt(strays[0], [others[position] for position in strays])
    mark = _decimal_mark(bare, fits, decimal)
    if isinstance(mark, Doubt):
        return mark
    values = np.full(len(texts), np.nan)
    values[numeric] = numerals.to_floats(bare.filter(numeric), mark or ".")
    signs = numerals.units(texts) if bare is not texts else pa.nulls(len(texts), pa.string())
    signs = pc.if_else(numeric, signs, None)
    if doubt := _unit_doubt(signs, values):
        return doubt
    values[list(known)] = list(known.values())
    remarks = {
        "A comma is the decimal mark in": mark == ",",
        "Percent and currency signs were dropped in": signs.null_count < len(signs),
        "Formula errors count as missing in": matching(texts, numerals.FORMULA_ERROR).any(),
    }
    return Parsed(values, None, mark, tuple(filter(remarks.get, remarks)), labels)


def _are_codes(digits: pa.Array) -> bool:
    """Leading zeros, or more digits than a float holds, mark codes; 01 to 10 is a rating."""
    if not matching(digits, r"^(0\d+|\d{16,})$").any() or not matching(digits, r"^\d+$").all():
        return False
    rating = matching(digits, _PADDED_RATING).all() and matching(digits, "^10$").any()
    return not rating


def _known_words(
    texts: dict[int, str], words: Mapping[str, float], *, anchors: bool
) -> tuple[dict[int, float], dict[float, str]]:
    """The numbers that texts stand for, and the labels in scale ends such as '5 - Excellent'."""
    meanings = {**dict.fromkeys(numerals.NO_NUMBER, np.nan), "true": 1.0, "false": 0.0, **words}
    known, labels = {}, {}
    for position, text in texts.items():
        if (folded := fold(text)) in meanings:
            known[position] = meanings[folded]
        elif anchors and (anchor := _ANCHOR.fullmatch(text)):
            known[position] = float(anchor["a"] or anchor["c"])
            labels[known[position]] = anchor["b"] or anchor["d"]
    return known, labels


def _mostly_numbers(
    texts: pa.Array, counts: np.ndarray, numbers: np.ndarray, strays: list[int]
) -> bool:
    if not strays:
        return len(numbers) > 0
    if len(texts) <= 20 and matching(texts.take(strays), _OPEN_BAND).any():
        return False
    return len(numbers) > len(strays) or counts[numbers].sum() >= 4 * counts[strays].sum()


def _stray_doubt(position: int, strays: list[str]) -> Doubt:
    more = f" (as well as {listing((repr(text[:30]) for text in strays[1:]), most=4)})"
    advice = (
        f"among numbers{more if strays[1:] else ''}. If that means no answer, add it to "
        "missing_codes; otherwise correct it, or have the column read as categories."
    )
    return Doubt(position, advice, tuple(strays))


def _decimal_mark(
    bare: pa.Array, fits: dict[str, np.ndarray], decimal: str | None
) -> str | Doubt | None:
    """The column's own mark where it proves one, or else the file's; None if it needs none."""
    proven = numerals.proven_marks(fits)
    if len(proven) == 2:
        point, comma = np.argmax(fits["."] & ~fits[","]), np.argmax(fits[","] & ~fits["."])
        other = bare[min(point, comma)].as_py()
        advice = f"but also {other!r}, with another decimal mark. Use one mark in the column."
        return Doubt(int(max(point, comma)), advice)
    either = matching(bare, numerals.EITHER)
    if proven or not either.any():
        return proven[0] if proven else None
    advice = 'which may be a fraction or thousands. Set decimal to "." or ",".'
    return decimal or Doubt(int(np.argmax(either)), advice)


def _unit_doubt(signs: pa.Array, values: np.ndarray) -> Doubt | None:
    used = signs.drop_null().unique().to_pylist()
    if len(used) > 1:
        advice = f"but other rows are in {used[0]}. Use one unit in the column."
        return Doubt(pc.index(signs, used[1]).as_py(), advice)
    unsigned = signs.is_null().to_numpy(zero_copy_only=False) & (np.abs(values) > 0)
    if used == ["%"] and unsigned.any() and (np.abs(values[unsigned]) < 1).all():
        advice = "among percentages. Write them all as percentages or all as fractions."
        return Doubt(int(np.argmax(unsigned)), advice)
    return None


def _categories(texts: pa.Array, counts: np.ndarray, codes: np.ndarray) -> pd.Categorical:
    """Spellings that differ in case or spaces are one category, under the commonest of them."""
    empty = _is_empty(texts)
    if matching(texts.filter(~empty)[:SAMPLE], r"^-?\d+[.,]0$").all():
        texts = pc.replace_substring_regex(texts, r"^(-?\d+)[.,]0$", r"\1")
    if len(texts) > MOST_CATEGORIES:
        encoded = pc.if_else(empty, None, texts).dictionary_encode()
        places, names = encoded.indices.fill_null(-1).to_numpy(), encoded.dictionary.to_pandas()
    else:
        spellings = texts.to_pylist()
        keys = [None if gap else fold(text) for text, gap in zip(spellings, empty, strict=True)]
        commonest = {keys[i]: spellings[i] for i in np.argsort(-counts, kind="stable")[::-1]}
        order = sorted(filter(None, commonest), key=natural_order)
        place = {key: position for position, key in enumerate(order)}
        places = np.array([place.get(key or "", -1) for key in keys], dtype=np.int32)
        names = [commonest[key] for key in order]
    return pd.Categorical.from_codes(np.append(places, -1)[codes], names)


def natural_order(text: str) -> list[tuple[int, str]]:
    """A sorting key that puts 2 before 10."""
    parts = re.split(r"(\d+)", text)
    return [(len(part) * part.isdecimal(), part) for part in parts]
