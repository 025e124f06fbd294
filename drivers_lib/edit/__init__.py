"""The bin editor: its project, its page and its server."""

from drivers_lib.edit.server import open_project

__all__ = ["open_project"]
