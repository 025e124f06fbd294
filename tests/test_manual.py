"""The manual's links lead somewhere, and with DRIVERS_TEST_DOCS set, its examples run."""

import os
import re
import runpy
import subprocess
import sys
from pathlib import Path

import nbformat
import pandas as pd
import pytest

from drivers_lib.report.studies import make_study

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
BIN = Path(sys.executable).parent
# These install, time or serve. CI runs the first two itself, and tests/editor drives the last.
NOT_RUN = re.compile(r"^(make (test|lint|bench)|drivers edit).*", re.MULTILINE)


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S)


def run(study, *command, **options):
    environment = os.environ | {"PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}"}
    done = subprocess.run(
        command, cwd=study, env=environment, capture_output=True, text=True, **options
    )
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.fixture
def study(tmp_path):
    make_study(tmp_path)
    (tmp_path / ".venv").symlink_to(BIN.parent)
    return tmp_path


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / (path or page.name)
        assert target.exists()
        if anchor:
            headings = re.findall("^#+ (.*)", target.read_text("utf-8").lower(), re.MULTILINE)
            assert anchor in [heading.replace(" ", "-") for heading in headings]


def test_the_params_page_is_current():
    page = runpy.run_path(ROOT / "docs/make_params_page.py")["page"]()
    assert (ROOT / "docs/params.md").read_text(encoding="utf-8") == page


def test_your_own_notebook_builds_as_described(study):
    page = ROOT / "docs/own-notebook.md"
    cells = [nbformat.v4.new_code_cell(source) for source in blocks(page, "python")]
    cells[1].metadata.tags = ["parameters"]
    nbformat.write(nbformat.v4.new_notebook(cells=cells), study / "notebooks/averages.ipynb")
    (study / "params/averages.yml").write_text(blocks(page, "yaml")[0])
    run(study, "bash", "-ec", blocks(page, "sh")[0])
    best = pd.read_csv(study / "data/mobi.csv").filter(like="PERQ").mean().idxmax()
    assert f"{best} is rated highest." in (study / "reports/index.html").read_text(encoding="utf-8")
    assert (study / "reports/averages/slides.pptx").exists()


@pytest.mark.skipif(not os.environ.get("DRIVERS_TEST_DOCS"), reason="DRIVERS_TEST_DOCS is not set")
@pytest.mark.parametrize(
    "page", [page for page in PAGES if page.stem != "own-notebook"], ids=lambda page: page.stem
)
def test_examples_run(study, page):
    code, shell = "\n".join(blocks(page, "python")), NOT_RUN.sub("", "".join(blocks(page, "sh")))
    examples = [block for block in blocks(page, "yaml") if re.search("^notebook:", block, re.M)]
    if not (code or examples or shell.strip()):
        pytest.skip("no examples")
    # `make` then builds only what this page is about.
    needed = [
        "mobile_phones",
        *re.findall(r"(?:params|reports)/(\w+)", code + shell + "".join(examples)),
    ]
    for params in study.glob("params/*.yml"):
        if params.stem not in needed:
            params.unlink()
    for number, example in enumerate(examples):
        name = re.match(r"# (params/\S+)", example)
        (study / (name[1] if name else f"params/example{number}.yml")).write_text(example, "utf-8")
    run(study, "drivers", "build")
    run(study, sys.executable, "-c", code)
    run(study, "bash", "-ec", shell, timeout=600)
