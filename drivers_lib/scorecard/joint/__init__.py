"""The joint fit: every variable's shape is fitted at once, and then compressed to ordinary bins."""
