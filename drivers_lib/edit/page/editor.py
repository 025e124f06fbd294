"""The editor's page. It only shows a project's session, and passes entries on to it."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from importlib.resources import files
from threading import Event, Thread

from IPython.display import display

from drivers_lib.core.errors import listing
from drivers_lib.edit.desk import PROCESS, Desk
from drivers_lib.edit.page.controls import Context, Panel, box, html, mark, show
from drivers_lib.edit.page.drawing import markup
from drivers_lib.edit.page.study_panel import StudyPanel
from drivers_lib.edit.page.variable_panel import VariablePanel
from drivers_lib.edit.project import Project, StaleError
from drivers_lib.edit.session import Session, State
from drivers_lib.show.numbers import count, number

STYLES = files(__package__).joinpath("editor.css").read_text(encoding="utf-8")
WELCOME = (
    "Pick a variable, then split, merge or move its bins and say why. Save puts them in the report."
)
READ_ONLY = (
    "This page is read-only, because the study is being edited in another. "
    "Take over to go on here, with that page's unsaved edits."
)
GINI = "Of the whole scorecard. The change since the page opened is in brackets."


class Editor:
    """The bin editor's page for a project. End a cell with `Editor(open_project(params))`."""

    def __init__(self, project: Project) -> None:
        self.context = context = Context(project, self._draw)
        self.fitter = ThreadPoolExecutor(1)
        self.fitted: State | None = None
        self.first_gini: dict[object, float] = {}  # by outcome and weight
        self.desk, self.closed = Desk(project.path), Event()
        self.resumed = False  # whether the project was read, with the draft, since the last claim
        self.stale = self.read_only = False
        bar = Panel(context)
        self.title, self.gini, self.status = html("title grow"), html("gini"), html("status")
        self.undo = bar.button("Undo", "Undo the last change", lambda: self._travel(Session.undo))
        self.redo = bar.button("Redo", "Make it again", lambda: self._travel(Session.redo))
        tip = "Drop every unsaved edit"
        self.discard = bar.button("Discard", tip, lambda: context.session.discard())
        tip = "Write the bin file that the report uses"
        self.save = bar.button("Save", tip, self._save, "primary")
        tip = "Read the params and the bin file again, and keep the unsaved edits"
        take_over = partial(self._open, afresh=True)
        self.take_over = bar.button("Take over", tip, take_over, "primary", edits=False)
        self.notice = html("grow")
        self.study, self.variable = StudyPanel(context), VariablePanel(context)
        buttons = box("line", self.status, self.undo, self.redo, self.discard, self.save)
        banner = box("banner", self.notice, bar.problem, self.take_over)
        top = box("top", box("bar", self.title, self.gini, buttons), banner)
        body = box("body", self.study.box, self.variable.box)
        self.box = box("editor", html("styles", f"<style>{STYLES}</style>"), top, body)
        bar.run(self._open)
        Thread(target=self._watch, daemon=True).start()

    def _ipython_display_(self) -> None:
        # A cell that runs again replaces its page, which must not keep the study from the new one.
        if self.read_only and self.desk.owner.startswith(PROCESS):
            self.take_over.click()
        display(self.box)

    def close(self) -> None:
        """Leave the study to the next page, as the end of the kernel does."""
        self.closed.set()
        self.fitter.shutdown()
        self.desk.leave()

    def _watch(self) -> None:
        while not self.closed.wait(1):
            with self.context.turn():
                if not (self.read_only or self.desk.owned):
                    self._draw_top()

    def _open(self, *, afresh: bool = False) -> None:
        project, self.resumed = self.context.project, False
        self.desk.claim(force=afresh)
        if afresh or project.stale_file():  # the last owner may have saved while the data loaded
            project = Project(project.path)
        warnings, words, named = project.resume(self.desk), WELCOME, project.values["bins"]
        self.context.project, self.resumed, self.stale = project, True, False
        if project.session.unsaved:
            words = "Your unsaved edits are back. Save keeps them, and Discard drops them."
        elif named not in (None, project.bin_file):
            words = f"{named.name} was made for another target, so it is not used."
        self.context.notice = self._note("warn" if warnings else "info", *warnings, words)

    def _travel(self, step: Callable[[Session], None]) -> None:
        """Take a step in history, and show the variable that it changed."""
        session = self.context.session
        before = session.state.variables
        step(session)
        changed = [name for name in session.sample.names if session.bins(name) != before.get(name)]
        if len(changed) == 1:
            self.context.name = changed[0]

    def _save(self) -> None:
        try:
            saved = f"Saved {self._written(self.context.project.save())}."
        except StaleError as error:
            self.stale = True
            advice = "Reload takes in that change, and keeps your edits."
            raise StaleError(f"{error} {advice}") from None
        variables = self.context.session.state.variables.values()
        bare = sum(not note.reason for bins in variables for note in bins.notes)
        advice = "Run make, or drivers build, to get the report with the edited and locked bins."
        reasons = f"No reason is given for {count(bare, 'edit')}." if bare else ""
        self.context.notice = self._note("fine", saved, advice, reasons)

    def _written(self, changes: Iterable[str]) -> str:
        project, keys = self.context.project, listing(f"“{key}”" for key in changes)
        return project.bin_file.name + (f", and set {keys} in {project.path.name}" if keys else "")

    def _note(self, kind: str, *sentences: str) -> str:
        """For the banner, with a reminder of the edits that Save would not write."""
        session = self.context.session
        others = {edit.outcome for edit in session.draft().edits} - {session.sample.outcome}
        names = listing(f"{target} = {category}" for target, category in sorted(others))
        reminder = f"Edits under {names} are unsaved: go back there to save them." if others else ""
        return markup("note", kind, *sentences, reminder)

    def _set_read_only(self, read_only: bool) -> None:
        self.read_only = read_only
        for widget in self.context.editing:
            widget.disabled = read_only

    def _draw(self) -> None:
        context, session = self.context, self.context.session
        if self.read_only and self.resumed and self.desk.owned:
            self._set_read_only(False)
        if context.name not in session.sample.names:
            context.name = self.study.ranked()[0]
        if context.assessment and session.state is not self.fitted:  # any edit can move any points
            context.assessment = replace(context.assessment, points={})
        self.variable.draw()
        self.study.draw()
        self._draw_top()
        if session.state is not self.fitted:
            self.fitted = session.state
            mark(self.gini, "stale")
            self.fitter.submit(self._fit, session.state)

    def _draw_top(self) -> None:
        project, session = self.context.project, self.context.session
        title, changes = project.values["title"] or project.path.stem, project.params_changes()
        self.title.value = markup("study_title", title, session.sample)
        self.undo.disabled, self.redo.disabled = not session.past, not session.future
        self.discard.disabled = not session.unsaved
        saved = "Saved" if project.bin_file.exists() and not changes else "Not saved yet"
        status = "<b>Unsaved edits</b>" if session.unsaved else saved
        plan = f"Save will write {self._written(changes)}."
        notice = self.context.notice or self._note("plain", plan)
        if not (self.resumed and self.desk.owned):
            status, notice = "<b>Read-only</b>", markup("note", "warn", READ_ONLY)
            self._set_read_only(True)
        self.status.value, self.notice.value, self.context.notice = status, notice, ""
        self.take_over.description = "Take over" if self.read_only else "Reload"
        show(self.take_over, self.read_only or self.stale)

    def _fit(self, state: State) -> None:
        """Runs beside the page, so that an edit never waits for it."""
        if state is not self.fitted:
            return
        assessment = None
        try:
            assessment = state.assess()
        except ValueError as error:
            tile = markup("tile", "–", f"No Gini: {error}")
        else:
            key, gini = (state.sample.outcome, state.choice.weight), assessment.gini
            change = gini - self.first_gini.setdefault(key, gini)
            since = f" ({number(change, '+.3f')})" if round(change, 3) else ""
            used = count(sum(each.selected for each in assessment.decisions.values()), "variable")
            tile = markup("tile", number(gini, ".3f") + since, f"Validation Gini with {used}", GINI)
        with self.context.turn():
            if state is self.fitted:
                self.context.assessment, self.gini.value = assessment, tile
                mark(self.gini, "stale", False)
                self.study.draw_list()
                self.variable.draw_verdict()
