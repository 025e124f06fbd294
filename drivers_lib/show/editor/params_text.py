"""Changing a few settings in a params file, and no other character of it."""

import io
from collections.abc import Mapping
from typing import Any

from ruamel.yaml import YAML, YAMLError
from ruamel.yaml.nodes import ScalarNode

from drivers_lib.core.errors import DriversError


def with_settings(text: str, settings: Mapping[str, Any]) -> str:
    """The YAML text with each setting replaced in place, or else added at the end."""
    values = {key: list(v) if isinstance(v, tuple) else v for key, v in settings.items()}
    wanted = _given(_yaml().load(text) | values)
    try:
        for key, value in values.items():
            text = _with_setting(text, key, value)
        if _given(_yaml().load(text)) == wanted:
            return text
    except YAMLError:
        pass
    lines = "; ".join(f"{key}: {_written(value)}" for key, value in values.items())
    raise DriversError(f"The params file's layout is unusual, so set this in it yourself: {lines}")


def _with_setting(text: str, key: str, value: Any) -> str:
    newline = "\r\n" if "\r\n" in text else "\n"
    found = [(name, node) for name, node in _yaml().compose(text).value if name.value == key]
    if not found:
        ended = text if text.endswith("\n") else text + newline
        return f"{ended}{key}: {_written(value)}{newline}"
    name, node = found[0]
    colon = text.index(":", name.end_mark.index) + 1
    start, end = node.start_mark.index, node.end_mark.index
    if start == end:  # a key with nothing after it
        return f"{text[:colon]} {_written(value)}{text[colon:]}"
    if isinstance(node, ScalarNode) or not node.value:
        return text[:start] + _written(value) + text[end:]
    added = [_written(item) for item in value if item not in [old.value for old in node.value]]
    dropped = [item for item in node.value if item.value not in value]
    last = node.value[-1].end_mark.index
    if node.flow_style:
        if dropped:
            return text[:start] + _written(value) + text[end:]
        return text[:last] + "".join(f", {item}" for item in added) + text[last:]
    # One item to a line: the others keep their lines and comments.
    lines = text.split(newline)
    after, indent = node.value[-1].end_mark.line + 1, " " * node.start_mark.column
    lines[after:after] = [f"{indent}- {item}" for item in added]
    gone = {item.start_mark.line for item in dropped}
    return newline.join(line for number, line in enumerate(lines) if number not in gone)


def _given(settings: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in settings.items() if value not in (None, [])}


def _yaml() -> YAML:
    yaml = YAML(typ="safe", pure=True)
    yaml.default_flow_style, yaml.width = True, 10**6
    return yaml


def _written(value: Any) -> str:
    """On one line, and quoted as it must be inside a list."""
    stream = io.StringIO()
    _yaml().dump([value], stream)
    return stream.getvalue().strip()[1:-1]
