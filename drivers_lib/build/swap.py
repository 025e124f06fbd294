"""Changing a folder's files all together or not at all, and destroying only a build's own."""

import errno
import hashlib
import shutil
from collections.abc import Collection, Iterable, Mapping
from contextlib import ExitStack
from os.path import lexists
from pathlib import Path
from uuid import uuid4

from drivers_lib.build.kept import Keeper
from drivers_lib.core.files import drafting, in_use

SCRATCH = ".drivers-swap-"  # only ever holds what a build wrote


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
        source.rename(target)
    except PermissionError as error:
        raise in_use(source) from error
    except OSError as error:
        if error.errno != errno.EXDEV:
            raise
        shutil.move(source, target)  # the report's folder is a link to another disk
