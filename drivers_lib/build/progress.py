"""What a build says as it goes: a line for each report, and a bar on a terminal."""

import sys
import traceback
from pathlib import Path
from typing import TYPE_CHECKING

from drivers_lib.core.errors import DriversError

if TYPE_CHECKING:
    import rich.progress


def say(line: str) -> None:
    print(line, flush=True)


class Progress:
    def __init__(self) -> None:
        self.current = self.successes = self.failures = self.waiting = 0
        self._bar: rich.progress.Progress | None = None

    def expect(self, reports: int) -> None:
        self.waiting = reports
        if not reports:
            return
        say(f"Building {reports} {'report' if reports == 1 else 'reports'}")
        if sys.stdout.isatty():
            from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn

            self.close()
            columns = BarColumn(), MofNCompleteColumn(), TimeElapsedColumn()
            self._bar = Progress(*columns, transient=True)
            self._bar.add_task("", total=reports)
            self._bar.start()

    def built(self, path: Path, warnings: list[str]) -> None:
        self.successes += 1
        say(f"built    {path}{self._advance()}")
        for warning in warnings:
            print(warning, file=sys.stderr)

    def failed(self, where: object, error: Exception) -> str:
        """Print the cause, with no traceback for a user's mistake. Returns its first line."""
        self.failures += 1
        self._advance()
        cause = str(error)
        if not isinstance(error, DriversError | OSError):
            cause = f"{type(error).__name__}: {error}\n{''.join(traceback.format_exception(error))}"
        print(f"failed   {where}: {cause}", file=sys.stderr, flush=True)
        return cause.partition("\n")[0]

    def close(self) -> None:
        if self._bar:
            self._bar.stop()

    def summarise(self, folder: Path) -> None:
        counts = {"built": self.successes, "up to date": self.current, "failed": self.failures}
        done = ", ".join(f"{count} {state}" for state, count in counts.items() if count)
        say(f"{done or 'Nothing built'}: {folder / 'index.html'}")

    def _advance(self) -> str:
        self.waiting = max(0, self.waiting - 1)
        if self._bar:
            self._bar.advance(self._bar.task_ids[0])
        return f" ({self.waiting} to go)" if self.waiting else ""
