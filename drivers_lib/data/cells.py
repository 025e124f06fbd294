"""A column's cells become numbers or categories. Each distinct text is judged once."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from drivers_lib.core.errors import listing
from drivers_lib.data import numerals
from drivers_lib.data.choices import code_lists, is_coded, is_no_number, rules_out_lists
from drivers_lib.data.names import fold
from drivers_lib.data.numerals import matching
from drivers_lib.data.vocabulary import are_ordered, means_no_answer

# Codes are read as any column is, unless that would make one number of two spellings.
Kind = Literal["auto", "number", "text", "code"]

SAMPLE = 200  # cells that are enough to rule a reading out
# Beyond this, texts are identifiers or prose, in which letter case may matter.
MOST_CATEGORIES = 10_000
MOST_BANDS = 12  # so few periods, such as "36 months" and "60 months", are a product's terms
FEWEST_LISTS = 0.05  # in a smaller share of the rows, cells such as 1,3 may be slips
EXACT = 2**53  # floats hold every whole number below this
_OPEN_BAND = r"^[<>≤≥]=? ?\d|\d ?\+$|\d (or|and) (more|over|above|less|fewer|under)$"
_ANCHOR = re.compile(r"(?P<a>\d\d?) ?[-–=:(] ?(?P<b>[^\W\d][^)]*)\)?|(?P<d>\D+?) ?\((?P<c>\d\d?)\)")
_PROOF = {mark: re.compile(rf"^-?0[{mark}]|[{mark}](\d\d?|\d{{4,}})$", re.M) for mark in ".,"}
_NUMBER_LIKE = re.compile(r"\d|#|inf|true|false")
_TERM = re.compile(rf"\d ?({numerals.PERIOD})s?$")
_DECIMAL_COMMA = "A comma is the decimal mark in"
_TEXT_TYPES = (pa.string(), pa.large_string(), pa.string_view())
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


def parse(
    cells: pa.ChunkedArray,
    kind: Kind,
    decimal: str | None,
    words: Mapping[str, float],
    *,
    stated: bool = False,
) -> Parsed:
    """Read one column. `words` gives the number, or NaN, that a folded text stands for.

    `stated` says that `decimal` is the user's setting, and not what other columns suggest.
    """
    if pa.types.is_dictionary(cells.type) and cells.type.ordered and kind != "number":
        return Parsed(cells.to_pandas().array.rename_categories(numerals.plain))
    if pa.types.is_dictionary(cells.type):
        cells = cells.cast(cells.type.value_type)
    if kind == "code":
        kind = "text" if _has_lookalikes(cells) else "auto"
    quick = None if kind == "text" else _plain_numbers(cells, decimal)
    if quick and not (kind == "auto" and quick.mark == "," and _may_list_codes(cells)):
        return quick
    encoded = as_text(cells).cast(pa.large_string()).combine_chunks().dictionary_encode()
    texts = _trimmed(encoded.dictionary)
    codes = encoded.indices.fill_null(len(texts)).to_numpy()
    counts = np.bincount(codes, minlength=len(texts) + 1)[:-1]
    parsed: Parsed | Doubt | None
    if kind == "auto" and (lists := _code_lists(texts, counts, decimal, stated=stated)):
        parsed = lists if isinstance(lists, Doubt) else None
    else:
        parsed = None if kind == "text" else _numbers(texts, counts, kind, decimal, words)
    if isinstance(parsed, Parsed):
        return replace(parsed, values=np.append(parsed.values, np.nan)[codes])
    doubt = parsed and replace(parsed, position=int(np.argmax(codes == parsed.position)))
    return Parsed(_categories(texts, counts, codes), doubt)


def file_marks(rows: Sequence[Sequence[object]], columns: list[int]) -> set[str]:
    """The decimal marks that a file's first rows prove. Choices such as 1,3 prove none."""

    def texts(columns: list[int]) -> Iterator[str]:
        cells = (row[j] for row in rows for j in columns if j < len(row))
        return (cell.strip() for cell in cells if isinstance(cell, str))

    if "," not in (marks := numerals.marks_in(texts(columns))):
        return marks
    return numerals.marks_in(texts([j for j in columns if not code_lists(set(texts([j])))]))


def as_text(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    """Cells of any type as they would be typed, with null for an empty one."""
    if pa.types.is_floating(cells.type):
        cells = _as_printed(cells)
    uncastable = pa.types.is_nested, pa.types.is_binary, pa.types.is_fixed_size_binary
    if any(test(cells.type) for test in (pa.types.is_floating, *uncastable)):
        typed = [None if v is None or v != v else numerals.plain(v) for v in cells.to_pylist()]
        return pa.chunked_array([typed], pa.string())
    if pa.types.is_timestamp(cells.type):
        return pc.replace_substring_regex(cells.cast(pa.string()), r"( 00:00:00)?(\.0+)?$", "")
    return cells.cast(pa.string())


def _as_printed(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    """A float32 or DECIMAL 0.7 as the double 0.7, which a plain cast would just miss."""
    if not (pa.types.is_float32(cells.type) or pa.types.is_decimal(cells.type)):
        return cells
    doubles = cells.cast(pa.float64())
    values = doubles.to_numpy()
    if not ((np.floor(values) < values) | (np.abs(values) > 2**24)).any():
        return doubles
    return cells.cast(pa.string()).cast(pa.float64())


def _may_list_codes(cells: pa.ChunkedArray) -> bool:
    """Whether a column that reads as numbers with decimal commas needs a closer look."""
    return not rules_out_lists(filter(None, cells[:SAMPLE].to_pylist()))


def _code_lists(
    texts: pa.Array, counts: np.ndarray, decimal: str | None, *, stated: bool
) -> bool | Doubt:
    """Whether cells such as 1,3 list choices, and so are categories."""
    first = texts[:SAMPLE].to_pylist()
    if not any(map(is_coded, first)) or rules_out_lists(first):
        return False
    lists = code_lists(texts.to_pylist())
    if not lists:
        return False
    listing_rows = _among(texts, tuple(lists))
    common = counts[listing_rows].sum() >= FEWEST_LISTS * counts.sum()
    if any(map(is_no_number, lists)):
        return bool(common)
    if decimal == "," and stated:
        return False
    if decimal == "." and common:
        return True
    advice = (
        'which may be a fraction or a list of choices. Set decimal: "," if they are fractions, '
        "or else kinds: {COLUMN: multiple choice}."
    )
    return Doubt(int(np.argmax(listing_rows)), advice)


def _has_lookalikes(cells: pa.ChunkedArray) -> bool:
    if cells.type not in _TEXT_TYPES:
        return False
    texts = _trimmed(cells.cast(pa.large_string()).unique().drop_null())
    return bool(numerals.lookalikes(texts.filter(matching(texts, numerals.CODE)).to_pylist()))


def _plain_numbers(cells: pa.ChunkedArray, decimal: str | None) -> Parsed | None:
    """The quick way, for typed numbers and for text that can be nothing else."""
    if cells.type not in _TEXT_TYPES:
        return None if (values := _cast(_as_printed(cells))) is None else Parsed(values)
    cells = cells.cast(pa.string())
    sample = "\n".join(filter(None, cells[:SAMPLE].to_pylist()))
    if "NA" in sample:
        cells = pc.if_else(pc.equal(cells, "NA"), None, cells)
    if "," in sample and _PROOF[","].search(sample) and not matching(cells, r"\.").any():
        values = _cast(pc.replace_substring(cells, ",", "."))
        return None if values is None else Parsed(values, None, ",", (_DECIMAL_COMMA,))
    if (values := _cast(cells)) is None or np.isnan(values).all():
        return None
    if "." in sample and _PROOF["."].search(sample):
        return Parsed(values, mark=".")
    if (np.floor(values) < values).any():
        return Parsed(values, mark=".") if decimal == "." else None
    # Whole numbers that take more characters than digits may be 007, or 1.000 for a thousand.
    sizes, characters = np.abs(values), pc.sum(pc.binary_length(cells)).as_py()
    exact = np.fmax.reduce(sizes) < EXACT
    return Parsed(values) if exact and characters == _digits(sizes) + (values < 0).sum() else None


def _cast(cells: pa.ChunkedArray) -> np.ndarray | None:
    try:
        cells[:SAMPLE].cast(pa.float64())  # a failing cast is slow, so fail early
        return np.require(cells.cast(pa.float64()).to_numpy(), requirements="W")
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError):
        return None


def _digits(sizes: np.ndarray) -> int:
    total, power = np.count_nonzero(sizes >= 0), 10
    while longer := np.count_nonzero(sizes >= power):
        total, power = total + longer, power * 10
    return int(total)


def _trimmed(texts: pa.Array) -> pa.Array:
    # A space after the separator hides a cell's quotes from the parser.
    if pc.any(pc.starts_with(texts, ' "')).as_py():
        texts = pc.replace_substring_regex(texts, r'^ "(.*)"\s*$', r"\1")
    return pc.utf8_trim_whitespace(texts)


def _is_empty(texts: pa.Array) -> np.ndarray:
    return _among(texts, ("", *numerals.FORMULA_ERRORS))


def _among(texts: pa.Array, choices: tuple[str, ...]) -> np.ndarray:
    return pc.is_in(texts, pa.array(choices, texts.type)).to_numpy(zero_copy_only=False)


def _numbers(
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
    wordy = np.flatnonzero(~numeric & ~_is_empty(texts))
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
        "Formula errors count as missing in": _among(texts, numerals.FORMULA_ERRORS).any(),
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


def _categories(texts: pa.Array, counts: np.ndarray, codes: np.ndarray) -> pd.Categorical:
    """Spellings that differ in case or spaces are one category, under the commonest of them."""
    empty = _is_empty(texts)
    if all(re.fullmatch(r"-?\d+[.,]0", t) for t in texts.filter(~empty)[:SAMPLE].to_pylist()):
        texts = pc.replace_substring_regex(texts, r"^(-?\d+)[.,]0$", r"\1")
    if len(texts) > MOST_CATEGORIES:
        encoded = pc.if_else(empty, None, texts).dictionary_encode()
        places, names = encoded.indices.fill_null(-1).to_numpy(), encoded.dictionary.to_pandas()
    else:
        spellings, uses = texts.to_pylist(), Counter[str]()
        for text, rows in zip(spellings, counts.tolist(), strict=True):
            uses[text] += rows
        keys = [None if gap else fold(text) for text, gap in zip(spellings, empty, strict=True)]
        commonest = {fold(text): text for text, _ in reversed(uses.most_common())}
        order = sorted(dict.fromkeys(filter(None, keys)), key=numerals.natural_order)
        place = {key: position for position, key in enumerate(order)}
        places = np.array([place.get(key or "", -1) for key in keys], dtype=np.int32)
        names = [commonest[key] for key in order]
    return pd.Categorical.from_codes(np.append(places, -1)[codes], names)
