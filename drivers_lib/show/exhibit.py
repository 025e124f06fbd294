"""An exhibit is a value: Jupyter displays it, a build exports its record, and a test reads it."""

import math
import os
from collections.abc import Iterator
from importlib.resources import files

import numpy as np
import pandas as pd
from IPython.display import display
from markupsafe import Markup

from drivers_lib.core.records import BUILDING, MIME

STYLES = Markup(files(__package__).joinpath("blocks.css").read_text(encoding="utf-8"))
Record = dict[str, object]


class Exhibit:
    """Every text in an exhibit is plain, and is shown as typed."""

    def render(self) -> tuple[Markup, Record | None]:
        """The HTML, and the record from which a build makes the other files."""
        raise NotImplementedError

    def blocks(self) -> Iterator["Exhibit"]:
        yield self

    def show(self) -> None:
        """Display it now, as Jupyter does at the end of a cell."""
        styled = bool(os.environ.get(BUILDING))  # a report's page has the styles
        for block in self.blocks():
            styled = block.send(styled=styled) or styled

    def send(self, *, styled: bool) -> bool:
        """Make one output of the cell. Returns whether it had anything to see."""
        html, record = self.render()
        bundle: Record = {"text/html": _framed(html, styled=styled)} if html else {}
        if record is not None:
            bundle[MIME] = _plain(record)
        display(bundle, raw=True)
        return bool(html)

    def _ipython_display_(self) -> None:
        self.show()

    def _repr_html_(self) -> str:
        return _framed(Markup().join(block.render()[0] for block in self.blocks()), styled=False)


def _framed(html: Markup, *, styled: bool) -> str:
    styles = "" if styled else f"<style>{STYLES}</style>"
    # The last two classes stop Jupyter from reading dollar signs as a formula.
    return f'<div class="drivers tex2jax_ignore mathjax_ignore">{styles}{html}</div>'


def captioned(
    kind: str, body: Markup, caption: str, finding: str, note: str, base: str, folded: bool = False
) -> Markup:
    """A table or a figure: its finding, its caption, its body, its note and its base."""
    above, *below = (
        Markup('<p class="{}">{}</p>').format(part, words) if words else ""
        for part, words in (("finding", finding), ("note", note), ("note base", base))
    )
    body = Markup('<div class="scroll">{}</div>{}{}').format(body, *below)
    if folded:
        body = Markup("<details><summary>{}</summary>{}</details>").format(caption, body)
    else:
        body = Markup("<figcaption>{}</figcaption>{}").format(caption, body)
    return Markup('<figure class="{}">{}{}</figure>').format(kind, above, body)


def _plain(value: object) -> object:
    """Strict JSON at full precision; what is missing or infinite becomes null."""
    if isinstance(value, dict):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple | np.ndarray | pd.Series | pd.Index):
        return [_plain(item) for item in value]
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if value is None or value is pd.NA or value is pd.NaT:
        return None
    return value if isinstance(value, str | int) else str(value)
