"""Small reports of each kind say, word for word, what the files beside this one do.

After a change that is meant, run `make golden` and read the diff. Pictures and deployed code are
left out, since they vary with the versions of matplotlib and sqlglot; a chart's data are in.
"""

import json
import os
import subprocess
import sys
from pathlib import Path

from bs4 import BeautifulSoup

from drivers_lib.core.records import MIME

HERE = Path(__file__).parent
BLOCKS = ["h1", "h2", "h3", "p", "li", "figcaption", "summary", "tr"]


def words(page):
    main = BeautifulSoup(page, "html.parser").main
    for part in main.select(".provenance, nav, math"):
        part.decompose()
    for cell in main.select("td.marked"):
        cell.append("*")
    for block in main.find_all(BLOCKS):
        cells = block.find_all(["th", "td"]) or [block]
        text = " | ".join(" ".join(cell.get_text().split()) for cell in cells)
        yield f"\n# {text}" if block.name.startswith("h") else text


def rounded(value):
    if isinstance(value, list):
        return [rounded(item) for item in value]
    return float(f"{round(value, 9):.5g}") + 0.0 if isinstance(value, float) else value


def data(notebook):
    """What the page does not show: every field of the tables, the charts' data, and the slides."""
    outputs = (output for cell in notebook["cells"] for output in cell.get("outputs", []))
    for record in (output["data"][MIME] for output in outputs if MIME in output.get("data", {})):
        if "number" in record:
            slide = " (on a slide)" if record["slide"] else ""
            yield f"\n# {record['number']}: {record.get('name') or record['caption']}{slide}"
        rows = record.get("rows", [])
        columns = {field: [row[field] for row in rows] for field in (rows[0] if rows else ())}
        if chart := record.get("chart"):
            columns = {key: chart[key] for key in ("kind", "x_label", "y_label", "index")}
            columns |= {series["name"]: series["values"] for series in chart["series"]}
        for name, values in columns.items():
            yield f"{name}: {json.dumps(rounded(values), ensure_ascii=False)}"


def test_reports_say_what_they_said(tmp_path):
    command = [Path(sys.executable).with_name("drivers"), "build", "-o", tmp_path]
    done = subprocess.run(command, cwd=HERE, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stdout + done.stderr
    reports = {}
    for params in sorted(HERE.glob("params/*.yml")):
        folder = tmp_path / params.stem
        page, notebook = (folder / "report.html"), (folder / "report.ipynb")
        lines = [*words(page.read_text("utf-8")), *data(json.loads(notebook.read_bytes()))]
        reports[HERE / f"{params.stem}.txt"] = "\n".join(lines).strip() + "\n"
    for path, text in reports.items():
        if os.environ.get("DRIVERS_REFRESH"):
            path.write_text(text, "utf-8", newline="\n")
        assert text.splitlines() == path.read_text("utf-8").splitlines(), path.name
