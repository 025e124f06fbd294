"""The report that compares CCR with PLS: a module for each of its parts."""
