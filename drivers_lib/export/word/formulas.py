"""MathML, as the page has it, becomes Word's own equations, which can be edited there."""

from html import escape

from lxml.html import HtmlElement

from drivers_lib.export.office.words import legible

# For each layout: Word's name for it, and for its children in MathML's order.
LAYOUTS = {
    "mfrac": ("f", ["num", "den"]),
    "msub": ("sSub", ["e", "sub"]),
    "msup": ("sSup", ["e", "sup"]),
    "msubsup": ("sSubSup", ["e", "sub", "sup"]),
    "munder": ("limLow", ["e", "lim"]),
    "mover": ("limUpp", ["e", "lim"]),
    "munderover": ("sSubSup", ["e", "sub", "sup"]),
}
SUMS = set("∑∏∫∬∮⋃⋂")
# Word wants an accent's combining form.
ACCENTS = dict(
    zip("^ˆ~˜¯‾―˙¨→", "\u0302\u0302\u0303\u0303\u0305\u0305\u0305\u0307\u0308\u20d7", strict=True)
)
BRACKETS = {"(": ")", "[": "]", "{": "}"}


def equation(math: HtmlElement) -> str:
    inside = f"<m:oMath>{_row(list(math))}</m:oMath>"
    return f"<m:oMathPara>{inside}</m:oMathPara>" if math.get("display") == "block" else inside


def _row(parts: list[HtmlElement]) -> str:
    """In Word a bracket holds what it encloses, and a sum its terms. In MathML they don't."""
    xml, place = "", 0
    while place < len(parts):
        part = parts[place]
        if _sum_sign(part):
            return xml + _sum(part, _row(parts[place + 1 :]))
        if end := _closing(parts, place):
            ends = _setting("begChr", part.text) + _setting("endChr", parts[end].text)
            xml += _tag("d", _tag("dPr", ends) + _tag("e", _row(parts[place + 1 : end])))
            place = end
        else:
            xml += _part(part)
        place += 1
    return xml


def _closing(parts: list[HtmlElement], start: int) -> int | None:
    opening, depth = parts[start].text, 0
    if opening in BRACKETS:
        for place in range(start, len(parts)):
            depth += (parts[place].text == opening) - (parts[place].text == BRACKETS[opening])
            if not depth:
                return place
    return None


def _part(part: HtmlElement) -> str:
    if part.tag in ("mi", "mn", "mo", "mtext", "mspace"):
        return _token(part)
    if part.tag == "mover" and (accent := ACCENTS.get(part[-1].text)):
        return _tag("acc", _tag("accPr", _setting("chr", accent)) + _tag("e", _part(part[0])))
    if part.tag == "msqrt":
        hidden = _tag("radPr", _setting("degHide", "1")) + "<m:deg/>"
        return _tag("rad", hidden + _tag("e", _row(list(part))))
    if part.tag == "mroot":
        return _tag("rad", _tag("deg", _part(part[-1])) + _tag("e", _part(part[0])))
    if part.tag == "mtable":
        rows = ("".join(_tag("e", _row(list(cell))) for cell in row) for row in part)
        return _tag("m", "".join(_tag("mr", row) for row in rows))
    if part.tag in LAYOUTS:
        name, roles = LAYOUTS[part.tag]
        inside = "".join(_tag(role, _part(child)) for role, child in zip(roles, part, strict=False))
        if part.get("linethickness") == "0":  # a binomial coefficient
            inside = _tag("fPr", _setting("type", "noBar")) + inside
        return _tag(name, inside)
    return _row(list(part))


def _token(token: HtmlElement) -> str:
    words = legible(token.text or "")
    if token.tag == "mspace":
        words = "\u2003" if token.get("width", "").startswith(("1", "2")) else "\u2009"
    # A name such as "ln" is upright, and so are words.
    is_words = token.tag in ("mtext", "mspace") or (len(words) > 1 and words.isalpha())
    # LibreOffice shows an error for a bracket or a bar without its partner, unless it is text.
    look = _tag("rPr", "<m:nor/>") if is_words or words in tuple("()[]{}|") else ""
    return _tag("r", f'{look}<m:t xml:space="preserve">{escape(words)}</m:t>')


def _sum_sign(part: HtmlElement) -> str:
    sign = part[0].text if part.tag in LAYOUTS and part.tag != "mfrac" and len(part) else part.text
    return sign if sign in SUMS else ""


def _sum(part: HtmlElement, terms: str) -> str:
    roles = ["sup"] if part.tag in ("msup", "mover") else ["sub", "sup"]
    limits = dict(zip(roles, map(_part, part[1:]), strict=False))
    settings = _setting("chr", _sum_sign(part))
    settings += "".join(_setting(f"{r}Hide", "1") for r in ("sub", "sup") if r not in limits)
    inside = "".join(_tag(role, limits.get(role, "")) for role in ("sub", "sup"))
    return _tag("nary", _tag("naryPr", settings) + inside + _tag("e", terms))


def _tag(name: str, inside: str) -> str:
    return f"<m:{name}>{inside}</m:{name}>"


def _setting(name: str, value: str) -> str:
    return f'<m:{name} m:val="{escape(value)}"/>'
