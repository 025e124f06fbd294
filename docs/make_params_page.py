"""Writes docs/params.md, and the record of shipped settings, from the notebooks' parameters cells.

Run it as: python docs/make_params_page.py
"""

from pathlib import Path

from drivers_lib.build import yaml_files
from drivers_lib.build.clean_copies import SHIPPED, settings_record
from drivers_lib.build.notebooks import Parameter, read_notebook
from drivers_lib.build.params import BUILD_KEYS
from drivers_lib.build.studies import bundled_notebooks
from drivers_lib.core.bundle import BUNDLE

NOTEBOOKS = ("key_drivers", "ccr_vs_pls", "scorecard", "monitoring", "explain")
OPENING = f"""# Params

<!-- Written by docs/make_params_page.py from the notebooks. -->

A params file is YAML 1.2, so `NO` is a word and a repeated key is an error. Paths are relative to
the file. Put quotes around text that holds `:`, `#` or `*`, and around codes such as `"007"`.
`Path` is an input file, `Column` a column of `data`, and `Pattern` a column or a pattern such as
`"Q7*"`. A file may have {yaml_files.MOST_BYTES:,} bytes, {yaml_files.MOST_VALUES:,} values and
{yaml_files.MOST_LEVELS} levels.
"""


def section(heading: str, parameters: dict[str, Parameter]) -> str:
    rows = [["Key", "Type", "Default", "Meaning"], ["---"] * 4]
    for name, parameter in parameters.items():
        spelled = {None: "required", "None": "", "True": "`true`", "False": "`false`"}
        default = spelled.get(parameter.default, f"`{parameter.default}`")
        annotation = parameter.annotation.removesuffix(" | None")
        rows.append([f"`{name}`", f"`{annotation}`", default, parameter.comment])
    lines = (" | ".join(cell.replace("|", r"\|") for cell in row) for row in rows)
    return f"## {heading}\n\n" + "".join(f"| {line} |\n" for line in lines)


def page() -> str:
    own = {n: read_notebook(BUNDLE / f"notebooks/{n}.ipynb").parameters for n in NOTEBOOKS}
    shared = {
        key: parameter
        for key, parameter in own[NOTEBOOKS[0]].items()
        if all(others.get(key) == parameter for others in own.values())
    }
    sections = [section("Every report", BUILD_KEYS | shared)]
    for name, parameters in own.items():
        sections.append(section(name, {k: p for k, p in parameters.items() if k not in shared}))
    return "\n".join([OPENING, *sections])


if __name__ == "__main__":
    Path(__file__).with_name("params.md").write_text(page(), encoding="utf-8")
    SHIPPED.write_bytes(settings_record(bundled_notebooks()))
