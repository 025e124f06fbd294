"""A scorecard as PMML 4.4. Derived fields clean each input and find its bin, which earns points."""

import re
from xml.etree.ElementTree import Element, indent, tostring

from drivers_lib.scorecard.deploy.export import Export, ExportPart
from drivers_lib.scorecard.reasons import MOST_REASONS, Lookup

NAMESPACE = "http://www.dmg.org/PMML-4_4"
NOT_XML = r"[\u0000-\u0008\u000b\u000c\u000e-\u001f\ufffe\uffff]"
# Evaluators give a variable that is level with its baseline as a reason. This keeps it out.
HAIR = 2**-20
KINDS = {"string": "categorical", "integer": "categorical", "double": "continuous"}
Term = Element | str | float


def to_pmml(export: Export) -> str:
    model, score = export.model, export.column("predicted_score")
    inputs = [part.bins.name for part in export.parts]
    fields = [_field("DataField", name, "string") for name in inputs]
    schema = [_tag("MiningField", name=name) for name in inputs]
    level = any(table.reason.baseline in table.points for table in export.tables)
    characteristics = [_characteristic(t, HAIR if level else 0) for t in export.tables]
    if not characteristics:  # PMML needs one
        nothing = _tag("Attribute", _tag("True"), partialScore=0)
        characteristics = [_tag("Characteristic", nothing)]
    card = _tag(
        "Scorecard",
        _tag("MiningSchema", *schema, _tag("MiningField", name=score, usageType="target")),
        _tag("Output", *_outputs(export)),
        _tag("LocalTransformations", *(f for part in export.parts for f in _derived(part))),
        _tag("Characteristics", *characteristics),
        modelName=model.target_label,
        functionName="regression",
        initialScore=export.base,
        useReasonCodes="true" if inputs else "false",
        reasonCodeAlgorithm="pointsBelow",
        baselineMethod={"mean": "mean", "best": "max"}.get(str(model.reasons), "other"),
    )
    about = " ".join(export.header())
    root = _tag(
        "PMML",
        _tag("Header", _tag("Application", name="drivers-lib"), description=about),
        _tag("DataDictionary", *fields, _field("DataField", score, "double")),
        card,
        xmlns=NAMESPACE,
        version="4.4",
    )
    indent(root)
    text = re.sub(NOT_XML, "\ufffd", tostring(root, "unicode"))
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{text}\n'


def _tag(tag: str, *content: Element | str, **attributes: object) -> Element:
    element = Element(tag, {name: str(value) for name, value in attributes.items()})
    element.extend(child for child in content if isinstance(child, Element))
    element.text = "".join(text for text in content if isinstance(text, str))
    return element


def _field(tag: str, name: str, holds: str, *children: Element, **attributes: object) -> Element:
    return _tag(tag, *children, name=name, optype=KINDS[holds], dataType=holds, **attributes)


def _ref(name: str) -> Element:
    return _tag("FieldRef", field=name)


def _apply(function: str, *terms: Term) -> Element:
    def expression(term: Term) -> Element:
        if isinstance(term, Element):
            return term
        holds = {str: "string", int: "integer"}.get(type(term), "double")
        return _tag("Constant", str(term), dataType=holds)

    return _tag("Apply", *map(expression, terms), function=function)


def _derived(part: ExportPart) -> list[Element]:
    bins, name = part.bins, part.bins.name
    text, value, keys = f"text({name})", f"number({name})", part.keys
    spaced = _apply("replace", _ref(name), r"[ \t\n\r\u00a0]+", " ")
    tidied = _apply("replace", spaced, "^ | $", "")
    if "".join(part.folds).isascii():
        tidied = _apply("lowercase", tidied)
    else:  # lowercase has rules of its own for İ and Σ
        for old, new in part.folds.items():
            tidied = _apply("replace", tidied, old, new)
    if re.search(NOT_XML, "".join(keys)):
        tidied = _apply("replace", tidied, NOT_XML, "\ufffd")
    tidied = _apply("if", _apply("isMissing", _ref(name)), "", tidied)
    fields = [_field("DerivedField", text, "string", tidied)]
    if bins.holds == "text":
        found = _mapped(text, {key: keys[key] for key in keys if key}, bins.unseen)
        found = _apply("if", _apply("equal", _ref(text), ""), bins.missing, found)
    else:
        bare = _ref(text)
        dressed = [f".*{_pattern(sign)}.*" for sign in part.signs]
        if part.thousands:
            dressed += [f"^{part.grouped}$"]
        if dressed:
            for old, new in part.rewrites:
                bare = _apply("replace", bare, _pattern(old), new)
            bare = _apply("if", _apply("matches", _ref(text), "|".join(dressed)), bare, _ref(text))
        for old, new in [("^true$", "1"), ("^false$", "0"), ("inf(inity)?$", "Infinity")]:
            bare = _apply("replace", bare, old, new)
        unless_blank = _apply("if", _apply("isNotIn", _ref(text), *keys), bare)
        fields.append(_field("DerivedField", value, "double", unless_blank))
        found = _apply("if", _apply("isMissing", _ref(value)), bins.missing, _banded(part, value))
    return [*fields, _field("DerivedField", f"bin({name})", "integer", found)]


def _pattern(text: str) -> str:
    return re.sub(r"[$.]", r"[\g<0>]", text)


def _mapped(field: str, bins: dict[str, int] | dict[float, int], otherwise: int) -> Term:
    if not bins:  # a table may not be empty
        return otherwise
    cells = [(_tag("value", str(k)), _tag("bin", str(bin))) for k, bin in bins.items()]
    table = _tag("InlineTable", *(_tag("row", *pair) for pair in cells))
    pair = _tag("FieldColumnPair", field=field, column="value")
    return _tag("MapValues", pair, table, outputColumn="bin", defaultValue=otherwise)


def _banded(part: ExportPart, value: str) -> Term:
    bins = part.bins
    if bins.groups is not None or not bins.cuts:
        return _mapped(value, bins.bin_by_number(), bins.otherwise)
    found = _tag("Discretize", field=value, dataType="integer", defaultValue=bins.otherwise)
    for bin, cut in enumerate(bins.cuts):
        band = _tag("Interval", closure="closedOpen" if bin else "openOpen", rightMargin=cut)
        if bin:
            band.set("leftMargin", str(bins.cuts[bin - 1]))
        found.append(_tag("DiscretizeBin", band, binValue=bin))
    for code, bin in bins.bin_by_number().items():
        found = _apply("if", _apply("equal", _ref(value), code), bin, found)
    return found


def _characteristic(table: Lookup, hair: float) -> Element:
    name = table.bins.name
    attributes = [
        _tag(
            "Attribute",
            _tag("Extension", name="bin", value=table.names[bin]),
            _tag("SimplePredicate", field=f"bin({name})", operator="equal", value=bin),
            partialScore=table.points[bin],
        )
        for bin in sorted(table.bins.reachable)
    ]
    wording = _tag("Extension", name="wording", value=table.reason.wording)
    reason = {"reasonCode": table.code, "baselineScore": table.reason.baseline - hair}
    return _tag("Characteristic", wording, *attributes, name=name, **reason)


def _outputs(export: Export) -> list[Element]:
    model, score = export.model, str(export.total)
    unseen, informs = [], []
    for table in export.tables:
        bin = _ref(f"bin({table.bins.name})")
        unseen.append(_apply("isIn", bin, -1, *table.unseen.nonzero()[0].tolist()))
        informs.append(_apply("isIn", bin, -1, *table.informs.nonzero()[0].tolist()))

    def count(tests: list[Element], start: int = 0) -> Element:
        return _apply("sum", start, *(_apply("if", test, 1, 0) for test in tests))

    def derived(name: str, holds: str, value: Element) -> Element:
        return _field("OutputField", export.column(name), holds, value, feature="transformedValue")

    log_odds = _apply("/", _apply("-", _ref(score), model.scaling.offset), model.scaling.factor)
    below = [_apply("lessThan", _ref(score), start) for start in model.grades]
    blind = _apply("if", _apply("equal", count(informs, int(not informs)), 0), 1, 0)
    codes = {n: export.column(f"reason_{n}_code") for n in range(1, MOST_REASONS + 1) if informs}
    return [
        _field("OutputField", score, "double", feature="predictedValue"),
        derived("probability", "double", _apply("/", 1.0, _apply("+", 1, _apply("exp", log_odds)))),
        *(_field("OutputField", codes[n], "string", feature="reasonCode", rank=n) for n in codes),
        derived("score_grade", "integer", count(below, 1)),
        derived("unseen_values", "integer", count(unseen)),
        derived("no_information", "integer", blind),
    ]
