"""The bin files behind the editor: which one holds an outcome's bins, and what was read from it."""

import re
from itertools import chain, count
from pathlib import Path

from drivers_lib.scorecard.bins import BinFile, Bins

OutcomeKey = tuple[str, str]  # the target, and its category


class Store:
    """Each outcome has a bin file of its own, so a new target never replaces reviewed bins."""

    def __init__(self, params: Path, named: Path | None) -> None:
        self.folder, self.name, self.named = params.parent, params.stem, named
        self.seen: dict[Path, BinFile | None] = {}  # as first read, or last written

    def path(self, outcome: OutcomeKey) -> Path:
        """The outcome's bin file, or else the first name that is free."""
        if self.named and not self._file(self.named):
            return self.named
        slug = "-".join(re.findall(r"\w+", " ".join(outcome)))[:60]
        endings = chain(["", f".{slug}"], (f".{slug}-{number}" for number in count(2)))
        paths = (self.folder / f"{self.name}{ending}.bins.json" for ending in endings)
        usual = [next(paths), next(paths)]
        for path in filter(None, [self.named, *usual]):
            if self._is_for(path, outcome):
                return path
        return next(p for p in chain(usual, paths) if not self._file(p) or self._is_for(p, outcome))

    def variables(self, outcome: OutcomeKey) -> dict[str, Bins]:
        file = self._file(self.path(outcome))
        return {bins.name: bins for bins in file.variables} if file else {}

    def is_stale(self, path: Path) -> bool:
        return _read(path) != self._file(path)

    def save(self, outcome: OutcomeKey, variables: tuple[Bins, ...]) -> None:
        path = self.path(outcome)
        file = BinFile(target=outcome[0], target_category=outcome[1], variables=variables)
        path.parent.mkdir(parents=True, exist_ok=True)
        file.save(path)
        self.seen[path] = file

    def _file(self, path: Path) -> BinFile | None:
        if path not in self.seen:
            self.seen[path] = _read(path)
        return self.seen[path]

    def _is_for(self, path: Path, outcome: OutcomeKey) -> bool:
        file = self._file(path)
        return file is not None and not file.mismatch(*outcome)


def _read(path: Path) -> BinFile | None:
    return BinFile.load(path) if path.exists() else None
