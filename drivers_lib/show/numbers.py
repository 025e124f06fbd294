"""Numbers as a reader sees them."""

import math
from collections.abc import Iterable
from numbers import Real

import numpy as np
import pandas as pd

from drivers_lib.core.errors import listing


def number(value: object, spec: str = "") -> str:
    """Format a value with a Python format spec; without one, to four significant digits."""
    if pd.isna(value):
        return "–"
    if isinstance(value, bool | np.bool_):
        return "yes" if value else "no"
    if not isinstance(value, Real):
        return str(value)
    amount = float(value)
    if math.isinf(amount):
        return "∞" if amount > 0 else "−∞"
    spec = spec or (",.0f" if abs(amount) >= 1000 else ".4g")
    shown = format(round(amount) if spec.endswith("d") else amount, spec)
    if not any(digit in shown for digit in "123456789"):
        shown = shown.lstrip("+-")
    return shown.replace("-", "−")


def count(amount: float, noun: str, plural: str = "") -> str:
    """'1 row', or '2,625 rows'."""
    return f"{amount:,.0f} {noun if round(amount) == 1 else plural or noun + 's'}"


def listed(labels: Iterable[str], most: int = 4) -> str:
    """Labels may be whole questions, so a sentence sets them off."""
    return listing((f"“{label}”" for label in labels), most=most)


def ordinal(place: int) -> str:
    ending = "th" if 10 < place % 100 < 14 else {1: "st", 2: "nd", 3: "rd"}.get(place % 10, "th")
    return f"{place}{ending}"


def fixed(size: float, digits: int = 3) -> str:
    """A format for a whole column, that shows a number of this size to so many digits."""
    decimals = digits - 1 - math.floor(math.log10(max(size, 1e-12)))
    return f",.{min(max(decimals, 0), 12)}f"
