"""The checked project: its files, its config and positions in its sources."""
