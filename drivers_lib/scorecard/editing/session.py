"""The editor's state: what is being modelled, every variable's bins, and their history."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from drivers_lib.scorecard.bins import BinFile, Bins
from drivers_lib.scorecard.counts import Counts
from drivers_lib.scorecard.editing import rebinning
from drivers_lib.scorecard.editing.review import Assessment, Review, assess, review
from drivers_lib.scorecard.editing.sample import Sample, column_of
from drivers_lib.scorecard.editing.store import Draft, Store
from drivers_lib.scorecard.records import Record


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
    variables: dict[str, Bins]  # also those of a bin file's variables that are not predictors

    def assess(self) -> Assessment:
        rules = self.sample.rules.changed(include=self.choice.include, exclude=self.choice.exclude)
        return assess(self.sample, [self.variables[name] for name in self.sample.names], rules)


class Session:
    """A step that raises a DriversError changes nothing. Every other one is kept in a draft."""

    def __init__(self, choice: Choice, load: Callable[[Choice], Sample], store: Store) -> None:
        self.store, self._load, self._review = store, lru_cache(2)(load), lru_cache(4096)(review)
        self.saved = self.state = self._state(choice)
        self.past: list[State] = []
        self.future: list[State] = []

    def _sample(self, choice: Choice) -> Sample:
        return self._load(choice.changed(include=(), exclude=()))

    def _state(self, choice: Choice, given: Iterable[Bins] | None = None) -> State:
        """With the given bins, or else the saved ones, and automatic bins for the rest."""
        sample = self._sample(choice)
        if given is None:
            given = _variables(self.store.open(sample.outcome)[1])
        variables = {bins.name: bins for bins in given}
        for name in sample.names:
            automatic = sample.automatic(name)
            bins = variables.get(name, automatic)
            codes = dict.fromkeys([*bins.missing_codes, *automatic.missing_codes])
            variables[name] = bins.changed(missing_codes=list(codes))
            self._review(sample, variables[name])  # which refuses bins that don't suit the data
        return State(choice, sample, variables)

    @property
    def unsaved(self) -> bool:
        return (self.state.choice, self.state.variables) != (
            self.saved.choice,
            self.saved.variables,
        )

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
        sample, bins = self.state.sample, self.bins(name)
        in_file = bins in _variables(self.store.open(sample.outcome)[1])
        return in_file or name not in sample.names or bins != sample.automatic(name)

    def put(self, *variables: Bins) -> None:
        """Replace some variables' bins, as one step."""
        for bins in variables:
            self._review(self.state.sample, bins)
        changed = self.state.variables | {bins.name: bins for bins in variables}
        self._step(replace(self.state, variables=changed))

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
            predictors=[*choice.predictors, *[name] * (not known)],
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
        kept = None
        if earlier := [s for s in (*self.past, old) if s.sample.outcome == sample.outcome]:
            same, bins = choice.weight == earlier[-1].choice.weight, earlier[-1].variables.values()
            kept = [b for b in bins if same or b.locked or b.notes or b.overrides]
        self._step(self._state(choice, kept))

    def undo(self) -> None:
        if self.past:
            self.future.append(self.state)
            self._go(self.past.pop())

    def redo(self) -> None:
        if self.future:
            self.past.append(self.state)
            self._go(self.future.pop())

    def discard(self) -> None:
        self._step(self.saved)
        self.store.drop(*self.store.own)

    def _step(self, state: State) -> None:
        if state != self.state:
            self.past.append(self.state)
            self.future.clear()
            self._go(state)

    def _go(self, state: State) -> None:
        left, self.state, outcome = self.state, state, state.sample.outcome
        if left.sample.outcome != outcome and left.variables == self._state(left.choice).variables:
            self.store.drop(left.sample.outcome)
        if not self.unsaved:
            self.store.drop(outcome)
            return
        draft = Draft(
            choices=state.choice.beyond(self.saved.choice),
            outcome=outcome,
            base=self.store.open(outcome)[1],
            variables=tuple(state.variables.values()),
        )
        self.store.keep(draft)

    def restore(self) -> bool:
        """Take up the latest draft that still suits the params and the data, if there is one."""
        for path in self.store.drafts():
            try:
                draft = Draft.model_validate_json(path.read_bytes())
                choice = self.saved.choice.changed(**draft.choices)
                if self._sample(choice).outcome != draft.outcome:
                    continue
                state = self._state(choice, draft.variables)
            except ValueError:
                continue
            self.store.adopt(path, draft)
            self._step(state)
            return self.unsaved
        return False

    def save(self, then: Callable[[Path], None] = lambda path: None) -> Path:
        """Write the bin file. The edits count as saved once `then` has run too."""
        settled = tuple(bins for name, bins in self.state.variables.items() if self.settled(name))
        path = self.store.save(self.state.sample.outcome, settled)
        then(path)
        self.saved = self.state
        self.store.drop(self.state.sample.outcome)
        return path

    def merge(self) -> list[str]:
        """Take in someone else's changes. Returns the variables that both changed.

        Those get the other person's bins, and one undo brings back ours.
        """
        state, sample = self.state, self.state.sample
        base = self._state(state.choice, _variables(self.store.open(sample.outcome)[1]))
        self.store.reopen(sample.outcome)
        theirs = self._state(state.choice)
        ours = {n: b for n, b in state.variables.items() if b != base.variables.get(n)}
        both = [n for n in ours if theirs.variables.get(n) not in (base.variables.get(n), ours[n])]
        self.saved, self.past, self.future = self._state(self.saved.choice), [], []
        self._go(replace(state, variables=theirs.variables | ours))
        self.put(*(theirs.variables[name] for name in both))
        return both


def _variables(file: BinFile | None) -> tuple[Bins, ...]:
    return file.variables if file else ()
