"""The files behind the editor: bin files, and drafts of what has not been saved to them."""

import glob
import re
from collections import defaultdict
from pathlib import Path
from typing import Any
from uuid import uuid4

from filelock import SoftFileLock

from drivers_lib.core.errors import DriversError
from drivers_lib.core.files import write_text
from drivers_lib.scorecard.bins import BinFile, Bins
from drivers_lib.scorecard.records import Record
from drivers_lib.scorecard.values import key

Outcome = tuple[str, str]  # the target, and its category


class ConflictError(DriversError):
    """Someone else changed the bin file since it was read."""


class Draft(Record):
    choices: dict[str, Any]  # those that differ from the params
    outcome: Outcome
    base: BinFile | None  # what the edits started from
    variables: tuple[Bins, ...]


class Store:
    """Each outcome has a bin file of its own, so a new target never replaces reviewed bins."""

    def __init__(self, folder: Path, name: str, named: Path | None = None) -> None:
        self.folder, self.name, self.named = folder, name, named
        self.opened: dict[Outcome, tuple[Path, BinFile | None]] = {}
        # Each page and outcome has a draft of its own, so that none overwrites another.
        self.own: dict[Outcome, Path] = defaultdict(
            lambda: folder / f".{name}.{uuid4().hex[:8]}.draft"
        )

    def open(self, outcome: Outcome) -> tuple[Path, BinFile | None]:
        """The outcome's bin file, and what it held when it was first read, or last written."""
        if outcome not in self.opened:
            self.opened[outcome] = self._find(outcome)
        return self.opened[outcome]

    def reopen(self, outcome: Outcome) -> BinFile | None:
        self.opened[outcome] = self._find(outcome)
        return self.opened[outcome][1]

    def _find(self, outcome: Outcome) -> tuple[Path, BinFile | None]:
        slug = "-".join(re.findall(r"\w+", " ".join(outcome)))[:60]
        endings = ["", f".{slug}", f".{slug}-{uuid4().hex[:4]}"]
        usual = [self.folder / f"{self.name}{ending}.bins.json" for ending in endings]
        if self.named and not self.named.exists():
            return self.named, None
        for path in filter(None, [self.named, *usual]):
            if (file := _read(path)) and _is_for(file, outcome):
                return path, file
        return next(path for path in usual if not path.exists()), None

    def save(self, outcome: Outcome, variables: tuple[Bins, ...]) -> Path:
        path, base = self.open(outcome)
        file = BinFile(target=outcome[0], target_category=outcome[1], variables=variables)
        path.parent.mkdir(parents=True, exist_ok=True)
        with SoftFileLock(path.with_name(f".{path.name}.lock"), timeout=10):
            if _read(path) not in (base, file, None):
                raise ConflictError(
                    f"Someone else changed {path.name} meanwhile, so nothing was saved."
                )
            file.save(path)
        self.opened[outcome] = path, file
        return path

    def keep(self, draft: Draft) -> None:
        write_text(self.own[draft.outcome], draft.model_dump_json())

    def drop(self, *outcomes: Outcome) -> None:
        for outcome in outcomes:
            self.own[outcome].unlink(missing_ok=True)

    def drafts(self) -> list[Path]:
        """What other pages left unsaved, latest first."""
        found = self.folder.glob(f".{glob.escape(self.name)}.{'[0-9a-f]' * 8}.draft")
        return sorted(found, key=lambda path: -path.stat().st_mtime_ns)

    def adopt(self, path: Path, draft: Draft) -> None:
        self.opened[draft.outcome] = self.open(draft.outcome)[0], draft.base
        path.replace(self.own[draft.outcome])


def _read(path: Path) -> BinFile | None:
    return BinFile.load(path) if path.exists() else None


def _is_for(file: BinFile, outcome: Outcome) -> bool:
    pairs = zip((file.target, file.target_category), outcome, strict=True)
    return all(saved is None or key(saved) == key(wanted) for saved, wanted in pairs)
