"""What is being modelled: the target, its category, the weight and the variables."""

from functools import partial

from ipywidgets import Checkbox, Dropdown

from drivers_lib.core.errors import listing
from drivers_lib.edit.page import controls as ui
from drivers_lib.edit.page.controls import Context, Panel, Pool, box, html, mark
from drivers_lib.edit.page.drawing import markup
from drivers_lib.edit.sample import EditorSample, kept_columns
from drivers_lib.scorecard.values import as_text
from drivers_lib.show.numbers import count


class VariableRow(Panel):
    def __init__(self, context: Context, place: int) -> None:
        super().__init__(context)
        self.name, self.facts = "", html("facts")
        self.used = self.field(Checkbox, "", lambda used: context.session.use(self.name, used))
        self.used.indent, self.used.tooltip = False, "Untick to keep it out"
        self.open = self.button("", "", self._open, "open", edits=False)
        self.box = box("entry", self.used, self.open, self.facts, self.problem)

    def _open(self) -> None:
        self.context.name = self.name

    def draw(self, name: str) -> None:
        context, session, self.name = self.context, self.context.session, name
        review, label = session.review(name), session.label(name)
        self.used.value = name not in session.state.choice.exclude
        self.used.description = f"Use {label}"
        self.open.description = self.open.tooltip = label
        decision = context.assessment and context.assessment.decisions.get(name)
        broken = session.broken(name) or (review.broken_in_report and session.settled(name))
        tags = [
            ("edit", "edited", session.edited(name)),
            ("lock", "locked", session.bins(name).locked),
            ("warn", "warning", broken),
            ("out", "left out", decision and not decision.selected),
        ]
        self.facts.value = markup("facts", review.training, tags)
        mark(self.box, "current", name == context.name)


class StudyPanel(Panel):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.sample: EditorSample | None = None
        self.names: list[str] = []
        aim = Panel(context)
        self.target = aim.field(Dropdown, "Target", self._choose_target)
        self.category = aim.field(Dropdown, "Category", self._choose_category)
        self.weight = aim.field(Dropdown, "Frequency", self._choose_weight)
        self.rows = Pool(partial(VariableRow, context), "list")
        self.add = self.field(Dropdown, "Add", self._add)
        tip = "Find the best bins for every ticked variable that is not locked"
        optimise = self.button("Optimise all", tip, self._optimise_all)
        top = box("line", mark(ui.heading("Variables, by IV"), "grow"), optimise)
        menus = ui.heading("What to predict"), self.target, self.category, self.weight, aim.problem
        variables = box("card settings", top, self.rows.box, self.add, self.problem)
        self.box = box("side", box("card settings", *menus), variables)

    def _choose_target(self, target: str) -> None:
        self.context.project.choose_target(target)
        self._tell_of_new_outcome()

    def _choose_category(self, category: str) -> None:
        self.context.session.choose(target_category=category)
        self._tell_of_new_outcome()

    def _choose_weight(self, name: str) -> None:
        self.context.session.choose(weight=name or None)

    def _tell_of_new_outcome(self) -> None:
        name = self.context.project.bin_file.name
        words = f"Each target and category has bins of its own; these go in {name}."
        self.context.notice = markup("note", "info", words, "Undo goes back to the ones you had.")

    def _add(self, name: str) -> None:
        if name:
            self.context.session.use(name, True)
            self.context.name = name

    def _optimise_all(self) -> None:
        session = self.context.session
        before, names = session.state.variables, session.optimise_all()
        locked = len(session.chosen()) - len(names)
        changed = listing(session.label(n) for n in names if session.bins(n) != before[n])
        done = f"Optimised {count(len(names), 'variable')}, and kept {locked} locked."
        effect = f"That changed {changed}; Undo goes back." if changed else "Nothing changed."
        self.context.notice = markup("note", "info", done, effect)

    def ranked(self) -> list[str]:
        """By IV when the data were loaded, so that no row jumps away under an edit."""
        session = self.context.session
        if self.sample is not session.sample:
            self.sample = session.sample
            self.names = sorted(self.sample.names, key=lambda n: -session.review(n).training.iv)
        return self.names

    def draw(self) -> None:
        project, session = self.context.project, self.context.session
        choice, sample = session.state.choice, session.sample
        columns = [(session.label(name), name) for name in project.columns]
        ui.set_options(self.target, columns, choice.target)
        classes = [(sample.labels.of_value(choice.target, v), as_text(v)) for v in sample.classes]
        ui.set_options(self.category, classes, sample.outcome[1])
        self.category.disabled = bool(sample.statuses) or self.target.disabled
        ui.set_options(self.weight, [("None", ""), *columns], choice.weight)
        taken = {*sample.names, choice.target, choice.weight, *kept_columns(project.values)}
        others = [column for column in columns if column[1] not in taken]
        ui.set_options(self.add, [("Another column…", ""), *others], "")
        self.add.disabled = not others
        self.draw_list()

    def draw_list(self) -> None:
        names = self.ranked()
        for row, name in zip(self.rows.take(len(names)), names, strict=True):
            row.draw(name)
