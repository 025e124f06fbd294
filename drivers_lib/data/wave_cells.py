"""One column's cells in several files, made to mean the same in all of them, or refused."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from drivers_lib.core.errors import DriversError
from drivers_lib.data.cells import Parsed, as_text, parse
from drivers_lib.data.codes import holds
from drivers_lib.data.labels import key
from drivers_lib.data.names import fold
from drivers_lib.data.numerals import NO_NUMBER, looks_numeric, matching, plain
from drivers_lib.data.source import Block, Range, Source
from drivers_lib.data.vocabulary import means_no_answer
from drivers_lib.data.wave_labels import CommonCodes, Named, is_rating, mismatch, steps, wording


@dataclass(frozen=True)
class WavePart:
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


@dataclass(frozen=True)
class WaveColumn:
    """A column as one file declares it."""

    file: Source
    name: str  # as that file spells it
    ranges: list[Range]  # of missing values, unless all the files declare the same

    @property
    def declared(self) -> Named:
        return self.file.value_labels.get(self.name, {})

    @property
    def labels(self) -> Named:
        """Without those of the codes that become missing: in another file, 99 may be an age."""
        return {
            code if isinstance(code, str) else float(code): label
            for code, label in self.declared.items()
            if not any(_is_within(code, *each) for each in self.ranges)
        }

    def read(self, block: Block) -> WavePart:
        file, cells = self.file, block.cells[self.name]
        for low, high in self.ranges:
            if isinstance(low, str):
                missing = holds(pd.Series(parse(cells, "text", ".", {}).values), [low])
            else:
                missing = cells.to_pandas().between(low, high).to_numpy()
            cells = pc.if_else(missing, None, cells)
        alone, strays = parse(cells, "auto", file.decimal, {}), {}
        if alone.doubt and alone.doubt.words:
            strays = dict.fromkeys(map(fold, alone.doubt.words), np.nan)
            alone = parse(cells, "auto", file.decimal, strays)
        # Another file's decimal mark must not settle what this file leaves open.
        if alone.doubt and not parse(cells, "auto", ".", strays).doubt:
            at = alone.doubt.position
            place = file.where(self.name, block.rows[at])
            raise DriversError(f"{place} holds {cells[at].as_py()!r} {alone.doubt.advice}")
        return WavePart(file.name, cells, alone)


def reconciled(
    column: str, held: list[WaveColumn], parts: list[WavePart]
) -> tuple[dict[str, pa.ChunkedArray], Named, bool]:
    """The cells by file, of one type; their common labels; and whether any were recoded."""
    _refuse_fractions(column, parts)
    parts = _with_one_mark(parts)
    labels = {own.file.name: own.labels for own in held}
    labels |= _labels_in_cells(parts, labels)
    if not any(labels.values()):
        _refuse_words(column, parts)
        return _of_one_type(parts), {}, False
    common = CommonCodes(column, labels)
    missing = {
        fold(label)
        for own in held
        for code, label in own.declared.items()
        if code not in labels[own.file.name]
    }
    coded = [_in_common_codes(part, common, missing) for part in parts]
    recoded = any(new is not old for new, old in zip(coded, parts, strict=True))
    return _of_one_type(coded), common.labels, recoded


def _is_within(code: float | str, low: float | str, high: float | str) -> bool:
    if isinstance(code, str) or isinstance(low, str):
        return code == low
    return low <= code <= float(high)


def _refuse_fractions(column: str, parts: list[WavePart]) -> None:
    numeric = [part for part in parts if part.numeric]
    percent = [p.file for p in numeric if not p.typed and matching(as_text(p.cells), "%").any()]
    for part in numeric if percent else ():
        if part.file not in percent and 0 < pd.Series(part.alone.values).abs().max() <= 1:
            difference = "it holds percentages in the first and fractions in the second"
            raise mismatch(column, percent[0], part.file, difference)


def _refuse_words(column: str, parts: list[WavePart]) -> None:
    numeric = [part for part in parts if part.numeric and not pd.isna(part.alone.values).all()]
    for part in parts if numeric else ():
        if isinstance(values := part.alone.values, pd.Categorical) and not part.alone.doubt:
            answers = [text for text in values.categories if not _is_no_answer(text)]
            if answers and not any(map(looks_numeric, answers)):
                difference = "it holds numbers in the first and words in the second"
                raise mismatch(column, numeric[0].file, part.file, difference)


def _is_no_answer(text: str) -> bool:
    return means_no_answer(text) or fold(text) in ("", *NO_NUMBER)


def _with_one_mark(parts: list[WavePart]) -> list[WavePart]:
    """Decimal commas become points, unless every file's cells prove them: 1,3 may be choices."""
    commas = (p.alone.mark == "," and parse(p.cells, "auto", ".", {}).mark == "," for p in parts)
    if all(commas):
        return parts
    return [replace(p, cells=_with_points(p.cells)) if p.alone.mark == "," else p for p in parts]


def _with_points(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    ungrouped = pc.replace_substring_regex(as_text(cells), r"\.(\d)", r"\1")
    return pc.replace_substring_regex(ungrouped, r",(\d|$)", r".\1")


def _labels_in_cells(parts: list[WavePart], declared: dict[str, Named]) -> dict[str, Named]:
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


def _in_common_codes(part: WavePart, common: CommonCodes, missing: set[str]) -> WavePart:
    """The part itself if no cell changes. `missing` has the labels of declared missing codes."""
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
        if code in missing:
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


def _of_one_type(parts: list[WavePart]) -> dict[str, pa.ChunkedArray]:
    """Text unless all types agree, so that the loader still meets units, words and spellings."""
    if len({part.cells.type for part in parts}) == 1:
        return {part.file: part.cells for part in parts}
    cells = {part.file: as_text(part.cells) for part in parts}
    if any(part.typed for part in parts):  # where 01 could only be stored as 1
        return {k: pc.replace_substring_regex(v, r"^0+(\d+)$", r"\1") for k, v in cells.items()}
    return cells
