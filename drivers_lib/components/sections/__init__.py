"""The report that compares CCR with PLS, and its walkthrough."""
