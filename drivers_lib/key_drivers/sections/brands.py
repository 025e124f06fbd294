"""Brands: how each scores, and for the one in focus, where it wins and loses against each rival."""

import pandas as pd

from drivers_lib import show
from drivers_lib.key_drivers.breakdown import Breakdown
from drivers_lib.key_drivers.gaps import UNEXPLAINED
from drivers_lib.key_drivers.result import KeyDrivers
from drivers_lib.key_drivers.sections import amounts, gap_parts
from drivers_lib.key_drivers.sections.scores import grid, ranked_groups
from drivers_lib.show.amounts import Amounts
from drivers_lib.show.tables import Field

MOST_NAMED = 2


@show.section
def brands(result: KeyDrivers) -> show.Exhibits:
    """The brands side by side. Empty without `stack` or a `focus`.

    >>> from drivers_lib import key_drivers
    >>> key_drivers.brands(key_drivers.example()).exhibits
    []
    """
    if (found := result.by_brand) is None or found.outcome_differences.empty:
        return
    if result.by_wave is not None or not result.focus:  # or else it is the summary's chart
        yield show.Heading(standing(result).removesuffix("."), name="brands")
        if result.by_wave is not None:
            yield ranking(result, found)
    if result.focus:
        yield from _rivals(result, found)
    against = result.focus or "that of the other brands"
    yield grid(result, found, "scores_by_brand", "Every score, by brand", against)


def ranking(result: KeyDrivers, found: Breakdown) -> show.Figure:
    stressed = pd.Index([result.focus] if result.focus else [])
    return ranked_groups(result, found, stressed, "brand", standing(result), result.latest)


def standing(result: KeyDrivers) -> str:
    if (found := result.by_brand) is None or found.outcome_differences.empty:
        return ""
    values, name = result.metric.good * found.outcome_scores["value"], amounts.outcome_name(result)
    if not result.focus:
        best, worst = values.idxmax(), values.idxmin()
        if not found.outcome_differences["clear"].any():
            return f"No brand clearly differs from the others on {name}."
        return f"{best} does best on {name}, and {worst} worst."
    place = 1 + int((values > values[result.focus]).sum())
    return f"{result.focus} ranks {show.ordinal(place)} of {len(values)} brands on {name}."


def rival_point(result: KeyDrivers) -> str:
    """The gap to the leader, or for the leader, to the runner-up."""
    if (found := result.by_brand) is None or not result.focus or found.outcome_differences.empty:
        return ""
    differences, gaps = found.between(result.focus, _main_rival(result, found))
    row = differences.iloc[0]
    return show.sentences(_gap(result, row), gap_parts.causes(result, gaps) if row["clear"] else "")


def _main_rival(result: KeyDrivers, found: Breakdown) -> str:
    rivals = found.outcome_differences.set_index("against")["other"]
    return str((result.metric.good * rivals).idxmax())


def _gap(result: KeyDrivers, row: pd.Series) -> str:
    way = "leads" if result.metric.good * row["difference"] > 0 else "trails"
    size = amounts.distance(result, row["difference"])
    doubt = "" if row["clear"] else ", which could be chance"
    return f"{row['group']} {way} {row['against']} by {size}{doubt}."


def _rivals(result: KeyDrivers, found: Breakdown) -> show.Exhibits:
    differences, gaps = found.between(result.focus, rival := _main_rival(result, found))
    base, row = amounts.base_line(result, found.people, result.latest), differences.iloc[0]
    finding = _gap(result, row)
    yield show.Heading(finding.removesuffix("."), name="rivals")
    if len(gaps):
        caption = f"Each driver's part of the gap between {result.focus} and {rival}"
        yield gap_parts.parts_figure(result, gaps, caption, finding, base)
    rivals = found.outcome_differences.sort_values("other", ascending=result.metric.good < 0)
    style = amounts.change_style(result, rivals["difference"].abs().max())
    rows = [_wins(result, found.between(result.focus, k)[1], style) for k in rivals["against"]]
    table = rivals[["against", "difference", "clear"]].join(pd.DataFrame(rows, rivals.index))
    table["points"] = style.factor * table["difference"]
    columns: dict[str, Field] = {"against": "Rival", "points": ("Gap", f"+{style.change_format}")}
    if result.is_sound:
        columns |= {"wins": "Wins most on", "losses": "Loses most on"}
    ahead, behind = ((rivals["verdict"] == way).sum() or "none" for way in (1, -1))
    yield show.Table(
        "rivals",
        table,
        f"Where {result.focus} wins and loses against each rival",
        columns,
        marks={"points": table["clear"]},
        finding=f"{result.focus} is clearly ahead of {ahead} of its rivals, and behind {behind}.",
        note=f"Figures are in {style.change_unit or 'the outcome’s unit'}. Marked gaps, "
        "and the drivers that are named, are beyond chance.",
        base=base,
        slide=True,
    )


def _wins(result: KeyDrivers, gaps: pd.DataFrame, style: Amounts) -> dict[str, str]:
    real = gaps.drop(UNEXPLAINED, errors="ignore").query("clear") if len(gaps) else gaps
    words = {}
    for field, way in (("wins", 1), ("losses", -1)):
        own = real[way * result.metric.good * real["contribution"] > 0].head(MOST_NAMED)
        pairs = zip(own["label"], own["contribution"], strict=True)
        words[field] = "; ".join(f"{label} ({style.bare(part)})" for label, part in pairs) or "–"
    return words
