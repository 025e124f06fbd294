"""Writes docs/commands.md and docs/names.md from the commands' help and the public docstrings.

Run it as: python docs/make_reference.py
"""

import inspect
from pathlib import Path
from types import ModuleType

import typer

import drivers_lib
from drivers_lib import show
from drivers_lib.cli import app

NOTICE = "<!-- Written by docs/make_reference.py from the code. -->"
METHODS = {
    "key_drivers": "key-drivers.md#from-python",
    "components": "ccr-vs-pls.md#in-python",
    "explanations": "explain.md#in-python",
    "scorecard": "scorecard.md#in-python",
}
# A NewType has no docstring of its own.
ANNOTATIONS = {
    "Column": "The type of a notebook's parameter that names a column.",
    "Pattern": "The type of a notebook's parameter that names a column or a pattern.",
}


def table(headings: list[str], rows: list[list[str]]) -> str:
    lines = [headings, ["---"] * len(headings), *rows]
    return "\n".join("| " + " | ".join(c.replace("|", r"\|") for c in row) + " |" for row in lines)


def commands_page() -> str:
    parts = ["# Commands", NOTICE, "Run these in a study's folder. Each also takes `--help`."]
    for name, command in typer.main.get_command(app).commands.items():
        rows, declared = [], inspect.signature(command.callback).parameters
        for option in command.params:
            if option.param_type_name == "argument":
                spelling = f"`{option.metavar or option.name.upper()}`"
            else:
                spelling = ", ".join(f"`{flag}`" for flag in option.opts + option.secondary_opts)
            # Older typers lose an argument's help, so it is read where it is declared.
            meaning = declared[option.name].annotation.__metadata__[0].help
            if option.required:
                meaning += " Required."
            elif option.default is True:
                meaning += " On by default."
            elif option.default:
                meaning += f" By default, `{option.default}`."
            rows.append([spelling, meaning])
        parts += [f"## drivers {name}", command.help, table(["Takes", "Meaning"], rows)]
    return "\n\n".join(parts) + "\n"


def public(package: ModuleType) -> dict[str, object]:
    values = {name: getattr(package, name) for name in sorted(package.__all__)}
    return {name: value for name, value in values.items() if not inspect.ismodule(value)}


def gives_a_section(value: object) -> bool:
    return inspect.isfunction(value) and value.__annotations__.get("return") == show.Exhibits


def names_page() -> str:
    opening = (
        "`help()` on a name gives its arguments and an example. [Working in Python](python.md)\n"
        "says where to start, and [Your own notebook](own-notebook.md) covers `show`."
    )
    rows = []
    for name, value in public(drivers_lib).items():
        summary = ANNOTATIONS.get(name) or inspect.getdoc(value).split("\n\n")[0]
        rows.append([f"`{name}`", " ".join(summary.split())])
    parts = ["# Python names", NOTICE, opening, table(["In `drivers_lib`", "Is or does"], rows)]
    for method, page in METHODS.items():
        names = public(getattr(drivers_lib, method))
        sections = [f"`{name}`" for name, value in names.items() if gives_a_section(value)]
        others = [f"`{name}`" for name, value in names.items() if not gives_a_section(value)]
        parts += [
            f"## drivers_lib.{method}",
            f"[Steps, results and plots]({page}): {', '.join(others)}.",
            f"The report's sections: {', '.join(sections)}.",
        ]
    return "\n\n".join(parts) + "\n"


PAGES = {"commands.md": commands_page, "names.md": names_page}

if __name__ == "__main__":
    for filename, page in PAGES.items():
        Path(__file__).with_name(filename).write_text(page(), encoding="utf-8")
