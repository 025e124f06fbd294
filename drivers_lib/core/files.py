"""Writing a file so that readers see the old content or the new, and no new reader sees either."""

import os
import shutil
import stat
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from uuid import uuid4

from drivers_lib.core.errors import DriversError


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a draft's path, which takes the place of `path` if the block ends without an error.

    The file keeps its permissions, and a link keeps leading to it.
    """
    target = Path(os.path.realpath(path))
    if target.exists() and not target.is_file():
        raise DriversError(f"{path} is not an ordinary file. Choose another name.")
    draft = target.with_name(f".{uuid4().hex[:8]}.{path.name}")  # a writer may read the ending
    try:
        with drafting(draft, successor_of=target):
            yield draft
        try:
            patiently(draft.replace, target)
        except PermissionError as error:
            raise in_use(path) from error
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def drafting(draft: Path, *, successor_of: Path) -> Iterator[None]:
    """Make a file that is private while the block fills it, and then as readable as the old one."""
    has_predecessor = successor_of.is_file()
    draft.touch(0o600 if has_predecessor else 0o666, exist_ok=False)
    yield
    if has_predecessor:
        copy_permissions(successor_of, draft)


def copy_permissions(source: Path, target: Path) -> None:
    """Give `target` the owner, group, mode and access list of `source`, or else fewer rights."""
    wanted = source.stat()
    if hasattr(os, "chown"):
        with suppress(OSError):  # only a member may give it to a group, and only root to a user
            os.chown(target, -1, wanted.st_gid)
            os.chown(target, wanted.st_uid, -1)
    with suppress(OSError):  # some file systems have no permissions
        if target.stat().st_gid == wanted.st_gid:
            shutil.copystat(source, target)
            os.utime(target)  # copystat also copies the dates
        else:
            target.chmod(stat.S_IMODE(wanted.st_mode) & ~stat.S_IRWXG)


def patiently(move: Callable[[Path], object], target: Path) -> None:
    """Windows won't move a file that is open, as a new one is while a virus scanner reads it."""
    for pause in (0.05, 0.2, 0.75):
        try:
            move(target)
            return
        except PermissionError as error:
            if not hasattr(error, "winerror"):
                raise
            time.sleep(pause)
    move(target)


def in_use(path: Path) -> DriversError:
    return DriversError(f"{path} is open in another program, or protected. Close it and try again.")


def write_text(path: Path, text: str) -> None:
    with replacing(path) as draft:
        draft.write_text(text, encoding="utf-8", newline="\n")


def write_new(path: Path, content: bytes) -> None:
    """Write a file whole or not at all, and never over another."""
    path.parent.mkdir(parents=True, exist_ok=True)
    file = path.open("xb")
    try:
        with file:
            file.write(content)
    except BaseException:
        path.unlink()
        raise


def relative_path(path: Path, folder: Path) -> str:
    """A way from `folder` to `path`, through the links that `path` names if that gets there."""
    folder, direct = folder.resolve(), path.parent.resolve() / path.name
    try:
        way = os.path.relpath(path, folder)
        if (folder / way).resolve() != direct.resolve():
            way = os.path.relpath(direct, folder)
    except ValueError:  # they are on different drives
        return direct.as_posix()
    return Path(way).as_posix()
