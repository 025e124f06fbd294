"""Multiple-choice cells, such as 1,3 or "Email, Phone": recognising them, and a flag per choice."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from itertools import chain, pairwise

import numpy as np
import pandas as pd

from drivers_lib.data.names import fold
from drivers_lib.data.numerals import NO_NUMBER, natural_order, plain

MOST_CHOICES = 50
OTHER_CODES = range(95, 100)  # customary for "other" and "none of these"
_SEPARATOR = re.compile(r"\s*[,;|]\s*")
_CODE = re.compile("[0-9]{1,9}")
_CODE_LIST = re.compile(f"{_CODE.pattern}( ?[,;|] ?{_CODE.pattern})+")
_NUMERAL = re.compile(r"(0|[1-9]\d*),\d+|[1-9]\d{0,2}(,\d{3})+")
_FRACTION = re.compile(r"\d[.,]\d")
# No separator stands within brackets, nor among a number's thousands.
_STRONG = re.compile(r"[;|](?![^()]*\))")
_COMMA = re.compile(r",(?!(?<=\d,)\d{3}\b)(?![^()]*\))")


def choices_in(column: pd.Series, *, sure: bool = False) -> list[str] | None:
    """The choices of a category column whose cells list several, in natural order.

    With `sure`, the user has said that they do.
    """
    categories = column.astype("category").cat.remove_unused_categories().cat.categories
    texts = [text for text in map(plain, categories) if fold(text) not in NO_NUMBER]
    if not sure and not any(map(_SEPARATOR.search, texts)):
        return None
    if code_lists(texts):
        separator, sure = _SEPARATOR, True
    elif any(map(_STRONG.search, texts)):
        separator = _STRONG
    else:
        separator = _SEPARATOR if sure and all(map(is_coded, texts)) else _COMMA
    cells = [[part.strip() for part in separator.split(text) if part.strip()] for text in texts]
    if separator is _COMMA:
        cells = _rejoined(cells)
    spellings = {fold(part): part for part in reversed(list(chain(*cells)))}
    # Prose has a space after its semicolons.
    tight = any(re.search(r"[^\d\s][;|]\S", text) for text in texts) and separator is _STRONG
    if not sure and (len(spellings) > MOST_CHOICES or not (tight or _recombine(cells))):
        return None
    return [spellings[key] for key in sorted(spellings, key=natural_order)] or None


def flags(column: pd.Series, choices: Sequence[str]) -> dict[str, pd.Series]:
    """For each choice, 1 where the cell lists it, 0 where it does not, and NaN where missing."""
    column = column.astype("category")
    texts = [plain(category) for category in column.cat.categories]
    # The longest first, so that "Yes, often" is not also "Yes".
    wanted = sorted(choices, key=len, reverse=True)
    keys = {choice: _fenced(choice) for choice in wanted}
    ticks = {choice: np.full(len(texts) + 1, np.nan) for choice in choices}  # the last: missing
    for place, text in enumerate(texts):
        if fold(text) not in NO_NUMBER:
            rest = _fenced(text)
            for choice, key in keys.items():
                ticks[choice][place] = key in rest
                rest = rest.replace(key, "\n\n")
    codes = column.cat.codes.to_numpy()
    return {k: pd.Series(each[codes], column.index, name=k) for k, each in ticks.items()}


def code_lists(texts: Collection[str]) -> list[str]:
    """The texts such as 1,3 or 1;2;4, unless the column shows its commas to belong to numbers."""
    if rules_out_lists(texts):
        return []
    lists = {text: _codes(text) for text in texts if _CODE_LIST.fullmatch(text)}
    alone = {int(text) for text in texts if _CODE.fullmatch(text)}
    if lists and (any(map(is_no_number, lists)) or _are_choices(lists, alone)):
        return list(lists)
    return []


def rules_out_lists(texts: Iterable[str]) -> bool:
    """Whether some of a column's cells show already that it holds no lists of codes."""
    seen = set[int]()
    for text in texts:
        if is_coded(text):
            codes = _codes(text)
            seen.update(codes)
            if len(set(codes)) < len(codes) or len(seen) > MOST_CHOICES:  # none is ticked twice
                return True
        elif _FRACTION.search(text):
            return True
    return False


def is_no_number(code_list: str) -> bool:
    return not _NUMERAL.fullmatch(code_list)


def _are_choices(lists: dict[str, list[int]], alone: set[int]) -> bool:
    """Whether texts that could all be numbers are as likely to be choices."""
    if any(re.search(r"\b0", text) for text in lists) or all(t.endswith(",5") for t in lists):
        return False
    listed = set(chain(*lists.values()))
    highest = max(9, 2 * len(listed | alone))  # choices are numbered from 1, with few left unused
    if any(code > highest and code not in OTHER_CODES for code in listed - alone):
        return False
    if all(codes == sorted(codes) for codes in lists.values()):
        return True
    # In the order of ticking, any choice may come first or last.
    return {codes[0] for codes in lists.values()} == {codes[-1] for codes in lists.values()}


def is_coded(text: str) -> bool:
    return bool(_CODE.fullmatch(text) or _CODE_LIST.fullmatch(text))


def _codes(text: str) -> list[int]:
    return [int(code) for code in _SEPARATOR.split(text)]


def _rejoined(cells: list[list[str]]) -> list[list[str]]:
    """Parts that are never seen apart are one choice with a comma: "Friends, family or others"."""
    uses = Counter(chain(*cells))
    pairs = Counter(pair for parts in cells for pair in pairwise(parts))
    bound = {(a, b) for (a, b), count in pairs.items() if uses[a] == uses[b] == count > 1}
    rejoined = []
    for parts in cells:
        choices = parts[:1]
        for pair in pairwise(parts):
            choices.append(f"{choices.pop()}, {pair[1]}" if pair in bound else pair[1])
        rejoined.append(choices)
    return rejoined


def _recombine(cells: list[list[str]]) -> bool:
    """A choice that follows another also starts some cell, as the TX of "Austin, TX" does not."""
    first = {fold(parts[0]) for parts in cells if parts}
    later = {fold(part) for parts in cells for part in parts[1:]}
    return bool(later) and 2 * len(later & first) >= len(later)


def _fenced(text: str) -> str:
    """Each part on a line of its own, so that only whole parts match."""
    return "\n" + _SEPARATOR.sub("\n", fold(text)) + "\n"
