"""CCR, PLS, step-down and cross-validation."""
