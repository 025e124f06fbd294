"""What is being modelled: the target, its category, the weight and the variables."""

from functools import partial

from markupsafe import Markup

from drivers_lib.core.errors import listing
from drivers_lib.edit.page import drawing
from drivers_lib.edit.page.context import Context
from drivers_lib.edit.page.controls import Pool, box, heading, html, mark, set_options
from drivers_lib.edit.sample import Sample
from drivers_lib.scorecard.values import as_text
from drivers_lib.show.numbers import count, number


class VariableRow:
    def __init__(self, context: Context, place: int) -> None:
        self.context, self.name = context, ""
        controls, problem = context.controls, context.controls.problem()
        self.used = controls.checkbox("", self._use, problem, tooltip="Untick to keep it out")
        self.button = controls.free_button("", "", self._open, problem, "open")
        self.facts = html("facts")
        self.box = box("entry", self.used, self.button, self.facts, problem)

    def _use(self, used: bool) -> None:
        self.context.session.use(self.name, used)

    def _open(self) -> None:
        self.context.name = self.name

    def draw(self, name: str) -> None:
        context, self.name = self.context, name
        session, label = context.session, context.project.label(name)
        review = session.review(name)
        self.used.value = name not in session.state.choice.exclude
        self.used.description = f"Use {label}"
        self.button.description = self.button.tooltip = label
        decision = context.assessment and context.assessment.decisions.get(name)
        tags = [
            ("edited", "edit", session.edited(name)),
            ("locked", "lock", session.bins(name).locked),
            (
                "warning",
                "warn",
                review.broken or (review.broken_in_report and session.settled(name)),
            ),
            ("left out", "out", decision and not decision.selected),
        ]
        tag = Markup('<em class="dl-tag {}">{}</em>')
        self.facts.value = Markup("<b>{}</b><span>{}{}</span>").format(
            number(review.training.iv, ".3f"),
            drawing.trend(review),
            drawing.joined(tag.format(kind, words) for words, kind, holds in tags if holds),
        )
        mark(self.box, "current", name == context.name)


class StudyPanel:
    def __init__(self, context: Context) -> None:
        self.context, controls = context, context.controls
        self.sample: Sample | None = None
        self.names: list[str] = []
        actions = {
            "Target": self._choose_target,
            "Category": self._choose_category,
            "Frequency": lambda name: context.session.choose(weight=name or None),
        }
        self.fields, parts = [], []
        for label, action in actions.items():
            problem = controls.problem()
            self.fields.append(controls.dropdown(label, action, problem))
            parts += [self.fields[-1], problem]
        self.rows = Pool(partial(VariableRow, context), "list")
        problem = controls.problem()
        self.add = controls.dropdown("Add", self._add, problem)
        tip = "Find the best bins for every ticked variable that is not locked"
        optimise = controls.button("Optimise all", tip, self._optimise_all, problem)
        top = box("line", mark(heading("Variables, by IV"), "grow"), optimise)
        self.box = box(
            "side",
            box("card settings", heading("What to predict"), *parts),
            box("card settings", top, self.rows.box, self.add, problem),
        )

    def _choose_target(self, target: str) -> None:
        self.context.project.choose_target(target)
        self._tell_of_new_outcome()

    def _choose_category(self, category: str) -> None:
        self.context.session.choose(target_category=category)
        self._tell_of_new_outcome()

    def _tell_of_new_outcome(self) -> None:
        name = self.context.project.bin_file.name
        words = f"Each target and category has bins of its own; these go in {name}."
        self.context.notice = drawing.note("info", words, "Undo goes back to the ones you had.")

    def _add(self, name: str) -> None:
        if name:
            self.context.session.use(name, True)
            self.context.name = name

    def _optimise_all(self) -> None:
        session = self.context.session
        before, names = session.state.variables, session.optimise_all()
        locked = len(session.chosen()) - len(names)
        changed = [self.context.project.label(n) for n in names if session.bins(n) != before[n]]
        self.context.notice = drawing.note(
            "info",
            f"Optimised {count(len(names), 'variable')}, and kept {locked} locked.",
            f"That changed {listing(changed)}; Undo goes back." if changed else "Nothing changed.",
        )

    def ranked(self) -> list[str]:
        """By IV when the data were loaded, so that no row jumps away under an edit."""
        session = self.context.session
        if self.sample is not session.state.sample:
            self.sample = session.state.sample
            self.names = sorted(self.sample.names, key=lambda n: -session.review(n).training.iv)
        return self.names

    def draw(self) -> None:
        project, state = self.context.project, self.context.session.state
        choice, (target, category, weight) = state.choice, self.fields
        columns = [(project.label(name), name) for name in project.columns]
        set_options(target, columns, choice.target)
        classes = [
            (project.labels.of_value(choice.target, v), as_text(v)) for v in state.sample.classes
        ]
        set_options(category, classes, state.sample.outcome[1])
        set_options(weight, [("None", ""), *columns], choice.weight)
        taken = {*state.sample.names, choice.target, choice.weight, project.values["sample"]}
        others = [column for column in columns if column[1] not in taken]
        set_options(self.add, [("Another column…", ""), *others], "")
        self.add.disabled = not others
        self.draw_list()

    def draw_list(self) -> None:
        names = self.ranked()
        for row, name in zip(self.rows.take(len(names)), names, strict=True):
            row.draw(name)
