"""What the user changed and has not saved. It holds no automatic bins, and nothing counted."""

import json
from collections.abc import Mapping
from typing import Self

from drivers_lib.core.documents import Record
from drivers_lib.edit.store import OutcomeKey
from drivers_lib.scorecard.bins import Bins
from drivers_lib.scorecard.statuses import Class

Setting = Class | tuple[Class, ...] | None


class StudyChoice(Record):
    """What is being modelled. Each field is the report's parameter of that name."""

    target: str
    target_category: Setting = None
    weight: str | None = None
    predictors: tuple[str, ...]
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()

    def beyond(self, other: Self) -> dict[str, Setting]:
        """The fields that differ from another's."""
        return {key: value for key, value in self if value != getattr(other, key)}


class Edit(Record):
    outcome: OutcomeKey
    name: str
    old: Bins | None  # in the bin file; None stands for automatic bins
    new: Bins | None


class Draft(Record):
    choices: Mapping[str, tuple[Setting, Setting]] = {}  # old and new
    edits: tuple[Edit, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.choices or self.edits)

    def choices_over(self, saved: StudyChoice) -> StudyChoice:
        """The choices, laid over params that may have changed since. Such a change stands."""
        choices = dict(saved)
        for key, (old, new) in self.choices.items():
            if isinstance(old, tuple) and isinstance(new, tuple):
                staying = [name for name in choices[key] if name in new or name not in old]
                choices[key] = staying + [name for name in new if name not in [*old, *staying]]
            elif choices[key] == old:
                choices[key] = new
        return saved.changed(**choices)

    @classmethod
    def read(cls, text: bytes, saved: StudyChoice) -> Self:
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
        choices = {key: (dict(saved)[key], new) for key, new in fields["choices"].items()}
        return cls(choices=choices, edits=tuple(edits))
