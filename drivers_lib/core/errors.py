"""The error for a user's mistake, and the wording that its messages share."""

from collections.abc import Collection, Iterable
from difflib import get_close_matches


class DriversError(ValueError):
    """A mistake in data, params or arguments. A build prints it as one line, with no traceback.

    >>> from drivers_lib import read_table
    >>> read_table("absent.csv")
    Traceback (most recent call last):
    drivers_lib.core.errors.DriversError: There is no file 'absent.csv'.
    """


def suggestion(name: object, valid: Iterable[object]) -> str:
    """Name the valid choice that is nearest to a wrong one, or else list the choices."""
    spellings = {str(choice).casefold(): str(choice) for choice in valid}
    if close := get_close_matches(str(name).casefold(), spellings, n=1, cutoff=0.5):
        return f"Did you mean {spellings[close[0]]!r}?"
    return f"Choose from {listing(map(repr, spellings.values()), most=12)}."


def check_choice(setting: str, value: object, valid: Collection[object]) -> None:
    if value not in valid:
        choices = listing(map(repr, valid), last="or", most=20)
        raise DriversError(f"{setting} must be {choices}, not {value!r}.")


def listing(items: Iterable[object], *, last: str = "and", most: int = 6) -> str:
    """Join items as a sentence would: 'a, b and c', or 'a, b and 4 more'."""
    words = [str(item) for item in items]
    if len(words) > most:
        words = [*words[: most - 1], f"{len(words) - most + 1} more"]
    return f" {last} ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))
