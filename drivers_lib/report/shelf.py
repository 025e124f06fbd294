"""The folder of reports: what a build wrote there, and the state of each report."""

import json
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

from drivers_lib.core.errors import DriversError
from drivers_lib.core.files import replacing, write_text

LEDGER, LOCK, INDEX = ".drivers.json", ".drivers.lock", "index.html"


@dataclass(frozen=True)
class Entry:
    state: Literal["waiting", "built", "skipped", "failed"] = "waiting"
    fingerprint: str = ""  # of what the files were made from
    files: list[str] = field(default_factory=list)
    title: str = ""
    headline: str = ""
    problem: str = ""


class Shelf:
    """Reports by name: a params file's stem, and with for_each a slash and a value's folder.

    Only files that the ledger lists are ever removed. The caller holds the lock.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.entries: dict[str, Entry] = {}
        # The ledger only saves work: without it, every report is built again.
        with suppress(FileNotFoundError, ValueError, TypeError):
            stored = json.loads((folder / LEDGER).read_bytes())
            self.entries = {name: Entry(**entry) for name, entry in stored.items()}
        index = folder / INDEX
        if index.exists() and b'content="drivers-lib"' not in index.read_bytes():
            raise DriversError(f"{index} is not a build's index. Move it, or choose another -o.")
        self.changed = not index.exists()

    def family(self, source: str) -> list[str]:
        """The reports of one params file."""
        return [name for name in self.entries if name.partition("/")[0] == source]

    def is_current(self, name: str, fingerprint: str) -> bool:
        entry = self.entries.get(name, Entry())
        done = entry.state in ("built", "skipped") and entry.fingerprint == fingerprint
        return done and all((self.folder / name / file).exists() for file in entry.files)

    def mark(self, name: str, **changes: Any) -> None:
        self.entries[name] = replace(self.entries.get(name, Entry()), **changes)
        self.changed = True

    def put(self, name: str, files: dict[str, bytes], *, keep_others: bool = False) -> None:
        """Write every file in full before any takes its place."""
        folder, before = self.folder / name, self.entries[name]
        folder.mkdir(parents=True, exist_ok=True)
        everything = list(dict.fromkeys([*before.files, *files]))
        with ExitStack() as drafts:
            for file, content in files.items():
                for abandoned in folder.glob(f".????????.{file}"):
                    abandoned.unlink()
                drafts.enter_context(replacing(folder / file)).write_bytes(content)
            # If the build is killed amid the renames, the next one does this report again.
            self.mark(name, state="waiting", files=everything)
            self.save()
        kept = everything if keep_others else list(files)
        for file in set(everything) - set(kept):
            (folder / file).unlink(missing_ok=True)
        self.mark(name, state=before.state, files=kept)

    def remove(self, name: str) -> None:
        folder = self.folder / name
        for file in self.entries.pop(name).files:
            (folder / file).unlink(missing_ok=True)
        with suppress(OSError):  # a folder that still holds something stays
            folder.rmdir()
            if "/" in name:
                folder.parent.rmdir()
        self.changed = True

    def forget_empty(self, *, keep: set[str]) -> None:
        """Take off the index what has neither files nor, any longer, a params file."""
        for name, entry in list(self.entries.items()):
            exists = (self.folder / name / "report.html").exists()
            if name.partition("/")[0] not in keep and not (entry.files and exists):
                self.remove(name)

    def save(self) -> None:
        ledger = {name: vars(entry) for name, entry in self.entries.items()}
        write_text(self.folder / LEDGER, json.dumps(ledger))

    def close(self) -> None:
        if self.changed:
            from drivers_lib.report.pages import page

            self.save()
            entries = dict(sorted(self.entries.items()))
            write_text(self.folder / INDEX, page("index", title="Reports", entries=entries))


def clean(folder: Path) -> None:
    """Remove what builds wrote, and nothing else."""
    shelf = Shelf(folder)
    for name in list(shelf.entries):
        shelf.remove(name)
    for file in (INDEX, LEDGER, LOCK):
        (folder / file).unlink(missing_ok=True)
