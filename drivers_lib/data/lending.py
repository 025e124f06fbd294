"""Columns that a lender may not or cannot use to decide, as far as their names show it."""

import re
from collections.abc import Mapping

from drivers_lib.data.names import words_of

_PROTECTED = re.compile(
    r"\b(sex|gender|(fe)?male|race|ethnic(ity)?|religio(n|us)|marital|married|nationality"
    r"|hispan(ic)?|latin[oa]|afam|african american)\d*\b"
)
_GROUP = re.compile(r"(is )?(black|white|non ?white|asian|minority)")  # a black list is none
_REPAID = re.compile(
    r"(total |amount )?(paid|repaid|received|rec) (total|amount|principal|prncp|int|interest|late)"
    r"( \w+)?|(total|amount|principal|interest) (paid|repaid|pymnt|recovered)( inv)?"
    r"|(last|next) (pymnt|payment) (d|date|amnt|amount)|out prncp( inv)?|outstanding principal"
    r"|recoveries|collection recovery fee|(charged?|write|written) ?off (date|amount)"
    r"|(hardship|debt settlement) flag|last fico range (high|low)"
)
_REPAID_TOO = re.compile(r"(current |outstanding |loan )?balance")  # alone, it may be an account's


def protected_among(labels: Mapping[str, str]) -> list[str]:
    """Of columns with their labels, those for sex, race, religion and the like."""
    return [
        name
        for name, texts in _texts(labels).items()
        if any(_PROTECTED.search(text) or _GROUP.fullmatch(text) for text in texts)
    ]


def known_after_lending(labels: Mapping[str, str]) -> list[str]:
    """Of columns with their labels, those that record how the loan itself was repaid."""
    texts = _texts(labels)
    sure = [name for name in texts if any(map(_REPAID.fullmatch, texts[name]))]
    return sure + [name for name in texts if sure and any(map(_REPAID_TOO.fullmatch, texts[name]))]


def _texts(labels: Mapping[str, str]) -> dict[str, list[str]]:
    return {k: [" ".join(words_of(text)) for text in (k, label)] for k, label in labels.items()}
