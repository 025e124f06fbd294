"""Params, planning, running notebooks, and the ledger."""
