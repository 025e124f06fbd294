"""Params, running a notebook, rendering and the build."""
