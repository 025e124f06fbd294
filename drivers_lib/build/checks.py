"""Checking a params file's values against the notebook's annotations and the data's columns."""

import typing
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, ConfigDict, TypeAdapter, ValidationError

from drivers_lib.build.notebooks import Parameter
from drivers_lib.build.params import Params, map_texts
from drivers_lib.core.errors import DriversError, listing, suggestion
from drivers_lib.data.names import ANY_BRAND, find_column, match_columns
from drivers_lib.data.spec import DataSpec

# What each of pydantic's kinds of error says was expected.
NO_DEFAULT = (None, "None")
EXPECTED = {
    "bool": "true or false",
    "dict": "a mapping such as {name: value}",
    "float": "a number",
    "int": "a whole number",
    "list": "a list such as [a, b]",
    "string": "text",
}


def checked_values(params: Params, files: Mapping[str, Path]) -> dict[str, Any]:
    """The values in their declared types, with columns spelled as in the data.

    `files` says where each input, as typed, is.
    """
    values = _check_types(params)
    if values.get("data") and params.declared["data"].is_input and files:
        spec = spec_of(values, files)
        values = _check_types(params, spec.columns(spec.open()))
    return values


def spec_of(values: Mapping[str, Any], files: Mapping[str, Path]) -> DataSpec:
    located = {key: map_texts(values.get(key), files.get) for key in ("data", "codebook")}
    return DataSpec.from_params({**values, **located})


def _check_types(params: Params, columns: list[str] | None = None) -> dict[str, Any]:
    types = {**vars(typing), "Path": str, "Column": str, "Pattern": str}
    if columns is not None:
        stacks = "stack" in params.declared  # such a notebook fills in {brand}, and checks it

        def column(name: str) -> str:
            return name if stacks and ANY_BRAND in name else str(find_column(name, columns))

        def pattern(typed: str) -> str:
            if not (stacks and ANY_BRAND in typed):
                match_columns(typed, columns)
            return typed

        types["Column"] = Annotated[str, AfterValidator(column)]
        types["Pattern"] = Annotated[str, AfterValidator(pattern)]
    checked = {}
    for key, parameter in params.declared.items():
        # A key with nothing after it is as good as left out, unless None switches a default off.
        is_switch = parameter.annotation.endswith("| None") and parameter.default not in NO_DEFAULT
        if params.values.get(key) is not None or (is_switch and key in params.values):
            checked[key] = _check(key, params.values[key], parameter, types)
        elif parameter.default is None:
            raise DriversError(f"{key} is required: {parameter.comment or 'give it a value'}.")
    return checked


def _check(key: str, value: object, parameter: Parameter, types: dict[str, object]) -> object:
    try:
        # The annotation is the notebook's own code, which is about to run in any case.
        annotation = eval(parameter.annotation, types)
    except NameError as error:
        raise DriversError(
            f"The notebook declares {key} with the type {error.name}. "
            "Use built-in types, those of typing, Path, Column and Pattern."
        ) from error
    adapter = TypeAdapter(annotation, config=ConfigDict(coerce_numbers_to_str=True))
    try:
        checked = adapter.validate_python(value)
    except ValidationError as error:
        raise DriversError(f"{key}: {_explain(error, annotation)}") from error
    if isinstance(value, bool) and not isinstance(checked, bool):
        raise DriversError(f"{key}: expected a number, not {str(value).lower()}.")
    return checked


def _explain(error: ValidationError, annotation: object) -> str:
    """One line, from the alternatives that came nearest to fitting."""
    problems = error.errors()
    if wrong_names := [problem for problem in problems if problem["type"] == "value_error"]:
        return str(wrong_names[0]["ctx"]["error"])
    deepest = max(problems, key=lambda problem: len(problem["loc"]))
    value = deepest["input"]
    if deepest["type"] == "literal_error" and (choices := _literals(annotation)):
        return f"{value!r} is not a choice. {suggestion(value, choices)}"
    expected = dict.fromkeys(
        EXPECTED.get(problem["type"].split("_")[0], problem["msg"].removeprefix("Input should be "))
        for problem in problems
        if problem["input"] == value
    )
    return f"expected {listing(expected, last='or')}, not {value!r:.80}."


def _literals(annotation: object) -> list[object]:
    parts = typing.get_args(annotation)
    if typing.get_origin(annotation) is typing.Literal:
        return list(parts)
    return [choice for part in parts for choice in _literals(part)]
