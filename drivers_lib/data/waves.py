"""Several files as one, with a column that tells which wave each row is from."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import permutations

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from drivers_lib.core.errors import DriversError, listing
from drivers_lib.data.cells import Parsed, as_text, parse
from drivers_lib.data.codes import holds
from drivers_lib.data.formats import read_blocks
from drivers_lib.data.labels import key
from drivers_lib.data.names import fold
from drivers_lib.data.numerals import NO_NUMBER, looks_numeric, matching, plain
from drivers_lib.data.source import Block, Range, Source, check_limit, check_size, joined
from drivers_lib.data.table import refuse_bare_total
from drivers_lib.data.vocabulary import means_no_answer
from drivers_lib.data.wave_labels import (
    CommonCodes,
    Named,
    is_rating,
    mismatch,
    refuse_other_question,
    steps,
    wording,
)

STRIDE = 10**9  # between the row numbers of one file and the next, so that none must be counted
FEWEST_ANSWERS = 50  # in a file, to tell where its scale ends
WELL_USED = 0.05  # of the answers, on one step


@dataclass(frozen=True)
class _Part:
    """One file's share of a column."""

    file: str
    cells: pa.ChunkedArray
    alone: Parsed  # as that file alone is read, with stray words among numbers set aside

    @property
    def numeric(self) -> bool:
        return isinstance(self.alone.values, np.ndarray)

    @property
    def typed(self) -> bool:
        return pa.types.is_floating(self.cells.type) or pa.types.is_integer(self.cells.type)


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
    held = [(name, file, own) for name in waves.columns for file, own in waves.holders(name)]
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
        self.spellings = _spellings(files)
        self.columns = [*self.spellings, wave]
        self.read: set[str] = set()
        self.recoded: set[str] = set()
        self.notes: list[str] = []
        self.value_labels: dict[str, Named] = {}
        self.missing_ranges: dict[str, list[Range]] = {}
        for name in self.spellings:
            declared = [
                (file.missing_ranges.get(own), file.value_labels.get(own))
                for file, own in self.holders(name)
            ]
            # What every file declares alike is left to the loader, which reports it.
            if declared[0][0] and all(each == declared[0] for each in declared):
                self.missing_ranges[name] = declared[0][0]
            labels = {file.name: self._labels(name, file, own) for file, own in self.holders(name)}
            if any(labels.values()):
                with suppress(DriversError):  # refused only if the column is read
                    self.value_labels[name] = CommonCodes(name, labels).labels
        self.questions = {
            file.name: {
                name: file.labels[own[file.name]]
                for name, own in self.spellings.items()
                if own.get(file.name, "") in file.labels and fold(name) not in vouched
            }
            for file in files
        }
        self._write_notes()

    def holders(self, name: str) -> list[tuple[Source, str]]:
        """The files that have a column, each with its own spelling."""
        own = self.spellings.get(name, {})
        return [(file, own[file.name]) for file in self.files if file.name in own]

    def blocks(self, positions: list[int], whole: bool) -> Iterator[Block]:
        """One block, since a column is reconciled on all of its rows."""
        names = [self.columns[position] for position in positions]
        parts: dict[str, list[_Part]] = {name: [] for name in names if name != self.wave}
        rows: dict[str, np.ndarray] = {}
        for place, file in enumerate(self.files):
            own = {k: self.spellings[k][file.name] for k in parts if file.name in self.spellings[k]}
            # A file with none of the columns still has rows.
            asked = list(own.values()) or [Counter(file.columns).most_common()[-1][0]]
            block = joined(list(read_blocks(file, asked, whole=True)))
            rows[file.name] = block.rows.astype(np.int64) + place * STRIDE
            check_size(self.name, sum(map(len, rows.values())), len(names))
            for name, spelling in own.items():
                parts[name].append(self._part(name, file, spelling, block))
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

    def _own_ranges(self, name: str, file: Source, own: str) -> list[Range]:
        return [] if name in self.missing_ranges else file.missing_ranges.get(own, [])

    def _labels(self, name: str, file: Source, own: str) -> Named:
        """Without those of the codes that become gaps: in another file, 99 may be an age."""
        ranges = self._own_ranges(name, file, own)
        return {
            code if isinstance(code, str) else float(code): label
            for code, label in file.value_labels.get(own, {}).items()
            if not any(_is_within(code, *each) for each in ranges)
        }

    def _part(self, name: str, file: Source, own: str, block: Block) -> _Part:
        cells = block.cells[own]
        for low, high in self._own_ranges(name, file, own):
            if isinstance(low, str):
                gaps = holds(pd.Series(parse(cells, "text", ".", {}).values), [low])
            else:
                gaps = cells.to_pandas().between(low, high).to_numpy()
            cells = pc.if_else(gaps, None, cells)
        alone, strays = parse(cells, "auto", file.decimal, {}), {}
        if alone.doubt and alone.doubt.words:
            strays = dict.fromkeys(map(fold, alone.doubt.words), np.nan)
            alone = parse(cells, "auto", file.decimal, strays)
        # Another file's decimal mark must not settle what this file leaves open.
        if alone.doubt and not parse(cells, "auto", ".", strays).doubt:
            at = alone.doubt.position
            place = file.where(own, block.rows[at])
            raise DriversError(f"{place} holds {cells[at].as_py()!r} {alone.doubt.advice}")
        return _Part(file.name, cells, alone)

    def _reconciled(self, name: str, parts: list[_Part]) -> dict[str, pa.ChunkedArray]:
        """By file, cells of one type that mean the same in every file."""
        parts = [part for part in parts if part.cells.null_count < len(part.cells)] or parts[:1]
        refuse_other_question(name, {part.file: self.questions[part.file] for part in parts})
        _refuse_fractions(name, parts)
        parts = _with_one_mark(parts)
        labels = {file.name: self._labels(name, file, own) for file, own in self.holders(name)}
        labels |= _labels_in_cells(parts, labels)
        if any(labels.values()):
            common = CommonCodes(name, labels)
            gaps = {
                fold(label)
                for file, own in self.holders(name)
                for code, label in file.value_labels.get(own, {}).items()
                if code not in labels[file.name]
            }
            coded = [_in_common_codes(part, common, gaps) for part in parts]
            if any(new is not old for new, old in zip(coded, parts, strict=True)):
                self.recoded.add(name)
            self.value_labels[name], parts = common.labels, coded
        else:
            _refuse_words(name, parts)
        return _of_one_type(parts)

    def _write_notes(self) -> None:
        notes = []
        read = [name for name in self.spellings if name in self.read]
        for file in self.files:
            notes += [f"{file.name}: {note}" for note in file.notes]
            if file.footers:
                rows = listing(sorted(set(file.footers)))
                notes.append(f"{file.name}: Rows of totals or notes were left out ({rows}).")
            if lacking := [name for name in read if file.name not in self.spellings[name]]:
                notes.append(f"{file.name} lacks {listing(lacking, most=20)}: missing in its rows.")
        if recoded := [name for name in read if name in self.recoded]:
            notes.append(f"Answers were recoded by their labels in {listing(recoded, most=20)}.")
        self.notes[:] = notes


def _spellings(files: list[Source]) -> dict[str, dict[str, str]]:
    """For each column, its name in each file. If a file has Q1 and q1, letter case counts."""
    uses = [Counter(map(fold, set(file.columns))) for file in files]
    alike = {folded for each in uses for folded, count in each.items() if count > 1}
    first: dict[str, str] = {}
    found: dict[str, dict[str, str]] = {}
    for file in files:
        for own in file.columns:
            name = own if fold(own) in alike else first.setdefault(fold(own), own)
            found.setdefault(name, {})[file.name] = own
    return found


def _is_within(code: float | str, low: float | str, high: float | str) -> bool:
    if isinstance(code, str) or isinstance(low, str):
        return code == low
    return low <= code <= float(high)


def _refuse_fractions(column: str, parts: list[_Part]) -> None:
    numeric = [part for part in parts if part.numeric]
    percent = [p.file for p in numeric if not p.typed and matching(as_text(p.cells), "%").any()]
    for part in numeric if percent else ():
        if part.file not in percent and 0 < pd.Series(part.alone.values).abs().max() <= 1:
            difference = "it holds percentages in the first and fractions in the second"
            raise mismatch(column, percent[0], part.file, difference)


def _refuse_words(column: str, parts: list[_Part]) -> None:
    numeric = [part for part in parts if part.numeric and not pd.isna(part.alone.values).all()]
    for part in parts if numeric else ():
        if isinstance(values := part.alone.values, pd.Categorical) and not part.alone.doubt:
            answers = [text for text in values.categories if not _is_no_answer(text)]
            if answers and not any(map(looks_numeric, answers)):
                difference = "it holds numbers in the first and words in the second"
                raise mismatch(column, numeric[0].file, part.file, difference)


def _is_no_answer(text: str) -> bool:
    return means_no_answer(text) or fold(text) in ("", *NO_NUMBER)


def _with_one_mark(parts: list[_Part]) -> list[_Part]:
    """Decimal commas become points, unless every file's cells prove them: 1,3 may be choices."""
    commas = (p.alone.mark == "," and parse(p.cells, "auto", ".", {}).mark == "," for p in parts)
    if all(commas):
        return parts
    return [replace(p, cells=_with_points(p.cells)) if p.alone.mark == "," else p for p in parts]


def _with_points(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    ungrouped = pc.replace_substring_regex(as_text(cells), r"\.(\d)", r"\1")
    return pc.replace_substring_regex(ungrouped, r",(\d|$)", r".\1")


def _labels_in_cells(parts: list[_Part], declared: dict[str, Named]) -> dict[str, Named]:
    """As in '5 - Excellent'. A step that nobody chose shows in a file that agrees on the rest."""

    def pairs(named: Named) -> set[tuple[float | str, str]]:
        return {(code, wording(code, label)) for code, label in named.items()}

    found: dict[str, Named] = {
        part.file: dict(part.alone.labels.items())
        for part in parts
        if part.alone.labels and not declared[part.file]
    }
    every = [*declared.values(), *found.values()]
    return {
        file: max((other for other in every if pairs(named) <= pairs(other)), key=len)
        for file, named in found.items()
    }


def _in_common_codes(part: _Part, common: CommonCodes, gaps: set[str]) -> _Part:
    """The part itself if no cell changes. `gaps` are the labels of declared missing values."""
    moves, recoded = common.moves[part.file], any(map(common.recodes, common.moves))
    if part.typed and not recoded:
        return part
    encoded = as_text(part.cells).combine_chunks().dictionary_encode()
    texts = encoded.dictionary.to_pylist()
    places = encoded.indices.fill_null(len(texts)).to_numpy()
    numbers = np.full(len(texts) + 1, np.nan)
    if part.numeric:
        numbers[places] = part.alone.values
    codes = set(map(key, common.labels))
    by_label = {
        words: code
        for code, label in common.labels.items()
        for words in (wording(code, label), fold(label))
    }
    scale = steps(common.labels)
    rating = is_rating(scale.values())
    related = any(fold(text) in by_label or key(text) in codes for text in texts)

    def refusal(difference: str) -> DriversError:
        others = (file for file in common.moves if file != part.file and common.moves[file])
        return mismatch(common.column, next(others, common.first), part.file, difference)

    def translated(text: str, number: float) -> str | None:
        code = key(text) if np.isnan(number) else number
        if code in moves:
            return text if key(moves[code]) == code else plain(moves[code])
        if np.isnan(number) and not moves and fold(text) in by_label:
            return text if key(by_label[fold(text)]) == code else plain(by_label[fold(text)])
        if isinstance(code, float) or code in codes:
            between = isinstance(code, float) and scale and min(scale) < code < max(scale)
            if recoded and (
                code in codes or (between and (not moves or common.recodes(part.file)))
            ):
                raise refusal(f"the codes differ, and {text!r} has no label in the second")
            return text
        if code in gaps:
            return None
        if part.numeric or moves or not code or (_is_no_answer(text) and (rating or not related)):
            return text
        if rating:
            raise refusal(f"{text[:60]!r} in the second is no step of the scale in the first")
        if not related:
            raise refusal("it holds codes in the first and unrelated words in the second")
        by_label[code] = common.new_code(text.strip())
        return plain(by_label[code])

    new = list(map(translated, texts, numbers.tolist()))
    if new == texts:
        return part
    return replace(part, cells=pa.chunked_array([pa.array(new, pa.string()).take(encoded.indices)]))


def _of_one_type(parts: list[_Part]) -> dict[str, pa.ChunkedArray]:
    """Text unless all types agree, so that the loader still meets units, words and spellings."""
    if len({part.cells.type for part in parts}) == 1:
        return {part.file: part.cells for part in parts}
    cells = {part.file: as_text(part.cells) for part in parts}
    if any(part.typed for part in parts):  # where 01 could only be stored as 1
        return {k: pc.replace_substring_regex(v, r"^0+(\d+)$", r"\1") for k, v in cells.items()}
    return cells
