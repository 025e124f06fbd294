"""Columns that a draft leaves out because they only repeat others, or were asked of too few."""

from collections import Counter

import numpy as np
import pandas as pd

from drivers_lib.core.moments import FEWEST_TOGETHER
from drivers_lib.data.codebook import Codebook, Kind

MOST_ROWS = 5000
FEWEST_ROWS = 30
NEARLY_ALL = 0.99
WEAK = 0.1  # a correlation


def seldom_answered(frame: pd.DataFrame, target: str | None, *, pairs: bool) -> dict[str, str]:
    """Columns with too few answers, or too few in common with a fuller one, as after routing."""
    answered = frame.notna()[frame[target].notna()] if target in frame else frame.notna()
    counts = answered.sum().sort_values(ascending=False, kind="stable")
    gappy = counts.index[counts < len(answered)]
    flags = answered[gappy].to_numpy(np.float32)
    together, kept, reasons = flags.T @ flags, np.zeros(len(gappy), dtype=bool), {}
    for j, name in enumerate(gappy):
        apart = gappy[kept & (together[j] < FEWEST_TOGETHER)]
        if counts[name] < FEWEST_TOGETHER:
            reasons[name] = f"has fewer than {FEWEST_TOGETHER} answers"
        elif pairs and len(apart):
            reasons[name] = f"is seldom or never answered together with {apart[0]}"
        kept[j] = name not in reasons
    return reasons


def recodes_of(target: pd.Series, others: pd.DataFrame) -> dict[str, str]:
    """Columns whose value follows from the target's, as a top box does, or that give it away."""
    found = {}
    y = target.head(MOST_ROWS)
    for name, column in others.head(MOST_ROWS).items():
        both = column.notna() & y.notna()
        if _follows(column[both], y[both]) or _follows(y[both], column[both]):
            found[str(name)] = "is a recode of the outcome, or the outcome is one of it"
    return found


def _follows(result: pd.Series, cause: pd.Series) -> bool:
    if len(cause) < FEWEST_ROWS or result.nunique() < 2:
        return False
    if cause.nunique() > len(cause) / 5:  # any value that few rows share would seem to fix it
        if result.dtype != float or cause.dtype != float:
            return False
        in_order = result.to_numpy()[np.argsort(cause.to_numpy(), kind="stable")]
        return bool((np.diff(in_order) >= 0).all() or (np.diff(in_order) <= 0).all())
    (rows, causes), (columns, results) = pd.factorize(cause), pd.factorize(result)
    table = np.zeros((len(causes), len(results)))
    np.add.at(table, (rows, columns), 1)
    misses, guessing = len(cause) - table.max(axis=1).sum(), len(cause) - table.sum(axis=0).max()
    return bool(guessing >= FEWEST_TOGETHER and misses <= (1 - NEARLY_ALL) * guessing)


def stray_codes(target: pd.Series, others: pd.DataFrame, book: Codebook) -> dict[str, str]:
    """Small numbers without labels, off the survey's usual scale and unrelated to its outcome."""
    ratings = [book[name] for name in others.columns if book[name].kind is Kind.RATING]
    scales = Counter(entry.ends for entry in ratings)
    usual = max(scales.values(), default=0)
    odd = [e.name for e in ratings if 3 * scales[e.ends] < usual and not (e.values or e.label)]
    if not odd or target.dtype != float:
        return {}
    weak = others[odd].corrwith(target).abs() < WEAK
    return dict.fromkeys(weak.index[weak], "may hold codes, such as regions, and not ratings")


def totals(frame: pd.DataFrame, book: Codebook) -> dict[str, str]:
    """Columns that are a sum or a mean of ratings or flags."""
    numbers = frame.select_dtypes(float).head(MOST_ROWS)
    items = [name for name in numbers.columns if book[name].kind in (Kind.RATING, Kind.FLAG)]
    # A total takes more values than its parts, or values between their steps.
    steps, found = numbers.nunique(), {}
    for name in steps.index[steps > steps[items].median()] if len(items) > 1 else ():
        total = numbers[name].dropna()
        parts = numbers.loc[total.index, [item for item in items if steps[item] < steps[name]]]
        parts = parts.loc[:, (parts.notna().mean() > 0.5) & (parts.std() > 0)]
        if len(total) >= FEWEST_ROWS and _adds_up(total, parts):
            found[name] = "is a sum or a mean of other columns"
    return found


def _adds_up(total: pd.Series, parts: pd.DataFrame) -> bool:
    closeness = parts.corrwith(total).abs()
    parts = parts[closeness[closeness > 2 * WEAK].nlargest(len(total) // 5).index]
    if parts.shape[1] < 2:
        return False
    whole = parts.notna().all(axis=1)
    if whole.sum() < max(FEWEST_ROWS, 5 * parts.shape[1]):  # as a mean of the answers given does
        parts, whole = parts.T.fillna(parts.mean(axis=1)).T, parts.notna().any(axis=1)
    X, y = parts[whole].assign(constant=1.0).to_numpy(), total[whole].to_numpy()
    left = y - X @ np.linalg.lstsq(X, y, rcond=None)[0]
    return bool(left.var() < 2 * (1 - NEARLY_ALL) * y.var())
