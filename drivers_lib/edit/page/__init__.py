"""The bin editor's page."""
