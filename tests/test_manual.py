"""The manual's links lead somewhere, and with DRIVERS_TEST_DOCS set, its examples run."""

import io
import os
import re
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import nbformat
import pandas as pd
import pytest
from ruamel.yaml import YAML

from drivers_lib.build.studies import make_study

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
BIN = Path(sys.executable).parent
# These check, time or serve. CI runs the first two itself, and tests/editor drives the last.
NOT_RUN = re.compile(r"^(make (test|lint|bench|lab)|drivers edit).*", re.MULTILINE)


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S)


def yaml_files(page):
    """Each YAML block as a file, named by a comment on its first line or else by its place.

    A block without `notebook` is laid over the last whole example above it.
    """
    files, whole, yaml = {}, None, YAML()
    for number, block in enumerate(blocks(page, "yaml")):
        named = re.match(r"# (\S+\.yml)", block)
        path = named[1] if named else f"params/example{number}.yml"
        assert path not in files and re.fullmatch(r"brand\.yml|params/[^/]+", path), path
        settings = yaml.load(block)
        if "notebook" in settings:
            whole = block
        elif path != "brand.yml":
            assert whole, f"No whole example comes before this one:\n{block}"
            yaml.dump({**yaml.load(whole), **settings}, text := io.StringIO())
            block = text.getvalue()
        files[path] = block
    return files


def run(study, *command):
    environment = os.environ | {"PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}"}
    done = subprocess.run(
        command, cwd=study, env=environment, capture_output=True, text=True, timeout=600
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


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_no_example_escapes_these_tests(page):
    fences = re.findall(r"^.*(?:```|~~~).*", page.read_text(encoding="utf-8"), re.MULTILINE)
    assert set(fences[::2]) <= {"```yaml", "```python", "```sh", "```json", "```text"}
    assert len(yaml_files(page)) == fences.count("```yaml")
    # The shell empties the file even if the command then fails.
    assert not re.search(r"drivers new .* >", "".join(blocks(page, "sh")))


def test_the_params_page_is_current():
    page = runpy.run_path(ROOT / "docs/make_params_page.py")["page"]()
    assert (ROOT / "docs/params.md").read_text(encoding="utf-8") == page


def test_your_own_notebook_builds_as_described(study):
    page = ROOT / "docs/own-notebook.md"
    cells = [nbformat.v4.new_code_cell(source) for source in blocks(page, "python")]
    cells[1].metadata.tags = ["parameters"]
    (study / "notebooks").mkdir()
    nbformat.write(nbformat.v4.new_notebook(cells=cells), study / "notebooks/averages.ipynb")
    [(path, params)] = yaml_files(page).items()
    (study / path).write_text(params)
    run(study, "bash", "-ec", blocks(page, "sh")[0])
    survey = pd.read_csv(study / "data/call_centre.csv", na_values=99)
    best = survey.filter(like="Q18").mean().idxmax()
    assert f"{best} is rated highest." in (study / "reports/index.html").read_text(encoding="utf-8")
    assert (study / "reports/averages/slides.pptx").exists()


@pytest.mark.skipif(not os.environ.get("DRIVERS_TEST_DOCS"), reason="DRIVERS_TEST_DOCS is not set")
@pytest.mark.parametrize(
    "page", [page for page in PAGES if page.stem != "own-notebook"], ids=lambda page: page.stem
)
def test_examples_run(study, page):
    code, shell = "\n".join(blocks(page, "python")), NOT_RUN.sub("", "".join(blocks(page, "sh")))
    examples = yaml_files(page)
    if not (code or examples or shell.strip()):
        pytest.skip("no examples")
    # `make` then builds only what this page is about.
    needed = re.findall(r"(?:params|reports)/(\w+)", code + shell + "".join(examples.values()))
    for params in study.glob("params/*.yml"):
        if params.stem not in ["call_centre", *needed]:
            params.unlink()
    for path, example in examples.items():
        (study / path).write_text(example, "utf-8")
    if page.stem == "README":  # it alone starts from a clone
        shutil.copy(ROOT / "data/mobi.csv", study / "data")
    run(study, "drivers", "build")
    run(study, sys.executable, "-c", code)
    run(study, "bash", "-ec", shell)
    for report in re.findall(r"open (reports/\S+\.html)", shell):
        assert (study / report).exists()
