"""The one error that callers catch."""


class ToolintError(Exception):
    """The job can't be done as asked. The message is for the user."""
