"""The folder of reports: putting reports there, taking them away, their ledger and their index."""

import json
import stat
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePath
from typing import Any, Literal

from filelock import FileLock, Timeout

from drivers_lib.build.progress import say
from drivers_lib.build.swap import KEPT, Keeper, content_hash, hash_on_disk, swap
from drivers_lib.core.errors import DriversError, listing
from drivers_lib.core.files import relative_path, write_text

LEDGER, LOCK, INDEX, PDF = ".drivers.json", ".drivers.lock", "index.html", "report.pdf"


@dataclass(frozen=True)
class Listing:
    """What the ledger holds of one report."""

    state: Literal["waiting", "built", "skipped", "failed"] = "waiting"
    fingerprint: str = ""  # of what the files were made from
    files: list[str] = field(default_factory=list)
    hashes: list[str] = field(default_factory=list)  # of the files as written; 0.1.0 kept none
    title: str = ""
    headline: str = ""
    problem: str = ""
    params: str = ""  # the way to its params file from the folder of reports
    retired: bool = False  # that file is gone


def _read_ledger(folder: Path) -> tuple[dict[str, Listing], list[str]]:
    """The reports, and the hashes of index.html as written.

    Neither if the ledger is lost or damaged: then all is built again, and no file is known.
    """
    try:
        stored = json.loads((folder / LEDGER).read_bytes())
        if not isinstance(stored.get("index"), list):  # release 0.1.0 stored the reports alone
            stored = {"reports": stored, "index": []}
        reports = {name: Listing(**entry) for name, entry in stored["reports"].items()}
        if all(_is_sound(name, entry) for name, entry in reports.items()):
            return reports, stored["index"]
    except (FileNotFoundError, ValueError, TypeError, AttributeError, KeyError):
        pass
    return {}, []


def _is_sound(name: str, entry: Listing) -> bool:
    """Whether its fields have their types, and it names nothing outside the report's folder."""
    if any(type(vars(entry)[key]) is not type(usual) for key, usual in vars(Listing()).items()):
        return False
    parts = [*name.split("/"), *entry.files]
    return all(part not in ("", "..") and PurePath(part).name == part for part in parts)


class Shelf:
    """Reports by name: a params file's stem, and with for_each a slash and a value's folder.

    Only a file with a hash that the ledger holds is ever destroyed. `open_shelf` locks it.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.entries, self.index_hashes = _read_ledger(folder)
        self.keeper = Keeper(folder)
        index = folder / INDEX
        if index.exists() and b'content="drivers-lib"' not in index.read_bytes():
            raise DriversError(f"{index} is not a build's index. Move it, or choose another -o.")
        self.changed = not index.exists()

    def family(self, source: str) -> list[str]:
        """The reports of one params file."""
        return [name for name in self.entries if name.partition("/")[0] == source]

    def is_current(self, name: str, fingerprint: str) -> bool:
        entry = self.entries.get(name, Listing())
        done = entry.state in ("built", "skipped") and entry.fingerprint == fingerprint
        return done and all((self.folder / name / file).exists() for file in entry.files)

    def mark(self, name: str, **changes: Any) -> None:
        entry = replace(self.entries.get(name, Listing()), **changes)
        if entry != self.entries.get(name):
            self.entries[name] = entry
            self.changed = True

    def put(self, name: str, files: dict[str, bytes], *, keep_others: bool = False) -> None:
        """Write all the files, or none."""
        folder, before = self.folder / name, self.entries[name]
        folder.mkdir(parents=True, exist_ok=True)
        names, hashes = list(files), [content_hash(content) for content in files.values()]
        both = replace(
            before,
            files=list(dict.fromkeys(before.files + names)),
            hashes=list(dict.fromkeys(before.hashes + hashes)),
        )
        # If the build is killed amid the renames, the next one knows the files of both reports.
        self.mark(name, state="waiting", files=both.files, hashes=both.hashes)
        self.save()
        # Whoever printed it, a PDF shows the report that is being replaced.
        outdated = [] if keep_others else [*before.files, PDF]
        try:
            swap(folder, files, outdated, before.hashes, self.keeper)
        except (DriversError, OSError):
            self.entries[name] = before
            raise
        self.entries[name] = both if keep_others else replace(before, files=names, hashes=hashes)

    def remove(self, name: str) -> None:
        """Remove all the report's unchanged files, or none."""
        folder, entry = self.folder / name, self.entries[name]
        if folder.is_dir():
            files = entry.files
            if entry.hashes:  # with none, there is no telling, and `swap` keeps them all
                files = [file for file in files if hash_on_disk(folder / file) in entry.hashes]
            swap(folder, {}, files, entry.hashes, self.keeper)
            _remove_if_unused(folder)
            if "/" in name:
                _remove_if_unused(folder.parent)
        del self.entries[name]
        self.changed = True

    def note_params(self, paths: Iterable[Path], *, whole_study: bool) -> None:
        """Record where these params files are, and retire the reports whose file is gone."""
        ways = {path.stem: relative_path(path, self.folder) for path in paths if path.is_file()}
        for name, entry in list(self.entries.items()):
            way = ways.get(name.partition("/")[0], entry.params)
            retired = not (self.folder / way).is_file() if way else whole_study or entry.retired
            self.mark(name, params=way, retired=retired)
            if retired and not any((self.folder / name / file).exists() for file in entry.files):
                self.remove(name)

    def save(self) -> None:
        ledger = {"reports": self.entries, "index": self.index_hashes}
        write_text(self.folder / LEDGER, json.dumps(ledger, default=vars))

    def close(self) -> None:
        try:
            if self.changed:
                self._write_index()
        finally:
            self.keeper.summarise()

    def _write_index(self) -> None:
        from drivers_lib.export.pages import page

        entries = dict(sorted(self.entries.items()))
        kept = KEPT if (self.folder / KEPT).is_dir() else None
        content = page("index", title="Reports", entries=entries, kept=kept).encode()
        before = self.index_hashes
        self.index_hashes = [*before, content_hash(content)]
        self.save()
        swap(self.folder, {INDEX: content}, [], before, self.keeper)
        self.index_hashes = [content_hash(content)]
        self.save()


@contextmanager
def open_shelf(folder: Path) -> Iterator[Shelf]:
    lock = FileLock(folder / LOCK)
    try:
        held = lock.acquire(timeout=0)
    except Timeout:
        say(f"Waiting for another build in {folder} to finish.")
        held = lock.acquire()
    with held, closing(Shelf(folder)) as shelf:
        yield shelf


def retire_all(folder: Path) -> None:
    """Bring the index up to date when the study has no params file left."""
    if (folder / LEDGER).exists():
        with open_shelf(folder) as shelf:
            shelf.note_params([], whole_study=True)


def tell_left(folder: Path) -> None:
    """Name what is still in a folder whose report was removed."""
    if names := listing(sorted(path.name for path in folder.glob("*"))):
        say(f"left     {names} in {folder}: yours, or changed, as far as the build knows")


def clean(folder: Path) -> None:
    """Remove what builds wrote and nobody has changed, and nothing else."""
    if not folder.is_dir():
        return
    with open_shelf(folder) as shelf:
        for name in list(shelf.entries):
            shelf.remove(name)
        swap(folder, {}, [INDEX], shelf.index_hashes, shelf.keeper)
        shelf.changed = False  # or closing would write an index
        (folder / LEDGER).unlink(missing_ok=True)
        for path in sorted(folder.glob("[!.]*")):
            if path.name != KEPT:
                tell_left(path)
        with suppress(PermissionError):  # on Windows, releasing the lock removes it
            (folder / LOCK).unlink(missing_ok=True)


def _remove_if_unused(folder: Path) -> None:
    """A folder stays if it holds something, or was made private: the next build should be too."""
    with suppress(OSError):
        if not stat.S_IMODE(folder.parent.stat().st_mode & ~folder.stat().st_mode) & 0o077:
            folder.rmdir()
