"""Which way a scale's labels lean: the end that is good, or that says more."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

from drivers_lib.data.names import simplified

# Words are written as `simplified` leaves them. These take a prefix for their opposite:
_PRAISE = (
    "satisfied|satisfactory|happy|pleased|pleasant|clean|safe|friendly|helpful|useful|comfortable"
    "|acceptable|reliable|effective|efficient|convenient|professional|favou?rable|fair|clear"
    "|polite|attractive|appealing|healthy|adequate|like(?! me| you)|zufrieden|freundlich|tevreden"
    "|satisfaite?|satisfaisante?|satisfech[oa]|soddisfatt[oa]|satisfeit[oa]|content[eoa]?"
)
_AMOUNT = (
    "agree|likely|important|interested|familiar|confident|certain|relevant|frequently|selected"
    "|checked|wichtig|wahrscheinlich|belangrijk|waarschijnlijk|importante|probable|probabile"
    "|provavel|eens|acuerdo|accordo?"
)
_OPPOSITE = "(un|dis|in|im|on|des|me)"
_BEST = "excellent|outstanding|superb|perfect|best|love|delighted|^great$|ausgezeichnet"
_WORST = "terrible|awful|horrible|worst|hate|ungenugend|pes+im[oa]"
_GOOD = (
    f"{_PRAISE}|{_BEST}|good|better|easy|easier|positive|well$|gut|besser|einfach|hervorragend"
    "|goed|beter|uitstekend|makkelijk|bon|bonne|bien|facile?|buen[oa]|buon[oa]|bom|boa"
    "|e[xc]cel+ente|ot+im[oa]"
)
_BAD = (
    f"{_OPPOSITE}({_PRAISE})|{_WORST}|poor(ly)?|bad(ly)?|worse|difficult|hard|harder|dirty|rude"
    "|negative|disappointed|worried|painful|problem|schlecht(er)?|mangelhaft|schwierig|slecht(er)?"
    "|moeilijk|mauvaise?|dif+icile?|mal[oa]|(?<=muy )mal|(?<=tres )mal|cattiv[oa]|scars[oa]"
    "|ruim|mau"
)
_MORE = (
    f"{_AMOUNT}|high(er|est)?(?! school| education| degree)|more|most|above|over|exceeds?|yes|often"
    "|always|true|stimme|trifft|ja|oui|si|sim|concordo|immer|oft|hoch|toujours|souvent|siempre"
    "|sempre|altijd|vaak|hoog|alt[oa]"
)
_LESS = f"{_OPPOSITE}({_AMOUNT})|false|lehne|discordo"
_NOT = (
    r"not|\w+n t|no|none|nothing|never|rarely|seldom|hardly|low(er|est)?|less|least|below|under"
    "|(?<!a )little|nicht|kein|nein|nie|selten|wenig(er)?|niedrig|niet|nee|nooit|weinig|laag|pas"
    "|non|jamais|nada|nunca|nao|niente|nulla|mai|(?<!un )(?<!um )(peu|poco|pouco)|baj[oa]"
)
_MOST = (
    "very|extremely|strongly|completely|totally|highly|definitely|much|a lot|great (deal|extent)"
    "|at all|sehr|ausserst|voll(kommen)?|ganz|uberhaupt|gar|zeer|heel|helemaal|tres|tout|muy|mucho"
    "|totalmente|completamente|molto|muito"
)
_MILD = (
    "somewhat|slightly|fairly|quite|rather|mostly|moderately|probably|tend|a little|sometimes"
    "|occasionally|eher|etwas|ziemlich|plutot|assez|algo|bastante|abbastanza|redelijk"
    "|u[nm] (peu|poco|pouco)"
)
_MIDDLE = (
    "neither|neutral|undecided|maybe|^(average|ok|okay|medium|moderate)$|same|weder|teils|mittel"
    "|befriedigend|ausreichend|neutraal|noch|neutre|neutro|ni|nem|ne .+ ne|^regular$"
)
_FILLER = "a|an|the|to|or|than|i|it|is|would|will|do|average|zu|ab|und|mee|du|d|de|en|in|fait|per"
# Scales that are best in the middle, and "could not be better".
_MISLEADING = r"(?<!not )too|about right|just right|zu (viel|wenig|hoch)|trop|demasiado|could"
_CLAUSE = re.compile(r"[,;:(/=]|\s[-–—]\s")


class Leaning(NamedTuple):
    direction: int  # 1 if the high code is the good or "more" end, -1 if the low code is
    firm: bool  # whether the words judge, and do not only say more or less


class Step(NamedTuple):
    """What one label says."""

    pole: int  # 1 for "good" or "likely", -1 for "poor" or "unlikely", 0 without such a word
    firm: bool
    sign: int  # -1 if negated, 0 in the middle
    size: int  # from 1 for "slightly" to 3 for "very"
    topic: frozenset[str]  # the words that belong to no scale
    graded: bool  # whether it can only be a step of a scale


@lru_cache(4096)
def step_of(label: str) -> Step:
    """Only the first clause counts: "Poor, would not return" is not "not poor"."""
    clauses = (re.findall(r"[^\W\d_]+", part) for part in _CLAUSE.split(simplified(label)))
    text = " ".join(next(filter(None, clauses), []))
    judged = _has(_GOOD, text) - _has(_BAD, text)
    pole = judged or _has(_MORE, text) - _has(_LESS, text)
    sign = 0 if _has(_MIDDLE, text) else -1 if _has(_NOT, text) else 1
    size = 1 if _has(_MILD, text) else 2 + _has(f"{_MOST}|{_BEST}|{_WORST}|always", text)
    known = "|".join([_MIDDLE, _MOST, _MILD, _GOOD, _BAD, _MORE, _LESS, _NOT, _FILLER])
    topic = frozenset(re.sub(rf"\b({known})\b", "", text).split())
    graded = (len(text) > 1 and not topic) or _has(f"^({_MOST}|{_MILD}|neither)|at all", text)
    return Step(pole, bool(judged), sign, size, topic, graded)


def leaning(labels: Mapping[float, str]) -> Leaning | None:
    """The direction that a scale's ends show, if the steps between them agree."""
    texts = [labels[code] for code in sorted(labels) if re.search(r"[^\W\d_]", labels[code])]
    if len(texts) < 2 or any(_has(_MISLEADING, simplified(text)) for text in texts):
        return None
    first, *between, last = map(step_of, texts)
    low, high = _completed(first, last), _completed(last, first)
    if low is None or high is None or low.firm != high.firm:
        return None
    steps = [low, *(step for step in between if step.pole and step.sign), high]
    values = [step.pole * step.sign for step in steps if step.firm == low.firm]
    if values[0] == values[-1] and low.sign == high.sign == 1 and low.topic == high.topic:
        values = [step.pole * step.sign * step.size for step in steps]
    if values[0] == values[-1] or values not in (sorted(values), sorted(values, reverse=True)):
        return None
    return Leaning(1 if values[-1] > values[0] else -1, low.firm)


def _completed(end: Step, other: Step) -> Step | None:
    """An end such as "Not at all" speaks of whatever the other end does."""
    if end.pole and end.sign:
        return end
    opposes_nothing = other.sign == -1 and not other.pole and not other.topic
    if end.sign == 0 or end.topic <= other.topic or opposes_nothing:
        return end._replace(pole=other.pole or 1, firm=other.firm)
    return None


def _has(words: str, text: str) -> bool:
    return bool(re.search(rf"\b({words})\b", text))
