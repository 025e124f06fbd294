"""What an export takes beside the notebook, and what it returns. Importing these costs nothing."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from drivers_lib.core.records import COLORS, Provenance


@dataclass(frozen=True)
class Brand:
    """A study's branding, which HTML, PDF, slides and Word share."""

    client: str = ""
    author: str = ""
    footer: str = ""
    colors: tuple[str, ...] = ()
    logo: bytes = b""
    template: bytes = b""
    word_template: bytes = b""

    @property
    def palette(self) -> tuple[str, ...]:
        return self.colors + COLORS[len(self.colors) :]

    @property
    def credits(self) -> str:
        """'Prepared for the client by the author', as far as they are known."""
        client, author = self.client and f" for {self.client}", self.author and f" by {self.author}"
        return f"Prepared{client}{author}" if client or author else ""


@dataclass(frozen=True)
class OwnWords:
    """The analyst's changes to one report. Sections are named as they were typed."""

    headline: str = ""
    comments: Mapping[str, str] = field(default_factory=dict)
    leave_out: tuple[str, ...] = ()


@dataclass(frozen=True)
class ReportDescription:
    title: str  # unless the notebook shows one
    subject: str  # with for_each, such as "Region: North"
    brand: Brand
    provenance: Provenance
    settings: Mapping[str, object]  # those that report.ipynb may state
    show_code: bool
    own_words: OwnWords = field(default_factory=OwnWords)


@dataclass(frozen=True)
class Built:
    title: str
    headline: str
    files: dict[str, bytes] = field(repr=False)
    warnings: list[str]
