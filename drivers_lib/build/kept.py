"""Where a file goes that is in a build's way, but is not the build's to destroy.

It leaves the report's folder, because that is sent to a client as it is.
"""

from contextlib import suppress
from datetime import date
from itertools import count
from os.path import lexists
from pathlib import Path

from drivers_lib.build.progress import say
from drivers_lib.core.errors import listing
from drivers_lib.core.files import copy_permissions

KEPT = "_kept"


class Keeper:
    """Each run gets a new folder, laid out like the folder of reports."""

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
