"""A study's branding, which HTML, PDF and slides share."""

from dataclasses import dataclass

from drivers_lib.core.records import COLORS


@dataclass(frozen=True)
class Brand:
    client: str = ""
    author: str = ""
    footer: str = ""
    colors: tuple[str, ...] = ()
    logo: bytes = b""
    template: bytes = b""

    @property
    def palette(self) -> tuple[str, ...]:
        return self.colors + COLORS[len(self.colors) :]

    @property
    def credits(self) -> str:
        """'Prepared for the client by the author', as far as they are known."""
        client, author = self.client and f" for {self.client}", self.author and f" by {self.author}"
        return f"Prepared{client}{author}" if client or author else ""
