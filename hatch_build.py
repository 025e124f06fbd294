"""The wheel and the sdist get clean copies of the notebooks that pyproject.toml lists."""

import runpy
from pathlib import Path
from tempfile import TemporaryDirectory

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class CleanNotebooks(BuildHookInterface):
    def initialize(self, version: str, build_data: dict) -> None:
        self.scratch = TemporaryDirectory()
        if version == "editable":  # it reads the checkout's own
            return
        root = Path(self.root)
        clean_copy = runpy.run_path(str(root / "drivers_lib/build/clean_copies.py"))["clean_copy"]
        for name in self.config["notebooks"]:
            copy = Path(self.scratch.name, Path(name).name)
            copy.write_bytes(clean_copy(root / name))
            build_data["force_include"][str(copy)] = name

    def finalize(self, version: str, build_data: dict, artifact_path: str) -> None:
        self.scratch.cleanup()
