"""Tools behind a search."""
