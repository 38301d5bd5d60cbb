"""The work tree against a commit: the tools that were lost, and for `--since` the new findings and their causes."""
