"""`drivers new`: a params file drafted from a notebook's parameters and a look at the data."""

import ast
import json
import re
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from drivers_lib.build.notebooks import Parameter, find_notebook, read_notebook
from drivers_lib.build.params import BUILD_KEYS
from drivers_lib.core.errors import listing
from drivers_lib.core.files import relative_path
from drivers_lib.data.codebook import Kind
from drivers_lib.data.formats import Reading
from drivers_lib.data.numerals import plain
from drivers_lib.data.patterns import as_patterns, by_pattern
from drivers_lib.data.proposal import Proposal, propose
from drivers_lib.data.sheet import Line, sheet_bytes

LONGEST_LABEL = 70
KEYWORDS = ("true", "false", "null", "yes", "no", "on", "off", "y", "n")


@dataclass(frozen=True)
class Request:
    """What `drivers new` was asked for."""

    notebook: str
    data: list[Path]
    target: str | None
    reading: Reading
    folder: Path | None = None  # the params file's; if that is unknown, most likely params/
    codebook: Path | None = None  # a sheet to start


def draft_params(request: Request) -> tuple[str, Proposal]:
    """The text of a params file, and the look at the data that it rests on."""
    name, folder, own = request.notebook, request.folder, request.notebook.endswith(".ipynb")
    home = Path() if own else (folder or Path("params"))
    parameters = read_notebook(find_notebook(name, home)).parameters
    binned = "bins" in parameters  # a scorecard, or a user's copy of one
    data = request.data if request.data[1:] else request.data[0]
    proposal = propose(data, request.target, ratings=not binned, **request.reading)
    files = [_way_to(path, folder) for path in request.data]
    found = {**request.reading, **_settings(proposal), "data": files if files[1:] else files[0]}
    if request.codebook:
        found["codebook"] = _way_to(request.codebook, folder)
    choices = _choices(proposal, binned=binned)
    chosen = [f"notebook: {_inline(_way_to(Path(name), folder) if own else name)}"]
    optional = []
    for key, parameter in (parameters | BUILD_KEYS).items():
        if key == "predictors":
            chosen += [f"{key}:{_comment(parameter)}", *_predictors(proposal)]
        elif found.get(key):
            chosen.append(_setting(key, found[key], parameter))
        elif key in choices:
            chosen.append(f"{key}:  # {choices[key]}")
        elif parameter.default is not None:
            optional.append(f"# {key}: {_inline(_default(parameter.default))}{_comment(parameter)}")
        elif key != "notebook":
            chosen.append(f"{key}:{_comment(parameter)}")
    lines = [*chosen, "", "# Other settings, with their defaults:", *optional, ""]
    return "\n".join(lines), proposal


def _settings(proposal: Proposal) -> dict[str, object]:
    """By the names of parameters, of which a notebook takes those that it has."""
    weight, person, columns = proposal.weight, proposal.identifier, list(proposal.frame.columns)
    repeats = person and proposal.frame[person].count() > proposal.frame[person].nunique()
    return {
        "target": proposal.target,
        "weight": weight,
        "filter": {weight: {"min": 0}} if weight and proposal.frame[weight].hasnans else None,
        "date": proposal.date,
        "id_column": person,
        "respondent": person if repeats and not proposal.frame[person].hasnans else None,
        "missing_codes": by_pattern(proposal.missing_codes, columns),
        "special_codes": by_pattern(proposal.special_codes, columns),
        "labels": by_pattern(proposal.labels, columns),
    }


def _choices(proposal: Proposal, *, binned: bool) -> dict[str, str]:
    """What only the user can say."""
    targets, outcomes = (
        listing(map(_inline, names), last="or") for names in (proposal.targets, proposal.outcomes)
    )
    choices = {"target": "CHOOSE the outcome" + (targets and f", such as {targets}")}
    if proposal.day_is_open:
        choices["day_first"] = f"CHOOSE true if 1/3 in {proposal.date} is the first of March"
    if outcomes:
        choices["target_category"] = f"CHOOSE the value to predict: {outcomes}"
    elif binned and not proposal.target:
        choices["target_category"] = "CHOOSE the value to predict, unless the target is 0 or 1"
    return choices


def _predictors(proposal: Proposal) -> list[str]:
    lines, by_reason = [], defaultdict(list)
    for pattern, members in as_patterns(proposal.predictors, proposal.barred).items():
        first = proposal.book[members[0]]
        size = f"{len(members)} columns, from {_inline(first.name)}" if members[1:] else ""
        about = ": ".join(filter(None, [size, " ".join(first.label.split())[:LONGEST_LABEL]]))
        lines.append(f"  - {_inline(pattern)}" + (about and f"  # {about}"))
    for name, why in proposal.left_out.items():
        by_reason[" ".join(why.split())].append(name)
    for why, names in by_reason.items():
        for pattern in as_patterns(names, proposal.predictors):
            lines.append(f"  # - {_inline(pattern)}  # left out: {why}")
    return lines


def _setting(key: str, value: object, parameter: Parameter) -> str:
    if not isinstance(value, dict):
        return f"{key}: {_inline(value)}{_comment(parameter)}"
    entries = (f"\n  {_inline(column)}: {_inline(entry)}" for column, entry in value.items())
    return f"{key}:{_comment(parameter)}{''.join(entries)}"


def _comment(parameter: Parameter) -> str:
    return parameter.comment and f"  # {parameter.comment}"


def _way_to(path: Path, folder: Path | None) -> str:
    if folder:
        return relative_path(path, folder)
    # A path that holds in params/ for a file of this study, and anywhere for any other.
    if Path("params").is_dir() and path.resolve().is_relative_to(Path.cwd().resolve()):
        return relative_path(path, Path("params"))
    return path.resolve().as_posix()


def _default(source: str) -> object:
    with suppress(ValueError):
        return ast.literal_eval(source)
    return source


def _inline(value: object) -> str:
    """A value as YAML on one line: a plain word as it is, and all else as JSON."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_inline(k)}: {_inline(v)}" for k, v in value.items()) + "}"
    word = isinstance(value, str) and re.fullmatch(r"([^\W\d]|\.?\./|/)[\w./-]*", value)
    if word and word[0].lower() not in KEYWORDS:
        return word[0]
    return json.dumps(value, ensure_ascii=False)


def draft_sheet(proposal: Proposal, suffix: str) -> bytes:
    """A codebook's sheet with what is known. An end is left blank where it would be a guess."""
    lines = []
    for name, entry in proposal.book.items():
        known = entry.is_stated("direction") and entry.kind is Kind.RATING
        worst, best = (plain(entry.worst), plain(entry.best)) if known else ("", "")
        values = {plain(code): label for code, label in entry.values.items()}
        special = [*entry.special, *proposal.special_codes.get(name, [])]
        codes = list(map(plain, entry.missing)), list(map(plain, dict.fromkeys(special)))
        lines.append(Line(name, entry.label, entry.kind, values, *codes, worst, best, entry.unit))
    return sheet_bytes(lines, suffix)
