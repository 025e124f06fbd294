"""The private folder in which the reports of a batch share work, for as long as the build runs."""

import shutil
import threading
from pathlib import Path
from tempfile import mkdtemp
from uuid import uuid4

THIS_BUILD = uuid4().hex  # a cluster may serve several builds at once
_roots: dict[str, Path] = {}  # in a worker, by build
_lock = threading.Lock()


def share(build: str, root: str) -> None:
    """Local workers use the pool's folder, which the build removes."""
    _roots[build] = Path(root)


def batch_folder(build: str, fingerprint: str) -> Path:
    """A worker on a cluster may share no disk, so it makes a folder of its own."""
    with _lock:
        if build not in _roots:
            _roots[build] = Path(mkdtemp(prefix="drivers-batch-"))
        folder = _roots[build] / fingerprint
        folder.mkdir(mode=0o700, exist_ok=True)
    return folder


def remove(build: str) -> None:
    with _lock:
        if root := _roots.pop(build, None):
            shutil.rmtree(root, ignore_errors=True)
