"""Several files as one, with a column that tells which wave each row is from."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import permutations

import numpy as np
import pandas as pd
import pyarrow as pa

from drivers_lib.core.errors import DriversError, listing
from drivers_lib.data.formats import read_blocks
from drivers_lib.data.names import fold
from drivers_lib.data.numerals import plain
from drivers_lib.data.source import Block, Range, Source, check_limit, check_size, joined
from drivers_lib.data.table import refuse_bare_total
from drivers_lib.data.wave_cells import WaveColumn, WavePart, reconciled
from drivers_lib.data.wave_labels import CommonCodes, Named, mismatch, refuse_other_question

STRIDE = 10**9  # between the row numbers of one file and the next, so that none must be counted
FEWEST_ANSWERS = 50  # in a file, to tell where its scale ends
WELL_USED = 0.05  # of the answers, on one step


def append(sources: Mapping[str, Source], wave: str, labelled: Collection[str] = ()) -> Source:
    """The files' rows in turn. The last column, `wave`, holds each row's key in `sources`.

    The user has `labelled` some columns, and so vouches that each asks one question in all files.
    """
    uses = Counter(source.name for source in sources.values())
    files = [
        replace(source, name=f"{source.name} ({name})") if uses[source.name] > 1 else source
        for name, source in sources.items()
    ]
    for file in files:
        if fold(wave) in map(fold, file.columns):
            raise DriversError(
                f"{file.name} has a column {str(wave)!r} already, which is the name for the "
                "waves. Rename one of them."
            )
    waves = _Waves(files, list(sources), wave, set(map(fold, labelled)))
    check_limit(waves.name, len(waves.columns), "columns")
    forms = listing(dict.fromkeys(file.form for file in files))
    held = [(name, own.file, own.name) for name, each in waves.held.items() for own in each]
    return Source(
        waves.name,
        f"waves, one after another, from {forms}" if files[1:] else forms,
        waves.columns,
        waves.blocks,
        labels={name: file.labels[own] for name, file, own in held if own in file.labels},
        notes=waves.notes,
        value_labels=waves.value_labels,
        missing_ranges=waves.missing_ranges,
        scales=frozenset(name for name, file, own in held if own in file.scales),
        place=lambda row: (files[row // STRIDE].name, row % STRIDE),
    )


def refuse_other_ends(source: Source, rating: pd.Series) -> None:
    """One file's answers pile up against a top, and another's go on for two well-used steps."""
    if rating.empty or rating.index[-1] < STRIDE or rating.dtype != float:
        return
    shares = {
        source.place(int(answers.index[0]))[0]: answers.value_counts(normalize=True)
        for _, answers in rating.groupby(rating.index // STRIDE)
        if source.place and answers.count() >= FEWEST_ANSWERS
    }
    for (first, short), (second, long) in permutations(shares.items(), 2):
        top = short.index.max()
        beyond = long[(long.index > top) & (long >= WELL_USED)]
        if short[top] >= WELL_USED and top + 1 in long.index and len(beyond) >= 2:
            ends = f"{plain(top)} in the first and {plain(long.index.max())} in the second"
            raise mismatch(str(rating.name), first, second, f"its ratings go up to {ends}")


class _Waves:
    def __init__(self, files: list[Source], keys: list[str], wave: str, vouched: set[str]) -> None:
        self.files, self.keys, self.wave = files, keys, wave
        self.name = listing(file.name for file in files)
        self.held = _columns(files)
        self.columns = [*self.held, wave]
        self.read: set[str] = set()
        self.recoded: set[str] = set()
        self.notes: list[str] = []
        self.value_labels: dict[str, Named] = {}
        self.missing_ranges: dict[str, list[Range]] = {}
        self.questions: dict[str, dict[str, str]] = {file.name: {} for file in files}
        for name, held in self.held.items():
            first = held[0]
            # What every file declares alike is left to the loader, which reports it.
            if first.ranges and all(
                own.ranges == first.ranges and own.declared == first.declared for own in held
            ):
                self.missing_ranges[name] = first.ranges
                held[:] = [replace(own, ranges=[]) for own in held]
            if any((labels := {own.file.name: own.labels for own in held}).values()):
                with suppress(DriversError):  # refused only if the column is read
                    self.value_labels[name] = CommonCodes(name, labels).labels
            for own in held if fold(name) not in vouched else ():
                self.questions[own.file.name][name] = own.file.labels.get(own.name, "")
        self._write_notes()

    def blocks(self, positions: list[int], whole: bool) -> Iterator[Block]:
        """One block, since a column is reconciled on all of its rows."""
        names = [self.columns[position] for position in positions]
        parts: dict[str, list[WavePart]] = {name: [] for name in names if name != self.wave}
        rows: dict[str, np.ndarray] = {}
        for place, file in enumerate(self.files):
            own = {name: each for name in parts for each in self.held[name] if each.file is file}
            # A file with none of the columns still has rows.
            asked = [each.name for each in own.values()]
            asked = asked or [Counter(file.columns).most_common()[-1][0]]
            block = joined(list(read_blocks(file, asked, whole=True)))
            rows[file.name] = block.rows.astype(np.int64) + place * STRIDE
            check_size(self.name, sum(map(len, rows.values())), len(names))
            for name, each in own.items():
                parts[name].append(each.read(block))
            refuse_bare_total(file.name, {k: parts[k][-1].alone for k in own}, block.rows[-1])
        places = np.repeat(np.arange(len(rows), dtype=np.int32), list(map(len, rows.values())))
        columns = {self.wave: pa.DictionaryArray.from_arrays(places, self.keys, ordered=True)}
        for name in list(parts):
            cells = self._reconciled(name, parts.pop(name))
            kind = next(iter(cells.values())).type
            filled = (
                cells[file].chunks if file in cells else [pa.nulls(len(numbers), kind)]
                for file, numbers in rows.items()
            )
            columns[name] = pa.chunked_array([chunk for each in filled for chunk in each], kind)
        self.read.update(names)
        self._write_notes()
        table = pa.table([columns[name] for name in names], names)
        yield Block(table, np.concatenate(list(rows.values())))

    def _reconciled(self, name: str, parts: list[WavePart]) -> dict[str, pa.ChunkedArray]:
        parts = [part for part in parts if part.cells.null_count < len(part.cells)] or parts[:1]
        refuse_other_question(name, {part.file: self.questions[part.file] for part in parts})
        cells, labels, recoded = reconciled(name, self.held[name], parts)
        if labels:
            self.value_labels[name] = labels
        if recoded:
            self.recoded.add(name)
        return cells

    def _write_notes(self) -> None:
        notes = []
        read = [name for name in self.held if name in self.read]
        for file in self.files:
            notes += [f"{file.name}: {note}" for note in file.notes]
            if file.footers:
                rows = listing(sorted(set(file.footers)))
                notes.append(f"{file.name}: Rows of totals or notes were left out ({rows}).")
            if lacking := [k for k in read if all(own.file is not file for own in self.held[k])]:
                notes.append(f"{file.name} lacks {listing(lacking, most=20)}: missing in its rows.")
        if recoded := [name for name in read if name in self.recoded]:
            notes.append(f"Answers were recoded by their labels in {listing(recoded, most=20)}.")
        self.notes[:] = notes


def _columns(files: list[Source]) -> dict[str, list[WaveColumn]]:
    """Each column, in the files that have it. If a file has Q1 and q1, letter case counts."""
    uses = [Counter(map(fold, set(file.columns))) for file in files]
    alike = {folded for each in uses for folded, count in each.items() if count > 1}
    first: dict[str, str] = {}
    found = defaultdict(list)
    for file in files:
        for own in dict.fromkeys(file.columns):
            name = own if fold(own) in alike else first.setdefault(fold(own), own)
            found[name].append(WaveColumn(file, own, file.missing_ranges.get(own, [])))
    return dict(found)
