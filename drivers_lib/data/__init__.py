"""A file becomes a DataFrame; a study's rows and columns are chosen and checked."""
