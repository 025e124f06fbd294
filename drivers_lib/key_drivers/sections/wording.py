"""The words and formats that the key-driver sections share."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from drivers_lib.core.outcome import Family
from drivers_lib.show import Chart, Fields

MOST_ROWS = 40  # in any table but the main one
MOST_BARS = 30
SHARE_AXIS = "Share of what the drivers explain"
MARGINS = "Lines show the margin of error."
FIELDS = Fields(
    label="Driver",
    rank="Rank",
    share=("Share", ".1%"),
    interval="95% interval",
    ranks="Likely rank",
    above="Clearly above",
    pooled_share=("Pooled share", ".1%"),
    share_error=("Sampling error", ".2%"),
    group_label="Group",
    members="Drivers",
    leader="Leading driver",
    correlation=("Correlation", ".2f"),
    beta=("Beta", ".3f"),
    beta_error=("Standard error", ".3f"),
    net_effect=("Net effect", ".3f"),
    net_share=("Share", ".1%"),
    adjusted_beta=("Adjusted beta", ".3f"),
    coefficient="Per unit",
    shapley=("Net effect", ".3f"),
    level="Category",
    baseline="Compared with",
    vif=("VIF", ".1f"),
    closest="Closest driver",
    closeness=("With that one", ".2f"),
    mean=("Mean now", ",.2f"),
    answered=("Answered by", ".0%"),
    letter="Key",
    respondents=("Base", ",.0f"),
    effective=("Effective base", ",.0f"),
    r2=("R²", ".2f"),
    model="Model",
    auc=("AUC", ".3f"),
    concordance=("Concordance", ".3f"),
    error=("Standard error", ".3f"),
    wins=("Splits won", ".0f"),
)


@dataclass(frozen=True)
class FamilyWords:
    model: str  # with its article
    method: str  # follows the model's name, with a place for its fit
    ordinary: str
    effect: str  # the heading of its coefficients
    beta: str
    filling: str = ""
    other_measures: str = ""


_LOGISTIC = FamilyWords(
    model="a logistic regression",
    method="and its fit is McFadden's R², here {:.3f}. That tends to be lower than a linear "
    "model's R².",
    ordinary="Logistic regression",
    effect="Log odds",
    beta="A beta is the change in the log odds for one standard deviation of the driver.",
    filling="The logistic fits take each gap at its mean given the row's other drivers.",
    other_measures="Johnson, CAR and net effects come from a linear model of the outcome.",
)
FAMILIES = {
    Family.LINEAR: FamilyWords(
        model="a linear regression",
        method="with an R² of {:.3f}. The adjusted coefficients are those whose net effects equal "
        "the Shapley values.",
        ordinary="Ordinary least squares (OLS)",
        effect="OLS",
        beta="A net effect is beta times correlation; net effects add up to R².",
    ),
    Family.LOGISTIC: _LOGISTIC,
    Family.ORDINAL: replace(
        _LOGISTIC,
        model="an ordinal regression (ordered logit)",
        method=f"{_LOGISTIC.method} The model uses only the order of the answers, and assumes that "
        "a driver multiplies the odds of a higher answer alike at every step of the scale.",
        ordinary="Ordered logit",
        effect="Log odds of a higher answer",
        beta="A beta is the change in the log odds of a higher answer for one standard deviation "
        "of the driver.",
        filling="The ordered logits take each gap at its mean given the row's other drivers.",
    ),
}


def shortened(label: str) -> str:
    """One line. The middle goes, since the questions of a battery differ at their ends."""
    return label if len(label) <= 46 else f"{label[:15].rstrip()} … {label[-28:].lstrip()}"


def bars(
    table: pd.DataFrame,
    field: str,
    spec: str,
    axis: str = "",
    muted: pd.Series | np.ndarray | None = None,
) -> Chart:
    """A bar for each row, named by the index, with a line from any `low` to its `high`."""
    low, high = table.get("low"), table.get("high")
    return Chart("bar", table[[field]], axis, format=spec, low=low, high=high, muted=muted)


def leading_note(shown: int, drivers: int) -> str:
    return f"The {shown} leading drivers of {drivers} are shown." if shown < drivers else ""
