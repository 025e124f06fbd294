"""Finding the columns that params name. The build uses this too, so it needs no pandas."""

import re
import unicodedata
from collections.abc import Iterable
from fnmatch import translate

from drivers_lib.core.errors import DriversError, listing, suggestion

ANY_BRAND = "{brand}"  # in a column's name, the place of each brand's code


class Made(str):
    """The name of a column that is not in the file. No pattern matches it."""


def fold(text: object) -> str:
    """What is left of a name or a category once letter case and spacing are set aside."""
    return " ".join(unicodedata.normalize("NFC", str(text)).casefold().split())


def simplified(text: str) -> str:
    """Folded, and without accents."""
    return re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", fold(text)))


def words_of(name: str) -> list[str]:
    """The words in a name such as loan_id or ResponseId."""
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold())


def find_column(name: str, columns: Iterable[str]) -> str:
    """The column of that name, whatever its letter case and spaces."""
    columns = list(columns)
    found = _named(name, columns)
    if not found:
        raise DriversError(f"The data have no column {name!r}. {suggestion(name, columns)}")
    if len(set(found)) > 1:
        choices = listing(map(repr, found), last="or")
        raise DriversError(f"The column {name!r} could be {choices}: type it exactly.")
    return found[0]


def find_columns(names: Iterable[str], columns: list[str]) -> list[str]:
    exact = set(columns)
    return [name if name in exact else find_column(name, columns) for name in names]


def match_columns(pattern: str, columns: Iterable[str]) -> list[str]:
    """The column of that name, or else those that match it as a pattern, in the file's order."""
    columns = list(columns)
    if _named(pattern, columns) or not set(str(pattern)) & set("*?["):
        return [find_column(pattern, columns)]
    if found := [name for name in matches(pattern, columns) if not isinstance(name, Made)]:
        return found
    raise DriversError(f"No column matches {pattern!r}. {suggestion(pattern, columns)}")


def matches(pattern: str, names: Iterable[str]) -> list[str]:
    match = re.compile(translate(fold(pattern))).match
    return [name for name in names if match(fold(name))]


def _named(name: str, columns: list[str]) -> list[str]:
    if name in columns:
        return [columns[columns.index(name)]]
    folded = fold(name)
    return [column for column in columns if fold(column) == folded]
