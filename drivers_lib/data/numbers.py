"""A column's texts as numbers: plain ones judged by their bytes, and others text by text."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from drivers_lib.core.errors import listing
from drivers_lib.data import numerals
from drivers_lib.data.choices import rules_out_lists
from drivers_lib.data.names import fold
from drivers_lib.data.numerals import among, is_empty, matching
from drivers_lib.data.vocabulary import are_ordered, means_no_answer

# Codes are read as any column is, unless that would make one number of two spellings.
Kind = Literal["auto", "number", "text", "code"]

SAMPLE = 200  # cells that are enough to rule a reading out
MOST_BANDS = 12  # so few periods, such as "36 months" and "60 months", are a product's terms
EXACT = 2**53  # floats hold every whole number below this
_PROOF = {mark: re.compile(rf"^-?0[{mark}]|[{mark}](\d\d?|\d{{4,}})$", re.M) for mark in ".,"}
_NO_CHOICES = re.compile(r"^0,\d|\d,0", re.M)  # they are numbered from 1
_WORDY = re.compile(rb"[^-+.,\d()adefinty]", re.I)  # not in 1e3, NA, nan(ind) or infinity
_OPEN_BAND = r"^[<>≤≥]=? ?\d|\d ?\+$|\d (or|and) (more|over|above|less|fewer|under)$"
_ANCHOR = re.compile(r"(?P<a>\d\d?) ?[-–=:(] ?(?P<b>[^\W\d][^)]*)\)?|(?P<d>\D+?) ?\((?P<c>\d\d?)\)")
_NUMBER_LIKE = re.compile(r"\d|#|inf|true|false")
_TERM = re.compile(rf"\d ?({numerals.PERIOD})s?$")
_DECIMAL_COMMA = "A comma is the decimal mark in"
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
    words: frozenset[str] = frozenset()  # the folded texts that stood for numbers or gaps
    unit: str = ""  # of numbers: a sign such as % or kg, or numerals.FRACTION


def plain(cells: pa.LargeStringArray, kind: Kind, decimal: str | None) -> Parsed | None:
    """The quick way, for an unsliced array of text that can be nothing but numbers."""
    nulls, offsets, data = cells.buffers()
    if _WORDY.search(data, endpos=1000) or not re.search(rb"\d", data):
        return None
    text = data.to_pybytes()
    if b"N" in text and "NA" in cells[:SAMPLE].to_pylist():
        nulls = pc.not_equal(cells, "NA").fill_null(False).buffers()[1]
    if commas := b"," in text:
        data = pa.py_buffer(text.translate(bytes.maketrans(b",", b".")))
    values = as_floats(pa.Array.from_buffers(cells.type, len(cells), [nulls, offsets, data]))
    if values is None:
        return None
    if not (commas or b"." in text or text.translate(None, b"-0123456789").replace(b"NA", b"")):
        codes = _is_padded(text, offsets) or (np.abs(values) >= EXACT).any()
        return None if codes else Parsed(values)
    sample = "\n".join(filter(None, cells[:SAMPLE].to_pylist()))
    if not commas:
        point = _PROOF["."].search(sample) or (decimal == "." and (np.floor(values) < values).any())
        return Parsed(values, mark=".") if point else None
    worded = b"N" in text or b"n" in text
    zero = _NO_CHOICES.search(sample) and not worded and not _is_padded(text, offsets)
    no_lists = kind != "auto" or zero or rules_out_lists(sample.split())
    comma = no_lists and b"." not in text and _PROOF[","].search(sample)
    return Parsed(values, None, ",", (_DECIMAL_COMMA,)) if comma else None


def as_floats(cells: pa.Array | pa.ChunkedArray) -> np.ndarray | None:
    try:
        if len(cells) > 5 * SAMPLE:
            cells[:SAMPLE].cast(pa.float64())  # a failing cast is slow, so fail early
        floats = cells.cast(pa.float64())
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError):
        return None
    if cells.type == pa.large_string() and not floats.null_count:
        return np.frombuffer(floats.buffers()[1], count=len(floats))  # writable, and no copy
    return np.require(floats.to_numpy(zero_copy_only=False), requirements="W")


def _is_padded(text: bytes, offsets: pa.Buffer) -> bool:
    """Whether a cell starts as 007 or -0 does."""
    characters, edges = np.frombuffer(text + b" ", np.uint8), np.frombuffer(offsets, np.int64)
    (zeros,) = (characters.take(edges[:-1]) == ord("0")).nonzero()
    padded = (edges[zeros + 1] > edges[zeros] + 1) & (characters[edges[zeros] + 1] != ord(","))
    return bool(padded.any()) or (b"-" in text and b"-0" in text)


def written(
    texts: pa.Array, counts: np.ndarray, kind: Kind, decimal: str | None, words: Mapping[str, float]
) -> Parsed | Doubt | None:
    """The number for each distinct text, or None for a column of categories."""
    if kind == "auto" and not _may_be_numbers(texts, words):
        return None
    bare = numerals.bare(texts)
    fits = numerals.readable(bare)
    numeric = fits["."] | fits[","]
    if kind == "auto" and _are_codes(texts.filter(numeric)):
        return None
    wordy = np.flatnonzero(~numeric & ~is_empty(texts))
    others = dict(zip(wordy.tolist(), texts.take(wordy).to_pylist(), strict=True))
    known, labels = _known_words(others, words)
    if kind == "auto" and labels and not numeric.any() and not are_ordered(labels.values()):
        return None
    strays = [position for position in others if position not in known]
    numbered = [position for position, value in known.items() if not np.isnan(value)]
    if kind == "auto" and others:
        sure = np.append(np.flatnonzero(numeric), numbered).astype(int)
        answers = [position for position in strays if not means_no_answer(others[position])]
        if not _mostly_numbers(texts, counts, sure, answers):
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
        _DECIMAL_COMMA: mark == ",",
        "Points separate the thousands in": mark == "," and matching(bare, r"\d\.\d").any(),
        "Commas separate the thousands in": mark == "." and matching(bare, r"\d,\d").any(),
        "Units, percent and currency signs were dropped in": signs.null_count < len(signs),
        "Formula errors count as missing in": among(texts, numerals.FORMULA_ERRORS).any(),
    }
    met = frozenset(fold(others[position]) for position in known)
    unit = signs.drop_null()[0].as_py() if signs.null_count < len(signs) else ""
    return Parsed(values, None, mark, tuple(filter(remarks.get, remarks)), labels, met, unit)


def _may_be_numbers(texts: pa.Array, words: Mapping[str, float]) -> bool:
    """A cheap first test, which spares plain words the patterns that take long to compile."""
    first = texts[:SAMPLE].to_pylist()
    if len(texts) > SAMPLE:
        return any(numerals.looks_numeric(text) or numerals.is_measured(text) for text in first)
    if len(texts) <= MOST_BANDS and any(map(_TERM.search, first)):
        return any(map(numerals.looks_numeric, first))
    return any(text in words or _NUMBER_LIKE.search(text) for text in map(fold, first))


def _are_codes(digits: pa.Array) -> bool:
    """Leading zeros, or more digits than a float holds, mark codes; 01 to 10 is a rating."""
    if not matching(digits, r"^(0\d+|\d{16,})$").any() or not matching(digits, r"^\d+$").all():
        return False
    rating = matching(digits, _PADDED_RATING).all() and matching(digits, "^10$").any()
    return not rating


def _known_words(
    texts: dict[int, str], words: Mapping[str, float]
) -> tuple[dict[int, float], dict[float, str]]:
    """The numbers that texts stand for, and the labels in scale ends such as '5 - Excellent'."""
    meanings = {**dict.fromkeys(numerals.NO_NUMBER, np.nan), "true": 1.0, "false": 0.0, **words}
    known, labels = {}, {}
    for position, text in texts.items():
        if (folded := fold(text)) in meanings:
            known[position] = meanings[folded]
        elif anchor := _ANCHOR.fullmatch(text):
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
        "missing_codes; if it is a step of the scale, number it in labels; otherwise correct it, "
        "or list the column in categorical."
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
        advice = f"but other rows are in {used[0]}. Use one unit, or list it in categorical."
        return Doubt(pc.index(signs, used[1]).as_py(), advice)
    unsigned = signs.is_null().to_numpy(zero_copy_only=False) & (np.abs(values) > 0)
    if used == ["%"] and unsigned.any() and (np.abs(values[unsigned]) < 1).all():
        advice = "among percentages. Write them all as percentages or all as fractions."
        return Doubt(int(np.argmax(unsigned)), advice)
    return None
