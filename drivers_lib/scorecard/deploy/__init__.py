"""A scorecard as code for other engines, and made-up rows to check them with."""
