"""A report's data section."""

from drivers_lib.data.study import Study
from drivers_lib.show import prose


def section(study: Study) -> None:
    prose.text(f"{len(study.X):,} rows were used.")
