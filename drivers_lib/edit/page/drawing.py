"""One variable's live charts and read-only tables, as SVG and HTML that are quick to write."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from markupsafe import Markup, escape

from drivers_lib.data.labels import Labels
from drivers_lib.edit.review import Review
from drivers_lib.scorecard.bins import Bins
from drivers_lib.show.numbers import number

WIDTH, HEIGHT, TOP, BOTTOM = 260, 168, 16, 22
LETTER = 6  # the width of a letter in the charts
AUTOMATIC = (
    "Automatic bins. The report finds its own, on the validation rows too. "
    "Edit or lock these to use them exactly."
)


@dataclass(frozen=True)
class Shown:
    """The bins that are on the page: the regular ones, and any other that a row or value is in."""

    review: Review
    numbers: list[int]
    labels: list[str]

    @classmethod
    def of(cls, review: Review, labels: Labels) -> "Shown":
        bins = review.training.bins
        names = full_labels(bins, labels)
        filled = (review.training.counts + review.validation.counts).any(axis=1)
        numbers = sorted(
            {*range(bins.regular), bins.missing_goes_to, *bins.special_goes_to}
            | {*np.flatnonzero(filled).tolist(), *(override.bin for override in bins.overrides)}
        )
        return cls(review, numbers, [names[bin] for bin in numbers])

    def sizes(self, *, validation: bool = False) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each bin's rows, share of rows and target rate."""
        evidence = self.review.validation if validation else self.review.training
        counts = evidence.counts[self.numbers]
        rows = counts.sum(axis=1)
        return rows, rows / rows.sum(), counts[:, 1] / np.where(rows > 0, rows, np.nan)


def full_labels(bins: Bins, labels: Labels) -> list[str]:
    """Each bin's name, with every one of its categories. Unordered ones go by the alphabet."""
    if bins.groups is None:
        return bins.labels()
    lists = []
    for group in bins.groups:
        names = [labels.of_value(bins.name, value) for value in group]
        if bins.holds == "text" and not bins.ordered:
            names.sort(key=str.casefold)
        separator = "; " if any("," in name for name in names) else ", "
        lists.append([separator.join(names)])
    return bins.model_copy(update={"groups": lists}).labels()


def brief(label: str) -> str:
    """For a tip or a menu, beside a table that has the whole."""
    return label if len(label) <= 60 else f"{label[:59]}…"


def joined(parts: Iterable[Markup]) -> Markup:
    return Markup().join(parts)


def cells(tag: str, values: Iterable[object]) -> Markup:
    return Markup("".join(f"<{tag}>{escape(value)}</{tag}>" for value in values))


def charts(shown: Shown) -> Markup:
    training = shown.review.training
    woe = training.woe[shown.numbers]
    rows, shares, rates = shown.sizes()
    held_rows, _, held_rates = shown.sizes(validation=True)
    drawn = np.flatnonzero((rows + held_rows > 0) | (woe != 0) | (shares.cumsum() < 1 - 1e-9))
    names = [(int(place) + 1, brief(shown.labels[place])) for place in drawn]
    floor = training.bins.settings.floor(rows.sum()) / rows.sum()
    both = {"training": rates[drawn], "validation": held_rates[drawn]}
    return joined(
        [
            _chart("Weight of evidence", names, {"woe": woe[drawn]}, ".2f"),
            _chart("Bin sizes", names, {"size": shares[drawn]}, ".0%", limit=floor),
            _chart("Target rate, %", names, both, ".0%"),
        ]
    )


def _chart(
    title: str,
    names: list[tuple[int, str]],
    series: dict[str, np.ndarray],
    spec: str,
    limit: float = 0,
) -> Markup:
    every = np.nan_to_num(np.r_[0, limit, *series.values()])
    low, high = every.min(), every.max()
    scale = (HEIGHT - TOP - BOTTOM - 14 * (low < 0)) / ((high - low) or 1)
    zero, slot = TOP + high * scale, WIDTH / max(len(names), 1)
    width = min(0.8 * slot, 56) / len(series)
    spec = ".1%" if spec == ".0%" and high < 0.1 else spec
    marks = []
    for offset, (kind, values) in enumerate(series.items()):
        for place, value in enumerate(values):
            left = (place + 0.5) * slot + (offset - len(series) / 2) * width
            if not np.isnan(value):
                tip, room = f"{names[place][1]}: {number(value, spec)}", slot / len(series)
                words = number(value, spec).removesuffix("%" if title.endswith("%") else "")
                words = words if len(words) * LETTER < room else ""
                marks.append(_bar(kind, left, width, zero, value * scale, words, tip))
    spelled = all(len(label) * LETTER < slot for _, label in names)
    for place, (badge, label) in enumerate(names):
        marks.append(_text((place + 0.5) * slot, HEIGHT - 6, label if spelled else str(badge)))
    marks.append(_line("axis", zero))
    keys = list(series) if len(series) > 1 else []
    if limit:
        marks.append(_line("limit", zero - limit * scale))
        keys.append("minimum")
    legend = joined(Markup('<i class="{0}"></i>{0}').format(key) for key in keys)
    return Markup(
        "<figure><figcaption><b>{0}</b><span>{1}</span></figcaption>"
        '<svg viewBox="0 0 {2} {3}" role="img" aria-label="{0}">{4}</svg></figure>'
    ).format(title, legend, WIDTH, HEIGHT, joined(marks))


def _bar(
    kind: str, left: float, width: float, zero: float, height: float, words: str, tip: str
) -> Markup:
    bar = Markup(
        '<rect class="{}" x="{:.1f}" y="{:.1f}" width="{:.1f}" height="{:.1f}" rx="2">'
        "<title>{}</title></rect>"
    ).format("risky" if height < 0 else kind, left, zero - max(height, 0), width, abs(height), tip)
    return bar + _text(left + width / 2, zero - height + (11 if height < 0 else -4), words)


def _text(x: float, y: float, words: str) -> Markup:
    return Markup('<text x="{:.1f}" y="{:.1f}">{}</text>').format(x, y, words)


def _line(kind: str, y: float) -> Markup:
    return Markup('<path class="{}" d="M0 {:.1f}H{}"/>').format(kind, y, WIDTH)


def bin_name(place: int, label: str, flag: str = "") -> Markup:
    tag = Markup(' <em class="dl-tag warn">{}</em>').format(flag) if flag else ""
    name = Markup('<span class="dl-name"><b class="dl-badge">{}</b><span>{}</span>{}</span>')
    return name.format(place + 1, label, tag)


def characteristic_analysis(shown: Shown) -> Markup:
    """Training beside validation."""
    columns: list[list[str]] = []
    totals: list[str] = []
    for validation, evidence in enumerate([shown.review.training, shown.review.validation]):
        rows, shares, rates = shown.sizes(validation=bool(validation))
        parts = [rows, shares, rates, evidence.woe[shown.numbers], evidence.iv_parts[shown.numbers]]
        specs = [",.0f", ".1%", ".1%", ".3f", ".3f"]
        columns += [[number(v, s) for v in part] for part, s in zip(parts, specs, strict=True)]
        rate = evidence.counts[:, 1].sum() / rows.sum()
        totals += map(number, [rows.sum(), 1, rate, "", evidence.iv], specs)
    lines = [
        cells("td", [bin_name(place, label), *(column[place] for column in columns)])
        for place, label in enumerate(shown.labels)
    ]
    return Markup(
        '<table><thead><tr><th></th><th colspan="5">Training</th><th colspan="5">Validation</th>'
        "</tr><tr>{}</tr></thead><tbody>{}</tbody><tfoot><tr>{}</tr></tfoot></table>"
    ).format(
        cells("th", ["Bin", *["Rows", "Share", "Rate", "WoE", "IV"] * 2]),
        cells("tr", lines),
        cells("td", ["All", *totals]),
    )


def tile(value: str, caption: str, tip: str = "") -> Markup:
    layout = Markup('<div class="dl-tile" title="{}"><b>{}</b><span>{}</span></div>')
    return layout.format(tip, value, caption)


def figures(review: Review) -> Markup:
    iv, optimum = review.training.iv, review.optimum
    gap = round(optimum - iv, 3)
    tip = "The optimum is the highest IV that this variable's settings allow."
    against = f"IV {'given up against' if gap >= 0 else 'above'} the optimum, {optimum:.3f}"
    return joined(
        [
            tile(number(iv, ".3f"), "IV, training", "Information value"),
            tile(number(review.validation.iv, ".3f"), "IV, validation", "Information value"),
            tile(number(abs(gap), ".3f"), against, tip),
            tile(trend(review), "Trend of the target rate") * review.training.bins.ordered,
        ]
    )


def trend(review: Review) -> str:
    if not review.training.bins.ordered:
        return "nominal"
    return "no trend" if review.training.trend == "none" else review.training.trend


def constraints(review: Review, *, settled: bool) -> Markup:
    if review.broken:
        return note("warn", *review.broken)
    if not (settled or review.training.bins.settings.manual):
        return note("info", AUTOMATIC)
    if review.broken_in_report:
        lead = "Once the validation rows are counted too, as in the report:"
        return note("warn", lead, *review.broken_in_report)
    return note("fine", "These bins meet every constraint.")


def note(kind: str, *sentences: str) -> Markup:
    return Markup('<p class="dl-note {}">{}</p>').format(kind, " ".join(filter(None, sentences)))
