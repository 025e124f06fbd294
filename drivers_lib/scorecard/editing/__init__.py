"""The bin editor's state, with no widgets."""
