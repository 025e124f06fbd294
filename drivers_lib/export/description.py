"""What an export takes beside the notebook, and what it returns. Importing these costs nothing."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from drivers_lib.core.records import Provenance
from drivers_lib.export.brand import Brand


@dataclass(frozen=True)
class ReportDescription:
    title: str  # unless the notebook shows one
    subject: str  # with for_each, such as "Region: North"
    brand: Brand
    provenance: Provenance
    settings: Mapping[str, object]  # those that report.ipynb may state
    show_code: bool


@dataclass(frozen=True)
class Built:
    title: str
    headline: str
    files: dict[str, bytes] = field(repr=False)
    warnings: list[str]
