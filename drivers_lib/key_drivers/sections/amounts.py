"""Scores and their differences, as a client says them."""

from drivers_lib.data import phrases
from drivers_lib.data.numerals import plain
from drivers_lib.key_drivers.metric import Measure, Metric
from drivers_lib.key_drivers.result import KeyDrivers
from drivers_lib.key_drivers.unit import Unit
from drivers_lib.show import count, number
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


def level(result: Reported, value: float) -> str:
    """Such as "7.21 out of 10"."""
    return f"{score(result, value)} {scale_words(result.metric)}".strip()


def scale_words(metric: Metric) -> str:
    if metric.measure is not Measure.MEAN or not metric.ends:
        return ""
    low, high = map(plain, metric.ends)
    return f"out of {high}" if low in ("0", "1") else f"on a scale of {low} to {high}"


def in_points(result: Reported) -> int:
    """What a change in the score is multiplied by, to be shown."""
    return 100 if result.metric.measure is Measure.TOP_BOX else 1


def change_format(result: Reported, size: float) -> str:
    """For changes of about this size, once `in_points` has multiplied them: two digits at least."""
    is_mean = result.metric.measure is Measure.MEAN
    coarsest = outcome_format(result) if is_mean else ",.1f"
    decimals = [int(spec[2:-1]) for spec in (coarsest, fixed(abs(in_points(result) * size), 2))]
    return f"+,.{min(max(decimals), decimals[0] + 1)}f"


def change_unit(result: Reported) -> str:
    units = {Measure.NPS: "NPS points", Measure.TOP_BOX: "percentage points"}
    own = "points" if result.metric.ends else result.study.codebook[result.study.target].unit
    return units.get(result.metric.measure, "percentage points" if own == "%" else own)


def change(
    result: Reported, value: float, *, signed: bool = True, unit: bool = True, like: float = 0
) -> str:
    """With as many decimals as a change `like` that one, if it stands among others."""
    shown = number(in_points(result) * value, change_format(result, like or value))
    return (
        f"{shown if signed else shown.lstrip('+−')} {change_unit(result) if unit else ''}".strip()
    )


def outcome_name(result: Reported) -> str:
    """To start a sentence with, or stand within one."""
    metric, label = result.metric, f"“{result.outcome.label}”"
    if metric.measure is Measure.NPS:
        return "NPS"
    if metric.measure is Measure.TOP_BOX and not result.outcome.two_valued:
        return f"{label} (top box)"
    return label


def definition(result: Reported) -> str:
    """What the outcome's score is."""
    metric, label = result.metric, result.outcome.label
    if metric.measure is Measure.NPS:
        return f"Net Promoter Score, from “{label}”"
    if result.outcome.two_valued:
        return label
    if metric.measure is Measure.TOP_BOX:
        return f"{label}: {box_words(metric)}"
    return f"{label}, on average"


def box_words(metric: Metric) -> str:
    low, high = metric.ends
    steps = high - metric.box_from
    if high - low > 10:
        return "the top tenth of the scale"
    return "the top two answers" if steps else "the top answer"


def base_line(result: Reported, people: float | None = None, scope: str = "") -> str:
    """Who an exhibit rests on, as a slide's foot says it."""
    whom = count(result.people if people is None else people, "respondent")
    return phrases.base_line(result.study, f"{whom}, {scope}" if scope else whom)
