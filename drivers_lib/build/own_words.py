"""Which of the params' headlines and comments belong to which report."""

from collections.abc import Mapping
from typing import Any

from drivers_lib.build.params import Params
from drivers_lib.build.progress import say
from drivers_lib.core.errors import DriversError, suggestion
from drivers_lib.data.names import fold
from drivers_lib.export.description import OwnWords

Typed = str | dict[str | float, str]  # for every report, or by for_each value
Labels = Mapping[object, str]  # of a batch's values


def own_words(params: Params, values: Mapping[str, Any]) -> OwnWords:
    """For the one report of params without for_each."""
    return own_words_by_value(params, values, {None: ""})[None]


def own_words_by_value(
    params: Params, values: Mapping[str, Any], labels: Labels
) -> dict[object, OwnWords]:
    """A job gets only its own value's words, so no other client's can reach its folder."""
    ours = {key: value for key, value in values.items() if key not in params.notebook.parameters}

    def spread(setting: str, typed: Typed) -> dict[object, str]:
        if isinstance(typed, str):
            return dict.fromkeys(labels, typed.strip())
        if not values.get("for_each"):
            raise DriversError(f"{setting}: expected text. Put quotes around text that holds ': '.")
        return _by_value(params.name, setting, typed, labels)

    headlines = spread("headline", ours.get("headline", ""))
    comments = {
        section: spread(f"comments: {section}", typed)
        for section, typed in ours.get("comments", {}).items()
    }
    return {
        value: OwnWords(
            " ".join(headlines.get(value, "").split()),
            {section: texts[value] for section, texts in comments.items() if texts.get(value)},
            tuple(ours.get("leave_out", [])),
        )
        for value in labels
    }


def _by_value(
    batch: str, setting: str, typed: dict[str | float, str], labels: Labels
) -> dict[object, str]:
    texts: dict[object, str] = {}
    for key, words in typed.items():
        meant = _values_called(key, labels)
        if isinstance(key, float) and any(isinstance(value, str) for value in meant):
            # YAML reads 1.10 as 1.1, which may be another client's code.
            raise DriversError(f"{setting}: the values of for_each are text, so quote them.")
        if len(meant) > 1:
            raise DriversError(f"{setting}: {key!r} could mean {len(meant)} values of for_each.")
        if not meant:  # a client may have left the data, and the others still need their reports
            advice, name = suggestion(key, labels.values()), repr(key).removesuffix(".0")
            say(f"unused   {batch}: {setting}: for_each has no value {name}. {advice}")
        elif meant[0] in texts:
            raise DriversError(f"{setting}: {labels[meant[0]]!r} is there twice. Keep one.")
        else:
            texts[meant[0]] = words.strip()
    return texts


def _values_called(key: str | float, labels: Labels) -> list[object]:
    """Those with this code or label. Letter case counts only where it tells two apart."""
    if isinstance(key, float):
        return [value for value in labels if key in (_number(value), _number(labels[value]))]
    exact = [value for value, label in labels.items() if key in (str(value), label)]
    return exact or [v for v, label in labels.items() if fold(key) in (fold(str(v)), fold(label))]


def _number(value: object) -> float | None:
    try:
        return float(str(value))
    except ValueError:
        return None
