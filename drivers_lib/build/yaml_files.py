"""Reading the YAML that users type."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML, YAMLError
from ruamel.yaml.constructor import DuplicateKeyError, SafeConstructor

from drivers_lib.core.errors import DriversError

MOST_BYTES = 500_000
MOST_LEVELS = 10
MOST_VALUES = 100_000  # with aliases written out


class _DatesAsTyped(SafeConstructor):
    pass


_DatesAsTyped.add_constructor("tag:yaml.org,2002:timestamp", SafeConstructor.construct_yaml_str)


def read_yaml(path: Path) -> dict[str, Any]:
    return parse_yaml(read_settings_file(path))


def read_settings_file(path: Path) -> bytes:
    if not path.is_file():
        raise DriversError("There is no such file.")
    if path.stat().st_size > MOST_BYTES:
        raise DriversError(f"The file is larger than the limit of {MOST_BYTES:,} bytes.")
    return path.read_bytes()


def parse_yaml(content: bytes) -> dict[str, Any]:
    """A YAML 1.2 mapping, in which NO is a word, and a repeated key is an error."""
    loader = YAML(typ="safe", pure=True)
    loader.Constructor = _DatesAsTyped
    loader.max_depth = MOST_LEVELS
    try:
        settings = loader.load(content)
    except YAMLError as error:
        raise DriversError(_explain(error)) from error
    if not isinstance(settings, dict | None):
        raise DriversError("The file must hold settings, one to a line, such as 'title: Survey'.")
    if any(islice(_walk(settings), MOST_VALUES, None)):
        raise DriversError(f"The file holds more than the limit of {MOST_VALUES:,} values.")
    return {str(key): value for key, value in (settings or {}).items()}


def _walk(value: object, level: int = 0) -> Iterator[bool]:
    if level > MOST_LEVELS:
        raise DriversError(f"Settings are nested deeper than the limit of {MOST_LEVELS} levels.")
    yield True
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _walk(item, level + 1)


def _explain(error: YAMLError) -> str:
    if not (mark := getattr(error, "problem_mark", None)):
        return "The file is not UTF-8 text. Save it as UTF-8."
    problem = str(getattr(error, "problem", "")).split(" with value")[0]
    if "max_depth" in problem:
        return f"Settings are nested deeper than the limit of {MOST_LEVELS} levels."
    advice = "Put quotes around text that holds : # * or brackets, and indent with spaces."
    advice = "Keep one." if isinstance(error, DuplicateKeyError) else advice
    return f"Line {mark.line + 1}: {problem}. {advice}"
