"""Print pip constraints that hold each dependency to the lowest version that we declare."""

import tomllib
from pathlib import Path

text = (Path(__file__).parent.parent / "pyproject.toml").read_text(encoding="utf-8")
project = tomllib.loads(text)["project"]
for requirements in [project["dependencies"], *project["optional-dependencies"].values()]:
    for requirement in requirements:
        if ">=" in requirement:
            print(requirement.partition(" ;")[0].replace(">=", "=="))
