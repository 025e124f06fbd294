"""A file with brands side by side, seen as one with a row for each respondent and brand."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace

import numpy as np
import pyarrow as pa

from drivers_lib.data.cells import as_text
from drivers_lib.data.source import Block, Source

STRIDE = 10**13  # a row's number is its number in the file, plus this for each earlier brand


@dataclass(frozen=True)
class StackedSource(Source):
    parts: Mapping[str, list[str]] = field(default_factory=dict)  # each brand's column, by item

    def where(self, column: str, row: int) -> str:
        brand, row = divmod(row, STRIDE)
        return super().where(self.parts[column][brand] if column in self.parts else column, row)


def in_memory(source: Source, block: Block, columns: list[str]) -> Source:
    """The source with these columns, of which it can give those that were read into `block`."""

    def blocks(positions: list[int], whole: bool) -> Iterator[Block]:
        yield Block(block.cells.select([columns[j] for j in positions]), block.rows)

    return replace(source, columns=columns, blocks=blocks)


def stacked(
    wide: Source, block: Block, parts: Mapping[str, list[str]]
) -> tuple[Source, np.ndarray]:
    """The source and its rows. A column that is not among `parts` serves every brand."""
    brands = len(next(iter(parts.values())))
    rows = np.concatenate([block.rows.astype(np.int64) + k * STRIDE for k in range(brands)])

    def blocks(positions: list[int], whole: bool) -> Iterator[Block]:
        names = [wide.columns[j] for j in positions]
        cells = ([block.cells[own] for own in parts.get(k, [k] * brands)] for k in names)
        yield Block(pa.table([_joined(each) for each in cells], names), rows)

    def fractions(names: list[str]) -> set[str] | None:
        first = {name: parts.get(name, [name])[0] for name in names}
        found = wide.fractions(list(first.values()))
        return found and {name for name in names if first[name] in found}

    declared = {
        item: list(dict.fromkeys(r for own in columns for r in wide.missing_ranges.get(own, [])))
        for item, columns in parts.items()
    }
    long = replace(
        StackedSource(**vars(wide), parts=parts),
        blocks=blocks,
        fractions=fractions,
        value_labels={k: v for k, v in wide.value_labels.items() if k not in parts},
        missing_ranges=wide.missing_ranges | {k: v for k, v in declared.items() if v},
        scales=wide.scales | {item for item, own in parts.items() if own[0] in wide.scales},
    )
    return long, rows


def _joined(columns: list[pa.ChunkedArray]) -> pa.ChunkedArray:
    """Text unless all types agree, as a file's own column of mixed cells would be."""
    if len({column.type for column in columns}) > 1:
        columns = list(map(as_text, columns))
    return pa.chunked_array([chunk for each in columns for chunk in each.chunks], columns[0].type)
