"""Edits to one variable's bins, with no widgets and no files."""
