"""A bundled notebook as it was shipped, though it has since been run on a client's data and saved.

The package's build hook runs this file too, so it imports only the standard library.
"""

import json
from collections.abc import Iterable
from pathlib import Path

# Nothing in a notebook tells a default from a value typed over it, so the settings are on record.
SHIPPED = Path(__file__).parent / "templates" / "shipped_settings.json"
SETTINGS_TAGS = {"parameters", "injected-parameters"}
FOLDED_TAGS = {"hide-input", "remove-input"}
ERROR_TAG = "papermill-error-cell-tag"


def clean_copy(notebook: Path) -> bytes:
    """The notebook with no outputs, and with the settings and metadata that it was shipped with."""
    content = notebook.read_bytes()
    saved, shipped = json.loads(content), json.loads(SHIPPED.read_bytes())[notebook.name]
    cells, settings = [], shipped["cells"]
    for cell in saved["cells"]:
        if _tags(cell) & SETTINGS_TAGS:
            cells += settings
            settings = []
        elif ERROR_TAG not in _tags(cell):
            cells.append(_bare(cell))
    clean = saved | {"cells": cells, "metadata": shipped["metadata"]}
    # A report states its notebook's hash, so one that is clean keeps its bytes.
    return content if clean == saved else _as_json(clean)


def settings_record(notebooks: Iterable[Path]) -> bytes:
    """What SHIPPED holds, if these are the notebooks to ship."""
    record = {}
    for path in notebooks:
        notebook = json.loads(path.read_bytes())
        cells = [_bare(cell) for cell in notebook["cells"] if _tags(cell) & SETTINGS_TAGS]
        record[path.name] = {"cells": cells, "metadata": notebook["metadata"]}
    return _as_json(record)


def _tags(cell: dict) -> set[str]:
    return set(cell["metadata"].get("tags", []))


def _bare(cell: dict) -> dict:
    bare = {key: cell[key] for key in ("cell_type", "id", "source") if key in cell}
    bare["metadata"] = {"tags": cell["metadata"]["tags"]} if _tags(cell) else {}
    if _tags(cell) & FOLDED_TAGS:  # so that JupyterLab folds what the report does
        bare["metadata"]["jupyter"] = {"source_hidden": True}
    if cell["cell_type"] == "code":
        bare |= {"execution_count": None, "outputs": []}
    return bare


def _as_json(value: dict) -> bytes:
    return (json.dumps(value, indent=1, sort_keys=True, ensure_ascii=False) + "\n").encode()
