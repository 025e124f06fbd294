"""What the page's panels share."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from drivers_lib.edit.page.controls import Controls
from drivers_lib.edit.project import Project
from drivers_lib.edit.review import Assessment
from drivers_lib.edit.session import Session
from drivers_lib.scorecard.bins import Bins


@dataclass
class Context:
    project: Project
    controls: Controls
    name: str = ""  # the variable on show
    notice: str = ""  # about the last action, for the banner
    assessment: Assessment | None = None  # the latest; it may lag behind an edit

    @property
    def session(self) -> Session:
        return self.project.session

    def edit(self, edit: Callable[..., Bins], *arguments: Any) -> None:
        self.session.put(edit(self.session.bins(self.name), *arguments))
