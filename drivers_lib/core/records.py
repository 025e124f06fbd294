"""What `show` and `report` agree on: how a cell's output carries its data.

Showing anything also stores a JSON record under MIME, with a `kind`: title, findings, caution,
table, figure or attachment. Every file that a build writes is read from those records.
"""

import os

MIME = "application/vnd.drivers.record+json"

# Set in the kernel of a build, where nobody can move a widget.
BUILDING = "DRIVERS_BUILDING"
# In a batch, the column whose values the reports are for.
FOR_EACH = "DRIVERS_FOR_EACH"
# A brand's colours, comma-separated, which take the first places of the palette.
BRAND_COLORS = "DRIVERS_COLORS"

# After Okabe and Ito: distinct under the common kinds of colour blindness.
COLORS = ("#0b6aa2", "#d55e00", "#009e73", "#e69f00", "#cc79a7", "#56b4e9", "#6b5b95", "#7f7f7f")


def palette() -> list[str]:
    brand = list(filter(None, os.environ.get(BRAND_COLORS, "").split(",")))
    return [*brand, *COLORS[len(brand) :]]
