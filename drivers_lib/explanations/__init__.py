"""Shapley values of single predictions."""
