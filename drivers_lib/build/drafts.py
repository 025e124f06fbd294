"""`drivers new`: a params file drafted from a notebook's parameters and a look at the data."""

import ast
import json
import re
from contextlib import suppress
from pathlib import Path

from drivers_lib.build.notebooks import Parameter, find_notebook, read_notebook
from drivers_lib.build.params import BUILD_KEYS
from drivers_lib.core.errors import listing
from drivers_lib.core.files import relative_path
from drivers_lib.data.proposal import Proposal, propose
from drivers_lib.data.spec import Reading

KEYWORDS = ("true", "false", "null", "yes", "no", "on", "off", "y", "n")


def draft_params(
    name: str, data: Path, target: str | None, reading: Reading, folder: Path | None = None
) -> str:
    """The text of a params file in `folder`, or if that is unknown, most likely in params/."""
    own = name.endswith(".ipynb")
    home = Path() if own else (folder or Path("params"))
    parameters = read_notebook(find_notebook(name, home)).parameters
    binned = "bins" in parameters  # a scorecard, or a user's copy of one
    proposal = propose(data, target, ratings=not binned, **reading)
    found = {**reading, **vars(proposal), "data": _way_to(data, folder)}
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
    return "\n".join([*chosen, "", "# Other settings, with their defaults:", *optional, ""])


def _choices(proposal: Proposal, *, binned: bool) -> dict[str, str]:
    """What only the user can say."""
    targets, outcomes = (
        listing(map(_inline, names), last="or") for names in (proposal.targets, proposal.outcomes)
    )
    choices = {"target": "CHOOSE the outcome" + (targets and f", such as {targets}")}
    if outcomes:
        choices["target_category"] = f"CHOOSE the value to predict: {outcomes}"
    elif binned and not proposal.target:
        choices["target_category"] = "CHOOSE the value to predict, unless the target is 0 or 1"
    return choices


def _predictors(proposal: Proposal) -> list[str]:
    return [f"  - {_inline(column)}" for column in proposal.predictors] + [
        f"  # - {_inline(column)}  # left out: {' '.join(why.split())}"
        for column, why in proposal.left_out.items()
    ]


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
