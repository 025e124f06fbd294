"""Changing a few settings in a params file, by the YAML library's round trip.

The library lays out afresh all that it writes, so it is given only the changed setting's lines.
"""

import io
import re
from collections.abc import Mapping
from contextlib import suppress

from ruamel.yaml import YAML, YAMLError
from ruamel.yaml.comments import CommentedMap, CommentedSeq
from ruamel.yaml.tokens import ScalarToken

from drivers_lib.core.errors import DriversError

BOM = "\ufeff"


def with_settings(text: str, settings: Mapping[str, object]) -> str:
    """The YAML text with each setting replaced in place, or else added at the end."""
    if text.startswith(BOM):
        return BOM + with_settings(text.removeprefix(BOM), settings)
    newline = "\r\n" if "\r\n" in text else "\n"
    for key, value in settings.items():
        whole, lines = YAML().load(text), io.StringIO(text, newline="").readlines()
        if not lines[-1].endswith("\n"):
            lines[-1] += newline
        start, end = _span(whole, key, lines)
        with suppress(YAMLError):
            entry = _round_trip("".join(lines[start:end]).replace("\r\n", "\n"), key, value)
            text = "".join([*lines[:start], entry.replace("\n", newline), *lines[end:]])
            if dict(YAML().load(text)) == dict(whole) | {key: YAML().load(entry)[key]}:
                continue
        line = _round_trip("", key, value).strip()
        raise DriversError(f"The params file's layout is unusual, so set this yourself: {line}")
    return text


def _span(whole: CommentedMap, key: str, lines: list[str]) -> tuple[int, int]:
    """A setting's lines, without the comments that lead to the next."""
    starts = {name: place[0] for name, place in whole.lc.data.items()}
    if key not in starts:
        return len(lines), len(lines)
    end = min((line for line in starts.values() if line > starts[key]), default=len(lines))
    while lines[end - 1].strip()[:1] in ("", "#"):
        end -= 1
    return starts[key], end


def _round_trip(entry: str, key: str, value: object) -> str:
    yaml = YAML()
    yaml.preserve_quotes, yaml.width = True, 100
    settings = yaml.load(entry) or CommentedMap()
    comments = _comments(entry)
    if isinstance(value, tuple):
        value = _as_list(settings.get(key), value, comments)
        if not value.fa.flow_style():
            if value is not settings[key]:
                settings.ca.items.pop(key, None)  # the comment after the bracket is the last item's
            dash = min(re.findall(r"^ *(?=- )", entry, re.MULTILINE), default="  ")
            yaml.indent(sequence=len(dash) + 2, offset=len(dash))
    settings[key] = value
    stream = io.StringIO()
    yaml.dump(settings, stream)
    written = re.sub(r" +\n", "\n", stream.getvalue())
    # A comment whose item is gone moves above the setting.
    kept = _comments(written).values()
    return "\n".join([*(comment for comment in comments.values() if comment not in kept), written])


def _as_list(old: object, names: tuple[str, ...], comments: dict[int, str]) -> CommentedSeq:
    """The old list, with its order and quotes, changed to hold these names."""
    items = old if isinstance(old, CommentedSeq) else CommentedSeq()
    lines = [items.lc.item(place)[0] for place in range(len(items))]
    if items.fa.flow_style() and len(set(lines)) > 1 and comments.keys() & lines:
        # The library loses comments inside brackets, so each item gets a line of its own.
        items = CommentedSeq(list(items))
        items.fa.set_block_style()
        for line, place in {line: place for place, line in enumerate(lines)}.items():
            if line in comments:
                items.yaml_add_eol_comment(comments[line], place, column=0)
    for gone in [item for item in items if str(item) not in names]:
        items.remove(gone)
    items.extend([name for name in names if name not in map(str, items)])
    if not items or items.fa.flow_style() is None:
        items.fa.set_flow_style()
    return items


def _comments(text: str) -> dict[int, str]:
    """By line."""
    for token in reversed(list(YAML(typ="safe", pure=True).scan(text))):
        if isinstance(token, ScalarToken):  # in which # starts no comment
            start, end = token.start_mark.index, token.end_mark.index
            text = text[:start] + text[start:end].replace("#", "") + text[end:]
    lines = enumerate(text.split("\n"))
    return {number: line[line.index("#") :].rstrip() for number, line in lines if "#" in line}
