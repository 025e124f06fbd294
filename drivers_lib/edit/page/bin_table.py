"""The table in which one variable's bins are edited, and the list of those edits."""

from collections.abc import Callable
from functools import partial

import numpy as np
from ipywidgets import Dropdown, Text
from markupsafe import escape

from drivers_lib.edit.page import controls as ui
from drivers_lib.edit.page.controls import Context, Panel, Pool, box, html, mark
from drivers_lib.edit.page.drawing import ShownBin, markup
from drivers_lib.scorecard.bins import Bins
from drivers_lib.scorecard.editing import edits
from drivers_lib.scorecard.values import as_text
from drivers_lib.show.numbers import number

MOST_ROWS = 100
LONG = 120  # letters in a bin's name, beyond which it gets the table's whole width
BRIEF = 80  # letters of it in a menu, beside the table that has the whole
MOST_LISTED = 2_000  # categories in the menu; the largest
MISSING = APART = ()  # None would mean that nothing is chosen


class BinRow(Panel):
    def __init__(self, context: Context, place: int) -> None:
        super().__init__(context)
        self.bin = place

        def at_bin(edit: Callable[..., Bins]) -> ui.Action:
            return lambda *typed: context.edit(edit, self.bin, *typed)

        def counted(edit: Callable[..., Bins], **options: bool) -> ui.Action:
            edit = partial(edit, **options)
            return lambda: context.edit(edit, context.session.counts(context.name), self.bin)

        self.name, self.figures = html("bin"), html("figures")
        self.points = html("points")
        self.cut = self.field(Text, f"Cut above bin {place + 1}", at_bin(edits.move_cut))
        down = self.button("‹", "Move the cut down", counted(edits.nudge_cut, up=False), "nudge")
        up = self.button("›", "Move the cut up", counted(edits.nudge_cut, up=True), "nudge")
        self.cutting = box("cut", down, self.cut, up)
        tip = "Type a WoE to override it. Clear it to get the observed one back."
        self.woe = self.field(Text, f"WoE of bin {place + 1}", at_bin(edits.override), tooltip=tip)
        self.split = self.button("Split", "Split where it gains most", counted(edits.split))
        self.merge = self.button("Merge ↓", "Merge with the next", at_bin(edits.merge))
        actions = box("actions", self.split, self.merge)
        figures = self.figures, mark(self.woe, "woe"), self.points
        line = box("line", self.name, self.cutting, *figures, actions)
        self.box = box("row", line, self.problem)

    def draw(self, bins: Bins, shown: ShownBin) -> None:
        self.bin = bin = shown.bin
        self.name.value = markup("bin_name", shown, shown.flag)
        mark(self.box, "long", len(shown.label) > LONG)
        self.figures.value = markup("cells", "span", shown.training, "count share targets rate iv")
        ui.show(self.cutting, bins.groups is None)
        mark(self.cutting, "blank", bin >= len(bins.cuts))
        self.cut.value = as_text(bins.cuts[bin]) if bin < len(bins.cuts) else ""
        overridden = [as_text(override.woe) for override in bins.overrides if override.bin == bin]
        self.woe.value = overridden[0] if overridden else number(shown.training["woe"], ".3f")
        mark(self.split, "blank", bin >= bins.regular)
        self.split.disabled = bool(bins.groups and bin < bins.regular and not bins.groups[bin][1:])
        mark(self.merge, "blank", bin >= bins.regular - 1)


class BinTable(Panel):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.head, self.rows = html("head"), Pool(partial(BinRow, context), "rows")
        self.drawn: list[BinRow] = []
        self.more = html("hint", f"Only the first {MOST_ROWS} bins are listed.")
        self.new_cut = self.field(Text, "Add a cut at", self._add, placeholder="type, then Enter")
        self.what, self.where = (ui.make(Dropdown, description=words) for words in ("Move", "to"))
        move = self.button("Move", "Move it to that bin", self._move)
        tools = box("tools", self.new_cut, self.what, self.where, move)
        self.box = box("card table", self.head, self.rows.box, self.more, tools, self.problem)

    def _add(self, typed: str) -> None:
        if typed.strip():
            self.context.edit(edits.add_cut, typed)

    def _move(self) -> None:
        value, to = self.what.value, self.where.value
        self.context.edit(edits.move, *(None if part == () else part for part in (value, to)))

    def draw(self, bins: Bins, shown: list[ShownBin]) -> None:
        self.head.value = markup("table_head", bins.groups is None)
        self.drawn = self.rows.take(min(len(shown), MOST_ROWS))
        for row, each in zip(self.drawn, shown, strict=False):
            row.draw(bins, each)
        ui.show(self.more, len(shown) > MOST_ROWS)
        self.new_cut.value = ""
        ui.show(self.new_cut, bins.groups is None)
        ui.set_options(self.what, self._movable(bins), self.what.value)
        places = [(f"{b.badge}: {b.label}"[:BRIEF], b.bin) for b in shown[: bins.regular]]
        ui.set_options(self.where, [*places, ("A bin of its own", APART)], self.where.value)

    def draw_points(self, points: np.ndarray | None) -> None:
        spec = ".0f" if self.context.project.values["whole_points"] else ".1f"
        for row in self.drawn:
            row.points.value = "" if points is None else number(points[row.bin], spec)

    def _movable(self, bins: Bins) -> list[tuple[str, object]]:
        sample, values = self.context.session.sample, [special.code for special in bins.special]
        if bins.groups is not None:
            for part in (sample.training, sample.validation):
                categories, counts = part.counts(bins).levels()
                largest = np.argsort(-counts.sum(axis=1), kind="stable")[:MOST_LISTED]
                values += [categories[place] for place in sorted(largest)]
        listed = [(sample.labels.of_value(bins.name, v), v) for v in dict.fromkeys(values)]
        return [*listed, ("Missing values", MISSING)]


class EditRow(Panel):
    def __init__(self, context: Context, place: int) -> None:
        super().__init__(context)
        self.action, give = html("action"), partial(context.edit, edits.give_reason, place)
        self.reason = self.field(Text, f"Reason for edit {place + 1}", give)
        self.reason.placeholder = "Why? Type a reason for the report"
        self.box = box("row", box("line", self.action, mark(self.reason, "reason")), self.problem)


class EditList:
    def __init__(self, context: Context) -> None:
        self.rows = Pool(partial(EditRow, context), "rows")
        self.empty = html("hint", "None yet. Each edit will be listed here, and in the report.")
        self.box = box("card", ui.heading("Edits and reasons"), self.rows.box, self.empty)

    def draw(self, bins: Bins) -> None:
        for row, note in zip(self.rows.take(len(bins.notes)), bins.notes, strict=True):
            row.action.value, row.reason.value = escape(note.action), note.reason
        ui.show(self.empty, not bins.notes)
