"""A study's hidden folder: which page may write, and the draft that passes from page to page."""

import glob
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from uuid import uuid4

from filelock import FileLock, Timeout

from drivers_lib.core.errors import DriversError
from drivers_lib.core.files import write_text
from drivers_lib.edit.draft import Draft

PROCESS = uuid4().hex  # it starts the name of each page in this kernel


class Desk:
    """A file names the owner. Each page locks a file of its own, which its death sets free."""

    def __init__(self, params: Path) -> None:
        self.params, self.page = params, PROCESS + uuid4().hex[:8]
        self.folder = params.with_name(f".{params.stem}.draft")
        self.folder.mkdir(exist_ok=True)
        self.draft = self.folder / "edits.json"
        self._turn = FileLock(self.folder / "turn.lock", timeout=30)
        self._alive = FileLock(self.folder / f"{self.page}.page", thread_local=False)
        with self._turn:  # or a claim could sweep the file away before it is locked
            self._alive.acquire()

    @property
    def owner(self) -> str:
        path = self.folder / "owner"
        return path.read_text("utf-8") if path.exists() else ""

    @property
    def owned(self) -> bool:
        return self.owner == self.page

    def claim(self, *, force: bool = False) -> None:
        """Become the owner if no living page is, or with `force` in any case."""
        with self._turn:
            living = [path.stem for path in self.folder.glob("*.page") if _is_held(path)]
            if force or self.owner not in living:
                write_text(self.folder / "owner", self.page)

    def leave(self) -> None:
        self._alive.release()

    @contextmanager
    def writing(self) -> Iterator[None]:
        """No page can take over until the block ends."""
        with self._turn:
            if not self.owned:
                raise DriversError("Another page is editing this study, so nothing was changed.")
            yield

    def keep(self, draft: Draft) -> None:
        with self.writing():
            if draft:
                write_text(self.draft, draft.model_dump_json())
            else:
                self.draft.unlink(missing_ok=True)

    def waiting(self) -> Path | None:
        """The draft, or else the latest that release 0.1.0 left beside the params."""
        if self.draft.exists():
            return self.draft
        old = self.params.parent.glob(f".{glob.escape(self.params.stem)}.{'[0-9a-f]' * 8}.draft")
        return max(filter(Path.is_file, old), key=lambda path: path.stat().st_mtime, default=None)

    def set_aside(self, draft: Path) -> Path:
        with self.writing():
            return draft.replace(self.folder / f"set-aside-{uuid4().hex[:8]}.json")


def _is_held(path: Path) -> bool:
    """Whether a page's file is still locked. One that is not is removed."""
    try:
        FileLock(path, timeout=0).acquire().lock.release()
    except Timeout:
        return True
    path.unlink(missing_ok=True)
    return False
