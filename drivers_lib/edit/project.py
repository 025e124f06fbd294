"""An editing session on a params file: the report's own training rows, and a Save that it heeds."""

import os
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Any

from drivers_lib.build.checks import checked_values
from drivers_lib.build.params import map_texts
from drivers_lib.build.sources import read_source
from drivers_lib.core.display import Displayed
from drivers_lib.core.errors import DriversError
from drivers_lib.core.files import replacing
from drivers_lib.data.spec import DataSpec
from drivers_lib.data.study import load_study
from drivers_lib.edit.desk import Desk
from drivers_lib.edit.draft import Draft, Setting, StudyChoice
from drivers_lib.edit.params_text import with_settings
from drivers_lib.edit.session import Session
from drivers_lib.edit.store import Store
from drivers_lib.scorecard.values import as_text


class StaleError(DriversError):
    """A file changed since it was read."""


def open_project(params_path: str | Path) -> "Project":
    """The editing state for a scorecard's params file, with its saved bins.

    Its `session` holds the bins and takes edits, and `save()` hands them to the report.

    >>> project = open_project("params/german_credit.yml")
    >>> project.session.bins("age").regular
    3
    """
    return Project(Path(params_path).resolve())


def read_values(path: Path) -> dict[str, Any]:  # Any, since the notebook declares their types
    """A scorecard's checked parameters, with their defaults, and its files as full paths."""
    try:
        source = read_source(path, path.resolve().parent.parent / "reports")
        declared = source.params.notebook.parameters
        if "bins" not in declared or not source.params.values.get("target"):
            raise DriversError("The editor needs a scorecard's params, with target and predictors.")
        if source.params.values.get("for_each"):
            raise DriversError("Bins are edited for one report. Use a filter instead of for_each.")
        bins = source.params.values.pop("bins", None)  # the first Save may have yet to write it
        source.check_files()
        values = checked_values(source.params, source.files)
    except DriversError as error:
        raise DriversError(f"{path}: {error}") from error
    # The defaults are the notebook's own code, which the report runs in any case.
    defaults = {key: eval(p.default, {}) for key, p in declared.items() if p.default}
    files = {k: map_texts(values[k], source.files.get) for k, _ in source.params.inputs()}
    return defaults | values | files | {"bins": source.files.get(str(bins))}


class Project(Displayed):
    _overview = "edit.page.drawing:overview"

    def __init__(self, path: Path) -> None:
        self.path, self.values = path, read_values(path)
        self.desk: Desk | None = None  # a page has one; a script keeps no draft, and owns nothing
        self.spec = replace(DataSpec.from_params(self.values), weight=None)
        self.columns = self.spec.open().columns
        choice = StudyChoice.among(self.values)
        if choice.target_category is None:
            choice = choice.changed(target_category=self._likely_category(choice.target))
        self.session = Session(self.values, choice, Store(path, self.values["bins"]))

    def resume(self, desk: Desk) -> list[str]:
        """Take up the draft, and keep every later step in it. Returns what to warn of."""
        session, warnings = self.session, []
        if path := desk.waiting():
            try:
                draft = Draft.read(path.read_bytes(), session.saved.choice)
                whole = session.restore(draft)
            except (ValueError, LookupError, TypeError):
                draft, whole = Draft(), False
            warnings = [
                f"{session.label(edit.name)} was also changed in the bin file: Save replaces that."
                for edit in draft.edits
                if session.store.variables(edit.outcome).get(edit.name) not in (edit.old, edit.new)
            ]
            if desk.owned and (path != desk.draft or not whole):
                copy = desk.set_aside(path).relative_to(self.path.parent)
                desk.keep(session.draft())
                if not whole:
                    warnings.append(f"Some edits no longer suit this study. They are in {copy}.")
        self.desk, session.keep = desk, desk.keep
        return warnings

    def _likely_category(self, target: str) -> str | None:
        """The rarer of the target's values; none is needed for 0 and 1."""
        counts = load_study(self.spec, None, [target], ratings=False).X[target].value_counts()
        values = counts.index[counts > 0].tolist()
        if len(values) != 2:
            raise DriversError(f"A target needs two values, and {target!r} has {len(values):,}.")
        return None if set(values) == {0, 1} else as_text(values[-1])

    def choose_target(self, target: str) -> None:
        saved = self.session.saved.choice
        known = target == saved.target
        category = saved.target_category if known else self._likely_category(target)
        self.session.choose(target=target, target_category=category)

    @property
    def bin_file(self) -> Path:
        return self.session.store.path(self.session.sample.outcome)

    def params_changes(self) -> dict[str, Setting]:
        """What Save will set in the params file, so that the report models what the page shows."""
        changes = self.session.state.choice.beyond(StudyChoice.among(self.values))
        if self.bin_file != self.values["bins"]:
            changes["bins"] = Path(os.path.relpath(self.bin_file, self.path.parent)).as_posix()
        return changes

    def stale_file(self) -> Path | None:
        """A file that no longer says what was read from it."""
        if repr(read_values(self.path)) != repr(self.values):  # as text, for the sake of NaN
            return self.path
        return self.bin_file if self.session.store.is_stale(self.bin_file) else None

    def save(self) -> dict[str, Setting]:
        """Write the bin file and the params. Returns what changed in the params."""
        with self.desk.writing() if self.desk else nullcontext():
            if stale := self.stale_file():
                raise StaleError(f"{stale.name} changed since it was read, so nothing was saved.")
            changes = self.params_changes()
            text = with_settings(self.path.read_bytes().decode(), changes)
            self.session.write_bins()
            if changes:
                with replacing(self.path) as draft:
                    draft.write_bytes(text.encode())
                self.values = read_values(self.path)
            self.session.count_as_saved()
        return changes
