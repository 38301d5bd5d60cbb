"""Rules about what a tool needs in order to work."""
