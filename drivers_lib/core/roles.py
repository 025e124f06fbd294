"""Annotations that tell the build which of a notebook's parameters name columns of its data."""

from typing import NewType

Column = NewType("Column", str)
"""The name of one column."""

Pattern = NewType("Pattern", str)
"""The name of a column, or a pattern such as ``Q7*`` that matches at least one."""
