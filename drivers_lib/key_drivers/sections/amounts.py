"""Scores and their differences, as a client says them."""

import numpy as np

from drivers_lib.data import phrases
from drivers_lib.data.numerals import plain
from drivers_lib.key_drivers.metric import Measure, Metric
from drivers_lib.key_drivers.result import KeyDrivers
from drivers_lib.key_drivers.unit import Unit
from drivers_lib.show import count, number
from drivers_lib.show.amounts import Amounts
from drivers_lib.show.numbers import fixed

Reported = KeyDrivers | Unit


def score_format(metric: Metric, size: float = 1, *, finer: bool = False) -> str:
    """`size` is a typical score, for a number that has no scale."""
    if metric.measure is Measure.NPS:
        return "+.1f" if finer else "+.0f"
    if metric.measure is Measure.TOP_BOX:
        return ".1%" if finer else ".0%"
    return fixed(max(map(abs, metric.ends)) * 0.9 if metric.ends else abs(size) or 1)


def outcome_format(result: Reported, *, finer: bool = False) -> str:
    return score_format(result.metric, result.outcome_size, finer=finer)


def score(result: Reported, value: float) -> str:
    return number(value, outcome_format(result))


def both_scores(result: Reported, row: dict) -> tuple[str, str]:
    """A difference's `other` and its `value`, in their variable's own format."""
    metric = next(v.metric for v in result.variables if v.name == row["variable"])
    spec = score_format(metric, np.nanmax(np.abs([row["value"], row["other"]])))
    return number(row["other"], spec), number(row["value"], spec)


def level(result: Reported, value: float) -> str:
    """Such as "7.21 out of 10"."""
    return f"{score(result, value)} {out_of(result.metric)}".strip()


def out_of(metric: Metric) -> str:
    if metric.measure is not Measure.MEAN or not metric.ends:
        return ""
    low, high = map(plain, metric.ends)
    return f"out of {high}" if low in ("0", "1") else f"on a scale of {low} to {high}"


def change_style(result: Reported, size: float) -> Amounts:
    """How changes in the score of about this size are written: with two digits at least."""
    measure = result.metric.measure
    shown = 100 * size if measure is Measure.TOP_BOX else size
    coarsest = outcome_format(result) if measure is Measure.MEAN else ",.1f"
    fewest, wanted = (int(spec[2:-1]) for spec in (coarsest, fixed(abs(shown), 2)))
    decimals = min(max(fewest, wanted), fewest + 1)
    if measure is Measure.TOP_BOX:
        return Amounts(f",.{decimals}%")
    unit = "points" if result.metric.ends else result.study.codebook[result.study.target].unit
    return Amounts(f",.{decimals}f", "NPS points" if measure is Measure.NPS else unit)


def distance(result: Reported, change: float) -> str:
    """A change without its sign, such as "4.2 NPS points"."""
    return change_style(result, change).change(abs(change), sign="")


def outcome_name(result: Reported) -> str:
    """To start a sentence with, or stand within one."""
    metric, label = result.metric, f"“{result.variables[0].label}”"
    if metric.measure is Measure.NPS:
        return "NPS"
    if metric.measure is Measure.TOP_BOX and not result.outcome.two_valued:
        return f"{label} (top box)"
    return label


def definition(result: Reported) -> str:
    """What the outcome's score is."""
    metric, label = result.metric, result.variables[0].label
    if metric.measure is Measure.NPS:
        return f"Net Promoter Score, from “{label}”"
    if result.outcome.two_valued:
        return label
    if metric.measure is Measure.TOP_BOX:
        return f"{label}: {box_words(metric)}"
    return f"{label}, on average"


def box_words(metric: Metric) -> str:
    low, high = metric.ends
    if high - low > 10:
        return "the top tenth of the scale"
    return "the top two answers" if metric.box_from < high else "the top answer"


def base_line(result: Reported, people: int, *scope: str) -> str:
    """Who an exhibit rests on, as a slide's foot says it."""
    whom = [count(people, "respondent"), *filter(None, scope)]
    return phrases.base_line(result.study, ", ".join(whom))
