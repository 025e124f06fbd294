"""The table in which one variable's bins are edited, and the list of those edits."""

from collections.abc import Callable
from functools import partial
from typing import Any

import ipywidgets as widgets
import numpy as np
from markupsafe import Markup, escape

from drivers_lib.edit.page import drawing
from drivers_lib.edit.page.context import Context
from drivers_lib.edit.page.controls import Pool, box, heading, html, make, mark, set_options, show
from drivers_lib.edit.sample import column_of
from drivers_lib.scorecard.bins import Bins
from drivers_lib.scorecard.editing import edits
from drivers_lib.scorecard.values import as_text
from drivers_lib.show.numbers import number

MOST_ROWS = 100
LONG = 120  # letters in a bin's name, beyond which it gets the table's whole width
MOST_LISTED = 2_000  # categories in the menu; the largest
MISSING = APART = ()  # None would mean that nothing is chosen


class BinRow:
    def __init__(self, context: Context, place: int) -> None:
        self.bin = place
        controls, problem = context.controls, context.controls.problem()

        def at_bin(edit: Callable[..., Bins]) -> Callable:
            return lambda *typed: context.edit(edit, self.bin, *typed)

        def counted(edit: Callable[..., Bins]) -> Callable:
            return lambda: context.edit(edit, context.session.counts(context.name), self.bin)

        def nudge(words: str, tip: str, up: bool) -> Any:
            action = counted(partial(edits.nudge_cut, up=up))
            return controls.button(words, tip, action, problem, "nudge")

        self.name, self.figures = html("bin"), html("figures")
        self.cut = controls.text(f"Cut above bin {place + 1}", at_bin(edits.move_cut), problem)
        down, up = nudge("‹", "Move the cut down", False), nudge("›", "Move the cut up", True)
        self.cutting = box("cut", down, self.cut, up)
        self.woe = controls.text(f"WoE of bin {place + 1}", at_bin(edits.override), problem)
        self.woe.tooltip = "Type a WoE to override it. Clear it to get the observed one back."
        self.split = controls.button(
            "Split", "Split where it gains most", counted(edits.split), problem
        )
        self.merge = controls.button("Merge ↓", "Merge with the next", at_bin(edits.merge), problem)
        parts = self.name, self.cutting, self.figures, mark(self.woe, "woe")
        self.box = box("row", box("line", *parts, box("actions", self.split, self.merge)), problem)

    def draw(self, bins: Bins, bin: int, woe: float) -> None:
        self.bin = bin
        show(self.cutting, bins.groups is None)
        mark(self.cutting, "blank", bin >= len(bins.cuts))
        self.cut.value = as_text(bins.cuts[bin]) if bin < len(bins.cuts) else ""
        overridden = any(override.bin == bin for override in bins.overrides)
        self.woe.value = as_text(woe) if overridden else number(woe, ".3f")
        mark(self.split, "blank", bin >= bins.regular)
        self.split.disabled = bool(bins.groups and bin < bins.regular and not bins.groups[bin][1:])
        mark(self.merge, "blank", bin >= bins.regular - 1)


class BinTable:
    def __init__(self, context: Context) -> None:
        self.context, controls = context, context.controls
        self.head, self.more = html("head"), html("hint")
        self.rows = Pool(partial(BinRow, context), "rows")
        problem = controls.problem()
        self.new_cut = controls.text("Add a cut at", self._add_cut, problem)
        self.new_cut.placeholder = "type, then Enter"
        self.what, self.where = (
            make(widgets.Dropdown, description=words) for words in ("Move", "to")
        )
        move = controls.button("Move", "Move it to that bin", self._move, problem)
        tools = box("tools", self.new_cut, self.what, self.where, move)
        self.box = box("card table", self.head, self.rows.box, self.more, tools, problem)

    def _add_cut(self, typed: str) -> None:
        if typed.strip():
            self.context.edit(edits.add_cut, typed)

    def _move(self) -> None:
        value, to = self.what.value, self.where.value
        self.context.edit(edits.move, *(None if part == () else part for part in (value, to)))

    def draw(self, shown: drawing.Shown) -> None:
        training = shown.review.training
        bins, flags, counts = training.bins, training.flags(), training.counts
        titles = drawing.cells("span", ["Rows", "Share", "Targets", "Rate", "IV"])
        self.head.value = Markup(
            '<span class="dl-bin">Bin</span>{}<span class="dl-figures"><span>{}</span></span>'
            '<span class="dl-woe">WoE</span><span class="dl-actions"></span>'
        ).format(Markup('<span class="dl-cut">Upper cut</span>') * (bins.groups is None), titles)
        sizes, shares, rates = shown.sizes()
        ivs, woes = training.iv_parts, training.woe
        for place, row in enumerate(self.rows.take(min(len(shown.numbers), MOST_ROWS))):
            bin = shown.numbers[place]
            values = sizes[place], shares[place], counts[bin, 1], rates[place], ivs[bin]
            texts = map(number, values, [",.0f", ",.1%", ",.0f", ".1%", ".3f"])
            row.name.value = drawing.bin_name(place, shown.labels[place], flags[bin])
            mark(row.box, "long", len(shown.labels[place]) > LONG)
            row.figures.value = drawing.cells("span", texts)
            row.draw(bins, bin, woes[bin])
        self.more.value = f"Only the first {MOST_ROWS} bins are listed."
        show(self.more, len(shown.numbers) > MOST_ROWS)
        self.new_cut.value = ""
        show(self.new_cut, bins.groups is None)
        set_options(self.what, self._movable(bins), self.what.value)
        places = [(drawing.brief(f"{b + 1}: {shown.labels[b]}"), b) for b in range(bins.regular)]
        set_options(self.where, [*places, ("A bin of its own", APART)], self.where.value)

    def _movable(self, bins: Bins) -> list[tuple[str, Any]]:
        values = [special.code for special in bins.special]
        if bins.groups is not None:
            sample = self.context.session.state.sample
            for part in (sample.training, sample.validation):
                categories, counts = part.counts(*column_of(bins)).levels()
                largest = np.argsort(-counts.sum(axis=1), kind="stable")[:MOST_LISTED]
                values += [categories[place] for place in sorted(largest)]
        label = partial(self.context.project.labels.of_value, bins.name)
        listed = [(label(value), value) for value in dict.fromkeys(values)]
        return [*listed, ("Missing values", MISSING)]


class EditRow:
    def __init__(self, context: Context, place: int) -> None:
        problem = context.controls.problem()
        self.action = html("action")
        give = partial(context.edit, edits.give_reason, place)
        self.reason = context.controls.text(f"Reason for edit {place + 1}", give, problem)
        self.reason.placeholder = "Why? Type a reason for the report"
        self.box = box("row", box("line", self.action, mark(self.reason, "reason")), problem)


class EditList:
    def __init__(self, context: Context) -> None:
        self.rows = Pool(partial(EditRow, context), "rows")
        self.empty = html("hint", "None yet. Each edit will be listed here, and in the report.")
        self.box = box("card", heading("Edits and reasons"), self.rows.box, self.empty)

    def draw(self, bins: Bins) -> None:
        for row, note in zip(self.rows.take(len(bins.notes)), bins.notes, strict=True):
            row.action.value, row.reason.value = escape(note.action), note.reason
        show(self.empty, not bins.notes)
