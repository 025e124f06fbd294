"""PowerPoint decks, with native charts and tables."""
