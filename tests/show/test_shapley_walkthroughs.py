import json

import pytest

from drivers_lib.core.records import BUILDING
from drivers_lib.show import output, prose


@pytest.mark.parametrize(("name", "count"), [("values", 1), ("regression", 2)])
def test_every_control_redraws_its_figure(name, count, root, monkeypatch):
    widgets, namespace = [], {}
    monkeypatch.chdir(root / "notebooks")
    monkeypatch.delenv(BUILDING, raising=False)
    monkeypatch.setattr(prose, "display", widgets.append)
    monkeypatch.setattr(output, "display", lambda *_, **__: None)
    notebook = json.loads((root / f"notebooks/learn_shapley_{name}.ipynb").read_text("utf-8"))
    for cell in notebook["cells"]:
        if cell["cell_type"] == "code" and len(widgets) < count:
            exec("".join(cell["source"]), namespace)
    assert len(widgets) == count
    for controls, picture in (widget.children for widget in widgets):
        for control in controls.children:
            before = picture.value
            control.value = control.options[0] if hasattr(control, "options") else 0
            assert picture.value != before
