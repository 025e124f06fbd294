"""Runs the little of SAS's data step that the export uses, with SAS's pitfalls, and nothing else.

Text is bytes, cut to its declared length and compared without trailing blanks. A missing number
is below all others. Macro triggers outside single quotes, long names and long lines are errors.
"""

import math
import re

MISSING = float("nan")
TOKEN = re.compile(
    r"\s+|/\*.*?\*/|('(?:[^'\n]|'')*'[nx]?|-?\d[\d.]*(?:e[-+]?\d+)?|[A-Za-z_]\w*\.?|\|\||\?\?|[-;=<+/(),$.])",
    re.DOTALL | re.ASCII,
)


def statements(program):
    assert max(len(line.encode()) for line in program.split("\n")) <= 256
    found, place = [[]], 0
    while place < len(program):
        match = TOKEN.match(program, place)
        assert match, f"unexpected: {program[place : place + 20]!r}"
        place = match.end()
        if match[1] == ";":
            found.append([])
        elif match[1]:
            found[-1].append(match[1])
    assert found.pop() == []
    return found


def name_of(token):
    name = token[1:-2].replace("''", "'") if token.startswith("'") else token
    assert len(name.encode()) <= 32
    return name.lower()


def read_number(text):
    try:
        return float(text[:32])
    except ValueError:
        return MISSING


FUNCTIONS = {
    "missing": lambda x: not x.strip(b" ") if isinstance(x, bytes) else x != x,
    "cats": lambda x: x.strip(b" ") if isinstance(x, bytes) else b"%.12g" % x,
    "strip": lambda x: x.strip(b" "),
    "compbl": lambda x: re.sub(b" +", b" ", x),
    "translate": lambda x, to, source: x.translate(bytes.maketrans(source, to)),
    "tranwrd": lambda x, old, new: x.replace(old, new or b" "),
    "vtype": lambda x: b"C" if isinstance(x, bytes) else b"N",
    "input": read_number,
    "compress": lambda x: x.replace(b" ", b""),
    "index": lambda x, part: x.find(part) + 1,
    "prxmatch": lambda pattern, x: bool(re.search(pattern[1:-1], x)),
    "exp": math.exp,
    "smallest": lambda k, *values: sorted(v for v in values if v == v)[int(k) - 1],
}
OPERATORS = {
    "=": lambda a, b: a.rstrip(b" ") == b.rstrip(b" ") if isinstance(a, bytes) else a == b + 0,
    "<": lambda a, b: a != a or a < b,
    "+": lambda a, b: a + b,
    "-": lambda a, b: a - b,
    "/": lambda a, b: a / b,
    "or": lambda a, b: a or b,
    "||": lambda a, b: a + b,
}


def expression(tokens, row):
    """Takes one expression off the front of the tokens. Operators group to the right."""
    token = tokens.pop(0)
    if token[0] == "'" and token[-1] != "n":
        text = token[1:-1].replace("''", "'").encode()
        value = bytes.fromhex(token[1:-2]) if token[-1] == "x" else text
    elif token[0] in "-0123456789" and token != "-":
        value = float(token)
    elif token == ".":
        value = MISSING
    elif token == "(":
        value = expression(tokens, row)
        assert tokens.pop(0) == ")"
    elif tokens[:1] == ["("]:
        arguments = []
        while tokens.pop(0) != ")":
            if tokens[:2] == ["??", "best32."]:
                del tokens[:2]
            else:
                arguments.append(expression(tokens, row))
        value = (
            row["(options)"][arguments[0]] if token == "getoption" else FUNCTIONS[token](*arguments)
        )
    else:
        value = row[name_of(token)]
    if tokens and tokens[0] in OPERATORS:
        return OPERATORS[tokens.pop(0)](value, expression(tokens, row))
    return value


def run_row(body, row):
    lengths, dropped, done = {}, ["_n_", "(options)"], False
    for first, *rest in body:
        if first in ("set", "end", "retain"):
            continue
        if first == "select":
            done = False
            continue
        if first == "drop":
            dropped += rest
            continue
        if first == "length":
            assert rest[1] == "$"
            lengths[rest[0]] = int(rest[2])
            continue
        if first == "if" and rest[:3] == ["0", "then", "set"]:
            kept = rest[rest.index("(") + 3 : -1]
            assert all(name_of(token) in row for token in kept), "a column is absent"
            continue
        if first in ("when", "else", "otherwise") and done:
            continue
        if first == "else" and rest[0] == "if":
            first = rest.pop(0)
        if first in ("if", "when"):
            if not (done := expression(rest, row)):
                continue
            assert first == "when" or rest.pop(0) == "then"
            if rest[0] == "put":
                continue
            if rest == ["abort", "cancel"]:
                raise RuntimeError("the step was aborted")
        target, equals, *tokens = (
            rest if first in ("if", "when", "else", "otherwise") else [first, *rest]
        )
        value = expression(tokens, row)
        assert equals == "=" and not tokens
        assert isinstance(value, bytes) == (target in lengths), "text needs a declared length"
        if target in lengths:
            value = value[: lengths[target]].ljust(lengths[target])
        row[name_of(target)] = value
    return {name: value for name, value in row.items() if name not in dropped}


def run(program, rows, text_columns, encoding="UTF-8"):
    member_names = ["options", "validmemname", "=", "extend"]
    options, data, *body, last = (each for each in statements(program) if each != member_names)
    assert (options, data[0], last) == (["options", "validvarname", "=", "any"], "data", ["run"])

    def stored(name, value):
        if name in text_columns:
            return (value or "").encode(encoding).ljust(400)
        return MISSING if value is None else float(value)

    session = {"_n_": 1.0, "(options)": {b"encoding": encoding.encode()}}  # each row as the first
    stored_rows = ({k.lower(): stored(k, v) for k, v in row.items()} for row in rows)
    return [run_row(body, row | session) for row in stored_rows]
