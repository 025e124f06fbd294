"""Writes docs/commands.md and docs/names.md from the commands' help and the public docstrings.

Run it as: python docs/make_reference.py
"""

import inspect
from importlib import import_module
from pathlib import Path

import typer

from drivers_lib.cli import app

NOTICE = "<!-- Written by docs/make_reference.py from the code. -->"
PACKAGES = ["", ".key_drivers", ".components", ".explanations", ".scorecard"]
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
        rows = []
        for option in command.params:
            if option.param_type_name == "argument":
                spelling = f"`{option.metavar or option.name.upper()}`"
            else:
                spelling = ", ".join(f"`{flag}`" for flag in option.opts + option.secondary_opts)
            meaning = option.help
            if option.required:
                meaning += " Required."
            elif option.default is True:
                meaning += " On by default."
            elif option.default:
                meaning += f" By default, `{option.default}`."
            rows.append([spelling, meaning])
        parts += [f"## drivers {name}", command.help, table(["Takes", "Meaning"], rows)]
    return "\n\n".join(parts) + "\n"


def gives_a_section(value: object) -> bool:
    return inspect.isfunction(value) and "Section" in str(value.__annotations__.get("return"))


def names_page() -> str:
    opening = "`help()` on a name gives its arguments and an example. [Start here](python.md)."
    parts = ["# Python names", NOTICE, opening]
    for package in (import_module(f"drivers_lib{name}") for name in PACKAGES):
        rows, sections = [], []
        for name in sorted(package.__all__, key=lambda name: (name.lower(), name)):
            value = getattr(package, name)
            if gives_a_section(value):
                sections.append(f"`{name}`")
            elif not inspect.ismodule(value):
                summary = ANNOTATIONS.get(name) or inspect.getdoc(value).split("\n\n")[0]
                rows.append([f"`{name}`", " ".join(summary.split())])
        parts += [f"## {package.__name__}", table(["Name", "Is or does"], rows)]
        if sections:
            parts.append(f"Sections of a report: {', '.join(sections)}.")
    return "\n\n".join(parts) + "\n"


PAGES = {"commands.md": commands_page, "names.md": names_page}

if __name__ == "__main__":
    for filename, page in PAGES.items():
        Path(__file__).with_name(filename).write_text(page(), encoding="utf-8")
