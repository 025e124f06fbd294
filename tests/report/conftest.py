import json
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import nbformat
import numpy as np
import pandas as pd
import pytest

DRIVERS = str(Path(sys.executable).with_name("drivers"))
LIMIT = 300  # seconds for any wait. It only keeps a broken test from hanging.
IMPORTS = """
import os, sys, time
from pathlib import Path
import pandas as pd
from drivers_lib import Column, Pattern, load_study, show
"""
PARAMETERS = """
data: Path  # the data file
target: Column  # the outcome
predictors: list[Pattern] = ["*"]  # the drivers
title: str = "a = b # c"  # the title
filter: dict[Column, list | dict | str | float] = {}  # rows to keep
labels: dict[Column, str | dict] = {}
method: Literal["mean", "median"] = "mean"
seed: int = 7
show_code: bool = False
"""
MEANS = """
study = load_study(data, target, predictors, filter=filter, labels=labels, ratings=False)
means = study.X.select_dtypes("number").agg(method)
show.title(title)
show.findings(f"The mean is {study.y.mean():.2f}.", [f"There are {len(study.y)} rows."])
show.table("means", means.reset_index().set_axis(["name", "mean"], axis=1), "Means", slide=True)
"""
# Says that it runs, and then waits for as long as a file tells it to.
HELD = """
Path(f"../{title}.pid").write_text(str(os.getpid()))
while Path(f"../{title}.hold").exists():
    time.sleep(0.05)
show.title(title)
"""


class Command(subprocess.Popen):
    """A process for which no test waits without a limit."""

    def communicate(self, timeout=LIMIT):
        try:
            return super().communicate(timeout=timeout)
        finally:
            self.kill()

    def next_line(self):
        with ThreadPoolExecutor(1) as reader:
            try:
                return reader.submit(self.stdout.readline).result(LIMIT)
            except TimeoutError:
                self.kill()
                raise


class Study:
    """A study folder with a small notebook of its own, driven through the real command."""

    def __init__(self, folder):
        self.folder, self.reports = folder, folder / "reports"
        self.started = []
        for part in ("params", "notebooks", "data"):
            (folder / part).mkdir(parents=True)
        self.frame = pd.DataFrame(np.random.default_rng(0).normal(size=(90, 3)), columns=[*"yab"])
        self.frame["market"] = ["Northia"] * 45 + ["Südland/../x"] * 40 + ["Tinyland"] * 5
        self.save()
        self.notebook("means", MEANS)

    def held_notebook(self):
        self.notebook("held", HELD)

    def save(self):
        self.frame.to_csv(self.folder / "data/survey.csv", index=False)

    def notebook(self, name, *sources, parameters=PARAMETERS):
        new = nbformat.v4
        cells = [
            new.new_code_cell(IMPORTS + "from typing import Literal"),
            new.new_code_cell(parameters, metadata={"tags": ["parameters"]}),
            new.new_code_cell("title = 'Example'", metadata={"tags": ["injected-parameters"]}),
            *(
                (new.new_markdown_cell if s.startswith("##") else new.new_code_cell)(s)
                for s in sources
            ),
        ]
        nbformat.write(new.new_notebook(cells=cells), self.folder / f"notebooks/{name}.ipynb")

    def params(self, name, **values):
        usual = {"notebook": "means", "data": "../data/survey.csv", "target": "y"}
        path = self.folder / f"params/{name}.yml"
        path.write_text(json.dumps(usual | values))
        return path

    def start(self, *arguments, **options):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        # A shell's background job ignores SIGINT, and its children inherit that, but no handler.
        inherited = signal.signal(signal.SIGINT, signal.default_int_handler)
        try:
            process = Command([DRIVERS, *map(str, arguments)], cwd=self.folder, **pipes, **options)
        finally:
            signal.signal(signal.SIGINT, inherited)
        self.started.append(process)
        return process

    def stop(self):
        for process in self.started:
            process.kill()
            process.wait(LIMIT)

    def run(self, *arguments, fails=False, **options):
        process = self.start(*arguments, **options)
        out, errors = process.communicate()
        assert (process.returncode != 0) == fails, out + errors
        return out + errors

    def read(self, path):
        return (self.reports / path).read_text(encoding="utf-8")


@pytest.fixture
def study(tmp_path):
    study = Study(tmp_path / "my {study}")
    yield study
    study.stop()


@pytest.fixture(scope="module")
def shared_study(tmp_path_factory):
    return Study(tmp_path_factory.mktemp("shared"))


@pytest.fixture
def eventually():
    """Wait for what another process does. The limit only keeps a broken test from hanging."""

    def wait(condition):
        for _ in range(1200):
            if found := condition():
                return found
            time.sleep(0.1)
        pytest.fail("It never happened.")

    return wait


@pytest.fixture
def held_build(study, eventually):
    """A build that goes on running until a.hold is removed."""
    study.held_notebook()
    study.params("a", notebook="held", title="a")
    (study.folder / "a.hold").touch()
    build = study.start("build")
    eventually((study.folder / "a.pid").exists)
    return build


# Notes each time that the shared work is done, and where it is kept.
SHARING = """
from drivers_lib import once_per_batch

def count():
    folder = Path(os.environ["DRIVERS_BATCH_FOLDER"])
    with open(title, "a") as log:
        print(oct(folder.stat().st_mode)[-3:], folder, file=log)
    return pd.read_csv(data)[for_each].value_counts().to_dict()

show.findings(f"{once_per_batch('rows', count, unit)} rows.")
"""


@pytest.fixture
def shares_work(study, tmp_path):
    """Build a batch with these options, and check that one report did the work for all."""

    def check(*options):
        more = 'for_each: Column\nunit: str = ""\nmin_base: int = 10'
        study.notebook("sharing", SHARING, parameters=PARAMETERS + more)
        log = tmp_path / "log"
        study.params("units", notebook="sharing", for_each="market", title=str(log), min_base=5)
        study.run("build", *options)
        assert all(f"{rows} rows." in study.read("index.html") for rows in (45, 40, 5))
        [line] = log.read_text().splitlines()
        mode, folder = line.split(" ", 1)
        assert mode == "700" and not Path(folder).parent.exists()
        assert "unit =" not in study.read("units/tinyland/report.ipynb")

    return check


@pytest.fixture
def export(monkeypatch):
    """A report, with no kernel. Each cell is markdown, a list of exhibits or an output's data."""
    from drivers_lib.core.records import BUILDING
    from drivers_lib.export.description import Brand, OwnWords, ReportDescription
    from drivers_lib.export.report import export_report
    from drivers_lib.show import Section, exhibit

    new, shown = nbformat.v4, []
    monkeypatch.setenv(BUILDING, "1")
    monkeypatch.setattr(exhibit, "display", lambda bundle, raw: shown.append(bundle))
    made = {"inputs": [{"file": "a.csv", "sha256": "1" * 64}], "brand": None, "seed": 7}
    made |= {"params": "2" * 64, "notebook": "3" * 64, "library": "4" * 64, "packages": {"a": "1"}}

    def cell(content, source):
        if isinstance(content, str):
            return new.new_markdown_cell(content)
        shown.clear()
        if isinstance(content, list):
            Section(content).show()
        bundles = json.loads(json.dumps(shown or [content]))
        return new.new_code_cell(
            source, outputs=[new.new_output("display_data", b) for b in bundles]
        )

    def run(*cells, brand=None, source="", **own_words):
        notebook = new.new_notebook(cells=[cell(each, source) for each in cells])
        about = ("Untitled", "", brand or Brand(), made, {}, bool(source), OwnWords(**own_words))
        return export_report(notebook, ReportDescription(*about))

    return run
