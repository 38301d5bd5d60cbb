"""Facts about a Role that rules and reports share."""
