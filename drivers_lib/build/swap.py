"""Changing a folder's files all together or not at all, and destroying only a build's own."""

import errno
import hashlib
import shutil
from collections.abc import Collection, Iterable, Mapping
from contextlib import ExitStack, suppress
from datetime import date
from itertools import count
from os.path import lexists
from pathlib import Path
from uuid import uuid4

from drivers_lib.build.progress import say
from drivers_lib.core.errors import listing
from drivers_lib.core.files import copy_permissions, drafting, in_use, patiently

KEPT = "_kept"
SCRATCH = ".drivers-swap-"  # only ever holds what a build wrote


class Keeper:
    """Finds a place for a file that is in a build's way, but is not the build's to destroy.

    It leaves the report's folder, because that is sent to a client as it is. Each run gets a new
    folder, laid out like the folder of reports.
    """

    def __init__(self, reports: Path) -> None:
        self.reports = reports
        self._folder: Path | None = None
        self._unrecorded: list[str] = []

    def place_for(self, path: Path) -> Path:
        """A free name, in folders that are as private as those which hold `path`."""
        inside = path.relative_to(self.reports)
        if self._folder is None or lexists(self._folder / inside):
            self.summarise()
            folders = (self.reports / KEPT / f"{date.today()}_{number}" for number in count(1))
            self._folder = next(folder for folder in folders if not lexists(folder))
        self._folder.mkdir(parents=True, exist_ok=True)
        for parent in reversed(inside.parents[:-1]):
            (self._folder / parent).mkdir(0o700, exist_ok=True)
            copy_permissions(self.reports / parent, self._folder / parent)
        return self._folder / inside

    def tell(self, path: Path, place: Path, *, recorded: bool) -> None:
        """Without a record, whole folders are kept, and those share one line."""
        if recorded:
            say(f"kept     {path} was not as a build wrote it, and is now {place}")
        else:
            self._unrecorded.append(path.relative_to(self.reports).as_posix())

    def summarise(self) -> None:
        if self._unrecorded:
            files = listing(self._unrecorded, most=3)
            say(
                f"kept     {files} in {self._folder}, for want of a record of what builds wrote. "
                "Delete that folder if nothing in it is yours."
            )
        self._unrecorded = []

    def release(self, place: Path) -> None:
        """Remove the folders that were made for a file which did not move after all."""
        with suppress(OSError):  # a folder that holds something stays
            for parent in place.relative_to(self.reports).parents[:-1]:
                (self.reports / parent).rmdir()


def swap(
    folder: Path,
    new: Mapping[str, bytes],
    outdated: Iterable[str],
    ours: Collection[str],
    keeper: Keeper,
) -> None:
    """Write the new files and remove the outdated. One whose hash is not among `ours` is kept."""
    for abandoned in folder.glob(f"{SCRATCH}*"):
        shutil.rmtree(abandoned, ignore_errors=True)
    scratch = folder / f"{SCRATCH}{uuid4().hex[:8]}"
    scratch.mkdir()
    kept = {}
    try:
        for file, content in new.items():
            with drafting(scratch / f"new.{file}", successor_of=folder / file):
                (scratch / f"new.{file}").write_bytes(content)
        # Every old file leaves before a new one comes, so that no moment shows a mixture.
        with ExitStack() as undo:
            for file in dict.fromkeys([*new, *outdated]):
                path = folder / file
                found = hash_on_disk(path)
                if found in ours or (file in new and found == content_hash(new[file])):
                    _move(path, scratch / f"old.{file}", undo)
                elif lexists(path):
                    kept[path] = keeper.place_for(path)
                    undo.callback(keeper.release, kept[path])
                    _move(path, kept[path], undo)
            for file in new:
                _move(scratch / f"new.{file}", folder / file, undo)
            undo.pop_all()
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
    for path, place in kept.items():
        keeper.tell(path, place, recorded=bool(ours))


def content_hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def hash_on_disk(path: Path) -> str | None:
    """None for what no build writes, such as a link or a folder."""
    if path.is_symlink() or not path.is_file():
        return None
    try:
        return content_hash(path.read_bytes())
    except PermissionError as error:
        raise in_use(path) from error


def _move(source: Path, target: Path, undo: ExitStack) -> None:
    _rename(source, target)
    undo.callback(_rename, target, source)


def _rename(source: Path, target: Path) -> None:
    try:
        patiently(source.rename, target)
    except PermissionError as error:
        raise in_use(source) from error
    except OSError as error:
        if error.errno != errno.EXDEV:
            raise
        shutil.move(source, target)  # the report's folder is a link to another disk
