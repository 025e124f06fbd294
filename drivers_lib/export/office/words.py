"""How much room words take, and shorter or safer forms of them. Lengths are in points."""

import re
import textwrap
from functools import cache
from typing import Any
from unicodedata import east_asian_width

# As shares of a font's size. They are estimates, since only PowerPoint knows the template's font.
LETTER_WIDTH, LINE_HEIGHT = 0.55, 1.22
SHORTEST_LABEL = 24
QUOTED = re.compile(r"(?<=“)[^“”]+(?=”)")
# A quoted label is passed over whole, since it may hold sentences of its own.
SENTENCE = re.compile(r"(?:“[^“”]*”|.)+?(?:(?<!\b[A-Z])[.?!](?= [^a-z\d])|$)")
# XML can't hold most control characters, so each is shown by its symbol, such as ␛.
SYMBOLS = {code: 0x2400 + code for code in range(32) if chr(code) not in "\t\n\r"}
SYMBOLS |= dict.fromkeys([*range(0xD800, 0xE000), 0xFFFE, 0xFFFF], 0xFFFD)


def legible(words: str) -> str:
    return words if words.isprintable() else words.translate(SYMBOLS)


def all_legible(value: Any) -> Any:
    """A record, or a list of them, with every text made legible."""
    if isinstance(value, dict):
        return {key: all_legible(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(all_legible, value))
    return legible(value) if isinstance(value, str) else value


def text_width(text: str, size: float) -> float:
    """Of its longest line."""
    widths = (sum(map(_letter_width, line)) for line in text.split("\n"))
    return max(widths) * size


@cache
def _letter_width(letter: str) -> float:
    if east_asian_width(letter) in "WF":
        return 1
    return 0.7 if letter.isupper() or letter == "%" else LETTER_WIDTH


def wrapped(text: str, width: float, size: float) -> list[str]:
    lines = []
    for line in text.split("\n"):
        if (need := text_width(line, size)) <= max(width, 0) + 1e-6:
            lines.append(line)
        else:
            lines += textwrap.wrap(line, max(1, int(len(line) * width / need)))
    return lines


def text_height(text: str, width: float, size: float) -> float:
    return len(wrapped(text, width, size)) * size * LINE_HEIGHT


def column_widths(least: list[float], most: list[float], room: float) -> list[float]:
    """Spare room goes to the columns that would wrap. A narrow table is not stretched far."""
    share = min(1, max(0, room - sum(least)) / (sum(most) - sum(least) or 1))
    widths = [low + share * (high - low) for low, high in zip(least, most, strict=True)]
    return [width * min(1.8, room / sum(widths)) for width in widths]


def clipped(text: str, width: float, size: float, lines: int) -> str:
    """The text, or as much of its start as these lines hold."""
    whole = wrapped(text, width, size)
    if len(whole) <= lines:
        return text
    return " ".join(whole[:lines])[:-1].rsplit(" ", 1)[0].rstrip(",;:.") + "…"


def abridged(label: str, letters: int) -> str:
    """A label without its middle: the questions of a grid begin alike, and differ at the end."""
    if len(label) <= letters:
        return label
    start, end = label[: letters // 3], label[len(label) - 2 * letters // 3 + 2 :]
    return f"{start.rsplit(' ', 1)[0]} … {end.split(' ', 1)[-1]}"


def formatted(value: float, spec: str) -> str:
    """A value that rounds to nothing has no sign."""
    spec = spec or (",.0f" if abs(value) >= 1000 else ".4g")
    words = format(round(value) if spec.endswith("d") else value, spec)
    return words if re.search("[1-9]", words) else words.lstrip("+-")


def numbered(names: list[str]) -> str:
    return "\n".join(f"{n}. {name}" for n, name in enumerate(names, 1))


def as_title(finding: str, width: float, size: float) -> tuple[str, str]:
    """A title of at most two lines, and what it leaves for the slide's body to say."""
    sentences = [each.strip() for each in SENTENCE.findall(" ".join(finding.split()))]
    if not sentences:
        return "", ""
    forms = [(" ".join(sentences[:n]), sentences[n:]) for n in range(len(sentences), 0, -1)]
    for letters in range(100, SHORTEST_LABEL - 1, -4):
        forms.append((with_short_labels(sentences[0], letters), sentences[1:]))
    for title, rest in forms:
        if len(wrapped(title, width, size)) <= 2:
            return title, " ".join(rest)
    return clipped(forms[-1][0], width, size, 2), " ".join(sentences)


def with_short_labels(sentence: str, letters: int) -> str:
    return QUOTED.sub(lambda label: abridged(label[0], letters), sentence)
