"""The report's first screen: the cases against the usual prediction, and what moves them."""

from drivers_lib import show
from drivers_lib.core.errors import listing
from drivers_lib.data import phrases
from drivers_lib.explanations.result import ExplainedModel
from drivers_lib.explanations.sections import findings
from drivers_lib.explanations.sections.cases import USUAL, story, unseen, with_usual
from drivers_lib.explanations.sections.wording import Scale, client_scale
from drivers_lib.show.amounts import titled

MOST_STORIES, MOST_BARS = 3, 10


@show.section
def summary(result: ExplainedModel, title: str = "", note: str = "") -> show.Exhibits:
    """The title, the cases' predictions, and what moves them most, with any `note` under them.

    >>> from drivers_lib import explanations
    >>> explanations.summary(explanations.example()).exhibits[1].level.label
    'The usual prediction of “overall”'
    """
    subject, study, scale = result.subject, result.subject.study, client_scale(result.subject)
    yield show.Title(
        title or f"Explaining predictions of “{subject.outcome.question}”",
        phrases.subtitle(study, show.count(study.X.shape[1], "predictor")),
        phrases.base_line(study),
        subject.outcome.question,
    )
    cautions = [show.Caution(note)] if note else []
    strangers = "None of the cases that were listed belongs to this report."
    strangers = strangers if result.made_up and result.asked else ""
    if not subject.predicts:
        yield show.Findings(
            f"The model predicts no better than {findings.accuracy_of(subject).guess.lower()}, "
            "as far as these data can show.",
            ["Its reasons are in the appendix, and should not be acted on.", strangers],
        )
        yield from cautions
        return
    levels, amounts = scale.for_clients(with_usual(result))
    cases = range(0 if result.made_up else min(MOST_STORIES, len(result.local.X)))
    low, high = amounts.level(levels.iloc[:-1].min()), amounts.level(levels.iloc[:-1].max())
    who = "three made-up profiles" if result.made_up else f"the {len(levels) - 1} cases"
    reach = f"The predictions for {who} run from {low} to {high}."
    if len(levels) == 2:
        reach = findings.case_title(result, 0, scale)
    elif low == high:
        reach = f"The predictions for {who} are all {low}."
    leader = f"{findings.leader(result)}."
    yield show.Findings(
        leader if result.made_up else reach,
        [
            strangers,
            *(story(result, row, scale) for row in cases),
            show.sentences("" if result.made_up else leader, _sizes(result, scale)),
            scale.meaning,
            show.sentences(
                findings.accuracy_finding(subject),
                findings.accuracy_of(subject).note if subject.outcome.two_valued else "",
                findings.doubt(subject),
            ),
            "These figures describe the model. They do not show what would happen if a predictor "
            "were changed in real life.",
        ],
        level=show.Level(
            amounts.level(levels.iloc[-1]),
            "" if scale.meaning else phrases.scale_words(study.codebook[study.target]),
            "The usual score"
            if subject.noun == "scorecard"
            else f"{USUAL} of “{subject.outcome.label}”",
        ),
    )
    yield from cautions
    for row in cases:
        yield from unseen(result, row, scale)
    shown = levels.iloc[[*range(len(levels) - 1)[:MOST_BARS], -1]].to_frame("Prediction")
    axis = f"Prediction, {amounts.unit}" if amounts.unit else "Prediction"
    yield show.Figure(
        show.Chart("bar", shown, axis, format=amounts.format, muted=shown.index == USUAL),
        "Each prediction, beside the usual one",
        finding=titled(reach, "Each prediction, beside the usual one"),
        note=show.sentences(
            findings.PROFILES if result.made_up else "",
            f"The first {MOST_BARS} cases are shown." if len(shown) < len(levels) else "",
        ),
        slide=True,
    )


def _sizes(result: ExplainedModel, scale: Scale) -> str:
    top = result.importance.query("share > 0").head(3)
    moves = listing(
        f"{scale.change(size, '')} for “{label}”"
        for label, size in zip(top["label"], top["mean_absolute"], strict=True)
    )
    what = "move in the odds" if scale.log_odds else "move"
    return f"The average {what}, up or down, is {moves}." if moves else ""
