"""Rules about how much of a project was checked."""
