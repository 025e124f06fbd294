"""One variable's settings."""

from typing import Literal, get_args, get_origin

from ipywidgets import Dropdown, Text, Widget

from drivers_lib.edit.page.controls import Context, Panel, box, heading, html, show
from drivers_lib.scorecard.bins import Bins
from drivers_lib.scorecard.editing.rebinning import as_typed, is_held
from drivers_lib.scorecard.settings import BinSettings

# By section: each setting's label, and the tip that explains it.
SECTIONS = {
    "Binning": {
        "treatment": ("Treatment", "Whether values are quantities, ranks or mere names"),
        "method": ("Binning type", "How the bins are found"),
        "tail_share": ("Each tail, %", "The rows at each end that equal widths set aside"),
        "measure": ("Measure", "What optimal bins maximise"),
        "trend": ("Trend", "The shape that the target rate must have"),
    },
    "Fine classing": {
        "fine_bins": ("Fine bins", "About how many pieces the search starts from"),
        "min_category_count": ("Pool if under", "Categories with fewer rows are pooled first"),
    },
    "Coarse classing": {
        "max_bins": ("Most bins", "Not counting missing and special values"),
        "min_bin_share": ("Least size, %", "The smallest share of rows in a bin"),
        "min_bin_count": ("Least size, rows", "The fewest rows in a bin"),
        "neighbour_p_value": ("Differ at p", "Neighbours must differ at this level, such as 0.05"),
    },
    "Missing and special values": {
        "missing": ("Missing values", "Excluded ones get a WoE of 0, and count in no total"),
        "special_codes": ("Special codes", "Values that get a bin each, as in: -1; 999"),
    },
}
# The choices that a menu does not call by their own names.
WORDS = {"auto": "Automatic", "iv": "IV", "chi_square": "Chi-square", "none": "Any"}
WORDS |= {"separate": "Own bin", "nearest": "Nearest rate"}
BY_HAND = (
    "Manual, locked or overridden bins stay, and are checked against these settings. "
    "Optimise applies the settings instead."
)


class SettingsPanel:
    def __init__(self, context: Context) -> None:
        self.fields: dict[str, Widget] = {}
        self.by_hand = html("hint", BY_HAND)
        sections = []
        for title, settings in SECTIONS.items():
            parts = [heading(title)]
            for key, (label, tip) in settings.items():
                panel = Panel(context)
                self.fields[key] = self._field(panel, key, label, tip)
                parts += [self.fields[key], panel.problem]
            sections.append(box("settings", *parts))
        self.fields["neighbour_p_value"].placeholder = "off"
        self.fields["special_codes"].placeholder = "none"
        self.box = box("card sections", *sections, self.by_hand)

    def _field(self, panel: Panel, key: str, label: str, tip: str) -> Widget:
        def action(typed: str) -> None:
            panel.context.session.set(panel.context.name, key, typed)

        kind = BinSettings.model_fields[key].annotation
        if get_origin(kind) is not Literal:
            return panel.field(Text, label, action, tooltip=tip)
        options = [(WORDS.get(v, v.replace("_", " ").capitalize()), v) for v in get_args(kind)]
        return panel.field(Dropdown, label, action, tooltip=tip, options=options)

    def draw(self, bins: Bins) -> None:
        for key, field in self.fields.items():
            field.value = as_typed(bins.settings, key)
        self.fields["trend"].disabled = not bins.ordered
        show(self.fields["tail_share"], bins.settings.method == "winsorized")
        show(self.fields["min_category_count"], not bins.ordered)
        show(self.by_hand, is_held(bins))
