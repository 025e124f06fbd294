import ast
import json
import os
import shutil
from pathlib import Path

import pytest

# `make test` leaves these to `make test-slow`: whole builds, browsers and other programs.
SLOW_FIXTURES = {"page", "shared_study"}
SLOW = (  # the start of a test's id
    "tests/data/test_codebook.py::test_a_draft_proposes_special_codes",
    "tests/data/test_drafts.py::test_each_draft_builds",
    "tests/editor/test_page.py::test_a_port_in_use",
    "tests/golden/",
    "tests/report/test_build.py",
    "tests/report/test_copies.py",
    "tests/report/test_dask.py",
    "tests/report/test_deliverables.py::test_ordinary_outputs",
    "tests/report/test_lost_work.py",
    "tests/report/test_own_words.py::test_a_build",
    "tests/report/test_params.py::test_labels_may_mix",
    "tests/report/test_word.py::test_a_brand_file",
    "tests/report/test_word.py::test_libreoffice",
    "tests/test_manual.py::test_examples_run",
    "tests/test_packages.py",
    "tests/test_walkthroughs.py",
)


@pytest.hookimpl(tryfirst=True)  # before -m selects
def pytest_collection_modifyitems(items):
    for item in items:
        parameters = item.callspec.params if hasattr(item, "callspec") else {}
        fixtures = set(item.fixturenames) - set(parameters)
        if item.nodeid.startswith(SLOW) or fixtures & SLOW_FIXTURES:
            item.add_marker("slow")


@pytest.fixture(scope="session")
def root():
    """The checkout."""
    return Path(__file__).parent.parent


@pytest.fixture(scope="session")
def reference():
    """The folder of public data with other tools' results."""
    if not os.environ.get("DRIVERS_REFERENCE"):
        pytest.skip("DRIVERS_REFERENCE is not set")
    return Path(os.environ["DRIVERS_REFERENCE"])


@pytest.fixture
def page():
    """A Playwright page in the installed Chromium."""
    playwright = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("no browser")
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=chromium)
        yield browser.new_page(viewport={"width": 1400, "height": 1000})
        browser.close()


class Report:
    """A notebook's variables and what it showed."""

    def __init__(self, names, bundles):
        import pandas as pd

        from drivers_lib.core.records import MIME

        self.names = names
        self.records = [bundle[MIME] for bundle in bundles if MIME in bundle]
        self.html = " ".join(bundle.get("text/html", "") for bundle in bundles)
        self.tables = {each["name"]: pd.DataFrame(each["rows"]) for each in self.of("table")}
        self.files = {each["filename"]: each["content"] for each in self.of("attachment")}
        self.summary = " ".join(
            sentence
            for each in self.of("findings")
            for sentence in [each["headline"], *each["points"]]
        )

    @property
    def front(self):
        """The records before the appendix, which are for a client."""
        return self.records[: self.records.index(*self.of("appendix"))]

    def of(self, kind):
        return [record for record in self.records if record["kind"] == kind]


@pytest.fixture
def run_notebook(root, monkeypatch):
    """Run a bundled notebook's cells in this process, as a build would. No picture is rendered."""
    from drivers_lib.core.records import BUILDING
    from drivers_lib.show import charts, exhibit

    shown = []
    monkeypatch.setenv(BUILDING, "1")
    monkeypatch.setattr(exhibit, "display", lambda bundle, raw: shown.append(bundle))
    monkeypatch.setattr(charts, "_encode", lambda *_, **__: b"")

    def run(notebook, **values):
        shown.clear()
        names = {}
        for cell in json.loads((root / f"notebooks/{notebook}.ipynb").read_bytes())["cells"]:
            tags = cell["metadata"].get("tags", [])
            if "injected-parameters" in tags:
                names |= values
            elif cell["cell_type"] == "code" and "skip-execution" not in tags:
                code = ast.parse("".join(cell["source"]))
                last = code.body.pop() if isinstance(code.body[-1], ast.Expr) else None
                exec(compile(code, notebook, "exec"), names)
                if last and (value := eval(ast.unparse(last), names)) is not None:
                    value.show()
        return Report(names, shown)

    return run
