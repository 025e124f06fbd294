"""Binning, points, validation and export."""
