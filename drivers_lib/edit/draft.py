"""What the user changed and has not saved. It holds no automatic bins, and nothing counted."""

import json
from typing import Any, Self

from drivers_lib.edit.store import Outcome
from drivers_lib.scorecard.bins import Bins
from drivers_lib.scorecard.records import Record


class Edit(Record):
    outcome: Outcome
    name: str
    old: Bins | None  # in the bin file; None stands for automatic bins
    new: Bins | None


class Draft(Record):
    choices: dict[str, tuple[Any, Any]] = {}  # noqa: RUF012 (pydantic copies it); old and new
    edits: tuple[Edit, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.choices or self.edits)

    def choices_over(self, params: dict[str, Any]) -> dict[str, Any]:
        """The choices, laid over params that may have changed since. Such a change stands."""
        choices = {}
        for key, (old, new) in self.choices.items():
            if isinstance(params[key], list):
                staying = [name for name in params[key] if name in new or name not in old]
                choices[key] = staying + [name for name in new if name not in [*old, *staying]]
            elif params[key] == old:
                choices[key] = new
        return choices

    @classmethod
    def read(cls, text: bytes, params: dict[str, Any]) -> Self:
        fields = json.loads(text)
        if "variables" not in fields:
            return cls.model_validate(fields)
        # Release 0.1.0 wrote every variable's bins, the automatic ones too.
        base = fields["base"]["variables"] if fields["base"] else []
        old = {bins.name: bins for bins in map(Bins.model_validate, base)}
        edits = [
            Edit(outcome=fields["outcome"], name=bins.name, old=old.get(bins.name), new=bins)
            for bins in map(Bins.model_validate, fields["variables"])
            if bins != old.get(bins.name) and (bins.notes or bins.overrides or bins.locked)
        ]
        choices = {key: (params[key], new) for key, new in fields["choices"].items()}
        return cls(choices=choices, edits=tuple(edits))
