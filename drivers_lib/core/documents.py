"""Immutable, checked records, and the versioned JSON files that hold them."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import ClassVar, Self

from pydantic import BaseModel, ConfigDict, ValidationError

from drivers_lib.core.errors import DriversError, suggestion
from drivers_lib.core.files import write_text

LINE = 100


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    @classmethod
    def checked(cls, fields: Mapping[str, object], where: str = "") -> Self:
        """Build one from a user's values. A mistake is a DriversError that starts with `where`."""
        for name in fields:
            if name not in cls.model_fields:
                hint = suggestion(name, cls.model_fields)
                raise DriversError(f"{where}{name!r} is unknown. {hint}")
        try:
            return cls.model_validate(fields)
        except ValidationError as error:
            first = error.errors()[0]
            place = ".".join(map(str, first["loc"]))
            problem = first["msg"].removeprefix("Value error, ").rstrip(".")
            raise DriversError(f"{where}{place}{': ' if place else ''}{problem}.") from None

    @classmethod
    def among(cls, settings: Mapping[str, object]) -> Self:
        """From those of the settings that are its fields."""
        return cls.checked({name: settings[name] for name in cls.model_fields})

    def changed(self, **changes: object) -> Self:
        """A checked copy with some fields replaced."""
        return self.checked(dict(self) | changes)


class Document(Record):
    """A record that is a whole file."""

    FORMAT: ClassVar[str]
    VERSION: ClassVar[int] = 1

    def to_json(self) -> str:
        header = {"format": self.FORMAT, "version": self.VERSION}
        return _layout(header | self.model_dump(mode="json", exclude_none=True), "") + "\n"

    def save(self, path: str | Path) -> None:
        write_text(Path(path), self.to_json())

    @classmethod
    def load(cls, path: str | Path) -> Self:
        name = Path(path).name
        try:
            fields = json.loads(Path(path).read_bytes())
        except OSError as error:
            raise DriversError(f"Cannot read {path}: {error.strerror}.") from None
        except ValueError as error:
            raise DriversError(f"{name} is not valid JSON: {error}.") from None
        if not isinstance(fields, dict) or fields.pop("format", None) != cls.FORMAT:
            raise DriversError(f"{name} is not a {cls.FORMAT} file.")
        if (version := fields.pop("version", None)) not in range(1, cls.VERSION + 1):
            raise DriversError(
                f"{name} has format version {version}, but this release reads up to version "
                f"{cls.VERSION}. A newer file needs a newer drivers-lib."
            )
        return cls.checked(fields, f"{name}: ").upgraded(version)

    def upgraded(self, version: int) -> Self:
        """With whatever a file of that version lacks."""
        return self


def _layout(value: object, indent: str) -> str:
    """JSON with one line for each short item, so that a table reads, and diffs, row by row."""
    flat = json.dumps(value, ensure_ascii=False)
    if len(flat) <= LINE or not isinstance(value, dict | list):
        return flat
    inner = indent + "  "
    if isinstance(value, dict):
        lines = [f"{_layout(key, inner)}: {_layout(item, inner)}" for key, item in value.items()]
    else:
        lines = [_layout(item, inner) for item in value]
    return f"{flat[0]}\n{inner}" + f",\n{inner}".join(lines) + f"\n{indent}{flat[-1]}"
