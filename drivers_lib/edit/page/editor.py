"""The editor's page. It only shows a project's session, and passes entries on to it."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from importlib.resources import files
from threading import Event, Thread

from IPython.display import display
from markupsafe import Markup

from drivers_lib.core.errors import listing
from drivers_lib.edit.desk import Desk
from drivers_lib.edit.page import drawing
from drivers_lib.edit.page.context import Context
from drivers_lib.edit.page.controls import Controls, box, html, mark, show
from drivers_lib.edit.page.study_panel import StudyPanel
from drivers_lib.edit.page.variable_panel import VariablePanel
from drivers_lib.edit.project import Project, StaleError
from drivers_lib.edit.review import Assessment
from drivers_lib.edit.session import State
from drivers_lib.show.numbers import count, number

STYLES = Markup(files(__package__).joinpath("editor.css").read_text(encoding="utf-8"))
WELCOME = (
    "Pick a variable, then split, merge or move its bins and say why.",
    "Save puts them in the report.",
)
READ_ONLY = (
    "This page is read-only, because the study is being edited in another.",
    "Take over to go on here, with that page's unsaved edits.",
)
GINI = "Of the whole scorecard. The change since the page opened is in brackets."
SAMPLES = (
    "Both are parts of the report's training sample; its hold-out is never shown here. "
    "The report keeps edited and locked bins, and counts their WoE on both parts."
)


class Editor:
    """Show it as the last expression of a cell."""

    def __init__(self, project: Project) -> None:
        self.controls = controls = Controls(self._draw)
        self.context = context = Context(project, controls)
        self.fitter = ThreadPoolExecutor(1)
        self.fitted: State | None = None
        self.first_gini: dict[object, float] = {}  # by outcome and weight
        self.desk, self.closed = Desk(project.path), Event()
        self.resumed = False  # whether the project was read, with the draft, since the last claim
        self.stale = self.read_only = False
        problem = controls.problem()
        self.title, self.gini, self.status = html("title grow"), html("gini"), html("status")
        self.undo = controls.button("Undo", "Undo the last change", self._undo, problem)
        self.redo = controls.button("Redo", "Make it again", self._redo, problem)
        tip = "Drop every unsaved edit"
        self.discard = controls.button("Discard", tip, lambda: context.session.discard(), problem)
        tip = "Write the bin file that the report uses"
        self.save = controls.button("Save", tip, self._save, problem, "primary")
        tip = "Read the params and the bin file again, and keep the unsaved edits"
        self.take_over = controls.free_button("Take over", tip, self._take_over, problem, "primary")
        self.notice = html("grow")
        self.study, self.variable = StudyPanel(context), VariablePanel(context)
        buttons = box("line", self.status, self.undo, self.redo, self.discard, self.save)
        self.box = box(
            "editor",
            html("styles", Markup("<style>{}</style>").format(STYLES)),
            box(
                "top",
                box("bar", self.title, self.gini, buttons),
                box("banner", self.notice, problem, self.take_over),
            ),
            box("body", self.study.box, self.variable.box),
        )
        controls.run(self._open, problem, redraw=True)
        Thread(target=self._watch, daemon=True).start()

    def _ipython_display_(self) -> None:
        display(self.box)

    def close(self) -> None:
        """Leave the study to the next page, as the end of the kernel does."""
        self.closed.set()
        self.fitter.shutdown()
        self.desk.leave()

    def _watch(self) -> None:
        while not self.closed.wait(1):
            with self.controls.turn():
                if not (self.read_only or self.desk.owned):
                    self._draw_top()

    def _open(self) -> None:
        self.desk.claim()
        project = self.context.project
        # The last owner may have saved while this page was loading the data.
        self._resume(project.reopened() if project.stale_file() else project)

    def _take_over(self) -> None:
        self.resumed = False
        self.desk.claim(force=True)
        self._resume(self.context.project.reopened())

    def _resume(self, project: Project) -> None:
        warnings, words = project.resume(self.desk), WELCOME
        self.context.project, self.resumed, self.stale = project, True, False
        if project.session.unsaved:
            words = ("Your unsaved edits are back.", "Save keeps them, and Discard drops them.")
        elif project.values["bins"] not in (None, project.bin_file):
            words = (
                f"{project.values['bins'].name} was made for another target,",
                "so it is not used.",
            )
        kind = "warn" if warnings else "info"
        self.context.notice = drawing.note(kind, *warnings, *words, self._elsewhere())

    def _undo(self) -> None:
        self._travel(self.context.session.undo)

    def _redo(self) -> None:
        self._travel(self.context.session.redo)

    def _travel(self, step: Callable[[], None]) -> None:
        """Take a step in history, and show the variable that it changed."""
        session = self.context.session
        before = session.state.variables
        step()
        changed = [n for n in session.state.sample.names if session.bins(n) != before.get(n)]
        if len(changed) == 1:
            self.context.name = changed[0]

    def _save(self) -> None:
        project = self.context.project
        try:
            changes = project.save()
        except StaleError as error:
            self.stale = True
            raise StaleError(
                f"{error} Reload takes in that change, and keeps your edits."
            ) from None
        notes = [note for bins in project.session.state.variables.values() for note in bins.notes]
        bare = sum(not note.reason for note in notes)
        self.context.notice = drawing.note(
            "fine",
            f"Saved {project.bin_file.name}{self._also(changes)}.",
            "Run make, or drivers build, to get the report with the edited and locked bins.",
            f"No reason is given for {count(bare, 'edit')}." if bare else "",
            self._elsewhere(),
        )

    def _also(self, changes: dict) -> str:
        keys, name = listing(f"“{key}”" for key in changes), self.context.project.path.name
        return f", and set {keys} in {name}" if changes else ""

    def _elsewhere(self) -> str:
        session = self.context.session
        others = {edit.outcome for edit in session.draft().edits} - {session.state.sample.outcome}
        names = listing(f"{target} = {category}" for target, category in sorted(others))
        return f"Edits under {names} are unsaved: go back there to save them." if others else ""

    def _draw(self) -> None:
        context, session = self.context, self.context.session
        if self.read_only and self.resumed and self.desk.owned:
            self.controls.disable(False)
            self.read_only = False
        if context.name not in session.state.sample.names:
            context.name = self.study.ranked()[0]
        self.variable.draw()
        self.study.draw()
        self._draw_top()
        if session.state is not self.fitted:
            self.fitted = session.state
            mark(self.gini, "stale")
            self.fitter.submit(self._fit, session.state)

    def _draw_top(self) -> None:
        project, session = self.context.project, self.context.session
        parts = session.state.sample.training, session.state.sample.validation
        sizes = [number(part.outcomes.frequencies.sum(), ",.0f") for part in parts]
        self.title.value = Markup(
            '<h1>{}</h1><p title="{}">Bin editor · {} training and {} validation rows · '
            "hold-out not shown</p>"
        ).format(project.values["title"] or project.path.stem, SAMPLES, *sizes)
        self.undo.disabled, self.redo.disabled = not session.past, not session.future
        self.discard.disabled = not session.unsaved
        changes = project.params_changes()
        saved = project.bin_file.exists() and not changes
        self.status.value = (
            "<b>Unsaved edits</b>" if session.unsaved else "Saved" if saved else "Not saved yet"
        )
        plan = f"Save will write {project.bin_file.name}{self._also(changes)}."
        notice = self.context.notice or drawing.note("plain", plan, self._elsewhere())
        if not (self.resumed and self.desk.owned):
            self.read_only, self.status.value = True, "<b>Read-only</b>"
            notice = drawing.note("warn", *READ_ONLY)
            self.controls.disable(True)
        self.notice.value, self.context.notice = notice, ""
        self.take_over.description = "Take over" if self.read_only else "Reload"
        show(self.take_over, self.read_only or self.stale)

    def _fit(self, state: State) -> None:
        """Runs beside the page, so that an edit never waits for it."""
        if state is not self.fitted:
            return
        assessment = None
        try:
            assessment = state.assess()
            tile = self._gini_tile(state, assessment)
        except ValueError as error:
            tile = drawing.tile("–", f"No Gini: {error}")
        with self.controls.turn():
            if state is self.fitted:
                self.context.assessment, self.gini.value = assessment, tile
                mark(self.gini, "stale", False)
                self.study.draw_list()
                self.variable.draw_verdict()

    def _gini_tile(self, state: State, assessment: Assessment) -> Markup:
        key = state.sample.outcome, state.choice.weight
        change = assessment.gini - self.first_gini.setdefault(key, assessment.gini)
        used = sum(decision.selected for decision in assessment.decisions.values())
        since = f" ({number(change, '+.3f')})" if round(change, 3) else ""
        caption = f"Validation Gini with {count(used, 'variable')}"
        return drawing.tile(number(assessment.gini, ".3f") + since, caption, GINI)
