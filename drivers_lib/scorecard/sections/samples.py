"""Who is in the model: the samples, and what became of every row."""

import pandas as pd

from drivers_lib import show
from drivers_lib.core.errors import listing
from drivers_lib.scorecard.result import Validation
from drivers_lib.scorecard.samples import Samples
from drivers_lib.scorecard.sections.wording import FIELDS, status_names, target, terms

ROWS = {"rows": ("Rows", ",.0f")}
STEPS = {"file": "{}", "out": "Less: {}", "twice": "Plus: {}", "sample": "Sample: {}"}


@show.section
def describe_samples(result: Validation) -> show.Exhibits:
    """Where the samples came from, and how large they are.

    >>> from drivers_lib import scorecard
    >>> scorecard.describe_samples(scorecard.example()).tables["samples"].frame["targets"].tolist()
    [210.0, 90.0]
    """
    table, words = result.sizes, [_statuses(result), result.origin]
    is_weighted = (result.main.sampled.weights != 1).any()
    if result.developed:
        words.append("Bins, selection and points use the training sample alone.")
    if is_weighted and result.main.is_sampled:
        words.append(
            "Weights are sampling weights: counts are scaled to the effective sample size."
        )
    elif is_weighted:
        words.append("Weights are frequencies: a row of weight 3 counts as three cases.")
    if rate := result.model.scaling.population_rate:
        words += [
            f"In the population, the {terms(result).rate} is {100 * rate:.3g}%. The points allow",
            "for that, and so does validation, which reweights the development file's samples.",
            "Other files count as they are.",
        ]
    yield show.Heading("Samples", name="samples")
    yield show.Text(*words)
    if result.samples:
        yield _waterfall(result.samples)
    unknown = {"no_outcome": ("No outcome", ",.0f")} if table["no_outcome"].any() else {}
    fields = "sample", "count", unknown, "targets", "rate", {"mean_score": ("Mean score", ".0f")}
    yield show.Table("samples", table, "The samples", terms(result).fields.pick(*fields))


@show.section
def overview(samples: Samples) -> show.Exhibits:
    rows = [(s.name, len(s.X), s.events.sum()) for s in (samples.training, *samples.held_out)]
    table = pd.DataFrame(rows, columns=["sample", "rows", "targets"])
    columns = FIELDS.pick("sample", ROWS, "targets")
    yield show.Table("samples", table, "The samples, unweighted", columns, note=samples.origin)


def _waterfall(samples: Samples) -> show.Table:
    table = samples.waterfall
    steps = table[["step", "kind"]].to_numpy()
    words = [STEPS[k].format(s if k == "file" else s[0].lower() + s[1:]) for s, k in steps]
    caption = "What became of every row"
    return show.Table("waterfall", table.assign(words=words), caption, {"words": "Step"} | ROWS)


def _statuses(result: Validation) -> str:
    model = result.model
    if not model.statuses:
        return f"The outcome is {target(result)}; a high score says that it is unlikely."
    bad, good, neither = (
        listing(map("“{}”".format, status_names(result, values)), most=12, last="or")
        for _, values in model.statuses
    )
    return show.sentences(
        bad and f"A case is bad if its {model.target_label} is {bad}.",
        good and f"One that is {good} is good.",
        neither and f"One that is {neither} is indeterminate, and counts as neither.",
        "A high score says that bad is unlikely.",
    )
