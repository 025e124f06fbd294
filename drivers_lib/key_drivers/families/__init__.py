"""What differs between kinds of outcome. A new family is a module here, with its game."""
