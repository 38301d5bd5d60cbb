"""Partial evaluators: they work out what code and templates would build, and run none of it."""
