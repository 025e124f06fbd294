"""Everything about the variable on show."""

import ipywidgets as widgets
from markupsafe import Markup

from drivers_lib.core.errors import DriversError
from drivers_lib.edit.page import drawing
from drivers_lib.edit.page.bin_table import BinTable, EditList
from drivers_lib.edit.page.context import Context
from drivers_lib.edit.page.controls import box, html, make, show
from drivers_lib.edit.page.settings_panel import SettingsPanel
from drivers_lib.scorecard.export import Export
from drivers_lib.scorecard.sas import to_sas
from drivers_lib.scorecard.sql import DIALECTS, to_sql

ANALYSIS, SQL, SAS = "Characteristic analysis", "SQL", "SAS"
CODE_HINT = "This gives the WoE as shown here. The report writes the scorecard's own code."


class VariablePanel:
    def __init__(self, context: Context) -> None:
        self.context, controls = context, context.controls
        problem = controls.problem()
        self.title, self.verdict, self.figures = html("title"), html("hint"), html("tiles")
        self.constraints, self.charts = html(), html("charts")
        self.locked = controls.checkbox(
            "Lock", self._lock, problem, tooltip="Keep these bins in the report and in Optimise all"
        )
        optimise = controls.button(
            "Optimise",
            "Find the best bins for this variable's settings",
            lambda: context.session.optimise(context.name),
            problem,
        )
        reset = controls.button(
            "Reset",
            "Go back to the params file's settings, and their automatic bins",
            lambda: context.session.reset(context.name),
            problem,
        )
        top = box("line", box("grow", self.title, self.verdict), self.locked, optimise, reset)
        summary = box("card summary", top, problem, self.figures, self.charts, self.constraints)
        self.table, self.edits = BinTable(context), EditList(context)
        self.settings = SettingsPanel(context)
        centre = box("centre", summary, self.table.box, self.edits.box, self._details(problem))
        self.box = box("variable", centre, self.settings.box)

    def _details(self, problem: widgets.HTML) -> widgets.Box:
        self.tab = make(widgets.ToggleButtons, "tabs grow", options=[ANALYSIS, SQL, SAS])
        self.scope = make(
            widgets.Dropdown, options=["This variable", "All variables"], description="For"
        )
        dialect = self.context.project.values["sql_dialect"]
        self.dialect = make(
            widgets.Dropdown, options=DIALECTS, value=dialect, description="Dialect"
        )
        self.detail, controls = html("detail"), self.context.controls
        for field in (self.tab, self.scope, self.dialect):
            field.observe(lambda _: controls.run(lambda: None, problem), "value")
        return box("card", box("line", self.tab, self.scope, self.dialect), self.detail)

    def _lock(self, locked: bool) -> None:
        self.context.edit(lambda bins: bins.changed(locked=locked))

    def draw(self) -> None:
        project, name = self.context.project, self.context.name
        bins, review = project.session.bins(name), project.session.review(name)
        shown = drawing.Shown.of(review, project.labels)
        label = project.label(name)
        column = Markup(" <code>{}</code>").format(name) if label != name else ""
        self.title.value = Markup("<h2>{}{}</h2>").format(label, column)
        self.locked.value = bins.locked
        self.figures.value = drawing.figures(review)
        self.charts.value = drawing.charts(shown)
        self.constraints.value = drawing.constraints(review, settled=project.session.settled(name))
        self.table.draw(shown)
        self.edits.draw(bins)
        self.settings.draw(bins)
        show(self.scope, self.tab.value != ANALYSIS)
        show(self.dialect, self.tab.value == SQL)
        analysis = self.tab.value == ANALYSIS
        self.detail.value = drawing.characteristic_analysis(shown) if analysis else self._code()
        self.draw_verdict()

    def draw_verdict(self) -> None:
        assessment, words = self.context.assessment, "Fitting the scorecard…"
        if assessment and (decision := assessment.decisions.get(self.context.name)):
            words = "In the scorecard." if decision.selected else f"Left out. {decision.reason}"
        self.verdict.value = Markup.escape(words)

    def _code(self) -> Markup:
        session, table = self.context.session, self.context.project.values["table_name"]
        names = session.chosen() if self.scope.index else [self.context.name]
        export = Export.of_woe(session.review(name).training for name in names)
        try:
            sql = self.tab.value == SQL
            code = (
                to_sql(export, self.dialect.value, table) if sql else to_sas(export, table, "woe")
            )
        except DriversError as error:
            return drawing.note("warn", str(error))
        return Markup('<p class="dl-hint">{}</p><pre>{}</pre>').format(CODE_HINT, code)
