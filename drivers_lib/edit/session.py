"""The editor's state: what is being modelled, every variable's bins, and their history."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from drivers_lib.edit.draft import Draft, Edit
from drivers_lib.edit.review import Assessment, Review, assess, review
from drivers_lib.edit.sample import Sample, column_of
from drivers_lib.edit.store import Outcome, Store
from drivers_lib.scorecard.bins import Bins
from drivers_lib.scorecard.counts import Counts
from drivers_lib.scorecard.editing import rebinning
from drivers_lib.scorecard.records import Record

Own = dict[Outcome, dict[str, Bins]]  # the user's bins, saved or not; all others are automatic


class Choice(Record):
    """What is being modelled. Each field is the report's parameter of that name."""

    target: str
    target_category: str | int | float | bool | None = None
    weight: str | None = None
    predictors: tuple[str, ...]
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()

    def beyond(self, other: "Choice") -> dict[str, Any]:
        """The fields that differ from another's."""
        return {key: value for key, value in self if value != getattr(other, key)}


@dataclass(frozen=True)
class State:
    choice: Choice
    sample: Sample
    own: Own
    variables: dict[str, Bins]  # also those of a bin file's variables that are not predictors

    def assess(self) -> Assessment:
        rules = self.sample.rules.changed(include=self.choice.include, exclude=self.choice.exclude)
        return assess(self.sample, [self.variables[name] for name in self.sample.names], rules)


class Session:
    """A step that raises a DriversError changes nothing."""

    def __init__(self, choice: Choice, load: Callable[[Choice], Sample], store: Store) -> None:
        self.store, self._load, self._review = store, lru_cache(2)(load), lru_cache(4096)(review)
        self.keep: Callable[[Draft], None] = lambda draft: None  # before each step; it may refuse
        self.saved = self.state = self._state(choice, {})
        self.past: list[State] = []
        self.future: list[State] = []

    def _sample(self, choice: Choice) -> Sample:
        return self._load(choice.changed(include=(), exclude=()))

    def _state(self, choice: Choice, own: Own) -> State:
        """An outcome that `own` lacks has the bins of its file."""
        sample = self._sample(choice)
        own = {sample.outcome: self.store.variables(sample.outcome)} | own
        variables = dict(own[sample.outcome])
        for name in sample.names:
            automatic = sample.automatic(name)
            bins = variables.get(name, automatic)
            if codes := [c for c in automatic.missing_codes if c not in bins.missing_codes]:
                bins = bins.changed(missing_codes=[*bins.missing_codes, *codes])
            self._review(sample, bins)  # which refuses bins that don't suit the data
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
        return self.state.sample.training.counts(*column_of(self.bins(name)))

    def review(self, name: str) -> Review:
        return self._review(self.state.sample, self.bins(name))

    def edited(self, name: str) -> bool:
        return bool(self.bins(name).notes or self.bins(name).overrides)

    def settled(self, name: str) -> bool:
        """Whether Save writes these bins. The report goes on finding untouched ones for itself."""
        return name in self.state.own[self.state.sample.outcome]

    def put(self, *variables: Bins) -> None:
        """Replace some variables' bins, as one step."""
        sample = self.state.sample
        own = dict(self.state.own[sample.outcome])
        for bins in variables:
            self._review(sample, bins)
            if bins.name in sample.names and bins == sample.automatic(bins.name):
                own.pop(bins.name, None)
            elif bins != self.state.variables.get(bins.name):
                own[bins.name] = bins
        self._step(self._state(self.state.choice, self.state.own | {sample.outcome: own}))

    def set(self, name: str, key: str, typed: str) -> None:
        self.put(rebinning.with_setting(self.state.sample, self.bins(name), key, typed))

    def reset(self, name: str) -> None:
        self.put(self.state.sample.automatic(name))

    def optimise(self, *names: str) -> None:
        self.put(*(rebinning.optimised(self.state.sample, self.bins(name)) for name in names))

    def optimise_all(self) -> list[str]:
        """Returns the variables that were optimised: the chosen ones that are not locked."""
        names = [name for name in self.chosen() if not self.bins(name).locked]
        self.optimise(*names)
        return names

    def chosen(self) -> list[str]:
        return [name for name in self.state.sample.names if name not in self.state.choice.exclude]

    def use(self, name: str, used: bool) -> None:
        """Let a column compete for a place in the scorecard, or keep it out."""
        choice = self.state.choice
        known = name in self.state.sample.names
        self.choose(
            predictors=choice.predictors if known else [*choice.predictors, name],
            include=[other for other in choice.include if used or other != name],
            exclude=[*(other for other in choice.exclude if other != name), *[name] * (not used)],
        )

    def choose(self, **changes: Any) -> None:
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

    def restore(self, draft: Draft) -> None:
        """Lay a draft over the files as they are now, as one step."""
        choice = self.saved.choice
        own = {edit.outcome: self.store.variables(edit.outcome) for edit in draft.edits}
        for edit in draft.edits:
            if edit.new:
                own[edit.outcome][edit.name] = edit.new
            else:
                own[edit.outcome].pop(edit.name, None)
        choices = draft.choices_over(choice.model_dump(mode="json"))
        self._step(self._state(choice.changed(**choices), own))

    def save(self, then: Callable[[], None] = lambda: None) -> None:
        """Write this outcome's bin file. The choices count as saved once `then` has run too."""
        settled = tuple(bins for name, bins in self.state.variables.items() if self.settled(name))
        outcome = self.state.sample.outcome
        self.store.save(outcome, settled)
        then()
        others = {other: own for other, own in self.state.own.items() if other != outcome}
        self.saved = self.state = self._state(self.state.choice, others)
        self.keep(self.draft())
