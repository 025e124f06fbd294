"""What is said about the columns before their values are seen: by the params, a sheet, the file."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from drivers_lib.core.errors import DriversError, check_choice
from drivers_lib.data.codebook import Codebook, Entry, Kind, Origin
from drivers_lib.data.codes import as_number, codes_by_column, numbers_among
from drivers_lib.data.names import find_columns, fold, match_columns
from drivers_lib.data.sheet import read_sheet
from drivers_lib.data.source import Source
from drivers_lib.data.spec import DataSpec

Facts = dict[str, dict[str, Any]]  # by column, the fields of its entry


def stated_entries(
    spec: DataSpec, source: Source, names: Iterable[str], covered: Iterable[str] = ()
) -> Codebook:
    """A plain list of codes, and a pattern of them, reaches only the `covered` columns."""
    layers = {
        Origin.PARAMS: _in_params(spec, spec.columns(source), list(covered)),
        Origin.SHEET: _in_sheet(Path(spec.codebook), source) if spec.codebook else {},
    }
    book = Codebook()
    for name in names:
        entry = Entry(name)
        for origin, facts in layers.items():
            entry = entry.told(origin, **facts.get(name, {}))
        book[name] = entry.told(
            Origin.FILE, label=source.labels.get(name), values=source.value_labels.get(name)
        )
    return book


def _in_params(spec: DataSpec, columns: list[str], covered: list[str]) -> Facts:
    facts: Facts = defaultdict(dict)
    real = codes_by_column(spec.real_codes, columns, covered)
    for name, codes in codes_by_column(spec.missing_codes, columns, covered).items():
        spared = [] if isinstance(spec.missing_codes, Mapping) else real.get(name, [])
        facts[name]["missing"] = [c for c in codes if c not in [*spared, *numbers_among(spared)]]
    for name, codes in codes_by_column(spec.special_codes, columns, covered).items():
        facts[name]["special"] = codes
    for name, codes in real.items():
        facts[name]["real"] = codes
    for name, labels in _by_column(spec.labels, columns).items():
        values = dict(labels) if isinstance(labels, Mapping) else {"label": labels}
        label = str(values.pop("label", ""))
        facts[name] |= {"label": label, "values": values}
    for name, scale in _by_column(spec.scales, columns).items():
        if set(scale) != {"worst", "best"}:
            raise DriversError(f"scales: {name!r} needs both ends, as in {{worst: 1, best: 5}}.")
        facts[name] |= _scale(f"scales: {name!r}", scale["worst"], scale["best"])
    kinds = _by_column(spec.kinds, columns)
    kinds |= dict.fromkeys(find_columns(spec.text, columns), Kind.CATEGORY)
    kinds |= dict.fromkeys(find_columns(filter(None, [spec.date]), columns), Kind.DATE)
    for name, kind in kinds.items():
        check_choice(f"The kind of {name!r}", kind, list(map(str, Kind)))
        facts[name]["kind"] = Kind(kind)
    return facts


def _by_column(setting: Mapping[str, Any] | None, columns: list[str]) -> dict[str, Any]:
    """A column's own name wins over a pattern, and a later pattern over an earlier one."""
    matches = {pattern: match_columns(pattern, columns) for pattern in setting or {}}
    patterns = sorted(matches, key=lambda pattern: fold(pattern) == fold(matches[pattern][0]))
    return {name: (setting or {})[pattern] for pattern in patterns for name in matches[pattern]}


def _in_sheet(path: Path, source: Source) -> Facts:
    """The sheet may serve several files, so it may describe columns that this one lacks."""
    spelled = {fold(name): name for name in source.columns} | {k: k for k in source.columns}
    facts: Facts = {}
    for line in read_sheet(path.expanduser()):
        if name := spelled.get(line.column, spelled.get(fold(line.column))):
            facts[name] = {
                "kind": line.kind and Kind(line.kind),
                "label": line.label,
                "values": line.values,
                "missing": list(map(_code, line.missing)),
                "special": list(map(_code, line.special)),
                "unit": line.unit,
            }
            if line.worst or line.best:
                facts[name] |= _scale(f"{path.name}: {name!r}", line.worst, line.best)
    if not facts:
        raise DriversError(f"codebook: {path.name} describes no column of {source.name}.")
    return facts


def _code(typed: str) -> float | str:
    number = as_number(typed)
    return typed if number is None else number


def _scale(place: str, worst: object, best: object) -> dict[str, Any]:
    ends = numbers_among([worst, best])
    if len(set(ends)) != 2:
        raise DriversError(f"{place} needs two different numbers as its worst and best.")
    return {"ends": tuple(sorted(ends)), "direction": 1 if ends[1] > ends[0] else -1}
