"""Sending HTML, and the record behind it, to a cell's output."""

import math
from typing import Any

import numpy as np
import pandas as pd
from IPython.display import display
from markupsafe import Markup

from drivers_lib.core.records import MIME


def emit(html: Markup | None, record: dict[str, Any] | None = None) -> None:
    bundle: dict[str, Any] = {}
    if html is not None:
        # The last two classes stop Jupyter from reading dollar signs as a formula.
        bundle["text/html"] = f'<div class="drivers tex2jax_ignore mathjax_ignore">{html}</div>'
    if record is not None:
        bundle[MIME] = _plain(record)
    display(bundle, raw=True)


def exhibit(record: dict[str, Any], body: Markup) -> None:
    """Show a table or a figure: its finding, its caption, its body and its note."""
    finding, note = (
        Markup('<p class="{}">{}</p>').format(part, record[part]) if record[part] else ""
        for part in ("finding", "note")
    )
    html = Markup(
        '<figure class="{kind}">{finding}<figcaption>{caption}</figcaption>'
        '<div class="scroll">{body}</div>{note}</figure>'
    ).format(kind=record["kind"], finding=finding, caption=record["caption"], body=body, note=note)
    emit(html, record)


def _plain(value: Any) -> Any:
    """Strict JSON at full precision; what is missing or infinite becomes null."""
    if isinstance(value, dict):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple | np.ndarray | pd.Series | pd.Index):
        return [_plain(item) for item in value]
    if isinstance(value, np.generic):
        value = value.item()
    if pd.isna(value) or (isinstance(value, float) and math.isinf(value)):
        return None
    return value if isinstance(value, str | int | float) else str(value)
