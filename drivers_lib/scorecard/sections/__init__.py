"""The scorecard report: building and validating a model, or monitoring a saved one."""
