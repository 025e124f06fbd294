"""A section: the exhibits that answer one question."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import wraps
from typing import ParamSpec

from drivers_lib.show import theme
from drivers_lib.show.charts import Figure
from drivers_lib.show.exhibit import Exhibit
from drivers_lib.show.tables import Table

Exhibits = Iterator[Exhibit]
Arguments = ParamSpec("Arguments")


@dataclass
class Section(Exhibit):
    """Exhibits in order. One with none shows nothing."""

    exhibits: list[Exhibit]

    def blocks(self) -> Exhibits:
        for exhibit in self.exhibits:
            yield from exhibit.blocks()

    @property
    def tables(self) -> dict[str, Table]:
        return {block.name: block for block in self.blocks() if isinstance(block, Table)}

    @property
    def figures(self) -> list[Figure]:
        return [block for block in self.blocks() if isinstance(block, Figure)]


def section(write: Callable[Arguments, Exhibits]) -> Callable[Arguments, Section]:
    """Makes a function that yields exhibits return them as a Section."""

    @wraps(write)
    def collect(*arguments: Arguments.args, **options: Arguments.kwargs) -> Section:
        with theme.applied():
            return Section(list(write(*arguments, **options)))

    return collect
