"""Everything about the variable on show."""

import numpy as np
from ipywidgets import Checkbox, Dropdown, ToggleButtons
from markupsafe import Markup, escape

from drivers_lib.core.errors import DriversError
from drivers_lib.edit.page.bin_table import BinTable, EditList
from drivers_lib.edit.page.controls import Context, Panel, box, html, make, show
from drivers_lib.edit.page.drawing import charted, markup, shown_bins
from drivers_lib.edit.page.settings_panel import SettingsPanel
from drivers_lib.scorecard.deploy.dialects import DIALECTS
from drivers_lib.scorecard.deploy.export import Export
from drivers_lib.scorecard.deploy.sas import to_sas
from drivers_lib.scorecard.deploy.sql import to_sql

ANALYSIS, SQL, SAS = "Characteristic analysis", "SQL", "SAS"


class VariablePanel(Panel):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.title, self.verdict, self.figures = html("title"), html("hint"), html("tiles")
        self.constraints, self.charts, self.detail = html(), html("charts"), html("detail")
        tip = "Keep these bins in the report and in Optimise all"
        self.locked = self.field(Checkbox, "Lock", self._lock, tooltip=tip, indent=False)
        tip = "Find the best bins for this variable's settings"
        optimise = self.button("Optimise", tip, lambda: context.session.optimise(context.name))
        tip = "Go back to the params file's settings, and their automatic bins"
        reset = self.button("Reset", tip, lambda: context.session.reset(context.name))
        self.table, self.edits = BinTable(context), EditList(context)
        self.settings = SettingsPanel(context)
        self.tab = make(ToggleButtons, "tabs grow", options=[ANALYSIS, SQL, SAS])
        self.scope = make(Dropdown, options=["This variable", "All variables"], description="For")
        dialect = context.project.values["sql_dialect"]
        self.dialect = make(Dropdown, options=DIALECTS, value=dialect, description="Dialect")
        for field in (self.tab, self.scope, self.dialect):
            field.observe(lambda _: self.run(lambda: None), "value")
        top = box("line", box("grow", self.title, self.verdict), self.locked, optimise, reset)
        card = box("card summary", top, self.problem, self.figures, self.charts, self.constraints)
        details = box("card", box("line", self.tab, self.scope, self.dialect), self.detail)
        centre = box("centre", card, self.table.box, self.edits.box, details)
        self.box = box("variable", centre, self.settings.box)

    def _lock(self, locked: bool) -> None:
        self.context.edit(lambda bins: bins.changed(locked=locked))

    def draw(self) -> None:
        session, name = self.context.session, self.context.name
        bins, review = session.bins(name), session.review(name)
        sample = session.sample
        shown = shown_bins(review, sample.labels, sample.units.get(name), sample.whole.X[name])
        self.title.value = markup("variable_title", session.label(name), name)
        self.locked.value = bins.locked
        self.figures.value = markup("tiles", review)
        self.charts.value = markup("charts", review.training, charted(shown))
        facts = session.broken(name), session.settled(name), sample.is_joint
        self.constraints.value = markup("constraints", review, *facts)
        self.table.draw(bins, shown)
        self.edits.draw(bins)
        self.settings.draw(bins)
        analysis = self.tab.value == ANALYSIS
        show(self.scope, not analysis)
        show(self.dialect, self.tab.value == SQL)
        self.detail.value = markup("analysis", review, shown) if analysis else self._code()
        self.draw_verdict()

    def draw_verdict(self) -> None:
        assessment, words = self.context.assessment, "Fitting the scorecard…"
        if assessment and (decision := assessment.decisions.get(self.context.name)):
            words = "In the scorecard." if decision.selected else f"Left out. {decision.reason}"
        self.verdict.value = escape(words)
        self.table.draw_points(self._points())

    def _points(self) -> np.ndarray | None:
        """None until the fit has caught up with the bins."""
        assessment = self.context.assessment
        return assessment.points.get(self.context.name) if assessment else None

    def _code(self) -> Markup:
        session, table = self.context.session, self.context.project.values["table_name"]
        names = session.chosen() if self.scope.index else [self.context.name]
        export = Export.of_woe(session.review(name).training for name in names)
        try:
            if self.tab.value == SQL:
                return markup("code", to_sql(export, self.dialect.value, table))
            return markup("code", to_sas(export, table, "woe"))
        except DriversError as error:
            return markup("note", "warn", error)
