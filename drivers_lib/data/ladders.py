"""The customary worded scales, by which answers get their numbers."""

import re
from collections.abc import Iterator, Mapping
from itertools import chain, product

from drivers_lib.data.leanings import leaning
from drivers_lib.data.names import fold

Scale = dict[int, str]
# Steps from the lowest up, each with its wordings, of which the first is the customary one.
Ladder = list[list[str]]

FULL_SCALE, LONGEST_SCALE = 5, 9
_POLES = [
    *(("disagree", "agree"), ("dissatisfied", "satisfied"), ("difficult", "easy")),
    *(("dislike", "like"), ("negative", "positive"), ("oppose", "support")),
    *((f"un{high}", high) for high in ("satisfied", "likely", "important", "happy", "helpful")),
    *((f"un{high}", high) for high in ("friendly", "safe", "comfortable", "clear")),
]
# Tried last, since their upper halves are more often whole scales.
_RARER_POLES = [
    *(("bad", "good"), ("useless", "useful"), ("displeased", "pleased")),
    *((f"in{high}", high) for high in ("appropriate", "effective", "competent", "adequate")),
    *((f"un{high}", high) for high in ("reasonable", "professional", "fair", "interested")),
]
_SAME = {
    **dict.fromkeys(["strongly", "highly", "very much"], "very"),
    **dict.fromkeys(["completely", "totally"], "extremely"),
    **dict.fromkeys(["tend to", "rather"], "somewhat"),
    **dict.fromkeys(["fairly", "mostly"], "moderately"),
    **dict.fromkeys(["not so", "not too"], "not very"),
    **{"a little": "slightly", "at all": "not at all"},
}
_DEGREE = "|".join(sorted({*_SAME, *_SAME.values(), "quite", "not"}, key=len, reverse=True))
_ANSWER = re.compile(rf"(?:({_DEGREE})\b)? ?(.*?) ?(?:\b({_DEGREE}))?")
_MILD = "somewhat|slightly|moderately|quite"
# The degrees on either side of the middle, from the outside in. An empty one is the bare word.
_SHORT = ["very,", "very,somewhat", "extremely,somewhat", f"very|extremely,|{_MILD}"]
_LONG = [
    *(f"very|extremely,,{_MILD}", f"extremely,very,|{_MILD}"),
    "extremely|very,moderately|quite,slightly|somewhat",
    "extremely|very,somewhat,slightly",
    "extremely,very,moderately,slightly",
]
_ONE_SIDED = [
    "not,somewhat,very",
    "not at all,not very,somewhat|moderately|quite|,very",
    "not at all|not,slightly|not very,moderately|somewhat|,very|quite,extremely",
    "not at all|not,slightly|not very,somewhat|moderately,|moderately|quite,very|extremely",
    "not at all|not,not very,slightly,somewhat|moderately,very|extremely",
    "not at all|not,not very|slightly,neutral,somewhat||moderately,very|extremely",
    "not at all,slightly|not very,somewhat,moderately|quite,very,extremely",
    "not at all,not very,slightly,somewhat,moderately,very,extremely",
]
_FAIR = "fair|average|ok|okay|neutral"
_WORDED = [
    f"poor|bad,{_FAIR},good",
    f"poor|bad,{_FAIR},good,excellent",
    f"poor|bad,{_FAIR},good,very good,excellent",
    "very poor|very bad,poor|bad,good,very good",
    f"very poor|very bad|terrible,poor|bad,{_FAIR},good,very good|excellent",
    "poor,fair|below average,average,good|above average,excellent",
    f"very poor|very bad|terrible,poor|bad,{_FAIR},good,very good,excellent",
    f"poor|bad,{_FAIR},good,very good,excellent,outstanding",
    f"very poor|very bad|terrible,poor|bad,{_FAIR},good,very good,excellent,outstanding",
    "hate,dislike,like,love",
    "hate,dislike,neutral,like,love",
    "much worse,worse|somewhat worse,about the same|the same,better|somewhat better,much better",
    "never,sometimes,always",
    "never,rarely|seldom,sometimes|occasionally,often|frequently",
    "never,sometimes,usually,always",
    "never,rarely|seldom,sometimes|occasionally,often|frequently|usually,always|very often",
    "never,rarely|seldom,sometimes|occasionally,often,very often,always",
    "never,rarely|seldom,occasionally,sometimes,often|frequently,very often|usually,always",
]
# These are matched word for word.
_VERBATIM = [
    "never,sometimes,about half the time,most of the time,always",
    "none at all|not at all|none,a little,a moderate amount,a lot,a great deal",
    "definitely not|definitely no,probably not|probably no,might or might not|maybe|neutral,"
    "probably yes|probably,definitely yes|definitely",
    "definitely false,probably false,neutral,probably true,definitely true",
    "low,medium|moderate,high",
    "low,medium|moderate,high,very high",
    "very low,low,medium|moderate|average|neutral,high,very high",
    "1 star,2 stars,3 stars,4 stars,5 stars",
    "far short of expectations,short of expectations,equals expectations|meets expectations,"
    "exceeds expectations,far exceeds expectations",
    "dislike a great deal,dislike somewhat,neutral,like somewhat,like a great deal",
    "dislike a great deal,dislike a moderate amount,dislike a little,neutral,like a little,"
    "like a moderate amount,like a great deal",
    "does not describe me,describes me slightly well,describes me moderately well,"
    "describes me very well,describes me extremely well",
]
_COMPARED = [
    ("below average", "average", "above average"),
    ("worse", "about the same", "better"),
    ("lower", "about the same", "higher"),
    ("less", "about the same", "more"),
]
_INTENT = re.compile(r"(?:definitely|probably) (will|would)(?: not)?(.*)")
_UNSURE = ("not sure", "unsure", "undecided")
_KNOWN = frozenset(re.split("[,|]", ",".join(_WORDED)))


def numbered(answers: Mapping[str, list[str]]) -> dict[str, Scale]:
    """For each column whose answers are steps of a known scale, that whole scale from 1 up."""
    few = {name: words for name, words in answers.items() if 2 <= len(words) <= LONGEST_SCALE}
    alone = {words: _own_scale(words) for words in set(map(tuple, few.values())) if words[2:]}
    own = {name: scale for name, words in few.items() if (scale := alone.get(tuple(words)))}
    batteries: dict[str, dict[tuple[str, ...], bool]] = {}
    for name, scale in own.items():
        shown, steps = batteries.setdefault(_stem(name), {}), tuple(scale.values())
        shown[steps] = shown.get(steps, False) or len(steps) == len(few[name]) >= FULL_SCALE
    found = {}
    for name, words in few.items():
        # A step that nobody chose for one question shows in the others of its battery.
        shown, spelled = batteries.get(_stem(name), {}), {fold(word): word for word in words}
        holding = [steps for steps in shown if spelled.keys() <= set(map(fold, steps))]
        if holding:
            whole = [steps for steps in holding if shown[steps]]
            steps = min(whole, key=len) if whole else max(holding, key=len)
            found[name] = {n: spelled.get(fold(step), step) for n, step in enumerate(steps, 1)}
    return found


def _stem(name: str) -> str:
    """Q5_1 and Q5b are of the battery Q5. Names without such a part all count as one battery."""
    found = re.match(r"\D*\d+(?=\D)", name)
    return found[0] if found else ""


def _own_scale(words: tuple[str, ...]) -> Scale | None:
    """The first ladder on which each answer has a step of its own."""
    texts = [fold(word.replace("_", " ")) for word in words]
    # Beside "Very sure", "Not sure" is an end.
    of_sureness = any(text.endswith("sure") and text not in _UNSURE for text in texts)
    unsure = [] if of_sureness else [text for text in texts if text in _UNSURE]
    texts = ["neutral" if text in unsure or text.startswith("neither") else text for text in texts]
    parts = list(map(_parts, texts))
    graded = [" ".join(part).strip() for part in parts]
    ladders = _ladders({topic for _, topic in parts} - {"neutral"})
    for keys, ladder in chain(product([graded], ladders), product([texts], _verbatim(texts))):
        places = {wording: n for n, step in enumerate(ladder, 1) for wording in step}
        chosen = {places[key]: word for key, word in zip(keys, words, strict=True) if key in places}
        if len(chosen) == len(words) and (not unsure or 2 * places["neutral"] == len(ladder) + 1):
            scale = {n: chosen.get(n) or _customary(step[0]) for n, step in enumerate(ladder, 1)}
            leans = leaning({float(n): step[0] for n, step in enumerate(ladder)})
            if leans and leans.direction < 0:  # "Very difficult" is the bad end
                return dict(enumerate(reversed(scale.values()), 1))
            return scale
    return None


def _verbatim(texts: list[str]) -> Iterator[Ladder]:
    yield from (_graded(steps, "") for steps in _VERBATIM)
    for low, middle, high in _COMPARED:
        for degrees in (
            "much|far,somewhat||slightly|a little",
            "much|far,moderately||somewhat,slightly|a little",
        ):
            yield [*_graded(degrees, low), [middle, "neutral"], *_graded(degrees, high)[::-1]]
    if intent := next(filter(None, map(_INTENT.fullmatch, texts)), None):
        will, act = intent.groups()
        no, yes = (_graded("definitely,probably", f"{verb}{act}") for verb in (f"{will} not", will))
        open_ones = [f"{may} or {may} not{end}" for may in ("might", "may") for end in (act, "")]
        yield [*no, [*open_ones, "neutral"], *yes[::-1]]


def _parts(answer: str) -> tuple[str, str]:
    """The degree, in its commonest word, and what it is a degree of."""
    if not (found := _ANSWER.fullmatch(answer)):
        return "", "neutral"
    degree = found[3] or found[1] or ""
    return _SAME.get(degree, degree), found[2]


def _ladders(topics: set[str]) -> Iterator[Ladder]:
    for low, high in _POLES:
        if topics <= {low, high}:
            yield [[low], ["neutral"], [high]]
            yield from _two_sided(_SHORT, low, high)
            yield [[low], ["neutral"], *_graded(",very,extremely", high)]
            yield from _two_sided(_LONG, low, high)
    if len(topics) == 1:
        yield from (_graded(degrees, min(topics)) for degrees in _ONE_SIDED)
    if all(topic in _KNOWN for topic in topics):
        yield from (_graded(steps, "") for steps in _WORDED)
    for low, high in _RARER_POLES:
        if topics <= {low, high}:
            yield from _two_sided([*_SHORT, *_LONG], low, high)


def _two_sided(choices: list[str], low: str, high: str) -> Iterator[Ladder]:
    for degrees in choices:
        below, above = _graded(degrees, low), _graded(degrees, high)[::-1]
        yield [*below, *above]
        yield [*below, ["neutral"], *above]


def _graded(degrees: str, topic: str) -> Ladder:
    return [
        [each if each == "neutral" else f"{each} {topic}".strip() for each in step.split("|")]
        for step in degrees.split(",")
    ]


def _customary(wording: str) -> str:
    return re.sub(
        r"^very (?=(dis)?(agree|like)$|oppose|support)", "strongly ", wording
    ).capitalize()
