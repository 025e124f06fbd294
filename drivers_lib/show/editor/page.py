"""The editor's page. It only shows a project's session, and passes entries on to it."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from importlib.resources import files

from IPython.display import display
from markupsafe import Markup

from drivers_lib.core.errors import listing
from drivers_lib.scorecard.editing.review import Assessment
from drivers_lib.scorecard.editing.session import State
from drivers_lib.scorecard.editing.store import ConflictError
from drivers_lib.show.editor import drawing
from drivers_lib.show.editor.context import Context
from drivers_lib.show.editor.controls import Controls, box, html, mark, show
from drivers_lib.show.editor.project import Project
from drivers_lib.show.editor.study_panel import StudyPanel
from drivers_lib.show.editor.variable_panel import VariablePanel
from drivers_lib.show.numbers import count, number

STYLES = Markup(files(__package__).joinpath("editor.css").read_text(encoding="utf-8"))
WELCOME = (
    "Pick a variable, then split, merge or move its bins and say why.",
    "Save puts them in the report.",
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
        self.conflict = False
        session, problem = project.session, controls.problem()
        self.title, self.gini, self.status = html("title grow"), html("gini"), html("status")
        self.undo = controls.button("Undo", "Undo the last change", self._undo, problem)
        self.redo = controls.button("Redo", "Make it again", self._redo, problem)
        tip = "Go back to what was last saved"
        self.discard = controls.button("Discard", tip, session.discard, problem)
        tip = "Write the bin file that the report uses"
        save = controls.button("Save", tip, self._save, problem, "primary")
        tip = "Load their changes, and keep yours to the other variables"
        self.merge = controls.button("Take in their changes", tip, self._merge, problem)
        self.notice = html("grow")
        self.study, self.variable = StudyPanel(context), VariablePanel(context)
        buttons = box("line", self.status, self.undo, self.redo, self.discard, save)
        self.box = box(
            "editor",
            html("styles", Markup("<style>{}</style>").format(STYLES)),
            box(
                "top",
                box("bar", self.title, self.gini, buttons),
                box("banner", self.notice, problem, self.merge),
            ),
            box("body", self.study.box, self.variable.box),
        )
        controls.run(self._open, problem, redraw=True)

    def _ipython_display_(self) -> None:
        display(self.box)

    def _open(self) -> None:
        project, words = self.context.project, WELCOME
        if project.session.restore():
            words = ("Your unsaved edits are back.", "Save keeps them, and Discard drops them.")
        elif project.values["bins"] not in (None, project.bin_file):
            words = (
                f"{project.values['bins'].name} was made for another target,",
                "so it is not used.",
            )
        self.context.notice = drawing.note("info", *words)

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
        except ConflictError:
            self.conflict = True
            raise
        notes = [note for bins in project.session.state.variables.values() for note in bins.notes]
        bare = sum(not note.reason for note in notes)
        self.context.notice = drawing.note(
            "fine",
            f"Saved {project.bin_file.name}{self._also(changes)}.",
            "Run make, or drivers build, to get the report with the edited and locked bins.",
            f"No reason is given for {count(bare, 'edit')}." if bare else "",
        )

    def _also(self, changes: dict) -> str:
        keys, name = listing(f"“{key}”" for key in changes), self.context.project.path.name
        return f", and set {keys} in {name}" if changes else ""

    def _merge(self) -> None:
        both = list(map(self.context.project.label, self.context.session.merge()))
        self.conflict = False
        clash = f"You both changed {listing(both)}: theirs is shown, and Undo brings back yours."
        words = "Their changes are in.", clash if both else "Yours are kept.", "Save when ready."
        self.context.notice = drawing.note("info", *words)

    def _draw(self) -> None:
        context, session = self.context, self.context.session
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
        plan = drawing.note(
            "plain", f"Save will write {project.bin_file.name}{self._also(changes)}."
        )
        self.notice.value, self.context.notice = self.context.notice or plan, ""
        show(self.merge, self.conflict)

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
