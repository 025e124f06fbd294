"""`drivers new`: a params file drafted from a notebook's parameters and a look at the data."""

import ast
import json
import re
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from drivers_lib.build.notebooks import find_notebook, read_notebook
from drivers_lib.build.params import BUILD_KEYS
from drivers_lib.core.errors import listing
from drivers_lib.core.files import relative_path
from drivers_lib.data.codebook import Entry, Kind
from drivers_lib.data.formats import Reading
from drivers_lib.data.grids import Grid, find_grid
from drivers_lib.data.numerals import plain
from drivers_lib.data.patterns import as_patterns, by_pattern
from drivers_lib.data.proposal import Proposal, propose
from drivers_lib.data.scales import battery_of
from drivers_lib.data.sheet import Line, sheet_bytes

LONGEST_LABEL = 70
BAD_STATUS = re.compile(r"(?i)(?<!no )(?<!not )(?<!non-)\b(bad|default|(charged?|writ\w+).?off)")
OPEN_STATUS = re.compile(r"(?i)\b(current|grace|late|issued|open|active|pending|indeterminate)\b")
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
    seen = find_grid(proposal) if "stack" in parameters else None
    grid = seen if proposal.target else None
    found = {**request.reading, **_settings(proposal, grid)}
    found["data"] = files if files[1:] else files[0]
    if request.codebook:
        found["codebook"] = _way_to(request.codebook, folder)
    choices = _choices(proposal, seen, binned=binned)
    chosen = [f"notebook: {_inline(_way_to(Path(name), folder) if own else name)}"]
    optional = []
    for key, parameter in (parameters | BUILD_KEYS).items():
        comment = _comment(parameter.comment)
        if key == "predictors":
            listed = _grid_predictors(proposal, grid) if grid else _predictors(proposal)
            chosen += [f"{key}:{comment}", *listed]
        elif key == "stack" and grid:
            chosen += [f"{key}:{comment}", *_stack(grid)]
        elif (value := found.get(key)) and isinstance(value, dict):
            entries = (f"  {_inline(column)}: {_inline(each)}" for column, each in value.items())
            chosen += [f"{key}:{comment}", *entries]
        elif value:
            chosen.append(f"{key}: {_inline(value)}{comment}")
        elif key in choices:
            chosen.append(f"{key}:  # {choices[key]}")
        elif parameter.default is not None:
            optional.append(f"# {key}: {_inline(_default(parameter.default))}{comment}")
        elif key != "notebook":
            chosen.append(f"{key}:{comment}")
    lines = [*chosen, "", "# Other settings, with their defaults:", *optional, ""]
    return "\n".join(lines), proposal


def _settings(proposal: Proposal, grid: Grid | None) -> dict[str, object]:
    """By the names of parameters, of which a notebook takes those that it has."""
    weight, person, columns = proposal.weight, proposal.identifier, list(proposal.frame.columns)
    repeats = person and proposal.frame[person].count() > proposal.frame[person].nunique()
    stacked = grid.templates if grid else {}
    codes: dict[str, list] = {}
    for name, own in proposal.missing_codes.items():
        item = stacked.get(name, name)
        codes[item] = list(dict.fromkeys([*codes.get(item, []), *own]))
    labels: dict[str, dict[int, str]] = {}
    for name, steps in proposal.labels.items():
        item = stacked.get(name, name)  # the brand with the most steps has the whole scale
        labels[item] = max(labels.get(item, {}), steps, key=len)
    columns = [stacked.get(name, name) for name in columns]
    return {
        "target": grid.outcome.template if grid else proposal.target,
        "focus": grid.brand_of(proposal.target) if grid else None,
        "weight": weight,
        "filter": {weight: {"min": 0}} if weight and proposal.frame[weight].hasnans else None,
        "date": proposal.date,
        "id_column": person,
        "protected": proposal.protected,
        "respondent": person if repeats and not proposal.frame[person].hasnans else None,
        "missing_codes": by_pattern(codes, columns),
        "special_codes": by_pattern(proposal.special_codes, columns),
        "labels": by_pattern(labels, columns),
    }


def _choices(proposal: Proposal, grid: Grid | None, *, binned: bool) -> dict[str, str]:
    """What only the user can say."""
    targets, outcomes = (
        listing(map(_inline, names), last="or") for names in (proposal.targets, proposal.outcomes)
    )
    choices = {"target": "CHOOSE the outcome" + (targets and f", such as {targets}")}
    if grid:
        example = _inline(grid.outcome.columns[grid.brands[0].target])
        choices["target"] += (
            f". The file has a grid of {len(grid.brands)} brands: to stack it, run drivers new "
            f"again with one brand's outcome, such as --target {example}"
        )
    if grid and proposal.target:
        outcome = _inline(grid.outcome.template)
        choices["labels"] = f"To name the outcome, write such as {{{outcome}: Liking}}"
    if proposal.day_is_open:
        choices["day_first"] = f"CHOOSE true if 1/3 in {proposal.date} is the first of March"
    if outcomes:
        choices["target_category"] = f"CHOOSE the value to predict: {outcomes}"
    elif binned and proposal.statuses:
        choices |= _status_choices(proposal.statuses)
    elif binned and not proposal.target:
        choices["target_category"] = "CHOOSE the value to predict, unless the target is 0 or 1"
    return choices


def _status_choices(statuses: list[str]) -> dict[str, str]:
    """What is bad is the lender's policy, so the usual words only suggest it."""
    bad = [status for status in statuses if BAD_STATUS.search(status)]
    unsettled = [status for status in statuses if OPEN_STATUS.search(status) and status not in bad]
    bads, others = (f", such as {_inline(found)}" if found else "" for found in (bad, unsettled))
    return {
        "target_category": f"CHOOSE the bad statuses{bads}, from {_inline(statuses)}",
        "indeterminate": f"CHOOSE any that are neither good nor bad{others}. The rest are good",
    }


def _predictors(proposal: Proposal, start: str = "  - ") -> list[str]:
    lines, by_reason = [], defaultdict(list)
    siblings = _siblings(proposal)
    for pattern, members in as_patterns(proposal.predictors, proposal.barred).items():
        about = _about(proposal.book[members[0]], len(members), "columns")
        if siblings.issuperset(members):
            check = "check: named like the outcome, so remove it if it measures the same"
            about = f"{check} ({about})" if about else check
        lines.append(f"{start}{_inline(pattern)}{_comment(about)}")
    for name, why in proposal.left_out.items():
        by_reason[" ".join(why.split())].append(name)
    for why, names in by_reason.items():
        for pattern in as_patterns(names, proposal.predictors):
            lines.append(f"  # - {_inline(pattern)}  # left out: {why}")
    return lines


def _siblings(proposal: Proposal) -> set[str]:
    """SAT2 and SAT3 for SAT1, where most columns are of other blocks. They may yet be drivers."""
    if not (block := re.fullmatch(r"(\D{3,})\d+", proposal.target or "")):  # Q20 names no block
        return set()
    found = {k for k in proposal.predictors if re.fullmatch(re.escape(block[1]) + r"\d+", k)}
    return found if 3 * len(found) < len(proposal.predictors) else set()


def _grid_predictors(proposal: Proposal, grid: Grid) -> list[str]:
    """Only the grid's items are in. A brand's image is not its awareness, nor a person's age."""
    lines = []
    for start, patterns in (("  - ", grid.drivers), ("  # - ", grid.others)):
        for pattern, families in patterns.items():
            about = _about(proposal.book[families[0].first], len(families), "items")
            if patterns is grid.others:
                about = "left out: another question about the brands" + (about and f" ({about})")
            lines.append(f"{start}{_inline(pattern)}{_comment(about)}")
    batteries = {battery_of(name) for name in grid.columns}
    rest = replace(
        proposal,
        predictors=[k for k in proposal.predictors if battery_of(k) not in batteries],
        left_out={k: why for k, why in proposal.left_out.items() if k not in grid.columns},
    )
    if rest.predictors:
        lines.append("  # Outside the grid. Those about the person may suit segment or controls:")
    return lines + _predictors(rest, "  # - ")


def _about(first: Entry, size: int, things: str) -> str:
    covered = f"{size} {things}, from {_inline(first.name)}" if size > 1 else ""
    return ": ".join(filter(None, [covered, " ".join(first.label.split())[:LONGEST_LABEL]]))


def _stack(grid: Grid) -> list[str]:
    unnamed = "  # No label names the brands, so each goes by its code. Rename them, in focus too."
    lines = [] if grid.outcome.names else [unnamed]
    for brand in grid.brands:
        target, predictors = (
            int(code) if re.fullmatch(r"[1-9][0-9]*", code) else code
            for code in (brand.target, brand.predictors)
        )
        codes = target if target == predictors else {"target": target, "predictors": predictors}
        check = f"  # check: paired by order with the outcome's {_inline(brand.guessed_from)}"
        lines.append(f"  {_inline(brand.name)}: {_inline(codes)}" + (brand.guessed_from and check))
    if grid.left_out:
        names = listing(map(_inline, grid.left_out), most=20)
        lines.append(f"  # Left out, for want of the drivers or of the outcome: {names}")
    return lines


def _comment(text: str) -> str:
    return f"  # {text}" if text else ""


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
        known = entry.is_stated("direction") and entry.kind is Kind.RATING and not entry.places
        worst, best = (plain(entry.worst), plain(entry.best)) if known else ("", "")
        in_file = {place: code for code, place in entry.places.items()}
        values = {plain(in_file.get(k, k)): label for k, label in entry.values.items()}
        special = [*entry.special, *proposal.special_codes.get(name, [])]
        codes = list(map(plain, entry.missing)), list(map(plain, dict.fromkeys(special)))
        lines.append(Line(name, entry.label, entry.kind, values, *codes, worst, best, entry.unit))
    return sheet_bytes(lines, suffix)
