"""Rules about the code around a request."""
