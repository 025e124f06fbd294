"""From settings that speak of brands, the items to stack, and settings that name only columns."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from drivers_lib.core.errors import DriversError
from drivers_lib.data import derive
from drivers_lib.data.codes import as_list
from drivers_lib.data.names import ANY_BRAND, Made, find_column, fold, match_columns
from drivers_lib.data.roles import Roles, roles_of
from drivers_lib.data.selection import BY_COLUMN
from drivers_lib.data.source import Source
from drivers_lib.data.spec import DataSpec
from drivers_lib.key_drivers.lining_up import refuse_wrong_brands
from drivers_lib.key_drivers.pairing import (
    Misfit,
    Pairing,
    Stack,
    codes_of,
    fits,
    paired,
    paired_by_example,
)


@dataclass(frozen=True)
class StackPlan:
    items: list[Pairing]
    aliases: dict[str, str]  # for a first brand's own column, where a stacked one took its name
    columns: list[str]  # the file's, and then the new ones
    spec: DataSpec
    roles: Roles


def plan_stack(
    spec: DataSpec,
    source: Source,
    target: str,
    predictors: list[str],
    stack: Stack,
    keep: list[str],
) -> StackPlan:
    recipes = {name: _parts(recipe) for name, recipe in (spec.derive or {}).items()}
    outcome = recipes.get(target, [target])
    drivers = [part for name in predictors for part in recipes.get(name, [name])]
    if any(ANY_BRAND in name for name in [*outcome, *drivers]):
        others = [*keep, *(spec.filter or {}), *filter(None, [spec.weight])]
        others += [part for parts in recipes.values() for part in parts]
        typed = (
            [name for name in names if ANY_BRAND in name and name not in recipes]
            for names in (outcome, drivers, others)
        )
        items = _by_patterns(source, stack, *typed)
    else:
        roles = roles_of(spec, spec.columns(source), target, predictors, keep, ratings=True)
        items = _by_example(source, stack, roles)
    names, brand = [item.name for item in items], next(iter(stack))
    aliases = {name: f"{name} ({brand})" for name in names if name in source.columns}
    columns = [*source.columns, *(Made(aliases.get(name, name)) for name in names)]
    spec = _in_columns(spec, source, items, aliases)
    # To `predictors`, an item is a column, and a pattern matches no single brand's.
    single = {column for item in items for column in item.columns.values()} - set(names)
    choices = [
        Made(name) if name in single else str(name) if name in names else name
        for name in spec.columns(replace(source, columns=columns))
    ]
    roles = roles_of(spec, choices, target, predictors, keep, ratings=True)
    return StackPlan(items, aliases, columns, spec, roles)


def _parts(recipe: object) -> list[str]:
    if not isinstance(recipe, Mapping):
        return []  # `derive` says what is wrong with it
    return list(map(str, as_list(recipe.get("from", recipe.get("mean", [])))))


def _by_example(source: Source, stack: Stack, roles: Roles) -> list[Pairing]:
    """The names are the first brand's."""
    for_target, for_predictors = codes_of(stack)
    own = [name for name in roles.predictors if not isinstance(name, Made)]
    if for_target == for_predictors:
        items = paired_by_example([str(roles.target), *own], for_target, source.columns)
    else:
        items = paired_by_example([str(roles.target)], for_target, source.columns)
        items += paired_by_example(own, for_predictors, source.columns)
    if not items or items[0].name != roles.target:
        raise DriversError(
            f"With stack, target must have {ANY_BRAND} in its name, or else the first brand's "
            f"code, {next(iter(for_target.values()))!r}. It is {roles.target!r}."
        )
    return items


def _by_patterns(
    source: Source, stack: Stack, outcome: list[str], drivers: list[str], others: list[str]
) -> list[Pairing]:
    for_target, for_predictors = codes_of(stack)
    if not outcome:
        raise DriversError(
            f"With {ANY_BRAND} in predictors, target needs it too, as in 'Q6_{ANY_BRAND}'."
        )
    items = [item for name in outcome for item in _matched(name, for_target, source)]
    items += [item for name in drivers[:1] for item in _matched(name, for_predictors, source)]
    # A further battery, such as awareness, may number the brands as the outcome does.
    for name in dict.fromkeys([*drivers[1:], *others]):
        items += _under_either(name, [for_predictors, for_target], source, items)
    return _distinct(items)


def _matched(pattern: str, codes: Mapping[str, str], source: Source) -> list[Pairing]:
    if found := paired(pattern, codes, source.columns):
        return found
    brand, code = next(iter(codes.items()))
    raise Misfit(
        f"stack: no column matches {pattern!r} with any brand's code. For {brand}, that is "
        f"{pattern.replace(ANY_BRAND, code)!r}."
    )


def _under_either(
    pattern: str, choices: list[dict[str, str]], source: Source, earlier: list[Pairing]
) -> list[Pairing]:
    if taken := [item for item in earlier if fold(item.name) == fold(pattern)]:
        return taken
    for codes in choices:
        with suppress(Misfit):
            found = _matched(pattern, codes, source)
            refuse_wrong_brands(_distinct([*earlier, *found]), source.labels)
            return found
    # Neither fits. The fault to show is under the codes that at least match some column.
    codes = next((each for each in choices if paired(pattern, each, source.columns)), choices[0])
    return _matched(pattern, codes, source)


def _distinct(items: Iterable[Pairing]) -> list[Pairing]:
    found: dict[str, Pairing] = {}
    for item in items:
        found.setdefault(fold(item.name), item)
    return list(found.values())


def _in_columns(
    spec: DataSpec, source: Source, items: list[Pairing], aliases: Mapping[str, str]
) -> DataSpec:
    """Settings by column go to each brand's own. The filter and recipes take the stacked ones."""
    columns = spec.columns(source)

    def each_brands(pattern: str) -> list[str]:
        if ANY_BRAND not in pattern:
            return [pattern]
        made = [name for name in spec.derive or {} if fits(name, pattern)]
        own = [k for item in items if fits(item.template, pattern) for k in item.columns.values()]
        if not (made or own):  # a battery that is not in use is no mistake, but a slip is
            match_columns(pattern.replace(ANY_BRAND, "*"), columns)
        return [*made, *own]

    def read_as(pattern: str) -> list[str]:
        if ANY_BRAND in pattern:
            return [item.name for item in items if fits(item.template, pattern)] or [pattern]
        return [aliases.get(name, name) for name in match_columns(pattern, columns)]

    def recipe_of(name: str, recipe: Mapping[str, Any]) -> Mapping[str, Any]:
        if not any(ANY_BRAND in part for part in _parts(recipe)):
            derive.ingredients(name, recipe, columns)  # for its messages
        parts = [column for part in _parts(recipe) for column in read_as(part)]
        return {**recipe, "mean": parts} if "mean" in recipe else {**recipe, "from": parts[0]}

    settings: dict[str, Any] = {}
    for key in BY_COLUMN:
        if isinstance(setting := getattr(spec, key), Mapping):
            settings[key] = {}
            for pattern, value in setting.items():
                for name in each_brands(str(pattern)):
                    if key.endswith("_codes") and name in settings[key]:
                        settings[key][name] = [*as_list(settings[key][name]), *as_list(value)]
                    else:
                        settings[key][name] = value
    rules = {
        name if ANY_BRAND in name else read_as(find_column(name, columns))[0]: rule
        for name, rule in (spec.filter or {}).items()
    }
    return replace(
        spec,
        text=[name for pattern in spec.text for name in each_brands(pattern)],
        derive={name: recipe_of(name, recipe) for name, recipe in (spec.derive or {}).items()},
        filter=rules,
        **settings,
    )
