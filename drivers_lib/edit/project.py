"""An editing session on a params file: the report's own training rows, and a Save that it heeds."""

import os
import shutil
from collections.abc import Callable
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from drivers_lib.core.errors import DriversError
from drivers_lib.core.files import replacing
from drivers_lib.data.labels import Labels
from drivers_lib.data.spec import READING
from drivers_lib.data.study import load_study
from drivers_lib.data.table import column_names
from drivers_lib.edit.desk import Desk
from drivers_lib.edit.draft import Draft
from drivers_lib.edit.params_text import with_settings
from drivers_lib.edit.sample import Sample
from drivers_lib.edit.session import Choice, Session
from drivers_lib.edit.store import Store
from drivers_lib.scorecard.samples import split_at_random
from drivers_lib.scorecard.selection import Rules
from drivers_lib.scorecard.setup import prepare
from drivers_lib.scorecard.values import as_text

VALIDATION = 0.25  # of the report's training sample


class StaleError(DriversError):
    """A file changed since it was read."""


class Project:
    """`read_values` gives a params file's checked values, with its files as full paths."""

    def __init__(self, path: Path, read_values: Callable[[Path], dict[str, Any]]) -> None:
        self.path, self._read_values = path, read_values
        self.desk: Desk | None = None  # a page has one; a script keeps no draft, and owns nothing
        self.values = read_values(path)
        layout = {key: self.values[key] for key in ("encoding", "sheet", "header_row")}
        self.columns = column_names(self.values["data"], **layout)
        self.labels = Labels({}, {})
        choice = _choice(self.values)
        if choice.target_category is None:
            choice = choice.changed(target_category=self._likely_category(choice.target))
        store = Store(path.parent, path.stem, self.values["bins"])
        self.session = Session(choice, self._load, store)

    def reopened(self) -> "Project":
        return Project(self.path, self._read_values)

    def resume(self, desk: Desk) -> list[str]:
        """Take up the draft, and keep every later step in it. Returns what to warn of."""
        warnings: list[str] = []
        if path := desk.waiting():
            whole, warnings = self._restore(path)
            if desk.owned and (path != desk.draft or not whole):
                copy = desk.set_aside(path).relative_to(self.path.parent)
                desk.keep(self.session.draft())
                if not whole:
                    warnings.append(f"Some edits no longer suit this study. They are in {copy}.")
        self.desk, self.session.keep = desk, desk.keep
        return warnings

    def _restore(self, path: Path) -> tuple[bool, list[str]]:
        """Returns whether all of the draft could be used, and what to warn of."""
        session, whole = self.session, True
        try:
            draft = Draft.read(path.read_bytes(), session.saved.choice.model_dump(mode="json"))
            try:
                session.restore(draft)
            except DriversError:
                session.restore(draft.changed(choices={}))
                whole = False
        except (ValueError, LookupError, TypeError):
            return False, []
        return whole, [
            f"{self.label(edit.name)} was also changed in the bin file: Save replaces that."
            for edit in draft.edits
            if session.store.variables(edit.outcome).get(edit.name) not in (edit.old, edit.new)
        ]

    def _load(self, choice: Choice) -> Sample:
        setup = prepare(self.values | choice.model_dump(mode="json") | {"bins": None})
        frequencies, seed = setup.binner.weight_kind == "frequency", self.values["seed"]
        parts = split_at_random(setup.training, VALIDATION, seed, frequencies=frequencies)
        if not all(0 < part.events.sum() < len(part.events) for part in parts):
            raise DriversError("One of the target's values has too few rows to validate on.")
        rules = Rules.checked({key: getattr(setup.card, key) for key in Rules.model_fields})
        training, validation = ((part.X, part.y, part.weights) for part in parts)
        self.labels.columns.update(setup.study.labels.columns)
        self.labels.values.update(setup.study.labels.values)
        return Sample(training, validation, setup.binner, rules)

    def _likely_category(self, target: str) -> str | None:
        """The rarer of the target's values; none is needed for 0 and 1."""
        options = {key: self.values[key] for key in ("filter", "missing_codes", *READING)}
        study = load_study(self.values["data"], None, [target], ratings=False, **options)
        counts = study.X[target].value_counts()
        values = counts.index[counts > 0].tolist()
        if len(values) != 2:
            raise DriversError(f"A target needs two values, and {target!r} has {len(values):,}.")
        return None if set(values) == {0, 1} else as_text(values[-1])

    def choose_target(self, target: str) -> None:
        saved = self.session.saved.choice
        known = target == saved.target
        category = saved.target_category if known else self._likely_category(target)
        self.session.choose(target=target, target_category=category)

    def label(self, column: str) -> str:
        return self.labels.columns.get(column, column)

    @property
    def bin_file(self) -> Path:
        return self.session.store.path(self.session.state.sample.outcome)

    def params_changes(self) -> dict[str, Any]:
        """What Save will set in the params file, so that the report models what the page shows."""
        changes = self.session.state.choice.beyond(_choice(self.values))
        if self.bin_file != self.values["bins"]:
            changes["bins"] = Path(os.path.relpath(self.bin_file, self.path.parent)).as_posix()
        return changes

    def stale_file(self) -> Path | None:
        """A file that no longer says what was read from it."""
        if repr(self._read_values(self.path)) != repr(self.values):  # as text, for the sake of NaN
            return self.path
        return self.bin_file if self.session.store.is_stale(self.bin_file) else None

    def save(self) -> dict[str, Any]:
        """Write the bin file and the params. Returns what changed in the params."""
        with self.desk.writing() if self.desk else nullcontext():
            if stale := self.stale_file():
                raise StaleError(f"{stale.name} changed since it was read, so nothing was saved.")
            old, changes = self.path.read_bytes().decode(), self.params_changes()
            text = with_settings(old, changes)

            def write_params() -> None:
                if text != old:
                    with replacing(self.path) as draft:
                        draft.write_bytes(text.encode())
                        shutil.copymode(self.path, draft)
                    self.values = self._read_values(self.path)

            self.session.save(write_params)
        return changes


def _choice(values: dict[str, Any]) -> Choice:
    return Choice.checked({key: values[key] for key in Choice.model_fields})
