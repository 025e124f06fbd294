import json
import symtable
from collections import Counter

import pytest

from drivers_lib.core.records import BUILDING
from drivers_lib.show import charts, exhibit, prose

WALKTHROUGHS = pytest.mark.parametrize(
    "name", ["shapley_values", "shapley_regression", "ccr_pls", "woe"]
)


def code_cells(root, name):
    notebook = json.loads((root / f"notebooks/learn_{name}.ipynb").read_text("utf-8"))
    return [cell for cell in notebook["cells"] if cell["cell_type"] == "code"]


@WALKTHROUGHS
def test_no_cell_rebinds_the_name_of_another(name, root):
    """So no order of cells can give one of them another's value."""
    bound = Counter(
        symbol.get_name()
        for cell in code_cells(root, name)
        if "injected-parameters" not in cell["metadata"].get("tags", [])
        for symbol in symtable.symtable("".join(cell["source"]), name, "exec").get_symbols()
        if symbol.is_assigned() or symbol.is_imported()
    )
    assert [variable for variable, cells in bound.items() if cells > 1] == []


@WALKTHROUGHS
def test_cells_run_again_in_reverse_show_the_same(name, root, monkeypatch):
    shown, namespace = [], {}
    monkeypatch.chdir(root / "notebooks")
    monkeypatch.setenv(BUILDING, "1")
    monkeypatch.setattr(exhibit, "display", lambda bundle, raw: shown.append(bundle))
    monkeypatch.setattr(charts, "_encode", lambda *_, **__: b"")  # pictures take most of the time

    def run(cell):
        shown.clear()
        exec("".join(cell["source"]), namespace)
        return list(shown)

    first = [(cell, run(cell)) for cell in code_cells(root, name)]
    for cell, outputs in reversed(first):
        assert run(cell) == outputs, "".join(cell["source"])


@pytest.mark.parametrize(
    ("name", "count"),
    [("shapley_values", 1), ("shapley_regression", 2), ("ccr_pls", 1), ("woe", 2)],
)
def test_every_control_redraws_its_figure(name, count, root, monkeypatch):
    widgets, namespace = [], {}
    monkeypatch.chdir(root / "notebooks")
    monkeypatch.delenv(BUILDING, raising=False)
    monkeypatch.setattr(prose, "display", widgets.append)
    monkeypatch.setattr(exhibit, "display", lambda *_, **__: None)
    for cell in code_cells(root, name):
        if len(widgets) < count:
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
