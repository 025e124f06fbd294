"""A column's cells become numbers or categories. Each distinct text is judged once."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import chain, zip_longest

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from drivers_lib.data import numbers, numerals
from drivers_lib.data.choices import code_lists, is_coded, is_no_number, rules_out_lists
from drivers_lib.data.names import fold
from drivers_lib.data.numbers import SAMPLE, Doubt, Kind, Parsed
from drivers_lib.data.numerals import among, is_empty, matching

# Beyond this, texts are identifiers or prose, in which letter case may matter.
MOST_CATEGORIES = 10_000
FEWEST_LISTS = 0.05  # in a smaller share of the rows, cells such as 1,3 may be slips
_TEXT_TYPES = (pa.string(), pa.large_string(), pa.string_view())
# A wide file's columns have the same few answers, and pandas is slow to check them.
_shared_dtype = lru_cache(64)(lambda names: pd.CategoricalDtype(names))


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
    typed = cells.type not in _TEXT_TYPES
    if typed and kind != "text" and (values := numbers.as_floats(_as_printed(cells))) is not None:
        return Parsed(values)
    column = (as_text(cells) if typed else cells).cast(pa.large_string()).combine_chunks()
    if not typed and kind != "text" and (quick := numbers.plain(column, kind, decimal)):
        return quick
    encoded = column.dictionary_encode()
    texts = _trimmed(encoded.dictionary)
    codes = encoded.indices.fill_null(len(texts)).to_numpy()
    counts = np.bincount(codes, minlength=len(texts) + 1)[:-1]
    parsed: Parsed | Doubt | None
    if kind == "auto" and (lists := _code_lists(texts, counts, decimal, stated=stated)):
        parsed = lists if isinstance(lists, Doubt) else None
    else:
        parsed = None if kind == "text" else numbers.written(texts, counts, kind, decimal, words)
    if isinstance(parsed, Parsed):
        return replace(parsed, values=np.append(parsed.values, np.nan).take(codes))
    doubt = parsed and replace(parsed, position=int(np.argmax(codes == parsed.position)))
    return Parsed(_categories(texts, counts, codes), doubt)


def file_marks(rows: Sequence[Sequence[object]], columns: list[int]) -> set[str]:
    """The decimal marks that a file's first rows prove. Choices such as 1,3 prove none."""
    table = list(zip_longest(*rows))
    samples = [_distinct_texts(table[j]) for j in columns if j < len(table)]
    marked = [texts for texts in samples if re.search("[.,]", "".join(texts))]
    if "," not in (marks := numerals.marks_in(chain(*marked))):
        return marks
    return numerals.marks_in(chain(*(texts for texts in marked if not code_lists(texts))))


def _distinct_texts(cells: Iterable[object]) -> set[str]:
    return {cell.strip() for cell in set(cells) if isinstance(cell, str)}


def as_text(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    """Cells of any type as they would be typed, with null for an empty one."""
    if cells.type == pa.string():
        return cells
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
    listing_rows = among(texts, tuple(lists))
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


def _trimmed(texts: pa.Array) -> pa.Array:
    # A space after the separator hides a cell's quotes from the parser.
    if pc.any(pc.starts_with(texts, ' "')).as_py():
        texts = pc.replace_substring_regex(texts, r'^ "(.*)"\s*$', r"\1")
    return pc.utf8_trim_whitespace(texts)


def _categories(texts: pa.Array, counts: np.ndarray, codes: np.ndarray) -> pd.Categorical:
    """Spellings that differ in case or spaces are one category, under the commonest of them."""
    empty = is_empty(texts)
    if all(re.fullmatch(r"-?\d+[.,]0", texts[j].as_py()) for j in np.flatnonzero(~empty)[:SAMPLE]):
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
        names = tuple(commonest[key] for key in order)
    dtype = _shared_dtype(names) if len(texts) <= SAMPLE else pd.CategoricalDtype(names)
    return pd.Categorical.from_codes(np.append(places, -1).take(codes), dtype=dtype, validate=False)
