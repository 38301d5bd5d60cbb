"""Rules about the tool names that a text uses."""
