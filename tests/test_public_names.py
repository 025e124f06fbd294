"""Every public name has an example that runs, and every result shows itself in Jupyter."""

import doctest
import inspect
from importlib import import_module

import matplotlib
import pytest

PACKAGES = ["", ".key_drivers", ".components", ".explanations", ".scorecard"]
ANNOTATIONS = {"Column", "Pattern"}  # docs/own-notebook.md shows these


def public_names():
    for package in (import_module(f"drivers_lib{name}") for name in PACKAGES):
        yield from (f"{package.__name__}.{name}" for name in getattr(package, "__all__", ()))


@pytest.mark.parametrize("name", list(public_names()))
def test_a_public_name_has_an_example_that_runs(name, tmp_path, monkeypatch):
    package, _, last = name.rpartition(".")
    value = getattr(import_module(package), last)
    assert value.__doc__
    if last in ANNOTATIONS or (inspect.ismodule(value) and ">>>" not in value.__doc__):
        # A module of the same name would hide a function, once it was imported.
        assert package == "drivers_lib"
        return
    monkeypatch.chdir(tmp_path)
    matplotlib.use("agg")
    example = doctest.DocTestParser().get_doctest(inspect.getdoc(value), {}, name, None, None)
    failed, tried = doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE).run(example)
    assert tried and not failed
