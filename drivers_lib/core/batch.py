"""Work that the reports of a batch share, though each runs in a kernel of its own."""

import hashlib
import os
import pickle
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TypeVar

from filelock import FileLock

from drivers_lib.core.errors import DriversError
from drivers_lib.core.records import BATCH_FOLDER

Part = TypeVar("Part")


def once_per_batch(name: str, compute: Callable[[], Mapping[str | None, Part]], key: str) -> Part:
    """This report's part of what `compute` gives: that under `key`, or else that under None.

    In a `for_each` build, the first report to ask for `name` computes all the parts, and the others
    read only their own, so the parts must pickle. Anywhere else it simply computes.

    >>> from drivers_lib import once_per_batch
    >>> once_per_batch("sizes", lambda: {"North": 40, "South": 25, None: 0}, "South")
    25
    """
    if not (scratch := os.environ.get(BATCH_FOLDER)):
        parts = compute()
        return parts[key if key in parts else None]
    folder = Path(scratch, _file_name(name))
    done = folder / "done"  # written last; it holds the message of a mistake in data or params
    with FileLock(folder.with_suffix(".lock")):
        if not done.exists():
            folder.mkdir(exist_ok=True)
            done.write_text(_store(compute, folder), encoding="utf-8")
    if mistake := done.read_text(encoding="utf-8"):
        raise DriversError(mistake)
    own = folder / _file_name(key)
    return pickle.loads((own if own.exists() else folder / _file_name(None)).read_bytes())


def _store(compute: Callable[[], Mapping[str | None, Part]], folder: Path) -> str:
    try:
        parts = compute()
    except DriversError as mistake:
        return str(mistake)
    for key, part in parts.items():
        (folder / _file_name(key)).write_bytes(pickle.dumps(part))
    return ""


def _file_name(key: str | None) -> str:
    return hashlib.sha256(repr(key if key is None else str(key)).encode()).hexdigest()[:32]
