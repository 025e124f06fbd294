"""The report that explains single predictions."""
