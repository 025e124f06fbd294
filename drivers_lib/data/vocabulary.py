"""The words by which answers show what they are: no answer, yes or no, a rating, or a band."""

import re
from collections import Counter
from collections.abc import Collection, Iterable

from drivers_lib.data.bands import are_all_bands
from drivers_lib.data.leanings import step_of
from drivers_lib.data.names import simplified
from drivers_lib.data.numerals import NO_NUMBER

# A phrase may go on ("Don't know / not sure"). A word that could start a name must stand alone.
_NO_ANSWER = re.compile(
    r"(i |ich |je |ik )?(do ?n.?t (know|remember|recall)|do not (know|remember|recall)"
    r"|(can.?t|cannot) (say|remember|recall)|not (applicable|asked|answered|stated|sure(?! at all))"
    r"|does(n.?t| not) apply|no (answer|opinion|response)|(prefer|(would )?rather) not"
    r"|(refused?|declined?) to (answer|say|state)|refused|refusal"
    r"|(never|did ?n.?t|did not|have ?n.?t|have not) used?"
    r"|weiss (es )?nicht|keine (angabe|antwort|meinung)|nicht zutreffend"
    r"|ne sai[st] pas|ne se prononce pas|sans (opinion|reponse|objet)|non concernee?"
    r"|no (sabe|contesta|responde|aplica|lo se)|prefiero no|weet (het |ik )?niet"
    r"|geen (mening|antwoord)|niet van toepassing|non (so|sa|risponde|applicabile)|preferisco non"
    r"|nao (sei|sabe|respondeu|se aplica)|prefiro nao|sem (resposta|opiniao))\b"
    r"|(n/a|dk|dk/(na|ref)|missing|blank|skipped|inapplicable|unsure|refuse?|no se|ns/nc|nsp"
    r"|k\. ?a\.|n\.?v\.?t\.?)( ?[/(].*|\W*)$"
)
_YES_NO = {
    **{"yes": "no", "y": "n", "true": "false", "ja": "nein|nee|nej|nei", "oui": "non"},
    **{"si": "no", "sim": "nao"},
    **{yes: f"(not |un){yes}" for yes in ("selected", "checked", "ticked", "mentioned", "chosen")},
    **{yes: f"nicht {yes}" for yes in ("genannt", "gewahlt", "ausgewahlt")},
}
_UNWORDED = re.compile(r"\W*(-?\d\d?( stars?)?)?\W*")
_STRAYS = frozenset([*NO_NUMBER, "other", "none", "unknown", ""])


def means_no_answer(text: str) -> bool:
    return bool(_NO_ANSWER.match(simplified(text).lstrip("([")))


def yes_among(texts: list[str]) -> str | None:
    """The yes of two answers that are a yes and its no."""
    if len(texts) != 2:
        return None
    for yes, no in (texts, texts[::-1]):
        if (opposite := _YES_NO.get(simplified(yes))) and re.fullmatch(opposite, simplified(no)):
            return yes
    return None


def are_bands(labels: Iterable[str]) -> bool:
    """Whether labels are ordered amounts or frequencies, such as "18 to 24" or "Once a week"."""
    texts = [simplified(label) for label in labels if not is_stray(label)]
    return not all(map(_UNWORDED.fullmatch, texts)) and are_all_bands(texts)


def is_stray(label: str) -> bool:
    """Whether a label has no place among bands, as "Other" has none."""
    return simplified(label) in _STRAYS or means_no_answer(label)


def are_ordered(labels: Collection[str]) -> bool:
    return is_scale(labels) or are_bands(labels)


def is_scale(labels: Iterable[str]) -> bool:
    """Whether value labels are the steps of a rating, and not names, bands, or yes and no."""
    answers = [label for label in labels if not means_no_answer(label)]
    if yes_among(answers) or are_bands(answers):
        return False
    worded = [label for label in answers if not _UNWORDED.fullmatch(label.lower())]
    if len(worded) <= 3 and len(answers) - len(worded) >= 2:
        return True  # only the ends, and maybe the middle, have words
    steps = [step_of(label) for label in worded if simplified(label) not in ("yes", "no")]
    # "Poor value" and "Good value" share their other words; "Good Foods" and "Best Buy" do not.
    topics = Counter(step.topic for step in steps if step.pole or step.sign < 0)
    graded = sum(step.graded or topics[step.topic] > 1 for step in steps)
    return graded >= 2 and 2 * graded >= len(worded)
