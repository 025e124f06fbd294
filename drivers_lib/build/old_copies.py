"""A study's copy of one of our notebooks, made by an earlier release."""

import hashlib
import json
import re
from pathlib import Path

from drivers_lib.core.bundle import BUNDLE, PACKAGE
from drivers_lib.core.errors import DriversError

# Release 0.1.0 copied every notebook into every study. These are their digests.
UNCHANGED = {
    *("91e7b0fe16ce", "686a6d927650", "baa6e6b077ab", "6a16d976915b", "7487018b2d2a"),
    *("ce8e72d014cd", "6e76333cd364", "4a89acca310e", "693399eb7250"),
}


def usable(path: Path, text: str) -> Path:
    """The notebook itself, or the bundled one in the place of an old copy that nobody changed."""
    bundled, cells = BUNDLE / "notebooks" / path.name, json.loads(text)["cells"]
    code = "\n".join("".join(cell["source"]) for cell in cells if cell["cell_type"] == "code")
    is_copy = bundled.exists() and not bundled.samefile(path)
    if is_copy and digest(cells) in UNCHANGED:
        return bundled
    for module in re.findall(r"^(?:from|import) drivers_lib\.([\w.]+)", code, re.MULTILINE):
        place = PACKAGE.joinpath(*module.split("."))
        is_gone = not (place.with_suffix(".py").exists() or (place / "__init__.py").exists())
        # A renamed copy is known by its sections, which were in show/.
        if is_gone and (is_copy or module.startswith("show.")):
            name = path.stem if is_copy else "NOTEBOOK"
            raise DriversError(
                f"{path.name} is a copy from an earlier release, and drivers_lib.{module} is gone. "
                f"Move it away, run 'drivers copy {name}', and make your changes again."
            )
    return path


def digest(cells: list[dict]) -> str:
    """Of what a build would use. Running and saving a notebook doesn't change it."""
    parts = [("".join(cell["source"]), cell["metadata"].get("tags", [])) for cell in cells]
    used = [(text, tags) for text, tags in parts if text and "injected-parameters" not in tags]
    return hashlib.sha256(json.dumps(used).encode()).hexdigest()[:12]
