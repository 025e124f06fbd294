"""The key-driver report: a module for each of its sections."""
