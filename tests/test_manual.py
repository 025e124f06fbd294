"""The manual's links lead somewhere, and with DRIVERS_TEST_DOCS set, its examples run."""

import io
import os
import re
import runpy
import shlex
import shutil
import subprocess
import sys
from itertools import groupby
from pathlib import Path

import nbformat
import pandas as pd
import pytest
from ruamel.yaml import YAML

from drivers_lib.build.studies import make_study

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
OTHER_PAGES = [ROOT / "CHANGELOG.md", ROOT / "data/README.md"]
BIN = Path(sys.executable).parent
# These check, time or serve. CI runs the first two itself, and tests/editor drives the last.
NOT_RUN = re.compile(r"^(make (test|lint|bench|lab)|drivers edit).*", re.MULTILINE)


def name(page):
    return page.relative_to(ROOT).with_suffix("").as_posix()


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S)


def links(page):
    """The file and the anchor of each relative link or picture."""
    found = re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8"))
    return [((page.parent / (path or page.name)).resolve(), anchor) for path, anchor in found]


def anchors(page):
    """As GitHub makes them from the headings."""
    prose = re.sub(r"^```.*?^```", "", page.read_text("utf-8").lower(), flags=re.M | re.S)
    headings = re.findall("^#+ (.*)", prose, re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings]


def yaml_files(page):
    """Each YAML block's path and text. A comment on its first line names it, or else its place.

    A block without `notebook` is laid over the last whole example above it.
    """
    files, whole, yaml = [], None, YAML()
    for number, block in enumerate(blocks(page, "yaml")):
        named = re.match(r"# (\S+\.yml)", block)
        path = named[1] if named else f"params/example{number}.yml"
        assert re.fullmatch(r"brand\.yml|params/[^/]+", path), path
        settings = yaml.load(block)
        if "notebook" in settings:
            assert path not in dict(files), f"The first {path} might never be built"
            whole = block
        elif path != "brand.yml":
            assert whole, f"No whole example comes before this one:\n{block}"
            yaml.dump({**yaml.load(whole), **settings}, text := io.StringIO())
            block = text.getvalue()
        files.append((path, block))
    return files


def script(page):
    """The page as a reader follows it, from the top, as shell commands."""
    files = yaml_files(page)
    texts = {
        "yaml": iter(f"printf %s {shlex.quote(text)} > {path}\n" for path, text in files),
        "python": iter(blocks(page, "python")),
        "sh": iter(NOT_RUN.sub("", block) for block in blocks(page, "sh")),
    }
    steps = []
    languages = re.findall("^```(yaml|python|sh)$", page.read_text("utf-8"), re.MULTILINE)
    for language, neighbours in groupby(languages):
        text = "".join(next(texts[language]) for _ in neighbours)
        steps.append(f"python -c {shlex.quote(text)}" if language == "python" else text)
    if params := [path for path in dict(files) if path != "brand.yml"]:
        steps.append(shlex.join(["drivers", "build", *params]))
    opened = re.findall(r"open (reports/\S+\.html)", "".join(steps))
    return "\n".join([*steps, *(f"ls {report}" for report in opened)]).strip()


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


@pytest.mark.parametrize("page", PAGES + OTHER_PAGES, ids=name)
def test_links_lead_somewhere(page):
    for target, anchor in links(page):
        if anchor:
            assert anchor in anchors(target), target
    assert [target for target, _ in links(page) if not target.exists()] == []


def test_the_index_lists_every_page_and_every_picture_is_shown():
    index = ROOT / "docs/README.md"
    assert set(ROOT.glob("docs/**/*.md")) - {target for target, _ in links(index)} == {index}
    assert set(ROOT.glob("docs/images/*")) <= {path for page in PAGES for path, _ in links(page)}


@pytest.mark.parametrize("page", PAGES, ids=name)
def test_no_example_escapes_these_tests(page):
    fences = re.findall(r"^.*(?:```|~~~).*", page.read_text(encoding="utf-8"), re.MULTILINE)
    assert set(fences[::2]) <= {"```yaml", "```python", "```sh", "```json", "```text"}
    assert len(yaml_files(page)) == fences.count("```yaml")
    # The shell empties the file even if the command then fails.
    assert not re.search(r"drivers new .* >", "".join(blocks(page, "sh")))


def test_the_params_page_is_current():
    page = runpy.run_path(ROOT / "docs/make_params_page.py")["page"]()
    assert (ROOT / "docs/params.md").read_text(encoding="utf-8") == page


def test_the_commands_and_the_python_names_are_current():
    for filename, page in runpy.run_path(ROOT / "docs/make_reference.py")["PAGES"].items():
        written = (ROOT / "docs" / filename).read_text(encoding="utf-8")
        assert written == page(), "Run: python docs/make_reference.py"


def test_the_loan_book_is_what_its_script_writes(tmp_path):
    runpy.run_path(shutil.copy(ROOT / "data/simulate_loans.py", tmp_path))
    written, shipped = (pd.read_csv(at / "loans.csv.gz") for at in (tmp_path, ROOT / "data"))
    pd.testing.assert_frame_equal(written, shipped)


def test_your_own_notebook_builds_as_described(study):
    page = ROOT / "docs/own-notebook.md"
    cells = [nbformat.v4.new_code_cell(source) for source in blocks(page, "python")]
    cells[1].metadata.tags = ["parameters"]
    (study / "notebooks").mkdir()
    nbformat.write(nbformat.v4.new_notebook(cells=cells), study / "notebooks/averages.ipynb")
    [(path, params)] = yaml_files(page)
    (study / path).write_text(params)
    run(study, "bash", "-ec", blocks(page, "sh")[0])
    survey = pd.read_csv(study / "data/call_centre.csv", na_values=99)
    best = survey.filter(like="Q18").mean().idxmax()
    assert f"{best} is rated highest." in (study / "reports/index.html").read_text(encoding="utf-8")
    assert (study / "reports/averages/slides.pptx").exists()


@pytest.mark.skipif(not os.environ.get("DRIVERS_TEST_DOCS"), reason="DRIVERS_TEST_DOCS is not set")
@pytest.mark.parametrize("page", [page for page in PAGES if page.stem != "own-notebook"], ids=name)
def test_examples_run(study, page):
    steps = script(page)
    if not steps:
        pytest.skip("no examples")
    # `make` then builds only what this page is about.
    needed = re.findall(r"(?:params|reports)/(\w+)", steps)
    if page == ROOT / "README.md":  # it alone starts from a clone
        shutil.copy(ROOT / "data/mobi.csv", study / "data")
        needed.append("call_centre")
    for params in study.glob("params/*.yml"):
        if params.stem not in needed:
            params.unlink()
        elif f"reports/{params.stem}/" in steps:  # the page reads a bundled example's report
            run(study, "drivers", "build", params)
    run(study, "bash", "-exc", steps)
