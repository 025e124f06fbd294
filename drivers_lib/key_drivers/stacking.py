"""Stacking a file that rates several brands side by side into a row per respondent and brand."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import pandas as pd

from drivers_lib.core.errors import DriversError, listing
from drivers_lib.data import derive
from drivers_lib.data.codebook import Codebook, Entry, Kind, Origin
from drivers_lib.data.codes import as_list
from drivers_lib.data.columns import load_columns
from drivers_lib.data.formats import read_blocks
from drivers_lib.data.names import ANY_BRAND, find_column
from drivers_lib.data.source import Source, joined
from drivers_lib.data.spec import PERIOD, DataSpec, Files
from drivers_lib.data.stated import stated_entries
from drivers_lib.data.study import Stacking, Study, load_study, study_of
from drivers_lib.key_drivers.lining_up import item_labels, merged, refuse_other_scales
from drivers_lib.key_drivers.pairing import Stack
from drivers_lib.key_drivers.stack_plan import StackPlan, plan_stack
from drivers_lib.key_drivers.stacked_source import STRIDE, in_memory, stacked

# What a stacked study adds to its kept columns.
BRAND, PERSON = "(brand)", "(respondent)"


def load_brands(
    source: DataSpec | Files,
    target: str,
    predictors: Iterable[str],
    stack: Stack | None,
    keep: Iterable[str | None] = (),
    **settings: Any,
) -> Study:
    """A study with a row for each respondent and brand. With no `stack`, this is `load_study`.

    `source` and `settings` are as in `load_study`.
    `stack` gives each brand's code, which takes the place of {brand} in the columns' names: one
    code, or one for the "target" and one for the "predictors". A predictor without {brand}, such
    as age, serves every brand. The study keeps "(brand)", and "(respondent)": the row in the file.

    >>> from drivers_lib import DataSpec, example_data, key_drivers
    >>> source = DataSpec(example_data("brands.csv"), missing_codes=[99])
    >>> stack = {"Acme": "a", "Bolt": "b"}
    >>> study = key_drivers.load_brands(source, "overall_{brand}", ["price_{brand}", "age"], stack)
    >>> list(study.X), len(study.X), study.label("price_{brand}")
    (['price_{brand}', 'age'], 600, 'price')
    """
    source = DataSpec.of(source, **settings)
    predictors, kept = as_list(predictors), list(filter(None, keep))
    if not stack:
        if name := next((name for name in [target, *predictors] if ANY_BRAND in name), None):
            raise DriversError(
                f"{name!r} needs stack, with each brand's code: {{Acme: 1, Bolt: 2}}."
            )
        return load_study(source, target, predictors, keep=kept)
    file = source.open()
    plan = plan_stack(source, file, target, predictors, stack, kept)
    parts = {item.name: list(item.columns.values()) for item in plan.items}
    parts |= {alias: [name] * len(stack) for name, alias in plan.aliases.items()}
    answers, others = _in_use(plan, replace(file, columns=plan.columns), parts)
    block = joined(list(read_blocks(file, list(dict.fromkeys([*answers, *others])), whole=True)))
    wide = in_memory(file, block, plan.columns)
    known = _known(plan, wide, answers, others)
    long, rows = stacked(wide, block, parts)
    brands = pd.Series(pd.Categorical.from_codes(rows // STRIDE, pd.Index(map(str, stack))), rows)
    stacking = Stacking(known, brands, pd.Series(rows % STRIDE, rows, name=PERSON))
    return _with_brands(study_of(plan.spec, long, plan.roles, stacking=stacking), stacking, source)


def _in_use(
    plan: StackPlan, source: Source, parts: dict[str, list[str]]
) -> tuple[list[str], list[str]]:
    """The file's columns that hold the model's answers, and those with other roles."""
    spec, roles, columns = plan.spec, plan.roles, plan.spec.columns(source)
    made = {k: derive.ingredients(k, recipe, columns) for k, recipe in (spec.derive or {}).items()}
    if spec.date:
        made[PERIOD] = [find_column(spec.date, columns)]

    def in_file(names: Iterable[str]) -> list[str]:
        each = (in_file(made[k]) if k in made else parts.get(k, [k]) for k in names)
        return list(dict.fromkeys(name for found in each for name in found))

    others = [*filter(None, [roles.weight]), *roles.kept.values(), *roles.rules, *parts]
    recipes = [name for name in others if name in (spec.derive or {})]
    return in_file([*roles.modelled, *recipes]), in_file(others)


def _known(plan: StackPlan, wide: Source, answers: list[str], others: list[str]) -> Codebook:
    """What is said of the stacked columns, once the brands' own have been seen to line up."""
    spec = replace(plan.spec, filter=None)
    stated = stated_entries(spec, wide, [*answers, *others], answers)
    labels = item_labels(plan.items, stated, wide.labels)
    found = load_columns(spec, wide, answers=answers, others=others)
    # Once its rows repeat, an identifier no longer looks like one.
    unique = (entry for entry in found.book.values() if entry.kind in (Kind.ID, Kind.TEXT))
    known = Codebook({e.name: stated[e.name].told(Origin.VALUES, kind=e.kind) for e in unique})
    for name, alias in plan.aliases.items():
        known[alias] = replace(stated[name], name=alias)
    for item in plan.items:
        refuse_other_scales(item, found)
        entry = merged(item.name, [stated[name] for name in item.columns.values()])
        known[item.name] = replace(entry, label=labels[item.name])
    return known


def _with_brands(study: Study, stacking: Stacking, spec: DataSpec) -> Study:
    rows = study.y.index
    brands = stacking.groups[rows].cat.remove_unused_categories()
    kept = study.kept.assign(**{BRAND: brands, PERSON: stacking.people[rows]})
    made = {
        BRAND: Entry(BRAND).told(Origin.PARAMS, kind=Kind.CATEGORY, label="Brand"),
        PERSON: Entry(PERSON).told(Origin.PARAMS, kind=Kind.ID, label="Respondent"),
    }
    names = stacking.groups.cat.categories
    note = (
        f"It was stacked into a row for each respondent and each of {len(names)} brands: "
        f"{listing(names, most=30)}."
    )
    index = pd.RangeIndex(len(rows))
    return replace(
        study,
        X=study.X.set_axis(index),
        y=study.y.set_axis(index),
        weights=None if study.weights is None else study.weights.set_axis(index),
        kept=kept.set_axis(index),
        codebook=Codebook(study.codebook | made),
        account=replace(study.account, notes=[*study.account.notes, note]),
        spec=spec,
        people=kept[PERSON].set_axis(index),
    )
