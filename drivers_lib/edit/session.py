"""The editor's state: what is being modelled, every variable's bins, and their history."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import lru_cache

from drivers_lib.core.errors import DriversError
from drivers_lib.edit.draft import Draft, Edit, StudyChoice
from drivers_lib.edit.sample import Assessment, BinReview, EditorSample
from drivers_lib.edit.store import OutcomeKey, Store
from drivers_lib.scorecard.bins import Bins
from drivers_lib.scorecard.counts import Counts
from drivers_lib.scorecard.editing import rebinning

Own = dict[OutcomeKey, dict[str, Bins]]  # the user's bins, saved or not; all others are automatic


@dataclass(frozen=True)
class State:
    choice: StudyChoice
    sample: EditorSample
    own: Own
    variables: dict[str, Bins]  # also those of a bin file's variables that are not predictors

    def assess(self) -> Assessment:
        shown = [self.variables[name] for name in self.sample.names]
        settled = [bins for bins in shown if bins.name in self.own[self.sample.outcome]]
        return self.sample.assess(shown, settled, self.choice.include, self.choice.exclude)


class Session:
    """A step that raises a DriversError changes nothing."""

    def __init__(self, params: Mapping[str, object], choice: StudyChoice, store: Store) -> None:
        @lru_cache(2)
        def load(choice: StudyChoice) -> EditorSample:
            sample = EditorSample({**params, **choice.model_dump(mode="json"), "bins": None})
            sample.saved = dict(store.variables(sample.outcome))
            return sample

        self.store = store
        self._sample = lambda choice: load(choice.changed(include=(), exclude=()))
        self.keep: Callable[[Draft], None] = lambda draft: None  # before each step; it may refuse
        self.saved = self.state = self._state(choice, {})
        self.past: list[State] = []
        self.future: list[State] = []

    @property
    def sample(self) -> EditorSample:
        return self.state.sample

    def _state(self, choice: StudyChoice, own: Own) -> State:
        """An outcome that `own` lacks has the bins of its file."""
        sample = self._sample(choice)
        own = {sample.outcome: self.store.variables(sample.outcome)} | own
        variables = dict(own[sample.outcome])
        for name in sample.names:
            automatic = sample.automatic(name)
            bins = variables.get(name, automatic)
            if codes := [c for c in automatic.missing_codes if c not in bins.missing_codes]:
                bins = bins.changed(missing_codes=[*bins.missing_codes, *codes])
            sample.review(bins)  # which refuses bins that don't suit the data
            variables[name] = bins
        return State(choice, sample, own, variables)

    def draft(self, state: State | None = None) -> Draft:
        """How a state, by default the present one, differs from the files."""
        state, edits = state or self.state, []
        for outcome, own in state.own.items():
            saved = self.store.variables(outcome)
            for name in saved | own:
                if (old := saved.get(name)) != (new := own.get(name)):
                    edits.append(Edit(outcome=outcome, name=name, old=old, new=new))
        before = self.saved.choice
        choices = {k: (getattr(before, k), new) for k, new in state.choice.beyond(before).items()}
        return Draft(choices=choices, edits=tuple(edits))

    @property
    def unsaved(self) -> bool:
        return bool(self.draft())

    def bins(self, name: str) -> Bins:
        return self.state.variables[name]

    def counts(self, name: str) -> Counts:
        return self.sample.training.counts(self.bins(name))

    def review(self, name: str) -> BinReview:
        return self.sample.review(self.bins(name))

    def label(self, column: str) -> str:
        return self.sample.labels.columns.get(column, column)

    def edited(self, name: str) -> bool:
        return bool(self.bins(name).notes or self.bins(name).overrides)

    def settled(self, name: str) -> bool:
        """Whether Save writes these bins. The report goes on finding untouched ones for itself."""
        return name in self.state.own[self.sample.outcome]

    def broken(self, name: str) -> list[str]:
        """The joint fit holds its own bins' points to the constraints, and not their rates."""
        is_shaped = self.sample.is_joint and not self.bins(name).settings.manual
        return [] if is_shaped and not self.settled(name) else self.review(name).broken

    def put(self, *variables: Bins) -> None:
        """Replace some variables' bins, as one step."""
        sample, own = self.sample, dict(self.state.own[self.sample.outcome])
        for bins in variables:
            sample.review(bins)
            if bins.name in sample.names and bins == sample.automatic(bins.name):
                own.pop(bins.name, None)
            elif bins != self.state.variables.get(bins.name):
                own[bins.name] = bins
        self._step(self._state(self.state.choice, self.state.own | {sample.outcome: own}))

    def set(self, name: str, key: str, typed: str) -> None:
        self.put(rebinning.with_setting(self.sample.find, self.bins(name), key, typed))

    def reset(self, name: str) -> None:
        self.put(self.sample.automatic(name))

    def optimise(self, *names: str) -> None:
        self.put(*map(self._optimised, names))

    def _optimised(self, name: str) -> Bins:
        """Under the report's own settings, the joint fit's bins are the best."""
        found = rebinning.optimised(self.sample.find, self.bins(name))
        automatic = self.sample.automatic(name)
        is_joint = self.sample.is_joint and found.settings == automatic.settings
        return automatic.changed(locked=found.locked) if is_joint else found

    def optimise_all(self) -> list[str]:
        """Returns the variables that were optimised: the chosen ones that are not locked."""
        names = [name for name in self.chosen() if not self.bins(name).locked]
        self.optimise(*names)
        return names

    def chosen(self) -> list[str]:
        return [name for name in self.sample.names if name not in self.state.choice.exclude]

    def use(self, name: str, used: bool) -> None:
        """Let a column compete for a place in the scorecard, or keep it out."""
        choice = self.state.choice
        predictors = choice.predictors if name in self.sample.names else [*choice.predictors, name]
        include = [other for other in choice.include if used or other != name]
        others = [other for other in choice.exclude if other != name]
        exclude = others if used else [*others, name]
        self.choose(predictors=predictors, include=include, exclude=exclude)

    def choose(self, **changes: object) -> None:
        """Bins never pass to another outcome. With another weight, the reviewed ones stay."""
        old, choice = self.state, self.state.choice.changed(**changes)
        sample = self._sample(choice)
        # A pattern would make the former target or weight a predictor.
        usual = set(self.saved.sample.names) - set(self.saved.choice.exclude)
        former = [name for name in (old.choice.target, old.choice.weight) if name not in usual]
        barred = dict.fromkeys([*choice.exclude, *former])
        choice = choice.changed(
            include=[name for name in choice.include if name in sample.names],
            exclude=[name for name in barred if name in sample.names],
        )
        self._step(self._state(choice, old.own))

    def undo(self) -> None:
        self._travel(self.past, self.future)

    def redo(self) -> None:
        self._travel(self.future, self.past)

    def _travel(self, ahead: list[State], behind: list[State]) -> None:
        if ahead:
            self.keep(self.draft(ahead[-1]))
            behind.append(self.state)
            self.state = ahead.pop()

    def discard(self) -> None:
        self._step(self._state(self.saved.choice, {}))

    def _step(self, state: State) -> None:
        if state != self.state:
            self._travel([state], self.past)
            self.future.clear()

    def restore(self, draft: Draft) -> bool:
        """Lay a draft over the files as they are now. Returns whether its choices suit them too."""
        own = {edit.outcome: self.store.variables(edit.outcome) for edit in draft.edits}
        for edit in draft.edits:
            if edit.new:
                own[edit.outcome][edit.name] = edit.new
            else:
                own[edit.outcome].pop(edit.name, None)
        try:
            self._step(self._state(draft.choices_over(self.saved.choice), own))
        except DriversError:
            self._step(self._state(self.saved.choice, own))
            return False
        return True

    def write_bins(self) -> None:
        settled = tuple(bins for name, bins in self.state.variables.items() if self.settled(name))
        self.store.save(self.sample.outcome, settled)

    def count_as_saved(self) -> None:
        """Once the params hold the choices too. Edits under other outcomes go on waiting."""
        others = {key: own for key, own in self.state.own.items() if key != self.sample.outcome}
        self.saved = self.state = self._state(self.state.choice, others)
        self.keep(self.draft())
