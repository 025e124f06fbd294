import json

import pytest

from drivers_lib.core.records import BUILDING
from drivers_lib.show import output, prose


@pytest.mark.parametrize(
    ("name", "count"),
    [("shapley_values", 1), ("shapley_regression", 2), ("ccr_pls", 1), ("woe", 2)],
)
def test_every_control_redraws_its_figure(name, count, root, monkeypatch):
    widgets, namespace = [], {}
    monkeypatch.chdir(root / "notebooks")
    monkeypatch.delenv(BUILDING, raising=False)
    monkeypatch.setattr(prose, "display", widgets.append)
    monkeypatch.setattr(output, "display", lambda *_, **__: None)
    notebook = json.loads((root / f"notebooks/learn_{name}.ipynb").read_text("utf-8"))
    for cell in notebook["cells"]:
        if cell["cell_type"] == "code" and len(widgets) < count:
            exec("".join(cell["source"]), namespace)
    assert len(widgets) == count
    for controls, picture in (widget.children for widget in widgets):
        for control in controls.children:
            before = picture.value
            control.value = another_value(control)
            assert picture.value != before, control.description


def another_value(control):
    if hasattr(control, "options"):
        return control.options[-1]
    return control.max if hasattr(control, "max") else 0
