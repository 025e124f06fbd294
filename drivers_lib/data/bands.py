"""Amounts and frequencies in words, such as "18 to 24" and "Once a week", and their order."""

import re
from math import inf

from drivers_lib.data.names import simplified

MOST_BANDS = 60
_DAYS = {"min": 1 / 1440, "hour": 1 / 24, "day": 1, "week": 7, "fortnight": 14, "month": 30}
_DAYS |= {"quarter": 90, "year": 360, "yr": 360}
_SIZES = {**_DAYS, "k": 1e3, "m": 1e6, "million": 1e6}
_ADVERBS = {"daily": "day", "annually": "year", **{f"{unit}ly": unit for unit in _DAYS}}
_COUNTS = {"once": 1, "twice": 2, "few": 3, "several": 3, "other": 2, "couple": 2}
_COUNTS |= {"two": 2, "three": 3, "four": 4, "five": 5, "six": 6}
_BELOW = r"[<≤]|\b(less|fewer|under|below|younger|^up to|unter|^bis|moins|menos)\b"
_ABOVE = r"[>≥+]|\b(more|over|above|older|plus|uber|mehr|mas)\b"
_JOINING = (
    r"\b(than|to|or|and|up|from|between|aged?|about|at least|old|ago|bis|als|und|oder|de|a)\b"
)
_NUMBER = re.compile(rf"((?:^-)?\d+(?:\.\d+)?)\+? ?(?:({'|'.join(_SIZES)})(?:ute)?s?\b)?")
_FREQUENCY = re.compile(
    rf"(?P<times>.*?)\b(?:a|per|every|each|most) (?P<every>.*?)\b(?P<unit>{'|'.join(_DAYS)})s?\b.*"
)
_SELDOM = {"never": 0, "less often": 1e-9, "less frequently": 1e-9, "rarely": 1e-9}


def are_all_bands(texts: list[str]) -> bool:
    """Whether all are frequencies, or all are amounts with at most one word for what they count."""
    if not 2 <= len(texts) <= MOST_BANDS:
        return False
    if _are_frequencies(texts):
        return True
    counted = set[str]()
    for text in (_digits(text) for text in texts if text != "never"):
        numbers = _amounts(text)
        rest = re.sub(f"{_BELOW}|{_ABOVE}|{_JOINING}", " ", _NUMBER.sub("0 ", text))
        opens = re.match(r"\W*((usd|eur|gbp|chf)\W*)?0 ", rest) and not re.search(r"\dx|\d/", text)
        if not opens or len(numbers) > 2 or numbers != sorted(numbers):
            return False
        counted.update(word[:4].rstrip("s") for word in re.findall(r"[^\W\d]+", rest))
    return len(counted) <= 1


def bands_in_order(texts: list[str]) -> list[str]:
    """From the least up. Texts without an amount come last."""
    frequencies = _are_frequencies([text for text in map(simplified, texts) if _rate(text) < inf])

    def place(text: str) -> tuple[float, int, list[float]]:
        text = _digits(simplified(text))
        amounts = [_rate(text)] if frequencies or text == "never" else _amounts(text) or [inf]
        side = bool(re.search(_ABOVE, text)) - bool(re.search(_BELOW, text))
        return amounts[0], side if len(amounts) == 1 else 0, amounts

    return sorted(texts, key=place)


def _digits(text: str) -> str:
    """Without the marks between thousands, and with a decimal point."""
    text = re.sub(r"^less than (a|an|one) ", "< 1 ", text)
    text = re.sub(r"(?<=\d)(?<!\b0)[,.' ](?=\d{3}\b)", "", text)
    return re.sub(r"(?<=\d),(?=\d)", ".", text)


def _amounts(text: str) -> list[float]:
    """The numbers in a text, on one unit. In "2 to 3 years", the 2 is years too."""
    found = [(float(number), unit) for number, unit in _NUMBER.findall(text)]
    last, shared = found[-1] if found else (0, "")
    return [n * _SIZES.get(unit or (shared if n <= last else ""), 1) for n, unit in found]


def _are_frequencies(texts: list[str]) -> bool:
    timed = [text for text in texts if text not in _SELDOM]
    return len(timed) >= 2 and all(_rate(text) < inf for text in timed)


def _rate(text: str) -> float:
    """Times a day, or infinity for a text that is no frequency."""
    text = re.sub(r"\w+ly", lambda m: f"a {_ADVERBS[m[0]]}" if m[0] in _ADVERBS else m[0], text)
    if not (found := _FREQUENCY.fullmatch(_digits(text))):
        return _SELDOM.get(text, inf)
    times, every = found["times"], found["every"]
    if "times" in every:  # "a few times a week"
        times, every = every, ""
    return _count(times) / (_count(every) or 1) / _DAYS[found["unit"]]


def _count(text: str) -> float:
    found = re.search(rf"\d+|\b({'|'.join(_COUNTS)})\b", text)
    return _COUNTS.get(found[0]) or int(found[0]) if found else 1
