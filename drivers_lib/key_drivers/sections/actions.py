"""What to do: importance against performance, and what the model expects from a change."""

from drivers_lib import show
from drivers_lib.key_drivers.advice import FEWEST_ON_MAP, Advice
from drivers_lib.key_drivers.result import KeyDrivers
from drivers_lib.key_drivers.sections import wording
from drivers_lib.key_drivers.sections.wording import FIELDS, leading_note, quoted
from drivers_lib.show import number
from drivers_lib.show.numbers import fixed

MOST_GAINS = 10
MOST_MAP_CHARACTERS, LONGEST_MAP_LABEL = 600, 60  # beyond these, labels would collide or be cut


@show.section
def actions(result: KeyDrivers) -> show.Exhibits:
    """The priority map and the what-if, which has sliders in Jupyter.

    >>> from drivers_lib import key_drivers
    >>> key_drivers.actions(key_drivers.example()).tables["what_if"].frame["predictor"].iloc[0]
    'Q18a'
    """
    advice = result.advice
    if advice.standings.empty:
        return
    yield show.Heading("What to do")
    if advice.direction < 0:
        inferred = ", since it falls as the ratings rise" if result.goal == "auto" else ""
        yield show.Text(f"The aim is taken to be less of “{result.outcome.label}”{inferred}.")
    if len(advice.standings) >= FEWEST_ON_MAP:
        yield from _map(result)
    yield from _what_if(result)
    yield show.Live(lambda: sliders(result))


@show.section
def advice_overview(advice: Advice) -> show.Exhibits:
    table, caption = advice.what_if(), "The expected change in the outcome if one driver improves"
    bars = table.head(MOST_GAINS).set_index("label")[["change"]]
    yield show.Figure(show.Chart("bar", bars), caption)
    columns = FIELDS.pick("label", "mean", {"step": "Move", "change": "Change"})
    yield show.Table("what_if", table, "Every driver", columns)


def priority_finding(result: KeyDrivers) -> str:
    if (first := result.advice.priorities).empty:
        return ""
    return f"Look first at {quoted(first['label'])}: important, but below average in performance."


def sliders(result: KeyDrivers) -> object:
    """The what-if as a widget: a slider for each leading driver, under the expected outcome."""
    from ipywidgets import FloatSlider, HBox, Label, VBox

    expected, readout, spec = result.analysis.expected, Label(), _outcome_format(result)
    steps = result.advice.standings["step"].head(wording.MOST_BARS).abs()
    controls = {str(k): FloatSlider(min=-2 * s, max=2 * s, step=s / 10) for k, s in steps.items()}
    now = number(expected({}), spec)

    def update(_: object = None) -> None:
        then = expected({name: control.value for name, control in controls.items()})
        readout.value = f"{result.outcome.label}: {now} now, {number(then, spec)} expected"

    rows = []
    for name, control in controls.items():
        control.observe(update, "value")
        rows.append(HBox([Label(result.study.label(name), layout={"width": "24em"}), control]))
    update()
    return VBox([readout, *rows, Label("Drag a slider to move everyone's answer by that much.")])


def _map(result: KeyDrivers) -> show.Exhibits:
    points, ratings = result.advice.performance, result.advice.shares_a_scale
    top, apart = points.head(wording.MOST_BARS), result.importance["label"].drop(points.index)
    lengths = top["label"].str.len()
    crowded = lengths.sum() > MOST_MAP_CHARACTERS or lengths.max() > LONGEST_MAP_LABEL
    spots = top[["performance", "share"]].set_axis(["Performance", "Share"], axis=1)
    axis = "Mean rating" if ratings else "Mean answer, from the worst given (0%) to the best (100%)"
    yield show.Figure(
        show.Chart(
            "scatter",
            spots.set_axis(top["rank" if crowded else "label"].astype(str)),
            axis,
            wording.SHARE_AXIS,
            format=".0%",
            x_format=".1f" if ratings else ".0%",
            crosshair=(points["performance"].mean(), points["share"].mean()),
        ),
        "Importance against performance" + (", numbered by rank" if crowded else ""),
        finding=priority_finding(result) or "No important driver clearly lags in performance.",
        note=show.sentences(
            leading_note(len(top), len(points)),
            "The dashed lines are the averages. Upper left: improve. Upper right: protect.",
            "Below the line: less at stake.",
            "" if apart.empty else f"Not on this scale: {quoted(apart)}.",
        ),
        slide=True,
    )
    if crowded:
        key = top[["rank", "predictor", "label", "share", "performance"]]
        performance = {"performance": (axis, ",.2f" if ratings else ".0%")}
        columns = FIELDS.pick({"rank": "Point"}, "label", "share", performance)
        yield show.Table("map", key, "The points on the map", columns, slide=True)


def _outcome_format(result: KeyDrivers) -> str:
    """Enough decimals to show a hundredth of the outcome's standard deviation."""
    return ".1%" if result.outcome.two_valued else fixed(2 * result.analysis.moments.spread[-1])


def _what_if(result: KeyDrivers) -> show.Exhibits:
    advice, spec, drivers = result.advice, _outcome_format(result), len(result.advice.standings)
    table = advice.what_if(wording.MOST_ROWS)
    table["move"] = [
        number(step, "+,.0f" if abs(step) >= 100 else "+.3g") for step in table["step"]
    ]
    change, header, change_spec = "change", "Change", f"+{spec}"
    if result.outcome.two_valued:
        table["points"] = 100 * table["change"]
        change, header, change_spec = "points", "Change, in points", "+.1f"
    best, top = table.iloc[0], table.head(MOST_GAINS)
    bars = top[change].set_axis(top["label"] + " (" + top["move"] + ")").to_frame(header)
    model = wording.FAMILIES[result.outcome.family].predictor
    yield show.Figure(
        show.Chart("bar", bars, header, format=change_spec),
        f"What the {model} model expects of “{result.outcome.label}” if one driver improves",
        finding=f"Improving “{best['label']}” goes with the largest gain: from "
        f"{number(result.analysis.expected({}), spec)} to {number(best['expected'], spec)}.",
        note=show.sentences(
            leading_note(len(top), drivers),
            "Everyone who answered moves by one point (a standard deviation, if the driver is no",
            "rating), but not past the scale's end.",
        ),
        slide=True,
    )
    yield show.Caution(
        "These figures show association, not cause. People who give better answers on one driver",
        "differ in other ways too, so a real change may move the outcome less, or not at all.",
        "Test a change before you promise its effect.",
    )
    answered = ["answered"] if result.analysis.design.has_gaps else []
    effects = {"expected": ("Outcome", spec), change: (header, change_spec)}
    backwards = advice.direction * table["change"] < 0
    yield show.Table(
        "what_if",
        table,
        "The expected outcome if one driver moves and the others stay",
        FIELDS.pick("label", "mean", *answered, "move", effects),
        marks={change: backwards},
        note=show.sentences(
            leading_note(len(table), drivers),
            "A marked change is an artefact of overlap, not advice." if backwards.any() else "",
        ),
    )
