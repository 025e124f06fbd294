"""What slides and Word share: native charts, colours, the measures of text, and saving."""
